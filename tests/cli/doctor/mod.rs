//! `doctor`: each test causes a finding, and runs its fix if that changes only the shell or cuda-shim's files.

mod compat;
mod components;
mod driver;
mod files_and_folders;
mod healthy;
mod loader;
mod paths;
mod shell;

use crate::support::doctor::{DoctorFixture, Report};
use crate::support::made_up::MockDriver;
