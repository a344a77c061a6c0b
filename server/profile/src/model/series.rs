//! A metric and its values.

use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FunctionId, NodeId, Summary};

/// How the values of several places, or of several threads, make one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combine {
    #[default]
    Sum,
    Min,
    Max,
}

impl Combine {
    /// Zero stands for no value.
    pub(crate) fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Min if a != 0.0 && b != 0.0 => a.min(b),
            Self::Max if a != 0.0 && b != 0.0 => a.max(b),
            _ => a + b,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metric {
    pub name: String,
    /// `s`, `B`, or nothing for a count.
    pub unit: &'static str,
    /// A few words, where the name does not say it all.
    pub title: Option<String>,
    pub combine: Combine,
    /// A function's cost is shared out among its callers, not measured for each path.
    pub estimated: bool,
    /// It has source lines where the profile's first metric has none.
    pub finer: bool,
    /// The file defines it but holds no values, so it is zero throughout.
    pub empty: bool,
    /// Of a sampled metric: what one sample stands for.
    pub period: Option<f64>,
}

impl Metric {
    pub(crate) fn seconds(name: impl Into<String>) -> Self {
        Self { name: name.into(), unit: "s", ..Self::default() }
    }

    /// How far apart two measurements of these sizes lie by the chance of sampling, 19 times in 20.
    pub fn noise(&self, one: f64, other: f64) -> f64 {
        2.0 * (self.period.unwrap_or(0.0) * (one.abs() + other.abs())).sqrt()
    }

    pub(crate) fn count(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn estimated(self) -> Self {
        Self { estimated: true, ..self }
    }
}

/// What one thread measured, as indices into the profile's spots and calls. An index may repeat.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Values {
    pub rank: u32,
    pub thread: u32,
    pub costs: Vec<(u32, f64)>,
    pub counts: Vec<(u32, u64)>,
    /// Calls of a node whose callers are not known.
    pub counts_without_caller: Vec<(NodeId, u64)>,
    /// In an estimated graph: the cost below each call. Where known, it shares out a function's
    /// cost among its callers in place of the counts.
    pub call_costs: Vec<(u32, f64)>,
    /// The profiler's own figure for a function and all below it, where the graph cannot tell that.
    pub totals: Vec<(FunctionId, f64)>,
}

type Loaded = Result<Vec<Values>, String>;

#[derive(Debug)]
pub(crate) struct Series {
    pub metric: Metric,
    /// Where the threads' values hold only their hottest places: the exact sums over all of them.
    pub whole: Option<Values>,
    summary: OnceLock<Summary>,
    values: LazyLock<Loaded, Box<dyn FnOnce() -> Loaded + Send>>,
}

impl Series {
    pub(crate) fn new(metric: Metric, values: Vec<Values>) -> Self {
        Self::on_demand(metric, || Ok(values))
    }

    /// `None` where a sum is no number.
    pub(crate) fn thinned(metric: Metric, values: Vec<Values>, whole: Values) -> Option<Self> {
        Some(Self { whole: Some(in_order(vec![whole]).ok()?.pop()?), ..Self::new(metric, values) })
    }

    pub(crate) fn on_demand(
        metric: Metric,
        load: impl FnOnce() -> Loaded + Send + 'static,
    ) -> Self {
        Self {
            metric,
            whole: None,
            summary: OnceLock::new(),
            values: LazyLock::new(Box::new(|| load().and_then(in_order))),
        }
    }

    /// With one, the values need not be loaded to tell it.
    pub(crate) fn with_summary(self, summary: Option<Summary>) -> Self {
        Self { summary: summary.map(OnceLock::from).unwrap_or_default(), ..self }
    }

    pub(crate) fn summary(&self) -> Result<&Summary, &str> {
        if let Some(summary) = self.summary.get() {
            return Ok(summary);
        }
        let summary = Summary::of(&self.values()?.iter().collect::<Vec<_>>());
        Ok(self.summary.get_or_init(|| summary))
    }

    pub(crate) fn take_values(&mut self) -> Loaded {
        std::mem::replace(&mut *self.values, Ok(Vec::new()))
    }

    /// In rising order of rank and thread.
    pub(crate) fn values(&self) -> Result<&[Values], &str> {
        self.values.as_deref().map_err(String::as_str)
    }
}

fn in_order(mut all: Vec<Values>) -> Loaded {
    /// No counter comes near this, and no sum of such values overflows.
    const LARGEST: f64 = 1e30;
    let is_sound = |values: &Values| {
        let numbers = [&values.costs, &values.call_costs, &values.totals].into_iter().flatten();
        numbers.into_iter().all(|(_, value)| value.abs() < LARGEST)
    };
    if let Some(values) = all.par_iter().find_first(|values| !is_sound(values)) {
        return Err(format!("rank {} has a value that is no number", values.rank));
    }
    all.sort_by_key(|values| (values.rank, values.thread));
    Ok(all)
}
