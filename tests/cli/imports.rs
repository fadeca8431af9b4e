//! The folders of each crate import each other in one direction.

use std::collections::BTreeMap;

use camino::Utf8Path;

use crate::support::{files, source};

/// By importing and imported module, one line that shows the import.
type Imports = BTreeMap<(String, String), String>;

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The names that a path starts with, given what follows `crate::`: one, or each of a `{...}` list.
fn leading_names(rest: &str) -> Vec<&str> {
    let Some(list) = rest.strip_prefix('{') else { return vec![first_word(rest)] };
    let (mut names, mut depth) = (vec![first_word(list)], 0);
    for (at, character) in list.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => names.push(first_word(&list[at + 1..])),
            _ => {}
        }
    }
    names
}

fn imports(folder: &Utf8Path) -> Imports {
    // A name that `lib.rs` exports again belongs to the module that it comes from.
    let lib = files::read(folder.join("lib.rs"));
    let mut homes = BTreeMap::new();
    for export in lib.split("\npub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        let names = leading_names(export.rsplit("::").next().unwrap());
        homes.extend(names.into_iter().map(|name| (name, first_word(export))));
    }
    let mut imports = Imports::new();
    for path in
        files::descendants(folder).iter().filter(|path| path.extension() == Some("rs") && !path.ends_with("tests.rs"))
    {
        let relative = path.strip_prefix(folder).unwrap();
        let (module, text) = (first_word(relative.as_str()), files::read(path));
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim().starts_with("//"));
        let code = code.collect::<Vec<_>>().join("\n");
        let depth = relative.iter().count() - usize::from(relative.ends_with("mod.rs"));
        for root in ["crate::".to_owned(), "super::".repeat(depth)] {
            for (at, _) in code.match_indices(&root).filter(|(at, _)| !code[..*at].ends_with("::")) {
                for name in leading_names(&code[at + root.len()..]).into_iter().filter(|name| !name.is_empty()) {
                    let imported = homes.get(name).copied().unwrap_or(name);
                    if imported != module {
                        imports.insert((module.into(), imported.into()), format!("{relative} imports {root}{name}"));
                    }
                }
            }
        }
    }
    imports
}

/// The imports of a circle that continues `path`, if there is one.
fn circle<'a>(imports: &'a Imports, path: &[&'a str]) -> Option<Vec<&'a str>> {
    imports.iter().filter(|((from, _), _)| from == path[path.len() - 1]).find_map(|((_, to), line)| {
        let rest = if to == path[0] {
            Vec::new()
        } else if path.contains(&to.as_str()) {
            return None;
        } else {
            circle(imports, &[path, &[to]].concat())?
        };
        Some([vec![line.as_str()], rest].concat())
    })
}

fn any_circle(folder: &Utf8Path) -> Option<String> {
    let imports = imports(folder);
    assert!(!imports.is_empty(), "no import was read in {folder}");
    imports.keys().find_map(|(from, _)| circle(&imports, &[from])).map(|lines| lines.join("\n"))
}

#[test]
fn no_crate_has_a_circle() {
    for folder in files::children(source("../crates")) {
        if let Some(circle) = any_circle(&folder.join("src")) {
            panic!("the modules of {folder} import each other:\n{circle}");
        }
    }
}

#[test]
fn a_circle_is_named_even_through_an_export() {
    let scratch = crate::support::Scratch::new();
    files::write(scratch.path("src/lib.rs"), "mod a;\npub use a::{A, B};");
    files::write(scratch.path("src/a.rs"), "use super::b::C;");
    files::write(scratch.path("src/b/mod.rs"), "use crate::{c::{D, E}, B};");
    assert_eq!(any_circle(&scratch.path("src")).unwrap(), "a.rs imports super::b\nb/mod.rs imports crate::B");
}
