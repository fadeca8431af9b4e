//! Keeps paths and other user text as text in each generated language.

/// `text` as the language of files with this extension spells it.
pub(crate) fn for_language(extension: &str, text: &str) -> Option<String> {
    Some(match extension {
        "sh" => sh_word(text),
        // Templates put the quotes around CMake arguments.
        "cmake" => backslash_before(text, &['\\', '"', '$']),
        "pc" => backslash_before(text, &['\\', ' ', '\t', '#', '"', '\'']),
        "json" => serde_json::Value::from(text).to_string(),
        // These take only names and numbers, or paths inside quotes, which `path_rules` keeps free of quotes.
        "profile" | "txt" | "h" | "ld" => text.to_owned(),
        _ => return None,
    })
}

/// One word for a POSIX shell, quoted unless it is plain.
fn sh_word(text: &str) -> String {
    let plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

fn backslash_before(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|c| special.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}
