//! `cuda-shim uninstall`.

use camino::Utf8Path;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::own_folders::RELEASES_DIR;
use cuda_shim_render::activation;
use cuda_shim_render::apply::{Changes, Installation, Lock};
use cuda_shim_render::paths::{ROOT, TOOLCHAIN_FILE};

use super::args::PrefixArg;
use crate::fix::folders;
use crate::resolve::context::CommandContext;
use crate::ui::failure::Result;
use crate::ui::report;

pub fn uninstall(prefix: &PrefixArg) -> Result<()> {
    // The config file matters only if it may be what names the prefix.
    let context = match &prefix.prefix {
        Some(path) => report::with_notices(|notices| CommandContext::without_config(path, notices))?,
        None => super::open(prefix)?,
    };
    let path = &context.needed_prefix("uninstall")?.path;
    let (mut changes, mut had_fetched) = (Changes::default(), false);
    if path.exists() {
        let lock = Lock::wait(path)?;
        let installation = Installation::read(path)?;
        had_fetched = folders::remove_all(path)?;
        changes = installation.uninstall(&context.host, &lock)?;
        if had_fetched {
            folders::remove_empty_parents(path);
        }
        if context
            .host
            .data_folder()
            .is_some_and(|data| path.parent().is_some_and(|it| same_file(it, &data.join(RELEASES_DIR))))
        {
            // A folder that holds something of the user's stays.
            fs_err::remove_dir(path).ok();
        }
    }

    changes.kept.iter().for_each(|kept| report::kept(path, kept, false));
    if changes.steps.is_empty() && !had_fetched {
        report::line(&format!("Nothing of cuda-shim's is in {path}."));
    } else {
        report::line(&format!("Uninstalled from {path}."));
        report::line(&what_stops_working(path));
    }
    if activation::is_active(path, &context.host) {
        report::line("This shell keeps its variables until you deactivate, or evaluate `cuda-shim env --undo`.");
    }
    Ok(())
}

/// Programs and build folders name the generated files, and we cannot know where they are.
fn what_stops_working(prefix: &Utf8Path) -> String {
    format!(
        "These stop working until you install again, or build them in a new folder:
  - programs that have {} on their run path, as a plain find_package(CUDAToolkit) gives them
  - build folders that use CUDA from this prefix
  - CMake build folders that remember {}, even those with no CUDA",
        prefix.join(ROOT),
        prefix.join(TOOLCHAIN_FILE)
    )
}
