//! Turns the catalog into JSON, which parses several times faster. Every command reads it.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/catalog/catalog.toml");
    let catalog: toml::Table = fs::read_to_string("src/catalog/catalog.toml")?.parse()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    Ok(fs::write(out.join("catalog.json"), serde_json::to_string(&catalog)?)?)
}
