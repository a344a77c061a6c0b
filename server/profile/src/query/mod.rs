//! Questions to a profile: hot lines, hot functions and call trees.

mod flow;
mod graph;
mod keys;
mod rows;
mod spread;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

use rayon::prelude::*;

use crate::model::{Profile, RankValues};
use flow::Flow;
use graph::{Graph, Lists};
use keys::Keys;
pub use rows::{FunctionRow, LineRow, Link};
use spread::Extremes;
pub use spread::Spread;
pub use tree::{Direction, TreeNode};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Costs {
    /// Spent here, the innermost place where code was inlined.
    pub self_cost: f64,
    /// With the code outside the project that is called or inlined here.
    pub own: f64,
    /// With everything below, counting recursion once.
    pub total: f64,
}

/// A profile's costs for all ranks together, or for one.
pub struct Analysis {
    profile: Arc<Profile>,
    graph: Graph,
    flow: Flow,
    /// How often each call was made.
    counts: Vec<u64>,
    /// The part of its callee's cost and calls that each call stands for.
    shares: Vec<f64>,
    /// The part of each node's total that does not lie below another node of the same function.
    outermost: Vec<f64>,
    nodes_of_function: Lists,
    lines: Vec<LineRow>,
    functions: Vec<FunctionRow>,
    /// For each function, its place in `functions`.
    function_rows: Vec<u32>,
    total: f64,
}

/// Ranks are summed in this many runs on any machine, so that rounding is the same on all.
const PARTS: usize = 8;

impl Analysis {
    /// `in_project` is indexed by file. `None` if the profile has no such rank.
    pub fn new(profile: Arc<Profile>, in_project: &[bool], rank: Option<u32>) -> Option<Self> {
        let ranks: &[RankValues] = match rank {
            Some(rank) => {
                std::slice::from_ref(profile.ranks.iter().find(|values| values.rank == rank)?)
            }
            None => &profile.ranks,
        };
        let counts = sum_counts(&profile, ranks);
        // All ranks decide where cycles are opened, so that the ranks add up to the whole.
        let graph = match rank {
            Some(_) => Graph::new(&profile, &sum_counts(&profile, &profile.ranks)),
            None => Graph::new(&profile, &counts),
        };
        let keys = Keys::new(&profile, in_project);
        let parts: Vec<Sums> = ranks
            .par_chunks(ranks.len().div_ceil(PARTS).max(1))
            .map(|ranks| Sums::of(&profile, &graph, &keys, ranks))
            .collect();
        let Sums { flow, lines, functions } = parts.into_iter().reduce(Sums::merge)?;

        let mut analysis = Self {
            shares: shares(&profile, &graph, &flow, &counts),
            nodes_of_function: Lists::new(
                profile.functions.len(),
                profile.nodes.iter().copied().zip(0..),
            ),
            total: flow.node_self.iter().fold(0.0, |sum, cost| sum + cost),
            profile: profile.clone(),
            graph,
            flow,
            counts,
            outermost: Vec::new(),
            lines: Vec::new(),
            functions: Vec::new(),
            function_rows: Vec::new(),
        };
        analysis.list_functions(&functions, ranks);
        analysis.list_lines(&keys, &lines, ranks.len());
        Some(analysis)
    }

    pub fn profile(&self) -> &Arc<Profile> {
        &self.profile
    }

    pub fn total(&self) -> f64 {
        self.total
    }
}

struct Sums {
    flow: Flow,
    lines: Extremes,
    functions: Extremes,
}

impl Sums {
    fn of(profile: &Profile, graph: &Graph, keys: &Keys, ranks: &[RankValues]) -> Self {
        let mut one = Flow::zero(profile, keys);
        let (lines, functions) =
            (Extremes::new(keys.lines.len()), Extremes::new(profile.functions.len()));
        let mut sums = Self { flow: one.clone(), lines, functions };
        for values in ranks {
            one.fill(profile, graph, keys, values);
            sums.lines.add(values.rank, &one.line_own);
            sums.functions.add(values.rank, &one.function_self);
            sums.flow.absorb(&mut one);
        }
        sums
    }

    fn merge(mut self, mut later: Self) -> Self {
        self.flow.absorb(&mut later.flow);
        self.lines.merge(&later.lines);
        self.functions.merge(&later.functions);
        self
    }
}

fn sum_counts(profile: &Profile, ranks: &[RankValues]) -> Vec<u64> {
    let mut sums = vec![0u64; profile.calls.len()];
    for (call, count) in ranks.iter().flat_map(|values| &values.counts) {
        sums[*call as usize] = sums[*call as usize].saturating_add(*count);
    }
    sums
}

fn shares(profile: &Profile, graph: &Graph, flow: &Flow, counts: &[u64]) -> Vec<f64> {
    let mut entries = vec![0.0; profile.nodes.len()];
    let downward =
        graph.downward.iter().map(|call| (*call as usize, &profile.calls[*call as usize]));
    downward
        .clone()
        .for_each(|(index, call)| entries[call.callee as usize] += counts[index] as f64);
    let mut shares = vec![0.0; profile.calls.len()];
    for (index, call) in downward {
        let total = flow.node_total[call.callee as usize];
        shares[index] = match call.inlined {
            true => 1.0,
            false if total > 0.0 => flow.call_total[index] / total,
            false => counts[index] as f64 / entries[call.callee as usize].max(1.0),
        };
    }
    shares
}
