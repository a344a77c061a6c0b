//! A profile in the formats of other tools.

mod perfetto;
mod pprof;

use std::collections::HashMap;
use std::io::{Result, Write};

use heatline_profile::Frame;
use serde_json::json;

use super::Showing;
use crate::one_line;

/// Gives each value the number of its first appearance.
struct Numbers<T> {
    known: HashMap<T, usize>,
    all: Vec<T>,
}

impl<T: Clone + Eq + std::hash::Hash> Numbers<T> {
    fn new() -> Self {
        Self { known: HashMap::new(), all: Vec::new() }
    }

    fn of(&mut self, value: T) -> usize {
        *self.known.entry(value).or_insert_with_key(|value| {
            self.all.push(value.clone());
            self.all.len() - 1
        })
    }
}

impl Showing {
    /// Each path of functions once, with its cost, in the order of a flame graph.
    fn function_stacks(&self) -> Vec<(Vec<u32>, f64)> {
        let mut sums = std::collections::BTreeMap::new();
        self.analysis.stacks(|stack: &[Frame], cost| {
            *sums.entry(stack.iter().map(|frame| frame.function).collect()).or_insert(0.0) += cost;
        });
        // None of these formats has costs below zero.
        sums.into_iter().filter(|(_, cost)| *cost > 0.0).collect()
    }

    fn is_in_seconds(&self) -> bool {
        self.summary.metric.unit == "s"
    }

    /// Times are whole microseconds.
    pub fn write_folded(&self, file: &mut dyn Write) -> Result<()> {
        let name = |function: &u32| {
            one_line(self.loaded.profile.function_name(*function)).replace(';', ":")
        };
        for (stack, cost) in self.function_stacks() {
            let count = (cost * if self.is_in_seconds() { 1e6 } else { 1.0 }).round();
            if count > 0.0 {
                writeln!(file, "{} {count}", stack.iter().map(name).collect::<Vec<_>>().join(";"))?;
            }
        }
        Ok(())
    }

    pub fn write_speedscope(&self, file: &mut dyn Write) -> Result<()> {
        let (stacks, weights): (Vec<_>, Vec<f64>) = self.function_stacks().into_iter().unzip();
        let mut functions = Numbers::new();
        let samples: Vec<Vec<usize>> = stacks
            .into_iter()
            .map(|stack| stack.into_iter().map(|function| functions.of(function)).collect())
            .collect();
        let frames = functions.all.into_iter().map(|function| {
            let row = self.row(function, Default::default());
            let mut frame = json!({ "name": row.name });
            row.file.into_iter().for_each(|file| frame["file"] = file.into());
            row.line.into_iter().for_each(|line| frame["line"] = line.into());
            frame
        });
        let unit = match &*self.summary.metric.unit {
            "s" => "seconds",
            "B" => "bytes",
            _ => "none",
        };
        let whole = json!({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "exporter": "heatline",
            "shared": { "frames": frames.collect::<Vec<_>>() },
            "profiles": [{
                "type": "sampled",
                "name": self.summary.metric.name,
                "unit": unit,
                "startValue": 0,
                "endValue": weights.iter().sum::<f64>(),
                "samples": samples,
                "weights": weights,
            }],
        });
        Ok(serde_json::to_writer(file, &whole)?)
    }
}
