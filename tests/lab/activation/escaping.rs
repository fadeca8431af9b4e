//! Seeded properties of the generated scripts, with the real shells and readers as judges.

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_render::activation::{EnvScript, Format, Operation};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::formats::{load_dotenv, load_github, load_module};
use super::session::{Variables, differences};
use super::{Session, Shell};
use crate::support::{Scratch, files};

/// Any text, weighted towards what is special in one of the generated languages.
const TEXT: &str = r#"([ -/:-@\[-`{-~]|[ -~]|[\t\né‘’“”€😀]|\$\(id\)|\$HOME|!!|\\n){1,12}"#;
/// What a prefix's path may hold.
const PATH: &str = r"/([ #&()!%*?{}<>|~^`=+@-]|[a-z/]|[é‘’“”€😀]|\[a\]){1,12}";

fn samples<T>(count: usize, strategy: impl Strategy<Value = T>) -> Vec<T> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// tcsh itself loses characters beyond the Basic Multilingual Plane, in any variable.
fn texts_for(shell: Shell, count: usize, pattern: &str) -> Vec<String> {
    samples(count, pattern.replace('😀', if shell == Shell::Tcsh { "漢" } else { "😀" }).as_str())
}

fn named(stem: &str, values: Vec<String>) -> Variables {
    values.into_iter().enumerate().map(|(index, value)| (format!("{stem}{index}_PATH"), value)).collect()
}

fn set(values: &Variables) -> Vec<Operation> {
    values.clone().into_iter().map(|(name, value)| Operation::Set { name, value }).collect()
}

/// Has the shell source the script that activates `output_dir`, or with no operations the one that undoes it.
fn source_script<'a>(
    session: Session<'a>,
    scratch: &Scratch,
    shell: Shell,
    output_dir: &str,
    operations: &[Operation],
) -> Session<'a> {
    let (format, output_dir) = (shell.format().parse().unwrap(), Utf8Path::new(output_dir));
    let text = if operations.is_empty() {
        EnvScript::new(format, &host()).undo(output_dir)
    } else {
        EnvScript::new(format, &host()).activate(output_dir, operations)
    };
    let folder = files::folder(scratch.path("scripts"));
    let file = folder.join(format!("{}.{}", files::children(&folder).len(), shell.extension()));
    session.source(files::write(file, text.unwrap()))
}

fn host() -> Host {
    Host::new([], "")
}

/// Asserts that the operations turn the `old` variables into the `expected` ones, and that undoing them restores all.
#[track_caller]
fn assert_round_trip(shell: Shell, old: &Variables, operations: &[Operation], expected: &Variables) {
    let scratch = Scratch::new();
    let session = old.iter().fold(Session::new(&scratch, shell), |session, (name, value)| session.given(name, value));
    let session = source_script(session.record("before"), &scratch, shell, "/home", operations).record("active");
    let seen = source_script(session, &scratch, shell, "/home", &[]).record("after").run();
    let mut active = seen.at("active");
    active.retain(|name, _| expected.contains_key(name));
    assert_eq!(differences(expected, &active), "", "{shell:?}");
    seen.assert_same("before", "after");
}

#[test]
fn any_text_is_set_and_restored_as_text() {
    for shell in Shell::ALL {
        let mut texts = texts_for(shell, 400, TEXT);
        let (old, new) = (named("V", texts.split_off(200)), named("V", texts));
        assert_round_trip(shell, &old, &set(&new), &new);
    }
}

#[test]
fn any_path_joins_and_leaves_any_list() {
    for shell in Shell::ALL {
        let (old, ours) = (named("L", texts_for(shell, 150, TEXT)), named("L", texts_for(shell, 150, PATH)));
        let expected: Variables =
            ours.iter().map(|(name, path)| (name.clone(), format!("{path}:{}", old[name]))).collect();
        let operations: Vec<_> = ours.into_iter().map(|(name, value)| Operation::Prepend { name, value }).collect();
        assert_round_trip(shell, &old, &operations, &expected);
    }
}

#[test]
fn files_of_values_keep_text_as_text() {
    let scratch = Scratch::new();
    let check = |format: Format, values: Variables, load: fn(&Scratch, &str) -> Variables| {
        let mut loaded = load(
            &scratch,
            &String::from_utf8(
                EnvScript::new(format, &host()).activate(Utf8Path::new("/a [b] $c"), &set(&values)).unwrap(),
            )
            .unwrap(),
        );
        loaded.retain(|name, _| values.contains_key(name));
        assert_eq!(differences(&values, &loaded), "", "{format}");
    };
    check(Format::Github, named("V", samples(200, TEXT)), load_github);
    check(Format::Dotenv, named("V", samples(200, TEXT)), load_dotenv);
    check(Format::Modulefile, named("V", samples(200, format!("{PATH}/lib").as_str())), load_module);
}

/// Every kind of operation, with values that show whose they are, and one variable that no other activation sets.
fn operations_of(output_dir: &str) -> Vec<Operation> {
    let set = |name: &str| Operation::Set { name: name.into(), value: format!("{output_dir}/{name}") };
    let prepend =
        |name: &str, entry: &str| Operation::Prepend { name: name.into(), value: format!("{output_dir}/{entry}") };
    vec![
        set("SET"),
        set("EMPTY"),
        Operation::SetIfUnset { name: "DEFAULT".into(), value: format!("{output_dir}/DEFAULT") },
        set(&format!("ONLY_{}", &output_dir[1..])),
        prepend("LIST", "LIST"),
        prepend("LIST", "more"),
        prepend("EMPTY_LIST", "EMPTY_LIST"),
        prepend("PATH", "PATH"),
    ]
}

/// Every shell spells the assignments in its own way, and all must agree at each moment.
#[test]
fn activations_leave_in_any_order_and_the_shells_agree() {
    let mut moves = samples(40, (prop::sample::select(&["/a", "/b", "/c"][..]), prop::bool::weighted(0.6)));
    moves.extend([("/b", false), ("/a", false), ("/c", false)]);
    let histories = Shell::ALL.map(|shell| {
        let scratch = Scratch::new();
        let session = Session::new(&scratch, shell).given("SET", "mine").given("LIST", "/mine::/too");
        let mut session = session.given("EMPTY", "").given("EMPTY_LIST", "").record("before");
        for (index, &(output_dir, enters)) in moves.iter().enumerate() {
            let operations = if enters { operations_of(output_dir) } else { Vec::new() };
            session = source_script(session, &scratch, shell, output_dir, &operations).record(&index.to_string());
        }
        let seen = session.record("after").run();
        seen.assert_same("before", "after");
        let before = seen.at("before");
        let change = |index: usize| differences(&before, &seen.at(&index.to_string())).replace(&before["PATH"], "");
        (0..moves.len()).map(change).collect::<Vec<_>>()
    });
    for (shell, history) in Shell::ALL.iter().zip(&histories) {
        for (index, change) in history.iter().enumerate() {
            assert_eq!(*change, histories[0][index], "{shell:?} differs from bash after move {index}");
            assert!(change.lines().filter(|line| line.starts_with("ONLY_")).count() <= 1, "activations mix:\n{change}");
        }
    }
}
