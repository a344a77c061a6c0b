//! Traces agree with otf2-print, and every kind of timeline with what was put into it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::instrumenting::bare;
use super::{assert_warns, cases, report};
use crate::support::lsp::Client;
use crate::support::{Project, fixture, number, row, rows, shell};

fn list(value: &Value) -> &Vec<Value> {
    value.as_array().unwrap()
}

#[test]
fn every_case_agrees_with_otf2_print() {
    for case in cases("otf2") {
        let anchor = case.join("traces.otf2");
        let answer = ["expected-regions.json", "expected-samples.json"]
            .iter()
            .find_map(|name| std::fs::read(case.join(name)).ok());
        let answer: Value = serde_json::from_slice(&answer.unwrap()).unwrap();
        let timeline = Project::empty().json(&["timeline", anchor.to_str().unwrap(), "--top", "0"]);
        let sends: f64 = ["MPI_SEND", "MPI_ISEND"]
            .iter()
            .filter_map(|kind| answer["event_counts"][kind].as_f64())
            .sum();
        // Of more, only some are sent.
        assert!(sends > 2000.0 || list(&timeline["messages"]).len() as f64 == sends, "{case:?}");

        if let Some(samples) = answer["samples"].as_array() {
            for sample in samples {
                let rank = sample["location"].to_string();
                let (name, place) = sample["leaf"]
                    .as_str()
                    .unwrap()
                    .split_once('@')
                    .unwrap_or((sample["leaf"].as_str().unwrap(), ""));
                let view = if place.is_empty() { "functions" } else { "lines" };
                let ours =
                    report(&anchor, &["--metric", "samples", "--rank", &rank, "--view", view]);
                let is_it = |row: &&Value| {
                    row["name"] == name
                        && format!("{}:{}", row["file"].as_str().unwrap_or(""), row["line"])
                            .ends_with(place)
                };
                assert_eq!(
                    number(&rows(&ours).iter().find(is_it).unwrap()["self"]),
                    number(&sample["samples"]),
                    "{sample}"
                );
            }
            continue;
        }
        // The low half of a location's number is its rank, where there are several.
        let ranks = number(&timeline["summary"]["ranks"]) as u64;
        for rank in 0..ranks {
            let mut differences = BTreeMap::<String, [f64; 3]>::new();
            let mut add = |name: &Value, values: [f64; 3]| {
                let sums = differences.entry(bare(name.as_str().unwrap())).or_default();
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            };
            let is_own = |region: &&Value| {
                ranks == 1 || region["location"].as_u64().unwrap() & 0xffff_ffff == rank
            };
            for region in list(&answer["rows"]).iter().filter(is_own) {
                let seconds =
                    |key: &str| number(&region[key]) / number(&answer["ticks_per_second"]);
                add(
                    &region["name"],
                    [seconds("excl_ticks"), seconds("incl_ticks"), number(&region["visits"])],
                );
            }
            for metric in list(&timeline["summary"]["metrics"]) {
                let options = [
                    "--view",
                    "functions",
                    "--metric",
                    metric["name"].as_str().unwrap(),
                    "--rank",
                    &rank.to_string(),
                ];
                for row in rows(&report(&anchor, &options)) {
                    let calls: f64 = ["calls", "recursiveCalls"]
                        .iter()
                        .filter_map(|key| row[key].as_f64())
                        .sum();
                    add(&row["name"], [-number(&row["self"]), -number(&row["total"]), -calls]);
                }
            }
            assert!(differences.len() > 2, "{case:?}");
            for (name, difference) in differences {
                assert!(
                    difference.iter().all(|difference| difference.abs() < 1e-7),
                    "{case:?} rank {rank} {name}: {difference:?}"
                );
            }
        }
    }
}

/// Two ranks run `main` for 10 s. Rank 0 works from 1 s to 7 s and then sends 70,000 bytes, for which
/// rank 1 waits from 2 s to 8 s.
fn exchange() -> Project {
    let project = Project::empty();
    project.write("a.c", "int main() {\n}\nvoid work() {\n}\n");
    let names = "5 dynamic_trace_events\n# FunctionId Group Tag \"Name Type\" Parameters\n\
        1 TAU_DEFAULT 0 \"main [{a.c} {1,0}]\" EntryExit\n2 TAU_DEFAULT 0 \"work [{a.c} {3,0}]\" EntryExit\n\
        3 MPI 0 \"MPI_Recv() \" EntryExit\n60007 TAU_MESSAGE -7 \"MESSAGE_SEND\" par\n60008 TAU_MESSAGE -8 \"MESSAGE_RECV\" par\n";
    let message = |peer: i64| (70_000 & 0xffff) | (70_000 >> 16) << 32 | peer << 24;
    let events: [&[(u32, i64, u64)]; 2] = [
        &[(2, 1, 1), (2, -1, 7), (60007, message(1), 7)],
        &[(3, 1, 2), (60008, message(0), 8), (3, -1, 8)],
    ];
    for (rank, events) in (0u16..).zip(events) {
        let record = |&(event, parameter, second): &(u32, i64, u64)| {
            let time = (1_700_000_000 + second) * 1_000_000;
            [
                &event.to_be_bytes()[..],
                &rank.to_be_bytes(),
                &[0, 0],
                &parameter.to_be_bytes(),
                &time.to_be_bytes(),
            ]
            .concat()
        };
        let all = [&[(60000, 3, 0), (1, 1, 0)], events, &[(1, -1, 10)]].concat();
        project.write(&format!("trace/events.{rank}.edf"), names);
        std::fs::write(
            project.root.join(format!("trace/tautrace.{rank}.0.0.trc")),
            all.iter().flat_map(record).collect::<Vec<_>>(),
        )
        .unwrap();
    }
    project
}

