//! `doctor`: each finding has its fault planted, and a fix that only changes the shell or cuda-shim's files is run.

mod driver;
mod files_and_folders;
mod healthy;
mod loader;
mod parts;
mod paths;
mod shell;

use crate::support::doctor::{DoctorFixture, Report};
use crate::support::made_up::MockDriver;
