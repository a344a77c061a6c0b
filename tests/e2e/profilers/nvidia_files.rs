//! The files of nvprof, PGPROF and Nsight Systems, against those tools' own reports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{assert_warns, cases, report};
use crate::support::{Project, fixture, number, row, rows, skip};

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

/// The time and the name of each row of a tree.
fn tree(text: &str) -> impl Iterator<Item = (f64, &str)> {
    text.lines().filter_map(|line| {
        let (time, name) = line.split_once("% ")?.1.trim_start().split_once("  ")?;
        Some((seconds(time)?, name))
    })
}

#[test]
fn cpu_samples_are_nvprofs_from_the_database_and_from_each_tree() {
    let mut compared = 0;
    for case in cases("nvprof").iter().filter(|case| {
        case.join("cpu.nvvp").exists() && !case.ends_with("cpu-sampling-pie-unresolved")
    }) {
        for form in [
            "cpu.nvvp",
            "expected-top-down.txt",
            "expected-bottom-up.txt",
            "expected-threads.txt",
            "expected-top-down-lines.txt",
        ] {
            let ours = functions(&case.join(form), "time");
            for (time, name) in tree(&text(case, "expected-flat.txt")) {
                let named = |row: &Value| {
                    row["name"].as_str().unwrap().replace(' ', "") == name.replace(' ', "")
                };
                let share = (sum(&ours, "self", named) - time).abs() / number(&ours["total"]);
                assert!(share < 5e-4, "{case:?} {form} {name}: {ours:#}");
                compared += 1;
            }
            let (time, _) = tree(&text(case, "expected-top-down.txt"))
                .find(|(_, name)| *name == "main")
                .unwrap();
            assert_near(number(&row(&ours, "main")["total"]), time, (case, form));
        }
        let (ours, flat) = (report(case, &[]), text(case, "expected-flat-lines.txt"));
        let mut lines = BTreeMap::<_, f64>::new();
        for (time, name) in tree(&flat) {
            if let Some((file, rest)) =
                name.rsplit_once(" (").and_then(|(_, place)| place.split_once(':'))
            {
                *lines
                    .entry((file, rest.split(' ').next().unwrap().parse::<u64>().unwrap()))
                    .or_default() += time;
            }
        }
        for ((file, line), time) in lines {
            assert_near(
                sum(&ours, "self", |row| row["file"] == file && row["line"] == line),
                time,
                (case, line),
            );
        }
    }
    assert!(compared > 30, "{compared}");
}

#[test]
fn the_binary_gives_the_lines_and_names_that_a_file_lacks() {
    // By addr2line, from the offsets in the case's expected files: the copy in copy_back, and its call.
    for (case, copying, calling) in [
        ("nvprof/cpu-sampling-dwarf5-nopie", 0.4286, 0.4725),
        ("nvprof/cpu-sampling-pie-unresolved", 0.4713, 0.5603),
    ] {
        let ours = report(&fixture(case), &[]);
        let share =
            |cost, line: u64| sum(&ours, cost, |row| row["line"] == line) / number(&ours["total"]);
        assert_near(share("self", 32), copying, case);
        assert_near(share("total", 58), calling, case);
        assert_eq!(ours["rows"][0]["name"], "copy_back");
    }
    // nvprof itself names line 54, where the call returns.
    let recorded = report(&fixture("nvprof/cpu-sampling-c"), &[]);
    assert_near(sum(&recorded, "total", |row| row["line"] == 58), 2.85706, "the call");
    let hottest = &report(&fixture("nsys/cpu-sampling-c"), &[])["rows"][0];
    assert_eq!(json!([hottest["file"], hottest["line"]]), json!(["/tmp/demo/heat.c", 32]));

    let other = fixture("perf/cpp-dwarf/nbody");
    for case in ["nvprof/cpu-sampling-pie-unresolved", "nsys/cpu-sampling-c"] {
        let ours = report(&fixture(case), &["--exe", other.to_str().unwrap()]);
        assert_warns(&ours, "another build");
        assert!(ours["rows"][0]["line"].is_null());
    }
}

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
    // It sampled every 2 ms of CPU time.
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
