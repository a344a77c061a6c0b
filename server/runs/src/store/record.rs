//! `run.json`. Every later version must read what this one writes.

use heatline_cluster::RemotePath;
use heatline_protocol::debug::Backtrace;
use heatline_protocol::make;
use heatline_protocol::run::{Completeness, Run, State};
use serde::{Deserialize, Serialize};

use crate::Plan;
use crate::pipeline::is_crash;

const FORMAT_VERSION: u32 = 1;

pub fn is_active(state: State) -> bool {
    !matches!(state, State::Done | State::Failed | State::Cancelled)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Record {
    version: u32,
    pub id: String,
    pub created: jiff::Timestamp,
    pub state: State,
    pub reason: Option<String>,
    pub profile: Completeness,
    /// Only a merged profile has come home.
    pub is_reduced: bool,
    pub warnings: Vec<String>,
    /// Absent for an imported profile.
    pub plan: Option<Plan>,
    pub imported_from: Option<String>,
    pub imported_format: Option<String>,
    pub remote: Option<Remote>,
    /// Logging in took a password, a passphrase or a code, so it is never repeated unasked.
    pub needs_a_person: bool,
    /// The binary passed its check, so the job may have been submitted.
    pub checked: bool,
    pub job: Option<String>,
    /// The job that builds the program, where that is done on a compute node.
    pub build_job: Option<String>,
    /// How often the job at hand has been offered to the scheduler in vain.
    pub attempts: u32,
    /// How many of those got no clear answer, and so may have made a job all the same.
    pub doubts: u32,
    /// When the job at hand was known to exist. An earlier list of jobs says nothing about it.
    pub submitted: jiff::Timestamp,
    /// The scheduler has once accepted that the job can run.
    pub was_eligible: bool,
    /// The target has been told to stop the run.
    pub cancel_sent: bool,
    /// How the job ended. It becomes the state once the results are home.
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backtrace: Option<Backtrace>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Remote {
    pub run: RemotePath,
    pub tree: RemotePath,
}

impl Remote {
    /// Where the sources are compiled, and so how the binary names them.
    pub(crate) fn sources(&self) -> RemotePath {
        self.tree.join("src")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
    pub state: State,
    pub exit_code: Option<i32>,
    pub reason: Option<String>,
}

impl Record {
    pub(super) fn new(id: String, created: jiff::Timestamp) -> Self {
        Self { version: FORMAT_VERSION, id, created, ..Self::default() }
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |cause| {
            format!(
                "is damaged ({cause}); `heatline import` can still read the raw folder beside it"
            )
        };
        match serde_json::from_slice::<Versioned>(bytes).map_err(damaged)?.version {
            FORMAT_VERSION => serde_json::from_slice(bytes).map_err(damaged),
            version => {
                Err(format!("has format {version}, from a later heatline; upgrade to read it"))
            }
        }
    }

    pub(crate) fn summary(&self) -> Run {
        let plan = self.plan.as_ref();
        make!(Run {
            id: self.id.clone(),
            launch: plan.map(|plan| plan.name.clone()),
            target: plan.map(|plan| plan.target_name.clone()),
            state: self.state,
            job: self.job.clone(),
            exit_code: self.outcome.as_ref().and_then(|outcome| outcome.exit_code),
            reason: self.reason.clone(),
            profile: self.profile,
            profiler: plan
                .map(|plan| plan.debugging.map_or(plan.recipe().name(), |_| "none").to_owned())
                .or(self.imported_format.clone()),
            debugger: plan.and_then(Plan::debugger).map(str::to_owned),
            crashed: (self.state == State::Failed
                && self.backtrace.is_none()
                && self.reason.as_deref().is_some_and(is_crash))
            .then_some(true),
            backtrace: self.backtrace.clone(),
            ranks: plan.and_then(|plan| plan.launch.ranks),
            created: Some(format!("{:.0}", self.created)),
            reduced: self.is_reduced.then_some(true),
            imported_from: self.imported_from.clone(),
            warnings: Some(self.warnings.clone()).filter(|warnings| !warnings.is_empty()),
        })
    }
}
