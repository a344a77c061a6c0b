//! perf.data, against what `perf report` says of the same files.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::{assert_warns, cases, report};
use crate::support::{Project, fixture, number, row, rows, shell};

/// One event's table: its total, and the words of each row.
fn tables(case: &Path, name: &str) -> Vec<(String, f64, Vec<Vec<String>>)> {
    let text = std::fs::read_to_string(case.join(name)).unwrap_or_default();
    let table = |text: &str| {
        let (event, rest) = text.split_once('\'').unwrap();
        let total: f64 = rest.split_once("): ").unwrap().1.lines().next().unwrap().parse().unwrap();
        let lines = rest.lines().skip(1).filter(|line| line.starts_with(' '));
        let rows = lines.map(|line| line.split_whitespace().map(str::to_owned).collect()).collect();
        match event.split(':').next().unwrap() {
            "cpu-clock" => ("time".to_owned(), total / 1e9, rows),
            name if event.ends_with('/') => (format!("{name}/"), total, rows),
            name => (name.to_owned(), total, rows),
        }
    };
    text.split(" of event '").skip(1).map(table).collect()
}

fn percent(word: &str) -> f64 {
    word.trim_end_matches('%').parse().unwrap()
}

#[track_caller]
fn assert_share(
    report: &Value,
    cost: &str,
    fits: impl Fn(&Value) -> bool,
    expected: f64,
    what: &str,
) {
    let sum: f64 = rows(report).iter().filter(|row| fits(row)).map(|row| number(&row[cost])).sum();
    let share = 100.0 * sum / number(&report["total"]);
    assert!(
        (share - expected).abs() < 0.06,
        "{what}: {share} against perf's {expected}\n{report:#}"
    );
}

