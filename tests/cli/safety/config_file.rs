//! What people type into `cuda-shim.toml`, and where they keep it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use cuda_shim::config::Config;
use cuda_shim_detect::Choice;

use crate::support::made_up::binaries;
use crate::support::{Scratch, files};

fn parse(text: &str) -> Result<Config, String> {
    Config::parse(text, "/project/file".into(), Some("/home/me".into()))
}

#[track_caller]
fn mistake(text: &str) -> String {
    parse(text).err().unwrap_or_else(|| panic!("accepted: {text}"))
}

#[test]
fn a_line_that_is_not_toml_is_placed_and_explained() {
    for (line, column, cause) in [
        ("require = nvcc", 11, "quote"),
        (r#"require = ["nvcc", cudnn]"#, 20, "quote"),
        ("library-path = never", 16, "quote"),
        ("target = aarch64-linux-gnu", 10, "quote"),
        ("cuda = /usr/local/cuda", 8, "quote"),
        ("cuda = “12.4”", 8, "quote"),
        (r#"cuda = "C:\CUDA\v12.4""#, 12, "escape"),
        ("cuda: 12.4", 7, "`=`"),
    ] {
        let message = mistake(&format!("nccl = '2'\r\n{line}\r\n"));
        assert!(message.contains(&format!("line 2, column {column}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn other_mistakes_name_their_line_and_cause() {
    for (text, expected) in [
        ("[tool.cuda-shim]\ncuda = '12'", "line 1: this file has no table [tool.cuda-shim]; remove that heading"),
        ("\n[cuda-shim]\ncuda = '12'", "line 2: this file has no table [cuda-shim]"),
        ("[cuda]\nversion = '12'", "line 1: this file has no table [cuda]"),
        ("[library]\nname = 'a'", "line 1: expected a [[library]] table"),
        ("[[libraries]]\nname = 'a'", "line 1: unknown table [[libraries]]; did you mean [[library]]?"),
        ("[[library]]\nname = 'a'\ncuda = '12'", "line 3: `cuda` is not a key of [[library]]; move it above"),
        ("[[library]]\nheader = 'a.h'", "line 2: unknown key `header`; did you mean `headers`?"),
        ("\n[[library]]\nheaders = 'a.h'", "line 2: a library needs a `name`"),
        ("name = 'a'", "line 1: `name` belongs below a [[library]] heading"),
        ("python = '3.12'", "line 1: unknown key `python`; the keys are prefix, cuda,"),
        ("cuda_version = '12'", "line 1: unknown key `cuda_version`; did you mean `cuda`?"),
        ("require = true", "line 1: expected text in quotes, or an array of it"),
        ("\ntarget = 'vax'", "line 2: "),
        ("prefix = '~other/env'", "line 1: `~other/env` names another user's home folder"),
    ] {
        let message = mistake(text);
        let (line, cause) = expected.split_once(": ").unwrap();
        assert!(
            message.starts_with(&format!("/project/file, {line}, column ")) && message.contains(cause),
            "{text}\n{message}"
        );
    }
}

#[test]
fn numbers_in_a_list_of_architectures_need_no_quotes() {
    let arch = |text| parse(text).ok().unwrap().choices.arch.unwrap();
    assert_eq!(arch("arch = [80, 8.6, 9.0]"), "80,8.6,9.0".parse().unwrap());
}

#[test]
fn a_tilde_is_the_home_folder_in_every_path() {
    for (path, expected) in [("~", "/home/me"), ("~/", "/home/me"), ("~/x", "/home/me/x"), ("./~", "/project/~")] {
        let keys = ["prefix", "cuda", "cudnn", "nccl", "[[library]]\nname = 'a'\nheaders = 'a.h'\nroot"];
        let config = parse(&keys.map(|key| format!("{key} = '{path}'\n")).concat()).ok().unwrap();
        assert_eq!(config.prefix.unwrap(), expected);
        assert_eq!(config.choices.libraries[0].root.as_ref().unwrap(), expected);
        for choice in [config.choices.cuda, config.choices.cudnn, config.choices.nccl] {
            assert_eq!(choice, Some(Choice::Path(expected.into())));
        }
    }
    let without_home = Config::parse("prefix = '~/env'", "/project/file".into(), None);
    assert!(without_home.err().unwrap().contains("HOME is not set"));
}

#[test]
fn a_working_folder_that_is_not_utf8_hides_no_file() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    let latin1 = scratch.work().as_std_path().join(OsStr::from_bytes(b"caf\xe9"));
    fs_err::create_dir_all(latin1.join("src")).unwrap();
    let list = || scratch.shim_in(&prefix, "list").cwd(latin1.join("src"));
    list().succeeds();

    let above = files::write(scratch.work().join("cuda-shim.toml"), "cuda = '11'");
    list().exits(1).tells(above);

    fs_err::write(latin1.join("cuda-shim.toml"), "cuda = '13'").unwrap();
    list().exits(2).says("cuda-shim.toml: the path of its folder is not UTF-8").says("rename");
}

#[test]
fn a_circular_link_order_stays_as_it_is_written() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    for name in ["a", "b"] {
        files::write(scratch.work().join(format!("vendor/lib/lib{name}.a")), binaries::archive());
    }
    let entry = |(name, order)| format!("[[library]]\nname = '{name}'\nlibraries = '{order}'\nroot = 'vendor'\n");
    let orders = [("ring", "a,b,a"), ("back", "b,a"), ("twice", "a,a")];
    files::write(scratch.work().join("cuda-shim.toml"), orders.map(entry).concat());
    scratch.install(&prefix).succeeds();
    for (name, expected) in [("ring", "-la -lb -la"), ("back", "-lb -la"), ("twice", "-la")] {
        let flags = scratch.activated_pc_field(&prefix, name, "Libs");
        let ours: Vec<&str> = flags.split(' ').filter(|flag| ["-la", "-lb"].contains(flag)).collect();
        assert_eq!(ours.join(" "), expected, "{name}");
    }
}
