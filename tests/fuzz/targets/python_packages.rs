//! A Python package's `RECORD` and `METADATA`, and its scan in our cache, each after a zero byte.
#![no_main]

use cuda_shim_detect::packages::{CACHE_FILE, InstalledPackages};
use cuda_shim_detect::{Host, Prefix};
use cuda_shim_fuzz::{file, folder};

const SITE: &str = "lib/python3.12/site-packages";

fn examine() -> InstalledPackages {
    let host = Host::new([("CUDA_SHIM_SYSROOT".to_owned(), folder().join("nothing").into())], folder());
    let packages = InstalledPackages::of(Some(&Prefix::open(folder()).unwrap()));
    packages.needs(&host, None);
    packages
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\0');
    let [record, metadata, scan] = [(); 3].map(|()| parts.next().unwrap_or_default());
    file(&format!("{SITE}/a/b.so"), &std::fs::read("corpus/built_for/libcudnn.so.9").expect("fuzz/seed makes it"));
    file(&format!("{SITE}/a-1.0.dist-info/RECORD"), record.as_bytes());
    file(&format!("{SITE}/a-1.0.dist-info/METADATA"), metadata.as_bytes());
    file(CACHE_FILE, b"");
    let cache = examine().cache_text().expect("there is a package");

    // The cache counts only with the right key, which holds the record's time.
    file(CACHE_FILE, cache.replace(":null}", &format!(":{scan}}}")).as_bytes());
    examine();
});
