//! The five views as tables.

use std::collections::HashMap;

use console::style;
use heatline_protocol::report::{Precision, Report, Row, Summary, View};
use heatline_runs::{Result, Showing, one_line};

use super::Context;
use super::table::{Table, heat, heat_bar, shorten};
use crate::figures::{self, amount, percent, share};

const BAR: usize = 10;

impl Context<'_> {
    pub(super) fn report(&self, showing: &Showing, view: View, top: usize) -> Result<()> {
        let report = showing.report(view, top);
        report.summary.warnings.iter().for_each(|warning| self.terminal.warn(warning));
        self.print(&report, || {
            let table = match view {
                View::Functions => functions(&report),
                View::TopDown | View::BottomUp => tree(&report),
                View::Ranks => ranks(&report),
                _ => lines(&report, showing),
            };
            let body = if report.rows.is_empty() {
                "Nothing was measured.\n".to_owned()
            } else {
                table.render()
            };
            format!("{}\n\n{body}", heading(&report.summary))
        })
    }
}

pub(super) fn heading(summary: &Summary) -> String {
    let whole = format!("{} of {}", amount(summary.total, summary), summary.metric.name);
    let parts = [
        Some(style(whole).bold().to_string()),
        figures::ranks(summary),
        Some(summary.run.as_ref().map_or(summary.format.clone(), |run| {
            format!("{} run {}", summary.format, one_line(run))
        })),
        summary.estimated.then(|| "totals estimated from call counts".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The share, the bar and the amount of the value that a view sorts by.
fn lead(value: f64, summary: &Summary) -> Vec<String> {
    let share = share(value, summary);
    vec![
        heat(share).apply_to(percent(value, summary)).to_string(),
        heat_bar(share, BAR),
        amount(value, summary),
    ]
}

/// A second figure, where it says more than the first.
fn unless_equal(value: f64, shown: f64, summary: &Summary) -> String {
    Some(amount(value, summary)).filter(|text| *text != amount(shown, summary)).unwrap_or_default()
}

fn place(file: Option<&str>, line: Option<u32>) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    file.map(|file| style(format!("{}{line}", one_line(file))).cyan().to_string())
        .unwrap_or_default()
}

fn spread(row: &Row) -> String {
    let text = |spread: &heatline_protocol::report::Spread| {
        format!("{:.2}–{:.2} (rank {})", spread.min, spread.max, spread.max_rank)
    };
    row.spread.as_ref().map(text).unwrap_or_default()
}

fn calls(row: &Row) -> String {
    if row.inlined.is_some() {
        return style("inlined").dim().to_string();
    }
    let recursive =
        row.recursive_calls.map(|calls| format!("+{}", figures::count(calls))).unwrap_or_default();
    row.calls.map(figures::count).unwrap_or_default() + &recursive
}

fn lines(Report { summary, rows, .. }: &Report, showing: &Showing) -> Table {
    let mut table = Table::new(&[
        ">share",
        "",
        ">own",
        ">self",
        ">total",
        "min–max a rank",
        "line",
        "function",
        "source",
    ]);
    let mut sources: HashMap<&str, Vec<String>> = HashMap::new();
    // Lines that only call others show in the trees.
    for row in rows.iter().filter(|row| row.own > 0.0) {
        let source = match row
            .file
            .as_deref()
            .zip(row.line)
            .filter(|_| row.precision == Some(Precision::Line))
        {
            Some((file, line)) => {
                let text = || {
                    showing
                        .loaded
                        .source(file)
                        .unwrap_or_default()
                        .lines()
                        .map(str::to_owned)
                        .collect()
                };
                one_line(
                    sources
                        .entry(file)
                        .or_insert_with(text)
                        .get(line as usize - 1)
                        .map_or("", |text| text.trim()),
                )
            }
            None => style("(the whole function)").dim().to_string(),
        };
        let rest = [
            unless_equal(row.self_cost, row.own, summary),
            unless_equal(row.total, row.own, summary),
            spread(row),
            place(row.file.as_deref(), row.line),
            shorten(&one_line(&row.name), 36),
            source,
        ];
        table.push([lead(row.own, summary), rest.into()].concat());
    }
    table
}

fn functions(Report { summary, rows, .. }: &Report) -> Table {
    let mut table = Table::new(&[
        ">share",
        "",
        ">self",
        ">own",
        ">total",
        ">calls",
        "min–max a rank",
        "defined at",
        "function",
    ]);
    for row in rows {
        let rest = [
            unless_equal(row.own, row.self_cost, summary),
            amount(row.total, summary),
            calls(row),
            spread(row),
            place(row.file.as_deref(), row.line),
            one_line(&row.name),
        ];
        table.push([lead(row.self_cost, summary), rest.into()].concat());
    }
    table
}

fn tree(report: &Report) -> Table {
    let (first, second) =
        if report.view == View::TopDown { (">total", ">self") } else { (">self", ">total") };
    let mut table = Table::new(&[">share", "", first, second, ">calls", "function", "called at"]);
    add_branches(&mut table, report, &report.rows, None);
    table
}

fn add_branches(table: &mut Table, report: &Report, rows: &[Row], indent: Option<&str>) {
    for (index, row) in rows.iter().enumerate() {
        let (branch, below) =
            if index + 1 == rows.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
        let (branch, below) = indent
            .map(|indent| (format!("{indent}{branch}"), format!("{indent}{below}")))
            .unwrap_or_default();
        let (first, second) = if report.view == View::TopDown {
            (row.total, row.self_cost)
        } else {
            (row.self_cost, row.total)
        };
        let mark = row.recursive.map(|_| " (recursive: counted above)").unwrap_or_default();
        let rest = [
            amount(second, &report.summary),
            calls(row),
            format!(
                "{}{}{}",
                style(branch).dim(),
                shorten(&one_line(&row.name), 56),
                style(mark).dim()
            ),
            row.call_site
                .as_ref()
                .map(|site| place(Some(&site.file), Some(site.line)))
                .unwrap_or_default(),
        ];
        table.push([lead(first, &report.summary), rest.into()].concat());
        add_branches(table, report, row.children.as_deref().unwrap_or_default(), Some(&below));
    }
}

fn ranks(Report { summary, rows, .. }: &Report) -> Table {
    let mut table = Table::new(&[">rank", ">total", "", ">against the mean"]);
    let most = rows.first().map_or(0.0, |row| row.total).max(f64::MIN_POSITIVE);
    let mean = Some(summary.total / f64::from(summary.ranks))
        .filter(|mean| *mean > 0.0 && summary.rank.is_none() && summary.ranks > 1);
    for row in rows {
        let excess = mean.map(|mean| row.total / mean - 1.0);
        table.push(vec![
            row.rank.unwrap_or(0).to_string(),
            amount(row.total, summary),
            heat(excess.unwrap_or(0.0))
                .apply_to(figures::bar(row.total / most, 3 * BAR))
                .to_string(),
            excess.map(|excess| format!("{:+.0}%", 100.0 * excess)).unwrap_or_default(),
        ]);
    }
    table
}
