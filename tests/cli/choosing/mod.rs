//! Which install is chosen, judged by the files that the root leads to.

mod add_ons;
mod layouts;
mod list;
mod order;
mod surroundings;
mod targets;
mod without_nvcc;
