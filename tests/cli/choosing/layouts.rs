//! Every layout gives the same root, for past and future releases.

use crate::support::made_up::{MULTIARCH, TARGET, Toolkit};
use crate::support::root::root_has;
use crate::support::{Prefix, Scratch, files};

/// Installs from a toolkit that `lay_out` writes, and asserts that the root is complete.
#[track_caller]
fn check(release: &str, with_nvcc: bool, lay_out: impl Fn(&Toolkit, &Scratch, &Prefix)) -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    lay_out(&Toolkit::new(release), &scratch, &prefix);
    scratch.install(&prefix).succeeds().tells(release);

    let root = prefix.root();
    let headers = ["cuda.h", "cuda_runtime.h", "crt/host_config.h", "nv/target", "nvrtc.h", "cublas_v2.h", "curand.h"];
    let libraries = ["libcudart.so", "libcudart_static.a", "libnvrtc.so", "libcublasLt.so", "stubs/libcuda.so"];
    for (folder, names) in [
        ("include", &headers[..]),
        (&format!("{TARGET}/include"), &headers),
        ("lib", &libraries),
        ("lib64", &libraries),
        (&format!("{TARGET}/lib"), &libraries),
    ] {
        for name in names {
            assert!(root.join(folder).join(name).exists(), "the root of {release} lacks {folder}/{name}");
        }
    }
    for file in ["bin/nvcc", "bin/nvcc.profile", "nvvm/libdevice/libdevice.10.bc"] {
        assert_eq!(root_has(&prefix, file), with_nvcc, "{file} of {release}");
    }
    assert_ne!(files::real(root.join("lib64")), files::real(root.join(TARGET).join("lib")));
    assert!(files::read(root.join("version.txt")).starts_with(&format!("CUDA Version {release}.")));
    let json: serde_json::Value = serde_json::from_str(&files::read(root.join("version.json"))).unwrap();
    assert!(json["cuda"]["version"].as_str().unwrap().starts_with(release), "{json}");
    for path in files::descendants(&root) {
        assert!(path.exists(), "{path} dangles");
    }
    (scratch, prefix)
}

#[test]
fn conda() {
    for release in ["12.0", "13.1", "14.0"] {
        check(release, true, |toolkit, _, prefix| toolkit.conda(prefix));
    }
}

#[test]
fn flat_conda_gives_only_cudas_files() {
    let (_scratch, prefix) = check("11.8", true, |toolkit, _, prefix| {
        toolkit.conda_flat(prefix);
        for file in ["include/zlib.h", "include/curl/curl.h", "lib/libcurl.so", "bin/curl"] {
            files::write(prefix.join(file), "");
        }
    });
    for file in ["include/zlib.h", "include/curl", "lib64/libcurl.so", "bin/curl"] {
        assert!(!root_has(&prefix, file), "{file} is not CUDA's");
    }
}

#[test]
fn wheels() {
    for (release, with_nvcc) in [("11.8", false), ("12.6", false), ("13.0", true), ("14.2", true)] {
        check(release, with_nvcc, |toolkit, _, prefix| toolkit.wheels(prefix));
    }
}

#[test]
fn wheels_of_two_majors_in_one_prefix_are_not_mixed() {
    let (scratch, prefix) = check("13.0", true, |toolkit, _, prefix| {
        toolkit.wheels(prefix);
        Toolkit::new("12.6").wheels(prefix);
    });
    assert!(!root_has(&prefix, "lib64/libcublas.so.12"));
    scratch.install(&prefix).args(["--cuda", "12"]).succeeds();
    assert!(root_has(&prefix, "lib64/libcublas.so.12"));
    assert!(files::real(prefix.root().join("lib64/libcublas.so")).ends_with("libcublas.so.12"));
    assert!(!root_has(&prefix, "bin/nvcc"));
}

#[test]
fn nvidias_system_install() {
    for release in ["11.2", "12.9", "14.0"] {
        check(release, true, |toolkit, scratch, _| drop(toolkit.system(&scratch.sysroot())));
    }
}

#[test]
fn debian_gives_only_cudas_files() {
    let (_scratch, prefix) = check("11.8", true, |toolkit, scratch, _| {
        toolkit.debian(&scratch.sysroot());
        for file in [
            "include/stdio.h",
            "include/curses.h",
            "include/cups/cups.h",
            &format!("lib/{MULTIARCH}/libcups.so"),
            "bin/cut",
        ] {
            files::write(scratch.sysroot().join("usr").join(file), "");
        }
    });
    for file in ["include/stdio.h", "include/curses.h", "include/cups", "lib64/libcups.so", "bin/cut"] {
        assert!(!root_has(&prefix, file), "{file} is not CUDA's");
    }
}

#[test]
fn an_install_that_only_the_loaders_cache_knows() {
    check("12.4", true, |toolkit, scratch, _| {
        let sysroot = scratch.sysroot();
        toolkit.nvidia(sysroot.join("srv/gpu/sdk"));
        files::write(sysroot.join("etc/ld.so.conf"), format!("/srv/gpu/sdk/{TARGET}/lib\n"));
        scratch.command("/sbin/ldconfig").args(["-r", sysroot.as_str()]).succeeds();
    });
}

#[test]
fn links_within_the_prefix_are_relative() {
    let (_scratch, prefix) = check("13.0", true, |toolkit, _, prefix| toolkit.wheels(prefix));
    for link in files::descendants(&prefix).iter().filter(|path| path.is_symlink()) {
        assert!(link.read_link_utf8().unwrap().is_relative(), "{link} would lead back from a copy");
    }
}
