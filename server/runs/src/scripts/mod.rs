//! The scripts of a run. They name no absolute path, so what `--dry-run` prints is what runs.
//!
//! The user's own shell text goes through `eval`, so that a syntax error cannot swallow the script.
//! On the target a project has `trees/NAME/`, where builds stay incremental, and `runs/ID/`.

use heatline_cluster::schedulers::Scheduler;
use heatline_cluster::{expanding, quote};

use crate::Plan;

pub(crate) const JOB_SCRIPT: &str = "job.sh";

/// Every file that a run's folder starts with, by name.
pub(crate) fn run_files(
    plan: &Plan,
    scheduler: Option<&dyn Scheduler>,
) -> Vec<(&'static str, String)> {
    let shim = format!("#!/bin/bash\nflags=({})\n{}", words(plan.flags()), include_str!("shim.sh"));
    let own = [
        ("library.sh", include_str!("library.sh").to_owned()),
        ("shim.sh", shim),
        ("rank.sh", rank_script(plan)),
        (JOB_SCRIPT, job_script(plan, scheduler)),
    ];
    own.into_iter()
        .chain(plan.recipe().files().iter().map(|(name, text)| (*name, text.to_string())))
        .collect()
}

/// Builds in the tree, and then freezes the run. It starts in the run's folder.
pub(crate) fn build_script(plan: &Plan) -> String {
    let launch = &plan.launch;
    let mut script = Script::default();
    script.line("#!/bin/bash");
    script.begin(plan);
    script.line(format!(
        "hl_tree=$(cd ../../trees/{} && pwd -P) && mkdir -p check lib profile job || exit",
        plan.tree_name()
    ));
    script.line("cd \"$hl_tree/src\" || exit");
    script.environment(plan);
    if let Some(build) = &launch.build {
        script.line("(");
        script.line(format!("hl_use_shims {}", words(launch.compilers.iter().flatten())));
        script.line(
            "cd \"$hl_tree/src\" && mkdir -p \"./$hl_build_dir\" && cd \"./$hl_build_dir\" || exit",
        );
        script.line(format!("eval {}", quote(build)));
        script.line(") || hl_fail \"the build failed with exit status $?:\"");
        script.line("hl_keep_logs");
    }
    script.line("hl_freeze");
    script.enter_workdir(plan);
    for input in launch.inputs.iter().flatten() {
        let from_home = if input.starts_with(['/', '~', '$']) { "" } else { "~/" };
        script.line(format!("hl_link_input {}", expanding(&format!("{from_home}{input}"))));
    }
    if let Some(stdin) = &launch.stdin {
        let problem = quote(&format!("there is no {stdin} for the program's standard input"));
        script.line(format!("[[ -r {} ]] || hl_fail {problem}", quote(stdin)));
    }
    script.line(format!("hl_require program {}", quote(plan.program())));
    if let Some(executable) = &launch.executable {
        script.line(format!("hl_require executable {}", quote(executable)));
    }
    script.line("hl_freeze_libraries \"$hl_found\"");
    if plan.recipe().records() {
        script.line("ln -s \"$hl_found\" \"$hl_run/check/executable\" || exit");
    }
    script.line("cd \"$hl_run\" || exit");
    script.line(plan.recipe().prepare());
    script.0
}

