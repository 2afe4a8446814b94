use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::status::Status;
use crate::{Cli, output};

const EXAMPLES: &str = "\
Examples:
  tickproof completions bash > ~/.local/share/bash-completion/completions/tickproof
  tickproof completions fish > ~/.config/fish/completions/tickproof.fish";

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tickproof", &mut script);
    output::print_data(script)?;
    Ok(Status::Success)
}
