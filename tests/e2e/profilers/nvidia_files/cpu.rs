//! Samples on the CPU.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{assert_near, functions, seconds, sum, text};
use crate::profilers::{assert_warns, cases, report};
use crate::support::{fixture, number, row};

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
