//! What the `version.py` of PyTorch or of one of its extensions says about the build.

use camino::Utf8Path;

use crate::formats::text;
use crate::{Prefix, Version};

/// PyTorch's name on PyPI, which is also the one that it is imported by.
pub const TORCH: &str = "torch";

/// The variables of `torch.version` that state which kind of GPU a build is for.
const GPU_KINDS: [&str; 3] = ["cuda", "hip", "xpu"];

/// Whether the prefix has a PyTorch that is built for no vendor's GPUs.
pub fn has_cpu_only_torch(prefix: &Prefix) -> bool {
    let source = prefix.site_packages.iter().find_map(|folder| version_source(&folder.join(TORCH)));
    source.is_some_and(|source| GPU_KINDS.iter().all(|name| string_named(&source, name).is_none()))
}

/// The CUDA release in a version such as `2.10.0+cu128`. A wheel on PyPI has that label nowhere else.
pub(super) fn labelled_release(package_folder: &Utf8Path) -> Option<Version> {
    let source = version_source(package_folder)?;
    let number: u32 = string_named(&source, "__version__")?.split_once("+cu")?.1.parse().ok()?;
    (100..1000).contains(&number).then(|| Version::new([number / 10, number % 10]))
}

fn version_source(package_folder: &Utf8Path) -> Option<String> {
    text::read(&package_folder.join("version.py")).ok()
}

/// The string that a line such as `cuda: Optional[str] = '12.8'` assigns.
fn string_named<'a>(source: &'a str, name: &str) -> Option<&'a str> {
    let line = source.lines().find(|line| line.split([' ', ':', '=']).next() == Some(name))?;
    line.split(['\'', '"']).nth(1)
}
