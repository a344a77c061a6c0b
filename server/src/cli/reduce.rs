//! What job scripts run on a compute node. A heatline of any version may be the one that they find there.

use std::path::PathBuf;

use clap::Subcommand;
use heatline_runs::{Result, reduction};

#[derive(Subcommand)]
pub(super) enum Step {
    /// Fail unless merged profiles are written in this format
    Check { version: u32 },
    /// Read the files of COUNT ranks from FIRST on
    Share {
        raw: PathBuf,
        first: u32,
        count: u32,
        parts: PathBuf,
        #[arg(long, value_name = "BIN")]
        exe: Option<PathBuf>,
    },
    /// Make one profile of all shares
    Merge { parts: PathBuf, ranks: u32, share: u32, into: PathBuf },
}

pub(super) fn execute(step: Step) -> Result<()> {
    match step {
        Step::Check { version } => reduction::check(version),
        Step::Share { raw, first, count, parts, exe } => {
            reduction::share(&raw, first..first.saturating_add(count), exe.as_deref(), &parts)
        }
        Step::Merge { parts, ranks, share, into } => reduction::merge(&parts, ranks, share, &into),
    }
}
