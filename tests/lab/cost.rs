//! What detection costs, as strace counts it.

use crate::support::{BINARY, Scratch, files};

#[test]
fn detection_starts_no_process_writes_nothing_and_reads_no_library_whole() {
    for piece in ["wheels13", "conda129"] {
        let scratch = Scratch::new();
        let prefix = scratch.clone_of(piece, "env");
        let traced = scratch.command("strace").args(["--follow-forks", "--decode-fds", "--output=trace", BINARY]);
        traced.args(["list", "--json", "--prefix", prefix.as_str()]).succeeds().prints("cudnn");
        let trace = files::read(scratch.work().join("trace"));
        let calls = |name: &'static str| trace.lines().filter(move |line| line.contains(name));

        assert_eq!(calls(" execve(").count(), 1, "{trace}");
        assert_eq!(calls(" openat(").find(|call| call.contains("O_WRONLY") || call.contains("O_RDWR")), None);
        assert_eq!(calls(" mmap(").find(|call| call.contains(prefix.as_str())), None);
        let reads = calls(" read(").chain(calls(" pread64(")).filter(|call| call.contains(prefix.as_str()));
        let bytes: u64 = reads.filter_map(|call| call.rsplit_once("= ")?.1.parse::<u64>().ok()).sum();
        println!("{piece}: {bytes} bytes read");
        assert!((1..4 << 20).contains(&bytes), "{bytes} bytes were read of {piece}, which holds gigabytes");
    }
}
