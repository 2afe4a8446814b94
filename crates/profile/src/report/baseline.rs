//! Compares a report with an earlier one.

use serde::Serialize;
use serde_json::Value;

use super::{FORMAT, Report};

/// The fields that say what was measured. If one differs, so may the time, for that reason alone.
const SETTINGS: [&str; 12] = [
    "/scene",
    "/triangles",
    "/observers",
    "/targets",
    "/frames",
    "/backend",
    "/threads",
    "/crowd/seed",
    "/crowd/fov",
    "/crowd/range",
    "/crowd/interval",
    "/crowd/pair_budget",
];

/// An earlier report.
#[derive(Clone, Debug)]
pub struct Baseline {
    fields: Value,
    p50_ms: f64,
}

/// This run's median frame against a [`Baseline`]'s.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The baseline's median frame.
    pub p50_ms: f64,
    /// How much slower this run is. Negative if it is faster.
    pub change_percent: f64,
    /// How much slower it may be.
    pub threshold_percent: f64,
    /// Whether it is within that.
    pub passed: bool,
    /// The settings in which the two runs differ.
    pub differences: Vec<String>,
}

impl Baseline {
    /// Reads what [`Report::to_json`] wrote. The error is the rest of a sentence about the file.
    pub fn parse(json: &str) -> Result<Self, String> {
        let not_a_report = |why| format!("is not the output of `tickproof profile --json`: {why}");
        let fields: Value =
            serde_json::from_str(json).map_err(|it| not_a_report(it.to_string()))?;
        if let Some(format) = fields["format"].as_f64().filter(|&format| format > FORMAT.into()) {
            return Err(format!(
                "has format {format}, which is newer than this tickproof; upgrade it"
            ));
        }
        match fields["frame_ms"]["p50"].as_f64() {
            Some(p50_ms) if p50_ms > 0.0 => Ok(Self { fields, p50_ms }),
            _ => Err(not_a_report("`frame_ms.p50` must be a number above 0".into())),
        }
    }

    /// Passes if the report's median frame is at most `threshold_percent` slower.
    pub fn compare(&self, report: &Report, threshold_percent: f64) -> Comparison {
        // Through text, so that an f32 has the same digits on both sides.
        let now: Value = serde_json::from_str(&report.to_json()).unwrap_or_default();
        let difference = |pointer: &&str| {
            let [was, is] =
                [&self.fields, &now].map(|it| it.pointer(pointer).unwrap_or(&Value::Null));
            let same = was == is || was.is_number() && was.as_f64() == is.as_f64();
            let [was, is] =
                [was, is].map(|it| if it.is_null() { "none".into() } else { it.to_string() });
            (!same).then(|| format!("{} was {was}, and is {is}", pointer[1..].replace('/', ".")))
        };
        let change_percent = (report.frame_ms.p50 / self.p50_ms - 1.0) * 100.0;
        Comparison {
            p50_ms: self.p50_ms,
            change_percent,
            threshold_percent,
            passed: change_percent <= threshold_percent,
            differences: SETTINGS.iter().filter_map(difference).collect(),
        }
    }
}
