//! heatline's own file: the profiles of many ranks, read on the cluster and merged there.
//!
//! It is a line that names the format, and then a [`stored::File`] in postcard's encoding, packed by zstd.

mod join;
mod outline;
mod stored;
#[cfg(test)]
mod tests;
mod thin;

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Format, Reading, files_in, inflate, name_of, only_one, ranks, tau};
use crate::Error;
use crate::symbols::map_file;
pub use outline::{outline, read_outline};

const MARK: &[u8] = b"heatline merged profile ";
pub const MERGED_VERSION: u32 = 1;

pub(super) const FORMAT: Format = Format {
    recognises: |head| head.starts_with(MARK),
    is_named: |name| name.ends_with(".heatline"),
    read: |files, _| {
        let file = only_one(&files)?;
        Ok(Reading { files: vec![(name_of(file).into_owned(), file.clone())], ..read(file)? })
    },
};

fn read(file: &Path) -> Result<Reading, Error> {
    let damaged = || Error::file(file, "the file is damaged or cut short; copy it again");
    let bytes = map_file(file)?;
    let end =
        bytes.iter().take(MARK.len() + 9).position(|byte| *byte == b'\n').ok_or_else(damaged)?;
    let version = bytes[..end]
        .strip_prefix(MARK)
        .and_then(|version| str::from_utf8(version).ok()?.parse::<u32>().ok());
    if version.ok_or_else(damaged)? > MERGED_VERSION {
        return Err(Error::file(file, "it was written by a later heatline; upgrade to read it"));
    }
    let (mut plain, most) = (Vec::new(), inflate::most(bytes.len()));
    let decoder = zstd::Decoder::with_buffer(&bytes[end + 1..]);
    decoder
        .and_then(|decoder| decoder.take(most).read_to_end(&mut plain))
        .map_err(|_| damaged())?;
    if plain.len() as u64 == most {
        return Err(Error::file(file, inflate::BOMB));
    }
    postcard::from_bytes(&plain).ok().and_then(stored::File::into_reading).ok_or_else(damaged)
}

/// Writes every value of every metric. A timeline is left out.
pub fn write_merged(reading: &Reading, path: &Path) -> Result<(), Error> {
    write(&stored::File::of(reading), path, 3)
}

fn write(file: &stored::File, path: &Path, level: i32) -> Result<(), Error> {
    let mut bytes = [MARK, format!("{MERGED_VERSION}\n").as_bytes()].concat();
    let mut pack = || {
        let mut encoder = zstd::Encoder::new(&mut bytes, level)?;
        encoder.include_checksum(true)?;
        std::io::Write::write_all(
            &mut encoder,
            &postcard::to_stdvec(file).map_err(std::io::Error::other)?,
        )?;
        encoder.finish().map(drop)
    };
    pack().and_then(|()| std::fs::write(path, bytes)).map_err(Error::io(path))
}

/// Reads the files that some ranks have written into a folder. `None` if there are none.
pub fn read_ranks(
    folder: &Path,
    ranks: Range<u32>,
    exe: Option<&Path>,
) -> Result<Option<Reading>, Error> {
    // Asking a parallel file system what kind each of 65,536 entries is takes minutes.
    let list = |folder: &Path| {
        let entries = folder.read_dir().map_err(Error::io(folder))?;
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        Ok::<_, Error>(paths)
    };
    let mut files = list(folder)?;
    for of_one_metric in
        files.clone().iter().filter(|path| name_of(path).starts_with(tau::METRIC_FOLDER))
    {
        files.extend(list(of_one_metric)?);
    }
    files.retain(|file| {
        let name = name_of(file);
        let rank = ranks::named_rank(&name).or_else(|| tau::rank_of(&name));
        !name.ends_with(".status") && rank.is_some_and(|rank| ranks.contains(&rank))
    });
    (!files.is_empty()).then(|| super::read(&files, exe)).transpose()
}

/// Makes one file of those in a folder, each of which has other ranks. Above `most_values` in a
/// metric, each rank keeps only its costs in the hottest places.
pub fn merge(parts: &Path, most_values: usize, path: &Path) -> Result<(), Error> {
    let parts: Vec<PathBuf> =
        files_in(parts)?.into_iter().filter(|file| (FORMAT.is_named)(&name_of(file))).collect();
    let mut joiner = join::Joiner::default();
    for part in &parts {
        joiner.add(read(part)?);
    }
    let reading =
        joiner.finish().ok_or_else(|| Error::Input("no rank has written a profile".to_owned()))?;
    write(&thin::stored(reading, most_values)?, path, 12)
}
