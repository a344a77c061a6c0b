//! How each rank ended: a file a rank, or one for all where the run was reduced.

use std::collections::BTreeMap;
use std::path::Path;

/// A line for each rank in turn, which is empty if the rank left no status.
pub(crate) const STATUSES: &str = "ranks.status";

/// What the wrapper around a rank left.
pub(crate) struct RankStatus {
    pub exit: i32,
    pub cpu_seconds: f64,
}

pub(crate) fn rank_statuses(raw: &Path) -> BTreeMap<u32, RankStatus> {
    let read = |entry: std::fs::DirEntry| {
        let rank = entry
            .file_name()
            .to_str()?
            .strip_prefix("rank-")?
            .strip_suffix(".status")?
            .parse()
            .ok()?;
        Some((rank, parse_status(&std::fs::read_to_string(entry.path()).ok()?)?))
    };
    let listed = |(rank, line): (u32, &str)| {
        let (exit, seconds) = line.split_once(' ')?;
        Some((rank, RankStatus { exit: exit.parse().ok()?, cpu_seconds: seconds.parse().ok()? }))
    };
    match std::fs::read_to_string(raw.join(STATUSES)) {
        Ok(list) => (0..).zip(list.lines()).filter_map(listed).collect(),
        Err(_) => raw.read_dir().into_iter().flatten().flatten().filter_map(read).collect(),
    }
}

pub(crate) fn status_line(raw: &Path, rank: u32) -> String {
    let text = std::fs::read_to_string(raw.join(format!("rank-{rank}.status"))).unwrap_or_default();
    parse_status(&text)
        .map(|status| format!("{} {:.2}", status.exit, status.cpu_seconds))
        .unwrap_or_default()
        + "\n"
}

/// The exit status, and then bash's `times`, whose second line is for the shell's children.
fn parse_status(text: &str) -> Option<RankStatus> {
    let seconds = |time: &str| {
        let (minutes, seconds) = time.strip_suffix('s')?.split_once('m')?;
        Some(60.0 * minutes.parse::<f64>().ok()? + seconds.replace(',', ".").parse::<f64>().ok()?)
    };
    let mut lines = text.lines();
    Some(RankStatus {
        exit: lines.next()?.parse().ok()?,
        cpu_seconds: lines.nth(1)?.split(' ').map(seconds).sum::<Option<f64>>()?,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn cpu_time_is_the_childrens_in_any_locale() {
        let status = super::parse_status("143\n0m0,004s 0m0,000s\n2m1,500s 0m0,250s\n").unwrap();
        assert_eq!((status.exit, status.cpu_seconds), (143, 121.75));
    }
}
