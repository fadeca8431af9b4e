//! The activation hooks, in `sh` and bash, under made-up environments. `tests/lab/activation` has the real managers.
