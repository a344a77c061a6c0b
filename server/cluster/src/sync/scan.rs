//! Which of a project's files are sources.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};

const NEVER_SENT: [&str; 4] = [".heatline", ".git", ".hg", ".svn"];
const BUILT_ENDINGS: [&str; 7] = ["o", "obj", "lo", "gch", "pch", "gcda", "gcno"];
/// ELF, archives, LLVM bitcode and Mach-O.
const BUILT_MAGICS: [&[u8]; 5] =
    [b"\x7fELF", b"!<arch>\n", b"BC\xc0\xde", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

#[derive(Debug, Default)]
pub struct Scan {
    /// By path in the project, with forward slashes.
    pub files: BTreeMap<String, PathBuf>,
    pub warnings: Vec<String>,
}

/// Lists the files to send. `include` and `exclude` are `.gitignore` patterns; `include` wins.
pub fn scan(root: &Path, include: &[String], exclude: &[String]) -> Result<Scan, String> {
    let (included, excluded) = (patterns(root, include)?, patterns(root, exclude)?);
    let mut scan = Scan::default();
    let is_source = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_never_sent(entry)
            && !excluded.matched(entry.path(), is_folder).is_ignore()
            && !is_built(entry.path(), is_folder)
    };
    scan.add(root, walk(root).git_ignore(true).require_git(false).filter_entry(is_source), |_| {
        true
    });
    if !included.is_empty() {
        let is_included =
            |path: &Path| included.matched_path_or_any_parents(path, false).is_ignore();
        scan.add(root, walk(root).filter_entry(|entry| !is_never_sent(entry)), is_included);
    }
    scan.warnings.sort();
    scan.warnings.dedup();
    Ok(scan)
}

fn patterns(root: &Path, lines: &[String]) -> Result<Gitignore, String> {
    let mut builder = GitignoreBuilder::new(root);
    for line in lines {
        let line = line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line);
        builder
            .add_line(None, line)
            .map_err(|error| format!("bad pattern in include or exclude: {error}"))?;
    }
    builder.build().map_err(|error| error.to_string())
}

fn walk(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).follow_links(true);
    walk
}

fn is_never_sent(entry: &DirEntry) -> bool {
    NEVER_SENT.iter().any(|name| entry.file_name() == *name)
}

impl Scan {
    fn add(&mut self, root: &Path, walk: &WalkBuilder, wanted: impl Fn(&Path) -> bool) {
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry)
                    if entry.file_type().is_some_and(|kind| kind.is_file())
                        && wanted(entry.path()) =>
                {
                    entry
                }
                Ok(_) => continue,
                Err(error) => {
                    self.warnings.push(format!("not sent: {error}"));
                    continue;
                }
            };
            match relative_name(root, entry.path()) {
                Some(name) => drop(self.files.insert(name, entry.into_path())),
                None => self.warnings.push(format!(
                    "not sent, since its name is not UTF-8: {}",
                    entry.path().display()
                )),
            }
        }
    }
}

/// A path under `root`, as the project names it on every platform.
pub fn relative_name(root: &Path, path: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> =
        path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

/// What a build on this machine left. On the target it would be stale and uninstrumented, and make
/// would take it as up to date.
fn is_built(path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_folder {
        return name == "CMakeFiles"
            || name.ends_with(".dSYM")
            || path.join("CMakeCache.txt").exists();
    }
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if BUILT_ENDINGS.contains(&ending.as_str())
        || ["CMakeCache.txt", "gmon.sum"].contains(&&*name)
        || name.starts_with("gmon.out")
    {
        return true;
    }
    if ending == "d" && path.with_extension("o").exists() {
        return true;
    }
    let mut head = Vec::new();
    // Opening a named pipe would block. A file that cannot be read is reported when it is sent.
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut head));
    }
    match ending.as_str() {
        // Other languages use this ending for text, which is kept.
        "mod" | "smod" => {
            head.contains(&0)
                || head.starts_with(b"GFORTRAN module")
                || head.starts_with("\u{feff}!mod$".as_bytes())
        }
        "exe" | "dll" => head.starts_with(b"MZ"),
        _ => BUILT_MAGICS.iter().any(|magic| head.starts_with(magic)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(files: &[(&str, &[u8])], include: &[&str], exclude: &[&str]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        let owned = |patterns: &[&str]| {
            patterns.iter().map(|pattern| pattern.to_string()).collect::<Vec<_>>()
        };
        scan(root.path(), &owned(include), &owned(exclude)).unwrap().files.into_keys().collect()
    }

    #[test]
    fn what_a_local_build_left_stays_home() {
        let files: [(&str, &[u8]); 9] = [
            ("k.c", b""),
            ("k.o", b""),
            ("k.d", b"k.o: /laptop/k.c"),
            ("solver", b"\x7fELF"),
            ("grid.mod", b"\x1f\x8b\x08\0"),
            ("channel.mod", b"NEURON {}"),
            ("build/CMakeCache.txt", b""),
            ("build/Makefile", b""),
            (".heatline/runs/x", b""),
        ];
        assert_eq!(sent(&files, &[], &[]), ["channel.mod", "k.c"]);
    }

    #[test]
    fn gitignore_holds_without_git_and_include_overrules_it() {
        let files: [(&str, &[u8]); 5] = [
            (".gitignore", b"data/\r\n*.log\r\n"),
            ("a.log", b""),
            ("data/in.txt", b""),
            ("doc/x", b""),
            ("lib/v.a", b"!<arch>\n"),
        ];
        assert_eq!(sent(&files, &[], &[]), [".gitignore", "doc/x"]);
        assert_eq!(
            sent(&files, &["./data", "*.a"], &["doc"]),
            [".gitignore", "data/in.txt", "lib/v.a"]
        );
    }
}
