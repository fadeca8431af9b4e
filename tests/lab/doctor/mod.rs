//! `doctor` on real installs. `tests/doctor` has the faults that a made-up install can show.

mod driver;
mod files_and_folders;
mod healthy;
mod loader;
mod parts;
mod paths;
mod probes;
mod shell;

use crate::support::doctor::{DoctorFixture, Report};
use crate::support::made_up::MockDriver;
