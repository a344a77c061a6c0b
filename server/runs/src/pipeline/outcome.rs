//! Telling how a build or a program ended. Every reason for that is written here.

use heatline_cluster::schedulers::{Cause, Ending, RESTART_LINE};
use heatline_cluster::{TaskPoll, TaskState};
use heatline_protocol::run::{Log, State};

use super::Driver;
use crate::store::Outcome;
use crate::{Result, printable};

const TERMINATED: [i32; 2] = [128 + 15, 128 + 9];

/// The last look at a job's files, and what its scheduler said.
pub(super) struct End {
    pub poll: TaskPoll,
    pub ending: Option<Ending>,
}

impl End {
    fn status(&self) -> Option<i32> {
        match self.poll.state {
            TaskState::Exited(status) => Some(status),
            _ => self.poll.stopped,
        }
    }

    /// Nothing cut it short, whatever was asked of it afterwards.
    fn ran_its_course(&self) -> bool {
        self.poll.stopped.is_none()
            && self.status().is_some_and(|status| !TERMINATED.contains(&status))
    }
}

impl Driver<'_> {
    pub(super) fn outcome(&self, end: End) -> Result<Outcome> {
        let (status, ran_its_course) = (end.status(), end.ran_its_course());
        let outcome = |state, reason| Ok(Outcome { state, exit_code: status, reason });
        if status == Some(0) && ran_its_course {
            return outcome(State::Done, None);
        }
        let (cause, said) = self.cause(end, self.plan.launch.time.as_deref())?;
        let reason = match (cause, status) {
            (Cause::TimeLimit, _) => {
                format!(
                    "the job reached its time limit{said}. Raise `time`, or give the program less work"
                )
            }
            _ if self.folder.is_cancel_requested()
                && (!ran_its_course || cause == Cause::Cancelled) =>
            {
                return outcome(State::Cancelled, None);
            }
            (Cause::Cancelled, _) => {
                return outcome(
                    State::Cancelled,
                    Some(format!("the job was cancelled outside heatline{said}")),
                );
            }
            (Cause::Killed, _) => format!("the job was killed{said}"),
            (_, Some(0)) => format!("the job was told to stop before the program's end{said}"),
            (_, Some(status)) => self.problem(Log::Job, self.culprit(status)?)?,
            (_, None) => self.no_status("the job", &said)?,
        };
        outcome(State::Failed, Some(reason))
    }

    pub(super) fn build_problem(&self, end: End) -> Result<Option<String>> {
        let status = end.status();
        if status == Some(0) {
            return Ok(None);
        }
        let (cause, said) = self.cause(end, self.plan.build_resources().time)?;
        Ok(Some(match (cause, status) {
            (Cause::TimeLimit, _) => {
                format!("the build reached its time limit{said}. Raise `build-time`")
            }
            (Cause::Exited, Some(status)) => {
                self.problem(Log::Build, format!("the build ended with exit status {status}"))?
            }
            (Cause::Exited, None) if self.record.build_job.is_some() => {
                self.no_status("the build's job", &said)?
            }
            _ => format!(
                "the build was killed, or its folder removed, on the target{said}; run again"
            ),
        }))
    }

    /// With the scheduler's own words in brackets.
    fn cause(&self, end: End, limit: Option<&str>) -> Result<(Cause, String)> {
        let timeout = end.poll.timed_out.then(|| Ending {
            cause: Cause::TimeLimit,
            words: limit.unwrap_or_default().to_owned(),
        });
        let log = self.reporter.tail(self.work().log());
        let log = format!(
            "{}\n{}",
            log.rsplit(RESTART_LINE).next().unwrap_or_default(),
            self.scheduler_output()?
        );
        let logged = self.scheduler().and_then(|scheduler| scheduler.ending_in_log(&log));
        let mut endings: Vec<Ending> =
            [timeout, end.ending, logged].into_iter().flatten().collect();
        endings.sort_by_key(|ending| ending.cause == Cause::Exited);
        Ok(endings.first().map_or((Cause::Exited, String::new()), |ending| {
            (ending.cause, format!(" ({})", printable(&ending.words)))
        }))
    }

    fn scheduler_output(&self) -> Result<String> {
        let file = self.remote()?.run.join(self.work().folder()).join("output");
        Ok(printable(&self.shell().run(&format!("tail -c 16K {}", file.quoted()))?.text()))
    }

    fn no_status(&self, what: &str, said: &str) -> Result<String> {
        let advice = "It was killed, or could not write to the target's `dir`: a full disk, or one that compute nodes do not see";
        let mut cause = self.reporter.cause_in(self.work().log());
        if cause.is_empty() {
            let output = self.scheduler_output()?;
            cause.extend(
                output
                    .lines()
                    .rfind(|line| !line.trim().is_empty())
                    .map(|line| format!(":\n  {line}")),
            );
        }
        Ok(format!("{what} ended and left no exit status{said}. {advice}{cause}"))
    }

    /// A launcher's exit status may be its own, or that of a rank that was only stopped because another failed.
    fn culprit(&self, status: i32) -> Result<String> {
        let folder = self.remote()?.run.join("profile").quoted();
        let command = format!(
            "cd {folder} && find . -maxdepth 1 -name 'rank-*.status' -exec grep -H -m 1 '' {{}} +"
        );
        let lines = self.shell().run(&command)?.text();
        let parse = |line: &str| {
            let (rank, exit) = line.strip_prefix("./rank-")?.split_once(".status:")?;
            Some((rank.parse::<u32>().ok()?, exit.parse::<i32>().ok()?))
        };
        let failed = lines
            .lines()
            .filter_map(parse)
            .filter(|(_, exit)| *exit != 0 && !TERMINATED.contains(exit))
            .min();
        Ok(match failed.filter(|_| self.plan.launch.ranks.is_some()) {
            Some((rank, exit)) => format!("rank {rank} {}", describe(exit)),
            None if lines.is_empty() && (1..128).contains(&status) => {
                format!("the program never started, since its launcher {}", describe(status))
            }
            None => format!("the program {}", describe(status)),
        })
    }
}

/// Whether a run's reason is one of [`describe`]'s for a signal that the program raised itself.
pub(crate) fn is_crash(reason: &str) -> bool {
    let first = reason.lines().next().unwrap_or_default();
    first.contains(" crashed with SIG") || first.contains(" aborted with SIG")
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
