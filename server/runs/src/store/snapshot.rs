//! The sources as a run saw them. Blobs are named by hash, so indexers see no second copy of a file.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use heatline_cluster::sync::Source;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{RunFolder, Store, create_folder, write_json};
use crate::{Error, Result};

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
        let keep = |(name, path): (&String, &PathBuf)| {
            Ok((name.clone(), self.keep(path).map_err(Error::io("store", path))?))
        };
        Ok(Snapshot { files: files.par_iter().map(keep).collect::<Result<_>>()? })
    }

    fn keep(&self, path: &Path) -> std::io::Result<Blob> {
        let describe = |path: &Path| -> std::io::Result<Blob> {
            let file = File::open(path)?;
            let mut hasher = blake3::Hasher::new();
            hasher.update_reader(&file)?;
            Ok(Blob {
                hash: hasher.finalize().to_hex()[..32].to_owned(),
                size: hasher.count(),
                executable: is_executable(path, &file)?,
            })
        };
        let blob = describe(path)?;
        if self.blob_path(&blob).metadata().is_ok_and(|kept| kept.len() == blob.size) {
            return Ok(blob);
        }
        // The copy is hashed again, since an editor may be saving the file right now.
        let mut draft = tempfile::NamedTempFile::new_in(self.folder.join("blobs"))?;
        std::io::copy(&mut File::open(path)?, draft.as_file_mut())?;
        let blob = Blob { executable: blob.executable, ..describe(draft.path())? };
        draft.persist(self.blob_path(&blob))?;
        Ok(blob)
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
