//! Makes a folder on the target hold a set of files, sending only what differs by content.
//!
//! A journal beside the folder lists what was put there. A file is marked as unknown before it is
//! touched, so a sync that is cut anywhere leaves the journal true.

mod scan;

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::PathBuf;

pub use scan::{Scan, relative_name, scan};

use crate::{Error, RemotePath, Shell, Upload, quote};

const UNKNOWN: &str = "?";
const DELETED: &str = "-";
/// Stands between the journal and the list of files. Neither a record nor a name looks like it.
const PRESENT: &str = "/present";

pub struct Source {
    pub content: PathBuf,
    pub hash: String,
    pub executable: bool,
    pub size: u64,
}

impl Source {
    fn stamp(&self) -> String {
        format!("{}{}", self.hash, if self.executable { "x" } else { "" })
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Synced {
    pub sent: Vec<String>,
    pub deleted: usize,
}

/// `watch` is told the bytes sent and the bytes to send, and answers whether to go on.
pub fn sync(
    shell: &Shell,
    folder: &RemotePath,
    journal: &RemotePath,
    files: &BTreeMap<String, Source>,
    watch: &mut dyn FnMut(u64, u64) -> bool,
) -> Result<Synced, Error> {
    let enter =
        format!("journal={}; mkdir -p {1} && cd {1} || exit", journal.quoted(), folder.quoted());
    let (there, records) = read_journal(shell, &enter)?;
    let changed: Vec<(&String, &Source)> =
        files.iter().filter(|(name, source)| there.get(*name) != Some(&source.stamp())).collect();
    let gone: Vec<String> =
        there.keys().filter(|name| !files.contains_key(*name)).cloned().collect();
    if changed.is_empty() && gone.is_empty() {
        return Ok(Synced::default());
    }

    let mut script = format!("{enter}\n");
    if records > 2 * there.len() + 100 {
        let all = print(there.iter().map(|(name, stamp)| (stamp.clone(), name)));
        script += &format!("{all} >\"$journal.new\" && mv \"$journal.new\" \"$journal\" || exit\n");
    }
    for name in &gone {
        let (path, parent) = (quote(&format!("./{name}")), name.rsplit_once('/'));
        let prune = parent.map(|(parent, _)| format!("rmdir -p -- {} 2>/dev/null", quote(parent)));
        script += &format!("rm -f {path}; {}\n", prune.unwrap_or_default());
    }
    let marks = gone
        .iter()
        .map(|name| (DELETED, name))
        .chain(changed.iter().map(|(name, _)| (UNKNOWN, *name)));
    script +=
        &format!("{} >>\"$journal\"", print(marks.map(|(mark, name)| (mark.to_owned(), name))));

    if changed.is_empty() {
        shell.run(&script)?.success(&format!("write to {folder}"))?;
    } else {
        let uploads: Vec<Upload> = (changed.iter())
            .map(|(name, source)| Upload {
                name,
                source: source.content.clone(),
                executable: source.executable,
            })
            .collect();
        let bytes = changed.iter().map(|(_, source)| source.size).sum();
        let stamps = print(changed.iter().map(|(name, source)| (source.stamp(), *name)));
        let note = format!("{enter}\n{stamps} >>\"$journal\"");
        shell.upload_between(&script, folder, &uploads, &note, &mut |sent| watch(sent, bytes))?;
    }
    Ok(Synced {
        sent: changed.into_iter().map(|(name, _)| name.clone()).collect(),
        deleted: gone.len(),
    })
}

/// A command that prints records. The empty one first ends any that a full disk cut short, and the
/// final slash shows that a record is whole.
fn print<'a>(records: impl Iterator<Item = (String, &'a String)>) -> String {
    let records: Vec<String> =
        records.map(|(stamp, name)| quote(&format!("{stamp} {name}/"))).collect();
    format!("printf '%s\\0' '' {}", records.join(" "))
}

