//! TAU's files agree with pprof, by function and by thread.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::instrumenting::{bare, stencil};
use super::{assert_warns, cases, report};
use crate::support::{Project, fixture, number, row, rows, shell};

/// A row of pprof's, in microseconds or counts. `-a` rounds, and `slack` says by how much.
#[derive(Default, Debug)]
struct Timer {
    exclusive: f64,
    inclusive: f64,
    calls: Option<f64>,
    slack: f64,
}

/// By thread, or `None` for the sum of all, and then by the row's name.
type Answer = BTreeMap<Option<(u32, u32)>, Vec<(String, Timer)>>;

fn exact_answer(text: &str) -> Answer {
    let mut answer = Answer::new();
    for line in text.lines() {
        let Some((place, rest)) = line.split_once(' ') else { continue };
        let Ok(place) = place.split(',').map(str::parse).collect::<Result<Vec<u32>, _>>() else {
            continue;
        };
        let Some((name, values)) =
            ["excl", "incl"].iter().find_map(|kind| rest.rsplit_once(&format!("\" {kind} ")))
        else {
            continue;
        };
        let value = values.split(' ').next().unwrap().parse().unwrap();
        let timer = match rest[name.len()..].starts_with("\" excl") {
            true => Timer { exclusive: value, ..Timer::default() },
            false => Timer { inclusive: value, ..Timer::default() },
        };
        answer
            .entry(Some((place[0], place[2])))
            .or_default()
            .push((name.split_once('"').unwrap().1.to_owned(), timer));
    }
    answer
}

fn rounded_answer(text: &str) -> Answer {
    let milliseconds = |word: &str| {
        let parts = word.split(':').map(|part| part.replace(',', "").parse::<f64>().ok());
        let value =
            parts.collect::<Option<Vec<_>>>()?.into_iter().reduce(|sum, part| 60.0 * sum + part)?;
        Some(if word.contains(':') { 1000.0 * value } else { value })
    };
    let (mut answer, mut place) = (Answer::new(), None);
    for line in text.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let numbers: Vec<u32> =
            line.split([' ', ';', ':']).filter_map(|word| word.parse().ok()).collect();
        if line.starts_with("NODE ") {
            place = Some(Some((numbers[0], numbers[2])));
        } else if line.starts_with("FUNCTION SUMMARY") || line.starts_with("USER EVENTS") {
            place = line.contains("(total)").then_some(None);
        } else if let (Some(place), Some(Some(values))) = (
            place,
            words.get(..6).map(|words| {
                words.iter().map(|word| milliseconds(word)).collect::<Option<Vec<_>>>()
            }),
        ) {
            let timer = Timer {
                exclusive: 1e3 * values[1],
                inclusive: 1e3 * values[2],
                calls: Some(values[3]),
                slack: 1e3,
            };
            answer.entry(place).or_default().push((words[6..].join(" "), timer));
        }
    }
    answer
}

/// The flat timers, or the flat samples, with namesakes added up.
fn by_function(rows: &[(String, Timer)], are_samples: bool) -> BTreeMap<String, Timer> {
    let mut functions = BTreeMap::<String, Timer>::new();
    for (name, timer) in rows
        .iter()
        .filter(|(name, _)| name != "-others-" && !name.contains("=>") && !name.contains("> = <"))
    {
        let is_tagged = name.starts_with('[') && !name.starts_with("[PTHREAD]");
        if if are_samples { name.starts_with("[SAMPLE]") } else { !is_tagged } {
            let sum = functions.entry(bare(name)).or_default();
            (sum.exclusive, sum.inclusive) =
                (sum.exclusive + timer.exclusive, sum.inclusive + timer.inclusive);
            (sum.calls, sum.slack) = (
                timer.calls.map(|calls| calls + sum.calls.unwrap_or(0.0)),
                sum.slack + timer.slack,
            );
        }
    }
    functions
}

