//! The report for people.

use std::collections::{BTreeMap, BTreeSet};

use tickproof_conformance::Mechanic;
use tickproof_conformance::port::TroubleKind;
use tickproof_conformance::text::shorten;
use tickproof_mistakes::Diagnosis;

use super::{Checked, Report, Standing, Verdict};
use crate::style;

/// Without `--verbose`, this many failures are shown in full, and as many again in one line.
const SHOWN: usize = 10;

pub(crate) fn render(report: &Report, verbose: bool) -> String {
    let shown = if verbose { usize::MAX } else { SHOWN };
    let (not_run, failed): (Vec<_>, Vec<_>) = report.with(Standing::Failed).partition(|it| {
        matches!(&it.verdict, Verdict::Trouble(trouble) if trouble.kind == TroubleKind::NotRun)
    });
    let (in_full, in_brief) = failed.split_at(shown.min(failed.len()));

    let mut sections: Vec<String> = in_full.iter().map(|checked| failure(checked)).collect();
    sections.push(briefly(in_brief));
    if let Some(why) = not_run.first().and_then(|first| first.failure()) {
        sections.push(format!("{} {} more, {why}", style::bad("FAIL"), not_run.len()));
    }
    let has_log = |it: &&Checked| matches!(&it.verdict, Verdict::Trouble(it) if !it.log.is_empty());
    if !failed.is_empty() && !report.log.is_empty() && !in_full.iter().any(has_log) {
        sections.push(format!("The end of the port's log:\n{}", indent(&report.log, "  | ")));
    }
    sections.extend([known_failures(report, verbose), skips(report, verbose), table(report)]);
    sections.extend([diagnosis(&report.diagnosis), summary(report)]);
    sections.retain(|section| !section.is_empty());
    sections.join("\n\n") + "\n"
}

/// Empty if there was no wrong answer to explain.
pub(crate) fn diagnosis(diagnosis: &Diagnosis) -> String {
    match diagnosis.to_string() {
        text if text.is_empty() => text,
        text => format!("{}\n{}", style::strong("Diagnosis"), indent(&text, "  ")),
    }
}

fn name(checked: &Checked) -> String {
    shorten(&checked.case.name, 200)
}

fn failure(checked: &Checked) -> String {
    let Checked { case, file, .. } = checked;
    let file = file.as_ref().map(|file| format!(", {}", file.display())).unwrap_or_default();
    let origin = format!("({}/{}, {}{file})", case.mechanic(), case.rules.name(), case.tier);
    let title = [style::bad("FAIL"), style::strong(name(checked)), style::faint(origin)].join(" ");
    let body = format!("{}\n{}", shorten(&case.about, 1000), checked.failure().unwrap_or_default());
    format!("{title}\n{}", indent(body.trim_start(), "  "))
}

fn briefly(failed: &[&Checked]) -> String {
    let line = |checked: &&Checked| {
        let headline = shorten(&checked.headline().unwrap_or_default(), 120);
        format!("{} {}: {headline}", style::bad("FAIL"), name(checked))
    };
    let mut lines: Vec<String> = failed.iter().take(SHOWN).map(line).collect();
    match failed.len() - lines.len() {
        0 => {}
        more => lines.push(format!("… and {more} more; --verbose shows every failure in full")),
    }
    lines.join("\n")
}

fn known_failures(report: &Report, verbose: bool) -> String {
    let still = |it: &Checked| {
        format!("{} {}: {}", style::faint("KNOWN"), name(it), it.headline().unwrap_or_default())
    };
    let fixed = |it: &Checked| {
        format!("{} {} now passes; take it off the known failures", style::good("FIXED"), name(it))
    };
    let lines = report.with(Standing::KnownFailure).filter(|_| verbose).map(still);
    lines.chain(report.now_passing().map(fixed)).collect::<Vec<_>>().join("\n")
}

/// One line for each kind of reason, as in "not in the port's `features`: memory, mesh".
fn skips(report: &Report, verbose: bool) -> String {
    let mut lines = Vec::new();
    let mut kinds = BTreeMap::<&str, (usize, BTreeSet<&str>)>::new();
    for checked in &report.cases {
        let Verdict::Skipped(reason) = &checked.verdict else { continue };
        let (kind, details) = reason.split_once(": ").unwrap_or((reason, ""));
        let (count, all_details) = kinds.entry(kind).or_default();
        *count += 1;
        if kind.starts_with("not in") {
            all_details.extend(details.split(", "));
        } else {
            all_details.insert(details);
        }
        if verbose {
            lines.push(format!("{} {}: {reason}", style::warning("SKIP"), name(checked)));
        }
    }
    for (kind, (count, details)) in kinds.into_iter().filter(|_| !verbose) {
        let details = shorten(&Vec::from_iter(details).join(", "), 300);
        lines.push(format!("{} {count}, {kind}: {details}", style::warning("SKIP")));
    }
    lines.join("\n")
}

/// The counts for each mechanic, if there are several.
fn table(report: &Report) -> String {
    let row = |mechanic: Mechanic| {
        let cases = report.cases.iter().filter(|checked| checked.case.mechanic() == mechanic);
        cases.clone().next().map(|_| format!("{mechanic:<12} {}", counts(cases, false)))
    };
    let rows: Vec<String> = Mechanic::ALL.into_iter().filter_map(row).collect();
    if rows.len() > 1 { rows.join("\n") } else { String::new() }
}

fn summary(report: &Report) -> String {
    let frame = report.frame.map(|frame| format!(" ({frame} frame)")).unwrap_or_default();
    let counts = counts(report.cases.iter(), true);
    let exact = match report.exact_left_out {
        0 => String::new(),
        more => format!("; --tier exact adds {more} more"),
    };
    format!("{}{frame}: {counts}{exact}", style::strong(&report.subject))
}

fn counts<'a>(cases: impl Iterator<Item = &'a Checked> + Clone, with_zeros: bool) -> String {
    let part = |standing, word: &str, paint: fn(String) -> String| match cases
        .clone()
        .filter(|checked| checked.standing() == standing)
        .count()
    {
        0 => (with_zeros && standing != Standing::KnownFailure).then(|| format!("0 {word}")),
        count => Some(paint(format!("{count} {word}"))),
    };
    let parts = [
        part(Standing::Passed, "passed", style::good),
        part(Standing::Failed, "failed", style::bad),
        part(Standing::KnownFailure, "known to fail", style::warning),
        part(Standing::Skipped, "skipped", style::warning),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(crate) fn indent(text: &str, margin: &str) -> String {
    text.lines().map(|line| format!("{margin}{line}")).collect::<Vec<_>>().join("\n")
}
