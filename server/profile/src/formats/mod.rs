//! Readers, and the table that recognises their files by content.

mod gprof;

use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{Error, Profile};

/// A profile, and what went into it.
#[derive(Debug)]
pub struct Reading {
    pub profile: Profile,
    pub warnings: Vec<String>,
    /// The files that were read, each with a name under which it reads the same in one folder.
    pub files: Vec<(String, PathBuf)>,
    /// The program that gave the names and lines.
    pub exe: Option<PathBuf>,
    /// Some of the input was damaged and is left out.
    pub partial: bool,
}

struct Format {
    recognises: fn(head: &[u8]) -> bool,
    read: fn(files: Vec<PathBuf>, exe: Option<&Path>) -> Result<Reading, Error>,
}

/// Where a folder holds several formats, the first of these is read.
const FORMATS: [Format; 2] = [
    Format { recognises: gprof::gmon::recognises, read: gprof::read },
    Format { recognises: gprof::text::recognises, read: gprof::text::read },
];

/// A report may follow the program's own output in one file, so a named file is searched further.
const HEAD_OF_NAMED_FILE: u64 = 16 << 20;
const HEAD_IN_FOLDER: u64 = 8 << 10;

/// Reads the profile that some files, or the files in some folders, make up.
pub fn read(paths: &[PathBuf], exe: Option<&Path>) -> Result<Reading, Error> {
    let mut found: Vec<(usize, PathBuf)> = Vec::new();
    let mut empty: Vec<PathBuf> = Vec::new();
    for path in paths {
        let is_folder = path.is_dir();
        let files = if is_folder { files_in(path)? } else { vec![path.clone()] };
        let heads: Vec<_> = files.par_iter().map(|file| recognise(file, is_folder)).collect();
        for (file, head) in files.into_iter().zip(heads) {
            let expected = !is_folder || gprof::is_named_like_gmon(&file);
            match head {
                Ok(Head::Known(format)) => found.push((format, file)),
                _ if !expected => {}
                Ok(Head::Blank) => empty.push(file),
                Ok(Head::Program) => {
                    return Err(Error::file(
                        &file,
                        "this is a program, not a profile; give it with --exe",
                    ));
                }
                Ok(Head::Other) if is_folder => {}
                Ok(Head::Other) => {
                    return Err(Error::file(&file, format!("this is not a profile. {KNOWN}")));
                }
                Err(error) => return Err(error),
            }
        }
    }
    let Some(format) = found.iter().map(|(format, _)| *format).min() else {
        return Err(match (empty.first(), paths.first()) {
            (Some(file), _) => {
                Error::file(file, format!("{EMPTY}; free some space and run the program again"))
            }
            (None, Some(folder)) => {
                Error::file(folder, format!("no profile here. {KNOWN} {}", gprof::WHEN_WRITTEN))
            }
            (None, None) => Error::Input("name a profile's files or folder".to_owned()),
        });
    };
    // The same file may be named twice, by itself and through its folder.
    let mut seen = rustc_hash::FxHashSet::default();
    found.retain(|(other, file)| {
        *other == format
            && (paths.len() == 1
                || seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())))
    });
    let mut reading =
        (FORMATS[format].read)(found.into_iter().map(|(_, file)| file).collect(), exe)?;
    reading.partial |= !empty.is_empty();
    let left_out =
        empty.iter().map(|file| Error::file(file, format!("{EMPTY}; it is left out")).to_string());
    reading.warnings.extend(left_out);
    Ok(reading)
}

const KNOWN: &str = "heatline reads gmon.out and gprof's text report.";
const EMPTY: &str = "the file is empty or cut short, as when the disk fills up";

enum Head {
    Known(usize),
    Blank,
    Program,
    Other,
}

fn recognise(path: &Path, in_folder: bool) -> Result<Head, Error> {
    let mut file = std::fs::File::open(path).map_err(Error::io(path))?;
    let mut head = Vec::new();
    for more in
        if in_folder { &[HEAD_IN_FOLDER][..] } else { &[HEAD_IN_FOLDER, HEAD_OF_NAMED_FILE] }
    {
        file.by_ref().take(*more).read_to_end(&mut head).map_err(Error::io(path))?;
        if head.starts_with(b"\x7fELF") {
            return Ok(Head::Program);
        }
        if let Some(format) = FORMATS.iter().position(|format| (format.recognises)(&head)) {
            return Ok(Head::Known(format));
        }
    }
    Ok(if head.len() < 8 { Head::Blank } else { Head::Other })
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().map_err(Error::io(folder))?;
    let mut files: Vec<PathBuf> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    Ok(files)
}
