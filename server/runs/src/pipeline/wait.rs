//! Waiting for the job, and telling how it ended.
//!
//! The job's own files show that it has started and how it exited, and are cheap to look at. The
//! scheduler is asked ever more rarely, for the queue's reason and for jobs that left no status.

use std::time::{Duration, Instant};

use heatline_cluster::schedulers::{Cause, Ending, JobState, Scheduler};
use heatline_cluster::{Shell, Task, TaskState};
use heatline_protocol::run::{Log, State};

use super::{Driver, Flow, Pace, ask_scheduler, scheduler_of};
use crate::store::{Outcome, Record};
use crate::{Plan, Result};

const LONGEST_BETWEEN_QUESTIONS: Duration = Duration::from_secs(60);
/// A network file system may show a job's last files this long after its end.
const FILE_DELAY: Duration = Duration::from_secs(10);

/// Tells the target to stop whatever the run has started.
pub(super) fn stop(shell: &Shell, plan: &Plan, record: &Record) -> Result<()> {
    let Some(remote) = &record.remote else { return Ok(()) };
    if let Some((scheduler, job)) = scheduler_of(plan).zip(record.job.as_ref()) {
        ask_scheduler(shell, plan, scheduler, &scheduler.cancel_command(job))?
            .success(&format!("cancel job {job}"))?;
        return Ok(());
    }
    Ok(Task(remote.run.join(if record.checked { "job" } else { "build" })).cancel(shell)?)
}

impl Driver<'_> {
    pub(super) fn wait(&mut self) -> Result<Flow> {
        let (task, scheduler) = (self.task("job")?, self.scheduler());
        let floor = Duration::from_secs_f64(self.plan.poll_seconds().unwrap_or(1.0));
        let mut pace = Pace::up_to(Duration::from_secs(2));
        let (mut asked, mut gone): (Option<Instant>, Option<(Instant, Option<Ending>)>) =
            (None, None);
        let (status, ending) = loop {
            if self.has_new_cancel() {
                self.pass_on_cancel()?;
                (asked, pace) = (None, Pace::up_to(pace.longest));
            }
            let state = self.pull(&task, Log::Job)?;
            let has_started = matches!(state, TaskState::Running | TaskState::Lost);
            match (state, scheduler) {
                (TaskState::Exited { status, timed_out }, _) => {
                    let words = self.plan.launch.time.clone().unwrap_or_default();
                    break (
                        Some(status),
                        timed_out.then_some(Ending { cause: Cause::TimeLimit, words }),
                    );
                }
                (TaskState::Running, None) => {}
                (_, None) => break (None, None),
                (_, Some(scheduler)) => {
                    if has_started {
                        self.enter(State::Running, None)?;
                    }
                    let interval =
                        (pace.since.elapsed() / 5).min(LONGEST_BETWEEN_QUESTIONS).max(floor);
                    if let Some((since, ending)) = &gone {
                        let was_cancelled =
                            ending.as_ref().is_some_and(|ending| ending.cause == Cause::Cancelled);
                        if since.elapsed() > FILE_DELAY || was_cancelled {
                            break (None, ending.clone());
                        }
                    } else if asked.is_none_or(|asked| asked.elapsed() >= interval) {
                        asked = Some(Instant::now());
                        gone = self
                            .ask(scheduler, has_started)?
                            .map(|ending| (Instant::now(), ending));
                        if self.record.state == State::Failed {
                            return Ok(Flow::GoOn);
                        }
                    }
                }
            }
            if self.only_looks() && gone.is_none() {
                return Ok(Flow::Pause);
            }
            pace.sleep();
        };
        self.record.outcome = Some(self.outcome(status, ending)?);
        self.enter(State::Collecting, None)
    }

    /// `Some` if the job has left the queue, with its ending if the scheduler still knows that.
    fn ask(
        &mut self,
        scheduler: &dyn Scheduler,
        has_started: bool,
    ) -> Result<Option<Option<Ending>>> {
        let job = self.record.job.clone().unwrap_or_default();
        let reply =
            ask_scheduler(self.shell(), &self.plan, scheduler, &scheduler.status_command(&job))?;
        match scheduler.parse_status(&job, &reply) {
            Err(words) => self.enter(
                self.record.state,
                Some(format!("the scheduler does not answer: {words}")),
            )?,
            Ok(JobState::Ended(ending)) => return Ok(Some(Some(ending))),
            Ok(JobState::Forgotten) => return Ok(Some(None)),
            Ok(JobState::Running) => self.enter(State::Running, None)?,
            Ok(_) if has_started => Flow::GoOn,
            // The same reasons can appear for a while when nodes are down, and a place in the queue is precious.
            Ok(JobState::Impossible { reason }) if !self.record.was_eligible => {
                stop(self.shell(), &self.plan, &self.record)?;
                let advice = "Ask for fewer nodes or less time, or for another queue or account";
                self.enter(
                    State::Failed,
                    Some(format!(
                        "job {job} could never start and was cancelled: {reason}. {advice}"
                    )),
                )?
            }
            Ok(JobState::Impossible { reason }) => self.enter(State::Queued, Some(reason))?,
            Ok(JobState::Waiting { reason, eligible }) => {
                self.record.was_eligible |= eligible;
                self.enter(State::Queued, reason)?
            }
        };
        Ok(None)
    }

    fn outcome(&self, status: Option<i32>, ending: Option<Ending>) -> Result<Outcome> {
        let ending =
            ending.or_else(|| self.scheduler()?.ending_in_log(&self.reporter.tail(Log::Job)));
        let (cause, words) =
            ending.map_or((Cause::Exited, None), |ending| (ending.cause, Some(ending.words)));
        let said = words.map(|words| format!(" ({words})")).unwrap_or_default();
        let was_asked =
            self.record.cancel_sent || self.folder.is_cancel_requested() && status != Some(0);
        let (state, reason) = match (cause, status) {
            (Cause::TimeLimit, _) => (
                State::Failed,
                format!(
                    "the job reached its time limit{said}. Raise `time`, or give the program less work"
                ),
            ),
            _ if was_asked => {
                return Ok(Outcome { state: State::Cancelled, exit_code: status, reason: None });
            }
            (Cause::Cancelled, _) => {
                (State::Cancelled, format!("the job was cancelled outside heatline{said}"))
            }
            (Cause::Killed, _) => (State::Failed, format!("the job was killed{said}")),
            (_, Some(0)) => {
                return Ok(Outcome { state: State::Done, exit_code: status, reason: None });
            }
            (_, Some(status)) => (
                State::Failed,
                self.problem(Log::Job, format!("the program {}", describe(status)))?,
            ),
            (_, None) => {
                let advice = "It was killed, or could not write to the target's `dir`: a full disk, or one that compute nodes do not see";
                (
                    State::Failed,
                    format!(
                        "the job ended and left no exit status{said}. {advice}{}",
                        self.reporter.cause_in(Log::Job)
                    ),
                )
            }
        };
        Ok(Outcome { state, exit_code: status, reason: Some(reason) })
    }
}

pub(super) fn describe(status: i32) -> String {
    let signal = match status - 128 {
        4 => "crashed with SIGILL (illegal instruction)",
        6 => "aborted with SIGABRT",
        7 => "crashed with SIGBUS (bus error)",
        8 => "crashed with SIGFPE (arithmetic error)",
        9 => "was killed with SIGKILL, as when memory runs out",
        11 => "crashed with SIGSEGV (segmentation fault)",
        15 => "was stopped with SIGTERM",
        _ => return format!("failed with exit status {status}"),
    };
    signal.to_owned()
}
