//! A profile as a file, in each format that `export` offers.

use std::collections::BTreeSet;
use std::path::Path;

use heatline_runs::{Choice, Error, LineMap, Result, Showing};
use serde_json::{Value, json};

/// Beside what was asked for, a page holds this many other metrics and single ranks, as far as they fit.
const MOST_METRICS: usize = 12;
const MOST_RANKS: u32 = 16;
const MOST_BYTES_MORE: usize = 4 << 20;

/// Returns a few words on what the file holds.
pub(crate) fn export(showing: &Showing, format: &str, path: &Path) -> Result<&'static str> {
    let (text, content) = match format.to_lowercase().as_str() {
        "html" => (page(showing)?, "with the project's sources inside"),
        "filter" => (showing.loaded.filter()?.to_owned(), "the functions too short to measure"),
        _ => {
            return Err(Error::Usage(format!(
                "there is no format {format:?}; choose html or filter"
            )));
        }
    };
    std::fs::write(path, text)
        .map_err(|cause| Error::Io { action: format!("write {}", path.display()), cause })?;
    Ok(content)
}

/// The page with a profile and the project's sources inside. It needs no network and no server.
fn page(showing: &Showing) -> Result<String> {
    // A profile may name any file on this machine, and the page is made to be passed on.
    let own: BTreeSet<&str> = showing.loaded.project_files().collect();
    let sources: Vec<(&str, String)> = own
        .into_iter()
        .filter(|file| showing.has_costs_in(file))
        .filter_map(|file| Some((file, showing.loaded.source(file)?)))
        .collect();
    let scope = |showing: &Showing| -> Result<Value> {
        let heat = |(file, text): &(&str, String)| json!({ "file": file, "lines": showing.heat(file, &LineMap::new(text, text)).0 });
        let heat: Vec<Value> = sources.iter().map(heat).collect();
        Ok(json!({ "flame": showing.flame(None, None)?, "ranks": showing.ranks(), "heat": heat }))
    };
    let mut scopes = vec![scope(showing)?];
    let most = MOST_BYTES_MORE / scopes[0].to_string().len();

    let (summary, ranks) = (showing.summary(), showing.ranks().members);
    let shown = Choice {
        metric: Some(&summary.metric.name),
        rank: summary.rank,
        thread: summary.thread,
        is_coarse: false,
    };
    let metrics =
        summary.metrics.iter().filter(|metric| **metric != summary.metric).take(MOST_METRICS);
    let metrics = metrics.map(|metric| Choice { metric: Some(&metric.name), ..shown });
    let has_few_ranks = summary.rank.is_none() && (2..=MOST_RANKS).contains(&summary.ranks);
    let ranks =
        ranks.iter().filter(|_| has_few_ranks).map(|member| Choice { rank: member.rank, ..shown });
    for choice in ranks.chain(metrics).take(most) {
        // Another metric may lack the rank, or be damaged.
        if let Ok(other) = Showing::chosen(showing.loaded.clone(), choice) {
            scopes.push(scope(&other)?);
        }
    }
    let sources: Vec<Value> =
        sources.iter().map(|(file, text)| json!({ "file": file, "text": text })).collect();
    Ok(super::with_data(&json!({ "scopes": scopes, "sources": sources })))
}
