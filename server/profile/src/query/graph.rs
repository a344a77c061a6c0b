//! The shape of a profile's call graph, with its cycles opened.
//!
//! Each cycle is opened at the member that is called most from outside. The calls that would close
//! it carry no cost, so recursion is counted once and every path is finite.

use crate::model::{NodeId, Profile};

/// Lists of indices, one list a key.
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    pub(super) fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 1] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let (mut next, mut items) = (starts.clone(), vec![0; starts[keys] as usize]);
        for (key, item) in pairs {
            items[next[key as usize] as usize] = item;
            next[key as usize] += 1;
        }
        Self { starts, items }
    }

    pub(super) fn of(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

pub(super) struct Graph {
    pub outgoing: Lists,
    pub incoming: Lists,
    /// For each call, whether it closes a cycle.
    pub closes_cycle: Vec<bool>,
    /// The calls that close no cycle. All calls into a node come before any call out of it.
    pub downward: Vec<u32>,
}

impl Graph {
    pub(super) fn new(profile: &Profile, weights: &[f64]) -> Self {
        let (nodes, calls) = (profile.nodes.len(), &profile.calls);
        let outgoing = Lists::new(nodes, calls.iter().map(|call| call.caller).zip(0..));
        let incoming = Lists::new(nodes, calls.iter().map(|call| call.callee).zip(0..));
        let callee = |call: u32| Some(calls[call as usize].callee);

        // Kosaraju's algorithm finds the cycles, callers first.
        let (mut finished, mut seen) = (Vec::with_capacity(nodes), vec![false; nodes]);
        (0..nodes as NodeId)
            .for_each(|node| visit(node, &outgoing, callee, &mut seen, &mut finished));
        let (mut cycle_of, mut members) = (vec![NodeId::MAX; nodes], Vec::new());
        let mut order = Vec::with_capacity(nodes);
        let (mut in_cycle, mut ordered) = (vec![false; nodes], vec![false; nodes]);
        for &first in finished.iter().rev() {
            members.clear();
            visit(
                first,
                &incoming,
                |call| Some(calls[call as usize].caller),
                &mut in_cycle,
                &mut members,
            );
            members.iter().for_each(|member| cycle_of[*member as usize] = first);
            let is_inside = |node: NodeId| cycle_of[node as usize] == first;
            let entries = |member: NodeId| {
                let into = incoming
                    .of(member)
                    .iter()
                    .map(|call| (calls[*call as usize], weights[*call as usize]));
                let is_inlined = into.clone().any(|(call, _)| call.inlined);
                let from_outside = into.filter(|(call, _)| !is_inside(call.caller));
                // Weights are never negative, so their bits are in the same order.
                (!is_inlined, from_outside.fold(0.0, |sum, (_, weight)| sum + weight).to_bits())
            };
            if let Some(entry) = members.iter().copied().max_by_key(|member| entries(*member)) {
                let start = order.len();
                visit(
                    entry,
                    &outgoing,
                    |call| callee(call).filter(|node| is_inside(*node)),
                    &mut ordered,
                    &mut order,
                );
                order[start..].reverse();
            }
        }

        let mut position = vec![0; nodes];
        order.iter().zip(0..).for_each(|(node, index): (_, u32)| position[*node as usize] = index);
        let closes_cycle: Vec<bool> = calls
            .iter()
            .map(|call| position[call.callee as usize] <= position[call.caller as usize])
            .collect();
        let all = order.iter().flat_map(|node| outgoing.of(*node)).copied();
        let downward = all.filter(|call| !closes_cycle[*call as usize]).collect();
        Self { outgoing, incoming, closes_cycle, downward }
    }
}

/// Appends the unseen nodes that `start` reaches, each after all that it leads to.
pub(super) fn visit(
    start: NodeId,
    calls: &Lists,
    far_end: impl Fn(u32) -> Option<NodeId>,
    seen: &mut [bool],
    finished: &mut Vec<NodeId>,
) {
    if std::mem::replace(&mut seen[start as usize], true) {
        return;
    }
    let mut stack = vec![(start, calls.of(start).iter())];
    while let Some((node, rest)) = stack.last_mut() {
        match rest.find_map(|call| far_end(*call).filter(|next| !seen[*next as usize])) {
            Some(next) => {
                seen[next as usize] = true;
                stack.push((next, calls.of(next).iter()));
            }
            None => {
                finished.push(*node);
                stack.pop();
            }
        }
    }
}
