//! Batch schedulers. Each builds commands and parses their text, and does no I/O.

mod lsf;
mod pbs;
mod pjm;
mod sge;
mod slurm;
mod text;

use std::collections::BTreeMap;

use crate::{Reply, quote};

/// Where the commands of several are installed, the first that answers is taken.
pub const SCHEDULERS: [&dyn Scheduler; 5] =
    [&slurm::Slurm, &sge::GridEngine, &pbs::Pbs, &lsf::Lsf, &pjm::Pjm];

/// The file that [`script_head`] needs in the job's folder, and its text.
pub const GUARD: (&str, &str) = ("guard.sh", include_str!("../scripts/guard.sh"));

/// The line with which the guard parts a requeued job's attempts in its log.
pub const RESTART_LINE: &str = "heatline: the scheduler has started the job again";

pub fn named(name: &str) -> Option<&'static dyn Scheduler> {
    SCHEDULERS.into_iter().find(|scheduler| scheduler.name() == name)
}

/// The lines that begin a job's script. The job then looks like a [`crate::Task`] in `folder`.
pub fn script_head(
    scheduler: Option<&dyn Scheduler>,
    resources: &Resources,
    folder: &str,
) -> String {
    let Some(scheduler) = scheduler else { return format!(". ./{} {folder} || exit", GUARD.0) };
    let seconds = resources.time.and_then(text::seconds);
    let limit =
        seconds.map_or(0, |seconds| seconds.saturating_sub((seconds / 10).clamp(3, 20)).max(1));
    let watch = if scheduler.stops_gently() { String::new() } else { format!(" {limit}") };
    let guard =
        format!(". ./{} {folder} \"${}\"{watch} || exit", GUARD.0, scheduler.job_variable());
    let mut lines = scheduler.directives(resources);
    lines
        .extend([scheduler.prologue(resources), guard].into_iter().filter(|line| !line.is_empty()));
    lines.join("\n")
}

/// Shell functions that stand in for a scheduler's commands. Each gets the arguments at its end,
/// unless it places them itself.
pub fn overrides(commands: &BTreeMap<String, String>) -> String {
    let function = |(name, text): (&String, &String)| {
        let arguments = if text.contains("$@") { "" } else { " \"$@\"" };
        format!(
            "{name}() (unset -f {name}; eval {})\n",
            quote(&format!("{}{arguments}", text.trim_end()))
        )
    };
    commands.iter().map(function).collect()
}

/// What a job asks for.
#[derive(Clone, Debug, Default)]
pub struct Resources<'a> {
    pub nodes: Option<u32>,
    pub ranks: Option<u32>,
    pub threads: u32,
    pub gpus: u32,
    pub memory: Option<&'a str>,
    /// HH:MM:SS.
    pub time: Option<&'a str>,
    pub account: Option<&'a str>,
    pub queue: Option<&'a str>,
    /// Raw lines, with or without the scheduler's prefix.
    pub directives: Vec<&'a str>,
    pub parallel_environment: Option<&'a str>,
    /// The job works on a copy of its folder, and leaves that as `stage-out.tar`.
    pub is_staged: bool,
}

impl Resources<'_> {
    /// Without MPI, each node counts as one.
    fn tasks(&self) -> u32 {
        self.ranks.or(self.nodes).unwrap_or(1)
    }

    fn tasks_a_node(&self) -> u32 {
        self.tasks().div_ceil(self.nodes.unwrap_or(1))
    }

    /// One task with a node's share of the cores, but no more than any node is likely to have.
    pub fn on_one_node(self) -> Self {
        const MOST_CORES: u32 = 16;
        let threads = self.tasks_a_node().saturating_mul(self.threads).min(MOST_CORES);
        Self { nodes: Some(1), ranks: None, threads, ..self }
    }

    fn has_directive(&self, text: &str) -> bool {
        self.directives.iter().any(|line| line.contains(text))
    }

    /// heatline's own options and then the user's, each behind the scheduler's prefix.
    fn lines(&self, prefix: &str, own: impl IntoIterator<Item = Option<String>>) -> Vec<String> {
        let raw = self.directives.iter().map(|line| line.trim_start().to_owned());
        let prefixed =
            |line: String| if line.starts_with('#') { line } else { format!("{prefix} {line}") };
        own.into_iter().flatten().chain(raw).map(prefixed).collect()
    }
}

