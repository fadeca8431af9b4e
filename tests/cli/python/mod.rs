//! Finding the user's Python, and the files of its hook. The lab's tests start real interpreters.

mod hook_files;
mod prefix;
