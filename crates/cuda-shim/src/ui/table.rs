//! Aligned columns.

use cuda_shim_detect::{Source, Toolkit};

/// Rows as aligned columns.
pub fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn source_text(source: &Source) -> String {
    format!("{} ({})", source.path, source.layout)
}

/// What a toolkit has, with versions and sources.
pub fn components_table(toolkit: &Toolkit) -> String {
    let mut rows = vec![["CUDA".into(), toolkit.version.to_string(), source_text(&toolkit.source)]];
    // Every build needs these, so they are mentioned only when they are missing.
    let shown = toolkit.components.iter().filter(|component| !["crt", "nvvm"].contains(&component.name()));
    for component in shown {
        let version = component.version.as_ref().map(ToString::to_string).unwrap_or_default();
        let remark = match (component.complete, &component.path) {
            (true, _) if component.is_addon() || component.source.path != toolkit.source.path => {
                source_text(&component.source)
            }
            (true, _) => String::new(),
            (false, Some(_)) => "headers only".into(),
            (false, None) => "no headers".into(),
        };
        rows.push([format!("{}{}", if component.is_addon() { "" } else { "  " }, component.title()), version, remark]);
    }
    table(&rows)
}

/// A toolkit in one line.
pub fn summary(toolkit: &Toolkit) -> String {
    let addons = toolkit.components.iter().filter(|component| component.is_addon() && component.complete);
    let addons = addons.map(|addon| {
        format!(", {}{}", addon.title(), addon.version.as_ref().map(|it| format!(" {it}")).unwrap_or_default())
    });
    format!("CUDA {} in {}{}\n", toolkit.version, source_text(&toolkit.source), addons.collect::<String>())
}
