//! Every measure for every cell, at a fixed number of trials.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::error::{InputError, Result};
use crate::judge::{self, Row, Standard};
use crate::measure::{Plan, Question, Request, Sample};
use crate::play::{Arm, FieldKind, Played, Survey};
use crate::session::Session;
use crate::stats::Looks;
use crate::study::{Key, Measure, Summary};

/// A slip in a field's name shows after this many trials, and not at the end of a long run.
const EARLY_LOOK: u64 = 256;
/// A dump holds this many seeds' results in memory at a time.
const DUMP_STRIDE: u64 = 1_024;

#[derive(Debug, Clone)]
pub struct Measured {
    pub rows: Vec<Row>,
    /// The targets' rows, if they were asked for.
    pub judged: Vec<Row>,
    pub games: u64,
    pub warnings: Vec<String>,
}

/// Takes each game as it is played, cell by cell and seed by seed.
pub type Dump<'a> = &'a mut dyn FnMut(&Arm, Played) -> Result<()>;

pub fn run(session: &Session, each: Option<&[Key]>, dump: Option<Dump<'_>>) -> Result<Measured> {
    measure(session, requests(session, each)?, dump)
}

/// As [`run`], and judges the study's targets on the same trials.
pub fn run_and_judge(session: &Session, each: Option<&[Key]>, dump: Option<Dump<'_>>) -> Result<Measured> {
    let mut requests = requests(session, each)?;
    let played: IndexSet<usize> = requests.iter().map(|request| request.scenario).collect();
    let targets = session.study.targets.iter().filter(|target| played.contains(&target.scenario));
    requests.extend(targets.map(Request::for_target));
    let mut measured = measure(session, requests, dump)?;
    measured.judged.extend(judge::exact_rows(session, &[]).unwrap_or_default());
    measured.judged.sort_by_key(|row| row.target.as_ref().map(|(position, _)| *position));
    Ok(measured)
}

fn measure(session: &Session, requests: Vec<Request>, mut dump: Option<Dump<'_>>) -> Result<Measured> {
    let mut plan = Plan::new(session, &[], requests, dump.is_some())?;
    // The targets ride along, and leave no mark on the report. All of a plan's warnings are about them.
    let promises: Vec<Question> = plan.questions.extract_if(.., |question| question.request.target.is_some()).collect();
    plan.warnings.clear();
    let mut sample = Sample::new(plan, 0);
    let arms: Vec<Arc<Arm>> = sample.plan.observers.iter().map(|observer| observer.arm.clone()).collect();
    let wanted: Vec<u64> = arms.iter().map(|arm| session.study.trials_in(arm.cell.scenario)).collect();
    if let Some(dump) = &mut dump {
        for (cell, (arm, trials)) in arms.iter().zip(&wanted).enumerate() {
            while sample.tallies[cell].trials < *trials {
                let stride = DUMP_STRIDE.div_ceil(arm.orders() as u64);
                sample.extend(session, [(cell, (sample.tallies[cell].trials + stride).min(*trials))])?;
                sample.tallies[cell].results.drain(..).try_for_each(|played| dump(arm, played))?;
            }
        }
    }
    sample.extend(session, wanted.iter().map(|trials| (*trials).min(EARLY_LOOK)).enumerate())?;
    drop_inapplicable(session, &mut sample.clone(), false)?;
    sample.extend(session, wanted.into_iter().enumerate())?;
    drop_inapplicable(session, &mut sample, true)?;

    let mut rows = Vec::new();
    for question in &sample.plan.questions {
        for group in sample.groups(question) {
            rows.push(Row::of(
                &session.study,
                &sample,
                question,
                &group,
                group.reading.estimate(session.alpha(), Looks::One),
            ));
        }
    }
    let warnings = session
        .warnings()
        .into_iter()
        .chain(sample.warnings())
        .chain(unsteady_warning(&rows))
        .chain(judge::gap_warnings(&rows))
        .collect();
    let standard = Standard {
        alpha: session.alpha() / promises.len() as f64,
        looks: Looks::One,
        max_trials: session.study.max_trials,
        projection: 1.0,
    };
    let rulings = promises.iter().filter_map(|question| judge::rule(&session.study, &sample, question, standard).ok());
    let judged = rulings.flat_map(|ruling| ruling.rows).collect();
    Ok(Measured { rows, judged, games: sample.games(), warnings })
}

/// A scenario is asked for every measure, and answers those whose fields it has. A measure that no
/// scenario can answer is a slip, unless it may be meant for one that was not played.
pub fn drop_inapplicable(session: &Session, sample: &mut Sample, is_final: bool) -> Result<()> {
    let missing: Vec<(Arc<Request>, InputError)> = sample
        .missing_fields(session, is_final)?
        .into_iter()
        .map(|(question, error)| (question.request.clone(), error))
        .collect();
    sample
        .plan
        .questions
        .retain(|question| !missing.iter().any(|(request, _)| Arc::ptr_eq(request, &question.request)));
    let (choice, questions) = (&session.choice, &sample.plan.questions);
    let is_narrowed = session.study.scenarios.len() > 1 && (choice.scenario.is_some() || !choice.cells.is_empty());
    let is_answered =
        |request: &Request| questions.iter().any(|question| question.request.measure.name == request.measure.name);
    match missing.into_iter().find(|(request, _)| questions.is_empty() || !is_narrowed && !is_answered(request)) {
        Some((_, error)) => Err(error.into()),
        None => Ok(()),
    }
}

