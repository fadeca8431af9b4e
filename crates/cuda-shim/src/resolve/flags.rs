//! Options in a variable of compiler flags, such as `CFLAGS`.

use cuda_shim_detect::Host;
use cuda_shim_render::text::sh_word;
use itertools::Itertools;

/// The variables whose include folders reach a compiler, in the order in which it sees them.
const INCLUDE_VARIABLES: [&str; 6] =
    ["CPPFLAGS", "CFLAGS", "CXXFLAGS", "CUDAFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

/// One use of an option that takes a value.
pub struct Flag {
    pub variable: &'static str,
    /// The word that names the option, with the value if that is joined to it.
    pub word: String,
    pub value: String,
    /// The variable's value without this option.
    pub rest: String,
}

/// Each use of an option in `variable`, in order.
///
/// For a word that is the option, `joined` gives the value in that word; an empty one means the next word.
pub fn find(host: &Host, variable: &'static str, joined: impl Fn(&str) -> Option<&str>) -> Vec<Flag> {
    let text = host.variable(variable).unwrap_or_default();
    // On Windows a backslash separates the names of a path.
    let words: Vec<String> =
        shlex::Shlex::new(&if cfg!(windows) { text.replace('\\', r"\\") } else { text.to_owned() }).collect();
    let flag_at = |index: usize| {
        let (value, end) = match joined(&words[index])? {
            "" => (words.get(index + 1)?.as_str(), index + 2),
            value => (value, index + 1),
        };
        // Many builds split the variable at spaces and keep any quotes, so a word gets them only if it must.
        let spell =
            |word: &String| if word.contains([' ', '\t', '"', '\'', '\\']) { sh_word(word) } else { word.clone() };
        let rest = words[..index].iter().chain(&words[end..]).map(spell).join(" ");
        Some(Flag { variable, word: words[index].clone(), value: value.to_owned(), rest })
    };
    (0..words.len()).filter_map(flag_at).collect()
}

/// Each `-I` and `-isystem` in the shell's variables.
pub fn includes(host: &Host) -> Vec<Flag> {
    let of_variable = |variable: &'static str| {
        find(host, variable, |word| {
            let value = word.strip_prefix("-isystem").or(word.strip_prefix("-I"))?;
            // nvcc also takes `-isystem=DIR`, where gcc reads the `=` as its sysroot.
            let is_nvccs = variable == "CUDAFLAGS" || variable.starts_with("NVCC");
            Some(if is_nvccs { value.strip_prefix('=').unwrap_or(value) } else { value })
        })
    };
    INCLUDE_VARIABLES.into_iter().flat_map(of_variable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folders(variable: &str, value: &str) -> Vec<String> {
        includes(&Host::new([(variable.to_owned(), value.to_owned())], "/")).into_iter().map(|it| it.value).collect()
    }

    #[test]
    fn only_nvcc_takes_a_folder_after_an_equals_sign() {
        let flags = "-isystem=/a -O2 -I=/b -isystem /c -I/d";
        for variable in ["CUDAFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"] {
            assert_eq!(folders(variable, flags), ["/a", "/b", "/c", "/d"], "{variable}");
        }
        assert_eq!(folders("CXXFLAGS", flags), ["=/a", "=/b", "/c", "/d"]);
    }

    #[test]
    fn quotes_are_read_as_a_shell_does() {
        assert_eq!(folders("CXXFLAGS", r#"-I"/old" -isystem '/a b' "-I/c""#), ["/old", "/a b", "/c"]);
    }
}
