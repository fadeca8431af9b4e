//! The GPU code that nvcc embeds in a program or a library. Only headers are read, and never the code itself.
//!
//! A section is a series of containers, one for each source file. A container has an image for each `-gencode`.
//! NVIDIA documents no layout, so the tests compare the result with `cuobjdump`'s.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use object::ReadRef;
use serde::{Deserialize, Serialize};

use crate::Version;

/// The sections that hold containers. The second has what `-rdc` adds, which the driver can link at start-up.
pub(super) const SECTIONS: [&str; 2] = [".nv_fatbin", "__nv_relfatbin"];

const MAGIC: u32 = 0xBA55_ED50;
const CONTAINER_HEADER_SIZE: u64 = 16;
/// Containers start at multiples of this, and a linker fills any gap with zeros.
const ALIGNMENT: u64 = 8;
/// The part of an image's header that is read.
const IMAGE_HEADER_SIZE: u64 = 48;

const PTX: u16 = 1;
const MACHINE_CODE: u16 = 2;
const SPECIFIC_FLAG: u64 = 0x10_0000;
const FAMILY_FLAG: u64 = 0x20_0000;

/// The most headers that are read of one file. PyTorch's largest library has about 3,000.
const HEADER_LIMIT: usize = 100_000;
/// The most distinct images of one file. Each is an architecture in one form.
const IMAGE_LIMIT: usize = 256;

/// Which instructions the code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Features {
    /// Those that every later GPU has.
    Portable,
    /// `f`: also those of this GPU's family.
    Family,
    /// `a`: also those of this GPU alone.
    Specific,
}

impl Features {
    /// What follows the number in an architecture's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Portable => "",
            Self::Family => "f",
            Self::Specific => "a",
        }
    }
}

/// One source file's kernels, built for one architecture.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Image {
    /// The version of the PTX language, or `None` for machine code.
    pub ptx: Option<Version>,
    /// The number in `sm_86`.
    pub architecture: u32,
    /// The letter after that number.
    pub features: Features,
}

/// The containers of one file that hold the same images.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContainerGroup {
    /// What each holds. It is never empty.
    pub images: BTreeSet<Image>,
    /// How many there are.
    pub count: u32,
}

/// What a file's kernels were built for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct GpuCode {
    /// Its containers. It is never empty.
    pub groups: Vec<ContainerGroup>,
}

impl GpuCode {
    /// Reads these parts of a file. `None` if they hold no code, are damaged or exceed a limit.
    pub fn read<'a>(file: impl ReadRef<'a>, sections: impl IntoIterator<Item = Range<u64>>) -> Option<Self> {
        let mut reader = Reader { file, headers_left: HEADER_LIMIT, seen: BTreeSet::new(), counts: BTreeMap::new() };
        for section in sections {
            reader.read_section(section)?;
        }
        let groups: Vec<_> =
            reader.counts.into_iter().map(|(images, count)| ContainerGroup { images, count }).collect();
        (!groups.is_empty()).then_some(Self { groups })
    }
}

struct Reader<F> {
    file: F,
    headers_left: usize,
    seen: BTreeSet<Image>,
    counts: BTreeMap<BTreeSet<Image>, u32>,
}

impl<'a, F: ReadRef<'a>> Reader<F> {
    fn read_section(&mut self, section: Range<u64>) -> Option<()> {
        let mut start = section.start;
        while section.end.saturating_sub(start) >= CONTAINER_HEADER_SIZE {
            let header = self.header(start, CONTAINER_HEADER_SIZE)?;
            match u32::from_le_bytes(field(header, 0)?) {
                MAGIC => {
                    let header_size = u16::from_le_bytes(field(header, 6)?).into();
                    let size = u64::from_le_bytes(field(header, 8)?);
                    let body = body_within(start..section.end, header_size, size)?;
                    start = body.end;
                    self.read_container(body)?;
                }
                0 => start += ALIGNMENT,
                _ => return None,
            }
        }
        Some(())
    }

