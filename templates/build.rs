//! Embeds every `.j2` file, so that a new template needs no list entry.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut arms = Vec::new();
    collect(Path::new("."), "", &mut arms)?;
    arms.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("templates.rs"), format!("match name {{ {} _ => None }}", arms.concat()))
}

fn collect(folder: &Path, lead: &str, arms: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{lead}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{path}/"), arms)?;
        } else if let Some(name) = path.strip_suffix(".j2") {
            arms.push(format!("{name:?} => Some(include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{path}\"))),"));
        }
    }
    Ok(())
}
