//! Writing a file with holes for its zeros. Nine tenths of a gmon.out are empty bins.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

const BLOCK: usize = 4096;
const READ_AT_ONCE: u64 = 64 * BLOCK as u64;

/// `buffer` is room that can serve one file after another.
pub(crate) fn write(path: &Path, mut content: impl Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    let (mut file, mut length, mut written) = (File::create(path)?, 0, 0);
    loop {
        buffer.clear();
        if content.by_ref().take(READ_AT_ONCE).read_to_end(buffer)? == 0 {
            return if written < length { file.set_len(length) } else { Ok(()) };
        }
        let mut rest = &buffer[..];
        while !rest.is_empty() {
            let is_empty = |block: &[u8]| block == [0; BLOCK];
            let is_hole = rest.get(..BLOCK).is_some_and(is_empty);
            let alike = rest.chunks(BLOCK).take_while(|block| is_empty(block) == is_hole);
            let (run, later) = rest.split_at(alike.map(<[u8]>::len).sum());
            if !is_hole {
                if written < length {
                    file.seek(SeekFrom::Start(length))?;
                }
                file.write_all(run)?;
                written = length + run.len() as u64;
            }
            (rest, length) = (later, length + run.len() as u64);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, failure_persistence: None, ..Default::default() })]
        #[test]
        fn the_content_is_the_same(runs in prop::collection::vec((0..2u8, 0..60usize, 0..2usize), 0..6)) {
            let run = |&(byte, blocks, more): &(u8, usize, usize)| vec![byte; blocks * super::BLOCK + more];
            let content = runs.iter().map(run).collect::<Vec<_>>().concat();
            let file = tempfile::NamedTempFile::new().unwrap();
            super::write(file.path(), &content[..], &mut vec![1]).unwrap();
            prop_assert!(std::fs::read(file.path()).unwrap() == content);
        }
    }
}
