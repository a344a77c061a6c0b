//! Bringing the results home.

mod judge;

use std::path::Path;

use heatline_cluster::{Error as ClusterError, RemotePath, quote};
use heatline_protocol::run::State;

use super::outcome::describe;
use super::{Driver, Flow, rank_statuses};
use crate::debugging::{Debugging, fetch_backtrace};
use crate::store::{Outcome, create_folder};
use crate::text::some_of;
use crate::{Error, Result};

const NO_CRASH: &str = "the program did not crash this time. Its fault may depend on timing or on where memory \
    lies; -fsanitize=address or Fortran's -fcheck=all in `flags` finds many such faults";

impl Driver<'_> {
    pub(super) fn collect(&mut self) -> Result<Flow> {
        let outputs = self.plan.launch.outputs.clone().unwrap_or_default();
        if self.only_looks() && !outputs.is_empty() {
            return Ok(Flow::Pause);
        }
        let remote = self.remote()?;
        let unknown = || Outcome { state: State::Failed, exit_code: None, reason: None };
        let Outcome { mut state, mut reason, .. } =
            self.record.outcome.clone().unwrap_or_else(unknown);
        // A purge may take the files and leave the folders.
        let mark = remote.run.join(&format!("run-{}", self.record.id));
        let is_there = format!(
            "[[ -d {0}/profile && (-f {1} || $(ls -A {0}/profile)) ]]",
            remote.run.quoted(),
            mark.quoted()
        );
        if self.shell().run(&is_there)?.status != 0
            && !self.folder.raw().exists()
            && !self.folder.reduced().exists()
        {
            let gone = format!(
                "the run's folder {} is gone from the target, as after a purge of scratch space",
                remote.run
            );
            return self.enter(State::Failed, Some(gone));
        }

        let mut warnings = Vec::new();
        if self.plan.recipe().records() {
            // A cancel can no longer save any time in the queue, so it does not throw the profile away.
            self.record.is_reduced = self.is_reduced(&mut warnings)?;
            let (from, into) = (
                if self.record.is_reduced { "reduced" } else { "profile" },
                self.folder.profile(&self.record),
            );
            self.fetch(&remote.run.join(from), &[".".to_owned()], &into, false)?;
            let statuses = rank_statuses(&into);
            let exit_code = self.record.outcome.as_ref().and_then(|outcome| outcome.exit_code);
            let never_started =
                statuses.is_empty() && exit_code.is_some_and(|status| (1..128).contains(&status));
            match self.judge_profile(state, &statuses, &mut warnings) {
                Ok(completeness) => self.record.profile = completeness,
                // A program that never started has nothing to explain.
                Err(_) if state == State::Cancelled || never_started => {}
                Err(problem) if state == State::Done => {
                    (state, reason) = (State::Failed, Some(problem + &self.disk_hint(&remote.run)?))
                }
                Err(problem) => warnings.push(problem),
            }
        }
        if self.plan.debugging == Some(Debugging::Backtrace) {
            match fetch_backtrace(self.shell(), self.session.project, &self.record)? {
                Some((backtrace, status)) => {
                    let who = backtrace
                        .rank
                        .map_or("the program".to_owned(), |rank| format!("rank {rank}"));
                    (state, reason) = (State::Failed, Some(format!("{who} {}", describe(status))));
                    self.record.backtrace = Some(backtrace);
                }
                None if state == State::Done => warnings.push(NO_CRASH.to_owned()),
                None => {}
            }
        }
        if !outputs.is_empty() {
            let workdir =
                remote.run.join("work").join(self.plan.launch.workdir.as_deref().unwrap_or("."));
            match self.fetch_outputs(&workdir, &outputs) {
                Ok(missing) if missing.is_empty() || state != State::Done => {}
                Ok(missing) => {
                    warnings.push(format!("the program left no {} in {workdir}", some_of(missing)))
                }
                Err(Error::Cluster(error @ (ClusterError::Command(_) | ClusterError::Stopped))) => {
                    warnings.push(format!("the outputs stay in {workdir}: {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        self.record.warnings.extend(warnings);
        self.enter(state, reason)
    }

    /// The folder appears whole or not at all.
    fn fetch(
        &self,
        from: &RemotePath,
        names: &[String],
        into: &Path,
        may_be_cancelled: bool,
    ) -> Result<()> {
        if into.exists() {
            return Ok(());
        }
        let draft = into.with_extension("part");
        let _ = std::fs::remove_dir_all(&draft);
        create_folder(&draft)?;
        let mut watch = self.reporter.transfer("fetching results", may_be_cancelled);
        let fetched = self.shell().download(from, names, &draft, &mut |moved| watch(moved, None));
        fetched.inspect_err(|_| drop(std::fs::remove_dir_all(&draft)))?;
        std::fs::rename(&draft, into).map_err(Error::io("create", into))
    }

    /// Returns the patterns that match nothing.
    fn fetch_outputs(&self, workdir: &RemotePath, patterns: &[String]) -> Result<Vec<String>> {
        let (mut names, mut missing) = (Vec::new(), Vec::new());
        for pattern in patterns {
            // An unquoted variable is matched against file names, but nothing in it is executed.
            let command = format!(
                r#"cd {} || exit; IFS=; pattern={}
                if [[ -e $pattern ]]; then printf '%s\0' "$pattern"
                else for name in $pattern; do [[ ! -e $name ]] || printf '%s\0' "$name"; done; fi"#,
                workdir.quoted(),
                quote(pattern)
            );
            let found = self.shell().run(&command)?.success("list the outputs")?.text();
            names.extend(found.split_terminator('\0').map(str::to_owned));
            missing.extend(found.is_empty().then(|| pattern.clone()));
        }
        if !names.is_empty() {
            let into = self.folder.path.join("outputs");
            // Only a cancel that comes during this transfer is meant for it.
            self.fetch(workdir, &names, &into, !self.folder.is_cancel_requested())?;
            self.reporter.note(format!("outputs are in {}", into.display()));
        }
        Ok(missing)
    }

    /// glibc does not notice that it could not write a profile.
    fn disk_hint(&self, folder: &RemotePath) -> Result<String> {
        let probe = folder.join("probe").quoted();
        let reply = self.shell().run(&format!("head -c 1M /dev/zero >{probe}; rm -f {probe}"))?;
        Ok(reply
            .stderr
            .rsplit(": ")
            .next()
            .filter(|words| !words.is_empty())
            .map(|words| format!(". The target says: {words}"))
            .unwrap_or_default())
    }
}
