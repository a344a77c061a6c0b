//! Which rank wrote which gmon.out.

use std::path::{Path, PathBuf};

/// Gives each file its rank, in rising order. A rank has several files if it ran several processes.
///
/// heatline's own runs name the rank: `gmon.out.rank-3.PID`. glibc alone names only the process.
pub(super) fn assign(mut files: Vec<PathBuf>, warnings: &mut Vec<String>) -> Vec<(u32, PathBuf)> {
    if files.iter().any(|file| name(file) != "gmon.sum") {
        let before = files.len();
        files.retain(|file| name(file) != "gmon.sum");
        if files.len() < before {
            warnings.push("gmon.sum is left out, since it repeats the files beside it".to_owned());
        }
    }
    let named: Option<Vec<u32>> = files.iter().map(|file| named_rank(&name(file))).collect();
    if let Some(ranks) = named {
        let mut files: Vec<_> = ranks.into_iter().zip(files).collect();
        files.sort();
        return files;
    }
    files.sort_by_cached_key(|file| (last_number(&name(file)), file.clone()));
    if let [first, .., last] = &files[..] {
        warnings.push(format!(
            "the files do not name their MPI ranks, so they are numbered in order, from {} (0) to {} ({})",
            name(first),
            name(last),
            files.len() - 1
        ));
        if files.iter().any(|file| name(file) == "gmon.out")
            && files.iter().any(|file| name(file) != "gmon.out")
        {
            warnings.push("gmon.out may be left from another run than the files beside it; name the files to leave it out".to_owned());
        }
    }
    (0..).zip(files).collect()
}

fn name(file: &Path) -> std::borrow::Cow<'_, str> {
    file.file_name().unwrap_or_default().to_string_lossy()
}

fn named_rank(name: &str) -> Option<u32> {
    name.split('.').find_map(|part| part.strip_prefix("rank-")?.parse().ok())
}

fn last_number(name: &str) -> Option<u64> {
    name.rsplit(|character: char| !character.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks(names: &[&str]) -> Vec<(u32, String)> {
        let files = assign(names.iter().map(PathBuf::from).collect(), &mut Vec::new());
        files.into_iter().map(|(rank, file)| (rank, file.display().to_string())).collect()
    }

    #[test]
    fn a_named_rank_beats_the_process_id() {
        let found = ranks(&["gmon.out.rank-10.5", "gmon.out.rank-2.900"]);
        assert_eq!(found, [(2, "gmon.out.rank-2.900".into()), (10, "gmon.out.rank-10.5".into())]);
    }

    #[test]
    fn process_ids_are_ordered_as_numbers() {
        assert_eq!(
            ranks(&["gmon.out.1000", "gmon.out.999"]),
            [(0, "gmon.out.999".into()), (1, "gmon.out.1000".into())]
        );
    }

    #[test]
    fn a_sum_counts_only_when_alone() {
        assert_eq!(ranks(&["gmon.sum", "gmon.out.7"]), [(0, "gmon.out.7".into())]);
        assert_eq!(ranks(&["gmon.sum"]), [(0, "gmon.sum".into())]);
    }
}
