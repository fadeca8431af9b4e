//! The names of ELF libraries.

use crate::Version;

/// Splits `libcudart.so.12` into `cudart` and `.so.12`. Debian's and NVIDIA's `_v9.a` is a plain `.a`.
pub fn split(file: &str) -> Option<(&str, &str)> {
    let rest = file.strip_prefix("lib")?;
    if let Some(name) = rest.strip_suffix(".a") {
        let plain = name.rsplit_once("_v").filter(|(_, number)| number.parse::<u32>().is_ok());
        return Some((plain.map_or(name, |(plain, _)| plain), ".a"));
    }
    let at = rest.rfind(".so")?;
    let is_version = rest[at + 3..].bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    is_version.then(|| rest.split_at(at))
}

/// The version in a shared library's file name or SONAME.
pub fn version_in(file: &str) -> Option<Version> {
    split(file)?.1.strip_prefix(".so.")?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn splits_library_names() {
        assert_eq!(split("libnvrtc-builtins.alt.so.13.0"), Some(("nvrtc-builtins.alt", ".so.13.0")));
        assert_eq!(split("libcudnn_ops_static_v9.a"), Some(("cudnn_ops_static", ".a")));
        assert_eq!(split("libcudart.so.12.bak"), None);
        assert_eq!(split("libnccl_device.bc"), None);
    }
}
