//! Little-endian fields. Each read gives nothing at the end of the bytes.

#[derive(Clone, Copy)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub(super) fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    pub(super) fn words(&mut self, count: u64) -> Option<&'a [[u8; 8]]> {
        Some(self.take(count.checked_mul(8)?)?.as_chunks().0)
    }

    pub(super) fn at(mut self, offset: u64) -> Option<Self> {
        self.take(offset).map(|_| self)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    pub(super) fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// Up to the first NUL.
    pub(super) fn text(self) -> String {
        String::from_utf8_lossy(self.0.split(|byte| *byte == 0).next().unwrap_or_default())
            .into_owned()
    }
}
