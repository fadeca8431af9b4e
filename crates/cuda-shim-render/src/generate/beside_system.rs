//! The files that a prefix needs only beside another release in `/usr`, so that `CMAKE_PREFIX_PATH` alone is enough.
//!
//! CMake seeks nvcc beside the C or C++ compiler, and libraries in the system's folders before the toolkit's. For both it
//! looks in a prefix first: in `sbin`, which no activation puts on `PATH`, and in `lib/<multiarch>`.

use std::collections::BTreeSet;

use camino::Utf8Path;
use minijinja::context;
use minijinja::value::Serde;
use object::ReadCache;
use object::read::archive::ArchiveFile;

use super::{Inputs, implicit, nvcc, root};
use crate::Result;
use crate::paths::ROOT;
use crate::plan::Plan;
use crate::text::render;

const EMPTY_ARCHIVE: &str = "!<arch>\n";

pub(super) fn add(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let Some(usr) = inputs.other_toolkit else { return Ok(()) };
    let mut library_folders = vec![format!("{ROOT}/lib64")];
    // Without an nvcc of ours, CMake takes the system's whole toolkit. The system searches `/usr/local` unasked.
    if let Some(compiler) = &inputs.toolkit.nvcc
        && inputs.prefix.is_some()
        && !inputs.home.starts_with(usr.join("local"))
    {
        let folder = format!("lib/{}", inputs.toolkit.platform.multiarch());
        add_libraries(plan, inputs, usr, &folder)?;
        library_folders.push(folder);
        if usr.join("bin/nvcc").exists() {
            nvcc::add_launcher_at(plan, inputs, compiler, "sbin/nvcc")?;
            add_compilers(plan, inputs)?;
        }
    }
    // CMake links this archive with cuBLAS wherever it finds one, though only static libraries use it.
    for folder in library_folders {
        plan.add_file(format!("{folder}/libculibos.a"), EMPTY_ARCHIVE);
    }
    Ok(())
}

fn add_compilers(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    for program in ["cc", "c++"] {
        let details = context! { program, lists => Serde(implicit::variables(inputs)) };
        plan.add_script(format!("sbin/{program}"), render("root/compiler.sh", details)?);
    }
    Ok(())
}

/// With `CC` or `CXX` set, CMake still takes the system's nvcc. So the names that it finds are scripts that stop that link.
fn add_libraries(plan: &mut Plan, inputs: &Inputs, usr: &Utf8Path, folder: &str) -> Result<()> {
    if let Some(symbol) = symbol_of_other_runtime(inputs, &usr.join(folder)) {
        let release = inputs.toolkit.version.release().to_string();
        for library in inputs.toolkit.libraries.iter().filter(|library| !library.is_static()) {
            let details = context! { library => library.path.as_str(), symbol => &symbol, release => &release };
            plan.add_file(format!("{folder}/lib{}.so", library.name), render("root/one-release.ld", details)?);
        }
    }
    root::add_libraries(plan, inputs, folder);
    Ok(())
}

/// A private symbol that the static runtime in `folder` has, and ours lacks.
fn symbol_of_other_runtime(inputs: &Inputs, folder: &Utf8Path) -> Option<String> {
    let ours = symbols(&inputs.toolkit.library("cudart_static")?.path)?;
    let theirs = symbols(&folder.join("libcudart_static.a"))?;
    let is_private = |name: &&String| name.contains("cudart") && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    theirs.difference(&ours).find(is_private).cloned()
}

fn symbols(archive: &Utf8Path) -> Option<BTreeSet<String>> {
    let data = ReadCache::new(std::fs::File::open(archive).ok()?);
    let symbols = ArchiveFile::parse(&data).ok()?.symbols().ok()??;
    Some(symbols.flatten().map(|symbol| String::from_utf8_lossy(symbol.name()).into_owned()).collect())
}
