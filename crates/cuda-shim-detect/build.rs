//! Joins the catalog's files into one JSON text, which parses several times faster. Every command reads it.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/catalog");
    let mut catalog = toml::Table::new();
    for entry in fs::read_dir("src/catalog")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            catalog.extend(fs::read_to_string(path)?.parse::<toml::Table>()?);
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    Ok(fs::write(out.join("catalog.json"), serde_json::to_string(&catalog)?)?)
}
