//! Aligned tables. `console` leaves colour out unless standard output is a terminal.

use console::{Alignment, Style, Term, measure_text_width, pad_str, style, truncate_str};

use crate::figures;

const GAP: &str = "  ";

pub(super) struct Table {
    columns: Vec<(&'static str, Alignment)>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A heading that starts with `>` is of a column that is aligned to the right.
    pub(super) fn new(headings: &[&'static str]) -> Self {
        let column = |heading: &&'static str| {
            heading
                .strip_prefix('>')
                .map_or((*heading, Alignment::Left), |text| (text, Alignment::Right))
        };
        Self { columns: headings.iter().map(column).collect(), rows: Vec::new() }
    }

    pub(super) fn push(&mut self, cells: Vec<String>) {
        self.rows.push(cells);
    }

    /// Columns that are empty in every row are left out. On a terminal, lines are cut to its width.
    pub(super) fn render(&self) -> String {
        let width_of = |column: usize| {
            self.rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
        };
        let widths = (0..self.columns.len())
            .map(|column| (column, width_of(column)))
            .filter(|(_, width)| *width > 0);
        let widths: Vec<_> = widths
            .map(|(column, width)| (column, width.max(measure_text_width(self.columns[column].0))))
            .collect();
        let headings: Vec<String> =
            self.columns.iter().map(|column| style(column.0).dim().to_string()).collect();
        let screen = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
        let mut text = String::new();
        for row in [&headings].into_iter().chain(&self.rows) {
            let cells: Vec<_> = widths
                .iter()
                .map(|&(column, width)| pad_str(&row[column], width, self.columns[column].1, None))
                .collect();
            let line = cells.join(GAP);
            text += &screen.map_or(line.trim_end().into(), |screen| {
                truncate_str(line.trim_end(), screen, "…")
            });
            text.push('\n');
        }
        text
    }
}

/// Gives up a long name's parameters first, and then its start, which is a scope or a return type.
pub(super) fn shorten(name: &str, most: usize) -> String {
    let length = |name: &str| name.chars().count();
    let mut depth = 0;
    let opens_parameters = |(_, character): &(usize, char)| {
        depth += i32::from(*character == ')') - i32::from(*character == '(');
        *character == '(' && depth == 0
    };
    let name =
        match name.char_indices().rev().find(opens_parameters).filter(|_| length(name) > most) {
            Some((open, _)) => format!("{}(…)", &name[..open]),
            None => name.to_owned(),
        };
    match length(&name).saturating_sub(most) {
        0 => name,
        excess => ['…'].into_iter().chain(name.chars().skip(excess + 1)).collect(),
    }
}

/// From yellow to red with the share of the whole.
pub(super) fn heat(share: f64) -> Style {
    match share {
        0.25.. => Style::new().red().bold(),
        0.05.. => Style::new().color256(208),
        0.005.. => Style::new().yellow(),
        _ => Style::new().dim(),
    }
}

pub(super) fn heat_bar(share: f64, width: usize) -> String {
    heat(share).apply_to(figures::bar(share, width)).to_string()
}
