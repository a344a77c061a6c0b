//! `.heatline/`: runs, and the sources that they were built from. Any number of processes share it.

mod cache;
mod opening;
mod record;
mod snapshot;
mod stamp;

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use heatline_protocol::make;
use heatline_protocol::run::{Log, Run, State};

use crate::text::slug;
use crate::{Error, Result};
pub(crate) use cache::Cache;
pub use record::is_active;
pub(crate) use record::{Outcome, Record, Remote};
pub(crate) use snapshot::Snapshot;

pub(crate) const STORE_FOLDER: &str = ".heatline";

#[derive(Clone, Debug)]
pub(crate) struct Store {
    folder: PathBuf,
    just_read: opening::JustRead,
}

impl Store {
    pub(crate) fn of(root: &Path) -> Self {
        Self { folder: root.join(STORE_FOLDER), just_read: Default::default() }
    }

    pub(crate) fn run(&self, id: &str) -> RunFolder {
        RunFolder { store: self.clone(), path: self.folder.join("runs").join(id) }
    }

    /// Makes a run's folder. The run exists once its record is saved; until then the returned lock
    /// keeps its sources from being swept away.
    pub(crate) fn begin_run(&self) -> Result<(Record, RunFolder, File)> {
        create_folder(&self.folder.join("runs"))?;
        let ignore = self.folder.join(".gitignore");
        if !ignore.exists() {
            write_whole(&ignore, b"*\n")?;
        }
        let lock = self.lock_file("blobs")?;
        lock.lock_shared().map_err(Error::io("lock", &self.folder))?;
        let now = jiff::ZonedDateTime::now();
        let id = format!("{}-{:04x}", now.strftime("%Y%m%d-%H%M%S"), fastrand::u16(..));
        let folder = self.run(&id);
        fs::create_dir(&folder.path).map_err(Error::io("create", &folder.path))?;
        Ok((Record::new(id, now.timestamp()), folder, lock))
    }

    /// Names this copy of the project on a target, apart from all other copies on all machines.
    pub(crate) fn checkout_name(&self, root: &Path) -> Result<String> {
        let path = self.folder.join("checkout");
        let lock = self.lock_file("checkout")?;
        lock.lock().map_err(Error::io("lock", &path))?;
        if !path.exists() {
            write_whole(&path, format!("{:032x}", fastrand::u128(..)).as_bytes())?;
        }
        let mut seed = fs::read(&path).map_err(Error::io("read", &path))?;
        let root = root.canonicalize().map_err(Error::io("find", root))?;
        seed.extend(root.as_os_str().as_encoded_bytes());
        let name = slug(&root.file_name().unwrap_or_default().to_string_lossy());
        Ok(format!("{name}-{}", &blake3::hash(&seed).to_hex()[..10]))
    }

    pub(crate) fn ids(&self) -> Vec<String> {
        let entries = self.folder.join("runs").read_dir().into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().into_string().ok());
        ids.filter(|id| self.run(id).record_path().exists()).collect()
    }

    pub(crate) fn list(&self) -> Vec<Run> {
        let read = |id: String| match self.run(&id).load() {
            Ok(record) => (Some(record.created), record.summary()),
            Err(error) => {
                (None, make!(Run { id, state: State::Failed, reason: Some(error.to_string()) }))
            }
        };
        let mut runs: Vec<_> = self.ids().into_iter().map(read).collect();
        runs.sort_by_key(|(created, _)| std::cmp::Reverse(*created));
        runs.into_iter().map(|(_, run)| run).collect()
    }

    pub(crate) fn stamp(&self) -> Vec<u8> {
        fs::read(self.folder.join("changed")).unwrap_or_default()
    }

    fn mark_changed(&self) {
        // Editors would only notice a little later.
        let _ = fs::write(self.folder.join("changed"), format!("{:016x}", fastrand::u64(..)));
    }

    pub(crate) fn try_lock(&self, name: &str) -> Result<Option<File>> {
        try_lock(self.lock_file(name)?, &self.folder)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        create_folder(&self.folder.join("locks"))?;
        open_for_append(&self.folder.join("locks").join(name))
    }

    /// Deletes a run, and the sources that no other run was built from.
    pub(crate) fn remove(&self, run: &RunFolder) -> Result<()> {
        fs::remove_file(run.record_path()).map_err(Error::io("remove", &run.path))?;
        self.mark_changed();
        fs::remove_dir_all(&run.path).map_err(Error::io("remove", &run.path))?;
        if let Some(_alone) = self.try_lock("blobs")? {
            self.sweep();
        }
        Ok(())
    }
}

pub(crate) struct RunFolder {
    store: Store,
    pub path: PathBuf,
}

impl RunFolder {
    fn record_path(&self) -> PathBuf {
        self.path.join("run.json")
    }

    pub(crate) fn load(&self) -> Result<Record> {
        let path = self.record_path();
        let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
        Record::parse(&bytes)
            .map_err(|problem| Error::Failed(format!("{} {problem}", path.display())))
    }

    pub(crate) fn save(&self, record: &Record) -> Result<()> {
        write_json(&self.record_path(), record)?;
        self.store.mark_changed();
        Ok(())
    }

    /// Held by the one process that takes the run forward. The system frees it when that dies.
    pub(crate) fn try_lock(&self) -> Result<Option<File>> {
        try_lock(open_for_append(&self.path.join("lock"))?, &self.path)
    }

    pub(crate) fn request_cancel(&self) -> Result<()> {
        open_for_append(&self.path.join("cancel")).map(drop)
    }

    pub(crate) fn is_cancel_requested(&self) -> bool {
        self.path.join("cancel").exists()
    }

    pub(crate) fn log(&self, log: Log) -> PathBuf {
        self.path.join(if log == Log::Build { "build.log" } else { "job.log" })
    }

    pub(crate) fn log_length(&self, log: Log) -> u64 {
        self.log(log).metadata().map_or(0, |metadata| metadata.len())
    }

    pub(crate) fn append_log(&self, log: Log, bytes: &[u8]) -> Result<()> {
        let path = self.log(log);
        open_for_append(&path)?.write_all(bytes).map_err(Error::io("write", &path))
    }

    /// The profiler's own output.
    pub(crate) fn raw(&self) -> PathBuf {
        self.path.join("raw")
    }

    /// What the job has merged of that.
    pub(crate) fn reduced(&self) -> PathBuf {
        self.path.join("reduced")
    }

    /// The one of those two that is read.
    pub(crate) fn profile(&self, record: &Record) -> PathBuf {
        if record.is_reduced { self.reduced() } else { self.raw() }
    }

    /// What the compilers said of loops.
    pub(crate) fn remarks(&self) -> PathBuf {
        self.path.join("remarks.txt")
    }

    pub(crate) fn executable(&self) -> PathBuf {
        self.path.join("executable")
    }
}

fn try_lock(file: File, what: &Path) -> Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", what)(cause)),
    }
}

pub(crate) fn open_for_append(path: &Path) -> Result<File> {
    File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(path)
        .map_err(Error::io("write", path))
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Error::io("create", path))
}

pub(crate) fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write_whole(
        path,
        &serde_json::to_vec_pretty(value)
            .map_err(|cause| Error::io("write", path)(cause.into()))?,
    )
}

/// A reader sees the old content or the new, also after a power cut.
fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_extension(format!("{:08x}", fastrand::u32(..)));
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(Error::io("write", path))
}
