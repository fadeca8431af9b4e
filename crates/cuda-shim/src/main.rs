//! The `cuda-shim` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    cuda_shim::commands::main()
}
