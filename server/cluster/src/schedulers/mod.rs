//! Batch schedulers. Each builds commands and parses their text, and does no I/O.

mod slurm;

use crate::Reply;

pub const SCHEDULERS: [&dyn Scheduler; 1] = [&slurm::Slurm];

pub fn named(name: &str) -> Option<&'static dyn Scheduler> {
    SCHEDULERS.into_iter().find(|scheduler| scheduler.name() == name)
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
}

#[derive(Clone, Debug, PartialEq, Eq)]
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
    Running,
    Ended(Ending),
    /// The scheduler does not know the job. That proves neither success nor failure.
    Forgotten,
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
    /// The answer was lost, and the job may exist all the same.
    Unclear,
}

pub trait Scheduler: Sync {
    fn name(&self) -> &'static str;
    /// A command that only this scheduler has.
    fn telltale(&self) -> &'static str;
    /// The lines that head a job script. Values hold no line breaks.
    fn directives(&self, resources: &Resources) -> Vec<String>;
    /// The variable that holds a running job's id.
    fn job_variable(&self) -> &'static str;
    /// Shell lines that set the array `launch` to the MPI launcher.
    fn launcher(&self, ranks: u32, threads: u32) -> String;
    /// Submits a script so that it runs in the current folder and appends its output to `log`.
    fn submit_command(&self, job_name: &str, script: &str, log: &str) -> String;
    fn parse_submission(&self, status: i32, output: &str) -> Submission;
    /// Prints the ids of the user's jobs that have this name, a line each.
    fn find_command(&self, job_name: &str) -> String;
    fn status_command(&self, job: &str) -> String;
    /// An error means that the scheduler did not answer, and says nothing about the job.
    fn parse_status(&self, job: &str, reply: &Reply) -> Result<JobState, String>;
    /// Reads an ending from the job's log, for a job that the scheduler has forgotten.
    fn ending_in_log(&self, log: &str) -> Option<Ending>;
    fn cancel_command(&self, job: &str) -> String;
    fn queues_command(&self) -> String;
    /// The default queue comes first.
    fn parse_queues(&self, output: &str) -> Vec<String>;
}
