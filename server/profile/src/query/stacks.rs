//! A profile as whole stacks, which is how other tools want it.

use super::Analysis;
use super::graph::Lists;
use crate::model::{FileId, FunctionId, NodeId};

/// A function, at the line that it runs or calls from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: FunctionId,
    pub site: Option<(FileId, u32)>,
}

/// An estimated graph can have more paths than any file could hold. Below this share of the whole,
/// a call's cost stays with the function that is called.
const THINNEST: f64 = 1e-5;

impl Analysis {
    /// Tells each stack from its root, depth first, with the cost at its end. They add up to the total.
    pub fn stacks(&self, mut tell: impl FnMut(&[Frame], f64)) {
        let (profile, graph) = (&*self.profile, &self.graph);
        let spots =
            Lists::new(profile.nodes.len(), profile.spots.iter().map(|spot| spot.node).zip(0..));
        let thinnest = if self.is_estimated() { THINNEST * self.total } else { f64::NEG_INFINITY };
        let root = |node: NodeId| {
            let called: f64 =
                graph.incoming.of(node).iter().map(|call| self.shares[*call as usize]).sum();
            (called < 1.0 - 1e-9).then_some((node, 1.0 - called, 0, None))
        };
        // Each with its fraction of the node, its depth, and the line of its call.
        let mut waiting: Vec<_> =
            (0..profile.nodes.len() as NodeId).rev().filter_map(root).collect();
        let mut stack: Vec<Frame> = Vec::new();
        while let Some((node, fraction, depth, call_site)) = waiting.pop() {
            let total = fraction * self.flow.node_total[node as usize];
            if total == 0.0 {
                continue;
            }
            stack.truncate(depth);
            if let Some(caller) = stack.last_mut() {
                caller.site = call_site;
            }
            stack.push(Frame { function: profile.nodes[node as usize], site: None });
            if total < thinnest {
                tell(&stack, total);
                continue;
            }
            for spot in spots.of(node).iter().map(|spot| *spot as usize) {
                stack[depth].site = profile.spots[spot].site.map(|site| (site.file, site.line));
                if self.flow.spot_self[spot] != 0.0 {
                    tell(&stack, fraction * self.flow.spot_self[spot]);
                }
            }
            for index in graph.outgoing.of(node).iter().rev().map(|call| *call as usize) {
                let (call, share) = (&profile.calls[index], self.shares[index]);
                let site = call.site.map(|site| (site.file, site.line));
                waiting.extend((share > 0.0).then_some((
                    call.callee,
                    fraction * share,
                    depth + 1,
                    site,
                )));
            }
        }
    }
}
