//! A report as one page that needs no other file and no network.

use serde::Serialize;

use super::{Picture, Report};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 3] =
    [include_str!("page/charts.js"), include_str!("page/map.js"), include_str!("page/page.js")];

#[derive(Serialize)]
struct Data<'a> {
    report: &'a Report,
    picture: &'a Picture,
    /// Worded once, for the terminal and the page alike.
    verdicts: Vec<(String, bool)>,
}

impl Report {
    /// The level from above with cones, sight lines and a heat map, and the charts.
    pub fn to_html(&self, picture: &Picture) -> String {
        let mut verdicts = vec![(self.check.to_string(), self.check.mismatches.is_empty())];
        verdicts.extend(self.largest_crowd.map(|it| (it.to_string(), it.fits.is_some())));
        verdicts.extend(self.baseline.as_ref().map(|it| (it.to_string(), it.passed)));
        let data = serde_json::to_string(&Data { report: self, picture, verdicts })
            .expect("a report has only string keys");
        // The data goes in last and has no `<`, so a name can neither end its element nor be
        // taken for a placeholder.
        PAGE.replacen("/* style */", STYLE, 1)
            .replacen("/* scripts */", &SCRIPTS.join("\n"), 1)
            .replacen("/* data */", &data.replace('<', "\\u003c"), 1)
    }
}
