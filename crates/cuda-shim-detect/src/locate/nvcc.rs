//! Finds the real nvcc behind links and wrappers, without running it.

use std::io::{self, Read};

use camino::{Utf8Path, Utf8PathBuf};

use crate::formats::elf::{Dynamic, Elf};
use crate::formats::pe::Pe;
use crate::formats::{text, wrapper};
use crate::machine::real_path;
use crate::own_folders::ROOT;
use crate::{Nvcc, Version};

/// What nvcc prints just before its full version, as in `release 12.9, V12.9.86`.
const VERSION_MARKER: &str = ", V";
const MAX_HOPS: usize = 16;

/// Whether `path` is in a root that cuda-shim made.
pub fn is_generated(path: &Utf8Path) -> bool {
    // On Windows, `lib` is Python's `Lib`.
    let is_root = |folder: &Utf8Path| folder.ends_with(ROOT) || folder.ends_with(ROOT.replacen('l', "L", 1));
    let is_in_root = |path: &Utf8Path| path.ancestors().any(is_root);
    let folder = if path.is_dir() { Some(path) } else { path.parent() };
    is_in_root(path) || folder.and_then(|folder| real_path(folder).ok()).is_some_and(|folder| is_in_root(&folder))
}

/// The links and wrappers from `path` to the real nvcc, which comes last.
///
/// It is empty if they lead to no nvcc, or through a generated root.
pub(crate) fn chain(path: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut chain = vec![path.to_owned()];
    while let Some(last) = chain.last().filter(|last| chain.len() < MAX_HOPS && last.is_file() && !is_generated(last)) {
        let folder = last.parent().unwrap_or(last);
        let next = match (last.read_link_utf8(), script(last)) {
            (Ok(target), _) => folder.join(target),
            (_, Some(script)) => {
                let named = wrapper::nvcc_paths(&script);
                match named.iter().map(|path| folder.join(path)).find(|path| path.is_file() && path != last) {
                    Some(path) => path,
                    None if named.is_empty() && !script.contains(ROOT) => return chain,
                    None => break,
                }
            }
            // A link called nvcc may lead to another program, such as ccache.
            _ if last.file_name().is_some_and(|name| name.contains("nvcc")) => return chain,
            _ => break,
        };
        let resolved = next.parent().and_then(|folder| real_path(folder).ok()).zip(next.file_name());
        chain.push(resolved.map_or(next.clone(), |(folder, name)| folder.join(name)));
    }
    Vec::new()
}

impl Nvcc {
    /// The compiler that running `path` starts. cuda-shim's own roots and launchers give `None`.
    pub fn at(path: &Utf8Path) -> Option<Self> {
        let path = chain(path).pop().filter(|path| damage(path).is_none())?;
        let from_text = || Version::leading(script(&path)?.split_once(VERSION_MARKER)?.1);
        let from_exe = || Pe::open(&path).ok()?.version_after(VERSION_MARKER);
        let version = Elf::open(&path).ok()?.version_after(VERSION_MARKER).or_else(from_exe).or_else(from_text);
        Some(Self { version: version.filter(|version| version.major() > 0), path })
    }
}

/// Why the file at `path` cannot be a program, if it exists and cannot.
pub(crate) fn damage(path: &Utf8Path) -> Option<io::Error> {
    path.symlink_metadata().ok()?;
    match first_bytes(path) {
        Ok([b'M', b'Z']) => None,
        #[cfg(unix)]
        Ok(_) if std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o111 == 0 => {
            Some(io::Error::other("it is not executable"))
        }
        Ok([b'#', b'!']) => None,
        Ok(_) => Dynamic::read(path).err(),
        Err(error) => Some(error),
    }
}

fn first_bytes(path: &Utf8Path) -> io::Result<[u8; 2]> {
    let mut start = [0; 2];
    text::open(path)?.0.read_exact(&mut start).map(|()| start)
}

fn script(path: &Utf8Path) -> Option<String> {
    if &first_bytes(path).ok()? == b"#!" { text::read(path).ok() } else { None }
}
