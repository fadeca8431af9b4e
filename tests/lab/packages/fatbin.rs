//! What nvcc builds, as cuda-shim and `cuobjdump` read it.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::elf::Elf;
use cuda_shim_detect::formats::fatbin::Features;

use crate::support::doctor::Report;
use crate::support::made_up::MockDriver;
use crate::support::{Prefix, Scratch, files, lab};

fn in_wheels(piece: &str, path: &str) -> Utf8PathBuf {
    Prefix::at(lab::piece(piece)).site_packages().join("nvidia/cu13").join(path)
}

/// Builds `app` with the nvcc of a toolkit's root.
fn build(scratch: &Scratch, root: &Utf8Path, flags: &str) -> Utf8PathBuf {
    files::write(
        scratch.work().join("app.cu"),
        "__global__ void k(int *p) { *p = 1; }\nint main() { k<<<1, 1>>>(0); }\n",
    );
    scratch.bash(&format!("'{root}/bin/nvcc' -ccbin g++ -L'{root}/lib' app.cu -o app {flags}")).succeeds();
    scratch.work().join("app")
}

/// How many images there are of each name, such as `sm_90a.cubin`.
fn by_cuobjdump(scratch: &Scratch, file: &Utf8Path) -> BTreeMap<String, u32> {
    let cuobjdump = scratch.command(in_wheels("cuobjdump", "bin/cuobjdump"));
    let mut counts = BTreeMap::new();
    for line in cuobjdump.args(["-all", "-lelf", "-lptx"]).arg(file).succeeds().stdout.lines() {
        *counts.entry(line[line.rfind("sm_").unwrap()..].to_owned()).or_default() += 1;
    }
    counts
}

fn by_cuda_shim(file: &Utf8Path) -> BTreeMap<String, u32> {
    let mut counts = BTreeMap::new();
    for group in Elf::open(file).unwrap().gpu_code().unwrap().groups {
        for image in group.images {
            let name = match (&image.ptx, image.features) {
                (Some(_), features) => format!("sm_{}{}.ptx", image.architecture, features.suffix()),
                // cuobjdump names no family for machine code, which runs on the same GPUs either way.
                (None, Features::Family) => format!("sm_{}.cubin", image.architecture),
                (None, features) => format!("sm_{}{}.cubin", image.architecture, features.suffix()),
            };
            *counts.entry(name).or_default() += group.count;
        }
    }
    counts
}

#[test]
fn the_images_are_those_that_cuobjdump_lists() {
    let scratch = Scratch::new();
    let every_kind = ["80", "90a", "100f"].map(|it| format!("-gencode arch=compute_{it},code=[sm_{it},compute_{it}]"));
    for (root, flags) in [
        (in_wheels("wheels13", ""), every_kind.join(" ")),
        (in_wheels("wheels13", ""), "-rdc=true -arch=sm_86".to_owned()),
        (lab::piece("conda129"), format!("{} -Xfatbin -compress-all", every_kind.join(" "))),
    ] {
        let app = build(&scratch, &root, &flags);
        assert_eq!(by_cuda_shim(&app), by_cuobjdump(&scratch, &app), "{flags}");
    }
    let cublas = in_wheels("wheels13", "lib/libcublas.so.13");
    assert_eq!(by_cuda_shim(&cublas), by_cuobjdump(&scratch, &cublas));
}

#[test]
fn the_printed_flag_gives_a_program_code_for_the_gpu_and_the_driver() {
    let scratch = Scratch::new();
    let doctor = || Report::of(scratch.shim(["doctor", "--json", "./app"]));
    MockDriver::new(12080, &[90]).system(&scratch);
    let root = lab::piece("conda129");
    for (flags, code) in
        [("-gencode arch=compute_80,code=sm_80", "no-kernel-image"), ("-arch=sm_80", "driver-too-old-for-ptx")]
    {
        build(&scratch, &root, flags);
        doctor().finds("error", code).suggests("-arch=sm_90");
    }
    MockDriver::new(12090, &[90]).system(&scratch);
    assert_eq!(doctor().codes("error"), [""; 0]);

    MockDriver::new(12080, &[90]).system(&scratch);
    build(&scratch, &root, "-arch=sm_90");
    assert_eq!(doctor().codes("error"), [""; 0]);
}
