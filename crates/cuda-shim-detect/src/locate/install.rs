//! The folders of one install, before anything in them is read.

use camino::{Utf8Path, Utf8PathBuf};

use super::layouts::Layout;
use crate::formats::elf::Elf;
use crate::locate::Context;
use crate::locate::records::{Records, of_version_file};
use crate::machine::real_path;
use crate::model::toolkit::Files;
use crate::{Nvcc, Version};

/// Where one install keeps each kind of file. Earlier folders win.
#[derive(Clone, Debug)]
pub(crate) struct Install {
    /// The name of its layout.
    pub(crate) layout: &'static str,
    /// Its top folder.
    pub(crate) path: Utf8PathBuf,
    pub(crate) bin: Vec<Folder>,
    pub(crate) include: Vec<Folder>,
    pub(crate) lib: Vec<Folder>,
    /// The folders and files of `nvvm/` and the like, by their path in a classic toolkit.
    pub(crate) data: Files,
    pub(crate) records: Records,
    /// False where only add-ons are to be sought.
    pub(crate) may_hold_toolkit: bool,
    /// False where the layout keeps add-ons in other folders, which are an install of their own.
    pub(crate) may_hold_addons: bool,
    /// Whether activating its environment puts its headers in `CFLAGS`.
    pub(crate) exports_headers: bool,
    /// The CUDA major that the layout itself says its add-ons are for.
    pub(crate) cuda_major: Option<u32>,
}

/// A folder of an install.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    pub(crate) path: Utf8PathBuf,
    /// Whether other software's files are there too, so that only files known to be CUDA's may be taken.
    pub(crate) is_shared: bool,
}

impl Install {
    pub(super) fn new(layout: &Layout, path: &Utf8Path) -> Self {
        Self {
            layout: layout.name,
            path: normalized(path),
            bin: Vec::new(),
            include: Vec::new(),
            lib: Vec::new(),
            data: Files::new(),
            records: Records::None,
            may_hold_toolkit: true,
            may_hold_addons: true,
            exports_headers: false,
            cuda_major: None,
        }
    }

    pub(super) fn add_bin(&mut self, path: Utf8PathBuf, is_shared: bool) {
        add(&mut self.bin, path, is_shared);
    }

    pub(super) fn add_include(&mut self, path: Utf8PathBuf, is_shared: bool) {
        add(&mut self.include, path, is_shared);
    }

    pub(super) fn add_lib(&mut self, path: Utf8PathBuf, is_shared: bool) {
        add(&mut self.lib, path, is_shared);
    }

    pub(super) fn add_data(&mut self, name: &str, path: Utf8PathBuf) {
        if !self.data.contains_key(name) && path.exists() {
            self.data.insert(name.to_owned(), normalized(&path));
        }
    }

    /// Adds the programs and their data under a classic top folder.
    pub(super) fn add_tools(&mut self, context: &Context, top: &Utf8Path, is_shared: bool) {
        self.add_bin(top.join("bin"), is_shared);
        for name in context.folders.list(&top.join("nvvm")).folders("*").iter().filter_map(|path| path.file_name()) {
            self.add_data(&format!("nvvm/{name}"), top.join("nvvm").join(name));
        }
        self.add_data("compute-sanitizer", top.join("compute-sanitizer"));
    }

    /// Adds the headers and libraries under a classic top folder.
    pub(super) fn add_libraries(&mut self, context: &Context, top: &Utf8Path, is_shared: bool) {
        self.add_include(top.join("include"), is_shared);
        let folders: &[&str] = if context.platform.is_windows() {
            &["lib/x64", "lib", "bin/x64", "bin/x86_64", "bin"]
        } else {
            &["lib64", "lib"]
        };
        for folder in folders {
            self.add_lib(top.join(folder), is_shared);
        }
    }

    /// Adds everything under a top folder that is laid out as NVIDIA's installers do it.
    pub(super) fn add_classic(&mut self, context: &Context, top: &Utf8Path, is_shared: bool) {
        self.add_tools(context, top, is_shared);
        match target_folder(context, top) {
            Some(target) => {
                self.add_libraries(context, &target, false);
                // cuDNN's tarball is often unpacked over a toolkit, which can turn these links into folders.
                if context.platform == context.host.platform() && !is_shared {
                    self.add_libraries(context, top, false);
                }
            }
            None => self.add_libraries(context, top, is_shared),
        }
        self.add_extras(context, top);
    }

    /// Adds the libraries that some releases keep apart from the rest.
    pub(super) fn add_extras(&mut self, context: &Context, top: &Utf8Path) {
        self.add_libraries(context, &top.join("extras/CUPTI"), false);
        if let Some(sanitizer) = self.data.get("compute-sanitizer").cloned() {
            self.add_include(sanitizer.join("include"), true);
            self.add_lib(sanitizer, true);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bin.is_empty() && self.include.is_empty() && self.lib.is_empty() && self.data.is_empty()
    }

    /// Whether its own folders hold a toolkit's headers.
    pub(crate) fn has_toolkit_folder(&self) -> bool {
        self.may_hold_toolkit
            && self.include.iter().any(|folder| !folder.is_shared && folder.path.join("cuda.h").exists())
    }

    /// NVIDIA's number for the release and update, if a record states one that agrees with the toolkit's `version`.
    pub(crate) fn release_number(&self, context: &Context, version: &Version) -> Option<Version> {
        let stated = self.records.release_number(context).or_else(|| of_version_file(&self.path))?;
        (stated.release() == version.release()).then(|| stated.triple())
    }

    /// The install's own compiler, if it runs on this machine. A wrapper for another install's does not count.
    pub(crate) fn nvcc(&self, context: &Context) -> Option<Nvcc> {
        let name = context.platform.program("nvcc");
        let runs_here = |nvcc: &Nvcc| match Elf::open(&nvcc.path).and_then(|elf| elf.cpu()) {
            Ok(cpu) => cpu == Some(context.host.platform().cpu),
            Err(_) => true,
        };
        let own = |path: Utf8PathBuf| {
            let nvcc = context.compilers.at(&path, || Nvcc::at(&path).filter(runs_here))?;
            let stays_here =
                nvcc.path.starts_with(&self.path) || self.bin.iter().any(|bin| nvcc.path.starts_with(&bin.path));
            // uv may link every file of a wheel into its cache.
            (stays_here || path.with_file_name("nvcc.profile").is_file()).then_some(nvcc)
        };
        self.bin.iter().map(|bin| bin.path.join(&name)).find_map(own)
    }
}

/// The folder under `targets` for the platform that is built for.
pub(super) fn target_folder(context: &Context, top: &Utf8Path) -> Option<Utf8PathBuf> {
    let folders = context.platform.target_folders().iter().map(|name| top.join("targets").join(name));
    // Removing packages can leave empty folders behind.
    let has_files = |folder: &Utf8PathBuf| {
        ["lib", "include"].iter().any(|inner| !context.folders.list(&folder.join(inner)).matching("*").is_empty())
    };
    folders.filter(|folder| folder.is_dir()).find(has_files)
}

/// On Windows this turns each `/` into `\`.
fn normalized(path: &Utf8Path) -> Utf8PathBuf {
    path.components().collect()
}

fn add(folders: &mut Vec<Folder>, path: Utf8PathBuf, is_shared: bool) {
    let path = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => normalized(&path),
        Ok(_) if path.is_dir() => real_path(&path).unwrap_or(path),
        _ => return,
    };
    if !folders.iter().any(|folder| folder.path == path) {
        folders.push(Folder { path, is_shared });
    }
}
