//! Changes since a baseline as text.

use console::{Style, style};
use heatline_protocol::report::{Change, Report, Summary};
use heatline_runs::one_line;

use super::place;
use crate::cli::table::{Table, shorten};
use crate::figures::{self, amount};

pub(in crate::cli) fn cell(change: Option<&Change>, summary: &Summary) -> String {
    let Some(change) = change else { return String::new() };
    let colour = match change.difference {
        _ if change.is_noise || change.difference == 0.0 => Style::new().dim(),
        ..0.0 => Style::new().green(),
        _ => Style::new().red(),
    };
    colour.apply_to(figures::change(change, summary)).to_string()
}

fn relative(change: &Change) -> String {
    if change.before > 0.0 {
        format!("{:+.1}%", 100.0 * change.difference / change.before)
    } else {
        "new".to_owned()
    }
}

/// A line about the total.
pub(super) fn of_total(summary: &Summary) -> String {
    let Some(baseline) = &summary.baseline else { return String::new() };
    let (change, name) = (
        &baseline.change,
        baseline
            .run
            .as_ref()
            .map_or("the baseline".to_owned(), |run| format!("run {}", one_line(run))),
    );
    format!(
        "Against {} in {name}: {} ({})\n",
        amount(change.before, summary),
        cell(Some(change), summary),
        relative(change)
    )
}

pub(super) fn table(Report { summary, rows, .. }: &Report) -> Table {
    let mut table = Table::new(&["change", ">", ">before", ">now", "line", "function"]);
    for (row, change) in rows.iter().filter_map(|row| Some((row, row.change.as_ref()?))) {
        table.push(vec![
            cell(Some(change), summary),
            change.removed.map_or(relative(change), |_| style("removed").dim().to_string()),
            amount(change.before, summary),
            amount((change.before + change.difference).max(0.0), summary),
            place(row.file.as_deref(), row.line),
            shorten(&one_line(&row.name), 48),
        ]);
    }
    table
}
