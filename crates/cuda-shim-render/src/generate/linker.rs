//! The script that compilers take for their linker. It gives programs their run path, and stops a link of two releases.

use std::collections::BTreeSet;

use cuda_shim_detect::{Cpu, Library, catalog};
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::link_graph::Graph;
use super::{Inputs, implicit};
use crate::Result;
use crate::paths::{IMPLICIT, IMPLICIT_LIBRARIES, LINK_ONLY, LINKER};
use crate::plan::Plan;
use crate::text::render;

/// The name under which most builds of gcc start the script.
const SCRIPT: &str = "collect2";
/// A relocated gcc, such as conda's, prefers its own collect2, and that starts this.
const FOR_COLLECT2: &str = "real-ld";
/// To clang, an element of `COMPILER_PATH` that is no folder is how its programs' paths begin. gcc never sees these
/// names, so `gcc -print-prog-name=ld` still names the real linker.
const FOR_CLANG: &str = "clang-";
const LINKERS: [&str; 5] = ["ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"];

/// What the script knows of one name.
#[derive(Default, Serialize)]
struct Known<'a> {
    name: &'a str,
    /// The chosen copy, if there is one.
    file: Option<&'a str>,
    soname: Option<&'a str>,
    /// The component of the toolkit that has it. An add-on belongs to no release, and has none.
    component: Option<&'a str>,
    /// The files that it needs and does not find, a line each.
    needs: String,
    opens_siblings: bool,
    is_found_by_loader: bool,
}

/// The elements of `COMPILER_PATH` that lead to the script.
pub(super) fn search_path(inputs: &Inputs) -> [String; 2] {
    let folder = inputs.home.join(LINKER);
    [folder.join(FOR_CLANG).into_string(), folder.into_string()]
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    let platform = inputs.toolkit.platform;
    let libraries = known_libraries(inputs, graph);
    let names: Vec<String> = libraries.iter().map(|library| library.name.replace('+', r"\+")).collect();
    let details = context! {
        own_folder => LINKER,
        implicit => IMPLICIT,
        cpu => platform.cpu.to_string(),
        emulation => emulation(platform.cpu),
        multiarch => platform.multiarch(),
        link_only => inputs.home.join(LINK_ONLY).as_str(),
        implicit_libraries => inputs.home.join(IMPLICIT_LIBRARIES).as_str(),
        root_libraries => inputs.root().join("lib64").as_str(),
        nvcc_libraries => format!("{}/targets/{}/lib", inputs.root(), platform.target_folders()[0]),
        release => inputs.toolkit.version.release().to_string(),
        release_number => inputs.release_number(),
        fix => inputs.fix_command(),
        any_library => format!("(-l|lib)({})", names.join("|")),
        libraries => Serde(libraries),
    };
    plan.add_script(format!("{LINKER}/{SCRIPT}"), render("implicit/linker.sh", details)?);
    plan.add_link(format!("{LINKER}/{FOR_COLLECT2}"), SCRIPT);
    for name in LINKERS {
        plan.add_link(format!("{LINKER}/{FOR_CLANG}{name}"), SCRIPT);
    }
    Ok(())
}

/// The value of the linker's `-m` for this processor's programs.
fn emulation(cpu: Cpu) -> &'static str {
    match cpu {
        Cpu::Aarch64 => "aarch64linux",
        Cpu::Ppc64le => "elf64lppc",
        _ => "elf_x86_64",
    }
}

/// The chosen libraries, and the toolkit's that are not installed.
fn known_libraries<'a>(inputs: &Inputs<'a>, graph: &Graph) -> Vec<Known<'a>> {
    // The driver's libraries are the same for every release.
    let of_toolkit = catalog::built_in().iter().filter(|spec| spec.addon.is_none() && spec.stub.is_none());
    let owners: Vec<(&str, &str)> = of_toolkit
        .flat_map(|spec| spec.libraries.iter().flat_map(|it| &it.files).map(|file| (file.as_str(), spec.name.as_str())))
        .collect();
    let installed = inputs.toolkit.libraries.iter().map(|library| library.name.as_str());
    let names: BTreeSet<&str> = installed.chain(owners.iter().map(|(name, _)| *name)).collect();
    let describe = |name: &'a str| {
        let component = owners.iter().find(|(file, _)| *file == name).map(|(_, component)| *component);
        let chosen = inputs.toolkit.library(name).map(|library| of_chosen(library, graph));
        Known { name, component, ..chosen.unwrap_or_default() }
    };
    names.into_iter().filter(|name| !implicit::is_generic(name)).map(describe).collect()
}

fn of_chosen<'a>(library: &'a Library, graph: &Graph) -> Known<'a> {
    let file = Some(library.path.as_str());
    let Some(shared) = library.shared() else { return Known { file, ..Known::default() } };
    Known {
        file,
        soname: Some(&shared.soname),
        needs: shared.unresolved_deps.iter().map(|file| file.as_str()).collect::<Vec<_>>().join("\n"),
        opens_siblings: graph.named(&library.name).is_some_and(|node| node.needs_rpath()),
        is_found_by_loader: shared.found_by_loader,
        ..Known::default()
    }
}
