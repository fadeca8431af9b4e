//! Every library of the toolkit, the add-ons, and the libraries that users describe.

mod add_ons;
mod described;
mod toolkit;
