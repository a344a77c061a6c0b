//! One metric's values: a row for each call path that has any, and a column for each thread.

use std::io::Read;
use std::ops::Range;

use rayon::prelude::*;

use super::anchor::{Anchor, Metric};
use super::archive::{Archive, Member};
use crate::formats::inflate;

pub(super) enum Problem {
    Formula,
    Compound,
    Damaged(String),
}

#[derive(Clone, Copy)]
enum Number {
    Signed(usize),
    Unsigned(usize),
    Float,
    /// A count, a minimum, a maximum, a sum and a sum of squares.
    Statistics,
}

impl Number {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "FLOAT" | "DOUBLE" | "MINDOUBLE" | "MAXDOUBLE" => Self::Float,
            // A counter that has wrapped is a little below zero, not near 2^64.
            "INTEGER" | "UINT64" => Self::Signed(8),
            "TAU_ATOMIC" => Self::Statistics,
            _ => {
                let bits = name.trim_start_matches('U').strip_prefix("INT")?.parse().ok();
                let bytes = bits.filter(|bits: &usize| [8, 16, 32, 64].contains(bits))? / 8;
                if name.starts_with('U') { Self::Unsigned(bytes) } else { Self::Signed(bytes) }
            }
        })
    }

    fn width(self) -> usize {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => width,
            Self::Float => 8,
            Self::Statistics => 36,
        }
    }

    fn read(self, bytes: &[u8], is_big_endian: bool) -> f64 {
        match self {
            Self::Unsigned(_) => unsigned(bytes, is_big_endian) as f64,
            Self::Signed(width) => {
                let unused = 64 - 8 * width;
                ((unsigned(bytes, is_big_endian) << unused) as i64 >> unused) as f64
            }
            Self::Float => f64::from_bits(unsigned(bytes, is_big_endian)),
            Self::Statistics => Self::Float.read(&bytes[20..28], is_big_endian),
        }
    }
}

fn unsigned(bytes: &[u8], is_big_endian: bool) -> u64 {
    let mut word = [0; 8];
    if is_big_endian {
        word[8 - bytes.len()..].copy_from_slice(bytes);
        u64::from_be_bytes(word)
    } else {
        word[..bytes.len()].copy_from_slice(bytes);
        u64::from_le_bytes(word)
    }
}

#[derive(Clone)]
pub(super) struct Matrix {
    number: Number,
    is_inclusive: bool,
    /// A minimum of no visits is stored as the largest number.
    is_extreme: bool,
    /// The index and the data. Absent where all values are zero.
    members: Option<(Member, Member)>,
}

/// Where the rows lie in the data.
struct Layout {
    is_big_endian: bool,
    is_compressed: bool,
    /// Each with its position in the order of call paths that the metric is stored in.
    rows: Vec<(usize, Range<usize>)>,
}

impl Matrix {
    /// Checks the sizes, and reads no value yet.
    pub(super) fn open(
        archive: &Archive,
        anchor: &Anchor,
        metric: &Metric,
    ) -> Result<Self, Problem> {
        if metric.storage.contains("DERIVED") {
            return Err(Problem::Formula);
        }
        let [index, data] =
            ["index", "data"].map(|part| archive.member(&format!("{}.{part}", metric.id)));
        if index.is_some() != data.is_some() && index.as_ref().is_none_or(|index| index.len() > 22)
            || data.is_none() && archive.is_cut
        {
            return Err(Problem::Damaged("its values are missing".to_owned()));
        }
        let is_extreme = metric.value_type.starts_with('M');
        let mut matrix = Self {
            number: Number::named(&metric.value_type).ok_or(Problem::Compound)?,
            is_inclusive: metric.storage == "INCLUSIVE" && !is_extreme,
            is_extreme,
            members: index.zip(data),
        };
        if matrix.layout(anchor).map_err(Problem::Damaged)?.rows.is_empty() {
            matrix.members = None;
        }
        Ok(matrix)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_none()
    }

    fn layout(&self, anchor: &Anchor) -> Result<Layout, String> {
        let Some((index, data)) = &self.members else {
            return Ok(Layout { is_big_endian: false, is_compressed: false, rows: Vec::new() });
        };
        let (is_big_endian, positions) =
            positions(index, anchor.paths.len()).ok_or("its index is wrong")?;
        let length = self.number.width() * anchor.locations.len();
        let is_compressed = data.starts_with(b"ZCUBEX.DATA");
        let ranges = if positions.is_empty() {
            Some(Vec::new())
        } else if is_compressed {
            blocks(data, positions.len(), is_big_endian)
        } else {
            let start = |row: usize| b"CUBEX.DATA".len() + row * length;
            let fits = data.starts_with(b"CUBEX.DATA") && start(positions.len()) <= data.len();
            fits.then(|| (0..positions.len()).map(|row| start(row)..start(row + 1)).collect())
        };
        let ranges = ranges.ok_or("it has fewer values than it announces")?;
        Ok(Layout {
            is_big_endian,
            is_compressed,
            rows: positions.into_iter().zip(ranges).collect(),
        })
    }

