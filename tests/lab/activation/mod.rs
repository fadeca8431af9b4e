//! Hooks, `env` and `run`, in real shells and under real environment managers.

mod escaping;
mod formats;
mod managers;
mod refresh;
mod restore;
mod run;
mod session;
mod shell;
mod well_behaved;

use session::Session;
use shell::{Manager, Shell};

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch};

/// Has every supported character that is special in some shell, and that conda and venv themselves accept.
const ODD_NAME: &str = "an env #&(é)%";

/// An environment for `manager` with a made-up CUDA 13, and no cuda-shim yet.
fn with_cuda(scratch: &Scratch, manager: Manager, name: &str) -> Prefix {
    let prefix = manager.create(scratch, name);
    if manager.is_conda() {
        Toolkit::new("13.0").conda(&prefix)
    } else {
        Toolkit::new("13.0").wheels(&prefix)
    }
    prefix
}

/// Like [`with_cuda`], after `cuda-shim install`.
fn installed(scratch: &Scratch, manager: Manager, name: &str) -> Prefix {
    let prefix = with_cuda(scratch, manager, name);
    scratch.install(&prefix).succeeds();
    prefix
}

fn add_cudnn(manager: Manager, prefix: &Prefix, version: &str) {
    let cudnn = AddOn::cudnn(version).for_cuda(13);
    if manager.is_conda() { cudnn.conda(prefix) } else { cudnn.wheel(prefix) }
}

/// Runs `check` for each shell under each of `managers`, each time with a new [`Scratch`].
fn in_each_shell(managers: &[Manager], check: impl Fn(&Scratch, Shell, Manager)) {
    for &manager in managers {
        for shell in Shell::ALL {
            println!("{shell:?} under {manager:?}");
            check(&Scratch::new(), shell, manager);
        }
    }
}

/// Keeps a prefix read-only for as long as it lives.
pub struct ReadOnly<'a> {
    scratch: &'a Scratch,
    prefix: &'a Prefix,
}

impl<'a> ReadOnly<'a> {
    pub fn new(scratch: &'a Scratch, prefix: &'a Prefix) -> Self {
        scratch.command("chmod").args(["-R", "a-w", prefix.as_str()]).succeeds();
        Self { scratch, prefix }
    }

    /// The words to put before a command so that it obeys file modes, even if the tests run as root.
    pub fn wrapper(&self) -> &'static [&'static str] {
        let is_root = self.scratch.command("id").arg("-u").succeeds().stdout == "0\n";
        if is_root { &["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] } else { &[] }
    }
}

impl Drop for ReadOnly<'_> {
    fn drop(&mut self) {
        self.scratch.command("chmod").args(["-R", "u+w", self.prefix.as_str()]).succeeds();
    }
}
