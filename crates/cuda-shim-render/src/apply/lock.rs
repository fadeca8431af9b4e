//! The right to change one prefix.
//!
//! A typed command locks the prefix's folder and its `lib`. A refresh locks only `lib`, so that another program's lock
//! on an environment never keeps that environment's Python from starting.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::machine::same_file;

use super::disk;
use crate::Result;
use crate::paths::JOURNAL;

/// The right to change one prefix. It leaves no file behind.
pub struct Lock {
    _held: Vec<File>,
}

impl Lock {
    /// Waits for the prefix, which is made if it does not exist.
    pub fn wait(prefix: &Utf8Path) -> Result<Self> {
        fs_err::create_dir_all(prefix)?;
        let mut held = vec![disk::lock(prefix)?];
        held.extend(inner_folder(prefix).map(|folder| disk::lock(&folder)).transpose()?);
        Ok(Self { _held: held })
    }

    /// Takes the prefix unless another process has it.
    pub fn try_take(prefix: &Utf8Path) -> Result<Option<Self>> {
        let folders = [prefix.to_owned()].into_iter().chain(inner_folder(prefix));
        let held: io::Result<Option<Vec<File>>> = folders.map(|folder| disk::try_lock(&folder)).collect();
        Ok(held?.map(|held| Self { _held: held }))
    }

    /// Waits for an installed prefix, and gives `None` if another cuda-shim still has it after `limit`.
    pub fn wait_to_refresh(prefix: &Utf8Path, limit: Duration) -> Result<Option<Self>> {
        // No system has a file lock with a time limit.
        const RETRY_INTERVAL: Duration = Duration::from_millis(10);
        let start = Instant::now();
        loop {
            let outcome = match inner_folder(prefix) {
                // A first install may have made `lib` itself, and then holds only the prefix. Its journal shows it.
                Some(folder) if !prefix.join(JOURNAL).exists() => {
                    disk::try_lock(&folder)?.map(|file| Self { _held: vec![file] })
                }
                _ => Self::try_take(prefix)?,
            };
            if outcome.is_some() || start.elapsed() >= limit {
                return Ok(outcome);
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
    }
}

/// On Windows the lock is a file of our own, which no other program takes.
fn inner_folder(prefix: &Utf8Path) -> Option<Utf8PathBuf> {
    let folder = prefix.join("lib");
    (cfg!(unix) && folder.is_dir() && !same_file(&folder, prefix)).then_some(folder)
}
