//! The systems and processors that CUDA exists for.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Os {
    /// Linux, WSL included.
    Linux,
    /// Windows.
    Windows,
}

/// A processor family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cpu {
    /// AMD and Intel.
    X86_64,
    /// Arm servers and Jetson.
    Aarch64,
    /// Little-endian POWER.
    Ppc64le,
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
            Self::Ppc64le => "powerpc64le",
        })
    }
}

/// What programs are built for. It parses from a target triple or a conda platform name, and prints as a triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Platform {
    /// The operating system.
    pub os: Os,
    /// The processor.
    pub cpu: Cpu,
}

impl Platform {
    /// The platform that this code runs on.
    pub fn current() -> Self {
        let cpu = match std::env::consts::ARCH {
            "aarch64" => Cpu::Aarch64,
            "powerpc64" => Cpu::Ppc64le,
            _ => Cpu::X86_64,
        };
        Self { os: if cfg!(windows) { Os::Windows } else { Os::Linux }, cpu }
    }

    /// Whether the system is Windows.
    pub fn is_windows(self) -> bool {
        self.os == Os::Windows
    }

    /// The names of this platform's folder under a toolkit's `targets`, the usual one first.
    pub fn target_folders(self) -> &'static [&'static str] {
        match (self.os, self.cpu) {
            (Os::Windows, _) => &[],
            (_, Cpu::X86_64) => &["x86_64-linux"],
            (_, Cpu::Aarch64) => &["sbsa-linux", "aarch64-linux"],
            (_, Cpu::Ppc64le) => &["ppc64le-linux"],
        }
    }

    /// Debian's name for this platform's folders under `lib` and `include`.
    pub fn multiarch(self) -> String {
        format!("{}-linux-gnu", self.cpu)
    }

    /// The file name of a program.
    pub fn program(self, name: &str) -> String {
        if self.is_windows() { format!("{name}.exe") } else { name.to_owned() }
    }
}

impl FromStr for Platform {
    type Err = String;

    fn from_str(triple: &str) -> Result<Self, String> {
        let has = |names: &[&str]| triple.split('-').any(|word| names.contains(&word));
        let os = [(Os::Linux, &["linux"][..]), (Os::Windows, &["windows", "win", "mingw32"])];
        let cpu = [
            (Cpu::X86_64, &["x86_64", "amd64", "64"][..]),
            (Cpu::Aarch64, &["aarch64", "arm64", "sbsa"]),
            (Cpu::Ppc64le, &["powerpc64le", "ppc64le"]),
        ];
        match (os.into_iter().find(|(_, names)| has(names)), cpu.into_iter().find(|(_, names)| has(names))) {
            (Some((os, _)), Some((cpu, _))) if !has(&["android", "musl"]) => Ok(Self { os, cpu }),
            _ => Err(format!(
                "`{triple}` is not a CUDA target; use x86_64-unknown-linux-gnu, aarch64-unknown-linux-gnu, \
                 powerpc64le-unknown-linux-gnu or x86_64-pc-windows-msvc"
            )),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.cpu, if self.is_windows() { "pc-windows-msvc" } else { "unknown-linux-gnu" })
    }
}
