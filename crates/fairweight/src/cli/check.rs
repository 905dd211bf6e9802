//! `fairweight check`

use super::flags::StudyArgs;
use super::output::OutputFlags;
use super::{Context, Exit};
use crate::error::Result;
use crate::judge::{self, CheckOptions};
use crate::report::pages::check::CheckReport;
use crate::verdict::Verdict;

/// Play until every target is decided: the gate for CI
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  fairweight check expedition --variant shipped")]
pub struct Args {
    /// Count an UNDECIDED target as a pass or a failure, in place of exit code 3
    #[arg(long, value_enum, value_name = "AS")]
    undecided: Option<Undecided>,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Undecided {
    Pass,
    Fail,
}

pub fn run(args: &Args, context: &mut Context<'_>) -> Result<Exit> {
    let output = args.output.open()?;
    let session = args.study.open(context)?;
    if args.study.flags.trials.is_some() {
        context
            .console
            .warn("`check` plays until it is sure, so --trials has no effect on it; --max-trials sets its limit");
    }
    judge::spot_check(&session)?;
    let checked = judge::check(&session, &[], CheckOptions::of(&session))?;
    let undecided = args.undecided.map(|choice| match choice {
        Undecided::Pass => Verdict::Pass,
        Undecided::Fail => Verdict::Fail,
    });
    output.show(context, &CheckReport { session: &session, checked: &checked, undecided })?;
    Ok(undecided.filter(|_| checked.verdict == Verdict::Undecided).unwrap_or(checked.verdict).into())
}