/// Returns the number of functions that were compared.
fn compare(case: &Path, metric: &str, answer: &Answer, is_cut_short: bool) -> usize {
    let mut compared = 0;
    let places: Vec<_> = answer.iter().collect();
    for (place, pprof) in places.iter().take(3).chain(places.iter().skip(3).last()) {
        for (metric, are_samples) in
            [(metric.to_owned(), false), (format!("sampled-{metric}"), true)]
        {
            let expected = by_function(pprof, are_samples);
            if expected.is_empty() {
                continue;
            }
            let (rank, thread) = place
                .map(|(rank, thread)| (rank.to_string(), thread.to_string()))
                .unwrap_or_default();
            let narrowing =
                if place.is_some() { &["--rank", &rank, "--thread", &thread][..] } else { &[] };
            let ours =
                report(case, &[&["--view", "functions", "--metric", &metric], narrowing].concat());
            let scale = if ours["metric"]["unit"] == "s" { 1e6 } else { 1.0 };
            let mut found = BTreeMap::<String, [f64; 3]>::new();
            for row in rows(&ours) {
                let sums = found.entry(bare(row["name"].as_str().unwrap())).or_default();
                sums[0] += scale * number(&row["self"]);
                sums[1] += scale * number(&row["total"]);
                sums[2] += ["calls", "recursiveCalls"]
                    .iter()
                    .filter_map(|key| row[key].as_f64())
                    .sum::<f64>();
            }
            for (name, timer) in &expected {
                let [exclusive, inclusive, calls] = found.get(name).copied().unwrap_or_default();
                let is_near = |a: f64, b: f64| (a - b).abs() <= timer.slack + 0.01 + 1e-9 * b;
                let agrees = is_near(exclusive, timer.exclusive)
                    && (are_samples
                        || is_near(inclusive, timer.inclusive)
                            && timer
                                .calls
                                .is_none_or(|count| (count - calls).abs() <= 1e-5 * count));
                // Of the rows of a list that is cut short, some namesakes may be missing.
                let may_be_more = is_cut_short && exclusive + timer.slack >= timer.exclusive;
                assert!(
                    agrees || may_be_more,
                    "{case:?} {metric} {place:?} {name}: {exclusive} {inclusive} {calls}, not {timer:?}"
                );
            }
            let (whole, slack) = expected
                .values()
                .fold((0.0, 0.01), |sums, timer| (sums.0 + timer.exclusive, sums.1 + timer.slack));
            let total = scale * number(&ours["total"]);
            assert!(
                is_cut_short || (total - whole).abs() <= slack + 1e-9 * whole,
                "{case:?} {metric} {place:?}: {total}, not {whole}"
            );
            compared += expected.len();
        }
    }
    compared
}

#[test]
fn every_case_agrees_with_pprof() {
    for case in cases("tau") {
        let mut compared = 0;
        for file in case.read_dir().unwrap().map(|file| file.unwrap().path()) {
            let name = file.file_stem().unwrap().to_str().unwrap();
            let Some(kind) = name.strip_prefix("expected-pprof") else { continue };
            let metric = kind.trim_start_matches("-dump").trim_start_matches('-');
            let metric = if ["", "TIME"].contains(&metric) { "time" } else { metric };
            let text = std::fs::read_to_string(&file).unwrap();
            compared += match kind.starts_with("-dump") {
                true => compare(&case, metric, &exact_answer(&text), false),
                // pprof's tables of counts have three digits.
                false if !text.contains("counts total counts") && metric == "time" => compare(
                    &case,
                    metric,
                    &rounded_answer(&text),
                    text.starts_with("# pprof -a -s -m -n"),
                ),
                false => 0,
            };
        }
        assert!(compared > 1, "{case:?}");
    }
}

#[test]
fn every_trace_agrees_with_trace2profile_by_rank_and_merged() {
    for case in cases("tau-trace") {
        let answer = exact_answer(
            &std::fs::read_to_string(case.join("expected-pprof-dump-trace2profile.txt")).unwrap(),
        );
        for path in [case.clone(), case.join("tau.trc")] {
            assert!(compare(&path, "time", &answer, false) > 8, "{path:?}");
        }
    }
}

#[test]
fn no_time_is_counted_twice() {
    // pprof gives `.TAU application` 140,836 µs on rank 0.
    let edges =
        report(&fixture("tau/stencil-callpath-depth2"), &["--view", "top-down", "--rank", "0"]);
    assert_eq!(
        (&edges["total"], &edges["estimated"], rows(&edges).len()),
        (&json!(0.140836), &json!(true), 1)
    );
    // Each caller gets the time that TAU measured for it, not a share by calls.
    let main = &rows(&edges)[0]["children"][0];
    assert_eq!(row(&json!({ "rows": main["children"] }), "residual")["total"], 0.001096);
    assert_warns(&edges, "TAU_CALLPATH_DEPTH=100");

    let paths = report(&fixture("tau/stencil-inst-plus-ebs"), &["--view", "top-down"]);
    assert_eq!((&paths["metric"]["name"], &paths["estimated"]), (&json!("time"), &json!(false)));
    assert_eq!((rows(&paths).len(), &rows(&paths)[0]["total"]), (1, &paths["total"]));
}

#[test]
fn lines_come_from_the_samples_and_mpi_counts_on_its_caller() {
    let project = stencil();
    let lines =
        |case: &str| project.json(&["report", fixture(case).to_str().unwrap(), "--top", "0"]);
    let at = |report: &Value, file: &str, line: u64| {
        rows(report).iter().find(|row| row["file"] == file && row["line"] == line).unwrap().clone()
    };
    let sampled = lines("tau/stencil-ebs-ppk");
    assert_eq!(sampled["metric"]["name"], "sampled-time");
    let hot = project.line_of("kernel.c", "HOT");
    assert_eq!(at(&sampled, "kernel.c", hot)["precision"], "line");
    assert_eq!(
        (&sampled["imbalance"][0]["file"], &sampled["imbalance"][0]["line"]),
        (&json!("kernel.c"), &json!(hot))
    );

    // On rank 0, pprof gives that call site 175,213 µs with its wait.
    let sites =
        project.json(&["report", fixture("tau/stencil-callsite").to_str().unwrap(), "--rank", "0"]);
    let call = at(&sites, "main.c", project.line_of("main.c", "MPI_Allreduce"));
    assert_eq!((&call["self"], &call["own"]), (&json!(0.0), &json!(0.175213)));
}

