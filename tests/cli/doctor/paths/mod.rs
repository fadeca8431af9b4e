//! `doctor PATH` on made-up installs, with the real compiler, linker and loader.

mod causes;
mod folders;
mod inputs;
mod logs;
mod programs;
mod wording;

use super::{DoctorFixture, MockDriver, Report};
