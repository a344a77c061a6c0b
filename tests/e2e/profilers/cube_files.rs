//! Cube files agree with cube_dump, by function and by thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::instrumenting::{bare, stencil};
use super::{assert_warns, cases, report};
use crate::support::{Project, fixture, number, row, rows, shell};

struct Dump {
    file: PathBuf,
    /// The function of each call path, by its id.
    names: BTreeMap<String, String>,
}

impl Dump {
    fn text(file: &Path, kind: &str) -> String {
        let stem = file.file_stem().unwrap().to_str().unwrap();
        let names = [
            format!("expected-cube_dump-{kind}-{stem}.txt"),
            format!("expected-cube_dump-{kind}.txt"),
        ];
        let bytes = names.iter().find_map(|name| std::fs::read(file.with_file_name(name)).ok());
        String::from_utf8_lossy(&bytes.unwrap()).into_owned()
    }

    fn of(file: PathBuf) -> Self {
        let path = |line: &str| {
            let (name, rest) = line.split_once("  [ ( id=")?;
            Some((
                rest.split(',').next()?.to_owned(),
                bare(name.trim_start_matches([' ', '|', '-'])),
            ))
        };
        Self { names: Self::text(&file, "tree").lines().filter_map(path).collect(), file }
    }

    /// The heading and the rows of a table.
    fn table(&self, kind: &str) -> (Vec<String>, Vec<Vec<String>>) {
        let cells =
            |line: &str| line.split(',').map(|cell| cell.trim().to_owned()).collect::<Vec<_>>();
        let text = Self::text(&self.file, kind);
        let mut lines = text.lines().skip(1).filter(|line| !line.is_empty()).map(cells);
        (lines.next().unwrap(), lines.collect())
    }

    /// cube_dump prints six digits of each call path.
    #[track_caller]
    fn assert_agrees<'a>(
        &self,
        ours: &Value,
        cells: impl Iterator<Item = (&'a String, &'a String)>,
    ) {
        let mut sums = BTreeMap::<String, (f64, f64)>::new();
        for (path, value) in cells {
            let (sum, slack) = sums.entry(self.names[path].clone()).or_default();
            let value: f64 = value.parse().unwrap();
            (*sum, *slack) = (*sum + value, *slack + 1e-5 * value.abs() + 1e-9);
        }
        for row in rows(ours) {
            sums.get_mut(&bare(row["name"].as_str().unwrap()))
                .unwrap_or_else(|| panic!("{row}"))
                .0 -= number(&row["self"]);
        }
        for (name, (difference, slack)) in sums {
            assert!(
                difference.abs() <= slack,
                "{:?} {} {name}: off by {difference}",
                self.file,
                ours["metric"]
            );
        }
    }
}

fn dumps() -> Vec<Dump> {
    let files = cases("cube")
        .into_iter()
        .flat_map(|case| case.read_dir().unwrap())
        .map(|file| file.unwrap().path());
    files
        .filter(|file| file.extension().is_some_and(|ending| ending == "cubex"))
        .map(Dump::of)
        .collect()
}

#[test]
fn every_case_agrees_with_cube_dump_on_its_threads() {
    for dump in dumps() {
        let (heading, cells) = dump.table("by-location");
        // cube_dump prints 8-bit values as characters.
        let column = heading.iter().position(|name| name == "DOUBLE").unwrap_or(2);
        let metric = ["--metric", &heading[column]];
        let mut threads =
            rows(&report(&dump.file, &[&metric[..], &["--view", "threads"]].concat())).clone();
        // Cube's own example numbers its threads through all ranks.
        let is_by_rank = heading[column] != "DOUBLE";
        threads.sort_by_key(|row| {
            (row["rank"].as_u64().filter(|_| is_by_rank), row["thread"].as_u64())
        });
        let last = cells.iter().map(|cells| cells[1].parse::<usize>().unwrap()).max().unwrap();
        for location in [0, last / 2, last] {
            let [rank, thread] = ["rank", "thread"].map(|key| threads[location][key].to_string());
            let ours = report(
                &dump.file,
                &[&metric[..], &["--view", "functions", "--rank", &rank, "--thread", &thread]]
                    .concat(),
            );
            let own = cells.iter().filter(|cells| cells[1] == location.to_string());
            dump.assert_agrees(&ours, own.map(|cells| (&cells[0], &cells[column])));
        }
    }
}

