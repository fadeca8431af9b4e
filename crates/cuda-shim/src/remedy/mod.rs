//! Carries remedies out, for `cuda-shim fix`. This is the only code that installs packages.

pub mod compiler_dir;
mod plan;
mod runner;

pub use plan::FixPlan;
pub use runner::Runner;
