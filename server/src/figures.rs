//! Numbers as people read them, the same in the terminal and in editors.

use heatline_protocol::report::Summary;
use heatline_protocol::run::{Run, State};

pub(crate) fn share(value: f64, summary: &Summary) -> f64 {
    if summary.total > 0.0 { value / summary.total } else { 0.0 }
}

pub(crate) fn percent(value: f64, summary: &Summary) -> String {
    match 100.0 * share(value, summary) {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

pub(crate) fn amount(value: f64, summary: &Summary) -> String {
    let unit = &summary.metric.unit;
    if value > 0.0 && value < 0.005 {
        format!("<0.01 {unit}")
    } else {
        format!("{value:.2} {unit}")
    }
}

/// `12,000,000`.
pub(crate) fn count(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub(crate) fn calls(calls: u64) -> String {
    format!("{} call{}", count(calls), if calls == 1 { "" } else { "s" })
}

/// A bar of at most `width` cells, in eighths of a cell. Any cost at all shows.
pub(crate) fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * width as f64 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// The word that stands for a value in JSON.
pub(crate) fn word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|value| value.as_str().map(str::to_owned))
        .unwrap_or_default()
}

/// `queued as job 18: Priority`.
pub(crate) fn standing(run: &Run) -> String {
    let job = run.job.as_ref().filter(|_| matches!(run.state, State::Queued | State::Running));
    let job = job.map(|job| format!(" as job {job}")).unwrap_or_default();
    let reason = run.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{}{job}{reason}", word(run.state))
}

/// `all 4 ranks`, `rank 2 of 4`, or nothing for a serial program.
pub(crate) fn ranks(summary: &Summary) -> Option<String> {
    match summary.rank {
        Some(rank) => Some(format!("rank {rank} of {}", summary.ranks)),
        None => (summary.ranks > 1).then(|| format!("summed over {} ranks", summary.ranks)),
    }
}
