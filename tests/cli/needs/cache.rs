//! Only a small part of each library is read, and the result is cached until its package changes.

use cuda_shim_detect::formats::elf::Elf;

use super::{Wheel, doctor, torch_venv, unknown_package};
use crate::support::made_up::binaries;
use crate::support::{Scratch, files};

const CACHE: &str = "lib/cuda-shim/packages.json";

#[test]
fn a_package_is_read_again_only_when_its_record_changes() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcufft.so.11"]).install(&prefix);
    doctor(&scratch, &prefix);
    assert!(!prefix.join(CACHE).exists());
    scratch.install(&prefix).succeeds();

    // Only the cache still knows what the library needed.
    files::write(prefix.site_packages().join("solver/_core.abi3.so"), "");
    doctor(&scratch, &prefix).finds("error", "missing-library").names("libcufft.so.11");
    unknown_package(&["libnppc.so.12"]).file("solver/more.py").install(&prefix);
    doctor(&scratch, &prefix).finds("error", "missing-library").names("needs libnppc.so.12 of");
}

#[test]
fn a_damaged_or_outdated_cache_is_no_finding_and_uninstall_removes_it() {
    let scratch = Scratch::new();
    let prefix = torch_venv(&scratch, "12.4");
    unknown_package(&["libcufft.so.11"]).install(&prefix);
    scratch.install(&prefix).succeeds();
    Wheel::new("requests", "2.0").file("requests/__init__.py").install(&prefix);
    files::write(prefix.join(CACHE), "{\"made_by\": 1");
    doctor(&scratch, &prefix).lacks("stale-files").lacks("edited-files").finds("error", "missing-library");
    scratch.install(&prefix).succeeds();
    assert!(files::read(prefix.join(CACHE)).contains("requests 2.0"));

    files::write(prefix.join(CACHE), "edited");
    scratch.shim_in(&prefix, "uninstall").succeeds();
    assert!(!prefix.join("lib/cuda-shim").exists());
}

#[test]
fn the_names_of_a_librarys_symbols_are_not_read() {
    let bytes_read = || -> u64 {
        let counters = files::read("/proc/thread-self/io");
        counters.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
    };
    let long_symbol = format!("--defsym={}=0", "a".repeat(100_000));
    let scratch = Scratch::new();
    let library = binaries::library_linked_with("libbig.so", &["libcudart.so.12"], &[&long_symbol]);
    let path = files::write(scratch.path("libbig.so"), library);
    assert!(path.metadata().unwrap().len() > 100_000);

    let before = bytes_read();
    assert_eq!(Elf::open(&path).unwrap().dynamic().unwrap().needed, ["libcudart.so.12"]);
    assert!(bytes_read() - before < 30_000);
}
