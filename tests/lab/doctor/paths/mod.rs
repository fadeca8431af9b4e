//! `doctor PATH` on real builds. Each fails, its log is examined, and it passes after the printed fix.

mod folders;
mod logs;

use super::{DoctorFixture, Report};
