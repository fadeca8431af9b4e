//! Each shell is asked what it would complete.

use crate::support::{Scratch, files, lab};

const LINES: [(&str, &str); 2] = [("cuda-shim unin", "uninstall"), ("cuda-shim install --dry", "--dry-run")];

/// `script` loads the file `$COMPLETIONS` and prints what the shell offers for `$LINE`.
fn completes(shell: &str, command: &[&str], script: &str) {
    let scratch = Scratch::new();
    let completions = scratch.shim(["completions", shell]).succeeds().stdout;
    let completions = files::write(scratch.work().join(format!("completions.{shell}")), completions);
    for (line, offer) in LINES {
        let shell = scratch.command(command[0]).on_path(lab::piece("shells").join("bin")).args(&command[1..]);
        shell.arg(script).env("COMPLETIONS", &completions).env("LINE", line).succeeds().prints(offer);
    }
}

#[test]
fn bash() {
    let script = r#"
        . "$COMPLETIONS"
        COMP_WORDS=($LINE) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        function=$(complete -p cuda-shim | sed 's/.*-F \([^ ]*\).*/\1/')
        "$function" cuda-shim "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    completes("bash", &["bash", "-c"], script);
}

#[test]
fn fish() {
    completes("fish", &["fish", "-c"], "source $COMPLETIONS; complete --do-complete $LINE");
}

#[test]
fn powershell() {
    let script = "Get-Content -Raw $env:COMPLETIONS | Invoke-Expression
        (TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.CompletionText";
    completes("powershell", &["pwsh", "-Command"], script);
}

/// zsh completes only at a terminal. The line is typed into one, and then handed to `print`.
#[test]
fn zsh() {
    let script = r#"
        zmodload zsh/zpty
        zpty terminal zsh -f
        zpty -w terminal 'bindkey -e; autoload compinit; compinit -u; . $COMPLETIONS; print READY$((1 + 1))'
        zpty -r terminal seen '*READY2*'
        zpty -w terminal $LINE$'\t\C-aprint -r -- \C-e >completed; exit'
        zpty -r terminal >/dev/null
        cat completed"#;
    completes("zsh", &["zsh", "-c"], script);
}
