//! The variables by which builds are told their GPU architectures, each in the spelling that its reader takes.

use crate::Architectures;

enum Spelling {
    /// `80-real;90a`
    Cmake,
    /// `8.0;9.0a+PTX`
    Torch,
    /// `80`. PTX for the oldest architecture runs on the others.
    OldestNumber,
    /// `8.0 9.0a`, without the architectures before `since`, which the reader cannot build for.
    Dotted { since: u32 },
}

const VARIABLES: [(&str, Spelling); 5] = [
    ("CUDAARCHS", Spelling::Cmake),
    ("TORCH_CUDA_ARCH_LIST", Spelling::Torch),
    // Rust's candle.
    ("CUDA_COMPUTE_CAP", Spelling::OldestNumber),
    ("FLASHINFER_CUDA_ARCH_LIST", Spelling::Dotted { since: 75 }),
    ("TVM_FFI_CUDA_ARCH_LIST", Spelling::Dotted { since: 0 }),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().map(|(name, _)| *name)
}

/// Each variable with its value. One that can name none of the architectures is left out.
pub(super) fn values(architectures: &Architectures) -> impl Iterator<Item = (&'static str, String)> {
    let values = VARIABLES.iter().map(|(name, spelling)| (*name, spelling.spell(architectures)));
    values.filter(|(_, value)| !value.is_empty())
}

impl Spelling {
    fn spell(&self, architectures: &Architectures) -> String {
        let mut each = architectures.cmake.split(';').filter_map(number_and_suffix);
        match self {
            Self::Cmake => architectures.cmake.clone(),
            Self::Torch => architectures.torch.clone(),
            Self::OldestNumber => each.next().map(|(number, _)| number.to_string()).unwrap_or_default(),
            Self::Dotted { since } => {
                let known = each.filter(|(number, _)| number >= since);
                known
                    .map(|(number, suffix)| format!("{}.{}{suffix}", number / 10, number % 10))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
        }
    }
}

/// Splits CMake's `90a-real` into 90 and `a`.
fn number_and_suffix(entry: &str) -> Option<(u32, &str)> {
    let name = entry.split('-').next()?;
    let digits = name.trim_end_matches(char::is_alphabetic);
    Some((digits.parse().ok()?, &name[digits.len()..]))
}
