use super::{Cause, Ending, JobState, Resources, Scheduler, Submission};
use crate::{Reply, quote};

pub(super) struct Slurm;

/// Reasons with which Slurm leaves a job pending for ever.
const IMPOSSIBLE: [&str; 9] = [
    "PartitionNodeLimit",
    "PartitionTimeLimit",
    "PartitionConfig",
    "BadConstraints",
    "InvalidAccount",
    "InvalidQOS",
    "DependencyNeverSatisfied",
    "QOSNotAllowed",
    "AccountNotAllowed",
];

impl Scheduler for Slurm {
    fn name(&self) -> &'static str {
        "slurm"
    }

    fn telltale(&self) -> &'static str {
        "sbatch"
    }

    fn directives(&self, resources: &Resources) -> Vec<String> {
        let text = |value: Option<&str>| value.map(directive_value);
        let options = [
            ("nodes", resources.nodes.map(|nodes| nodes.to_string())),
            (
                "ntasks",
                resources.ranks.or(resources.nodes).or(Some(1)).map(|tasks| tasks.to_string()),
            ),
            ("cpus-per-task", Some(resources.threads.to_string())),
            ("gres", (resources.gpus > 0).then(|| format!("gpu:{}", resources.gpus))),
            ("mem", text(resources.memory)),
            ("time", text(resources.time)),
            ("account", text(resources.account)),
            ("partition", text(resources.queue)),
        ];
        let own = options
            .into_iter()
            .filter_map(|(option, value)| Some(format!("#SBATCH --{option}={}", value?)));
        let raw = resources.directives.iter().map(|line| match line.trim_start() {
            line if line.starts_with('#') => line.to_owned(),
            line => format!("#SBATCH {line}"),
        });
        own.chain(raw).collect()
    }

    fn job_variable(&self) -> &'static str {
        "SLURM_JOB_ID"
    }

    fn launcher(&self, ranks: u32, threads: u32) -> String {
        format!(
            r#"launch=(srun --ntasks={ranks} --cpus-per-task={threads} --kill-on-bad-exit --export=ALL)
# Where Slurm speaks no PMI by default, srun would start separate one-rank programs.
if [[ ! $SLURM_MPI_TYPE ]] && command -v mpirun >/dev/null &&
    scontrol show config | grep -Eq '^MpiDefault *= *(none|\(null\))'; then
    launch=(mpirun -n {ranks})
fi"#
        )
    }

    fn submit_command(&self, job_name: &str, script: &str, log: &str) -> String {
        let (job_name, script, log) = (quote(job_name), quote(script), quote(log));
        // Slurm expands % in the whole path of the log, unless that holds a backslash, which it unescapes.
        format!(
            r#"log=$PWD/{log}
            if [[ $log == *\\* ]]; then log=${{log//\\/\\\\}}; else log=${{log//%/%%}}; fi
            sbatch --parsable --job-name={job_name} --chdir=. --output="$log" --error="$log" --open-mode=append \
                --no-requeue {script}"#
        )
    }

    fn parse_submission(&self, status: i32, output: &str) -> Submission {
        // A site's plug-in may talk first, and a federation appends ";cluster".
        let ids = output.lines().filter_map(|line| line.trim().split(';').next());
        let id =
            ids.rev().find(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()));
        let lost = ["timed out", "Zero Bytes", "Unexpected message", "Connection reset"];
        match id {
            Some(id) if status == 0 => Submission::Accepted(id.to_owned()),
            _ if status == 0
                || (129..255).contains(&status)
                || lost.iter().any(|words| output.contains(words)) =>
            {
                Submission::Unclear
            }
            _ => Submission::Refused,
        }
    }

    fn find_command(&self, job_name: &str) -> String {
        format!(
            "timeout 30 squeue --noheader --states=all --user=\"$(id -u)\" --name={} --format=%i",
            quote(job_name)
        )
    }

    fn status_command(&self, job: &str) -> String {
        // squeue forgets a job minutes after its end, and sacct fails where accounting is off.
        format!(
            r#"found=$(timeout 30 squeue --noheader --states=all --jobs={job} --format='%i|%T|%r' 2>&1)
            status=$?
            if [[ $status == 0 && $found ]]; then echo "$found"
            elif [[ $status == 0 || $found == *'Invalid job id'* ]]; then
                timeout 30 sacct --noheader --parsable2 --allocations --jobs={job} --format=JobID,State 2>/dev/null || true
            else echo "${{found:-squeue did not answer}}" >&2; exit 1
            fi"#,
            job = quote(job)
        )
    }

    fn parse_status(&self, job: &str, reply: &Reply) -> Result<JobState, String> {
        if reply.status != 0 {
            return Err(reply.stderr.trim().to_owned());
        }
        let text = reply.text();
        let Some(line) =
            text.lines().find_map(|line| line.trim().strip_prefix(job)?.strip_prefix('|'))
        else {
            return Ok(JobState::Forgotten);
        };
        let (state, reason) = line.split_once('|').unwrap_or((line, ""));
        let reason = Some(reason).filter(|reason| !["", "None"].contains(reason));
        let cause = match state.split_whitespace().next().unwrap_or_default() {
            "PENDING" | "CONFIGURING" | "REQUEUED" | "REQUEUE_HOLD" | "REQUEUE_FED"
            | "RESV_DEL_HOLD" => {
                return Ok(match reason.map(str::to_owned) {
                    Some(reason) if is_impossible(&reason) => JobState::Impossible { reason },
                    reason => JobState::Waiting {
                        eligible: matches!(reason.as_deref(), Some("Priority" | "Resources")),
                        reason,
                    },
                });
            }
            "COMPLETED" | "FAILED" => Cause::Exited,
            "TIMEOUT" | "DEADLINE" => Cause::TimeLimit,
            "CANCELLED" => Cause::Cancelled,
            "OUT_OF_MEMORY" | "NODE_FAIL" | "BOOT_FAIL" | "PREEMPTED" | "REVOKED"
            | "SPECIAL_EXIT" => Cause::Killed,
            _ => return Ok(JobState::Running),
        };
        let words = reason.map_or(state.to_owned(), |reason| format!("{state} ({reason})"));
        Ok(JobState::Ended(Ending { cause, words }))
    }

    fn ending_in_log(&self, log: &str) -> Option<Ending> {
        let line = log
            .lines()
            .rfind(|line| line.contains("*** JOB ") && line.contains(" CANCELLED AT "))?;
        let cause = match line.split_once(" DUE TO ") {
            Some((_, cause)) if cause.starts_with("TIME LIMIT") => Cause::TimeLimit,
            Some((_, cause)) if !cause.starts_with("SIGNAL") => Cause::Killed,
            _ => Cause::Cancelled,
        };
        Some(Ending { cause, words: line.split("***").nth(1)?.trim().to_owned() })
    }

    fn cancel_command(&self, job: &str) -> String {
        format!("timeout 30 scancel --quiet {}", quote(job))
    }

    fn queues_command(&self) -> String {
        "timeout 30 sinfo --noheader --summarize --format=%P".to_owned()
    }

    fn parse_queues(&self, output: &str) -> Vec<String> {
        let mut queues: Vec<&str> = output.split_whitespace().collect();
        queues.sort_by_key(|queue| !queue.ends_with('*'));
        queues.into_iter().map(|queue| queue.trim_end_matches('*').to_owned()).collect()
    }
}

