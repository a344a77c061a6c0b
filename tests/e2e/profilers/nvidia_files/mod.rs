//! The files of nvprof, PGPROF and Nsight Systems, against those tools' own reports.

mod cpu;
mod gpu;
mod nsys;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{assert_warns, report};
use crate::support::{Project, fixture, number, rows, skip};

fn text(case: &Path, name: &str) -> String {
    std::fs::read_to_string(case.join(name)).unwrap_or_default()
}

fn corpus(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("HEATLINE_CORPUS").map(|corpus| Path::new(&corpus).join(name));
    path.or_else(|| {
        skip("others' files need HEATLINE_CORPUS");
        None
    })
}

fn seconds(word: &str) -> Option<f64> {
    let (digits, unit) = word.split_at(word.rfind(|last: char| last.is_ascii_digit())? + 1);
    let power = ["s", "ms", "us", "ns"].iter().position(|known| *known == unit)?;
    Some(digits.parse::<f64>().ok()? / 1000_f64.powi(power as i32))
}

fn functions(path: &Path, metric: &str) -> Value {
    report(path, &["--view", "functions", "--metric", metric])
}

fn sum(report: &Value, cost: &str, fits: impl Fn(&Value) -> bool) -> f64 {
    rows(report).iter().filter(|row| fits(row)).filter_map(|row| row[cost].as_f64()).sum()
}

/// Reports have five digits.
#[track_caller]
fn assert_near(ours: f64, theirs: f64, what: impl std::fmt::Debug) {
    assert!((ours - theirs).abs() <= 3e-4 * theirs + 1e-9, "{what:?}: {ours} against {theirs}");
}

/// Demanglers differ in their spaces and in how they print template arguments.
fn stem(name: &str) -> &str {
    name.split(['<', '(']).next().unwrap().trim()
}

fn key(row: &Value) -> String {
    let name = row["name"].as_str().unwrap();
    match row["file"].as_str().filter(|_| name.starts_with("acc_")) {
        Some(file) => format!("{name}@{}:{}", file.rsplit('/').next().unwrap(), row["line"]),
        None if name.starts_with("acc_") => format!("{name}@"),
        None => stem(name).to_owned(),
    }
}

#[test]
fn files_without_measurements_say_what_they_are() {
    let project = Project::empty();
    let refusal = |path: &Path, words: &[&str]| {
        drop(project.heatline(&["report", path.to_str().unwrap()]).exits(1).says(words))
    };
    refusal(
        &fixture("nsys/cpu-sampling-c/report.nsys-rep"),
        &["Nsight Systems", "nsys export --type sqlite"],
    );
    project.write(
        "session.nvvp",
        "<?xml version=\"1.0\"?>\n<session version=\"2\" name=\"session.nvvp\">\n</session>\n",
    );
    refusal(Path::new("session.nvvp"), &["Visual Profiler", "nvprof -o"]);
    project.write("log", "==5== Profiling result:\nNo kernels were profiled.\n");
    refusal(Path::new("log"), &["no measurements", "nsys profile"]);
    let Some(nvprof) = corpus("nvprof") else { return };
    refusal(&nvprof.join("nvvp-xml-session"), &["Visual Profiler"]);
    refusal(&nvprof.join("no-kernels"), &["no measurements"]);
}

#[test]
fn others_logs_read_as_they_are_printed() {
    let Some(corpus) = corpus("") else { return };
    for (case, metric, name, cost, expected) in [
        ("nvprof/text-cpu-bottom-up", "time", "cuInit", "self", 0.12055),
        (
            "nvprof/text-cpu-bottom-up",
            "time",
            "cudaMallocManaged",
            "total",
            1.06484 + 0.12055 + 0.020091,
        ),
        ("nvprof/text-csv", "gpu-time", "cuda_compute_flux", "self", 0.268_687_985),
        ("nvprof/text-csv", "api-time", "cudaLaunch", "calls", 14003.0),
        (
            "nvprof/text-metrics",
            "gld_transactions",
            "calculate_velocity_34_gpu",
            "self",
            117_976_320.0,
        ),
        ("nvprof/text-openacc", "gpu-time", "_8layers_c_conv_forward_85_gpu", "line", 85.0),
        ("pgprof/text-cpu-bottom-up-by-nvprof", "time", "IDX", "self", 211.766),
        ("pgprof/text-cpu-top-down-by-nvprof", "time", "main", "total", 26.7635),
        ("pgprof/text-cpu-top-down-by-nvprof", "time", "munmap", "self", 0.04014),
        ("pgprof/pgi-acc-time", "gpu-time", "ljForce", "self", 1.116397),
        ("pgprof/legacy-pgprof-out", "time", "rayMarch", "self", 2.21086),
        ("pgprof/legacy-pgprof-out", "time", "rayMarch", "total", 24.7412),
        ("pgprof/legacy-pgprof-out", "time", "rayMarch", "calls", 480_000.0),
    ] {
        assert_near(
            sum(&functions(&corpus.join(case), metric), cost, |row| key(row) == name),
            expected,
            (case, name, cost),
        );
    }
    assert_warns(
        &report(&corpus.join("nvprof/text-openacc-absurd-time"), &[]),
        "acc_enter_data@main.c:121",
    );
    let trace = text(&corpus, "nvprof/text-gpu-trace/log.txt");
    let durations = trace
        .lines()
        .filter(|line| !line.contains("page faults"))
        .filter_map(|line| seconds(line.split_whitespace().nth(1)?));
    assert_near(
        number(&report(&corpus.join("nvprof/text-gpu-trace"), &[])["total"]),
        durations.sum(),
        "the trace",
    );
}
