//! Profiler recipes. Each builds commands and judges results, and does no I/O.

mod gprof;

use heatline_profile::Inspection;

/// The first is the default.
const RECIPES: [&dyn Recipe; 2] = [&gprof::Gprof, &Unprofiled];

pub(crate) fn names() -> Vec<&'static str> {
    RECIPES.iter().map(|recipe| recipe.name()).collect()
}

pub(crate) fn named(name: Option<&str>) -> &'static dyn Recipe {
    let is_named =
        |recipe: &&dyn Recipe| name.is_some_and(|name| name.eq_ignore_ascii_case(recipe.name()));
    RECIPES.into_iter().find(is_named).unwrap_or(RECIPES[0])
}

/// What a profile holds of one rank, beside what the system says that the rank used.
pub(crate) struct RankTime {
    pub sampled: f64,
    pub cpu: f64,
}

pub(crate) trait Recipe: Sync {
    fn name(&self) -> &'static str;

    fn records(&self) -> bool {
        true
    }

    /// Appended to every compile and link.
    fn flags(&self) -> &'static [&'static str] {
        &[]
    }

    /// Files for the run's folder, by name.
    fn files(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Shell lines for the end of the build, in the run's folder.
    fn prepare(&self) -> &'static str {
        ""
    }

    /// Shell lines before each rank starts. They see `$hl_run` and `$hl_rank`, and may add to `$hl_preload`.
    fn before_rank(&self) -> &'static str {
        ""
    }

    /// Whether the flags that GCC recorded for a unit instrument it.
    fn instruments(&self, _flags: &[&str]) -> bool {
        true
    }

    /// Why the linked program cannot be profiled.
    fn link_problem(&self, _binary: &Inspection) -> Option<&'static str> {
        None
    }

    /// What to say when the program uses shared libraries of the project.
    fn library_warning(&self) -> Option<&'static str> {
        None
    }

    /// Why a run may have left no profile.
    fn absence(&self) -> &'static str {
        ""
    }

    /// Warnings about time that the profile lacks.
    fn review(&self, _ranks: &[RankTime]) -> Vec<String> {
        Vec::new()
    }
}

struct Unprofiled;

impl Recipe for Unprofiled {
    fn name(&self) -> &'static str {
        "none"
    }

    fn records(&self) -> bool {
        false
    }
}
