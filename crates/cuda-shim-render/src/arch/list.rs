//! Lists of architectures, in the spellings of CMake, nvcc and PyTorch.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::ArchError;
use super::architecture::{Architecture, Capability, CodeKind, Features};

/// Architectures, oldest first, each with the code to build for it. It prints as CMake spells it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct List(pub(super) BTreeMap<Architecture, CodeKind>);

/// PyTorch's names for generations, from `named_arches` in its `cpp_extension.py`.
const GENERATIONS: [(&str, &str); 14] = [
    ("kepler+tesla", "3.7"),
    ("kepler", "3.5+PTX"),
    ("maxwell+tegra", "5.3"),
    ("maxwell", "5.0;5.2+PTX"),
    ("pascal", "6.0;6.1+PTX"),
    ("volta+tegra", "7.2"),
    ("volta", "7.0+PTX"),
    ("turing", "7.5+PTX"),
    ("ampere+tegra", "8.7"),
    ("ampere", "8.0;8.6+PTX"),
    ("ada", "8.9+PTX"),
    ("hopper", "9.0+PTX"),
    ("blackwell+tegra", "11.0"),
    ("blackwell", "10.0;10.3;12.0;12.1+PTX"),
];

impl List {
    pub(super) fn add(&mut self, architecture: impl Into<Architecture>, code: CodeKind) {
        let held = self.0.entry(architecture.into()).or_insert(code);
        if *held != code {
            *held = CodeKind::Both;
        }
    }

    /// Machine code for each capability, and PTX for the last so that later GPUs work too.
    pub(super) fn covering(capabilities: impl IntoIterator<Item = Capability>) -> Self {
        let mut list = Self(capabilities.into_iter().map(|capability| (capability.into(), CodeKind::Real)).collect());
        if let Some(mut newest) = list.0.last_entry() {
            newest.insert(CodeKind::Both);
        }
        list
    }

    /// The same, but with all of Blackwell cut down to the two GPUs that CUDA 12.8 knows.
    pub(super) fn with_first_blackwells(&self) -> Self {
        let members = [100, 103, 120, 121].map(|number| Architecture::from(Capability(number)));
        let [_, sm_103, sm_120, sm_121] = members;
        let mut list = self.clone();
        if members.iter().all(|member| self.0.contains_key(member)) {
            list.0.remove(&sm_103);
            list.0.remove(&sm_121);
            list.add(sm_120, self.0[&sm_121]);
        }
        list
    }

    pub(super) fn gencode(&self) -> String {
        let mut flags = Vec::new();
        for (architecture, &code) in &self.0 {
            if code != CodeKind::Virtual {
                flags.push(format!("-gencode=arch=compute_{architecture},code=sm_{architecture}"));
            }
            if code != CodeKind::Real {
                flags.push(format!("-gencode=arch=compute_{architecture},code=compute_{architecture}"));
            }
        }
        flags.join(" ")
    }

    /// PyTorch cannot ask for PTX alone, so that brings machine code with it.
    pub(super) fn torch(&self) -> String {
        let words = self.0.iter().map(|(Architecture { capability, features }, code)| {
            format!("{capability}{}{}", features.suffix(), if *code == CodeKind::Real { "" } else { "+PTX" })
        });
        words.collect::<Vec<_>>().join(";")
    }
}

impl FromStr for List {
    type Err = ArchError;

    fn from_str(text: &str) -> Result<Self, ArchError> {
        let mut list = Self::default();
        for word in text.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|word| !word.is_empty()) {
            let lower = word.to_ascii_lowercase();
            let words = GENERATIONS.iter().find(|(name, _)| *name == lower).map_or(&*lower, |(_, words)| words);
            for part in words.to_ascii_lowercase().split(';') {
                let (architecture, code) = parse_word(part).ok_or_else(|| ArchError::Spelling(word.to_owned()))?;
                list.add(architecture, code);
            }
        }
        if list.0.is_empty() { Err(ArchError::Spelling(text.to_owned())) } else { Ok(list) }
    }
}

/// Each spelling means what it means to its own tool: CMake's `86` has PTX, and PyTorch's `8.6` and nvcc's `sm_86`
/// have none.
fn parse_word(word: &str) -> Option<(Architecture, CodeKind)> {
    let starts = [("sm_", CodeKind::Real), ("sm", CodeKind::Real), ("compute_", CodeKind::Virtual)];
    let (word, by_start) =
        starts.iter().find_map(|(start, code)| Some((word.strip_prefix(start)?, Some(*code)))).unwrap_or((word, None));
    let ends = [("+ptx", CodeKind::Both), ("-real", CodeKind::Real), ("-virtual", CodeKind::Virtual)];
    let (word, by_end) =
        ends.iter().find_map(|(end, code)| Some((word.strip_suffix(end)?, Some(*code)))).unwrap_or((word, None));
    let (number, features) = [Features::Specific, Features::Family, Features::Portable]
        .into_iter()
        .find_map(|features| Some((word.strip_suffix(features.suffix())?, features)))?;
    let (digits, by_number) = match number.split_once('.') {
        Some((major, minor)) if minor.len() == 1 => (format!("{major}{minor}"), CodeKind::Real),
        Some(_) => return None,
        None => (number.to_owned(), CodeKind::Both),
    };
    // Below 2.0 there is only a bare major, such as `9` or `12`, which is a mistake.
    let capability = digits.parse().ok().filter(|number| (20..1000).contains(number) && !digits.starts_with('+'))?;
    Some((Architecture { capability: Capability(capability), features }, by_end.or(by_start).unwrap_or(by_number)))
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.0.iter().map(|(architecture, code)| match code {
            CodeKind::Real => format!("{architecture}-real"),
            CodeKind::Virtual => format!("{architecture}-virtual"),
            CodeKind::Both => architecture.to_string(),
        });
        f.pad(&words.collect::<Vec<_>>().join(";"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_spelling_keeps_its_own_meaning() {
        for (text, cmake) in [
            ("80,90a", "80;90a"),
            ("8.0;9.0+PTX", "80-real;90"),
            ("9.0a 7.5", "75-real;90a-real"),
            ("sm_120", "120-real"),
            ("SM86, compute_86", "86"),
            ("100f-virtual;;80-real;", "80-real;100f-virtual"),
            ("12.0f+ptx", "120f"),
            ("Ampere", "80-real;86"),
            ("Ampere+Tegra;Blackwell", "87-real;100-real;103-real;120-real;121"),
        ] {
            assert_eq!(text.parse::<List>().unwrap().to_string(), cmake, "{text}");
        }
    }

    #[test]
    fn malformed_lists_are_refused() {
        for text in
            ["", ";", "9", "12", "8.", ".86", "8.10", "+86", "90b", "90af", "sm_", "80-real-real", "80,all", "é"]
        {
            assert!(text.parse::<List>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_list_survives_printing(text in "(([2-9]|1[0-9])\\.?[0-9][af]?(\\+PTX|-real|)[ ,;]){1,6}") {
            let list: List = text.parse().unwrap();
            prop_assert_eq!(&list.to_string().parse::<List>().unwrap(), &list);
            prop_assert_eq!(&list.torch().parse::<List>().unwrap(), &list);
        }
    }
}