#[test]
fn threads_and_user_events_have_views() {
    let threads = report(&fixture("tau/threads-ebs"), &["--view", "threads", "--rank", "0"]);
    assert_eq!((&threads["threads"], rows(&threads).len()), (&json!(5), 5));
    // Thread 3's samples in libgomp.
    let worker = report(&fixture("tau/threads-ebs"), &["--rank", "0", "--thread", "3"]);
    assert_eq!(worker["split"]["openmp"], 0.116128);

    for case in ["tau/stencil-callsite", "tau/stencil-merged", "tau/stencil-ebs-ppk"] {
        let command =
            std::fs::read_to_string(fixture(case).join("expected-pprof-dump.txt")).unwrap();
        let pprof = command.lines().find(|line| line.starts_with("userevent 0,0,0")).unwrap();
        let count: f64 =
            pprof.rsplit('"').next().unwrap().split_whitespace().next().unwrap().parse().unwrap();
        let events = report(&fixture(case), &["--view", "events", "--rank", "0"]);
        let sizes = row(&events, "Message size for all-reduce");
        assert_eq!(
            (number(&sizes["calls"]), &sizes["event"]),
            (count, &json!({ "min": 8.0, "mean": 8.0, "max": 8.0 }))
        );
    }
    Project::empty()
        .heatline(&["report", fixture("tau/threads-ebs").to_str().unwrap(), "--thread", "9"])
        .exits(2)
        .says(&["no thread 9"]);
}

#[test]
fn the_known_ways_to_lose_a_run_are_diagnosed() {
    assert_warns(&report(&fixture("tau/stencil-pie-unresolved-flat"), &[]), "-no-pie");
    let throttled = fixture("tau/stencil-throttled");
    assert_warns(&report(&throttled, &[]), "TAU throttled clamp");
    let project = Project::empty();
    project
        .heatline(&[
            "export",
            throttled.to_str().unwrap(),
            "--format",
            "filter",
            "-o",
            "select.tau",
        ])
        .exits(0);
    assert_eq!(project.read("select.tau"), "BEGIN_EXCLUDE_LIST\nclamp\nEND_EXCLUDE_LIST\n");
    project.write("empty/job.log", "");
    project.heatline(&["report", "empty"]).exits(1).says(&["PROFILEDIR"]);
}

#[test]
fn a_missing_or_truncated_rank_is_named_and_the_rest_is_kept() {
    let (project, case) = (stencil(), fixture("tau/stencil-pie-unresolved-flat"));
    shell(
        &project.root,
        &format!(
            "mkdir p; cp {case:?}/profile.[03].0.0 p; head -c -300 {case:?}/profile.2.0.0 >p/profile.2.0.0; : >p/profile.4.0.0"
        ),
    );
    assert_eq!(project.json(&["import", "p"])["profile"], "partial");
    let ranks = project.json(&["report", "--view", "ranks"]);
    for words in
        ["p/profile.1.0.0", "profile.2.0.0: it is truncated", "profile.4.0.0: the file is empty"]
    {
        assert_warns(&ranks, words);
    }
    let whole = report(&case, &["--view", "ranks"]);
    let kept: Vec<_> =
        rows(&whole).iter().filter(|row| row["rank"] == 0 || row["rank"] == 3).cloned().collect();
    assert_eq!(rows(&ranks), &kept);
}

#[test]
fn a_profile_reads_the_same_from_windows_and_from_the_store() {
    let (project, case) = (stencil(), fixture("tau/stencil-callpath-depth2"));
    let two_metrics = format!(
        r"mkdir -p p/MULTI__{{TIME,PAPI_TOT_INS}}; for file in {case:?}/profile.*; do
            {{ printf '\357\273\277\r\n'; sed 's/$/\r/' $file; }} >p/MULTI__TIME/${{file##*/}}
            sed '1s/TIME/PAPI_TOT_INS/' $file >p/MULTI__PAPI_TOT_INS/${{file##*/}}; done"
    );
    shell(&project.root, &two_metrics);
    project.json(&["import", "p"]);
    let clean = project.json(&["report", case.to_str().unwrap()]);
    assert_eq!(project.json(&["report"])["rows"], clean["rows"]);
    let counts = project.json(&["report", "--metric", "papi_tot_ins"]);
    assert_eq!(
        (&counts["metric"]["unit"], number(&counts["total"])),
        (&json!(""), (1e6 * number(&clean["total"])).round())
    );
}
