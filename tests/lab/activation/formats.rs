//! `cuda-shim env` in the formats that no shell evaluates.

use cuda_shim_detect::Host;
use cuda_shim_render::activation::{EnvScript, Format};

use super::session::{Variables, differences};
use super::shell::tool;
use super::{Manager, ODD_NAME, Session, Shell, installed, with_cuda};
use crate::support::made_up::Toolkit;
use crate::support::{Scratch, Snapshot, files, lab};

/// Reads `GITHUB_ENV` as GitHub documents it: `NAME=value`, or `NAME<<DELIMITER` and lines up to that delimiter.
pub fn load_github(_: &Scratch, text: &str) -> Variables {
    let (mut lines, mut variables) = (text.split_terminator('\n'), Variables::new());
    while let Some(line) = lines.next() {
        let (name, rest) = line.split_at(line.find(['=', '<']).unwrap());
        let value = match rest.strip_prefix("<<") {
            Some(delimiter) => lines.by_ref().take_while(|line| *line != delimiter).collect::<Vec<_>>().join("\n"),
            None => rest[1..].to_owned(),
        };
        variables.insert(name.to_owned(), value);
    }
    variables
}

/// Reads a `.env` file with python-dotenv.
pub fn load_dotenv(scratch: &Scratch, text: &str) -> Variables {
    let python = lab::piece("shells").join("packages/bin/python");
    let program = "import dotenv, json, sys; print(json.dumps(dotenv.dotenv_values(sys.argv[1], interpolate=False)))";
    let file = files::write(scratch.path("values.env"), text);
    serde_json::from_value(tool(scratch, &[python.as_str(), "-c", program, file.as_str()]).succeeds().json()).unwrap()
}

/// Loads a modulefile with both module systems, which must agree on the variables whose names start with `V`.
pub fn load_module(scratch: &Scratch, text: &str) -> Variables {
    let [lmod, modules] = with_module(scratch, text).map(|session| {
        let mut loaded = session.line("module load cuda-shim").record("loaded").run().at("loaded");
        loaded.retain(|name, _| name.starts_with('V'));
        loaded
    });
    assert_eq!(differences(&lmod, &modules), "", "from Lmod to Environment Modules");
    lmod
}

/// A shell with Lmod, and one with Environment Modules.
fn with_module<'a>(scratch: &'a Scratch, text: &str) -> [Session<'a>; 2] {
    files::write(scratch.path("modules/cuda-shim"), text);
    let lmod = (lab::piece("shells").join("packages"), "lmod/lmod/init/bash");
    [lmod, (lab::piece("shells-modules"), "init/bash")].map(|(packages, init)| {
        // Lmod's built-in Tcl garbles text that is not ASCII.
        let session = Session::new(scratch, Shell::Bash).given("LMOD_FAST_TCL_INTERP", "no");
        let session = session.line(format!("set +u; PATH=$PATH:{packages}/bin")).source(packages.join(init));
        session.line(format!("module use {}", scratch.path("modules")))
    })
}

#[test]
fn a_module_loads_and_unloads() {
    let scratch = Scratch::new();
    let prefix = scratch.venv(ODD_NAME);
    Toolkit::new("12.4").wheels(&prefix);
    scratch.install(&prefix).succeeds();
    let text = scratch.shim_in(&prefix, "env").args(["--format", "modulefile"]).succeeds().stdout;
    let toolchain = prefix.join("lib/cuda-shim/cmake/toolchain.cmake");
    for mine in [None, Some("/mine.cmake")] {
        for mut session in with_module(&scratch, &text) {
            if let Some(file) = mine {
                session = session.given("CMAKE_TOOLCHAIN_FILE", file);
            }
            let session = session.given("PKG_CONFIG_PATH", "/mine").line("module load cuda-shim").record("loaded");
            let seen = session.line("module unload cuda-shim").record("after").run();
            seen.assert_is("loaded", "CUDA_HOME", prefix.root());
            seen.assert_is("loaded", "CMAKE_TOOLCHAIN_FILE", mine.unwrap_or(toolchain.as_str()));
            seen.assert_is("loaded", "PKG_CONFIG_PATH", format!("{}/lib64/pkgconfig:/mine", prefix.root()));
            assert!(seen.at("loaded")["PATH"].starts_with(prefix.root().join("bin:").as_str()));
            seen.assert_is("after", "PKG_CONFIG_PATH", "/mine");
            assert_eq!(seen.at("after").get("CMAKE_TOOLCHAIN_FILE").map(String::as_str), mine);
            seen.assert_nowhere("after", &prefix);
        }
    }
}

#[test]
fn a_module_puts_its_xla_flag_in_front_of_the_users() {
    let scratch = Scratch::new();
    let operation = r#"prepend:XLA_FLAGS=--dir="/an env""#.parse().unwrap();
    let text = EnvScript::new(Format::Modulefile, &Host::new([], "")).activate("/env".into(), &[operation]).unwrap();
    for session in with_module(&scratch, str::from_utf8(&text).unwrap()) {
        let session = session.given("XLA_FLAGS", "--a=x:y").line("module load cuda-shim").record("loaded");
        let seen = session.line("module unload cuda-shim").record("after").run();
        seen.assert_is("loaded", "XLA_FLAGS", "--dir='/an env' --a=x:y");
        seen.assert_is("after", "XLA_FLAGS", "--a=x:y");
    }
}

