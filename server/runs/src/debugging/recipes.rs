//! The shell lines that put each debugger around a program.

use heatline_cluster::quote;
use heatline_protocol::config::Launch;

use super::{Debugging, Tool, channels, tool};
use crate::Plan;
use crate::profilers::Recipe;

pub(super) const DDT_REPORT: &str = "ddt-report.html";

struct Debugged {
    name: &'static str,
    program: &'static str,
    has_channel: bool,
    /// How `debug-rank.sh` runs gdb. Other debuggers go around the launcher.
    role: Option<&'static str>,
}

pub(crate) fn recipe(plan: &Plan) -> Option<&'static dyn Recipe> {
    const GDB: Debugged = Debugged { name: "gdb", program: "gdb", has_channel: true, role: None };
    const DDT: Debugged = Debugged { name: "ddt", program: "ddt", has_channel: false, role: None };
    Some(match (plan.debugging?, tool(&plan.launch).1) {
        (Debugging::Backtrace, _) => {
            &Debugged { name: "backtrace", has_channel: false, role: Some("batch"), ..GDB }
        }
        (Debugging::Adapter, Tool::Gdb) => &Debugged { role: Some("mi"), ..GDB },
        (Debugging::Terminal, Tool::Gdb) => &Debugged { role: Some("text"), ..GDB },
        (_, Tool::Ddt) => &DDT,
        (_, Tool::DdtOffline) => &Debugged { name: "ddt-offline", ..DDT },
        (_, Tool::Pgdbg) => &Debugged { name: "pgdbg", program: "pgdbg", ..GDB },
    })
}

impl Recipe for Debugged {
    fn name(&self) -> &'static str {
        self.name
    }

    fn records(&self) -> bool {
        false
    }

    fn files(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("debug.sh", include_str!("debug.sh")),
            ("debug-rank.sh", include_str!("debug-rank.sh")),
            ("settings.gdb", include_str!("settings.gdb")),
        ]
    }

    fn before_build(&self, _: &Launch) -> String {
        format!(". \"$hl_run/debug.sh\" && hl_need_debugger {}", self.program)
    }

    fn after_build(&self, launch: &Launch) -> String {
        let channels = if self.has_channel { channels(launch) } else { Vec::new() };
        let channels: String = channels.iter().map(|channel| format!(" {channel}")).collect();
        let mut lines = format!("hl_make_channels{channels}");
        if self.role.is_some() {
            lines += &format!(
                "\n(cd work && cd {} && hl_see_through_script {} {}) || exit",
                quote(&format!("./{}", launch.workdir.as_deref().unwrap_or_default())),
                quote(launch.program.as_deref().unwrap_or_default()),
                quote(launch.executable.as_deref().unwrap_or_default()),
            );
        }
        lines
    }

    fn before_rank(&self, _: &Launch) -> String {
        let lines = |role| {
            format!(
                "export HEATLINE_DEBUG={role} HEATLINE_DEBUG_RANK=$hl_rank HEATLINE_DEBUG_RUN=$hl_run\n\
                 [[ -e $hl_run/debug/stub ]] || set -- /bin/bash \"$hl_run/debug-rank.sh\" \"$@\""
            )
        };
        self.role.map(lines).unwrap_or_default()
    }
}

/// The end of a job's script, as shell text. The program is `$hl_found`.
pub(crate) struct Start<'a> {
    pub launcher: &'a str,
    pub args: &'a str,
    pub stdin: &'a str,
}

impl Start<'_> {
    /// What takes the place of the line that starts the `ranks`.
    pub(crate) fn debugged(&self, plan: &Plan, ranks: String) -> String {
        let Self { launcher, args, stdin } = self;
        if plan.debugging.is_none() {
            return ranks;
        }
        let mut lines = ". \"$hl_run/debug.sh\" || exit\n".to_owned();
        if plan.has_channel() {
            lines += "hl_end_without_client\n";
        }
        // These debuggers start the launcher themselves, and must see its own name and the program's.
        let own = plan.launcher().map(|launcher| format!("{} ", launcher.trim()));
        let launcher = own.as_deref().unwrap_or(launcher);
        let program = format!("\"$hl_found\" {args}");
        let (name, command) = match (tool(&plan.launch).1, plan.launch.ranks) {
            (Tool::Gdb, _) => return format!("{lines}{ranks}\nhl_exit $?"),
            (Tool::Ddt, _) => ("ddt", format!("ddt --connect {launcher}{program} <{stdin}")),
            (Tool::DdtOffline, _) => {
                ("ddt", format!("ddt --offline --output={DDT_REPORT} {launcher}{program} <{stdin}"))
            }
            (Tool::Pgdbg, ranks) => {
                let mpi = own.or(ranks.map(|ranks| format!("mpirun -np {ranks} ")));
                let mpi = mpi.map(|launcher| format!("-mpi:{launcher}")).unwrap_or_default();
                ("pgdbg", format!("hl_relay 0 stdbuf -o0 pgdbg -text {mpi}{program}"))
            }
        };
        let command =
            if plan.launcher().is_some() { format!("eval {}", quote(&command)) } else { command };
        lines
            + &format!(
                "hl_need_debugger {name} && hl_use_frozen_libraries\n{}\nhl_exit $? {name}",
                command.trim_end()
            )
    }
}
