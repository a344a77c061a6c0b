//! Which project file each recorded path is.

use std::collections::HashSet;

use heatline_profile::{PathMap, SuffixMatch, match_suffixes, normalize};

use crate::Project;
use crate::text::some_of;

/// A profile may be read in a home folder, which must not be searched for minutes.
const MOST_SEARCHED: usize = 200_000;

pub(super) struct Rules {
    /// The folder on the target that the run was built in.
    pub sources: Option<String>,
    /// Recorded folders, each with the project's folder that it stands for.
    pub path_map: Vec<(String, String)>,
}

impl Rules {
    fn by_rule(&self, path: &str) -> Option<String> {
        let own = self.sources.iter().map(|sources| (sources.as_str(), "."));
        let rules = own.chain(self.path_map.iter().map(|(from, to)| (from.as_str(), to.as_str())));
        let fitting = rules.filter_map(|(from, to)| {
            Some((path.strip_prefix(normalize(from).trim_end_matches('/'))?.strip_prefix('/')?, to))
        });
        fitting
            .min_by_key(|(rest, _)| rest.len())
            .map(|(rest, to)| normalize(&format!("./{to}/{rest}")))
    }

    /// The files of a project that could be the recorded ones.
    pub(super) fn candidates(&self, project: &Project, recorded: &[String]) -> Vec<String> {
        let root = project.root();
        let in_place =
            |path: &String| self.by_rule(path).or_else(|| project.relative(path.as_ref()));
        let found: Vec<String> =
            recorded.iter().filter_map(in_place).filter(|name| root.join(name).is_file()).collect();
        if !found.is_empty() && self.path_map.is_empty() {
            return found;
        }
        let names: HashSet<&str> =
            recorded.iter().filter_map(|path| path.rsplit('/').next()).collect();
        let mut all = files_named(project, |name| names.contains(name));
        all.extend(found);
        all.sort();
        all.dedup();
        all
    }

    pub(super) fn map(&self, recorded: &[String], files: &[String]) -> (PathMap, Vec<String>) {
        let known: HashSet<&String> = files.iter().collect();
        let mut paths: PathMap = recorded
            .iter()
            .map(|path| self.by_rule(path).filter(|name| known.contains(name)))
            .collect();
        // What heatline built lies in the tree, so a namesake outside it is another file.
        let is_in_tree =
            |path: &String| self.sources.as_ref().is_some_and(|sources| path.starts_with(sources));
        if recorded.iter().any(is_in_tree) {
            return (paths, Vec::new());
        }
        let taken: HashSet<&String> = paths.iter().flatten().collect();
        let free: Vec<String> =
            files.iter().filter(|file| !taken.contains(file)).cloned().collect();
        let open: Vec<usize> =
            (0..recorded.len()).filter(|index| paths[*index].is_none()).collect();
        let matches = match_suffixes(
            &open.iter().map(|index| recorded[*index].as_str()).collect::<Vec<_>>(),
            &free,
        );
        let mut ambiguous = Vec::new();
        for (index, found) in open.into_iter().zip(matches) {
            match found {
                SuffixMatch::None => {}
                SuffixMatch::Unique(name) => paths[index] = Some(name),
                SuffixMatch::Ambiguous(names) => {
                    ambiguous.push(format!("{} (perhaps {})", recorded[index], names.join(" or ")))
                }
            }
        }
        let advice = "`path-map` in heatline.toml tells which folder is meant";
        let warning = (!ambiguous.is_empty())
            .then(|| format!("ambiguous, and so not placed: {}. {advice}", some_of(ambiguous)));
        (paths, warning.into_iter().collect())
    }
}

/// The project's files that git would not ignore.
pub(super) fn files_named(project: &Project, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(project.root()).require_git(false).parents(false).build();
    let entries = walk.take(MOST_SEARCHED).flatten();
    entries
        .filter(|entry| {
            entry.file_name().to_str().is_some_and(&is_wanted) && entry.path().is_file()
        })
        .filter_map(|entry| project.relative(entry.path()))
        .collect()
}
