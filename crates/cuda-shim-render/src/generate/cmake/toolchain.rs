//! The toolchain file, which gives CMake what activation would.

use crate::host_compiler::Family;
use cuda_shim_detect::catalog::{self, LibrarySpec};
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::{Pairs, Release, path};
use crate::Result;
use crate::activation::Operation;
use crate::generate::link_graph::Graph;
use crate::generate::{Inputs, environment};
use crate::paths::{CMAKE_MODULES, TOOLCHAIN_FILE};
use crate::plan::Plan;
use crate::text::render;

#[derive(Default, Serialize)]
struct Environment {
    variables: Pairs,
    /// An element to put in front of each list.
    lists: Pairs,
    /// The variables that are set only if they are empty.
    defaults: Pairs,
}

pub(super) fn add(plan: &mut Plan, inputs: &Inputs, graph: &Graph) -> Result<()> {
    let has_nvcc = inputs.toolkit.nvcc.is_some();
    let release = Serde(Release::of(inputs));
    let check_nvcc = format!("{CMAKE_MODULES}/check-nvcc.cmake");
    let fix = (!has_nvcc).then(|| format!("{} nvcc", inputs.fix_command()));
    plan.add_file(&check_nvcc, render("cmake/check-nvcc.cmake", context! { release, fix })?);

    let compilers = compilers(inputs);
    let Environment { variables, lists, defaults } = environment(inputs, compilers.as_ref());
    let (installed, absent) = libraries(inputs, graph);
    let details = context! {
        root => path(inputs.root()),
        modules => path(inputs.home.join(CMAKE_MODULES)),
        check_nvcc => path(inputs.home.join(check_nvcc)),
        release => Serde(Release::of(inputs)),
        separator => if cfg!(windows) { ";" } else { ":" },
        variables => Serde(variables),
        lists => Serde(lists),
        defaults => Serde(defaults),
        host_compiler => compilers.map(|compilers| compilers.cxx),
        architectures => inputs.architectures.map(|architectures| &architectures.cmake),
        link_only => super::link_only_option(inputs),
        has_nvcc,
        installed,
        absent,
    };
    // Build folders remember this file, so it exists even where it is not needed.
    plan.add_file(TOOLCHAIN_FILE, render("cmake/toolchain.cmake", details)?);
    Ok(())
}

struct Compilers {
    c: Option<String>,
    cxx: String,
}

/// The compilers that nvcc was found to accept. An editor's `PATH` may lead to others, or to none.
fn compilers(inputs: &Inputs) -> Option<Compilers> {
    if let Some(compiler) = inputs.host_compiler {
        // nvcc's `gcc` is clang++ where the family is clang.
        let c = (compiler.family == Family::Gcc).then(|| path(&compiler.c));
        return Some(Compilers { c, cxx: path(&compiler.cxx) });
    }
    let folder = inputs.default_compiler_folder?;
    Some(Compilers { c: Some(path(folder.join("gcc"))), cxx: path(folder.join("g++")) })
}

/// Only the variables that are read while CMake configures. The others would be gone when the build runs.
fn environment(inputs: &Inputs, compilers: Option<&Compilers>) -> Environment {
    const LISTS: [&str; 3] = ["CMAKE_PREFIX_PATH", "CMAKE_LIBRARY_PATH", "PKG_CONFIG_PATH"];
    let mut environment = Environment::default();
    for operation in environment::operations(inputs, &[]) {
        match operation {
            // The template leaves the architectures to the user if they have named any.
            Operation::Set { name, value } if name != "CUDAARCHS" => environment.variables.push((name, path(value))),
            Operation::Prepend { name, value } if LISTS.contains(&name.as_str()) => {
                environment.lists.push((name, path(value)));
            }
            _ => {}
        }
    }
    // The program is linked by the C++ compiler, which must not be older than the one that nvcc used.
    if let Some(compilers) = compilers
        && inputs.is_native_linux()
    {
        if let Some(c) = &compilers.c {
            environment.defaults.push(("CC".into(), c.clone()));
        }
        environment.defaults.push(("CXX".into(), compilers.cxx.clone()));
    }
    environment
}

/// The names of the toolkit's libraries: those that are installed, and those that are not.
///
/// The driver's are left out, and so are those that other vendors ship too. Either may come from the system.
fn libraries(inputs: &Inputs, graph: &Graph) -> (Vec<&'static str>, Vec<&'static str>) {
    let components = catalog::built_in().iter().filter(|spec| spec.addon.is_none() && spec.stub.is_none());
    let libraries = components.flat_map(|spec| &spec.libraries).filter(|library| !library.generic);
    let name = |library: &'static LibrarySpec| library.name.as_str();
    libraries.map(name).partition(|name| super::toolkit::is_installed(inputs, graph, name))
}
