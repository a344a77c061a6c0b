//! A metric of which each thread keeps only its hottest places, beside exact sums over all.

use rustc_hash::FxHashMap;

use super::{Activity, Analysis, Spread};

impl Analysis {
    pub fn is_thinned(&self) -> bool {
        self.profile.series[self.scope.metric].whole.is_some()
    }

    /// For each spot, the costliest one that has the same line, function and activity.
    pub(crate) fn places(&self) -> Vec<(u32, Activity)> {
        let (accounts, costs) = (&self.keys.accounts, &self.flow.spot_self);
        let key = |spot: usize| {
            (accounts[spot].line, accounts[spot].function, accounts[spot].activity as u8)
        };
        let mut costliest = FxHashMap::default();
        for spot in 0..accounts.len() {
            let known = costliest.entry(key(spot)).or_insert(spot);
            *known = if costs[spot] > costs[*known] { spot } else { *known };
        }
        (0..accounts.len())
            .map(|spot| (costliest[&key(spot)] as u32, accounts[spot].activity))
            .collect()
    }

    /// A spread that does not account for its row's cost would mislead.
    pub(super) fn forget_partial_spreads(&mut self) {
        if !self.is_thinned() {
            return;
        }
        let is_whole = |spread: &Spread, cost: f64| {
            (spread.mean * f64::from(spread.histogram.iter().sum::<u32>()) - cost).abs()
                <= 0.01 * cost
        };
        for line in &mut self.lines {
            let work = line.costs.own - line.waiting();
            line.spread.take_if(|spread| !is_whole(spread, line.costs.own));
            line.work.take_if(|spread| !is_whole(spread, work));
        }
        for function in &mut self.functions {
            function.spread.take_if(|spread| !is_whole(spread, function.costs.self_cost));
        }
    }
}
