//! Telling that a file is as it was, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub size: u64,
    inode: u64,
    modified: Duration,
    /// The system sets this at every change, and no program can put it back.
    changed: Duration,
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (
                metadata.ino(),
                Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32),
            )
        };
        #[cfg(not(unix))]
        let (inode, changed) =
            (0, modified.max(metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?));
        Some(Self { size: metadata.len(), inode, modified, changed })
    }

    /// How long a further change could still leave the same stamp, since files' clocks move in ticks.
    pub(super) fn unsettled_for(&self) -> Duration {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2000 } else { 16 });
        (self.changed + tick)
            .saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
    }

    pub(super) fn add_to(&self, hasher: &mut blake3::Hasher) {
        let Self { size, inode, modified, changed } = *self;
        let numbers = [size.into(), inode.into(), modified.as_nanos(), changed.as_nanos()];
        hasher.update(numbers.map(u128::to_le_bytes).as_flattened());
    }
}
