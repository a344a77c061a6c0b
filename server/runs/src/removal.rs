//! Removing runs, here and on their targets: when asked to, and as `keep` says.
//!
//! On a target, only a folder that bears heatline's own mark is ever deleted.

use heatline_cluster::{RemotePath, Shell, quote};
use heatline_protocol::make;
use heatline_protocol::run::{Event, Run, State};

use crate::store::{Record, is_active};
use crate::{Error, Plan, Result, Session};

impl Session<'_> {
    /// Deletes a run, here and on its target. `here_only` needs no login and also takes an active run.
    pub fn remove(&self, run: &str, here_only: bool) -> Result<Run> {
        let folder = self.project.store.run(run);
        let lock = folder.try_lock()?;
        let record = folder.load();
        if lock.is_none()
            || !here_only && record.as_ref().is_ok_and(|record| is_active(record.state))
        {
            return Err(Error::Failed(format!(
                "run {run} is still active; stop it first with `heatline cancel {run}`"
            )));
        }
        if let Ok(record) = &record
            && let Some((plan, remote)) =
                record.plan.as_ref().zip(record.remote.as_ref()).filter(|_| !here_only)
        {
            // Without its record, nothing would ever free the folder.
            self.log_in(&plan.target).and_then(|login| self.free_target(&login.shell, record)).map_err(|error| {
                Error::Failed(format!(
                    "cannot remove {} on {}: {error}\n`heatline remove --here {run}` forgets the run and leaves that folder",
                    remote.run, plan.target_name
                ))
            })?;
        }
        drop(lock);
        self.project.store.remove(&folder)?;
        Ok(record.map_or_else(
            |_| make!(Run { id: run.to_owned(), state: State::Failed }),
            |record| record.summary(),
        ))
    }

    /// Removes the older runs of this one's kind that `keep` has no room for.
    pub fn apply_retention(&self, run: &str) {
        let Ok(latest) = self.project.store.run(run).load() else { return };
        if is_active(latest.state) {
            return;
        }
        let Some((plan, keep)) = latest.plan.as_ref().and_then(|plan| Some((plan, plan.keep()?)))
        else {
            return;
        };
        // The runs of a scaling series, or of two profilers, do not replace each other.
        let kind = |plan: &Plan| {
            (plan.name.clone(), plan.target_name.clone(), plan.recipe().name(), plan.launch.ranks)
        };
        let is_sibling = |record: &Record| {
            !is_active(record.state) && record.plan.as_ref().map(kind) == Some(kind(plan))
        };
        let mut siblings: Vec<Record> = self.records().filter(is_sibling).collect();
        siblings.sort_by_key(|record| std::cmp::Reverse(record.created));
        // Failures must not push out the profiles that took hours to get, so they are counted apart.
        let (done, others): (Vec<_>, Vec<_>) =
            siblings.iter().partition(|record| record.state == State::Done);
        let surplus =
            [done, others].into_iter().flat_map(|runs| runs.into_iter().skip(keep as usize));
        for old in surplus.filter(|old| old.created < latest.created) {
            let removed = self.remove(&old.id, false);
            self.user.tell(make!(Event {
                run: latest.id.clone(),
                note: removed.is_ok().then(|| format!("removed run {}, as `keep` says", old.id)),
                warning: removed.err().map(|error| error.to_string()),
            }));
        }
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        let store = &self.project.store;
        store.ids().into_iter().filter_map(|id| store.run(&id).load().ok())
    }

    /// Deletes a run's folder, and its build tree if no other run was built there.
    fn free_target(&self, shell: &Shell, record: &Record) -> Result<()> {
        let Some(remote) = &record.remote else { return Ok(()) };
        delete(shell, &remote.run, &format!("run-{}", record.id))?;
        // A run that is yet to record this tree takes the same lock before it sends anything.
        let lock = self.project.store.try_lock(remote.tree.split().1)?;
        let shares_it = |other: Record| {
            other.id != record.id && other.remote.is_some_and(|other| other.tree == remote.tree)
        };
        if lock.is_some() && !self.records().any(shares_it) {
            delete(shell, &remote.tree, "builder")?;
        }
        if self.records().all(|other| other.id == record.id) {
            let base = remote.run.split().0.split().0;
            shell.run(&format!("rmdir {0}/runs {0}/trees {0}", base.quoted()))?;
        }
        Ok(())
    }
}

/// A parallel file system may take minutes over it, so after a few seconds it goes on detached.
fn delete(shell: &Shell, folder: &RemotePath, mark: &str) -> Result<()> {
    let command = format!(
        r#"folder={} mark={}
        [[ ! -L $folder && (-f $folder/$mark || -L $folder/$mark) ]] || exit 0
        doomed=$folder.removed-$RANDOM$RANDOM
        mv -T -- "$folder" "$doomed" || exit
        setsid bash -c 'find "$0" -xdev -type d ! -perm -u+w -exec chmod u+w {{}} +; rm -rf --one-file-system -- "$0"' "$doomed" </dev/null &>/dev/null &
        for _ in {{1..200}}; do [[ -e $doomed ]] || break; sleep 0.025; done"#,
        folder.quoted(),
        quote(mark)
    );
    Ok(shell.run(&command)?.success("remove it").map(drop)?)
}
