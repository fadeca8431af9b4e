//! `cuda-shim fix` and the remedies that it shares with `doctor`, with a script in place of the package manager.
//! `tests/lab/fix` has the real managers.

mod compiler_dir;
mod failures;
mod plans;
mod spellings;

use camino::Utf8PathBuf;

use crate::support::made_up::{Part, Toolkit};
use crate::support::{Prefix, Scratch, files};

/// Makes the venv's pip a script that logs its arguments and then runs `body`, in which `$target` is the folder to fill.
fn with_pip(scratch: &Scratch, prefix: &Prefix, body: &str) -> Utf8PathBuf {
    let log = scratch.path("pip.log");
    files::folder(prefix.site_packages().join("pip"));
    let find_target = r#"for word; do if [ "$last" = --target ]; then target=$word; fi; last=$word; done"#;
    files::executable(
        prefix.join("bin/python"),
        format!("#!/bin/sh\n[ \"$1\" = -m ] || exit 0\necho \"$*\" >>'{log}'\n{find_target}\n{body}\n"),
    );
    log
}

/// CUDA 13's wheels without CCCL, and a body for [`with_pip`] that gives every wheel of that release.
fn lacking_cccl(scratch: &Scratch, name: &str) -> (Prefix, String) {
    let (prefix, index) = (scratch.venv(name), scratch.venv("index"));
    Toolkit::new("13.0").without(Part::Cccl).wheels(&prefix);
    Toolkit::new("13.0").wheels(&index);
    for record in files::children(index.site_packages()).iter().filter(|path| path.extension() == Some("dist-info")) {
        let name = record.file_name().unwrap();
        files::write(record.join("RECORD"), format!("{}{name}/RECORD,,\n", files::read(record.join("RECORD"))));
    }
    let metapackage = index.site_packages().join("cuda_toolkit-13.0.2.dist-info");
    files::write(metapackage.join("METADATA"), "Requires-Dist: nvidia-cuda-cccl==13.0.99.*; extra == 'cccl'\n");
    files::write(
        metapackage.join("RECORD"),
        "cuda_toolkit-13.0.2.dist-info/RECORD,,\ncuda_toolkit-13.0.2.dist-info/METADATA,,\n",
    );
    (prefix, format!("cp -R '{}/.' \"$target\"", index.site_packages()))
}
