//! Decompression that a small file cannot turn into a large cost.

use std::io::{BufRead, BufReader, Error, Read, Result};

use flate2::bufread::MultiGzDecoder;

/// Real profiles shrink to a fifth or a fiftieth of their size, and a bomb to a thousandth.
const MOST_GROWTH: u64 = 250;
const ALWAYS_ALLOWED: u64 = 32 << 20;
pub(super) const BOMB: &str = "it unpacks to over 250 times its size, which no profile does";

pub(super) fn is_too_much(unpacked: u64, packed: usize) -> bool {
    unpacked > most(packed)
}

pub(super) fn most(packed: usize) -> u64 {
    ALWAYS_ALLOWED + MOST_GROWTH * packed as u64
}

/// The content of bytes that may be gzipped.
pub(super) fn plain(bytes: &[u8]) -> Box<dyn BufRead + '_> {
    if bytes.starts_with(b"\x1f\x8b") {
        let decoder = MultiGzDecoder::new(bytes);
        Box::new(BufReader::new(Guarded { decoder, packed: bytes.len(), unpacked: 0 }))
    } else {
        Box::new(bytes)
    }
}

/// The start of that content.
pub(super) fn head(bytes: &[u8]) -> Vec<u8> {
    let mut head = Vec::new();
    // The bytes are only a file's start, so they may end anywhere.
    let _ = plain(bytes).take(512).read_to_end(&mut head);
    head
}

struct Guarded<'a> {
    decoder: MultiGzDecoder<&'a [u8]>,
    packed: usize,
    unpacked: u64,
}

impl Read for Guarded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let length = self.decoder.read(buffer)?;
        self.unpacked += length as u64;
        match is_too_much(self.unpacked, self.packed - self.decoder.get_ref().len()) {
            true => Err(Error::other(BOMB)),
            false => Ok(length),
        }
    }
}
