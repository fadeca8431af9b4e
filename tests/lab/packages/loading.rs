//! Made-up packages with the run paths of the real ones, in a real Python.

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::made_up::{AddOn, Toolkit, Wheel, binaries};
use crate::support::{Prefix, Scratch, files};

/// Python that loads a library beside the file that it is in.
fn loads(library: &str) -> String {
    format!("import ctypes, os\nlibrary = ctypes.CDLL(os.path.join(os.path.dirname(__file__), '{library}'))\n")
}

/// A library whose `opens` calls `dlopen`, which searches the caller's run path.
fn opener(soname: &str, linker_options: &[&str]) -> Vec<u8> {
    let source = "void *dlopen(const char *, int); int opens(const char *name) { return dlopen(name, 2) != 0; }";
    binaries::library_from(source, soname, &[], linker_options)
}

/// The paths of the libraries that a bare `bin/python` has loaded after `code`. `None` if the code fails.
fn loaded(scratch: &Scratch, prefix: &Prefix, code: &str, library_path: Option<&Utf8Path>) -> Option<String> {
    let mut python = scratch.command(prefix.join("bin/python"));
    if let Some(folder) = library_path {
        python = python.env("LD_LIBRARY_PATH", folder);
    }
    let outcome = python.args(["-c", &format!("{code}\nprint(open('/proc/self/maps').read())")]).outcome();
    (outcome.code == Some(0)).then_some(outcome.stdout)
}

#[track_caller]
fn assert_loads(maps: Option<String>, paths: &[Utf8PathBuf]) {
    let maps = maps.expect("the import failed");
    for path in paths {
        assert!(maps.contains(files::real(path).as_str()), "{path} is not in\n{maps}");
    }
}

#[test]
fn tensorflow_opens_its_wheels_and_the_users_own_cudnn_stays() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("8.9.7").for_cuda(12).wheel(&prefix);
    let framework = "libtensorflow_framework.so.2";
    let run_path = ["--enable-new-dtags", "-rpath=$ORIGIN/../nvidia/cuda_runtime/lib"];
    Wheel::new("tensorflow", "2.16.1")
        .file_with("tensorflow/python/platform/build_info.py", "('is_cuda_build', True)")
        .file_with(&format!("tensorflow/{framework}"), opener(framework, &run_path))
        .file_with("tensorflow/__init__.py", loads(framework))
        .install(&prefix);
    let code = "import tensorflow\nfor name in b'cudart.so.12', b'cublas.so.12', b'cudnn.so.8':\n  \
                assert tensorflow.library.opens(b'lib' + name)";
    assert_eq!(loaded(&scratch, &prefix, code, None), None);

    scratch.install(&prefix).succeeds();
    let wheel = |path: &str| prefix.site_packages().join("nvidia").join(path);
    assert_loads(loaded(&scratch, &prefix, code, None), &[wheel("cudnn/lib/libcudnn.so.8")]);
    let own = AddOn::cudnn("8.9.9").tarball(scratch.path("own")).join("lib");
    let expected = [own.join("libcudnn.so.8"), wheel("cublas/lib/libcublas.so.12")];
    assert_loads(loaded(&scratch, &prefix, code, Some(&own)), &expected);
}

#[test]
fn pytorch_in_lib64_gets_the_cudnn_that_the_shells_toolkit_lacks() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    let (lib, elsewhere) = (prefix.site_packages(), scratch.venv("elsewhere"));
    let run_path = ["--disable-new-dtags", "-rpath=$ORIGIN/../../nvidia/cudnn/lib"];
    Wheel::new("torch", "2.6.0")
        .library_linked_with("torch/lib/libtorch_cuda.so", &["libcudart.so.12", "libcudnn.so.9"], &run_path)
        .file_with("torch/__init__.py", loads("lib/libtorch_cuda.so"))
        .install(&elsewhere);

    fs_err::rename(elsewhere.join("lib"), prefix.join("lib64")).unwrap();
    // Fedora's Python has this folder on its path by itself.
    files::write(lib.join("lib64.pth"), lib.as_str().replace("/env/lib/", "/env/lib64/"));
    let toolkit = Toolkit::new("12.6").nvidia(scratch.path("toolkit")).join("lib64");
    assert_eq!(loaded(&scratch, &prefix, "import torch", Some(&toolkit)), None);

    scratch.install(&prefix).succeeds();
    let expected = [lib.join("nvidia/cudnn/lib/libcudnn.so.9"), toolkit.join("libcudart.so.12")];
    assert_loads(loaded(&scratch, &prefix, "import torch", Some(&toolkit)), &expected);
}

