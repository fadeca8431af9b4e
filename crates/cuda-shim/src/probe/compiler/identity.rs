//! Reads what a compiler says about itself.

use cuda_shim_detect::Version;
use cuda_shim_render::host_compiler::Family;

/// What became of asking a program to preprocess C++.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Identity {
    Known(Family, Version),
    /// It is neither gcc nor clang, or it may not be run.
    Foreign,
    /// It is absent or fails, as gcc does without its C++ half.
    Unusable,
}

/// Reads what `gcc -###` reports.
pub(super) fn parse_dry_run(report: &str) -> Option<Identity> {
    let version = report.lines().find_map(|line| Version::leading(line.strip_prefix("gcc version ")?))?;
    // The driver gives a path only for a program that it found.
    let is_installed = report.lines().any(|line| line.starts_with(' ') && line.contains("/cc1plus"));
    Some(if is_installed { Identity::Known(Family::Gcc, version) } else { Identity::Unusable })
}

/// Reads what `-E -dM` prints.
pub(super) fn parse_macros(macros: &str) -> Identity {
    let value = |name: &str| {
        macros.lines().find_map(|line| line.strip_prefix("#define ")?.strip_prefix(name)?.trim().parse::<u32>().ok())
    };
    // clang defines gcc's macros too, so it is tried first.
    let families = [
        (Family::Clang, ["__clang_major__", "__clang_minor__", "__clang_patchlevel__"]),
        (Family::Gcc, ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"]),
    ];
    let identify = |(family, names): (Family, [&str; 3])| {
        let numbers: Option<Vec<u32>> = names.into_iter().map(value).collect();
        Some(Identity::Known(family, Version::new(numbers?)))
    };
    families.into_iter().find_map(identify).unwrap_or(Identity::Foreign)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gcc_without_its_cxx_half_is_unusable() {
        assert_eq!(parse_dry_run("gcc version 12.2.0 (Debian)\n cc1plus -E -quiet -\n"), Some(Identity::Unusable));
    }
}