fn is_impossible(reason: &str) -> bool {
    IMPOSSIBLE.contains(&reason)
        || reason.contains("PerJob")
        || reason.contains("use this partition")
}

/// sbatch splits directives at spaces, and knows quotes, backslashes and `#` comments.
fn directive_value(value: &str) -> String {
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:,@/".contains(&byte)) {
        return value.to_owned();
    }
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status(line: &str) -> JobState {
        Slurm
            .parse_status("4", &Reply { status: 0, stdout: line.into(), stderr: String::new() })
            .unwrap()
    }

    #[test]
    fn a_job_that_can_never_start_is_told_from_one_that_waits() {
        let sentence = "Job's account not known, so it can't use this partition (acct allows proj)";
        for reason in ["PartitionNodeLimit", "QOSMaxWallDurationPerJobLimit", sentence] {
            assert_eq!(
                status(&format!("4|PENDING|{reason}\n")),
                JobState::Impossible { reason: reason.into() }
            );
        }
        for reason in [
            "Priority",
            "PartitionDown",
            "QOSMaxJobsPerUserLimit",
            "ReqNodeNotAvail, Reserved|for maintenance",
        ] {
            assert_eq!(
                status(&format!("4|PENDING|{reason}\n")),
                JobState::Waiting { reason: Some(reason.into()), eligible: reason == "Priority" }
            );
        }
    }

    #[test]
    fn endings_keep_slurms_words() {
        let ended = |cause, words: &str| JobState::Ended(Ending { cause, words: words.into() });
        assert_eq!(status("4|TIMEOUT|TimeLimit\n"), ended(Cause::TimeLimit, "TIMEOUT (TimeLimit)"));
        assert_eq!(status("4|CANCELLED by 1000\n"), ended(Cause::Cancelled, "CANCELLED by 1000"));
        assert_eq!(status("4|COMPLETING|None\n"), JobState::Running);
        assert_eq!(status("40|COMPLETED|None\n"), JobState::Forgotten);
        let log = "slurmstepd-n1: error: *** JOB 11 ON n1 CANCELLED AT 2026-12-25T10:59:49 DUE TO TIME LIMIT ***\n";
        assert_eq!(Slurm.ending_in_log(log).unwrap().cause, Cause::TimeLimit);
    }

    #[test]
    fn a_timed_out_sbatch_may_have_submitted() {
        let failed = "sbatch: error: Batch job submission failed:";
        assert_eq!(
            Slurm.parse_submission(1, &format!("{failed} Socket timed out on send/recv operation")),
            Submission::Unclear
        );
        assert_eq!(
            Slurm.parse_submission(1, &format!("{failed} Invalid partition name specified")),
            Submission::Refused
        );
        assert_eq!(
            Slurm.parse_submission(0, "sbatch: Warning: 2 nodes\n9;east\n"),
            Submission::Accepted("9".into())
        );
    }
}
