//! How a program scales, and which of its lines do not.
//!
//! A run takes as long as the main thread of its slowest rank, so only main threads are looked at.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use heatline_profile::LineRow;
use heatline_protocol::make;
use heatline_protocol::report::Row;
use heatline_protocol::run::Completeness;
use heatline_protocol::viewer::{Scaling, ScalingRow, ScalingRun};

use super::matching::{Key, Matcher};
use super::showing::{metric, tidy};
use super::{Choice, Loaded, Showing};
use crate::text::some_of;
use crate::{Error, Plan, Project, Result};

const MOST_ROWS: usize = 30;
/// Of the last run's time. A smaller loss is not worth a row.
const WORTH_LISTING: f64 = 0.005;

impl Project {
    /// A run, and the newest other one of the same launch and sources for each number of cores.
    fn series_of(&self, run: &str) -> Vec<String> {
        let facts = |id: &str| {
            let folder = self.store.run(id);
            let record = folder
                .load()
                .ok()
                .filter(|record| id == run || record.profile == Completeness::Complete)?;
            Some((record.plan?, folder))
        };
        let Some((plan, folder)) = facts(run) else { return vec![run.to_owned()] };
        let (sources, mut by_cores) = (folder.snapshot().ok(), BTreeMap::new());
        by_cores.insert(cores(&plan).1, run.to_owned());
        for other in self.runs() {
            if let Some((other_plan, folder)) = facts(&other.id)
                && !by_cores.contains_key(&cores(&other_plan).1)
                && other_plan.does_the_work_of(&plan)
                && folder.snapshot().ok().is_some_and(|other| {
                    sources.as_ref().is_some_and(|own| own.has_the_code_of(&other))
                })
            {
                by_cores.insert(cores(&other_plan).1, other.id);
            }
        }
        by_cores.into_values().collect()
    }
}

impl Loaded {
    /// The runs that are named, or else the series that this one belongs to.
    pub fn series(self: &Arc<Self>, named: Option<&[String]>) -> Result<Vec<Arc<Self>>> {
        let runs = match (named, &self.run) {
            (Some(named), _) => {
                named.iter().map(|run| self.project.named_run(run)).collect::<Result<_>>()?
            }
            (None, Some(run)) => self.project.series_of(run),
            (None, None) => Vec::new(),
        };
        let load = |run: &String| {
            if self.run.as_ref() == Some(run) {
                Ok(self.clone())
            } else {
                Self::run(&self.project, run).map(Arc::new)
            }
        };
        runs.iter().map(load).collect()
    }
}

/// The ranks, and those times their threads.
fn cores(plan: &Plan) -> (u32, u32) {
    let ranks = plan.launch.ranks.unwrap_or(1);
    (ranks, ranks.saturating_mul(plan.threads()))
}

struct Measured {
    main_threads: Showing,
    run: ScalingRun,
}

impl Measured {
    fn new(loaded: Arc<Loaded>, metric: Option<&str>) -> Result<Self> {
        let main_threads =
            Showing::chosen(loaded, Choice { metric, thread: Some(0), ..Choice::default() })?;
        let threads = main_threads.analysis.threads_of_ranks();
        let time = threads
            .iter()
            .filter(|thread| thread.0.thread == Some(0))
            .fold(0.0, |most, thread| thread.1.max(most));
        // The helper threads of libraries run next to none of the program.
        let busiest = threads.iter().fold(0.0, |most, thread| thread.2[0].max(most));
        let workers = threads
            .iter()
            .filter(|thread| thread.0.thread == Some(0) || thread.2[0] > 0.05 * busiest)
            .count();
        let loaded = &main_threads.loaded;
        let (ranks, cores) =
            loaded.plan.as_ref().map_or((main_threads.summary.ranks, workers as u32), cores);
        let run = make!(ScalingRun { run: loaded.run.clone(), ranks, cores, time: tidy(time) });
        Ok(Self { main_threads, run })
    }
}

/// What a line adds to the run's time. Waiting counts only as far as every rank does it, since the
/// rest is the time of the lines that are waited for.
fn time_of(line: &LineRow) -> f64 {
    let Some(own) = &line.spread else { return line.costs.own };
    line.work.as_ref().map_or(own.min, |work| work.max + (own.min - work.min).max(0.0))
}

