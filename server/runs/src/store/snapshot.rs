//! The sources as a run saw them. Blobs are named by hash, so indexers see no second copy of a file.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use heatline_cluster::sync::Source;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stamp::Stamp;
use super::{RunFolder, Store, create_folder, write_json};
use crate::{Error, Result};

/// A smaller file is hashed each time, which costs little more than looking at it.
const WORTH_REMEMBERING: u64 = 64 << 10;

/// By path in the project: the large files as they were when they were last hashed.
type Hashed = BTreeMap<String, (Stamp, Blob)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Snapshot {
    /// By path in the project.
    pub files: BTreeMap<String, Blob>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blob {
    hash: String,
    pub size: u64,
    executable: bool,
}

impl Snapshot {
    /// The numbers of ranks and threads may have been changed in the configuration.
    pub(crate) fn has_the_code_of(&self, other: &Self) -> bool {
        let is_code = |(name, _): &(&String, &Blob)| *name != crate::CONFIG_FILE;
        self.files.iter().filter(is_code).eq(other.files.iter().filter(is_code))
    }
}

impl Store {
    pub(crate) fn snapshot(&self, files: &BTreeMap<String, PathBuf>) -> Result<Snapshot> {
        create_folder(&self.folder.join("blobs"))?;
        let list = self.folder.join("hashed.json");
        let before: Hashed =
            serde_json::from_slice(&fs::read(&list).unwrap_or_default()).unwrap_or_default();
        let keep = |(name, path): (&String, &PathBuf)| {
            Ok((name.clone(), self.keep(path, before.get(name)).map_err(Error::io("store", path))?))
        };
        let kept: Vec<_> = files.par_iter().map(keep).collect::<Result<_>>()?;
        let hashed = kept
            .iter()
            .filter_map(|(name, (stamp, blob))| Some((name.clone(), ((*stamp)?, blob.clone()))));
        let hashed: Hashed = hashed.collect();
        if hashed != before {
            write_json(&list, &hashed)?;
        }
        Ok(Snapshot { files: kept.into_iter().map(|(name, (_, blob))| (name, blob)).collect() })
    }

    /// With the stamp that the blob holds for, where one is worth remembering and can be trusted.
    fn keep(
        &self,
        path: &Path,
        before: Option<&(Stamp, Blob)>,
    ) -> std::io::Result<(Option<Stamp>, Blob)> {
        // A network file system asks its server anew only for a file that is opened. Windows lets
        // programs put all of a file's times back.
        let file = File::open(path)?;
        let stamp = Stamp::of(&file.metadata()?).filter(|stamp| {
            cfg!(unix) && stamp.size >= WORTH_REMEMBERING && stamp.unsettled_for().is_zero()
        });
        let blob = match before {
            Some((then, blob)) if Some(*then) == stamp => blob.clone(),
            _ => describe(path, &file)?,
        };
        if self.blob_path(&blob).metadata().is_ok_and(|kept| kept.len() == blob.size) {
            return Ok((stamp, blob));
        }
        // The copy is hashed again, since an editor may be saving the file right now.
        let mut draft = tempfile::NamedTempFile::new_in(self.folder.join("blobs"))?;
        std::io::copy(&mut File::open(path)?, draft.as_file_mut())?;
        let blob =
            Blob { executable: blob.executable, ..describe(draft.path(), &draft.reopen()?)? };
        draft.persist(self.blob_path(&blob))?;
        Ok((stamp, blob))
    }

    fn blob_path(&self, blob: &Blob) -> PathBuf {
        // A store can come with a cloned project, and must not name files outside itself.
        self.folder
            .join("blobs")
            .join(blob.hash.replace(|character: char| !character.is_ascii_hexdigit(), "_"))
    }

    pub(crate) fn content(&self, snapshot: &Snapshot, name: &str) -> Option<Vec<u8>> {
        fs::read(self.blob_path(snapshot.files.get(name)?)).ok()
    }

    pub(crate) fn sources(&self, snapshot: &Snapshot) -> BTreeMap<String, Source> {
        let source = |blob: &Blob| Source {
            content: self.blob_path(blob),
            hash: blob.hash.clone(),
            executable: blob.executable,
            size: blob.size,
        };
        snapshot.files.iter().map(|(name, blob)| (name.clone(), source(blob))).collect()
    }

    /// Deletes the blobs that no run names. If a run cannot be read, all are kept.
    pub(super) fn sweep(&self) {
        let snapshots: Result<Vec<Snapshot>> =
            self.ids().iter().map(|id| self.run(id).snapshot()).collect();
        let Ok(snapshots) = snapshots else { return };
        let used: HashSet<PathBuf> = snapshots
            .iter()
            .flat_map(|snapshot| snapshot.files.values())
            .map(|blob| self.blob_path(blob))
            .collect();
        let blobs = self.folder.join("blobs").read_dir().into_iter().flatten().flatten();
        blobs
            .filter(|blob| !used.contains(&blob.path()))
            .for_each(|blob| drop(fs::remove_file(blob.path())));
    }
}

impl RunFolder {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let path = self.path.join("sources.json");
        let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
        serde_json::from_slice(&bytes).map_err(|cause| Error::io("read", &path)(cause.into()))
    }

    pub(crate) fn save_snapshot(&self, snapshot: &Snapshot) -> Result<()> {
        write_json(&self.path.join("sources.json"), snapshot)
    }
}

fn describe(path: &Path, file: &File) -> std::io::Result<Blob> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file)?;
    Ok(Blob {
        hash: hasher.finalize().to_hex()[..32].to_owned(),
        size: hasher.count(),
        executable: is_executable(path, file)?,
    })
}

#[cfg(unix)]
fn is_executable(_: &Path, file: &File) -> std::io::Result<bool> {
    Ok(std::os::unix::fs::PermissionsExt::mode(&file.metadata()?.permissions()) & 0o100 != 0)
}

/// Windows keeps no such mark, so scripts and Linux programs are known by their start.
#[cfg(not(unix))]
fn is_executable(path: &Path, _: &File) -> std::io::Result<bool> {
    let mut head = Vec::new();
    std::io::Read::read_to_end(&mut std::io::Read::take(File::open(path)?, 4), &mut head)?;
    Ok(head.starts_with(b"#!") || head == b"\x7fELF")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_keeps_size_and_date_is_seen() {
        let root = tempfile::tempdir().unwrap();
        let (store, path) = (Store::of(root.path()), root.path().join("mesh"));
        let files = BTreeMap::from([("mesh".to_owned(), path.clone())]);
        for byte in [1, 2] {
            let content = vec![byte; WORTH_REMEMBERING as usize];
            fs::write(&path, &content).unwrap();
            File::options()
                .write(true)
                .open(&path)
                .unwrap()
                .set_modified(std::time::UNIX_EPOCH)
                .unwrap();
            std::thread::sleep(Stamp::of(&path.metadata().unwrap()).unwrap().unsettled_for());
            for _ in 0..2 {
                assert!(
                    store.content(&store.snapshot(&files).unwrap(), "mesh").unwrap() == content
                );
            }
        }
    }
}
