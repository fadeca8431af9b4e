//! The libraries that are loaded as a package is imported.

use camino::{Utf8Path, Utf8PathBuf};

use super::{hook_folder, oldest_and_newest, python, venv_of};
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, files};

/// Builds a shared library whose SONAME is its file's name. It prints its path when it is loaded.
pub(super) fn library(scratch: &Scratch, path: &Utf8Path, needed: &str) -> Utf8PathBuf {
    let body = format!(r#"puts("{path}"); fflush(stdout);"#);
    let code = format!("#include <stdio.h>\n__attribute__((constructor)) static void greet(void) {{ {body} }}\n");
    let source = files::write(scratch.path("library.c"), code);
    files::folder(path.parent().unwrap());
    let soname = format!("-Wl,--no-as-needed,-soname,{}", path.file_name().unwrap());
    let compile = scratch.command("cc").args(["-shared", "-fPIC", &soname, source.as_str(), "-o", path.as_str()]);
    compile.args(needed.split_terminator(' ')).succeeds();
    path.to_owned()
}

#[test]
fn libraries_load_in_order_at_the_first_import_and_never_as_a_second_copy() {
    for interpreter in oldest_and_newest() {
        let scratch = Scratch::new();
        let venv = venv_of(&scratch, &interpreter, "env", &[]);
        Toolkit::new("13.0").wheels(&venv);
        files::write(venv.site_packages().join("needy/__init__.py"), "import ctypes; ctypes.CDLL('libupper.so.1')");
        scratch.install(&venv).succeeds();
        let lower = library(&scratch, &scratch.path("a b/liblower.so.1"), "");
        let other = library(&scratch, &scratch.path("other/liblower.so.1"), "");
        let upper = library(&scratch, &scratch.path("a b/libupper.so.1"), other.as_str());
        let settings = hook_folder(&venv).join("settings.txt");
        let table =
            format!("await needy\npreload needy /gone/libgone.so\npreload needy {lower}\npreload needy {upper}\nend\n");
        files::write(&settings, files::read(&settings).replace("\nend\n", &format!("\n{table}")));

        let output = |code: &str| {
            let outcome = python(&scratch, &venv).args(["-Werror", "-c", code]).succeeds();
            outcome.stdout + &outcome.stderr
        };
        let only_asks = "import importlib.util, sys; importlib.util.find_spec('needy'); print('ctypes' in sys.modules)";
        assert_eq!(output(only_asks), "False\n");
        assert_eq!(output("import needy"), format!("{lower}\n{upper}\n"));
        assert_eq!(
            output(&format!("import ctypes; ctypes.CDLL('{other}'); import needy")),
            format!("{other}\n{upper}\n")
        );
    }
}
