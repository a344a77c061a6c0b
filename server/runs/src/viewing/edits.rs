//! Where the lines of a run's snapshot are in the text as it now is.

use imara_diff::{Algorithm, Diff, InternedInput};

/// In a larger change, lines are paired by position rather than by likeness.
const MOST_COMPARISONS: usize = 2500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moved {
    pub line: u32,
    /// The line was edited or deleted.
    pub stale: bool,
    /// Nothing is left of it; `line` is where it was.
    pub deleted: bool,
}

/// Indentation and line endings change no code, so they are no edit.
pub struct LineMap {
    lines: Vec<Moved>,
}

impl LineMap {
    pub fn new(then: &str, now: &str) -> Self {
        let split = |text| -> Vec<&str> {
            str::trim_start_matches(text, '\u{feff}').lines().map(str::trim).collect()
        };
        let (then, now) = (split(then), split(now));
        let mut input = InternedInput::default();
        input.update_before(then.iter().copied());
        input.update_after(now.iter().copied());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_no_heuristic(&input);

        let mut lines = Vec::with_capacity(then.len());
        let keep = |lines: &mut Vec<Moved>, until: u32, next_now: u32| {
            let kept = until - lines.len() as u32;
            lines.extend((next_now - kept..next_now).map(|index| Moved {
                line: index + 1,
                stale: false,
                deleted: false,
            }));
        };
        for hunk in diff.hunks() {
            keep(&mut lines, hunk.before.start, hunk.after.start);
            let range = |range: &std::ops::Range<u32>| range.start as usize..range.end as usize;
            lines.extend(
                pair(&then[range(&hunk.before)], &now[range(&hunk.after)]).into_iter().map(
                    |partner| Moved {
                        line: (hunk.after.start + partner.unwrap_or(0) as u32 + 1)
                            .min(now.len().max(1) as u32),
                        stale: true,
                        deleted: partner.is_none(),
                    },
                ),
            );
        }
        keep(&mut lines, then.len() as u32, now.len() as u32);
        Self { lines }
    }

    pub fn follow(&self, line: u32) -> Moved {
        let beyond = Moved {
            line: self.lines.last().map_or(1, |last| last.line),
            stale: true,
            deleted: true,
        };
        line.checked_sub(1)
            .and_then(|index| self.lines.get(index as usize))
            .copied()
            .unwrap_or(beyond)
    }
}

/// For each old line of a change, the new line that it became. No new line is given twice.
fn pair(then: &[&str], now: &[&str]) -> Vec<Option<usize>> {
    if then.len() * now.len() > MOST_COMPARISONS {
        return (0..then.len()).map(|index| (index < now.len()).then_some(index)).collect();
    }
    let all = (0..then.len()).flat_map(|old| (0..now.len()).map(move |new| (old, new)));
    let mut candidates: Vec<_> =
        all.map(|(old, new)| (strsim::sorensen_dice(then[old], now[new]), old, new)).collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));
    let (mut partners, mut taken) = (vec![None; then.len()], vec![false; now.len()]);
    for (_, old, new) in candidates {
        if partners[old].is_none() && !std::mem::replace(&mut taken[new], true) {
            partners[old] = Some(new);
        }
    }
    partners
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const THEN: &str = "int i;\nfor (i = 0; i < n; i++)\n    sum += a[i];\nreturn sum;\n";

    fn hot_line(now: &str) -> (u32, bool, bool) {
        let moved = LineMap::new(THEN, now).follow(3);
        (moved.line, moved.stale, moved.deleted)
    }

    #[test]
    fn heat_moves_with_its_line() {
        assert_eq!(hot_line(&format!("// one\n// two\n{THEN}")), (5, false, false));
        assert_eq!(hot_line(&THEN.replace('\n', "\r\n").replace("    ", "\t")), (3, false, false));
    }

    #[test]
    fn an_edited_line_is_stale_and_found_among_new_ones() {
        assert_eq!(
            hot_line(&THEN.replace("    sum += a[i];", "    // scaled\n    sum += 2 * a[i];")),
            (4, true, false)
        );
        assert_eq!(hot_line(&THEN.replace("    sum += a[i];\n", "")), (3, true, true));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_line_that_is_not_stale_has_the_same_text(then in "([abc]\n){0,12}", now in "([abc]\n){0,12}") {
            let (map, mut taken) = (LineMap::new(&then, &now), std::collections::HashSet::new());
            for (line, text) in (1..).zip(then.lines()) {
                let moved = map.follow(line);
                prop_assert!(moved.stale || now.lines().nth(moved.line as usize - 1) == Some(text));
                prop_assert!(moved.deleted || taken.insert(moved.line));
            }
        }
    }
}
