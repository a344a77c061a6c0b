//! How whole a profile is.

use std::collections::BTreeMap;

use heatline_profile::Reading;
use heatline_protocol::run::{Completeness, State};

use super::Driver;
use crate::pipeline::statuses::RankStatus;
use crate::text::some_of;

impl Driver<'_> {
    /// The error says why there is no profile.
    pub(super) fn judge_profile(
        &self,
        state: State,
        statuses: &BTreeMap<u32, RankStatus>,
        warnings: &mut Vec<String>,
    ) -> Result<Completeness, String> {
        let (raw, recipe, launch) =
            (self.folder.profile(&self.record), self.plan.recipe(), &self.plan.launch);
        let is_profile = |entry: &std::fs::DirEntry| {
            entry.path().extension().is_none_or(|ending| ending != "status")
        };
        if !raw.read_dir().into_iter().flatten().flatten().any(|entry| is_profile(&entry)) {
            return Err(recipe.absence().to_owned());
        }
        let look = |reading: &Reading| {
            (reading.profile.rank_totals(), recipe.lack(launch, reading), reading.partial)
        };
        let (totals, lack, is_partial) =
            self.folder.look_at_profile(&self.record, look).map_err(|error| error.to_string())?;
        let present: Vec<u32> = totals.into_iter().map(|(rank, _)| rank).collect();
        let mut missing = recipe.recorded_ranks(launch);
        missing.retain(|rank| present.binary_search(rank).is_err());
        // Every rank that ends leaves its status, under its number.
        let is_unnumbered = state == State::Done && statuses.keys().eq([&0]);
        if !missing.is_empty() && is_unnumbered {
            warnings.push(format!(
                "the profile lacks rank {}: the launcher started only one rank, or numbers them in a variable that heatline does not know. Have `launcher` set HEATLINE_RANK for each",
                some_of(&missing)
            ));
        } else if !missing.is_empty() {
            warnings.push(format!(
                "the profile lacks rank {}; {}",
                some_of(&missing),
                recipe.absence()
            ));
        }
        warnings.extend(lack);
        let ran_to_its_end = |rank: &u32| {
            statuses.get(rank).is_some_and(|status| recipe.ran_to_its_end(status.exit))
        };
        let was_stopped = state == State::Cancelled
            || state != State::Done && !present.iter().all(ran_to_its_end);
        Ok(if missing.is_empty() && !was_stopped && !is_partial {
            Completeness::Complete
        } else {
            Completeness::Partial
        })
    }
}
