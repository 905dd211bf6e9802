//! `fairweight history`, and the recording of other commands' runs.

use clap::builder::RangedU64ValueParser;

use super::output::OutputFlags;
use super::{Context, Exit};
use crate::error::Result;
use crate::history::{self, Outcome, Recorder};
use crate::report::Format;
use crate::report::pages::history::HistoryReport;
use crate::session::Session;
use crate::study::{Choice, Origin};

/// How many runs a person is shown unless they ask for more.
const RECENT_RUNS: usize = 30;

/// Show how each target has moved from run to run, with real regressions flagged
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  fairweight history\n  fairweight history my-game --all --html history.html")]
#[command(mut_arg("note", |flag| flag.hide(true)), mut_arg("no_record", |flag| flag.hide(true)))]
pub struct Args {
    /// A study's file, or a folder with a balance.toml [default: .]
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    study: Option<String>,
    /// Show the latest N runs [default: 30, or all of them in JSON and CSV]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    last: Option<usize>,
    /// Show every run
    #[arg(long, conflicts_with = "last")]
    all: bool,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: &Args, context: &mut Context<'_>) -> Result<Exit> {
    let output = args.output.open()?;
    let name = args.study.clone().unwrap_or_default();
    let origin = Origin::find(&name)?;
    let wants_all = args.all || matches!(args.output.format, Format::Json | Format::Csv);
    let trajectory = history::read(&origin, args.last.unwrap_or(if wants_all { usize::MAX } else { RECENT_RUNS }))?;
    let choice = Choice { program: context.program.clone(), study: name, ..Choice::default() };
    let is_bundled = origin.is_bundled();
    output.show(context, &HistoryReport { choice: &choice, is_bundled, trajectory: &trajectory })?;
    Ok(Exit::Done)
}

/// A run on its way into the history, unless it is to be kept out. Start it before the games are played.
pub struct Recording<'a>(Option<Recorder<'a>>);

impl<'a> Recording<'a> {
    pub fn start(context: &mut Context<'_>, session: &'a Session, flags: &OutputFlags) -> Self {
        let is_bundled = session.study.origin.is_bundled();
        if is_bundled && flags.note.is_some() && !flags.no_record {
            context.console.warn("a bundled study keeps no history, so --note is lost; copy it out with `init`");
        }
        Self((!is_bundled && !flags.no_record).then(|| Recorder::new(session, flags.note.as_deref())))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// A run that cannot be stored costs a warning, which is no part of the report.
    pub fn finish(&self, context: &mut Context<'_>, outcome: &Outcome<'_>) {
        if let Some(Err(error)) = self.0.as_ref().map(|recorder| recorder.record(outcome)) {
            let (cause, mend) = (error.cause, error.mend);
            context
                .console
                .warn(&format!("this run was not recorded: {cause}. To mend that, {mend}; or add --no-record"));
        }
    }
}
