//! Carries remedies out, for `cuda-shim fix`. This is the only code that fetches packages.
//!
//! Everything is downloaded into the cache and laid out in a draft first. Drafts then replace the prefix's folders by
//! renames, which are undone unless the whole command succeeds.

mod cache;
mod compiler_dir;
mod conda;
pub mod folders;
mod mirror;
mod pip;
mod plan;
mod repair;
mod runner;
mod wheels;

use camino::Utf8PathBuf;
use cuda_shim_detect::own_folders::COMPAT_DIR;
use cuda_shim_detect::{Host, Prefix};
pub use plan::FixPlan;

use self::cache::Cache;
use self::folders::Folders;
use self::mirror::Mirror;
use self::runner::Runner;
use crate::remedy::{Task, TaskKind};
use crate::ui::failure::Result;
use crate::ui::report;

/// The changes of one `fix`. Dropping it before [`Self::finish`] puts the prefix's folders back as they were.
pub struct Session {
    host: Host,
    prefix: Prefix,
    folders: Option<Folders>,
    /// Whether conda-forge itself, and no mirror that the user insists on, has failed to give a release.
    pub conda_forge_failed: bool,
}

impl Session {
    pub fn new(host: Host, prefix: Prefix) -> Self {
        Self { host, prefix, folders: None, conda_forge_failed: false }
    }

    /// Takes the prefix's folders, and tells whether another `fix` had them.
    pub fn wait_for_others(&mut self) -> Result<bool> {
        if self.folders.is_some() {
            return Ok(false);
        }
        Ok(self.folders.insert(Folders::lock(&self.prefix.path)?).had_to_wait)
    }

    pub fn carry_out(&mut self, tasks: &[Task]) -> Result<()> {
        self.wait_for_others()?;
        let Some(folders) = &mut self.folders else { return Ok(()) };
        let runner = Runner::new(&self.host, &self.prefix, Cache::open(&self.host)?)?;
        let mut tasks = tasks.to_vec();
        // conda-forge has fewer releases than PyPI, so it chooses first.
        tasks.sort_by_key(|task| task.kind != TaskKind::InstallCompiler);
        let (mut chosen, mut repairs) = (None, Vec::new());
        for mut task in tasks {
            if let Some(release) = chosen.clone().filter(|release| task.releases.contains(release)) {
                task.releases = vec![release];
            }
            report::line(&format!("Fetching {task}"));
            let release = match &task.kind {
                TaskKind::InstallCompiler => compiler_dir::draft(&runner, folders, &task).inspect_err(|failure| {
                    let has_no_mirror =
                        Mirror::of_user(&self.host, &self.prefix).is_ok_and(|mirror| mirror.url.is_none());
                    self.conda_forge_failed = has_no_mirror && failure.status == 1;
                })?,
                TaskKind::InstallDriver => {
                    let draft = folders.new_draft()?;
                    conda::create(&runner, &draft, &task.packages.iter().map(ToString::to_string).collect::<Vec<_>>())?;
                    folders.add_draft(draft, self.prefix.path.join(COMPAT_DIR));
                    None
                }
                TaskKind::InstallWheels { purpose } => wheels::draft(&runner, folders, &task, *purpose)?,
                TaskKind::Repair { records } => {
                    repairs.push(repair::download(&runner, records)?);
                    None
                }
            };
            chosen = chosen.or(release);
        }
        runner.fail_if_interrupted()?;
        repairs.iter().try_for_each(repair::Download::write)?;
        Ok(folders.put_drafts_in_place()?)
    }

    /// Takes folders out of the prefix.
    pub fn remove(&mut self, unused: &[Utf8PathBuf]) -> Result<()> {
        for folder in unused {
            self.wait_for_others()?;
            self.folders.iter_mut().try_for_each(|folders| folders.set_aside(folder))?;
        }
        Ok(())
    }

    pub fn finish(self) {
        self.folders.into_iter().for_each(Folders::keep_changes);
    }
}
