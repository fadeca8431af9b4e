//! What cuda-shim's own packages add to the binary, and what it does for the user's.
//! `packaging/try` builds and installs our own.

mod completions;
mod conda_hook;
mod fatbin;
mod loading;
mod managers;