#[test]
fn a_timeline_has_its_lanes_messages_and_places() {
    let project = exchange();
    let timeline = project.json(&["timeline", "trace"]);
    assert_eq!(
        timeline["messages"],
        json!([{"from": 0, "to": 1, "sent": 7.0, "received": 8.0, "bytes": 70000.0}])
    );
    let waiter = &timeline["lanes"][1];
    assert_eq!(
        (&waiter["name"], &waiter["times"]),
        (&json!("rank 1"), &json!([0.0, 2.0, 8.0, 10.0]))
    );
    let waiting = &timeline["contexts"][number(&waiter["contexts"][1]) as usize];
    assert_eq!(
        [&waiting["name"], &waiting["activity"], &waiting["file"]],
        ["MPI_Recv", "mpi", "a.c"]
    );
    let text = project.heatline(&["timeline", "trace", "--width", "20"]).exits(0).stdout;
    assert!(text.contains("rank 0  AABBBBBBBBBBBBAAAAAA\nrank 1  AAAAccccccccccccAAAA"), "{text}");
}

#[test]
fn a_stretch_of_time_narrows_the_annotations() {
    let project = exchange();
    let functions =
        project.json(&["report", "trace", "--view", "functions", "--from", "6", "--to", "9"]);
    assert_eq!(
        ["work", "MPI_Recv", "main"].map(|name| number(&row(&functions, name)["self"])),
        [1.0, 2.0, 3.0]
    );
    project.heatline(&["report", "trace", "--from", "11"]).exits(2).says(&["runs from 0 to 10"]);
    project.heatline(&["report", "trace", "--from", "NaN"]).exits(2);
    project
        .heatline(&["timeline", fixture("tau/stencil-merged").to_str().unwrap()])
        .exits(2)
        .says(&["trace = true"]);

    project.heatline(&["import", "trace"]).exits(0);
    let mut client = Client::start(&project, json!({}));
    client.request("heatline/select", json!({"range": {"start": 0, "end": 3}}));
    let heat = client.request("heatline/fileHeat", json!({"uri": client.uri("a.c")}));
    assert_eq!((&heat["lines"][1]["line"], &heat["lines"][1]["own"]), (&json!(3), &json!(2.0)));
    let part = client
        .request("heatline/timeline", json!({"range": {"start": 7.5, "end": 9}, "firstLane": 1}));
    assert_eq!((list(&part["lanes"]).len(), &part["lanes"][0]["times"]), (1, &json!([7.5, 8.0])));
}

#[test]
fn a_trace_that_is_cut_short_is_read_up_to_there() {
    let project = exchange();
    shell(&project.root, "truncate -s -30 trace/tautrace.1.0.0.trc");
    let cut = project.json(&["report", "trace", "--view", "functions"]);
    assert_warns(&cut, "cut short");
    assert_eq!([&row(&cut, "work")["self"], &row(&cut, "MPI_Recv")["self"]], [6.0, 6.0]);
}

#[test]
fn the_halves_of_a_sampled_or_gpu_timeline_add_up_to_the_whole() {
    for (case, lane) in [
        ("perf/cpp-dwarf", "rank 0"),
        ("perf/two-events", "rank 0"),
        ("nsys/cpu-sampling-c/report.sqlite", "rank 0"),
        ("nvprof/cpu-sampling-c/cpu.nvvp", "rank 0"),
        ("nsys/gpu-synthetic/report.sqlite", "GPU 0 stream"),
        ("nvprof/gpu-synthetic/profile.nvvp", "GPU 0 stream"),
    ] {
        let path = fixture(case);
        let timeline = Project::empty().json(&["timeline", path.to_str().unwrap()]);
        assert!(
            list(&timeline["lanes"])
                .iter()
                .any(|found| found["name"].as_str().unwrap().starts_with(lane)),
            "{case}"
        );
        let middle = (number(&timeline["range"]["end"]) / 2.0).to_string();
        let [first, second] =
            ["--to", "--from"].map(|edge| number(&report(&path, &[edge, &middle])["total"]));
        let whole = number(&report(&path, &[])["total"]);
        assert!(
            first > 0.0 && second > 0.0 && (first + second - whole).abs() < 1e-6 * whole,
            "{case}: {first} + {second}, not {whole}"
        );
    }
}
