use std::path::Path;

use tickproof_profile::level::{Import, Level, LevelError, Up};

/// How to read a level file.
#[derive(clap::Args)]
pub(crate) struct ImportArgs {
    /// The axis that points up in the file [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true, help_heading = Self::HEADING)]
    up: Option<Axis>,
    /// Metres in one of the file's units [default: 1]
    #[arg(long, value_name = "METRES", value_parser = above_zero, help_heading = Self::HEADING)]
    scale: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    X,
    Y,
    Z,
}

impl ImportArgs {
    pub(crate) const HEADING: &str = "Level files";

    pub(crate) fn read(&self, path: &Path) -> Result<Level, LevelError> {
        let up = match self.up {
            Some(Axis::X) => Up::X,
            Some(Axis::Y) | None => Up::Y,
            Some(Axis::Z) => Up::Z,
        };
        Level::read(path, Import::new(up, self.scale.unwrap_or(1.0)))
    }

    /// One of these options, if any was given.
    pub(crate) fn given(&self) -> Option<&'static str> {
        self.up.map(|_| "--up").or(self.scale.map(|_| "--scale"))
    }
}

pub(crate) fn above_zero(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0);
    number.ok_or("it must be a number above 0")
}
