//! Submitting exactly once, whenever the client or the connection dies.

use std::time::{Duration, Instant};

use heatline_cluster::schedulers::{Scheduler, Submission};
use heatline_cluster::{Error as ClusterError, TaskState};
use heatline_protocol::run::State;

use super::{Driver, Flow, Pace, ask_scheduler, with_scheduler};
use crate::scripts::JOB_SCRIPT;
use crate::text::slug;
use crate::{Result, printable};

/// How long a scheduler that answers must deny a job before it is believed.
const SEARCH_TIME: Duration = Duration::from_secs(60);

impl Driver<'_> {
    pub(super) fn submit(&mut self) -> Result<Flow> {
        let (remote, scheduler) = (self.remote()?, self.scheduler());
        let task = self.task(if scheduler.is_some() { "submit" } else { "job" })?;
        if matches!(task.poll(self.shell(), 0)?.state, TaskState::Absent | TaskState::NotStarted) {
            if self.folder.is_cancel_requested() {
                task.cancel(self.shell())?;
                return Err(ClusterError::Stopped.into());
            }
            let started = match scheduler {
                // The scheduler may hang, and its answer must be kept even if nobody is listening.
                Some(scheduler) => {
                    let command = scheduler.submit_command(&self.job_name(), JOB_SCRIPT, "job/log");
                    task.start(
                        self.shell(),
                        &remote.run,
                        &with_scheduler(&self.plan, scheduler, &command),
                        None,
                    )
                }
                None => task.start(
                    self.shell(),
                    &remote.run,
                    &format!("exec bash {JOB_SCRIPT}"),
                    self.plan.limit_seconds(),
                ),
            };
            match started {
                Err(ClusterError::Command(problem)) => return self.give_up(problem),
                started => started?,
            }
        }
        let Some(scheduler) = scheduler else { return self.enter(State::Running, None) };

        let mut pace = Pace::up_to(Duration::from_secs(1));
        let (submission, words) = loop {
            let poll = task.poll(self.shell(), 0)?;
            let words = printable(String::from_utf8_lossy(&poll.output).trim());
            match poll.state {
                TaskState::Running => pace.sleep(),
                TaskState::Exited { status, .. } => {
                    break (scheduler.parse_submission(status, &words), words);
                }
                _ => break (Submission::Unclear, words),
            }
        };
        let job = match submission {
            Submission::Accepted(job) => {
                self.record.warnings.extend(
                    words.lines().filter(|line| !line.starts_with(&job)).map(str::to_owned),
                );
                Some(job)
            }
            Submission::Refused => None,
            Submission::Unclear => self.search(scheduler)?,
        };
        let Some(job) = job else {
            return self.give_up(format!("the scheduler refused the job. Check queue, account and resources in heatline.toml:\n{words}"));
        };
        self.record.job = Some(job);
        self.enter(State::Queued, None)
    }

    fn job_name(&self) -> String {
        format!("hl-{}-{}", slug(&self.plan.name), self.record.id)
    }

    fn give_up(&mut self, problem: String) -> Result<Flow> {
        self.enter(State::Failed, Some(problem))
    }

    /// Looks for a job whose submission got no clear answer. It is never submitted again.
    fn search(&mut self, scheduler: &dyn Scheduler) -> Result<Option<String>> {
        self.enter(
            State::Building,
            Some("the scheduler did not answer; looking for the job".to_owned()),
        )?;
        let owner = self.remote()?.run.join("job/owner").quoted();
        let (mut pace, mut denied_since) = (Pace::up_to(Duration::from_secs(30)), None);
        loop {
            let found = ask_scheduler(
                self.shell(),
                &self.plan,
                scheduler,
                &scheduler.find_command(&self.job_name()),
            )?;
            if let Some(job) = found.text().split_whitespace().next().filter(|_| found.status == 0)
            {
                return Ok(Some(job.to_owned()));
            }
            // Taking the job's claim makes sure that one which turns up later does nothing.
            let is_denied = found.status == 0
                && denied_since.get_or_insert_with(Instant::now).elapsed() > SEARCH_TIME;
            let claim = if is_denied || self.folder.is_cancel_requested() {
                format!("ln -sn none {owner}")
            } else {
                String::new()
            };
            match self.shell().run(&format!("{claim}\nreadlink {owner}"))?.text().trim() {
                "" if claim.is_empty() => {}
                "" | "none" if self.folder.is_cancel_requested() => {
                    return Err(ClusterError::Stopped.into());
                }
                "" | "none" => return Ok(None),
                job => return Ok(Some(job.to_owned())),
            }
            std::thread::sleep(Duration::from_secs_f64(self.plan.poll_seconds().unwrap_or(2.0)));
            pace.sleep();
        }
    }
}
