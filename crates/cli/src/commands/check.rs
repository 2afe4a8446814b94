use std::path::PathBuf;

use anyhow::{Result, bail};
use tickproof_conformance::port::{self, Answer, TroubleKind};
use tickproof_conformance::protocol::Abilities;
use tickproof_conformance::suite::KnownFailures;
use tickproof_conformance::{Backend, Disagreement, Engine, Frame, Results, Tier, Tolerances};
use tickproof_mistakes::Diagnosis;

use crate::cases::Loaded;
use crate::options::{ConfigArgs, PortArgs, Selected, SelectionArgs, ToleranceArgs};
use crate::report::{self, Checked, Report, Verdict};
use crate::status::Status;
use crate::{output, progress, style};

const EXAMPLES: &str = "\
Examples:
  tickproof check                                    The built-in engines, on every golden case
  tickproof check -- python3 port.py                 A port, over pipes
  tickproof check --html report.html -- ./port       With a picture of each failure
  tickproof check --mechanic rotation -- node port.js
  tickproof check --cases failures/ --tier exact -- ./port
  tickproof check --batch --frame godot -- godot3-server -s port.gd {cases} {results}
  tickproof check --frame unity --results results.jsonl";

/// Run cases on a port, or with no port on the built-in engines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Check these replies to `tickproof export`, in place of running a port
    #[arg(long, value_name = "FILE", conflicts_with_all = ["command", "batch"])]
    results: Option<PathBuf>,

    /// Names of cases that may fail, one to a line. They still run, and are named once they pass
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write a web page that draws each case, with the wrong answers over the right ones
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Save the last 1 MiB of what the port printed
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Show every failure in full, and name every skipped case
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    tolerances: ToleranceArgs,
    #[command(flatten)]
    port: PortArgs,
    #[command(flatten)]
    config: ConfigArgs,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let config = args.config.load()?;
    let options = if args.results.is_some() { None } else { args.port.options(&config)? };
    let has_port = options.is_some() || args.results.is_some();
    let mut selected =
        args.selection.select(&config, if has_port { Tier::Core } else { Tier::Exact })?;
    let known = args.known_failures.as_ref().or(config.known_failures.as_ref());
    let known = known.map(|path| KnownFailures::read(path)).transpose()?.unwrap_or_default();
    warn_of_unmatched(&known, &selected);
    let junit = args.junit.as_ref().or(config.junit.as_ref());
    let html = args.html.as_ref().or(config.html.as_ref());
    junit
        .into_iter()
        .chain(html)
        .chain(&args.log)
        .try_for_each(|path| output::check_writable(path))?;
    let tolerances = args.tolerances.tolerances(&config);

    let mut report = if let Some(path) = &args.results {
        let expected = take_expected(&mut selected)?;
        let declared = args.port.abilities.declared(&config);
        let abilities = Abilities::assumed(path.display().to_string(), &declared);
        let answers = port::read_results(path, &selected.as_refs(), &abilities)?;
        judge_port(selected, expected, answers, &abilities, &tolerances)
    } else if let Some(options) = options {
        let expected = take_expected(&mut selected)?;
        let bar = progress::bar(selected.cases.len() as u64, "Checking");
        let mut port = PortArgs::start(options)?;
        let answers = port.run(&selected.as_refs(), |done| bar.set_position(done as u64));
        let abilities = port.abilities().clone();
        let log = port.finish();
        args.log.iter().try_for_each(|path| output::write_file(path, log.all()))?;
        Report {
            log: log.tail(),
            ..judge_port(selected, expected, answers?, &abilities, &tolerances)
        }
    } else {
        check_engines(selected, &tolerances)?
    };
    for checked in &mut report.cases {
        let ran =
            !matches!(&checked.verdict, Verdict::Trouble(it) if it.kind == TroubleKind::NotRun);
        checked.known = ran && known.contains(&checked.case.name);
    }
    report.diagnose(&tolerances);

    if let Some(path) = junit {
        output::write_file(path, report::junit::render(&report)?)?;
    }
    if let Some(path) = html {
        output::write_file(path, report::html::render(&report, &tolerances))?;
    }
    if args.json {
        output::print_data(report::json::render(&report))?;
    } else {
        output::print(report::text::render(&report, args.verbose))?;
    }
    match report.status() {
        Status::Unusable => bail!(
            "no case ran: every one was skipped; list what the port has in its `supports` and \
             `features`"
        ),
        status => Ok(status),
    }
}

fn warn_of_unmatched(known: &KnownFailures, selected: &Selected) {
    let chosen = selected.cases.iter().map(|loaded| &loaded.case.name);
    let names: Vec<&str> = chosen.chain(&selected.other_names).map(String::as_str).collect();
    for entry in known.unmatched(&names) {
        output::note(format_args!(
            "{} known failure `{entry}` names no case",
            style::warning("warning:")
        ));
    }
}

/// The right results of every case, so that a case past a limit is refused before a port starts.
fn take_expected(selected: &mut Selected) -> Result<Vec<Results>> {
    let expected = |loaded: &mut Loaded| match loaded.case.expect.take() {
        Some(expect) => Ok(expect),
        None => Engine::Reference.run(&loaded.case).map_err(|invalid| loaded.refused(invalid)),
    };
    selected.cases.iter_mut().map(expected).collect()
}

fn judge_port(
    selected: Selected,
    expected: Vec<Results>,
    answers: Vec<Answer>,
    abilities: &Abilities,
    tolerances: &Tolerances,
) -> Report {
    let judge = |((loaded, expected), answer)| {
        Checked::judge(loaded, expected, answer, tolerances, abilities.frame)
    };
    Report {
        subject: abilities.name.clone(),
        frame: Some(abilities.frame),
        cases: selected.cases.into_iter().zip(expected).zip(answers).map(judge).collect(),
        exact_left_out: selected.exact_left_out,
        log: String::new(),
        diagnosis: Diagnosis::default(),
    }
}

fn check_engines(selected: Selected, tolerances: &Tolerances) -> Result<Report> {
    let bar = progress::bar(selected.cases.len() as u64, "Checking");
    let cases =
        bar.wrap_iter(selected.cases.into_iter()).map(|it| check_on_engines(it, tolerances));
    let backends: Vec<_> = Backend::available().map(Backend::name).collect();
    Ok(Report {
        subject: format!("reference and fast engine ({})", backends.join(", ")),
        frame: None,
        cases: cases.collect::<Result<_>>()?,
        exact_left_out: selected.exact_left_out,
        log: String::new(),
        diagnosis: Diagnosis::default(),
    })
}

/// Holds every backend to the reference's bits, and the reference to the case's `expect`.
fn check_on_engines(mut loaded: Loaded, tolerances: &Tolerances) -> Result<Checked> {
    let (expect, frame) = (loaded.case.expect.take(), Frame::default());
    let reference = Engine::Reference.run(&loaded.case).map_err(|it| loaded.refused(it))?;
    for engine in Backend::available().map(Engine::fast) {
        let found =
            engine.disagreement(&loaded.case, &reference).map_err(|it| loaded.refused(it))?;
        if let Some(Disagreement { results, .. }) = found {
            let answer = Answer::Results(results);
            let mut checked = Checked::judge(loaded, reference, answer, &Tolerances::EXACT, frame);
            if let Verdict::Wrong(_, description) = &mut checked.verdict {
                description.actual += &format!(", from {engine}");
            }
            return Ok(checked);
        }
    }
    let expected = expect.unwrap_or_else(|| reference.clone());
    Ok(Checked::judge(loaded, expected, Answer::Results(reference), tolerances, frame))
}
