//! The host compilers that a toolkit accepts, as its `crt/host_config.h` states them.

use camino::Utf8Path;

use cuda_shim_detect::Version;
use cuda_shim_detect::formats::text;
use cuda_shim_render::host_compiler::{Family, HostCompiler};

/// The bounds in a `crt/host_config.h`. A bound that the file does not state is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The newest accepted major version of gcc.
    pub gcc: Option<u32>,
    /// The newest accepted major version of clang.
    pub clang: Option<u32>,
    /// The oldest and newest accepted `_MSC_VER`.
    pub msvc: Option<(u32, u32)>,
}

impl Limits {
    /// The bounds in this file, or none if it cannot be read.
    pub fn read(host_config_h: &Utf8Path) -> Self {
        Self::parse(&text::read(host_config_h).unwrap_or_default())
    }

    /// Each check is an `#if` followed by an `#error`. The error's words tell it from the checks for
    /// Grace's clang and others, which test the same macros.
    fn parse(header: &str) -> Self {
        let directives: Vec<&str> =
            header.lines().filter_map(|line| Some(line.trim_start().strip_prefix('#')?.trim_start())).collect();
        let condition = |message: &str| {
            let check = directives.windows(2).find(|pair| pair[1].starts_with("error") && pair[1].contains(message));
            check.map(|pair| pair[0].replace([' ', '\t'], "")).unwrap_or_default()
        };
        let msvc = condition("unsupported Microsoft Visual Studio version");
        Self {
            gcc: newest(&condition("unsupported GNU version"), "__GNUC__"),
            clang: newest(&condition("unsupported clang version"), "__clang_major__"),
            msvc: number_after(&msvc, "_MSC_VER<").zip(newest(&msvc, "_MSC_VER")),
        }
    }

    /// These bounds, narrowed to those that PyTorch's `cpp_extension.py` has for a CUDA release.
    pub fn within_pytorchs(self, source: &str, release: &Version) -> Self {
        // A row is `'12.8': ((6, 0, 0), (14, 0)),` and its last version is the first that is rejected.
        let newest = |table: &str| {
            let rows = source.split_once(&format!("\n{table}"))?.1.split_once('}')?.0;
            let row = rows.split_once(&format!("'{}'", release.release()))?.1.lines().next()?;
            number_after(&row[row.rfind('(')?..], "(")?.checked_sub(1)
        };
        let lower = |own: Option<u32>, table: &str| own.into_iter().chain(newest(table)).min();
        Self { gcc: lower(self.gcc, "CUDA_GCC_VERSIONS"), clang: lower(self.clang, "CUDA_CLANG_VERSIONS"), ..self }
    }

    /// The newest accepted major version of a family.
    pub fn newest(&self, family: Family) -> Option<u32> {
        match family {
            Family::Gcc => self.gcc,
            Family::Clang => self.clang,
            Family::Msvc => self.msvc.map(|(_, newest)| newest / 100),
        }
    }

    /// Whether nvcc's check lets this compiler pass.
    pub fn accepts(&self, compiler: &HostCompiler) -> bool {
        if compiler.family == Family::Msvc {
            let number = compiler.version.major() * 100 + compiler.version.minor();
            return self.msvc.is_none_or(|(oldest, newest)| (oldest..=newest).contains(&number));
        }
        self.newest(compiler.family).is_none_or(|newest| compiler.version.major() <= newest)
    }
}

/// The highest value of `name` that a rejecting condition lets pass.
fn newest(condition: &str, name: &str) -> Option<u32> {
    match number_after(condition, &format!("{name}>=")) {
        Some(first_rejected) => first_rejected.checked_sub(1),
        None => number_after(condition, &format!("{name}>")),
    }
}

fn number_after(text: &str, start: &str) -> Option<u32> {
    text.split_once(start)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strict_and_inclusive_bounds_are_told_apart() {
        for (gcc, clang, msvc) in [("> 12", ">= 16", ">= 1940"), (">=13", "> 15", "> 1939")] {
            let header = format!(
                "#if __clang_major__ > 99\n#error unsupported Grace clang version\n#endif\n\
                 #if __GNUC__ {gcc}\r\n\r\n#error unsupported GNU version\r\n#endif\n\
                 # if (__clang_major__ {clang}) || (__clang_major__ < 3)\n# error unsupported clang version\n\
                 #if _MSC_VER < 1910 || _MSC_VER {msvc}\n\n#error unsupported Microsoft Visual Studio version\n"
            );
            assert_eq!(Limits::parse(&header), Limits { gcc: Some(12), clang: Some(15), msvc: Some((1910, 1939)) });
        }
    }

    #[test]
    fn a_header_without_checks_sets_no_bounds() {
        assert_eq!(Limits::parse("#if __GNUC__ > 4\n#define X\n#endif\n#error\n"), Limits::default());
    }
}
