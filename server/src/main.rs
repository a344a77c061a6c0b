//! heatline: profile on the cluster, see it in your editor.

mod cli;
mod figures;
mod lsp;
mod viewer;

fn main() -> std::process::ExitCode {
    cli::main()
}
