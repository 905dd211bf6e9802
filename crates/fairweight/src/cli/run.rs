//! `fairweight run`

use std::path::{Path, PathBuf};

use super::flags::{EachFlag, StudyArgs};
use super::output::{OutputFile, OutputFlags};
use super::{Context, Exit};
use crate::analysis::run::{self, Measured};
use crate::error::Result;
use crate::report::Dump;
use crate::report::pages::run::RunReport;
use crate::session::Session;
use crate::study::Key;

/// Show every measure for every cell, at a fixed number of trials
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  fairweight run expedition --each tier --trials 5000")]
pub struct Args {
    #[command(flatten)]
    each: EachFlag,
    /// Write a CSV row for each trial, with its seed
    #[arg(long, value_name = "FILE")]
    dump: Option<PathBuf>,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: &Args, context: &mut Context<'_>) -> Result<Exit> {
    let output = args.output.open()?;
    let session = args.study.open(context)?;
    let each = args.each.keys();
    let measured = match &args.dump {
        Some(path) => run_and_dump(&session, each.as_deref(), path)?,
        None => run::run(&session, each.as_deref(), None)?,
    };
    output.show(context, &RunReport { session: &session, measured: &measured })?;
    Ok(Exit::Done)
}

fn run_and_dump(session: &Session, each: Option<&[Key]>, path: &Path) -> Result<Measured> {
    let file = OutputFile::claim(path)?;
    let mut dump = Dump::new().map_err(|error| file.unwritable(&error))?;
    let measured = run::run(
        session,
        each,
        Some(&mut |arm, game| {
            let scenario = session.study.scenarios[arm.cell.scenario].name.as_deref();
            dump.add(scenario, arm, &game).map_err(|error| file.unwritable(&error))
        }),
    )?;
    file.write(|out| dump.write(out))?;
    Ok(measured)
}