pub(crate) fn job_script(plan: &Plan, scheduler: Option<&dyn Scheduler>) -> String {
    let launch = &plan.launch;
    let mut script = Script::default();
    script.line("#!/bin/bash");
    if let Some(scheduler) = scheduler {
        scheduler
            .directives(&plan.resources())
            .into_iter()
            .for_each(|directive| script.line(directive));
        script.line("# Whatever the scheduler does, the program runs once.");
        script.line(format!("ln -sn \"${}\" job/owner || exit 0", scheduler.job_variable()));
    }
    script.begin(plan);
    script.line("trap 'ln -sn $? \"$hl_run/job/exit\"' EXIT");
    script.line("# When the job is stopped, wait for the ranks to save what they have.");
    script.line("trap : TERM");
    script.line("cd work || exit");
    script.environment(plan);
    if launch.workdir.is_some() || !plan.setup().is_empty() {
        script.enter_workdir(plan);
    }
    script.line(format!(
        "export OMP_NUM_THREADS={} HEATLINE_RANKS={}",
        plan.threads(),
        launch.ranks.unwrap_or(1)
    ));
    if launch.ranks.is_some() && plan.threads() > 1 {
        script.line("# Open MPI would pin all of a rank's threads to one core.");
        script.line(
            "export OMPI_MCA_hwloc_base_binding_policy=${OMPI_MCA_hwloc_base_binding_policy:-none}",
        );
    }
    for (name, value) in launch.env.iter().flatten() {
        script.line(format!("export {name}={}", quote(value)));
    }
    match (plan.launcher(), launch.ranks, scheduler) {
        (Some(launcher), ..) => script.line(format!(
            "eval {} || exit",
            quote(&format!("launch() {{ {} \"$@\"; }}", launcher.trim_end()))
        )),
        (None, Some(ranks), Some(scheduler)) => {
            script.line(scheduler.launcher(ranks, plan.threads()))
        }
        (None, Some(ranks), None) => {
            script.line("# Open MPI would refuse more ranks than cores.");
            script.line("export OMPI_MCA_rmaps_base_oversubscribe=1");
            script.line("export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}");
            script.line(format!("launch=(mpirun -n {ranks})"));
        }
        (None, None, _) => {}
    }
    let launcher = match (plan.launcher(), launch.ranks) {
        (Some(_), _) => "launch ",
        (None, Some(_)) => "\"${launch[@]}\" ",
        (None, None) => "",
    };
    let (program, args) = (quote(plan.program()), words(launch.args.iter().flatten()));
    let stdin = quote(launch.stdin.as_deref().unwrap_or("/dev/null"));
    script.line(format!("hl_find {program}"));
    script.line(format!("{launcher}/bin/bash \"$hl_run/rank.sh\" \"$hl_found\" {args} <{stdin}"));
    script.0
}

/// Runs one rank, and leaves its exit status and CPU time beside its profile.
fn rank_script(plan: &Plan) -> String {
    // Under mpirun, Slurm's own number is that of the daemon on each node.
    let rank =
        "${OMPI_COMM_WORLD_RANK:-${PMIX_RANK:-${PMI_RANK:-${PALS_RANKID:-${SLURM_PROCID:-0}}}}}";
    let is_launched = plan.launch.ranks.is_some() || plan.launcher().is_some();
    format!(
        r#"#!/bin/bash
hl_run=${{0%/*}} hl_rank={rank} hl_preload=
[[ -f $hl_run/lib/preload ]] && hl_preload=$(<"$hl_run/lib/preload")
{before_rank}
# Output comes a line at a time, as on a terminal, rather than when a buffer fills.
export GFORTRAN_UNBUFFERED_PRECONNECTED=${{GFORTRAN_UNBUFFERED_PRECONNECTED:-y}}
type -P stdbuf >/dev/null && set -- stdbuf -oL "$@"
trap : TERM INT
# Preloads go by bare name, since LD_PRELOAD cannot hold a path with a space.
LD_LIBRARY_PATH=$hl_run/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}} LD_PRELOAD=$LD_PRELOAD$hl_preload "$@"
hl_status=$?
{{ echo $hl_status; times; }} >"$hl_run/profile/rank-$hl_rank.status"
exit $hl_status
"#,
        rank = if is_launched { rank } else { "0" },
        before_rank = plan.recipe().before_rank(),
    )
}

/// A command that loads a plan's modules, for use before the run's folder exists.
pub(crate) fn load_modules(plan: &Plan) -> String {
    match plan.modules()[..] {
        [] => ":".to_owned(),
        ref modules => format!("{{ module load {}; }} &>/dev/null", words(modules)),
    }
}

fn words(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| quote(item.as_ref())).collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Script(String);

impl Script {
    fn line(&mut self, line: impl AsRef<str>) {
        if !line.as_ref().is_empty() {
            self.0 += line.as_ref().trim_end_matches(' ');
            self.0.push('\n');
        }
    }

    fn begin(&mut self, plan: &Plan) {
        self.line(format!(
            "hl_run=$PWD hl_build_dir={}",
            quote(plan.launch.build_dir.as_deref().unwrap_or("."))
        ));
        self.line(". ./library.sh || exit");
    }

    fn environment(&mut self, plan: &Plan) {
        if !plan.modules().is_empty() {
            self.line(format!("hl_load_modules {}", words(plan.modules())));
        }
        for setup in plan.setup() {
            self.line(format!(
                "eval {} || hl_fail \"setup failed with exit status $?:\"",
                quote(&setup)
            ));
        }
    }

    fn enter_workdir(&mut self, plan: &Plan) {
        match plan.launch.workdir.as_deref().map(quote) {
            Some(workdir) => self.line(format!(
                "mkdir -p \"$hl_run\"/work/{workdir} && cd \"$hl_run\"/work/{workdir} || exit"
            )),
            None => self.line("cd \"$hl_run/work\" || exit"),
        }
    }
}
