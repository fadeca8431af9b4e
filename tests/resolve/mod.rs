//! Every command gives one answer about one state of the machine.
