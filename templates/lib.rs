//! The templates of every text that cuda-shim generates. They form a crate so that `cargo package` carries them.

/// The template called `name`, which is its path in this crate without `.j2`.
pub fn get(name: &str) -> Option<&'static str> {
    include!(concat!(env!("OUT_DIR"), "/templates.rs"))
}

/// The Python script that installs conda-forge's packages where the machine has no conda.
pub const CREATE_ENVIRONMENT: &str = include_str!("python/create_environment.py");
