//! Debugging. A session is a run like any other, whose recipe puts a debugger around the program.
//!
//! So it is synced, built, submitted and cancelled by the pipeline, under any scheduler. The debugger
//! on the compute node is reached through files in the run's folder: no port, and no second login.

mod backtrace;
mod breakpoints;
mod channel;
mod console;
mod debugger;
mod expressions;
mod fortran;
mod gdbs;
mod handles;
mod job;
mod live;
mod mi;
mod recipes;
mod sources;
mod stack;
mod variables;

use heatline_protocol::config::Launch;

use crate::config::{Checked, one_of, require};
use crate::{Error, Plan, Result};
pub(crate) use backtrace::fetch_backtrace;
pub use breakpoints::{Breakpoint, Spot, Wanted};
pub use console::Typed;
pub use debugger::{Debugger, Happening, Motion, Stop};
pub(crate) use recipes::{Start, recipe};
pub use stack::Frame;
pub use variables::Variable;

/// Each has a gdb of its own, and files that are looked at many times a second.
const MOST_RANKS: usize = 32;
/// Each session leaves a copy of the project on the target, and there are many in a day.
const SESSIONS_KEPT: u32 = 3;

/// Who drives the debugger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Debugging {
    /// An editor, through [`Debugger`].
    Adapter,
    /// The user, at its prompt or in its own window.
    Terminal,
    /// Nobody: gdb waits for a crash.
    Backtrace,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    Gdb,
    Ddt,
    DdtOffline,
    Pgdbg,
}

/// The first is the default.
const TOOLS: [(&str, Tool); 4] = [
    ("gdb", Tool::Gdb),
    ("ddt", Tool::Ddt),
    ("ddt-offline", Tool::DdtOffline),
    ("pgdbg", Tool::Pgdbg),
];

fn tool(launch: &Launch) -> (&'static str, Tool) {
    let name = launch.debugger.as_deref().unwrap_or_default();
    TOOLS.into_iter().find(|tool| tool.0.eq_ignore_ascii_case(name)).unwrap_or(TOOLS[0])
}

pub(crate) fn validate(launch: &Launch) -> Checked {
    one_of("debugger", &launch.debugger, &TOOLS.map(|tool| tool.0))?;
    require(
        "debug-ranks",
        launch.debug_ranks.as_ref().is_none_or(|ranks| (1..=MOST_RANKS).contains(&ranks.len())),
        &format!("name from 1 to {MOST_RANKS} ranks"),
    )
}

/// The ranks that get a gdb.
fn debugged_ranks(launch: &Launch) -> Vec<u32> {
    let is_chosen = |rank: &u32| launch.debug_ranks.as_ref().is_none_or(|all| all.contains(rank));
    (0..launch.ranks.unwrap_or(1)).filter(is_chosen).take(MOST_RANKS).collect()
}

impl Plan {
    /// The same launch, built for its debugger and run under it.
    pub fn debugged(mut self, debugging: Debugging) -> Result<Self> {
        self.debugging = Some(debugging);
        if debugging == Debugging::Backtrace {
            // The optimisation stays as it was, since the crash may depend on it.
            (self.launch.debugger, self.launch.outputs) = (None, None);
            return Ok(self);
        }
        let ((name, tool), launch) = (tool(&self.launch), &self.name);
        if debugging == Debugging::Adapter && tool == Tool::Pgdbg {
            return Err(Error::Usage(format!(
                "{name} needs a terminal: run `heatline debug {launch}` in one, or set debugger = \"gdb\""
            )));
        }
        if self.is_staged() && self.has_channel() {
            return Err(Error::Usage(format!(
                "{name} is reached through the target's `dir`, which a staged job does not see. \
                 `heatline backtrace` and debugger = \"ddt-offline\" work there"
            )));
        }
        if tool == Tool::Gdb && debugged_ranks(&self.launch).is_empty() {
            return Err(Error::Usage(
                "`debug-ranks` names no rank of this launch; they count from 0".to_owned(),
            ));
        }
        let flags = self.launch.debug_flags.clone().unwrap_or_else(|| vec!["-O0".to_owned()]);
        self.launch.flags.get_or_insert_default().extend(flags);
        if tool == Tool::DdtOffline {
            self.launch.outputs.get_or_insert_default().push(recipes::DDT_REPORT.to_owned());
        } else {
            self.launch.keep = self.keep().or(Some(SESSIONS_KEPT));
        }
        Ok(self)
    }

    pub(crate) fn debugger(&self) -> Option<&'static str> {
        self.debugging.map(|_| tool(&self.launch).0)
    }

    /// Whether this process talks to the debugger, which is then of no use without it.
    pub fn has_channel(&self) -> bool {
        self.debugging.is_some_and(|debugging| debugging != Debugging::Backtrace)
            && matches!(tool(&self.launch).1, Tool::Gdb | Tool::Pgdbg)
    }
}

/// One for each gdb. pgdbg drives all ranks itself.
fn channels(launch: &Launch) -> Vec<u32> {
    if tool(launch).1 == Tool::Gdb { debugged_ranks(launch) } else { vec![0] }
}
