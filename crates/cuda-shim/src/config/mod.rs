//! `cuda-shim.toml`: the flags' choices, kept with a project.

mod mistakes;
mod schema;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::text;
use cuda_shim_detect::machine::same_file;
use cuda_shim_render::Choices;
use cuda_shim_render::apply::is_this_users;

use crate::ui::Notice;
use crate::ui::failure::{Failure, Result};

const FILE: &str = "cuda-shim.toml";
const SIZE_LIMIT: u64 = 64 << 10;
/// The keys whose values people write without quotes.
const VERSION_KEYS: [&str; 4] = ["cuda", "cudnn", "nccl", "arch"];

/// A config file, with its paths made absolute.
#[derive(Default)]
pub struct Config {
    pub path: Utf8PathBuf,
    pub prefix: Option<Utf8PathBuf>,
    pub choices: Choices,
}

impl Config {
    /// The nearest file from the working folder up to the repository's root or the home folder.
    pub fn find(host: &Host, notices: &mut Vec<Notice>) -> Result<Option<Self>> {
        let Some(first) = first_folder(host)? else { return Ok(None) };
        for folder in project_folders(host, first) {
            let path = folder.join(FILE);
            // A dangling link has no owner to check, and reading it gives the right error.
            if is_this_users(&path) || path.is_symlink() && !path.exists() {
                return Self::read(&path, host).map(Some);
            }
            if path.exists() {
                notices.push(Notice::Warning(format!("ignoring {path}, which belongs to another user")));
            }
        }
        Ok(None)
    }

    fn read(path: &Utf8Path, host: &Host) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| Failure::usage(format!("{path}: {cause}"));
        let (_, size) = text::open(path).map_err(|error| unusable(&error))?;
        if size > SIZE_LIMIT {
            return Err(unusable(&format!("larger than the limit of {} KiB", SIZE_LIMIT >> 10)));
        }
        let bytes = text::read_bytes(path).map_err(|error| unusable(&error))?;
        let text = String::from_utf8(bytes).map_err(|_| unusable(&"it is not UTF-8").with_fix("save it as UTF-8"))?;
        Self::parse(&text, path, host.home().as_deref()).map_err(Failure::usage)
    }

    /// Reads the text of the file at `path`. An error names the file and the line.
    pub fn parse(text: &str, path: &Utf8Path, home: Option<&Utf8Path>) -> std::result::Result<Self, String> {
        let text = quote_versions(text.trim_start_matches('\u{feff}'));
        schema::parse(&text, path, home)
            .map_err(|mistake| format!("{path}, {}: {}", mistake.place_in(&text), mistake.cause))
    }
}

/// `first` and the folders above it, up to the repository's root or the home folder.
pub fn project_folders<'p>(host: &Host, first: &'p Utf8Path) -> Vec<&'p Utf8Path> {
    let home = host.home();
    let mut folders = Vec::new();
    for folder in first.ancestors().filter(|folder| folder.is_absolute()) {
        folders.push(folder);
        if folder.join(".git").exists() || home.as_ref().is_some_and(|home| same_file(home, folder)) {
            break;
        }
    }
    folders
}

/// The nearest folder that has a UTF-8 path, from the working folder up. A file on the way there is an error.
fn first_folder(host: &Host) -> Result<Option<&Utf8Path>> {
    let Some(working_folder) = host.non_utf8_working_folder() else { return Ok(Some(host.working_folder())) };
    for folder in working_folder.ancestors() {
        if let Some(folder) = Utf8Path::from_path(folder) {
            return Ok(Some(folder));
        }
        let path = folder.join(FILE);
        if path.exists() {
            let message = format!("{}: the path of its folder is not UTF-8", path.display());
            return Err(Failure::usage(message).with_fix("rename the folder"));
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    Ok(None)
}

/// Quotes `cuda = 12.10` as it is written. As TOML it would be the number 12.1, and `9.1.0` would be no value at all.
fn quote_versions(text: &str) -> String {
    let quoted = |line: &str| {
        let (key, rest) = line.split_once('=')?;
        let value = rest.split('#').next()?.trim();
        let is_bare = !value.starts_with("~/")
            && value.starts_with(|c: char| c.is_ascii_digit() || "<>=!~".contains(c))
            && !value.contains(['"', '\'', '\\']);
        (is_bare && VERSION_KEYS.contains(&key.trim())).then(|| format!("{key}= \"{value}\"\n"))
    };
    text.split_inclusive('\n').map(|line| quoted(line).unwrap_or_else(|| line.to_owned())).collect()
}
