//! Kernels, copies, CUDA calls and OpenACC.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::{assert_near, corpus, functions, key, seconds, stem, sum, text};
use crate::profilers::{assert_warns, cases, report};
use crate::support::{Project, fixture, number, row};

/// Compares a profile with each row of nvprof's summary, and counts the rows.
fn assert_summary(profile: &Path, summary: &str) -> usize {
    let (mut expected, mut metric) = (BTreeMap::<_, BTreeMap<_, (f64, f64)>>::new(), "");
    for line in summary.lines() {
        let labels = [
            ("GPU activities:", "gpu-time"),
            ("API calls:", "api-time"),
            ("(excl):", "openacc-time"),
        ];
        metric =
            labels.iter().find(|(label, _)| line.contains(label)).map_or(metric, |label| label.1);
        let words: Vec<&str> =
            line.split_once("% ").unwrap_or_default().1.split_whitespace().collect();
        if let [time, calls, _, _, _, name @ ..] = &words[..]
            && let Some((time, calls)) =
                seconds(time).filter(|time| *time < 1e8).zip(calls.parse::<f64>().ok())
        {
            let sum = expected
                .entry(metric)
                .or_default()
                .entry(stem(&name.join(" ")).to_owned())
                .or_default();
            *sum = (sum.0 + time, sum.1 + calls);
        }
    }
    for (metric, expected) in &expected {
        let ours = functions(profile, metric);
        assert_near(
            number(&ours["total"]),
            expected.values().map(|sum| sum.0).sum(),
            (profile, metric),
        );
        for (name, (time, calls)) in expected {
            assert_near(sum(&ours, "self", |row| key(row) == *name), *time, (profile, name));
            assert_eq!(sum(&ours, "calls", |row| key(row) == *name), *calls, "{profile:?} {name}");
        }
    }
    expected.values().map(BTreeMap::len).sum()
}

#[test]
fn kernels_copies_calls_and_openacc_are_nvprofs() {
    let mut compared = 0;
    for case in cases("nvprof") {
        let summary = text(&case, "expected.txt");
        for form in ["", "expected.txt", "expected-csv.txt", "expected-trace.txt"] {
            let is_whole = form != "expected-trace.txt";
            let summary =
                if is_whole { &summary } else { summary.split(" OpenACC").next().unwrap() };
            compared += if case.join(form).exists() {
                assert_summary(&case.join(form), summary)
            } else {
                0
            };
        }
        compared += assert_summary(&case, &text(&case, "log.txt"));
    }
    assert!(compared > 35, "{compared}");
}

#[test]
fn gpu_work_lies_on_its_openacc_directive_and_apart_from_the_cpus() {
    for case in ["nvprof/gpu-synthetic", "nsys/gpu-synthetic"] {
        let ours = report(&fixture(case), &[]);
        let place =
            |name: &str| json!(["file", "line", "precision"].map(|key| &row(&ours, name)[key]));
        assert_eq!(place("relax_21_gpu"), json!(["/tmp/demo/jacobi.c", 21, "region"]));
        assert_eq!(row(&ours, "[CUDA memcpy HtoD]")["line"], 17);
        assert_near(number(&ours["total"]), 0.01275, case);
        let waiting = functions(&fixture(case), "openacc-time");
        assert_near(number(&row(&waiting, "acc_wait")["self"]), 0.00825, case);
        assert_near(number(&row(&waiting, "acc_compute_construct")["self"]), 0.00017, case);
    }
}

#[test]
fn a_log_reads_the_same_after_a_spreadsheet_or_a_web_page() {
    let (project, case) = (Project::empty(), fixture("nvprof/gpu-synthetic"));
    let unquoted = text(&case, "expected-csv.txt")
        .replace("\"scale(double*, int)\"", "KERNEL")
        .replace('"', "");
    project.write(
        "sheet.csv",
        &unquoted.replace("KERNEL", "\"scale(double*, int)\"").replace('\n', "\r\n\r\n"),
    );
    project.write("page.txt", &text(&case, "expected.txt").replace("  ", "\u{a0} "));
    for name in ["sheet.csv", "page.txt"] {
        assert_eq!(assert_summary(&project.root.join(name), &text(&case, "expected.txt")), 14);
    }
}

#[test]
fn a_cuda_kernel_lies_on_its_definition() {
    let project = Project::empty();
    project.write("jacobi.c", "");
    project.write("scale.cu", "// Doubles.\n__global__ void scale(double *x, int n)\n{\n}\n");
    let ours = project.json(&["report", fixture("nvprof/gpu-synthetic").to_str().unwrap()]);
    let kernel = row(&ours, "scale(double*, int)");
    assert_eq!(
        json!([kernel["file"], kernel["line"], kernel["precision"]]),
        json!(["scale.cu", 2, "function"])
    );
}

#[test]
fn samples_in_kernels_have_lines_and_reasons() {
    let Some(case) = corpus("nvprof/pc-sampling") else { return };
    let ours = report(&case, &[]);
    assert_eq!(ours["metric"]["name"], "gpu-samples");
    for line in text(&case, "expected-lines.txt").lines().skip(2) {
        let cells: Vec<&str> = line.split('\t').collect();
        let is_there = |row: &Value| {
            row["file"] == cells[0].replace("/./", "/")
                && row["line"] == cells[1].parse::<u64>().unwrap()
        };
        assert_eq!(sum(&ours, "self", is_there), cells[2].parse::<f64>().unwrap());
    }
    for (reason, samples) in [
        ("none", 1226),
        ("fetch", 453),
        ("execution", 3895),
        ("memory", 1765),
        ("constant", 79),
        ("pipe", 3212),
        ("throttle", 638),
        ("not-selected", 6621),
        ("other", 2305),
    ] {
        assert_eq!(
            number(&functions(&case, &format!("stall-{reason}"))["total"]),
            f64::from(samples)
        );
    }
    let lineless = functions(&case.with_file_name("pc-sampling-no-lineinfo"), "gpu-samples");
    assert_warns(&lineless, "-lineinfo");
    // The total that the file itself states. The one that nvprof prints varies from run to run.
    assert_eq!(lineless["total"], 1_277_503.0);
}
