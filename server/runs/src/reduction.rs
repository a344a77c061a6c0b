//! `reduce = "cluster"`: what heatline does on a compute node, and fetching what stayed there.

use std::ops::Range;
use std::path::Path;

use heatline_profile::MERGED_VERSION;
use heatline_protocol::make;
use heatline_protocol::run::{Event, Progress, Run};

use crate::pipeline::{STATUSES, status_line};
use crate::store::{create_folder, is_active};
use crate::{Error, Result, Session};

/// A metric with more costs than this, over all threads, is thinned. They pack into about 2 MB.
const MOST_VALUES: usize = 250_000;

/// Fails unless this heatline writes merged profiles of that version.
pub fn check(version: u32) -> Result<()> {
    let other =
        || Error::Usage(format!("this heatline merges in format {MERGED_VERSION}, not {version}"));
    (version == MERGED_VERSION).then_some(()).ok_or_else(other)
}

fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).map_err(Error::io("write", path))
}

/// Reads some ranks' files in `raw`. Their statuses are written last, and so mark the share as done.
pub fn share(raw: &Path, ranks: Range<u32>, exe: Option<&Path>, parts: &Path) -> Result<()> {
    let part = parts.join(format!("{:010}", ranks.start));
    if let Some(reading) = heatline_profile::read_ranks(raw, ranks.clone(), exe)? {
        heatline_profile::write_merged(&reading, &part.with_extension("heatline"))?;
    }
    write(
        &part.with_extension("status"),
        &ranks.map(|rank| status_line(raw, rank)).collect::<String>(),
    )
}

pub fn merge(parts: &Path, ranks: u32, share: u32, into: &Path) -> Result<()> {
    let statuses = (0..ranks).step_by(share.max(1) as usize).map(|first| {
        std::fs::read_to_string(parts.join(format!("{first:010}.status"))).map_err(|_| {
            Error::Failed(format!(
                "the task for the ranks from {first} on did not finish; `heatline logs` tells why"
            ))
        })
    });
    write(&into.join(STATUSES), &statuses.collect::<Result<String>>()?)?;
    Ok(heatline_profile::merge(parts, MOST_VALUES, &into.join("profile.heatline"))?)
}

impl Session<'_> {
    /// Brings home the raw files of a run that was reduced. Views read those from then on.
    pub fn fetch(&self, id: &str) -> Result<Run> {
        let folder = self.project.store.run(id);
        let mut record = folder.load()?;
        let Some((plan, remote)) = record
            .plan
            .as_ref()
            .zip(record.remote.as_ref())
            .filter(|_| record.is_reduced && !is_active(record.state))
        else {
            return Err(Error::Usage(format!(
                "run {id} has nothing to fetch; only one that was reduced on the cluster leaves its files there"
            )));
        };
        let _alone = folder
            .try_lock()?
            .ok_or_else(|| Error::Failed(format!("run {id} is being fetched already")))?;
        let (login, draft) = (self.log_in(&plan.target)?, folder.raw().with_extension("part"));
        let _ = std::fs::remove_dir_all(&draft);
        create_folder(&draft)?;
        let mut tell = |done| {
            self.user.tell(make!(Event {
                progress: Some(make!(Progress {
                    message: "fetching the raw files".to_owned(),
                    done
                }))
            }));
            true
        };
        let mut download = || -> Result<()> {
            login.shell.download(
                &remote.run.join("profile"),
                &[".".to_owned()],
                &draft,
                &mut tell,
            )?;
            // A purge may have taken some of the files, and the merged profile is then the better one.
            let ranks = |path: &Path| {
                heatline_profile::read(&[path.to_owned()], Some(&folder.executable()))
                    .map(|reading| reading.profile.rank_totals().len())
            };
            let (fetched, merged) =
                (ranks(&draft).unwrap_or(0), ranks(&folder.reduced()).unwrap_or(0));
            if fetched < merged.max(1) {
                return Err(Error::Failed(format!(
                    "only {fetched} of {merged} ranks' files are left in {}, so the merged profile is kept",
                    remote.run
                )));
            }
            let _ = std::fs::remove_dir_all(folder.raw());
            std::fs::rename(&draft, folder.raw()).map_err(Error::io("create", &folder.raw()))
        };
        download().inspect_err(|_| drop(std::fs::remove_dir_all(&draft)))?;
        record.is_reduced = false;
        folder.save(&record)?;
        Ok(record.summary())
    }
}