/// A script to submit from the current folder, in which it is to run.
pub struct Request<'a> {
    pub name: &'a str,
    pub script: &'a str,
    /// The job's own folder. The scheduler appends its words to the `log` there, or writes `output`.
    pub folder: &'a str,
    pub resources: &'a Resources<'a>,
}

impl Request<'_> {
    /// The name, the script and a file of the folder, as words of a command.
    fn words(&self, file: &str) -> [String; 3] {
        [self.name, self.script, &format!("{}/{file}", self.folder)].map(quote)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Job {
    pub id: String,
    pub name: String,
    pub state: JobState,
    pub queue: Option<String>,
    pub nodes: Option<u32>,
    /// Where the scheduler counts cores rather than nodes.
    pub slots: Option<u32>,
    /// Its first node.
    pub host: Option<String>,
    /// When it started or is expected to, as the scheduler writes that.
    pub start: Option<String>,
    pub elapsed_seconds: Option<u32>,
    pub limit_seconds: Option<u32>,
}

impl Job {
    /// PBS follows a number with its server's name, in more than one spelling.
    pub fn has_id(&self, id: &str) -> bool {
        self.id.split('.').next() == id.split('.').next()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub queues: Vec<Queue>,
    pub nodes: Option<Nodes>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Queue {
    pub name: String,
    pub is_default: bool,
    /// It neither takes nor starts jobs, or only one of the two.
    pub is_closed: bool,
    pub nodes: Option<Nodes>,
    pub limit_seconds: Option<u32>,
    pub most_nodes: Option<u32>,
}

/// A node is busy if any job runs on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nodes {
    pub free: u32,
    pub busy: u32,
    pub down: u32,
}

impl Nodes {
    fn count(&mut self, is_busy: bool, is_down: bool) {
        *match (is_busy, is_down) {
            (true, _) => &mut self.busy,
            (_, true) => &mut self.down,
            _ => &mut self.free,
        } += 1;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum JobState {
    /// `eligible`: the scheduler has found that the job can run, and it waits only for its turn.
    Waiting {
        reason: Option<String>,
        eligible: bool,
    },
    /// The scheduler keeps the job, but says that it asks for what the queue cannot give.
    Impossible {
        reason: String,
    },
    #[default]
    Running,
    Ended(Ending),
}

impl JobState {
    fn waiting(reason: Option<&str>) -> Self {
        Self::Waiting { reason: reason.map(str::to_owned), eligible: false }
    }

    fn ended(cause: Cause, words: impl Into<String>) -> Self {
        Self::Ended(Ending { cause, words: words.into() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub cause: Cause,
    /// The scheduler's own words.
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The script ended by itself, well or badly.
    Exited,
    TimeLimit,
    Cancelled,
    /// The machine's doing: memory ran out, a node failed, or the job was pre-empted.
    Killed,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Submission {
    Accepted(String),
    Refused,
    /// The scheduler is down, and has certainly not seen the job.
    Unreachable,
    /// The answer was lost, and the job may exist all the same.
    Unclear,
}

impl Submission {
    /// `unreachable` and `lost` are the scheduler's words for those two failures.
    fn judge(
        status: i32,
        id: Option<&str>,
        output: &str,
        unreachable: &[&str],
        lost: &[&str],
    ) -> Self {
        let says = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
        let was_killed = [128 + 1, 128 + 2, 128 + 9, 128 + 11, 128 + 15].contains(&status);
        match id {
            Some(id) if status == 0 => Self::Accepted(id.to_owned()),
            _ if status == 0 || was_killed || id.is_some() || says(lost) => Self::Unclear,
            _ if says(unreachable) => Self::Unreachable,
            _ => Self::Refused,
        }
    }
}

/// Commands may hang, so callers give each a time limit.
pub trait Scheduler: Sync {
    fn name(&self) -> &'static str;
    /// The programs that it is driven with, which a site may override. The first submits.
    fn programs(&self) -> &'static [&'static str];
    /// A command that succeeds where this scheduler is installed.
    fn telltale(&self) -> &'static str;

    /// The lines that head a job script. Values hold no line breaks.
    fn directives(&self, resources: &Resources) -> Vec<String>;
    /// Shell lines that bring a job to the folder it was submitted from. They may define
    /// `hl_epilogue` and `hl_stage_out`, to run before and after its exit status is written.
    fn prologue(&self, _resources: &Resources) -> String {
        String::new()
    }
    /// The variable that holds a running job's id.
    fn job_variable(&self) -> &'static str;
    /// Whether a cancel and the time limit begin with SIGTERM to every rank, which lets them save
    /// their profiles. If not, the job's script sees to that.
    fn stops_gently(&self) -> bool {
        false
    }
    /// Shell lines that set the array `launch` to the MPI launcher.
    fn launcher(&self, ranks: u32, _threads: u32) -> String {
        format!("launch=(mpiexec -n {ranks})")
    }

    fn submit_command(&self, request: &Request) -> String;
    fn parse_submission(&self, status: i32, output: &str) -> Submission;
    /// Fails if the job would be refused, and submits nothing.
    fn trial_command(&self, _request: &Request) -> Option<String> {
        None
    }
    /// Prints the accounts that the user may charge.
    fn accounts_command(&self) -> Option<&'static str> {
        None
    }
    fn cancel_command(&self, job: &str) -> String;

    /// Lists all of the user's jobs.
    fn jobs_command(&self) -> String;
    /// An error means that the scheduler did not answer, and says nothing about any job.
    fn parse_jobs(&self, reply: &Reply) -> Result<Vec<Job>, String>;
    /// Looks up a job that is no longer listed.
    fn history_command(&self, job: &str) -> String;
    /// `None` proves neither success nor failure: a site may keep no history.
    fn parse_history(&self, output: &str) -> Option<JobState>;
    /// Reads an ending from what the job and the scheduler wrote.
    fn ending_in_log(&self, _log: &str) -> Option<Ending> {
        None
    }

    fn queues_command(&self) -> String;
    fn parse_site(&self, output: &str) -> Site;
    /// The names alone, the default first.
    fn parse_queues(&self, output: &str) -> Vec<String> {
        let mut queues = self.parse_site(output).queues;
        queues.sort_by_key(|queue| !queue.is_default);
        queues.into_iter().map(|queue| queue.name).collect()
    }

    fn allocations(&self) -> Option<&dyn Allocations> {
        None
    }
}

/// Running inside a job that the user holds already.
pub trait Allocations {
    /// What the user types to get one of this name.
    fn example(&self, name: &str, resources: &Resources) -> String;
    /// Runs a script on the allocation's first node, and waits for it. The script stops itself on a
    /// cancel and at its time limit, and leaves the allocation standing.
    fn enter_command(&self, allocation: &Job, request: &Request) -> String;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub(super) fn reply(stdout: &str) -> Reply {
        Reply { stdout: stdout.into(), ..Reply::default() }
    }

    pub(super) fn hybrid() -> Resources<'static> {
        Resources {
            nodes: Some(2),
            ranks: Some(6),
            threads: 4,
            gpus: 1,
            memory: Some("24G"),
            time: Some("01:00:30"),
            account: Some("a b"),
            queue: Some("small"),
            ..Resources::default()
        }
    }

    #[test]
    fn a_command_that_failed_is_never_an_empty_queue() {
        for scheduler in SCHEDULERS {
            let silent = Reply { status: 124, ..Reply::default() };
            assert!(scheduler.parse_jobs(&silent).is_err(), "{}", scheduler.name());
        }
    }

    #[cfg(unix)]
    #[test]
    fn an_override_gets_the_arguments_and_may_call_what_it_replaces() {
        let commands = [("echo", "echo 'a  b'"), ("qsub", "printf '%s,' \"$@\" last")];
        let commands = commands.map(|(name, text)| (name.to_owned(), text.to_owned())).into();
        let script = format!("{}echo '$c'; qsub 1 '2 3'", overrides(&commands));
        let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(output.stdout, b"a  b $c\n1,2 3,last,");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_output_makes_a_parser_panic(
            text in "(Job Id: |Queue: |H,JOB_ID,ST|JOB_ID |QUEUE_NAME |HOST_NAME |RSCUNIT |RSCGRP |<job_info>|</job_info>|Job <| = |failed |4294967295|[0-9]{1,3}|[-:,|/ \n\t\x1f]|[A-Zé]){0,60}"
        ) {
            for scheduler in SCHEDULERS {
                let jobs = scheduler.parse_jobs(&reply(&text)).unwrap_or_default();
                prop_assert!(jobs.len() <= text.lines().count());
                let _ = (scheduler.parse_site(&text), scheduler.parse_history(&text), scheduler.ending_in_log(&text));
                prop_assert!(!matches!(scheduler.parse_submission(1, &text), Submission::Accepted(_)));
            }
        }
    }
}
