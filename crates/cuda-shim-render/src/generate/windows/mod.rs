//! The root for Windows: `bin`, `include`, `lib\x64` and `nvvm`, as NVIDIA's installer has them.

mod import_library;
mod links;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Library, LibraryKind, Toolkit};
use links::Linker;
use minijinja::context;

use super::{Inputs, root};
use crate::Result;
use crate::paths::ROOT;
use crate::plan::Plan;
use crate::text::render;

/// The toolkit as build tools are to see it: each DLL has an import library, and there is no tool that cannot run here.
pub(super) fn as_presented(inputs: &Inputs) -> Toolkit {
    let mut toolkit = inputs.toolkit.clone();
    for library in toolkit.libraries.iter_mut().filter(|library| dll(library) == Some(&library.path)) {
        library.path = inputs.home.join(import_library_place(inputs, library));
    }
    if !cfg!(windows) {
        toolkit.nvcc = None;
        toolkit.tools.retain(|name, _| name == "nvvm/libdevice");
    }
    toolkit
}

/// `inputs` has the toolkit [`as_presented`].
pub(super) fn add_root(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let toolkit = inputs.toolkit;
    let linker = Linker::new(inputs);
    for (name, path) in &toolkit.headers {
        linker.link(plan, format!("{ROOT}/include/{name}"), path)?;
    }
    for library in &toolkit.libraries {
        add_library(plan, inputs, &linker, library)?;
    }
    for (name, path) in &toolkit.cmake_packages {
        linker.link(plan, format!("{ROOT}/lib/cmake/{name}"), path)?;
    }
    // The DLLs that were chosen are in `bin` already, and the others would be of another release.
    let dll_folders: Vec<_> = toolkit.libraries.iter().filter_map(|library| dll(library)?.parent()).collect();
    let is_tool = |path: &Utf8Path| path.extension() != Some("dll") && !dll_folders.contains(&path);
    for (name, path) in toolkit.tools.iter().filter(|(_, path)| is_tool(path)) {
        linker.link(plan, format!("{ROOT}/{name}"), path)?;
    }
    if toolkit.nvcc.is_some() {
        add_nvcc_files(plan, inputs)?;
    }
    root::add_old_nvtx(plan, inputs, &format!("{ROOT}/include"), &[])?;
    root::add_versions(plan, inputs)
}

fn add_library(plan: &mut Plan, inputs: &Inputs, linker: &Linker, library: &Library) -> Result<()> {
    let place = import_library_place(inputs, library);
    match dll(library) {
        Some(dll) if library.path == inputs.home.join(&place) => {
            plan.add_file(place, import_library::build(dll, inputs.toolkit.platform.cpu)?);
        }
        _ => linker.link(plan, place, &library.path)?,
    }
    let Some((dll, file)) = dll(library).and_then(|dll| Some((dll, dll.file_name()?))) else { return Ok(()) };
    // Python ignores PATH for DLLs, so its CUDA packages look in `CUDA_PATH\bin`.
    linker.link(plan, format!("{ROOT}/bin/{file}"), dll)?;
    if is_conda_on_windows(inputs) && dll.parent() != Some(&conda_programs(inputs)) {
        linker.link(plan, format!("bin/{file}"), dll)?;
    }
    Ok(())
}

fn add_nvcc_files(plan: &mut Plan, inputs: &Inputs) -> Result<()> {
    let details = context! { has_cccl_folder => inputs.has_cccl_folder() };
    // nvcc reads its profile as text, and NVIDIA's has Windows' line ends.
    plan.add_file(format!("{ROOT}/bin/nvcc.profile"), render("root/windows.profile", details)?.replace('\n', "\r\n"));
    if is_conda_on_windows(inputs) && !conda_programs(inputs).join("nvcc.exe").is_file() {
        let program = inputs.root().join("bin").join("nvcc.exe");
        plan.add_file("bin/nvcc.bat", render("root/launcher.bat", context! { program => program.as_str() })?);
    }
    Ok(())
}

/// There, DLLs and nvcc also go into `<prefix>\bin`. A conda hook cannot add to `PATH` without leaking, but conda
/// itself puts that folder there, after its packages' folders.
fn is_conda_on_windows(inputs: &Inputs) -> bool {
    cfg!(windows) && inputs.prefix.as_ref().is_some_and(|prefix| prefix.shell_hooks.is_conda)
}

fn conda_programs(inputs: &Inputs) -> Utf8PathBuf {
    inputs.home.join("Library/bin")
}

fn import_library_place(inputs: &Inputs, library: &Library) -> String {
    format!("{ROOT}/{}/{}.lib", inputs.library_folder(), library.name)
}

fn dll(library: &Library) -> Option<&Utf8Path> {
    if let LibraryKind::Dll(dll) = &library.kind { Some(dll) } else { None }
}
