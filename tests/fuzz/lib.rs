//! What the fuzz targets share.

use std::sync::{LazyLock, Once};

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{Host, Prefix, Request, Toolkit, detect};

/// Puts the input where a reader of files can find it: at `name` in this process's folder.
pub fn file(name: &str, contents: &[u8]) -> Utf8PathBuf {
    let path = folder().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

/// A folder of this process's own. `tests/fuzz/run` removes it with the rest of its `TMPDIR`.
pub fn folder() -> &'static Utf8Path {
    static FOLDER: LazyLock<Utf8PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep().try_into().unwrap());
    &FOLDER
}

/// Detects in the folder as a conda prefix. It has the header of CUDA 12.4 and cuDNN 9.1.0, and then these files.
pub fn detect_with(files: &[(&str, &[u8])]) -> Toolkit {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        file("conda-meta/history", b"");
        file("include/cuda.h", b"#define CUDA_VERSION 12040\n");
        file("include/cudnn.h", b"#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n#define CUDNN_PATCHLEVEL 0\n");
        file("lib/libcudnn.so.9", &std::fs::read("corpus/built_for/libcudnn.so.9").expect("tests/fuzz/seed makes it"));
    });
    for (name, contents) in files {
        file(name, contents);
    }
    let host = Host::new([("CUDA_SHIM_SYSROOT".to_owned(), folder().join("nothing").into())], folder());
    let mut request = Request::default();
    request.cuda = Some("12".parse().unwrap());
    detect(&host, Some(&Prefix::open(folder()).unwrap()), &request).toolkit.expect("the toolkit itself is sound")
}
