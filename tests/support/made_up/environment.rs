//! Stand-ins for conda and `python -m venv`. The lab's tests use the real ones.

use camino::Utf8PathBuf;

use crate::support::{Prefix, files};

/// Shell code that defines `conda activate PREFIX` and `conda deactivate`.
pub const CONDA_FUNCTION: &str = include_str!("conda.sh");

/// A venv's folders, its `pyvenv.cfg`, and an activate script for `sh` and bash.
pub fn venv(folder: Utf8PathBuf) -> Prefix {
    files::folder(folder.join("include"));
    files::folder(folder.join("lib/python3.12/site-packages"));
    files::link(folder.join("lib64"), "lib");
    files::write(
        folder.join("pyvenv.cfg"),
        "home = /made-up/bin\ninclude-system-site-packages = false\nversion = 3.12.0\n",
    );
    let script = include_str!("activate.sh").replace("@FOLDER@", &folder.as_str().replace('\'', r"'\''"));
    files::write(folder.join("bin/activate"), script);
    Prefix::at(folder)
}
