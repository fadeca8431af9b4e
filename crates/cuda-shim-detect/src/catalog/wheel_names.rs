//! What the name of a Python package says about CUDA.

use crate::catalog::{self, ComponentSpec, Packages};

/// NVIDIA's package whose extras pin each component's wheel to one release.
pub const METAPACKAGE: &str = "cuda-toolkit";

/// The first CUDA major whose wheels share one tree and have no `-cu` suffix.
pub(crate) const UNIFIED_WHEELS: u32 = 13;

impl Packages {
    /// The name of the wheel for this CUDA major, if there is one.
    pub fn wheel_name(&self, is_addon: bool, major: u32) -> Option<String> {
        if major >= UNIFIED_WHEELS && !is_addon {
            return self.wheel.clone();
        }
        let name = self.split_wheel.as_ref().or(self.wheel.as_ref()).filter(|name| !name.is_empty())?;
        Some(format!("{name}-cu{major}"))
    }
}

/// The major in a word such as `cu12`, `cu118`, `cuda12x` or `cuda120`, in a name or a version's local label.
pub(crate) fn major_in(text: &str) -> Option<u32> {
    text.split(['-', '_', '.', '+']).find_map(|word| {
        let digits = word.strip_prefix("cuda").or_else(|| word.strip_prefix("cu"))?;
        // flash-attn's label goes on without a separator, as in `cu12torch2.8`.
        let count = digits.bytes().take_while(u8::is_ascii_digit).count();
        digits.get(..2).filter(|_| matches!(count, 2 | 3))?.parse().ok().filter(|major| (10..20).contains(major))
    })
}

/// A wheel's name without its `-cu12`, and that major.
pub fn wheel_major(name: &str) -> (&str, Option<u32>) {
    let split = name.rsplit_once("-cu").and_then(|(stem, major)| Some((stem, Some(major.parse().ok()?))));
    split.unwrap_or((name, None))
}

/// The component that a wheel of this name holds.
pub(crate) fn component_of_wheel(name: &str) -> Option<&'static ComponentSpec> {
    let (stem, _) = wheel_major(name);
    catalog::built_in().iter().map(AsRef::as_ref).find(|spec| spec.packages.wheel.as_deref() == Some(stem))
}

/// Whether the package is a piece of CUDA, and so supplies libraries and asks for no major.
pub(crate) fn is_cuda_itself(name: &str) -> bool {
    name == METAPACKAGE || name.starts_with("nvidia-cuda-") || component_of_wheel(name).is_some()
}

#[cfg(test)]
mod tests {
    use super::major_in;

    #[test]
    fn a_name_or_a_local_version_tells_the_major() {
        for (text, major) in [
            ("cupy-cuda12x", Some(12)),
            ("jax-cuda13-plugin", Some(13)),
            ("spconv-cu118", Some(11)),
            ("2.8.3+cu12torch2.8", Some(12)),
            ("0.4.20+cuda11.cudnn86", Some(11)),
            ("cuda-python", None),
            ("cu2qu", None),
            ("cu50", None),
            ("cu1234", None),
        ] {
            assert_eq!(major_in(text), major, "{text}");
        }
    }
}