#[test]
fn every_metric_agrees_with_cube_dump_or_is_named_in_a_warning() {
    for dump in dumps() {
        let (heading, cells) = dump.table("all-excl");
        let first = report(&dump.file, &[]);
        let warnings = first["warnings"].to_string();
        let mut compared = 0;
        for (column, name) in heading.iter().enumerate().skip(1) {
            let metric =
                first["metrics"].as_array().unwrap().iter().find(|metric| metric["name"] == **name);
            let values: Option<Vec<f64>> =
                cells.iter().map(|cells| cells[column].parse().ok()).collect();
            // A compound value has commas of its own, which shift the columns after it.
            let Some(values) = values else {
                if cells[0].len() == heading.len() || name.ends_with("INT8") {
                    continue;
                } else {
                    break;
                }
            };
            let is_zero = values.iter().all(|value| *value == 0.0);
            match metric {
                None => assert!(is_zero || warnings.contains(name), "{:?} {name}", dump.file),
                // Where cube_dump subtracts unsigned numbers it wraps or stops at 0, and it does not combine extremes.
                Some(metric)
                    if is_zero
                        || name.starts_with("UINT")
                        || !metric["combine"].is_null()
                        || values.iter().any(|value| *value > 1e18) => {}
                Some(_) => {
                    let ours = report(&dump.file, &["--view", "functions", "--metric", name]);
                    dump.assert_agrees(
                        &ours,
                        cells.iter().map(|cells| (&cells[0], &cells[column])),
                    );
                    compared += 1;
                }
            }
        }
        assert!(compared > 0, "{:?}", dump.file);
    }
}

#[test]
fn a_wait_state_shows_on_the_calling_code() {
    let (project, dump) = (stencil(), Dump::of(fixture("cube/stencil-scalasca/scout.cubex")));
    project.json(&["import", fixture("cube/stencil-scalasca").to_str().unwrap()]);
    let (heading, cells) = dump.table("all-excl");
    for (metric, caller) in [("mpi_latesender", "exchange"), ("mpi_wait_nxn", "step")] {
        let column = heading.iter().position(|name| name == metric).unwrap();
        let waited: f64 = cells.iter().map(|cells| cells[column].parse::<f64>().unwrap()).sum();
        let lines = project.json(&["report", "--metric", metric]);
        let hot = &rows(&lines)[0];
        assert_eq!(
            (&hot["file"], &hot["line"]),
            (&json!("main.c"), &json!(project.line_of("main.c", &format!("{caller}("))))
        );
        assert!((number(&hot["own"]) / waited - 1.0).abs() < 1e-5 && hot["self"] == 0.0, "{hot}");
    }
    // The waiting is in MPI, but the work that causes it is not.
    assert_eq!(project.json(&["report"])["imbalance"][0]["name"], "sweep");
}

#[test]
fn openmp_constructs_are_regions_and_their_barriers_are_not_own_code() {
    let (dump, functions) = (
        Dump::of(fixture("cube/threads/profile.cubex")),
        report(&fixture("cube/threads"), &["--view", "functions", "--rank", "1"]),
    );
    let the_loop = row(&functions, "!$omp for @threads.cpp:20");
    assert_eq!(
        (&the_loop["precision"], &the_loop["line"], &the_loop["endLine"]),
        (&json!("region"), &json!(20), &json!(22))
    );
    // The last thread has the longest rows of the triangle.
    assert_eq!(
        (&the_loop["threadSpread"]["maxThread"], &the_loop["spread"]),
        (&json!(2), &Value::Null)
    );
    let cells = dump.table("by-location").1;
    let of_rank_1 = cells.iter().filter(|cells| cells[0] == "7" && cells[1].as_str() >= "3");
    let barrier: f64 = of_rank_1.map(|cells| cells[2].parse::<f64>().unwrap()).sum();
    assert!((number(&functions["split"]["openmp"]) / barrier - 1.0).abs() < 1e-5);
}

#[test]
fn a_cut_file_says_so_and_a_lost_metric_is_named() {
    let (project, file) = (Project::empty(), fixture("cube/threads/profile.cubex"));
    let repack = format!(
        "mkdir parts; tar -xf {file:?} -C parts; cd parts; truncate -s 30 0.data; tar -cf ../short.cubex *; head -c 3000 {file:?} >../cut.cubex"
    );
    shell(&project.root, &repack);
    project.heatline(&["report", "cut.cubex"]).exits(1).says(&["cut short", "copy it again"]);
    let short = project.json(&["report", "short.cubex"]);
    assert_warns(&short, "cannot read the metric visits");
    assert_eq!(short["total"], report(&file, &[])["total"]);
    project.heatline(&["report", "."]).exits(1).says(&[
        "separate profiles",
        "cut.cubex",
        "short.cubex",
    ]);
}
