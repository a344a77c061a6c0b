//! heatline: profile on the cluster, see it in your editor.

mod cli;
mod figures;
mod lsp;

fn main() -> std::process::ExitCode {
    cli::main()
}
