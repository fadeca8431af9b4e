//! Which compiler is picked from a set of folders, and how often one is run.

use cuda_shim::probe::compiler::{Identifier, Limits, Verdict, default_in};
use cuda_shim_detect::Platform;
use cuda_shim_render::host_compiler::CompilerCache;

use crate::support::made_up::{made_up_compiler, write_limits};
use crate::support::{Scratch, files};

const NONE: &str = "nvcc needs a C++ compiler for the target, and none is installed";

/// Compilers by path and major version, under a toolkit that accepts gcc 12 and clang 16.
struct Machine(Scratch);

impl Machine {
    fn with(compilers: &[(&str, u32)]) -> Self {
        let scratch = Scratch::new();
        write_limits(&scratch.path("host_config.h"), 12, 16);
        for (cxx, major) in compilers {
            made_up_compiler(&scratch, &scratch.path(cxx), *major);
        }
        Self(scratch)
    }

    fn verdict(&self, platform: Platform, cache: &mut CompilerCache) -> Verdict {
        let search = ["env/bin", "usr/bin"].map(|folder| self.0.path(folder));
        let (earlier, limits) = (cache.clone(), Limits::read(&self.0.path("host_config.h")));
        let mut identifier = Identifier::new(&earlier, &|_| true);
        let default = if platform == Platform::current() { default_in(&search) } else { None };
        let verdict = identifier.choose(default, &search, platform, limits);
        *cache = identifier.answers;
        verdict
    }

    /// "default", the path of the replacement, or the problem.
    fn summary(&self, platform: Platform) -> String {
        match self.verdict(platform, &mut CompilerCache::default()) {
            Verdict::Accepted => "default".to_owned(),
            Verdict::Replace { with, .. } => with.cxx.strip_prefix(self.0.path("")).unwrap().to_string(),
            other => other.problem("nvcc").unwrap().split(" (").next().unwrap().to_owned(),
        }
    }

    fn runs(&self) -> usize {
        files::read(self.0.path("compiler-runs")).lines().count()
    }
}

#[test]
fn the_default_stays_or_the_best_accepted_compiler_replaces_it() {
    let (default, conda) = (("usr/bin/g++", 14), "env/bin/x86_64-conda-linux-gnu-g++");
    let toolset = "opt/rh/gcc-toolset-12/root/usr/bin/g++";
    for (compilers, expected) in [
        (&[("usr/bin/g++", 12), ("usr/bin/g++-11", 11)][..], "default"),
        (&[default, ("usr/bin/g++-9", 9), ("usr/bin/g++-12", 12), ("usr/bin/g++-13", 13)], "usr/bin/g++-12"),
        (&[default, ("usr/bin/g++-12", 12), (conda, 11)], conda),
        (&[default, ("usr/bin/g++-12", 12), (conda, 13)], "usr/bin/g++-12"),
        (&[("env/bin/g++", 14), ("usr/bin/g++", 12)], "usr/bin/g++"),
        (&[default, (toolset, 12), ("usr/bin/clang++-16", 16)], toolset),
        (&[default, ("usr/bin/clang++", 17), ("usr/bin/clang++-16", 16)], "usr/bin/clang++-16"),
        (&[(conda, 12)], conda),
        (&[default, ("usr/bin/g++-12", 14)], "nvcc accepts gcc up to 12, and rejects gcc 14.1.0"),
        (&[], NONE),
    ] {
        assert_eq!(Machine::with(compilers).summary(Platform::current()), expected, "{compilers:?}");
    }
}

#[test]
fn clangs_cxx_driver_also_stands_for_gcc() {
    let machine = Machine::with(&[("usr/bin/g++", 14), ("usr/bin/clang++-16", 16)]);
    let verdict = machine.verdict(Platform::current(), &mut CompilerCache::default());
    let Verdict::Replace { with, .. } = verdict else { panic!("expected a replacement: {verdict:?}") };
    assert_eq!(with.c, with.cxx);
    assert!(with.to_string().starts_with("clang 16.1.0"), "{with}");
}

#[test]
fn another_processor_gets_a_cross_compiler() {
    let arm = "aarch64-unknown-linux-gnu".parse().unwrap();
    let cross = "usr/bin/aarch64-linux-gnu-g++-12";
    assert_eq!(Machine::with(&[("usr/bin/g++", 12), (cross, 12)]).summary(arm), cross);
    assert_eq!(Machine::with(&[("usr/bin/g++", 12)]).summary(arm), NONE);
}

#[test]
fn a_gcc_without_cc1plus_is_passed_over() {
    let machine = Machine::with(&[("usr/bin/g++", 11), ("usr/bin/g++-11", 11)]);
    files::executable(machine.0.path("usr/bin/gcc"), "#!/bin/sh\necho \"cannot execute 'cc1plus'\" >&2; exit 1\n");
    assert_eq!(machine.summary(Platform::current()), "usr/bin/g++-11");
}

#[test]
fn a_compiler_runs_once_until_its_file_changes() {
    let machine = Machine::with(&[("usr/bin/g++", 14), ("usr/bin/g++-12", 12), ("usr/bin/g++-11", 11)]);
    let mut cache = CompilerCache::default();
    let first = machine.verdict(Platform::current(), &mut cache);
    assert_eq!(machine.runs(), 2);

    cache = toml::from_str(&toml::to_string(&cache).unwrap()).unwrap();
    assert_eq!(machine.verdict(Platform::current(), &mut cache), first);
    assert_eq!(machine.runs(), 2);

    assert!(toml::to_string(&cache).unwrap().contains("gcc-12"), "{cache:?}");

    made_up_compiler(&machine.0, &machine.0.path("usr/bin/g++"), 9);
    assert_eq!(machine.verdict(Platform::current(), &mut cache), Verdict::Accepted);
    assert!(!toml::to_string(&cache).unwrap().contains("gcc-12"), "{cache:?}");
}
