//! `include_dir!` does not tell Cargo of a new file.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
