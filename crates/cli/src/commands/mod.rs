//! One file for each subcommand, with its `Args` and its `run`.

mod completions;
mod run;

use anyhow::Result;
use clap::Subcommand;

use crate::status::Status;

#[derive(Subcommand)]
pub(crate) enum Command {
    Run(run::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
