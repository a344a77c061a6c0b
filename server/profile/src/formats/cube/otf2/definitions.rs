//! What the numbers in events stand for: in the whole trace, and on one thread.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::records::{self, Bytes, UNDEFINED};
use crate::formats::cube::anchor::Region;

const MPI: u8 = 4;

pub(super) struct Location {
    pub name: String,
    pub is_gpu: bool,
    group: u64,
}

#[derive(Default)]
pub(super) struct Definitions {
    pub ticks_a_second: u64,
    /// Those that run code, rather than carry counters.
    pub locations: BTreeMap<u64, Location>,
    pub regions: FxHashMap<u64, Region>,
    /// A region, a line in it, and the context above.
    pub contexts: FxHashMap<u64, [u64; 3]>,
    pub lines: FxHashMap<u64, (String, u32)>,
    strings: FxHashMap<u64, String>,
    /// The process that an accelerator belongs to.
    creators: FxHashMap<u64, u64>,
    /// The rank of each process.
    ranks: FxHashMap<u64, u32>,
    groups: FxHashMap<u64, Vec<u32>>,
    communicators: FxHashMap<u64, u64>,
}

impl Definitions {
    pub(super) fn parse(file: &[u8], chunk_size: usize) -> Option<Self> {
        let mut all = Self::default();
        records::each(file, chunk_size, false, |kind, record| all.add(kind, record))?;
        (all.ticks_a_second > 0).then_some(all)
    }

    fn string(&self, id: u64) -> String {
        self.strings.get(&id).cloned().unwrap_or_default()
    }

    /// Later versions add fields at the end of a record, and earlier ones lack them.
    fn add(&mut self, kind: u8, mut record: Bytes) -> Option<()> {
        match kind {
            5 => self.ticks_a_second = record.number()?,
            10 => drop(self.strings.insert(record.number()?, record.text()?)),
            13 => {
                let ([id, _], _, _) = (record.numbers()?, record.byte()?, record.number()?);
                self.creators.extend(
                    record
                        .number()
                        .filter(|creator| *creator != UNDEFINED)
                        .map(|creator| (id, creator)),
                );
            }
            14 => {
                let ([id, name], kind, [_, group]) =
                    (record.numbers()?, record.byte()?, record.numbers()?);
                if kind != 3 {
                    self.locations
                        .insert(id, Location { name: self.string(name), is_gpu: kind == 2, group });
                }
            }
            15 => {
                let ([id, name, _], _, [file, first, last]) =
                    (record.numbers()?, record.byte()?, record.numbers()?);
                let line = |line: u64| u32::try_from(line).ok().filter(|line| *line > 0);
                let (symbol, role, paradigm) = (record.number(), record.byte(), record.byte());
                let region = Region {
                    name: self.string(name),
                    symbol: self.string(symbol.unwrap_or(UNDEFINED)),
                    module: self.string(file),
                    line: line(first),
                    last_line: line(last),
                    role: [(3, "loop"), (4, "code"), (31, "artificial")]
                        .into_iter()
                        .find(|known| Some(known.0) == role)
                        .map_or("", |known| known.1)
                        .to_owned(),
                    paradigm: [
                        (1, "user"),
                        (2, "compiler"),
                        (MPI, "mpi"),
                        (6, "measurement"),
                        (7, "pthread"),
                        (13, "shmem"),
                        (21, "sampling"),
                    ]
                    .into_iter()
                    .find(|known| Some(known.0) == paradigm)
                    .map_or("", |known| known.1)
                    .to_owned(),
                };
                self.regions.insert(id, region);
            }
            18 => {
                let ([id, _], _, count) = (record.numbers()?, record.byte()?, record.number()?);
                let members: Vec<u64> =
                    (0..count).map(|_| record.number()).collect::<Option<_>>()?;
                match (record.byte(), record.byte()) {
                    // All threads that call MPI, by rank.
                    (Some(4), Some(MPI)) => {
                        let ranks = members
                            .iter()
                            .zip(0..)
                            .filter_map(|(id, rank)| Some((self.locations.get(id)?.group, rank)));
                        self.ranks = ranks.collect();
                    }
                    (Some(5), Some(MPI)) => drop(
                        self.groups
                            .insert(id, members.into_iter().map(|rank| rank as u32).collect()),
                    ),
                    _ => {}
                }
            }
            22 => {
                let [id, _, group] = record.numbers()?;
                self.communicators.insert(id, group);
            }
            33 => {
                let [id, file, line] = record.numbers()?;
                self.lines.insert(id, (self.string(file), line as u32));
            }
            34 => drop(self.contexts.insert(record.number()?, record.numbers()?)),
            _ => {}
        }
        Some(())
    }

    pub(super) fn rank(&self, location: &Location) -> u32 {
        let process = *self.creators.get(&location.group).unwrap_or(&location.group);
        self.ranks.get(&process).copied().unwrap_or(process as u32)
    }

    /// The rank in the whole job of a communicator's member.
    pub(super) fn peer(&self, communicator: u64, member: u64) -> Option<u32> {
        self.groups
            .get(self.communicators.get(&communicator)?)?
            .get(usize::try_from(member).ok()?)
            .copied()
    }
}

pub(super) const REGIONS: u8 = 3;
pub(super) const COMMUNICATORS: u8 = 6;
pub(super) const CONTEXTS: u8 = 10;

/// One thread's own numbering and clock.
#[derive(Default)]
pub(super) struct Local {
    ids: FxHashMap<(u8, u64), u64>,
    /// How far the clock was off at some times, in rising order.
    offsets: Vec<(u64, i64)>,
}

impl Local {
    pub(super) fn parse(file: &[u8], chunk_size: usize) -> Option<Self> {
        let mut local = Self::default();
        records::each(file, chunk_size, false, |kind, mut record| {
            if kind == 5 {
                let (table, count, is_sparse) =
                    (record.byte()?, record.number()?, record.byte()? == 1);
                for index in 0..count {
                    let own = if is_sparse { record.number()? } else { index };
                    local.ids.insert((table, own), record.number()?);
                }
            } else if kind == 6 {
                local.offsets.push((record.fixed(8)?, record.number()? as i64));
            }
            Some(())
        })?;
        Some(local)
    }

    pub(super) fn global(&self, table: u8, id: u64) -> u64 {
        *self.ids.get(&(table, id)).unwrap_or(&id)
    }

    /// The offset runs straight between its measurements, and on beyond the first and last.
    pub(super) fn synchronised(&self, time: u64) -> u64 {
        let Some(last_interval) = self.offsets.len().checked_sub(2) else { return time };
        let interval = self.offsets[1..].partition_point(|(end, _)| *end < time).min(last_interval);
        let ((start, first), (end, second)) = (self.offsets[interval], self.offsets[interval + 1]);
        let slope = (second as f64 - first as f64) / end.wrapping_sub(start).max(1) as f64;
        let drift = (slope * time.wrapping_sub(start) as i64 as f64).round() as i64;
        time.wrapping_add_signed(first.wrapping_add(drift))
    }
}
