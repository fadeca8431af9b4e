//! Fills templates. Every value is escaped for the output's language, and an undefined name is an error.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};
use serde::Serialize;

use super::escape;
use crate::Result;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
    environment.set_syntax(syntax.expect("the default delimiters are valid"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_loader(|name| Ok(cuda_shim_templates::get(name)));
    // A `{% set %}` block counts as escaped already. This filter has it escaped again, to quote code as one string.
    environment.add_filter("as_text", |code: String| code);
    environment.set_auto_escape_callback(|name| {
        AutoEscape::Custom(name.rsplit('.').next().unwrap_or_default().to_owned().into())
    });
    environment.set_formatter(|out, state, value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let escaped = match state.auto_escape() {
            _ if value.is_undefined() || value.is_none() => return Err(ErrorKind::UndefinedError.into()),
            AutoEscape::Custom(extension) if !value.is_safe() => escape::for_language(extension, &text)
                .ok_or_else(|| minijinja::Error::new(ErrorKind::BadEscape, format!("no escaping for .{extension}")))?,
            _ => text,
        };
        Ok(out.write_str(&escaped)?)
    });
    environment
});

/// Fills the template `name`. Its extension names the language.
pub fn render(name: &str, context: impl Serialize) -> Result<String> {
    Ok(ENVIRONMENT.get_template(name)?.render(Serde(context))?)
}