#[test]
fn jax_gets_its_own_nvjitlink_only_in_place_of_an_older_one() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    let nvjitlink = |newest: u32| {
        let source: String =
            (0..=newest).map(|minor| format!("void __nvJitLinkCreate_12_{minor}(void) {{}}")).collect();
        binaries::library_from(&source, "libnvJitLink.so.12", &[], &[])
    };
    let source = "void __nvJitLinkCreate_12_4(void); void solve(void) { __nvJitLinkCreate_12_4(); }";
    let run_path = ["--enable-new-dtags", "-rpath=$ORIGIN/../../nvjitlink/lib"];
    let cusparse = binaries::library_from(source, "libcusparse.so.12", &["libnvJitLink.so.12"], &run_path);
    let own = "nvidia/nvjitlink/lib/libnvJitLink.so.12";
    Wheel::new("nvidia-nvjitlink-cu12", "12.4.127").file_with(own, nvjitlink(4)).install(&prefix);
    Wheel::new("nvidia-cusparse-cu12", "12.3.1")
        .file_with("nvidia/cusparse/lib/libcusparse.so.12", cusparse)
        .install(&prefix);
    Wheel::new("jax-cuda12-plugin", "0.6.2")
        .file_with("jax_cuda12_plugin/__init__.py", loads("../nvidia/cusparse/lib/libcusparse.so.12"))
        .install(&prefix);
    let [older, newer] =
        [1, 9].map(|minor| files::write(scratch.path(format!("{minor}/libnvJitLink.so.12")), nvjitlink(minor)));
    let import = |of_shell: &Utf8Path| loaded(&scratch, &prefix, "import jax_cuda12_plugin", of_shell.parent());
    assert_eq!(import(&older), None);

    scratch.install(&prefix).succeeds();
    assert_loads(import(&older), &[prefix.site_packages().join(own)]);
    assert_loads(import(&newer), &[newer]);
}

#[test]
fn two_majors_of_cudnn_serve_ctranslate2_and_pytorch_in_one_process() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    Toolkit::new("12.4").wheels(&prefix);
    AddOn::cudnn("9.1.7").for_cuda(12).wheel(&prefix);
    let run_path =
        ["--disable-new-dtags", "-rpath=$ORIGIN/../../nvidia/cudnn/lib:$ORIGIN/../../nvidia/cuda_runtime/lib"];
    Wheel::new("torch", "2.6.0")
        .library_linked_with("torch/lib/libtorch_cuda.so", &["libcudart.so.12", "libcudnn.so.9"], &run_path)
        .file_with("torch/__init__.py", loads("lib/libtorch_cuda.so"))
        .install(&prefix);
    let copy = "libcudnn-463fd6d5.so.8.9.7";
    Wheel::new("ctranslate2", "4.4.0")
        .file_with(&format!("ctranslate2.libs/{copy}"), opener(copy, &[]))
        .file_with("ctranslate2/__init__.py", loads(&format!("../ctranslate2.libs/{copy}")))
        .install(&prefix);

    let unpacked = scratch.venv("unpacked");
    AddOn::cudnn("8.9.7").for_cuda(12).wheel(&unpacked);
    let wheels = files::folder(scratch.path("wheels"));
    super::managers::pack(&scratch, &unpacked, &wheels);
    scratch.command(prefix.join("bin/python")).args(["-m", "ensurepip"]).succeeds();
    let fix = scratch.shim_in(&prefix, "fix").args(["--runtime-only", "--yes"]);
    fix.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", wheels).succeeds();

    let code = "import ctranslate2, torch\nassert ctranslate2.library.opens(b'libcudnn_ops_infer.so.8')";
    let maps = loaded(&scratch, &prefix, code, None);
    assert!(maps.as_ref().is_some_and(|maps| maps.contains("/lib/cuda-shim/wheels/")), "{maps:?}");
    assert_loads(maps, &[prefix.site_packages().join("nvidia/cudnn/lib/libcudnn.so.9")]);
    scratch.shim_in(&prefix, "doctor").arg("--runtime-only").succeeds().prints("0 errors, 0 warnings");
}