/// The stamp of each file on the target, and the journal's length. A file that has vanished, as in
/// a purge of scratch space, is unknown.
fn read_journal(shell: &Shell, enter: &str) -> Result<(BTreeMap<String, String>, usize), Error> {
    let script = format!(
        r#"{enter}
        [[ -e $journal ]] || exit 0
        set -o pipefail
        {{ cat "$journal" && printf '\0{PRESENT}\0' && {{ find . -xtype f -printf '%P\0' 2>/dev/null; :; }}; }} | gzip -1"#
    );
    let packed = shell.run(&script)?.success("read the list of files on the target")?.stdout;
    let mut text = Vec::new();
    if !packed.is_empty() {
        let unpacked = flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut text);
        unpacked.map_err(|cause| {
            Error::Command(format!("cannot read the list of files on the target: {cause}"))
        })?;
    }
    let text = String::from_utf8_lossy(&text);
    let (text, present) = text.split_once(&format!("\0{PRESENT}\0")).unwrap_or_default();
    let present: HashSet<&str> = present.split('\0').collect();
    let (mut there, mut records) = (BTreeMap::new(), 0);
    for (stamp, name) in
        text.split('\0').filter_map(|record| record.strip_suffix('/')?.split_once(' '))
    {
        records += 1;
        match stamp {
            DELETED => there.remove(name),
            _ if present.contains(name) => there.insert(name.to_owned(), stamp.to_owned()),
            _ => there.insert(name.to_owned(), UNKNOWN.to_owned()),
        };
    }
    Ok((there, records))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    struct Site(tempfile::TempDir, Shell);

    impl Site {
        fn new() -> Self {
            Self(tempfile::tempdir().unwrap(), Shell::local().unwrap())
        }

        fn path(&self, name: &str) -> PathBuf {
            self.0.path().join("src").join(name)
        }

        fn sync(&self, files: &[(&str, &str)], go_on: bool) -> Result<Synced, Error> {
            let sources = files.iter().map(|(name, text)| {
                let content = self.0.path().join(text);
                fs::write(&content, text).unwrap();
                (
                    name.to_string(),
                    Source { content, hash: text.to_string(), executable: false, size: 1 },
                )
            });
            let root = RemotePath::new(self.0.path().to_str().unwrap());
            sync(
                &self.1,
                &root.join("src"),
                &root.join("journal"),
                &sources.collect(),
                &mut |_, _| go_on,
            )
        }
    }

    #[test]
    fn only_changes_travel_and_only_our_files_are_deleted() {
        let site = Site::new();
        site.sync(&[("a b\n.c", "one"), ("sub/b.c", "two"), ("old/c.c", "three")], true).unwrap();
        fs::write(site.path("sub/b.o"), "built").unwrap();
        let synced = site.sync(&[("a b\n.c", "one"), ("old", "file")], true).unwrap();
        assert_eq!(synced, Synced { sent: vec!["old".into()], deleted: 2 });
        assert!(
            site.path("sub/b.o").exists()
                && !site.path("sub/b.c").exists()
                && site.path("old").is_file()
        );
        assert_eq!(
            site.sync(&[("a b\n.c", "one"), ("old", "file")], true).unwrap(),
            Synced::default()
        );
    }

    #[test]
    fn a_purged_file_and_one_whose_sync_was_cut_are_sent_again() {
        let site = Site::new();
        site.sync(&[("a", "one"), ("b", "two")], true).unwrap();
        assert!(site.sync(&[("a", "edited"), ("b", "two")], false).is_err());
        fs::remove_file(site.path("b")).unwrap();
        assert_eq!(site.sync(&[("a", "one"), ("b", "two")], true).unwrap().sent, ["a", "b"]);
    }

    #[test]
    fn no_file_changes_unless_the_journal_can_say_so() {
        let site = Site::new();
        site.sync(&[("a", "one")], true).unwrap();
        let journal = site.0.path().join("journal");
        fs::remove_file(&journal).unwrap();
        std::os::unix::fs::symlink("no/such/folder", &journal).unwrap();
        assert!(site.sync(&[("a", "edited")], true).is_err());
        assert_eq!(fs::read(site.path("a")).unwrap(), b"one");
    }

    #[test]
    fn the_journal_stays_short() {
        let site = Site::new();
        for round in 0..70 {
            site.sync(&[("a", &format!("v{round}")), ("b", "same")], true).unwrap();
        }
        assert_eq!(site.sync(&[("a", "v69"), ("b", "same")], true).unwrap(), Synced::default());
        assert!(
            fs::read(site.0.path().join("journal"))
                .unwrap()
                .iter()
                .filter(|byte| **byte == b'/')
                .count()
                < 110
        );
    }
}
