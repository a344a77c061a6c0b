//! The viewer: one web page, for the editors' panels and for the HTML export.

mod export;

use heatline_runs::{LineMap, Result, Showing};
use serde_json::{Value, json};

pub(crate) use export::export;

const SCRIPTS: [&str; 5] = [
    include_str!("../../viewer/figures.js"),
    include_str!("../../viewer/tree.js"),
    include_str!("../../viewer/canvas.js"),
    include_str!("../../viewer/hosts.js"),
    include_str!("../../viewer/main.js"),
];

/// The page that asks the editor around it for its data.
pub(crate) fn page() -> String {
    with_data(&Value::Null)
}

/// The page with a profile and the project's sources inside. It needs no network and no server.
fn exported_page(showing: &Showing) -> Result<String> {
    let (flame, ranks) = (showing.flame(None, None)?, showing.ranks());
    let mut files: Vec<&String> = flame
        .functions
        .iter()
        .filter_map(|function| function.file.as_ref())
        .chain(&flame.files)
        .chain(ranks.bands.iter().filter_map(|band| band.file.as_ref()))
        .chain(showing.summary().imbalance.iter().flatten().filter_map(|line| line.file.as_ref()))
        .collect();
    files.sort();
    files.dedup();
    // A profile may name any file on this machine, and the page is made to be passed on.
    let own: std::collections::HashSet<&str> = showing.loaded.project_files().collect();
    let source = |file: &String| {
        let text = showing.loaded.source(file).filter(|_| own.contains(file.as_str()))?;
        Some(
            json!({ "file": file, "lines": showing.heat(file, &LineMap::new(&text, &text)).0, "text": text }),
        )
    };
    let sources: Vec<Value> = files.into_iter().filter_map(source).collect();
    Ok(with_data(&json!({ "flame": flame, "ranks": ranks, "sources": sources })))
}

fn with_data(data: &Value) -> String {
    // The data goes in last, and without `<`, so that nothing in it can end its element or pass for a marker.
    include_str!("../../viewer/index.html")
        .replace("NONCE", &format!("{:032x}", fastrand::u128(..)))
        .replace("/*STYLE*/", include_str!("../../viewer/viewer.css"))
        .replace("/*SCRIPT*/", &format!("\"use strict\";\n{}", SCRIPTS.concat()))
        .replace("/*DATA*/", &data.to_string().replace('<', "\\u003c"))
}
