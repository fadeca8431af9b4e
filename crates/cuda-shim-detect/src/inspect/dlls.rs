//! Pairs Windows import libraries with their DLLs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::libraries::{LibraryFilter, check_cpu};
use crate::Problem;
use crate::formats::pe::Pe;
use crate::locate::Context;
use crate::locate::Folder;
use crate::machine::folder_cache::Listing;
use crate::model::toolkit::{Library, LibraryKind};

/// Splits `nvrtc64_120_0.dll` into `nvrtc`, which its import library is named after, and its numbers.
fn split(file: &str) -> Option<(&str, Vec<u32>)> {
    let mut name = file.strip_suffix(".dll").filter(|stem| !stem.ends_with(".alt"))?;
    let mut numbers = Vec::new();
    while let Some((start, Ok(number))) = name.rsplit_once(['_', '.']).map(|(start, end)| (start, end.parse())) {
        numbers.insert(0, number);
        name = start;
    }
    match numbers[..] {
        [] => Some((name, numbers)),
        // Up to CUDA 11 the runtime for 32-bit programs is in the same folder.
        _ if name.ends_with("32") => None,
        _ => Some((name.strip_suffix("64").unwrap_or(name), numbers)),
    }
}

/// The major version in a DLL's name. Three digits are a major and a minor, as in `cudart64_110.dll`.
pub(super) fn major_in(file: &str) -> Option<u32> {
    split(file)?.1.first().map(|&number| if (100..1000).contains(&number) { number / 10 } else { number })
}

/// The libraries of `folders`. Earlier folders win, unless only a later one has a DLL of the wanted major.
pub(super) fn read(
    context: &Context,
    folders: &[Folder],
    filter: &LibraryFilter,
    problems: &mut Vec<Problem>,
) -> Vec<Library> {
    let listings: Vec<_> = folders.iter().map(|folder| context.folders.list(&folder.path)).collect();
    let mut imports: BTreeMap<&str, Utf8PathBuf> = BTreeMap::new();
    let mut copies: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (rank, (folder, listing)) in folders.iter().zip(&listings).enumerate() {
        problems.extend(listing.problem.clone());
        for file in listing.matching("*.lib") {
            let name = library_name(file);
            if !imports.contains_key(name) && (filter.takes)(folder, name) {
                match listing.usable(file) {
                    Ok(path) => {
                        imports.insert(name, path);
                    }
                    Err(problem) => problems.push(problem),
                }
            }
        }
        for file in listing.matching("*.dll") {
            if let Some((name, numbers)) = split(file).filter(|(name, _)| (filter.takes)(folder, name)) {
                let is_other_major = major_in(file) != (filter.major)(name);
                copies.entry(name).or_default().push((is_other_major, rank, Reverse(numbers), file));
            }
        }
    }

    let mut libraries = Vec::new();
    for (name, copies) in copies {
        let Some((_, rank, _, file)) = copies.into_iter().min() else { continue };
        // An import library is of no use without its DLL, so it is dropped if the DLL is broken.
        let import = imports.remove(name);
        match checked(context, &listings[rank], file) {
            Ok(dll) => libraries.push((name, import.unwrap_or(dll.clone()), LibraryKind::Dll(dll))),
            Err(problem) => problems.push(problem),
        }
    }
    libraries.extend(imports.into_iter().map(|(name, path)| (name, path, LibraryKind::Static)));
    libraries.into_iter().map(|(name, path, kind)| Library { name: name.to_owned(), path, addon: None, kind }).collect()
}

/// TensorRT 10 has its major in its import libraries' names too: `nvinfer_10.lib`.
fn library_name(file: &str) -> &str {
    let stem = &file[..file.len() - ".lib".len()];
    stem.rsplit_once('_')
        .filter(|(_, end)| end.parse::<u32>().is_ok())
        .map_or(stem, |(name, _)| name.trim_end_matches("64"))
}

/// The path of a DLL that is whole and built for the target's processor.
fn checked(context: &Context, listing: &Listing, file: &str) -> Result<Utf8PathBuf, Problem> {
    let path = listing.usable(file)?;
    check_cpu(context, &path, Pe::open(&path).and_then(|dll| dll.cpu()))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::{major_in, split};

    #[test]
    fn each_of_nvidias_spellings_gives_the_name_and_the_major() {
        for (file, expected) in [
            ("cudart64_13.dll", Some(("cudart", Some(13)))),
            ("cudart64_110.dll", Some(("cudart", Some(11)))),
            ("nvrtc64_120_0.dll", Some(("nvrtc", Some(12)))),
            ("nvrtc-builtins64_129.dll", Some(("nvrtc-builtins", Some(12)))),
            ("nvJitLink_130_0.dll", Some(("nvJitLink", Some(13)))),
            ("cupti64_2025.2.1.dll", Some(("cupti", Some(2025)))),
            ("cudnn_adv_infer64_8.dll", Some(("cudnn_adv_infer", Some(8)))),
            ("nvinfer_plugin_10.dll", Some(("nvinfer_plugin", Some(10)))),
            ("nvperf_host.dll", Some(("nvperf_host", None))),
            ("nvrtc64_120_0.alt.dll", None),
            ("cudart32_110.dll", None),
        ] {
            assert_eq!(split(file).map(|(name, _)| (name, major_in(file))), expected, "{file}");
        }
    }
}
