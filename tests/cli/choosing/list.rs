//! `list`, and its JSON, whose names are promised.

use serde_json::{Value, json};

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch, Snapshot, files};

/// CUDA 12 wheels with cuDNN, on a machine with CUDA 12.6 and 13.0.
fn machine() -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    for release in ["12.6", "13.0"] {
        Toolkit::new(release).system(&scratch.sysroot());
    }
    (scratch, prefix)
}

/// These fields of each object in an array.
fn columns(objects: &Value, names: &[&str]) -> Value {
    let row = |object: &Value| names.iter().map(|name| object.get(name).unwrap().clone()).collect::<Value>();
    objects.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn it_shows_every_install_the_choice_and_why_the_others_lost() {
    let (scratch, prefix) = machine();
    let everything = Snapshot::of(scratch.path(""));
    let outcome = scratch.shim_in(&prefix, "list").succeeds();
    for (version, verdict) in [("12.4.99", "no nvcc"), ("12.6.99", "chosen"), ("13.0.99", "another major")] {
        let line = outcome.stdout.lines().find(|line| line.contains(version)).unwrap();
        assert!(line.contains(verdict) && line.starts_with('*') == (verdict == "chosen"), "{outcome}");
    }
    everything.assert_untouched();
}

#[test]
fn the_json_describes_the_same() {
    let (scratch, prefix) = machine();
    let listing = scratch.shim_in(&prefix, "list").arg("--json").succeeds().json();
    let chosen = scratch.sysroot().join("usr/local/cuda-12.6");
    let promised = [
        ("/format", json!(1)),
        ("/prefix", json!(prefix.as_str())),
        ("/config", Value::Null),
        ("/error", Value::Null),
        ("/problems", json!([])),
        ("/toolkit/version", json!("12.6.99")),
        ("/toolkit/path", json!(chosen)),
        ("/toolkit/target", json!("x86_64-unknown-linux-gnu")),
        ("/toolkit/nvcc/path", json!(chosen.join("bin/nvcc"))),
        ("/toolkit/components/cublas/version", json!("12.6.99")),
        ("/toolkit/components/cudnn/version", json!("9.1.7")),
        ("/toolkit/components/cudnn/cuda_major", json!(12)),
        ("/toolkit/libraries/cudnn", json!(prefix.site_packages().join("nvidia/cudnn/lib/libcudnn.so.9"))),
    ];
    for (pointer, value) in promised {
        assert_eq!(listing.pointer(pointer), Some(&value), "{pointer} of {listing:#}");
    }
    assert_eq!(
        columns(&listing["installs"], &["name", "version", "layout", "origin", "has_nvcc", "chosen"]),
        json!([
            ["cuda", "12.4.99", "wheels", "prefix", false, false],
            ["cuda", "13.0.99", "nvidia", "system", true, false],
            ["cuda", "12.6.99", "nvidia", "system", true, true],
            ["cudnn", "9.1.7", "wheels", "prefix", false, true],
        ])
    );
    for install in listing["installs"].as_array().unwrap() {
        assert_eq!(install["chosen"], install["lost_because"].is_null(), "{install}");
    }
}

#[test]
fn with_nothing_chosen_it_exits_1_and_still_lists() {
    let (scratch, prefix) = machine();
    let list = || scratch.shim_in(&prefix, "list").args(["--cuda", "11"]);
    list().exits(1).prints("13.0.99").says("is version 11");
    let listing = list().arg("--json").exits(1).json();
    assert_eq!(listing["toolkit"], Value::Null);
    assert_eq!(listing["error"]["kind"], "unmet-choice");
    assert_eq!(columns(&listing["installs"], &["chosen"]), json!([[false], [false], [false]]));
}

#[test]
fn an_install_that_is_reached_in_several_ways_is_listed_once() {
    let scratch = Scratch::new();
    let toolkit = Toolkit::new("12.4").system(&scratch.sysroot());
    let link = files::link(scratch.sysroot().join("usr/local/cuda"), &toolkit);
    let list = scratch.shim(["list", "--json"]).env("CUDA_HOME", &link).env("CUDA_PATH", &toolkit);
    let listing = list.on_path(link.join("bin")).succeeds().json();
    assert_eq!(columns(&listing["installs"], &["path"]), json!([[toolkit]]));
}
