use std::path::PathBuf;

use anyhow::{Context, Result};
use tickproof_conformance::{Case, Engine};

use crate::output;
use crate::status::Status;

/// Run one case and print its results
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A case file
    case: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let case = Case::read(&args.case)?;
    let results = Engine::Reference.run(&case).with_context(|| args.case.display().to_string())?;
    output::print_data(results.to_json())?;
    Ok(Status::Success)
}
