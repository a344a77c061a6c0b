//! The passes over ranks, or over the threads of one, that find how each row is spread.

use rayon::prelude::*;

use super::flow::{Flow, Network};
use super::keys::Activity;
use super::spread::{Histograms, Member, Ranges, Spreads, Tally};
use crate::model::{Combine, Metric, Values};

/// Members are summed in this many runs on any machine, so that rounding is the same on all.
const PARTS: usize = 8;

/// What is compared across members: each line's `own`, each function's `self`, each line's work.
type Rows<T> = [T; 3];

pub(super) struct Passes<'a> {
    pub network: Network<'a>,
    pub metric: &'a Metric,
    pub threads: &'a [&'a Values],
}

pub(super) struct Found {
    pub flow: Flow,
    pub lines: Spreads,
    pub functions: Spreads,
    /// Of each line's `own` without what it spends in MPI and OpenMP.
    pub work: Spreads,
}

/// The ranks, or where there is only one, its threads.
pub(super) fn members<'a>(threads: &'a [&'a Values]) -> Vec<(Member, &'a [&'a Values])> {
    let by_thread = threads.first().map(|first| first.rank) == threads.last().map(|last| last.rank);
    let member = |group: &'a [&'a Values]| {
        (Member { rank: group[0].rank, thread: by_thread.then_some(group[0].thread) }, group)
    };
    let together =
        |a: &&Values, b: &&Values| a.rank == b.rank && (!by_thread || a.thread == b.thread);
    threads.chunk_by(together).map(member).collect()
}

impl Passes<'_> {
    pub(super) fn run(&self) -> Found {
        let (mut members, combine) = (members(self.threads), self.metric.combine);
        let is_estimated = self.metric.estimated && combine == Combine::Sum;
        // The helper threads of a library would make every line look unbalanced.
        let idle: Vec<_> = members
            .extract_if(.., |(member, threads)| {
                member.thread.is_some() && !self.runs_own_code(threads)
            })
            .collect();

        let first_pass = |members: &[(Member, &[&Values])]| {
            let mut counter = Counter::new(self, is_estimated);
            let mut ranges = self.rows().map(Ranges::new);
            for (member, threads) in members {
                let tallies = counter.count(threads);
                ranges
                    .iter_mut()
                    .zip(tallies)
                    .for_each(|(ranges, tally)| ranges.add(*member, tally));
            }
            (counter.flows.map(|(_, sum)| sum), ranges)
        };
        let part = members.len().div_ceil(PARTS).max(1);
        let mut parts: Vec<_> = members.par_chunks(part).map(first_pass).collect();
        let (mut flow, mut ranges) = (first_pass(&idle).0, self.rows().map(Ranges::new));
        for (part, later) in parts.drain(..) {
            flow.iter_mut().zip(part).for_each(|(flow, mut part)| flow.absorb(&mut part));
            ranges.iter_mut().zip(later).for_each(|(ranges, later)| ranges.merge(later));
        }
        let flow = flow.unwrap_or_else(|| match combine {
            Combine::Sum => Flow::measured(self.network, self.threads),
            _ => Flow::extreme(self.network, self.threads, combine),
        });
        if members.len() < 2 {
            let [lines, functions, work] = Default::default();
            return Found { flow, lines, functions, work };
        }

        let mut spreads = ranges.map(|ranges| ranges.spreads(members.len(), combine));
        let second_pass = |members: &[(Member, &[&Values])]| {
            let mut counter = Counter::new(self, is_estimated);
            let mut histograms: Rows<Histograms> = Default::default();
            for (_, threads) in members {
                for (kind, tally) in counter.count(threads).iter_mut().enumerate() {
                    spreads[kind].count(&mut histograms[kind], tally);
                }
            }
            histograms
        };
        let parts: Vec<_> = members.par_chunks(part).map(second_pass).collect();
        for histograms in parts {
            spreads.iter_mut().zip(histograms).for_each(|(spreads, counts)| spreads.add(counts));
        }
        let [lines, functions, work] = spreads;
        Found { flow, lines, functions, work }
    }

    fn rows(&self) -> Rows<usize> {
        let lines = self.network.keys.lines.len();
        [lines, self.network.profile.functions.len(), lines]
    }

    fn runs_own_code(&self, threads: &[&Values]) -> bool {
        let accounts = &self.network.keys.accounts;
        let mut costs = threads.iter().flat_map(|values| &values.costs);
        costs.any(|(spot, _)| accounts[*spot as usize].activity == Activity::Own)
    }
}

/// Adds up one member after another.
struct Counter<'a> {
    passes: &'a Passes<'a>,
    tallies: Rows<Tally>,
    /// In an estimated graph: room for one thread's flow, and the sum so far.
    flows: Option<(Flow, Flow)>,
}

impl<'a> Counter<'a> {
    fn new(passes: &'a Passes<'a>, is_estimated: bool) -> Self {
        let flows = is_estimated.then(|| (Flow::zero(passes.network), Flow::zero(passes.network)));
        Self { passes, tallies: passes.rows().map(Tally::new), flows }
    }

    fn count(&mut self, threads: &[&Values]) -> &mut Rows<Tally> {
        let (network, combine) = (self.passes.network, self.passes.metric.combine);
        let Network { profile, keys, .. } = network;
        let [lines, functions, work] = &mut self.tallies;
        for values in threads {
            if let Some((one, sum)) = &mut self.flows {
                one.estimate(network, values);
                let owned = (0..).zip(&one.line_own).filter(|(_, own)| **own != 0.0);
                owned.for_each(|(line, own)| lines.add(line, *own, combine));
                sum.absorb(one);
            }
            for &(spot, cost) in &values.costs {
                let (spot, account) = (spot as usize, keys.accounts[spot as usize]);
                functions.add(profile.nodes[profile.spots[spot].node as usize], cost, combine);
                if combine != Combine::Sum {
                    lines.add(keys.spot_line[spot], cost, combine);
                    continue;
                }
                if self.flows.is_none() {
                    lines.add(account.line, cost, combine);
                }
                if account.activity.is_work() {
                    work.add(account.line, cost, combine);
                }
            }
        }
        &mut self.tallies
    }
}
