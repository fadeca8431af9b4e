//! What the packages add to the binary. `packaging/try` builds and installs the packages themselves.

mod completions;
mod conda_hook;
