//! One model for every format: a graph of calling contexts, with sparse values by rank.
//!
//! A node is a function in some context. A measured call tree is the case where each node has one
//! caller; where a node has several, its cost is shared out among them by call counts.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub type FileId = u32;
pub type FunctionId = u32;
pub(crate) type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric {
    pub name: &'static str,
    pub unit: &'static str,
}

pub(crate) const TIME: Metric = Metric { name: "time", unit: "s" };

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub name: String,
    pub file: Option<FileId>,
    pub line: Option<u32>,
}

/// A source line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub file: FileId,
    pub line: u32,
}

/// A place where cost is spent. With no site, the cost belongs to the whole function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub node: NodeId,
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub caller: NodeId,
    pub callee: NodeId,
    pub site: Option<Site>,
    /// The callee is one inlined copy, so this is its only caller and no count exists.
    pub inlined: bool,
}

/// What one rank measured, as indices into the profile's spots and calls. An index may repeat.
#[derive(Debug, Default)]
pub(crate) struct RankValues {
    pub rank: u32,
    pub costs: Vec<(u32, f64)>,
    pub counts: Vec<(u32, u64)>,
    /// Calls of a node whose callers are not known.
    pub counts_without_caller: Vec<(NodeId, u64)>,
}

#[derive(Debug)]
pub struct Profile {
    pub format: &'static str,
    pub metric: Metric,
    /// Costs below a call are shared out by call counts, not measured.
    pub estimated: bool,
    pub(crate) files: Vec<String>,
    pub(crate) functions: Vec<Function>,
    pub(crate) nodes: Vec<FunctionId>,
    pub(crate) spots: Vec<Spot>,
    pub(crate) calls: Vec<Call>,
    /// In rising order of rank.
    pub(crate) ranks: Vec<RankValues>,
}

impl Profile {
    /// Source paths as the profile recorded them, indexed by [`FileId`].
    pub fn files(&self) -> &[String] {
        &self.files
    }

    pub fn function_name(&self, function: FunctionId) -> &str {
        &self.functions[function as usize].name
    }

    /// The file and first line of a function's definition, as far as they are known.
    pub fn definition(&self, function: FunctionId) -> (Option<FileId>, Option<u32>) {
        let function = &self.functions[function as usize];
        (function.file, function.line)
    }

    /// Each rank with its whole cost.
    pub fn rank_totals(&self) -> impl Iterator<Item = (u32, f64)> {
        self.ranks
            .iter()
            .map(|values| (values.rank, values.costs.iter().fold(0.0, |sum, cost| sum + cost.1)))
    }
}

/// Gives equal values one index.
#[derive(Debug)]
pub(crate) struct Interner<T> {
    indices: FxHashMap<T, u32>,
    pub items: Vec<T>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { indices: FxHashMap::default(), items: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub(crate) fn intern(&mut self, item: T) -> u32 {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }

    /// A new index, even where an equal item has one.
    pub(crate) fn add_apart(&mut self, item: T) -> u32 {
        self.items.push(item);
        self.items.len() as u32 - 1
    }
}

#[derive(Default)]
pub(crate) struct Builder {
    pub files: Interner<String>,
    pub functions: Interner<Function>,
    pub spots: Interner<Spot>,
    pub calls: Interner<Call>,
    /// A function, and for an inlined copy the node and line that hold it.
    nodes: Interner<(FunctionId, Option<Spot>)>,
}

impl Builder {
    /// The node for a function's own code, whoever calls it.
    pub(crate) fn node(&mut self, function: FunctionId) -> NodeId {
        self.nodes.intern((function, None))
    }

    pub(crate) fn inlined_node(&mut self, function: FunctionId, at: Spot) -> NodeId {
        let callee = self.nodes.intern((function, Some(at)));
        self.calls.intern(Call { caller: at.node, callee, site: at.site, inlined: true });
        callee
    }

    pub(crate) fn call(&mut self, from: Spot, callee: NodeId) -> u32 {
        self.calls.intern(Call { caller: from.node, callee, site: from.site, inlined: false })
    }

    pub(crate) fn finish(
        self,
        format: &'static str,
        metric: Metric,
        ranks: Vec<RankValues>,
    ) -> Profile {
        Profile {
            format,
            metric,
            estimated: true,
            files: self.files.items,
            functions: self.functions.items,
            nodes: self.nodes.items.into_iter().map(|(function, _)| function).collect(),
            spots: self.spots.items,
            calls: self.calls.items,
            ranks,
        }
    }
}
