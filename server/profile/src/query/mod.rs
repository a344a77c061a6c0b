//! Questions to a profile: hot lines, hot functions, call trees and the balance of ranks.

mod flow;
mod graph;
mod keys;
mod members;
mod ranks;
mod rows;
mod spread;
mod stacks;
#[cfg(test)]
mod tests;
mod thinned;
mod timeline;
mod tree;

use std::sync::Arc;

use crate::Error;
use crate::model::{Combine, Metric, Profile, Values};
use flow::{Flow, Network, call_weights};
use graph::{Graph, Lists};
pub use keys::Activity;
use keys::Keys;
use members::{Found, Passes};
pub use ranks::{Band, Split};
pub use rows::{FunctionRow, LineRow, Link};
pub use spread::{Member, Spread};
pub use stacks::Frame;
pub use timeline::{Context, Contexts, Steps, messages};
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

/// The part of a profile that is looked at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope {
    /// An index into [`Profile::metrics`].
    pub metric: usize,
    pub rank: Option<u32>,
    /// With no rank: this thread of every rank.
    pub thread: Option<u32>,
    /// Seconds on the timeline, for a metric that is on it.
    pub range: Option<(f64, f64)>,
}

/// A profile's costs in one scope.
pub struct Analysis {
    profile: Arc<Profile>,
    scope: Scope,
    /// The values of a range, in place of the metric's own.
    ranged: Option<Vec<Values>>,
    graph: Graph,
    keys: Keys,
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

impl Analysis {
    /// `in_project` is indexed by file. A rank or thread that does not exist has no costs.
    pub fn new(profile: Arc<Profile>, in_project: &[bool], scope: Scope) -> Result<Self, Error> {
        let series = &profile.series[scope.metric];
        let ranged = scope.range.zip(profile.trace.as_ref());
        let ranged = ranged.map(|(range, trace)| {
            trace.values(&series.metric.name, range, &profile.spots, &profile.calls)
        });
        let metric = &Metric {
            estimated: series.metric.estimated && ranged.is_none(),
            ..series.metric.clone()
        };
        let all = series.values().map_err(|problem| {
            Error::Input(format!("cannot read the metric {}: {problem}", metric.name))
        })?;
        let all = ranged.as_deref().unwrap_or(all);
        let threads = within(all, scope);
        let whole = series.whole.as_ref();
        // All threads decide where cycles are opened, so that they add up to the whole.
        let weights = call_weights(
            &profile,
            &whole.map_or_else(|| all.iter().collect(), |whole| vec![whole]),
        );
        let graph = Graph::new(&profile, &weights);
        let keys = Keys::new(&profile, in_project, &graph, &weights);
        let network = Network { profile: &profile, graph: &graph, keys: &keys };
        let Found { flow, lines, functions, work } =
            Passes { network, metric, threads: &threads }.run();

        let (flow, threads) = match whole.filter(|_| scope.rank.is_none() && scope.thread.is_none())
        {
            Some(whole) => (Passes { network, metric, threads: &[whole] }.run().flow, vec![whole]),
            None => (flow, threads),
        };

        let counts = sum_counts(&profile, &threads);
        let mut analysis = Self {
            shares: shares(network, metric, &flow, &counts),
            nodes_of_function: Lists::new(
                profile.functions.len(),
                profile.nodes.iter().copied().zip(0..),
            ),
            total: match metric.combine {
                Combine::Sum => flow.node_self.iter().fold(0.0, |sum, cost| sum + cost),
                _ => flow.function_self.iter().fold(0.0, |most, cost| cost.max(most)),
            },
            profile: profile.clone(),
            scope,
            ranged: None,
            graph,
            keys,
            flow,
            counts,
            outermost: Vec::new(),
            lines: Vec::new(),
            functions: Vec::new(),
            function_rows: Vec::new(),
        };
        analysis.list_functions(&functions, &threads);
        analysis.list_lines(&lines, &work);
        analysis.forget_partial_spreads();
        Ok(Self { ranged, ..analysis })
    }

    pub fn profile(&self) -> &Arc<Profile> {
        &self.profile
    }

    pub fn metric(&self) -> &Metric {
        &self.profile.series[self.scope.metric].metric
    }

    pub fn is_estimated(&self) -> bool {
        self.metric().estimated && self.scope.range.is_none()
    }

    /// Of a metric that is no sum, the largest function's value.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The rank and thread of everything that this metric was measured on, in rising order.
    pub fn locations(&self) -> Vec<(u32, u32)> {
        let all = self.threads(Scope { rank: None, thread: None, ..self.scope });
        let mut locations: Vec<_> = all.iter().map(|values| (values.rank, values.thread)).collect();
        locations.dedup();
        locations
    }

    fn threads(&self, scope: Scope) -> Vec<&Values> {
        let whole = || self.profile.series[scope.metric].values().unwrap_or_default();
        within(self.ranged.as_deref().unwrap_or_else(whole), scope)
    }
}

fn within(all: &[Values], scope: Scope) -> Vec<&Values> {
    let is_within = |values: &&Values| {
        scope.rank.is_none_or(|rank| rank == values.rank)
            && scope.thread.is_none_or(|thread| thread == values.thread)
    };
    all.iter().filter(is_within).collect()
}

fn sum_counts(profile: &Profile, threads: &[&Values]) -> Vec<u64> {
    let mut sums = vec![0u64; profile.calls.len()];
    for (call, count) in threads.iter().flat_map(|values| &values.counts) {
        sums[*call as usize] = sums[*call as usize].saturating_add(*count);
    }
    sums
}

fn shares(
    Network { profile, graph, .. }: Network,
    metric: &Metric,
    flow: &Flow,
    counts: &[u64],
) -> Vec<f64> {
    let mut entries = vec![0.0; profile.nodes.len()];
    let downward =
        graph.downward.iter().map(|call| (*call as usize, &profile.calls[*call as usize]));
    downward
        .clone()
        .for_each(|(index, call)| entries[call.callee as usize] += counts[index] as f64);
    let mut shares = vec![0.0; profile.calls.len()];
    for (index, call) in downward {
        let total = flow.node_total[call.callee as usize];
        shares[index] = match call.inlined || !metric.estimated {
            true => 1.0,
            false if total > 0.0 => flow.call_total[index] / total,
            false => counts[index] as f64 / entries[call.callee as usize].max(1.0),
        };
    }
    shares
}
