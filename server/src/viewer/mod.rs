//! The viewer: one web page, for the editors' panels and for the HTML export.

mod export;

use serde_json::Value;

pub(crate) use export::{FORMATS, export};

const SCRIPTS: &[&str] = &[
    include_str!("../../viewer/figures.js"),
    include_str!("../../viewer/surface.js"),
    include_str!("../../viewer/tree.js"),
    include_str!("../../viewer/canvas.js"),
    include_str!("../../viewer/flame.js"),
    include_str!("../../viewer/chart.js"),
    include_str!("../../viewer/ranks.js"),
    include_str!("../../viewer/lanes.js"),
    include_str!("../../viewer/timeline.js"),
    include_str!("../../viewer/changes.js"),
    include_str!("../../viewer/scaling.js"),
    include_str!("../../viewer/hosts.js"),
    include_str!("../../viewer/main.js"),
];

/// The page that asks the editor around it for its data.
pub(crate) fn page() -> String {
    with_data(&Value::Null)
}

fn with_data(data: &Value) -> String {
    // The data goes in last, and without `<`, so that nothing in it can end its element or pass for a marker.
    include_str!("../../viewer/index.html")
        .replace("NONCE", &format!("{:032x}", fastrand::u128(..)))
        .replace("/*STYLE*/", include_str!("../../viewer/viewer.css"))
        .replace("/*SCRIPT*/", &format!("\"use strict\";\n{}", SCRIPTS.concat()))
        .replace("/*DATA*/", &data.to_string().replace('<', "\\u003c"))
}
