//! The scheduler, the queue's limits, the account, and a look from a compute node.

use std::time::{Duration, Instant};

use heatline_cluster::schedulers::{GUARD, JobState, Request, Resources, Submission, script_head};
use heatline_cluster::{RemotePath, Task, TaskState, quote};
use heatline_protocol::cluster::Verdict;
use heatline_protocol::make;
use heatline_protocol::run::Event;
use jiff::Timestamp;

use super::Exam;
use super::software::PERF_LEVEL;
use crate::pipeline::batch::Batch;
use crate::pipeline::{cancel_job, find_allocation};
use crate::text::some_of;
use crate::{Error, Result, clock};

const SCRIPT: &str = "probe.sh";
const LONGEST_PROBE: Duration = Duration::from_secs(600);
/// A network file system may show a job's files this long after its end.
const FILE_DELAY: Duration = Duration::from_secs(10);
const CHECK_KEYS: &str =
    "Check `account`, `queue`, `directives` and the resources in heatline.toml";

impl Exam<'_> {
    pub(super) fn scheduling(&mut self, folder: Option<&RemotePath>, probe: bool) -> Result<()> {
        let plan = match self.session.with_scheduler(&self.plan) {
            Err(Error::Usage(problem)) => {
                let (message, fix) = problem.split_once(". ").unwrap_or((&problem, ""));
                self.found("scheduler", Verdict::Problem, message, fix);
                return Ok(());
            }
            plan => plan?,
        };
        let Some(batch) = Batch::of(self.shell, &plan) else {
            self.ok("scheduler", "none: programs run on that machine itself");
            return Ok(());
        };
        let name = batch.scheduler.name();
        if let Err(words) = batch.jobs_now(Timestamp::now())?.jobs {
            let fix = "It may be down for a while. If the site has another, set `scheduler`; if it wraps the commands, set `commands`";
            self.found(
                "scheduler",
                Verdict::Problem,
                format!("{name} does not answer: {words}"),
                fix,
            );
            return Ok(());
        }
        self.ok("scheduler", format!("{name} answers"));
        if let Some(wanted) = plan.allocation() {
            match find_allocation(&batch, wanted) {
                Ok((job, _)) => self.ok("allocation", format!("job {} is running", job.id)),
                Err(Error::Failed(problem)) => self.found(
                    "allocation",
                    Verdict::Problem,
                    problem,
                    "Or remove `allocation` from the launch",
                ),
                Err(error) => return Err(error),
            }
            return Ok(());
        }
        self.limits(&batch)?;
        let Some(folder) = folder else { return Ok(()) };
        self.account(&batch, folder)?;
        match probe {
            _ if plan.is_staged() => {}
            true => self.probe(&batch, folder)?,
            false => self.found(
                "compute node",
                Verdict::Note,
                "not checked whether it sees the folder",
                "`heatline doctor --probe` submits a tiny job to see",
            ),
        }
        Ok(())
    }

    fn limits(&mut self, batch: &Batch) -> Result<()> {
        let Resources { queue: wanted, nodes, .. } = batch.plan.resources();
        let queues = batch.site()?.unwrap_or_default().queues;
        let open = some_of(queues.iter().filter(|queue| !queue.is_closed).map(|queue| &queue.name));
        let others = format!("set `queue` to one of: {open}");
        let Some(queue) =
            queues.iter().find(|queue| wanted.map_or(queue.is_default, |name| queue.name == name))
        else {
            match wanted.filter(|_| !queues.is_empty()) {
                // A site may hide a queue, and a name may be a list or a pattern.
                Some(name) => self.found(
                    "queue",
                    Verdict::Warning,
                    format!("{name} is not among the queues"),
                    format!("Unless it is hidden, {others}"),
                ),
                None => self.found(
                    "queue",
                    Verdict::Note,
                    "the scheduler chooses the queue, so its limits were not checked",
                    "`heatline queue` shows them",
                ),
            }
            return Ok(());
        };
        let name = &queue.name;
        let all_nodes = queue
            .nodes
            .map(|nodes| nodes.free.saturating_add(nodes.busy).saturating_add(nodes.down));
        let most_nodes = queue.most_nodes.into_iter().chain(all_nodes).min();
        let before = self.findings.len();
        if queue.is_closed {
            self.found(
                "queue",
                Verdict::Warning,
                format!("{name} is closed for now"),
                format!("Wait, or {others}"),
            );
        }
        if let Some((time, limit)) =
            batch.plan.limit_seconds().zip(queue.limit_seconds).filter(|(time, limit)| time > limit)
        {
            let message =
                format!("the launch asks for {}, but {name} allows {}", clock(time), clock(limit));
            self.found("queue", Verdict::Problem, message, format!("Lower `time`, or {others}"));
        }
        if let Some((nodes, most)) = nodes.zip(most_nodes).filter(|(nodes, most)| nodes > most) {
            let message = format!("the launch asks for {nodes} nodes, but {name} allows {most}");
            self.found("queue", Verdict::Problem, message, format!("Lower `nodes`, or {others}"));
        }
        if self.findings.len() == before {
            let limits = [
                queue.limit_seconds.map(clock),
                most_nodes.map(|most| crate::text::counted(most as usize, "node")),
            ];
            let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(" and ");
            self.ok(
                "queue",
                if limits.is_empty() {
                    format!("{name} is open")
                } else {
                    format!("{name} is open, for up to {limits}")
                },
            );
        }
        Ok(())
    }

    fn account(&mut self, batch: &Batch, folder: &RemotePath) -> Result<()> {
        let resources = batch.plan.resources();
        let mine =
            batch.scheduler.accounts_command().map(|command| batch.ask(command)).transpose()?;
        let mine =
            mine.filter(|reply| reply.status == 0).map(|reply| reply.text()).unwrap_or_default();
        let mine: std::collections::BTreeSet<&str> = mine.split_whitespace().collect();
        if let Some(account) = resources.account.filter(|account| {
            !mine.is_empty() && !mine.iter().any(|mine| mine.eq_ignore_ascii_case(account))
        }) {
            self.found(
                "account",
                Verdict::Problem,
                format!("{account} is not one of your accounts"),
                format!("Set `account` to one of: {}", some_of(mine)),
            );
            return Ok(());
        }
        let request = self.write_script(batch, folder, &resources)?;
        match batch.scheduler.trial_command(&request) {
            Some(command) => match batch
                .ask(&format!("cd {} || exit\n{command}", folder.quoted()))?
            {
                reply if reply.status == 0 => self.ok(
                    "account",
                    "the scheduler would accept the job, with its account and resources",
                ),
                reply => self.found(
                    "account",
                    Verdict::Problem,
                    format!("the scheduler would refuse the job: {}{}", reply.text(), reply.stderr),
                    CHECK_KEYS,
                ),
            },
            None => {
                let message =
                    format!("{} cannot try a job without submitting it", batch.scheduler.name());
                self.found(
                    "account",
                    Verdict::Note,
                    message,
                    "`heatline doctor --probe` submits a tiny one with this account and queue",
                )
            }
        }
        Ok(())
    }

    fn write_script<'a>(
        &self,
        batch: &Batch,
        folder: &RemotePath,
        resources: &'a Resources,
    ) -> Result<Request<'a>> {
        let request = Request { name: "hl-doctor", script: SCRIPT, folder: "job", resources };
        let head = script_head(Some(batch.scheduler), resources, request.folder);
        let script = format!("#!/bin/bash\n{head}\necho \"heatline: $HOSTNAME $({PERF_LEVEL})\"\n");
        let writes = format!(
            "printf %s {} >{SCRIPT} && printf %s {} >{}",
            quote(&script),
            quote(GUARD.1),
            GUARD.0
        );
        self.shell.run(&format!("cd {} && mkdir -p job && {writes}", folder.quoted()))?;
        Ok(request)
    }

    fn probe(&mut self, batch: &Batch, folder: &RemotePath) -> Result<()> {
        const CHECK: &str = "compute node";
        let resources = Resources {
            threads: 1,
            time: Some("00:01:00"),
            ..batch.plan.resources().on_one_node()
        };
        let submit = batch.scheduler.submit_command(&self.write_script(batch, folder, &resources)?);
        let reply = batch.ask(&format!(
            "cd {} || exit\nexport HEATLINE_SCRIPT={SCRIPT}\n{submit}",
            folder.quoted()
        ))?;
        let words = reply.text() + &reply.stderr;
        let Submission::Accepted(job) = batch.scheduler.parse_submission(reply.status, &words)
        else {
            self.found(
                CHECK,
                Verdict::Problem,
                format!("the scheduler did not take the probe: {words}"),
                CHECK_KEYS,
            );
            return Ok(());
        };
        self.session
            .user
            .tell(make!(Event { note: Some(format!("waiting for the probe, job {job}")) }));
        let (task, submitted, since) = (Task(folder.join("job")), Timestamp::now(), Instant::now());
        let (mut gone, mut reason) = (None::<Instant>, None);
        while gone.map_or(since.elapsed() < LONGEST_PROBE, |gone| gone.elapsed() < FILE_DELAY) {
            let poll = task.poll(self.shell, 0)?;
            let log = String::from_utf8_lossy(&poll.output);
            let line =
                log.lines().find_map(|line| line.strip_prefix("heatline: ")?.split_once(' '));
            if let Some((host, perf_level)) =
                line.filter(|_| matches!(poll.state, TaskState::Exited(_)))
            {
                self.ok(CHECK, format!("{host} reads and writes the folder"));
                self.judge_perf(perf_level, host, Verdict::Problem);
                return Ok(());
            }
            if let Some(Ok(jobs)) =
                batch.jobs(submitted, batch.interval(submitted))?.map(|listing| listing.jobs)
            {
                match jobs.into_iter().find(|listed| listed.has_id(&job)).map(|listed| listed.state)
                {
                    None | Some(JobState::Ended(_)) => _ = gone.get_or_insert_with(Instant::now),
                    Some(JobState::Impossible { reason }) => {
                        let fix = format!("{CHECK_KEYS}, and that compute nodes see `dir`");
                        self.found(
                            CHECK,
                            Verdict::Problem,
                            format!("the probe cannot start: {reason}"),
                            fix,
                        );
                        return cancel_job(batch, &job);
                    }
                    Some(JobState::Waiting { reason: now, .. }) => reason = now,
                    Some(JobState::Running) => {}
                }
            }
            std::thread::sleep(Duration::from_millis(500));
        }
        if gone.is_some() {
            let message = format!("job {job} ended and left nothing in {}", folder.split().0);
            self.found(
                CHECK,
                Verdict::Problem,
                message,
                "Set `dir` to a folder that compute nodes see, such as \"$SCRATCH/heatline\"",
            );
            return Ok(());
        }
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        self.found(
            CHECK,
            Verdict::Warning,
            format!("the probe did not start in ten minutes{reason}"),
            "Try again later, or in a quicker `queue`",
        );
        cancel_job(batch, &job)
    }
}
