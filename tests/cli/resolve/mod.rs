//! Every command gives one answer about one state of the machine.

mod agreement;
mod joining;
mod requests;
mod run_roots;
mod trust;
