//! heatline: profile on the cluster, see it in your editor.

mod cli;
mod dap;
mod figures;
mod lsp;
mod viewer;

fn main() -> std::process::ExitCode {
    heatline_runs::Connections::relay_prompt().unwrap_or_else(cli::main)
}
