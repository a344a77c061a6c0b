//! Exports of Nsight Systems.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{assert_near, functions, key, sum, text};
use crate::profilers::{cases, report};
use crate::support::{Project, fixture, number};

#[test]
fn kernels_calls_ranges_and_samples_are_those_of_nsys() {
    let mut compared = 0;
    for case in cases("nsys") {
        for table in text(&case, "expected.txt").split("Processing [").skip(1) {
            let reports = [
                ("kern_sum", "gpu-time"),
                ("api_sum", "api-time"),
                ("nvtx_sum", "nvtx-time"),
                ("openacc_sum", "openacc-time"),
            ];
            let (_, metric) = reports
                .iter()
                .find(|(name, _)| table.lines().next().unwrap().contains(name))
                .unwrap();
            let (ours, mut expected) = (functions(&case, metric), BTreeMap::<_, (f64, f64)>::new());
            for cells in table
                .lines()
                .skip(2)
                .map(|line| line.splitn(9, ',').collect::<Vec<_>>())
                .filter(|cells| cells.len() == 9)
            {
                let name = cells[8].trim_matches('"').trim_start_matches("PushPop,:");
                let name = if *metric == "openacc-time" {
                    format!("acc_{}", name.to_lowercase().replace(' ', "_"))
                } else {
                    name.to_owned()
                };
                let sum = expected.entry(name).or_default();
                *sum = (
                    sum.0 + cells[1].parse::<f64>().unwrap() / 1e9,
                    sum.1 + cells[2].parse::<f64>().unwrap(),
                );
            }
            for (name, (time, calls)) in expected {
                let is_named = |row: &Value| row["name"] == name || key(row) == name;
                assert_eq!(sum(&ours, "calls", is_named), calls, "{case:?} {name}");
                // nsys counts these with the events inside them.
                if !name.contains("_data@") && !name.contains("_construct@") {
                    assert_near(sum(&ours, "total", is_named), time, (&case, &name));
                }
                compared += 1;
            }
        }
        let samples = text(&case, "expected-cpu-samples.txt");
        let samples: Vec<Vec<&str>> =
            samples.lines().skip(2).map(|line| line.split('\t').collect()).collect();
        let count = |name: Option<&str>| -> f64 {
            samples
                .iter()
                .filter(|cells| name.is_none_or(|name| name == cells[0]))
                .map(|cells| cells[2].parse::<f64>().unwrap())
                .sum()
        };
        let ours = (!samples.is_empty()).then(|| functions(&case, "time"));
        for cells in samples.iter().filter(|cells| {
            !cells[0].starts_with(['0', '['])
                && !cells[1].starts_with('[')
                && !cells[0].contains(['.', '@'])
        }) {
            let ours = ours.as_ref().unwrap();
            let share = sum(ours, "self", |row| row["name"] == cells[0]) / number(&ours["total"]);
            assert_near(share, count(Some(cells[0])) / count(None), (&case, cells[0]));
            compared += 1;
        }
    }
    assert!(compared >= 13, "{compared}");
    // It sampled every 2 ms of CPU time, which the fixture no longer says.
    let total = number(&report(&fixture("nsys/cpu-sampling-c"), &[])["total"]);
    assert!((total / (337.0 * 0.002) - 1.0).abs() < 0.01, "{total}");
}

#[test]
fn the_environment_in_an_export_is_never_shown() {
    let (project, case) = (Project::empty(), fixture("nsys/gpu-synthetic"));
    let secret = "not-for-display";
    assert!(
        String::from_utf8_lossy(&std::fs::read(case.join("report.sqlite")).unwrap())
            .contains(secret)
    );
    project
        .heatline(&["export", case.to_str().unwrap(), "--format", "html", "-o", "page.html"])
        .exits(0);
    let mut shown = project.read("page.html");
    for metric in ["gpu-time", "api-time", "openacc-time", "nvtx-time"] {
        shown += &functions(&case, metric).to_string();
    }
    assert!(shown.contains("rescale") && !shown.contains(secret));
}
