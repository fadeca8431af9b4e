//! The commands that give a shell a prefix's variables.

use camino::Utf8Path;
use cuda_shim_detect::{Host, Prefix, PrefixKind};
use cuda_shim_render::text::quoted;

use super::conda_program;

/// The command that activates a prefix.
pub fn activation_command(host: &Host, prefix: &Prefix) -> String {
    let path = quoted(prefix.path.as_str());
    match prefix.kind {
        PrefixKind::Conda => {
            // Only the shell function of that name can activate, and never the program by its path.
            let program = conda_program(host, Some(prefix)).unwrap_or("conda".into());
            format!("{} activate {path}", Utf8Path::new(&program).file_stem().unwrap_or("conda"))
        }
        PrefixKind::Pixi => "pixi shell".into(),
        PrefixKind::Venv | PrefixKind::Uv if prefix.path.join("bin/activate").is_file() => {
            format!(". {}", quoted(prefix.path.join("bin/activate").as_str()))
        }
        // cmd and PowerShell each add their own extension.
        PrefixKind::Venv | PrefixKind::Uv if cfg!(windows) && prefix.path.join("Scripts/activate.bat").is_file() => {
            quoted(prefix.path.join(r"Scripts\activate").as_str())
        }
        _ => env_command(Some(prefix)),
    }
}

/// The command that applies what `env` prints. On Windows it is PowerShell's.
pub fn env_command(prefix: Option<&Prefix>) -> String {
    let flag = prefix_flag(prefix);
    if cfg!(windows) {
        format!("cuda-shim env{flag} --format powershell | Invoke-Expression")
    } else {
        format!("eval \"$(cuda-shim env{flag})\"")
    }
}

/// ` --prefix DIR`, for a command to paste. It is empty without a prefix.
pub fn prefix_flag(prefix: Option<&Prefix>) -> String {
    prefix.map(|prefix| format!(" --prefix {}", quoted(prefix.path.as_str()))).unwrap_or_default()
}