#[test]
fn totals_and_lines_are_perfs() {
    let mut compared = 0;
    for case in cases("perf") {
        for (metric, total, table) in tables(&case, "expected-srcline.txt") {
            let ours = report(&case.join("perf.data"), &["--metric", &metric]);
            assert!((number(&ours["total"]) / total - 1.0).abs() < 1e-9, "{case:?}");
            for words in table {
                let Some((file, line)) = words[2].split_once(':') else { continue };
                if fixture("programs").join(file).is_file() {
                    let is_there = |row: &Value| {
                        row["file"].as_str().is_some_and(|ours| ours.ends_with(file))
                            && row["line"] == line.parse::<u64>().unwrap()
                    };
                    assert_share(
                        &ours,
                        "self",
                        is_there,
                        percent(&words[0]),
                        &format!("{case:?} {words:?}"),
                    );
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn self_costs_of_functions_are_perfs() {
    let mut compared = 0;
    for case in cases("perf") {
        for (metric, _, table) in tables(&case, "expected-sym.txt") {
            let ours =
                report(&case.join("perf.data"), &["--metric", &metric, "--view", "functions"]);
            // perf counts inlined code as its host's.
            if rows(&ours).iter().any(|row| row["inlined"] == true) {
                continue;
            }
            for words in table.iter().filter(|words| case.join(&words[2]).exists()) {
                let symbol = words[4].split('.').next().unwrap();
                let name = symbol.trim_matches('_').replace("_MOD_", "::");
                assert_share(&ours, "self", |row| row["name"] == name, percent(&words[0]), &name);
                compared += 1;
            }
        }
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn totals_of_functions_are_perfs() {
    for (case, names) in [
        (
            "cpp-dwarf",
            &[
                "sim::Cloud<double>::energy",
                "geom::inverse_square<double>",
                "geom::Vec3<float>::dot",
            ][..],
        ),
        ("recursion-fp", &["main", "ping", "pong", "fib", "burn"]),
        ("shared-lib", &["lib_kernel", "local_work"]),
        ("openmp-fp", &["integrate", "worker_only", "term"]),
        ("zstd-compressed", &["main", "sweep"]),
    ] {
        let case = fixture("perf").join(case);
        let ours = report(&case, &["--view", "functions"]);
        let (_, _, table) = tables(&case, "expected-children.txt").remove(0);
        for name in names {
            let words =
                table.iter().find(|words| words[4].split('.').next() == Some(name)).unwrap();
            let is_named = |row: &Value| {
                let ours = row["name"].as_str().unwrap();
                ours == *name || ours.contains(&format!("{name}("))
            };
            assert_share(&ours, "total", is_named, percent(&words[0]), name);
        }
    }
    let tree = report(&fixture("perf/cpp-dwarf"), &["--view", "top-down"]);
    assert_eq!((rows(&tree).len(), &tree["rows"][0]["name"]), (1, &"main".into()));
    assert_eq!(tree["estimated"], false);
}

#[test]
fn without_binaries_each_library_has_perfs_share() {
    for case in cases("perf") {
        for (metric, total, table) in tables(&case, "expected-dso.txt") {
            let ours =
                report(&case.join("perf.data"), &["--metric", &metric, "--view", "functions"]);
            assert_eq!(number(&ours["total"]), total, "{case:?}");
            for words in table {
                let name =
                    format!("({})", words[2].replace(".kallsyms", "").trim_matches(['[', ']']));
                assert_share(&ours, "self", |row| row["name"] == name, percent(&words[0]), &name);
            }
        }
        assert!(number(&report(&case.join("perf.data"), &[])["total"]) > 0.0, "{case:?}");
    }
    let project = Project::empty();
    std::fs::copy(fixture("perf/shared-lib/perf.data"), project.root.join("perf.data")).unwrap();
    let alone = project.json(&["report", "perf.data", "--view", "functions"]);
    assert_share(&alone, "self", |row| row["name"] == "(libkern.so)", 79.37, "libkern.so");
    assert_warns(&alone, "--exe");
}

#[test]
fn threads_have_perfs_shares() {
    let case = fixture("perf/openmp-fp");
    let (_, _, table) = tables(&case, "expected-tid.txt").remove(0);
    let by_id: BTreeMap<_, _> =
        table.iter().map(|words| (&words[2], number(&words[1].parse().unwrap()))).collect();
    for (thread, samples) in by_id.values().enumerate() {
        let ours = report(&case, &["--rank", "0", "--thread", &thread.to_string()]);
        assert_eq!((number(&ours["total"]) * 999.0).round(), *samples);
    }
}

#[test]
fn a_killed_recorders_samples_are_saved() {
    let ours = report(&fixture("perf/killed-recorder"), &["--view", "functions"]);
    assert_warns(&ours, "end early");
    assert!(number(&row(&ours, "sweep")["self"]) > 0.1 * number(&ours["total"]));

    let project = Project::empty();
    shell(
        &project.root,
        &format!("head -c 600 {:?} >perf.data", fixture("perf/killed-recorder/perf.data")),
    );
    project.heatline(&["report", "perf.data"]).exits(1).says(&["cut short", "perf record"]);
}

#[test]
fn another_build_is_never_used() {
    // The first has a build id, and the second has none.
    for case in ["two-events", "zstd-compressed"] {
        let (project, other) = (Project::empty(), fixture("perf/c-flat-nopie/heat"));
        std::fs::copy(fixture("perf").join(case).join("perf.data"), project.root.join("perf.data"))
            .unwrap();
        std::fs::copy(&other, project.root.join("heat")).unwrap();
        project
            .heatline(&["report", "perf.data", "--exe", "heat"])
            .exits(1)
            .says(&["does not belong"]);
        let beside = project.json(&["report", "perf.data"]);
        assert_warns(&beside, "another build ran");
        assert_eq!(beside["rows"][0]["name"], "(heat)");
    }
}

#[test]
fn an_import_keeps_the_binaries() {
    for case in ["shared-lib", "pipe-mode"] {
        let project = Project::empty();
        shell(&project.root, &format!("cp -r {:?} saved", fixture("perf").join(case)));
        let before = project.json(&["report", "saved"]);
        project.json(&["import", "saved"]);
        shell(&project.root, "rm -r saved");
        assert_eq!(project.json(&["report"])["rows"], before["rows"]);
        assert!(before["rows"][0]["line"].is_u64());
    }
}
