//! The records of one gmon.out, as glibc writes them.

const MAGIC: &[u8] = b"gmon";
const HEADER_LENGTH: usize = 20;
const HISTOGRAM: u8 = 0;
const ARC: u8 = 1;

pub(crate) fn recognises(head: &[u8]) -> bool {
    is_big_endian(head).is_some()
}

/// The version, always 1, shows the byte order.
fn is_big_endian(bytes: &[u8]) -> Option<bool> {
    match bytes.strip_prefix(MAGIC)?.first_chunk()? {
        [1, 0, 0, 0] => Some(false),
        [0, 0, 0, 1] => Some(true),
        _ => None,
    }
}

/// The stretch of code that was sampled, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub low: u64,
    pub high: u64,
    pub bins: u32,
    pub rate: u32,
}

impl Range {
    /// A call of a shared library that was built with `-pg` ends outside.
    pub(super) fn contains(&self, address: u64) -> bool {
        (self.low..self.high).contains(&address)
    }

    /// The first address of a bin. glibc fills bin `((pc - low) / 2 * scale) >> 16`, with a scale
    /// that it rounds in single precision, so bins are not quite evenly spaced.
    pub(super) fn bin_start(&self, bin: u32) -> u64 {
        let (bytes, span) = (2 * u64::from(self.bins), self.high - self.low);
        let scale =
            if bytes < span { (bytes as f32 / span as f32 * 65536.0) as u64 } else { 65536 };
        self.low.saturating_add(2 * (u64::from(bin) << 16).div_ceil(scale.max(1)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Arc {
    /// The return address, rounded down to twice the size of a pointer.
    pub from: u64,
    /// An address in the callee, just after its call of mcount.
    pub to: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Gmon {
    pub range: Range,
    /// The bins that have samples.
    pub samples: Vec<(u32, u16)>,
    pub arcs: Vec<(Arc, u32)>,
    /// The file ends, or turns to garbage, within the call counts.
    pub arcs_cut: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Problem {
    /// The file ends within the samples.
    Cut,
    /// With this byte order and pointer width, the file makes no sense.
    OtherMachine,
}

pub(super) fn range(bytes: &[u8], big_endian: bool, pointer: usize) -> Result<Range, Problem> {
    Input::after_header(bytes, big_endian)?.range(pointer)
}

/// The file does not state the width of a pointer; the program does.
pub(super) fn parse(bytes: &[u8], big_endian: bool, pointer: usize) -> Result<Gmon, Problem> {
    let mut input = Input::after_header(bytes, big_endian)?;
    let range = input.range(pointer)?;
    let mut samples = Vec::new();
    let mut add = |input: &mut Input| -> Option<()> {
        let counts = input.take(2 * range.bins as usize)?;
        // Nearly all bins are empty, and a block is tested much faster than its bins.
        const BLOCK: usize = 32;
        for (block, bytes) in
            counts.chunks(2 * BLOCK).enumerate().filter(|(_, bytes)| *bytes != [0; 2 * BLOCK])
        {
            for (index, count) in
                bytes.as_chunks::<2>().0.iter().enumerate().filter(|(_, count)| **count != [0; 2])
            {
                let count = if big_endian {
                    u16::from_be_bytes(*count)
                } else {
                    u16::from_le_bytes(*count)
                };
                samples.push(((block * BLOCK + index) as u32, count));
            }
        }
        Some(())
    };
    add(&mut input).ok_or(Problem::Cut)?;

    let mut arcs = Vec::with_capacity(input.rest.len() / (2 * pointer + 5));
    let mut record = |input: &mut Input| -> Option<()> {
        if input.rest[0] == HISTOGRAM {
            return (input.range(pointer).ok()? == range).then(|| add(input))?;
        }
        (input.take(1)? == [ARC]).then_some(())?;
        let arc = Arc { from: input.number(pointer)?, to: input.number(pointer)? };
        arcs.push((arc, input.number(4)? as u32));
        Some(())
    };
    let mut arcs_cut = false;
    while !input.rest.is_empty() && !arcs_cut {
        arcs_cut = record(&mut input).is_none();
    }
    Ok(Gmon { range, samples, arcs, arcs_cut })
}

struct Input<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> Input<'a> {
    fn after_header(bytes: &'a [u8], big_endian: bool) -> Result<Self, Problem> {
        if is_big_endian(bytes) != Some(big_endian) {
            return Err(Problem::OtherMachine);
        }
        Ok(Self { rest: bytes.get(HEADER_LENGTH..).ok_or(Problem::Cut)?, big_endian })
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    fn number(&mut self, width: usize) -> Option<u64> {
        Some(match (self.take(width)?, self.big_endian) {
            (&[a, b, c, d], true) => u32::from_be_bytes([a, b, c, d]).into(),
            (&[a, b, c, d], false) => u32::from_le_bytes([a, b, c, d]).into(),
            (bytes, true) => u64::from_be_bytes(bytes.try_into().ok()?),
            (bytes, false) => u64::from_le_bytes(bytes.try_into().ok()?),
        })
    }

    fn range(&mut self, pointer: usize) -> Result<Range, Problem> {
        let mut fields = || {
            let tag = self.take(1)?[0];
            let (low, high) = (self.number(pointer)?, self.number(pointer)?);
            let (bins, rate) = (self.number(4)? as u32, self.number(4)? as u32);
            Some((tag, Range { low, high, bins, rate }, self.take(16)?))
        };
        let (tag, range, unit) = fields().ok_or(Problem::Cut)?;
        let sound = tag == HISTOGRAM
            && range.low < range.high
            && range.rate > 0
            && unit.starts_with(b"seconds");
        if sound { Ok(range) } else { Err(Problem::OtherMachine) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn write(gmon: &Gmon, big_endian: bool, pointer: usize) -> Vec<u8> {
        let number = |value: u64, width: usize| match big_endian {
            true => value.to_be_bytes()[8 - width..].to_vec(),
            false => value.to_le_bytes()[..width].to_vec(),
        };
        let Range { low, high, bins, rate } = gmon.range;
        let mut bytes = [MAGIC.to_vec(), number(1, 4), vec![0; 12], vec![HISTOGRAM]].concat();
        bytes.extend(
            [
                number(low, pointer),
                number(high, pointer),
                number(bins.into(), 4),
                number(rate.into(), 4),
            ]
            .concat(),
        );
        bytes.extend(b"seconds\0\0\0\0\0\0\0\0s");
        for bin in 0..bins {
            bytes.extend(number(
                gmon.samples
                    .iter()
                    .find(|sample| sample.0 == bin)
                    .map_or(0, |sample| sample.1.into()),
                2,
            ));
        }
        for (arc, count) in &gmon.arcs {
            bytes.extend(
                [
                    vec![ARC],
                    number(arc.from, pointer),
                    number(arc.to, pointer),
                    number((*count).into(), 4),
                ]
                .concat(),
            );
        }
        bytes
    }

    prop_compose! {
        fn any_gmon()(
            samples in prop::collection::btree_map(0..100u32, 1..=u16::MAX, 0..20),
            arcs in prop::collection::vec((0..400u64, 0..400u64, any::<u32>()), 0..9),
        ) -> Gmon {
            Gmon {
                range: Range { low: 0x1000, high: 0x1190, bins: 100, rate: 100 },
                samples: samples.into_iter().collect(),
                arcs: arcs.into_iter().map(|(from, to, count)| (Arc { from, to }, count)).collect(),
                arcs_cut: false,
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_byte_order_and_width_reads_back(gmon in any_gmon(), big_endian: bool, wide: bool) {
            let pointer = if wide { 8 } else { 4 };
            let bytes = write(&gmon, big_endian, pointer);
            prop_assert_eq!(parse(&bytes, !big_endian, pointer), Err(Problem::OtherMachine));
            prop_assert_eq!(parse(&bytes, big_endian, 12 - pointer), Err(Problem::OtherMachine));
            prop_assert_eq!(parse(&bytes, big_endian, pointer), Ok(gmon));
        }

        #[test]
        fn a_cut_file_keeps_all_its_samples_or_is_refused(gmon in any_gmon(), cut: prop::sample::Index) {
            let bytes = write(&gmon, false, 8);
            let bytes = &bytes[..8 + cut.index(bytes.len() - 8)];
            match parse(bytes, false, 8) {
                Ok(read) => prop_assert!(read.samples == gmon.samples && gmon.arcs.starts_with(&read.arcs)),
                Err(problem) => prop_assert_eq!(problem, Problem::Cut),
            }
        }

        #[test]
        fn bins_invert_the_formula_that_filled_them(span in 100..9_000_000u64, offset: prop::sample::Index) {
            let range = Range { low: 0x400000, high: 0x400000 + span, bins: (span / 4 + 2) as u32, rate: 100 };
            let pc = range.low + offset.index(span as usize) as u64;
            let scale = ((2 * range.bins) as f32 / span as f32 * 65536.0) as u64;
            let bin = (((pc - range.low) / 2 * scale) >> 16) as u32;
            prop_assert!((range.bin_start(bin)..range.bin_start(bin + 1)).contains(&pc));
        }
    }
}