#[test]
fn every_format_gives_the_values_that_sh_does() {
    let scratch = Scratch::new();
    let prefix = installed(&scratch, Manager::Venv, ODD_NAME);
    let env = |format: &str| {
        let run = tool(&scratch, &["cuda-shim", "env", "--prefix", prefix.as_str(), "--format", format]);
        run.env("LIBRARY_PATH", "/mine").succeeds()
    };
    let seen = Session::new(&scratch, Shell::Bash).given("LIBRARY_PATH", "/mine").record("before");
    let seen = seen.activate(Manager::Env, &prefix).record("active").run();
    let (before, mut expected) = (seen.at("before"), seen.at("active"));
    expected.retain(|name, value| before.get(name) != Some(value));
    let assignment = |(name, value): (&String, &String)| format!("@set \"{name}={}\"\n", value.replace('%', "%%"));
    assert_eq!(env("cmd").stdout, expected.iter().map(assignment).collect::<String>());

    expected.retain(|name, _| !name.starts_with("_CUDA_SHIM_"));
    assert_eq!(expected["CUDA_HOME"], prefix.root());
    assert_eq!(load_github(&scratch, &env("github").stdout), expected);
    assert_eq!(load_dotenv(&scratch, &env("dotenv").stdout), expected);
    let json = env("json").json();
    assert_eq!(json["format"], 1);
    assert_eq!(json["variables"], serde_json::json!(expected));
    let home = serde_json::json!({ "action": "set", "name": "CUDA_HOME", "value": prefix.root() });
    assert!(json["operations"].as_array().unwrap().contains(&home), "{json}");
}

#[test]
fn env_needs_no_install_and_leaves_the_prefix_alone() {
    for shell in Shell::ALL {
        let scratch = Scratch::new();
        let prefix = with_cuda(&scratch, Manager::Venv, "env");
        let snapshot = Snapshot::of(&prefix);
        let session = Session::new(&scratch, shell).record("before").activate(Manager::Env, &prefix).record("active");
        let seen =
            session.sh("test -e \"$CUDA_HOME/include/cuda.h\"").deactivate(Manager::Env, &prefix).record("after").run();
        assert!(seen.at("active")["CUDA_HOME"].starts_with(scratch.home().join(".local/share").as_str()));
        seen.assert_same("before", "after");
        snapshot.assert_untouched();
    }
}

#[test]
fn a_saved_script_reads_the_variables_when_it_runs() {
    for shell in Shell::ALL {
        let scratch = Scratch::new();
        let prefix = installed(&scratch, Manager::Venv, "env");
        let text = scratch.shim_in(&prefix, "env").args(["--format", shell.format()]).succeeds().stdout;
        let file = files::write(scratch.path("saved").with_extension(shell.extension()), text);
        let session = Session::new(&scratch, shell).given("CMAKE_PREFIX_PATH", "/later");
        let seen = session.source(&file).source(&file).record("active").run();
        seen.assert_is("active", "CMAKE_PREFIX_PATH", format!("{}:/later", prefix.root()));
    }
}

#[test]
fn undo_without_a_prefix_takes_back_the_latest_env_even_when_its_prefix_is_gone() {
    let scratch = Scratch::new();
    let [first, second] = ["first", "second"].map(|name| with_cuda(&scratch, Manager::Venv, name));
    let undo = "eval \"$(cuda-shim env --undo)\"";
    let session = Session::new(&scratch, Shell::Bash).record("before").activate(Manager::Env, &first).record("first");
    let session =
        session.activate(Manager::Env, &second).sh(format!("rm -r {first} {second}")).line(undo).record("back");
    let seen = session.line(undo).record("after").line(undo).record("again").run();
    seen.assert_same("first", "back");
    seen.assert_same("before", "after");
    seen.assert_same("before", "again");
}

#[test]
fn a_format_that_cannot_unset_refuses_to_undo() {
    let scratch = Scratch::new();
    for format in ["github", "dotenv", "modulefile"] {
        let outcome = scratch.shim(["env", "--undo", "--format", format]).exits(2);
        assert_eq!(outcome.says(format).stdout, "");
    }
}

#[test]
fn csh_takes_the_script_in_bare_backquotes_too() {
    let scratch = Scratch::new();
    let prefix = installed(&scratch, Manager::Venv, "env");
    let env = |flags: &str| format!("eval `cuda-shim env --format csh --prefix {prefix} {flags}`");
    let session = Session::new(&scratch, Shell::Tcsh).given("CMAKE_LIBRARY_PATH", "/mine").record("before");
    let seen = session.line(env("")).line(env("")).record("active").line(env("--undo")).record("after").run();
    seen.assert_is("active", "CMAKE_LIBRARY_PATH", format!("{}/lib64/stubs:/mine", prefix.root()));
    seen.assert_same("before", "after");
}
