//! What `install` and `uninstall` do to a prefix, and what they say.

mod first_format;
mod messages;
mod ownership;
mod round_trip;
mod waiting;
