//! Fixes for apt, which `apt-get -s` resolves without installing anything.

use camino::Utf8Path;

use crate::support::made_up::{Part, Toolkit, made_up_compiler, write_limits};
use crate::support::{Outcome, Scratch, files, lab};

/// Has apt resolve a printed command against this package index, on a system that has nothing installed.
fn simulate(scratch: &Scratch, index: &Utf8Path, fix: &str) -> Outcome {
    let apt = scratch.path("apt");
    files::link(apt.join("repository/Packages"), index);
    files::folder(apt.join("lists/partial"));
    // The machine's own settings may turn off apt's cache, without which each call parses the index again.
    files::folder(apt.join("settings"));
    files::write(apt.join("sources.list"), format!("deb [trusted=yes] file:{apt}/repository ./\n"));
    let settings = format!(
        "Dir::Etc::SourceList \"{apt}/sources.list\"; Dir::Etc::SourceParts \"/dev/null\"; Dir::State::Lists \"{apt}/lists\";
         Dir::State::status \"/dev/null\"; Dir::Cache \"{apt}\"; APT::Sandbox::User \"root\";
         Dir::Etc::Parts \"{apt}/settings\";"
    );
    let settings = files::write(apt.join("apt.conf"), settings);
    let arguments = fix.strip_prefix("sudo apt install ").unwrap_or_else(|| panic!("not for apt: {fix}"));
    let script =
        format!("test -e {apt}/updated || apt-get -qq update; touch {apt}/updated\napt-get -s install {arguments}");
    scratch.bash(&script).env("APT_CONFIG", settings).succeeds()
}

fn fix_for(scratch: &Scratch, flags: &[&str]) -> String {
    scratch.shim(["list", "--json"]).args(flags).exits(1).json()["error"]["fix"].as_str().unwrap().to_owned()
}

#[test]
fn debian_has_the_packages_that_it_is_told_to_install() {
    let scratch = Scratch::new();
    let index = lab::piece("debian-index").join("Packages");
    files::write(scratch.sysroot().join("etc/os-release"), "ID=debian\nVERSION_ID=\"12\"\n");
    simulate(&scratch, &index, &fix_for(&scratch, &["--cuda", "11.8"])).prints("Inst nvidia-cuda-toolkit (11.8");

    Toolkit::new("11.8").without(Part::Cccl).debian(&scratch.sysroot());
    let fix = fix_for(&scratch, &["--require", "cccl,cufft,cupti,cufile,nvml,opencl,sanitizer,profiler,cudnn"]);
    simulate(&scratch, &index, &fix).prints("Inst libcufft10").prints("Inst libcupti-dev").prints("Inst nvidia-cudnn");

    write_limits(&scratch.sysroot().join("usr/include/crt/host_config.h"), 11, 1);
    made_up_compiler(&scratch, &scratch.path("bin/g++"), 12);
    let report = scratch.shim(["doctor", "--json"]).env("PATH", scratch.path("bin")).exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    let rejected = findings.iter().find(|finding| finding["code"] == "host-compiler-rejected").unwrap();
    simulate(&scratch, &index, rejected["fix"].as_str().unwrap()).prints("Inst g++-11");
}

/// The package index is made up, with versions in the style of NVIDIA's repository.
#[test]
fn apt_takes_the_version_for_the_toolkits_major() {
    let scratch = Scratch::new().with_apt();
    let mut index = String::new();
    for version in ["2.28.3-1+cuda13.0", "2.28.3-1+cuda12.9", "2.21.5-1+cuda11.0"] {
        let fields = format!("Version: {version}\nArchitecture: amd64\nFilename: none\nSize: 1\n");
        index +=
            &format!("Package: libnccl2\n{fields}\nPackage: libnccl-dev\nDepends: libnccl2 (= {version})\n{fields}\n");
    }
    Toolkit::new("12.4").system(&scratch.sysroot());
    let index = files::write(scratch.path("Packages"), index);
    simulate(&scratch, &index, &fix_for(&scratch, &["--require", "nccl"]))
        .prints("Inst libnccl-dev (2.28.3-1+cuda12.9");
}