/// `is_weak`: the work grows with the cores.
pub fn scaling(
    series: Vec<Arc<Loaded>>,
    metric_name: Option<&str>,
    is_weak: bool,
) -> Result<Scaling> {
    let mut measured: Vec<Measured> = Vec::new();
    for loaded in series {
        let name = measured.first().map(|first| &*first.main_threads.summary.metric.name);
        measured.push(Measured::new(loaded, name.or(metric_name))?);
    }
    measured.sort_by_key(|measured| measured.run.cores);
    let (first, last) = match &measured[..] {
        [first, .., last] if first.run.cores < last.run.cores => (first, last),
        _ => {
            return Err(Error::Failed(
                "scaling needs runs of the same sources on different numbers of cores; `heatline run --ranks 1,2,4` makes them".to_owned(),
            ));
        }
    };
    if last.main_threads.summary.metric.combine.is_some()
        || measured.iter().any(|measured| measured.run.time <= 0.0)
    {
        return Err(Error::Failed("one of the runs has no time in that metric; give the program more work, or choose another".to_owned()));
    }
    // What is left of a time that scales ideally.
    let ideal = |run: &ScalingRun| {
        if is_weak { 1.0 } else { f64::from(first.run.cores) / f64::from(run.cores) }
    };

    let (mut lines, mut functions) = (Table::new(), Table::new());
    for (index, Measured { main_threads: showing, .. }) in measured.iter().enumerate().rev() {
        let mut matcher = Matcher::new(&showing.loaded, &last.main_threads.loaded);
        for line in showing.analysis.lines().iter().filter(|line| line.costs.own > 0.0) {
            for (table, mut row) in [
                (&mut lines, showing.line_row(line)),
                (&mut functions, showing.row(line.function, line.costs)),
            ] {
                table
                    .entry(matcher.follow(&mut row))
                    .or_insert_with(|| (row, vec![0.0; measured.len()]))
                    .1[index] += time_of(line);
            }
        }
    }
    let worst = |table: Table| {
        let rows = table.into_values().filter_map(|(row, times)| {
            let (expected, time) = (times[0] * ideal(&last.run), times[times.len() - 1]);
            // What is expected is as much more certain as it has been scaled down.
            let noise =
                last.main_threads.analysis.metric().noise(time, expected * ideal(&last.run));
            let is_real = time - expected > noise.max(WORTH_LISTING * last.run.time);
            let times = times.into_iter().map(tidy).collect();
            is_real.then(|| {
                make!(ScalingRow {
                    name: row.name,
                    file: row.file,
                    line: row.line,
                    times,
                    lost: tidy(time - expected)
                })
            })
        });
        let mut rows: Vec<ScalingRow> = rows.collect();
        rows.sort_by(|a, b| {
            b.lost
                .total_cmp(&a.lost)
                .then_with(|| (&a.file, a.line, &a.name).cmp(&(&b.file, b.line, &b.name)))
        });
        rows.truncate(MOST_ROWS);
        rows
    };
    let runs = measured.iter().map(|Measured { run, .. }| {
        let mut run = run.clone();
        let efficiency = first.run.time * ideal(&run) / run.time;
        (run.efficiency, run.speedup) = (
            tidy(efficiency),
            tidy(efficiency * f64::from(run.cores) / f64::from(first.run.cores)),
        );
        run
    });
    Ok(make!(Scaling {
        metric: Some(metric(last.main_threads.analysis.metric())),
        runs: runs.collect(),
        lines: worst(lines),
        functions: worst(functions),
        warnings: warnings(&measured),
    }))
}

/// Each row with its time in each run.
type Table = HashMap<Key, (Row, Vec<f64>)>;

fn warnings(measured: &[Measured]) -> Vec<String> {
    let format = |measured: &Measured| measured.main_threads.loaded.format();
    let partial = measured.iter().filter(|measured| measured.main_threads.loaded.is_partial);
    let partial = some_of(partial.map(|measured| measured.run.cores));
    let warnings = [
        (!partial.is_empty()).then(|| format!("the profiles on these numbers of cores are partial, so their times are too short: {partial}")),
        measured.iter().any(|other| format(other) != format(&measured[0])).then(|| "the runs are of different profilers, which measure differently".to_owned()),
        (format(&measured[0]) == "gprof").then(|| "gprof cannot see time in MPI, so the program scales worse than this shows. perf can".to_owned()),
    ];
    warnings.into_iter().flatten().collect()
}
