use tickproof_conformance::config::{self, Config};
use tickproof_conformance::{Tolerances, text};

use super::number;

const NAMES: [&str; 5] = ["yaw", "position", "relative", "time", "share"];

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing")]
pub(crate) struct ToleranceArgs {
    /// Change a tolerance [defaults: yaw=2e-3 (rad), position=1e-3 (m), relative=1e-5,
    /// time=1e-3 (s), share=1e-4]
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',')]
    #[arg(value_parser = |text: &str| setting("tolerance", &NAMES, text))]
    tolerance: Vec<(String, f64)>,
}

impl ToleranceArgs {
    pub(crate) fn tolerances(&self, config: &Config) -> Tolerances {
        let (usual, table) = (Tolerances::default(), config.tolerances);
        let given = |name: &str| self.tolerance.iter().rfind(|it| it.0 == name).map(|it| it.1);
        Tolerances {
            yaw: given("yaw").or(table.yaw).unwrap_or(usual.yaw),
            position: given("position").or(table.position).unwrap_or(usual.position),
            relative: given("relative").or(table.relative).unwrap_or(usual.relative),
            time: given("time").or(table.time).unwrap_or(usual.time),
            share: given("share").or(table.share).unwrap_or(usual.share),
            ..usual
        }
    }
}

/// `NAME=VALUE`, for one of some `names` of a `kind`.
pub(crate) fn setting(kind: &str, names: &[&str], text: &str) -> Result<(String, f64), String> {
    let advice = || format!("expected NAME=VALUE, as in {}=0.01", names[0]);
    let (name, value) = text.split_once('=').ok_or_else(advice)?;
    if !names.contains(&name) {
        return Err(text::unknown(kind, name, names));
    }
    Ok((name.into(), config::non_negative(number(value)?)?))
}
