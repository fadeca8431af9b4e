//! Our marked lines in a script that someone else owns.

use std::ops::Range;

use camino::Utf8Path;
use memchr::memmem;

const BEGIN: &str = ">>> cuda-shim >>>";
const END: &str = "<<< cuda-shim <<<";
/// PowerShell refuses a script that has code after its signature.
const SIGNATURE: &str = "\n# SIG # Begin signature block";
/// `conda-unpack` does its work in this last statement.
const PYTHON_MAIN: &str = "\nif __name__ == '__main__':";

/// `script` with `lines` as its block, or with no block. Adding a block and taking it out restores every byte.
pub(super) fn replaced(path: &Utf8Path, script: &[u8], lines: Option<&str>) -> Vec<u8> {
    let comment = if path.extension() == Some("bat") { "@REM" } else { "#" };
    let block = lines.map(|lines| format!("\n{comment} {BEGIN}\n{lines}{comment} {END}\n")).unwrap_or_default();
    let place = find(script, comment).unwrap_or_else(|| {
        let follower = if path.file_name() == Some("conda-unpack") { PYTHON_MAIN } else { SIGNATURE };
        let end = memmem::find(script, follower.as_bytes()).unwrap_or(script.len());
        end..end
    });
    [&script[..place.start], block.as_bytes(), &script[place.end..]].concat()
}

/// The block, with the line break before it and the one after it.
fn find(script: &[u8], comment: &str) -> Option<Range<usize>> {
    let end_marker = format!("\n{comment} {END}");
    let last_end = memmem::rfind(script, end_marker.as_bytes())?;
    // The nearest pair, so that nothing of the user's is taken where either marker of another block was lost.
    let start = memmem::rfind(&script[..last_end], format!("\n{comment} {BEGIN}").as_bytes())?;
    let end = start + memmem::find(&script[start..], end_marker.as_bytes())? + end_marker.len();
    // The rest of the marker's line is a comment, and would become code if it stayed.
    Some(start..memchr::memchr(b'\n', &script[end..]).map_or(script.len(), |at| end + at + 1))
}

#[cfg(test)]
mod tests {
    use super::replaced;

    #[test]
    fn a_block_comes_and_goes_without_a_trace() {
        for script in
            ["", "a", "a\n", "a\r\n", "a\n# SIG # Begin signature block\n# x\n", "a\n# >>> cuda-shim >>>\nmine\n"]
        {
            let first = replaced("activate".into(), script.as_bytes(), Some("one\n"));
            let second = replaced("activate".into(), &first, Some("two\n"));
            assert_eq!(String::from_utf8_lossy(&second), String::from_utf8_lossy(&first).replace("one\n", "two\n"));
            assert_eq!(replaced("activate".into(), &second, None), script.as_bytes());
        }
    }

    #[test]
    fn a_block_in_conda_unpack_comes_before_its_work() {
        let script = b"import os\n\nif __name__ == '__main__':\n    work()\n";
        let with_block = replaced("bin/conda-unpack".into(), script, Some("ours\n"));
        assert!(with_block.ends_with(b"ours\n# <<< cuda-shim <<<\n\nif __name__ == '__main__':\n    work()\n"));
        assert_eq!(replaced("bin/conda-unpack".into(), &with_block, None), script);
    }

    #[test]
    fn lines_before_a_stray_end_marker_are_the_users() {
        let tail = "mine\n# <<< cuda-shim <<<\n";
        let script = [replaced("activate".into(), b"a\n", Some("ours\n")), tail.into()].concat();
        assert_eq!(replaced("activate".into(), &script, None), format!("a\n{tail}").as_bytes());
    }

    #[test]
    fn words_after_the_end_marker_never_become_code() {
        let script = b"a\n\n# >>> cuda-shim >>>\nours\n# <<< cuda-shim <<< exit here\r\nmine\n";
        assert_eq!(replaced("activate".into(), script, None), b"a\nmine\n");
    }
}
