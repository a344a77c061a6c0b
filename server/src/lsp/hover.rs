//! All that is known of a line, as Markdown.

use std::fmt::Write;

use heatline_protocol::lsp::Place;
use heatline_protocol::report::{CallSite, Precision, Row, Summary};
use heatline_runs::{Details, Relative, one_line};

use crate::figures::{self, amount, percent};

const MOST_RELATIVES: usize = 4;

pub(super) fn markdown(
    details: &Details,
    summary: &Summary,
    locate: &dyn Fn(&CallSite) -> Option<Place>,
) -> String {
    let cost = |value: f64| format!("{} ({})", amount(value, summary), percent(value, summary));
    let mut text = String::new();
    let line = details.line.as_ref().filter(|line| line.row.precision == Some(Precision::Line));
    if details.line.as_ref().is_some_and(|line| line.stale) {
        text += "*Stale: this line has been edited since the run.*\n\n";
    }
    // `own` has a column only where it differs from `self`.
    let rows: Vec<(&str, &Row)> = line
        .map(|line| ("this line", &line.row))
        .into_iter()
        .chain([("", &details.function)])
        .collect();
    let has_own = rows.iter().any(|(_, row)| row.own > row.self_cost);
    text += if has_own {
        "| | self | with libraries | total |\n|:--|--:|--:|--:|\n"
    } else {
        "| | self | total |\n|:--|--:|--:|\n"
    };
    for (label, row) in &rows {
        let label = if label.is_empty() { escape(&row.name) } else { label.to_string() };
        let own = if has_own { format!(" {} |", cost(row.own)) } else { String::new() };
        let _ =
            writeln!(text, "| **{label}** | {} |{own} {} |", cost(row.self_cost), cost(row.total));
    }
    if let Some(spread) = &rows[0].1.spread {
        let [min, mean, max] =
            [spread.min, spread.mean, spread.max].map(|value| amount(value, summary));
        let _ = writeln!(
            text,
            "\n**A rank:** {min} least, {mean} mean, {max} most (rank {})",
            spread.max_rank
        );
    }

    let relatives = |relatives: &[Relative]| {
        let describe = |relative: &Relative| {
            let name = escape(&relative.name);
            let name = match relative.place.as_ref().and_then(locate) {
                Some(place) => format!(
                    "[{name}]({}#L{})",
                    place.uri.replace('(', "%28").replace(')', "%29"),
                    place.line
                ),
                None => name,
            };
            let calls = if relative.calls > 0 {
                figures::calls(relative.calls)
            } else {
                "inlined".to_owned()
            };
            format!("{name} ({}, {calls})", percent(relative.total, summary))
        };
        let mut described: Vec<String> =
            relatives.iter().take(MOST_RELATIVES).map(describe).collect();
        described.extend(
            (relatives.len() > MOST_RELATIVES)
                .then(|| format!("{} more", relatives.len() - MOST_RELATIVES)),
        );
        described.join(" · ")
    };
    if !details.callers.is_empty() {
        // One caller's count is the whole count.
        let calls = details.function.calls.filter(|_| details.callers.len() > 1);
        let lead = calls.map_or("Called".to_owned(), figures::calls);
        let _ = writeln!(text, "\n**{lead} from** {}", relatives(&details.callers));
    }
    if !details.callees.is_empty() {
        let _ = writeln!(text, "\n**Calls** {}", relatives(&details.callees));
    }
    let facts = [
        Some(summary.format.clone()),
        figures::ranks(summary),
        line.is_none().then(|| "costs of the whole function".to_owned()),
        summary.estimated.then(|| "totals estimated from call counts".to_owned()),
    ];
    let _ = write!(text, "\n*{}*", facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    text
}

/// Keeps a name from a profile from becoming a link, an image, HTML or a table's edge.
fn escape(name: &str) -> String {
    let name: Vec<char> = one_line(name).chars().collect();
    let mut escaped = String::new();
    for (index, character) in name.iter().enumerate() {
        let around =
            [index.checked_sub(1), Some(index + 1)].map(|at| at.and_then(|at| name.get(at)));
        let is_inside_a_word =
            around.iter().all(|next| next.is_some_and(|next| next.is_alphanumeric()));
        let starts_an_address =
            *character == ':' && around[1] == Some(&'/') || *character == '.' || *character == '@';
        if "\\`*[]<>|&~!#$".contains(*character)
            || *character == '_' && !is_inside_a_word
            || starts_an_address
        {
            escaped.push('\\');
        }
        escaped.push(*character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_text() {
        assert_eq!(super::escape("wave_mod::step"), "wave_mod::step");
        assert_eq!(super::escape("_f<T*>|![x](http://h)\n"), r"\_f\<T\*\>\|\!\[x\](http\://h) ");
    }
}
