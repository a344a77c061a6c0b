//! OTF2's files as records: chunks, and numbers that take only the bytes they need.

/// What is left of a record or of a chunk.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    pub rest: &'a [u8],
    pub is_big_endian: bool,
}

/// The value of a reference to nothing.
pub(super) const UNDEFINED: u64 = u64::MAX;

impl<'a> Bytes<'a> {
    /// Past the mark and the byte order that begin a chunk.
    pub(super) fn of_chunk(chunk: &'a [u8]) -> Option<Self> {
        match chunk {
            [3, order @ (0x42 | 0x23), rest @ ..] => {
                Some(Self { rest, is_big_endian: *order == 0x23 })
            }
            _ => None,
        }
    }

    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    pub(super) fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    pub(super) fn fixed(&mut self, length: usize) -> Option<u64> {
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        let bytes = self.take(length)?.iter();
        Some(if self.is_big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) })
    }

    pub(super) fn number(&mut self) -> Option<u64> {
        match self.byte()? {
            0xff => Some(UNDEFINED),
            length @ ..=8 => self.fixed(length.into()),
            _ => None,
        }
    }

    pub(super) fn numbers<const N: usize>(&mut self) -> Option<[u64; N]> {
        let mut numbers = [0; N];
        numbers.iter_mut().try_for_each(|number| self.number().map(|read| *number = read))?;
        Some(numbers)
    }

    pub(super) fn text(&mut self) -> Option<String> {
        let text = self.take(memchr::memchr(0, self.rest)? + 1)?;
        Some(String::from_utf8_lossy(&text[..text.len() - 1]).into_owned())
    }
}

pub(super) const TIMESTAMP: u8 = 5;

/// Tells each record's kind and content. `None` if the file is damaged or ends too soon.
pub(super) fn each(
    file: &[u8],
    chunk_size: usize,
    are_events: bool,
    mut tell: impl FnMut(u8, Bytes) -> Option<()>,
) -> Option<()> {
    for chunk in file.chunks(chunk_size.max(1)) {
        let mut bytes = Bytes::of_chunk(chunk)?;
        bytes.take(16)?;
        while let Some(kind @ 1..) = bytes.byte() {
            let length = match kind {
                1 | 2 => return Some(()),
                TIMESTAMP if are_events => 8,
                // The events that are one number have no length.
                12 | 13 | 16 | 17 | 20 | 21 | 24 | 28..=30 if are_events => {
                    1 + bytes
                        .rest
                        .first()
                        .filter(|length| **length != 0xff)
                        .map_or(0, |length| usize::from(*length))
                }
                _ => match bytes.byte()? {
                    0xff => usize::try_from(bytes.fixed(8)?).ok()?,
                    length => length.into(),
                },
            };
            tell(kind, Bytes { rest: bytes.take(length)?, ..bytes })?;
        }
    }
    None
}