    fn read_container(&mut self, container: Range<u64>) -> Option<()> {
        let (mut images, mut start) = (BTreeSet::new(), container.start);
        while start < container.end {
            let header = self.header(start, IMAGE_HEADER_SIZE)?;
            let header_size = u32::from_le_bytes(field(header, 4)?).into();
            let size = u64::from_le_bytes(field(header, 8)?);
            start = body_within(start..container.end, header_size, size)?.end;
            if let Some(image) = image(header) {
                self.seen.insert(image.clone());
                images.insert(image);
            }
            if self.seen.len() > IMAGE_LIMIT {
                return None;
            }
        }
        if !images.is_empty() {
            *self.counts.entry(images).or_default() += 1;
        }
        Some(())
    }

    fn header(&mut self, start: u64, size: u64) -> Option<&'a [u8]> {
        self.headers_left = self.headers_left.checked_sub(1)?;
        self.file.read_bytes_at(start, size).ok()
    }
}

/// The `size` bytes after a header at the start of `room`, if they fit there.
fn body_within(room: Range<u64>, header_size: u64, size: u64) -> Option<Range<u64>> {
    let start = room.start.checked_add(header_size)?;
    let end = start.checked_add(size)?;
    (header_size >= CONTAINER_HEADER_SIZE && end <= room.end).then_some(start..end)
}

/// `None` for a kind that no driver runs as it is, such as the input of link-time optimisation.
fn image(header: &[u8]) -> Option<Image> {
    let short = |at: usize| field(header, at).map(u16::from_le_bytes);
    let ptx = match short(0)? {
        PTX => Some(Version::new([short(26)?.into(), short(24)?.into()])),
        MACHINE_CODE => None,
        _ => return None,
    };
    let features = match u64::from_le_bytes(field(header, 40)?) {
        flags if flags & SPECIFIC_FLAG != 0 => Features::Specific,
        flags if flags & FAMILY_FLAG != 0 => Features::Family,
        _ => Features::Portable,
    };
    Some(Image { ptx, architecture: u32::from_le_bytes(field(header, 28)?), features })
}

fn field<const SIZE: usize>(header: &[u8], at: usize) -> Option<[u8; SIZE]> {
    header.get(at..)?.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A container with machine code for each architecture.
    fn container(architectures: impl IntoIterator<Item = u32>) -> Vec<u8> {
        let mut body = Vec::new();
        for architecture in architectures {
            let mut header = [0; 64];
            (header[0], header[4]) = (2, 64);
            header[28..32].copy_from_slice(&architecture.to_le_bytes());
            body.extend(header);
        }
        [&MAGIC.to_le_bytes()[..], &[1, 0, 16, 0], &(body.len() as u64).to_le_bytes(), &body].concat()
    }

    fn counts(section: &[u8]) -> Option<Vec<u32>> {
        let code = GpuCode::read(section, Some(0..section.len() as u64))?;
        Some(code.groups.iter().map(|group| group.count).collect())
    }

    #[test]
    fn like_containers_are_counted_and_gaps_and_empty_ones_are_passed_over() {
        let section = [container([80, 90]), vec![0; 24], container([]), container([90]), container([90, 80])].concat();
        assert_eq!(counts(&section), Some(vec![2, 1]));
        assert_eq!(counts(&container([])), None);
    }

    #[test]
    fn a_damaged_section_tells_nothing() {
        let whole = container([80]);
        let changed = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
        for damaged in [changed(0, b"x"), changed(6, &[0]), changed(8, &[255; 8]), changed(20, &[0]), changed(24, &[1])]
        {
            assert_eq!(counts(&[whole.clone(), damaged].concat()), None);
        }
    }

    #[test]
    fn a_section_beyond_a_limit_tells_nothing() {
        assert_eq!(counts(&container([80]).repeat(HEADER_LIMIT / 2)), Some(vec![HEADER_LIMIT as u32 / 2]));
        assert_eq!(counts(&container([80]).repeat(HEADER_LIMIT / 2 + 1)), None);
        assert_eq!(counts(&container(0..=IMAGE_LIMIT as u32)), None);
    }
}
