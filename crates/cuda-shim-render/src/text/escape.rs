//! Keeps paths and other user text as text in each generated language.

/// `text` as the language of files with this extension spells it.
pub(crate) fn for_language(extension: &str, text: &str) -> Option<String> {
    Some(match extension {
        "sh" => sh_word(text),
        "fish" | "csh" if is_plain(text) => text.to_owned(),
        "fish" => format!("'{}'", backslash_before(text, &['\\', '\''])),
        "csh" => csh_word(text),
        "ps1" => powershell_string(text),
        // Templates put `set "NAME=..."` around it, where only `%` is special while delayed expansion is off.
        "bat" => text.replace('%', "%%"),
        // Templates put the quotes around Tcl words.
        "tcl" => backslash_before(text, &['\\', '"', '$', '[', ']', '{', '}']),
        "env" => dotenv_value(text),
        "github" => github_assignment(text),
        // Templates put the quotes around CMake arguments.
        "cmake" => backslash_before(text, &['\\', '"', '$']),
        // freedesktop's pkg-config starts a comment at a `#` after any space, even an escaped one.
        "pc" => backslash_before(text, &['\\', ' ', '\t', '#', '"', '\'']).replace(r" \#", r#" ""\#"#),
        "json" | "py" => serde_json::Value::from(text).to_string(),
        // These take only names and numbers, or paths inside quotes, which `path_rules` keeps free of quotes.
        "profile" | "txt" | "h" | "c" | "cu" | "ld" => text.to_owned(),
        _ => return None,
    })
}

/// `text` as one word of a POSIX shell.
pub fn sh_word(text: &str) -> String {
    if is_plain(text) { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// `text` as one word of a command to paste on this machine: into a POSIX shell, or on Windows into cmd or PowerShell.
pub fn quoted(text: &str) -> String {
    if !cfg!(windows) {
        return sh_word(text);
    }
    if is_plain(&text.replace([':', '\\'], "/")) { text.to_owned() } else { format!("\"{text}\"") }
}

/// Whether `text` is one word that means itself in every shell.
fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
}

/// csh expands history even inside single quotes, and the `backslash_quote` setting gives backslashes a meaning there.
fn csh_word(text: &str) -> String {
    let spell = |c| match c {
        '\'' | '\\' | '!' => format!(r"'\{c}'"),
        // Backquotes drop a real line break.
        '\n' => r"'$'\n''".to_owned(),
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(spell).collect::<String>())
}

/// `text` as a string of PowerShell. It is all ASCII, since PowerShell takes typographic quotes for quotes, and on
/// Windows reads scripts in the local code page.
pub fn powershell_string(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii() && !c.is_control()) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let spell = |unit| match u8::try_from(unit).map(char::from) {
        Ok(c @ ('`' | '"' | '$')) => format!("`{c}"),
        Ok(c) if c.is_ascii() && !c.is_control() => c.to_string(),
        _ => format!("$([char]{unit:#x})"),
    };
    format!("\"{}\"", text.encode_utf16().map(spell).collect::<String>())
}

/// Readers of `.env` files agree on single quotes, unless the value has a quote or a backslash. Docker's keeps quotes
/// as part of the value, so a plain value gets none.
fn dotenv_value(text: &str) -> String {
    if text.split(':').all(is_plain) {
        text.to_owned()
    } else if text.contains(['\'', '\\']) {
        format!("\"{}\"", backslash_before(text, &['\\', '"']))
    } else {
        format!("'{text}'")
    }
}

/// What follows a name in `GITHUB_ENV`. Nothing is escaped there, but several lines need a delimiter that they lack.
fn github_assignment(text: &str) -> String {
    if !text.contains(['\n', '\r']) {
        return format!("={text}");
    }
    let mut delimiter = "END".to_owned();
    while text.contains(&delimiter) {
        delimiter.push('_');
    }
    format!("<<{delimiter}\n{text}\n{delimiter}")
}

fn backslash_before(text: &str, special: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if special.contains(&c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
