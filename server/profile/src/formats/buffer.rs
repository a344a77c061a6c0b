//! Room for one file after another. For thousands of small files, that is faster than mapping each.

use std::io::Read;
use std::path::Path;

use memmap2::Mmap;

use crate::Error;
use crate::symbols::map_file;

/// A larger file is mapped, so that one that is damaged early on is never read to its end.
const LARGEST_COPIED: u64 = 8 << 20;

#[derive(Default)]
pub(super) struct Buffer {
    copied: Vec<u8>,
    mapped: Option<Mmap>,
}

impl Buffer {
    pub(super) fn load(&mut self, path: &Path) -> Result<&[u8], Error> {
        let mut file = std::fs::File::open(path).map_err(Error::io(path))?;
        if file.metadata().map_err(Error::io(path))?.len() > LARGEST_COPIED {
            return Ok(self.mapped.insert(map_file(path)?));
        }
        self.copied.clear();
        file.read_to_end(&mut self.copied).map_err(Error::io(path))?;
        Ok(&self.copied)
    }
}