/// The study's measures in each chosen scenario; with no `[measures]`, a summary of every field.
pub fn requests(session: &Session, each: Option<&[Key]>) -> Result<Vec<Request>> {
    let study = &session.study;
    let mut requests = Vec::new();
    for (scenario, arms) in session.arms(&study.chosen_scenarios(&session.choice)?, &[])? {
        let targets = || study.targets.iter().filter(move |target| target.scenario == scenario);
        let mut measures = if study.measures.is_empty() { summaries(session, &arms)? } else { study.measures.clone() };
        measures
            .extend(targets().map(|target| target.measure.clone()).filter(|measure| measure.summary != Summary::Ever));
        let measures: IndexMap<String, Arc<Measure>> =
            measures.into_iter().map(|measure| (measure.name.clone(), measure)).collect();
        let (cell, survey) = (&arms[0].cell, session.survey(&arms)?);
        for measure in measures.into_values() {
            let own_targets = || targets().filter(|target| target.measure.name == measure.name);
            if measure.scenario.is_some_and(|own| own != scenario) && own_targets().next().is_none() {
                continue;
            }
            // By cell, and by whatever fields of the result its targets tell apart.
            let mut groupings: IndexMap<Vec<Arc<str>>, Option<Vec<Key>>> = IndexMap::new();
            for target in own_targets().filter(|_| each.is_none() && measure.each.is_none()) {
                let keys = target.each.iter().flatten().chain(target.promise.across());
                let fields: Vec<Key> =
                    keys.filter(|key| cell.attribute(&key.name).is_none() && survey.has(&key.name)).cloned().collect();
                let axes = cell.axes.keys().map(|axis| Key::from_flag("matrix", axis));
                groupings
                    .insert(fields.iter().map(|key| key.name.clone()).collect(), Some(axes.chain(fields).collect()));
            }
            if groupings.is_empty() {
                groupings.insert(Vec::new(), each.map(<[Key]>::to_vec).or_else(|| measure.each.clone()));
            }
            requests.extend(groupings.into_values().map(|each| Request {
                scenario,
                measure: measure.clone(),
                each,
                target: None,
            }));
        }
    }
    Ok(requests)
}

/// A rate for each switch, a mean for each number, and shares for each text.
fn summaries(session: &Session, arms: &[Arc<Arm>]) -> Result<Vec<Arc<Measure>>> {
    const CELLS: usize = 16;
    const GAMES: usize = 128;
    let chosen: Vec<_> = arms.iter().filter(|arm| arm.cell.chosen).collect();
    let sampled: Vec<_> = chosen.iter().step_by(chosen.len().div_ceil(CELLS).max(1)).collect();
    let mut games = Vec::new();
    for arm in &sampled {
        let seeds = GAMES.div_ceil(sampled.len() * arm.orders()) as u64;
        games.extend(session.engine()?.results(arm, arm.seeds_at(0..seeds))?);
    }
    let survey = Survey::of(games);
    let spell = |name: &str| {
        let is_plain = fairweight_core::expr::parse(name).is_ok_and(|expr| expr.as_name() == Some(name));
        if is_plain { name.to_owned() } else { format!("`{name}`") }
    };
    let mut measures = Vec::new();
    for (name, kind) in survey.fields.iter().filter(|(name, _)| !name.contains('`')) {
        let field = match name.split_once('.').filter(|(table, _)| survey.tables.contains(*table)) {
            Some((table, field)) => format!("{}.{}", spell(table), spell(field)),
            None if arms[0].cell.parameter(name).is_some() && !session.survey(arms)?.has(name) => {
                format!("result.{}", spell(name))
            }
            None => spell(name),
        };
        let statistic = match kind {
            FieldKind::Switch => "rate",
            FieldKind::Number => "mean",
            FieldKind::Text | FieldKind::Unknown => "shares",
        };
        measures.push(Arc::new(Measure::written(&format!("{statistic}({field})"))?));
    }
    if measures.is_empty() {
        return Err(InputError::new(
            "the game's results have no fields to summarise",
            "return some, such as won and rounds",
        )
        .into());
    }
    Ok(measures)
}

fn unsteady_warning(rows: &[Row]) -> Option<String> {
    let hangs = |row: &&Row| !row.steady && row.estimate.is_some_and(|estimate| estimate.low < estimate.high);
    let names: IndexSet<String> = rows.iter().filter(hangs).map(|row| format!("`{}`", row.measure)).collect();
    let names = names.into_iter().collect::<Vec<_>>().join(", ");
    (!names.is_empty()).then(|| {
        format!("some intervals of {names} rest on a few unusual trials, and are rough; more --trials would firm them")
    })
}