    /// For each thread, the call paths and values that are not zero, without what lies
    /// below the path. `entry` makes an item of the two.
    pub(super) fn exclusive<T: Send>(
        &self,
        anchor: &Anchor,
        entry: impl Fn(usize, f64) -> T + Sync,
    ) -> Result<Vec<Vec<T>>, String> {
        /// Enough for the processor to read ahead in a row, and few enough to keep all their lists' ends at hand.
        const COLUMNS_AT_ONCE: usize = 256;
        let mut lists: Vec<Vec<T>> = anchor.locations.iter().map(|_| Vec::new()).collect();
        let Some((_, data)) = &self.members else { return Ok(lists) };
        let layout = self.layout(anchor)?;
        let order =
            if self.is_inclusive { by_families(anchor) } else { (0..anchor.paths.len()).collect() };
        let mut stored = vec![None; anchor.paths.len()];
        layout
            .rows
            .iter()
            .for_each(|(position, range)| stored[order[*position]] = Some(&data[range.clone()]));

        // A compressed row can only be unpacked whole.
        let at_once = if layout.is_compressed { lists.len() } else { COLUMNS_AT_ONCE };
        let (width, columns) = (self.number.width(), lists.len());
        lists.par_chunks_mut(at_once).enumerate().try_for_each(|(chunk, lists)| {
            if !layout.is_compressed {
                lists.iter_mut().for_each(|list| list.reserve_exact(layout.rows.len()));
            }
            let (mut plain, mut sums, mut told) = (Vec::new(), Vec::new(), 0);
            for (path, call_path) in anchor.paths.iter().enumerate() {
                let children = call_path.children.iter().filter(|_| self.is_inclusive);
                sums.clear();
                for (part, sign) in
                    [(path, 1.0)].into_iter().chain(children.map(|child| (*child, -1.0)))
                {
                    let Some(mut row) = stored[part] else { continue };
                    if layout.is_compressed {
                        row = unpack(row, width * columns, &mut plain)?;
                    }
                    sums.resize(lists.len(), (0.0, 0.0));
                    self.add(
                        &mut sums,
                        sign,
                        &row[chunk * at_once * width..],
                        layout.is_big_endian,
                    );
                }
                for (list, &(sum, size)) in lists.iter_mut().zip(&sums) {
                    let is_rounding = sum.abs() <= 1e-15 * size;
                    if !(is_rounding && size.is_finite() || self.is_extreme && size > 1e300) {
                        list.push(entry(path, sum));
                        told += width as u64;
                    }
                }
                if inflate::is_too_much(told, data.len()) {
                    return Err(inflate::BOMB.to_owned());
                }
            }
            lists.iter_mut().for_each(Vec::shrink_to_fit);
            Ok(())
        })?;
        Ok(lists)
    }

    /// With each sum goes the size of its largest term.
    fn add(&self, sums: &mut [(f64, f64)], sign: f64, row: &[u8], is_big_endian: bool) {
        let add = |((sum, size), value): (&mut (f64, f64), f64)| {
            (*sum, *size) =
                (*sum + sign * value, if value.abs() > *size { value.abs() } else { *size });
        };
        let (sums, words) = (sums.iter_mut(), row.as_chunks().0.iter().copied());
        // The two kinds that Score-P writes get loops that the compiler can vectorise.
        match (self.number, is_big_endian) {
            (Number::Float, false) => sums.zip(words.map(f64::from_le_bytes)).for_each(add),
            (Number::Signed(8), false) => {
                sums.zip(words.map(|word| i64::from_le_bytes(word) as f64)).for_each(add)
            }
            (number, _) => {
                let values = row.chunks_exact(number.width());
                sums.zip(values.map(|bytes| number.read(bytes, is_big_endian))).for_each(add)
            }
        }
    }
}

fn unpack<'a>(row: &[u8], length: usize, plain: &'a mut Vec<u8>) -> Result<&'a [u8], String> {
    plain.clear();
    match flate2::read::ZlibDecoder::new(row).take(length as u64 + 1).read_to_end(plain) {
        Ok(unpacked) if unpacked == length => Ok(plain),
        _ => Err("a compressed row does not unpack to its size".to_owned()),
    }
}

/// The byte order, and the position of each row's call path.
fn positions(index: &[u8], paths: usize) -> Option<(bool, Vec<usize>)> {
    let (header, list) = index.strip_prefix(b"CUBEX.INDEX")?.split_at_checked(7)?;
    let is_big_endian =
        [false, true].into_iter().find(|order| unsigned(&header[..4], *order) == 1)?;
    let mut numbers = list.chunks_exact(4).map(|bytes| unsigned(bytes, is_big_endian) as usize);
    let positions: Vec<usize> = match header[6] {
        1 => {
            let count = numbers.next().filter(|count| *count <= numbers.len().min(paths))?;
            numbers.take(count).collect()
        }
        3 => (0..paths).collect(),
        _ => return None,
    };
    positions.iter().all(|position| *position < paths).then_some((is_big_endian, positions))
}

/// Score-P writes the blocks in any order, so each is found by its offset.
fn blocks(data: &[u8], rows: usize, is_big_endian: bool) -> Option<Vec<Range<usize>>> {
    let number = |at: usize| usize::try_from(unsigned(data.get(at..at + 8)?, is_big_endian)).ok();
    let table = b"ZCUBEX.DATA".len() + 8;
    let first =
        number(table - 8).filter(|count| *count >= rows)?.checked_mul(24)?.checked_add(table)?;
    // Blocks that overlap could make a small file unpack without end.
    let mut room = data.len().checked_sub(first)?;
    let block = |row: usize| {
        let (offset, size) = (number(table + 24 * row + 8)?, number(table + 24 * row + 16)?);
        room = room.checked_sub(size)?;
        let start = first.checked_add(offset)?;
        Some(start..start.checked_add(size).filter(|end| *end <= data.len())?)
    };
    (0..rows).map(block).collect()
}

/// Each root, and then for each path below it in pre-order all its children. That is not breadth-first.
fn by_families(anchor: &Anchor) -> Vec<usize> {
    let family = |(index, path): (usize, &super::anchor::CallPath)| {
        path.parent.is_none().then_some(index).into_iter().chain(path.children.clone())
    };
    anchor.paths.iter().enumerate().flat_map(family).collect()
}
