//! `doctor PATH` on made-up installs, with the real compiler, linker and loader.

mod folders;
mod inputs;
mod logs;
mod programs;

use super::{DoctorFixture, MockDriver, Report};
