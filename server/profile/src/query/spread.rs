//! Values across ranks, or across the threads of one.

use serde::{Deserialize, Serialize};

use crate::model::Combine;

const BINS: usize = 8;

/// A rank, or one of its threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub rank: u32,
    pub thread: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
    /// On a tie, the lowest.
    pub slowest: Member,
    /// How many members lie in each equal part of the range from `min` to `max`.
    pub histogram: [u32; BINS],
}

/// One member's value in each row. Clearing it costs by the rows that were used.
pub(super) struct Tally {
    values: Vec<f64>,
    used: Vec<u32>,
}

impl Tally {
    pub(super) fn new(rows: usize) -> Self {
        Self { values: vec![0.0; rows], used: Vec::new() }
    }

    pub(super) fn add(&mut self, row: u32, value: f64, combine: Combine) {
        let sum = &mut self.values[row as usize];
        if *sum == 0.0 {
            self.used.push(row);
        }
        *sum = combine.apply(*sum, value);
    }

    pub(super) fn drain(&mut self) -> impl Iterator<Item = (usize, f64)> {
        let values = &mut self.values;
        let rows = self.used.drain(..).map(|row| row as usize);
        rows.map(|row| (row, std::mem::take(&mut values[row]))).filter(|(_, value)| *value != 0.0)
    }
}

#[derive(Clone, Copy, Default)]
struct Range {
    members: u32,
    min: f64,
    sum: f64,
    max: f64,
    slowest: Member,
}

impl Range {
    fn absorb(&mut self, later: Self) {
        if later.members == 0 {
            return;
        }
        if self.members == 0 || later.max > self.max {
            (self.max, self.slowest) = (later.max, later.slowest);
        }
        self.min = if self.members == 0 { later.min } else { self.min.min(later.min) };
        (self.members, self.sum) = (self.members + later.members, self.sum + later.sum);
    }
}

/// The first of two passes over the members: each row's range.
pub(super) struct Ranges(Vec<Range>);

impl Ranges {
    pub(super) fn new(rows: usize) -> Self {
        Self(vec![Range::default(); rows])
    }

    pub(super) fn add(&mut self, slowest: Member, tally: &mut Tally) {
        for (row, value) in tally.drain() {
            self.0[row].absorb(Range { members: 1, min: value, sum: value, max: value, slowest });
        }
    }

    pub(super) fn merge(&mut self, later: Self) {
        self.0.iter_mut().zip(later.0).for_each(|(range, later)| range.absorb(later));
    }

    /// A member that never ran a row counts as zero in a sum, and not at all in an extreme.
    pub(super) fn spreads(&self, members: usize, combine: Combine) -> Spreads {
        let spread = |range: &Range| {
            let all = if combine == Combine::Sum { members as u32 } else { range.members };
            let idle = all - range.members;
            let mut spread = Spread {
                min: if idle > 0 { range.min.min(0.0) } else { range.min },
                mean: range.sum / f64::from(all),
                max: range.max,
                slowest: range.slowest,
                histogram: [0; BINS],
            };
            spread.histogram[spread.bin(0.0)] = idle;
            (range.sum > 0.0).then_some(spread)
        };
        Spreads(self.0.iter().map(spread).collect())
    }
}

impl Spread {
    fn bin(&self, value: f64) -> usize {
        let range = self.max - self.min;
        // Sums taken in different orders differ in their last digits.
        let place = if range > 1e-12 * self.max { (value - self.min) / range } else { 1.0 };
        ((place * BINS as f64 + 1e-9) as u32 as usize).min(BINS - 1)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Spreads(Vec<Option<Spread>>);

/// What the second pass counts.
pub(super) type Histograms = Vec<[u32; BINS]>;

impl Spreads {
    pub(super) fn get(&self, row: usize) -> Option<Spread> {
        *self.0.get(row)?
    }

    pub(super) fn select(&self, rows: &[u32]) -> Self {
        Self(rows.iter().map(|row| self.0[*row as usize]).collect())
    }

    pub(super) fn count(&self, histograms: &mut Histograms, tally: &mut Tally) {
        histograms.resize(self.0.len(), [0; BINS]);
        for (row, value) in tally.drain() {
            if let Some(spread) = &self.0[row] {
                histograms[row][spread.bin(value)] += 1;
            }
        }
    }

    pub(super) fn add(&mut self, histograms: Histograms) {
        for (spread, counts) in self.0.iter_mut().zip(histograms) {
            let bins = spread.iter_mut().flat_map(|spread| &mut spread.histogram);
            bins.zip(counts).for_each(|(bin, count)| *bin += count);
        }
    }
}
