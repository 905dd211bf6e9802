//! The answer of `history`, and what `check --watch` says has moved.

use fairweight_core::value::Value;
use indexmap::{IndexMap, IndexSet};

use super::verdicts;
use crate::history::{Change, Move, Run, Step, Subject, Trajectory};
use crate::judge::{Band, Kind, Row};
use crate::measure::Estimate;
use crate::report::page::{Block, Command, Curves, Entry, Figure, Page, Point, Series, Table, Unit};
use crate::report::rows::{Object, counted, envelope, put, put_some, row_data, row_label, title, unit};
use crate::report::{Report, commands, number};
use crate::study::Choice;
use crate::verdict::Verdict;

/// How many of a run's changes its row names, and how many of its moves get a line.
const MOST_CHANGES: usize = 3;
const MOST_MOVES: usize = 8;
const MOST_COLUMNS: usize = 40;
/// Past this many, the exact targets share one column.
const MOST_EXACT_COLUMNS: usize = 4;

pub struct HistoryReport<'a> {
    pub choice: &'a Choice,
    pub is_bundled: bool,
    pub trajectory: &'a Trajectory,
}

impl Report for HistoryReport<'_> {
    fn data(&self) -> serde_json::Value {
        let steps = &self.trajectory.steps;
        let mut data =
            envelope("history", None, steps.iter().fold(0, |sum, step| step.run.games.saturating_add(sum)), &[]);
        data.insert("runs".to_owned(), steps.iter().map(|step| serde_json::Value::from(run_data(step))).collect());
        data.into()
    }

    fn page(&self) -> Page {
        let steps = &self.trajectory.steps;
        let Some(latest) = steps.last() else { return self.empty_page() };
        let columns = columns(steps);
        let (shown, rest) = columns.split_at(columns.len().min(MOST_COLUMNS));
        let mut blocks = vec![Block::Table(table(steps, shown))];
        if !rest.is_empty() {
            let more = counted(rest.len() as u64, "more column");
            blocks.push(Block::Text(format!("{more} would not fit. To see them all, add --format csv.")));
        }
        let regressions: Vec<String> = steps.iter().flat_map(regression_lines).collect();
        if !regressions.is_empty() {
            blocks.extend([Block::Heading("Worse beyond noise".to_owned()), Block::Bullets(regressions)]);
        }
        let is_cut = steps[0].run.id > 1;
        Page {
            title: latest.run.study_name.clone(),
            subtitle: "history".to_owned(),
            summary: summary(steps),
            blocks,
            next: is_cut.then(|| self.command("see every run", "history", &["--all"])).into_iter().collect(),
            ..Page::default()
        }
    }

    fn browser_page(&self) -> Page {
        let mut page = self.page();
        let steps = &self.trajectory.steps;
        let curves = columns(steps).into_iter().take(MOST_COLUMNS).filter_map(|column| curve(steps, column));
        page.blocks.extend(curves.map(Block::Curves));
        page
    }
}

impl HistoryReport<'_> {
    fn command(&self, why: &str, command: &str, flags: &[&str]) -> Command {
        Command { why: why.to_owned(), line: commands::again(self.choice, command, flags) }
    }

    fn empty_page(&self) -> Page {
        let (summary, next) = if self.is_bundled {
            let (program, study) = (commands::quote(&self.choice.program), &self.choice.study);
            let line = format!("{program} init my-{study} --from {study}");
            ("A bundled study keeps no history.", Command { why: "make a copy that does".to_owned(), line })
        } else {
            ("No run has been recorded yet.", self.command("record one", "check", &["--note", "first try"]))
        };
        Page { subtitle: "history".to_owned(), summary: summary.to_owned(), next: vec![next], ..Page::default() }
    }
}

fn run_data(step: &Step) -> Object {
    let run = &step.run;
    let mut results: Vec<Object> = run.findings.iter().map(|finding| row_data(&finding.row)).collect();
    for moved in step.regressions() {
        put(&mut results[moved.finding], "regressed", true);
        put(&mut results[moved.finding], "since", moved.since);
        put(&mut results[moved.finding], "before", moved.before.map(|before| before.value));
    }
    let mut data = Object::new();
    put(&mut data, "id", run.id);
    put(&mut data, "command", &run.command);
    put(&mut data, "note", &run.note);
    put_some(&mut data, "variant", run.variant.as_ref());
    put_some(&mut data, "only", Some(&run.only).filter(|only| !only.is_empty()));
    put_some(&mut data, "proposal", run.is_proposal.then_some(true));
    put_some(&mut data, "verdict", run.verdict);
    put(&mut data, "trials", run.games);
    put(&mut data, "changes", run.changes.iter().map(change_data).collect::<Vec<_>>());
    put_some(&mut data, "more_changes", Some(unlisted(run, run.changes.len())).filter(|more| *more > 0));
    data.insert("results".to_owned(), results.into());
    put(&mut data, "regressed", step.has_regressed());
    data
}

fn change_data(change: &Change) -> Object {
    let mut data = Object::new();
    put(&mut data, "what", change.subject);
    put_some(&mut data, "path", Some(&change.path).filter(|path| !path.is_empty()));
    put_some(&mut data, "before", change.before.as_ref());
    put_some(&mut data, "after", change.after.as_ref());
    data
}

fn unlisted(run: &Run, listed: usize) -> u64 {
    run.change_count.saturating_sub(listed as u64)
}

fn summary(steps: &[Step]) -> String {
    let total = steps.last().map_or(0, |step| step.run.id);
    let shown = match steps.len() as u64 {
        count if count < total => format!("The latest {} of {}", number::count(count), counted(total, "run")),
        count => counted(count, "run"),
    };
    let flagged: Vec<u64> = steps.iter().filter(|step| step.has_regressed()).map(|step| step.run.id).collect();
    match flagged[..] {
        [] => format!("{shown}: no target got worse beyond noise."),
        [run] => format!("{shown}: a target got worse beyond noise in run {run}."),
        [.., last] => {
            format!("{shown}: a target got worse beyond noise in {} of them, last in run {last}.", flagged.len())
        }
    }
}

/// A target, or a measure where the runs have no targets, and its scenario.
type Column<'a> = (bool, &'a str, Option<&'a str>);

const ALL_EXACT: Column<'static> = (true, "exact targets", None);

fn is_in(row: &Row, column: Column<'_>) -> bool {
    column_of(row) == column || column == ALL_EXACT && row.kind == Kind::Exact
}

fn column_of(row: &Row) -> Column<'_> {
    (row.target.is_some(), row.target_name(), row.scenario.as_deref())
}

/// Those of the latest run come first, in the study's order.
fn columns(steps: &[Step]) -> Vec<Column<'_>> {
    let whole_first = steps.iter().rev().filter(|step| step.run.only.is_empty()).chain(steps.iter().rev());
    let rows = whole_first.flat_map(|step| &step.run.findings).map(|finding| &finding.row);
    let exact: IndexSet<_> = rows.clone().filter(|row| row.kind == Kind::Exact).map(column_of).collect();
    let is_folded = |row: &Row| row.kind == Kind::Exact && exact.len() > MOST_EXACT_COLUMNS;
    let rows = rows.filter(|row| row.target.is_some() || row.share_of.is_none());
    let all: IndexSet<_> = rows.map(|row| if is_folded(row) { ALL_EXACT } else { column_of(row) }).collect();
    let has_targets = all.iter().any(|(is_target, ..)| *is_target);
    all.into_iter().filter(|(is_target, ..)| *is_target == has_targets).collect()
}

/// The one figure that stands for a column's rows in one run.
struct Headline<'a> {
    rows: Vec<(&'a Row, Band)>,
    is_flagged: bool,
}

impl<'a> Headline<'a> {
    fn of(step: &'a Step, column: Column<'_>) -> Option<Self> {
        let rows = step.run.findings.iter().map(|finding| &finding.row).zip(step.bands.iter().copied());
        let rows: Vec<_> = rows.filter(|(row, _)| is_in(row, column)).collect();
        let is_flagged = step.regressions().any(|moved| is_in(step.row(moved), column));
        (!rows.is_empty()).then_some(Self { rows, is_flagged })
    }

    /// The group furthest outside its band, or else nearest to an end of it.
    fn worst(&self) -> Option<(&'a Row, Band, Estimate)> {
        let excess = |(_, band, Estimate { value, .. }): &(&Row, Band, Estimate)| {
            let ends = band.min.map(|min| min - value).into_iter().chain(band.max.map(|max| value - max));
            ends.fold(f64::MIN, f64::max)
        };
        let measured = self.rows.iter().rev().filter_map(|(row, band)| Some((*row, *band, row.estimate?)));
        measured.max_by(|a, b| excess(a).total_cmp(&excess(b)))
    }

    /// A measure with no band has no worst group, so its groups are averaged.
    fn figure(&self) -> Option<Figure> {
        if self.rows.len() == 1 || self.rows[0].0.target.is_some() {
            return self.worst().map(|(.., estimate)| estimate.into());
        }
        let values: Vec<f64> = self.rows.iter().filter_map(|(row, _)| Some(row.estimate?.value)).collect();
        (!values.is_empty()).then(|| Figure::exact(values.iter().sum::<f64>() / values.len() as f64))
    }

    fn entry(&self) -> Entry {
        let first = self.rows[0].0;
        let failing = self.rows.iter().filter(|(row, _)| row.verdict == Some(Verdict::Fail)).count();
        let entry = match (first.kind, self.figure()) {
            (Kind::Exact, _) if failing == 0 => Entry::Text("holds".to_owned()),
            (Kind::Exact, _) => {
                Entry::Text(format!("fails in {failing} of {}", counted(self.rows.len() as u64, "row")))
            }
            (_, Some(figure)) => Entry::Figure(figure, unit(first)),
            (_, None) => Entry::Text("no data".to_owned()),
        };
        if self.is_flagged { Entry::Flagged(Box::new(entry)) } else { entry }
    }
}

fn table(steps: &[Step], columns: &[Column<'_>]) -> Table {
    let heading = |column: &Column<'_>| {
        let headlines = || steps.iter().filter_map(|step| Headline::of(step, *column));
        let is_of_many = headlines().any(|headline| headline.rows.len() > 1 && headline.rows[0].0.kind != Kind::Exact);
        let (is_target, name, scenario) = *column;
        let which = if is_target { ", worst group" } else { ", mean of groups" };
        title(name, scenario) + if is_of_many { which } else { "" }
    };
    let line = |step: &Step| {
        let run = &step.run;
        let verdict = run.verdict.map_or(Entry::Empty, Entry::Verdict);
        let figures = columns.iter().map(|column| Headline::of(step, *column).map_or(Entry::Empty, |it| it.entry()));
        [Entry::Number(run.id as f64, Unit::Plain), Entry::Text(label(run)), verdict]
            .into_iter()
            .chain(figures)
            .collect()
    };
    Table {
        title: String::new(),
        columns: ["run", "what changed", "verdict"]
            .map(String::from)
            .into_iter()
            .chain(columns.iter().map(heading))
            .collect(),
        rows: steps.iter().map(line).collect(),
    }
}

/// What sets a run apart from a plain `check` of the whole study.
fn track(run: &Run) -> Vec<String> {
    let variant = run.variant.as_ref().map(|name| format!("variant {name}"));
    let only = (!run.only.is_empty()).then(|| format!("only {}", run.only));
    variant.into_iter().chain(only).chain(run.is_proposal.then(|| "not applied".to_owned())).collect()
}

fn label(run: &Run) -> String {
    let mut tags = track(run);
    tags.splice(..0, (run.command != "check").then(|| run.command.clone()));
    let listed = &run.changes[..run.changes.len().min(MOST_CHANGES)];
    let is_tagged = |change: &Change| change.subject == Subject::Variant && run.variant.is_some() && listed.len() > 1;
    let mut changes: Vec<String> = listed.iter().filter(|change| !is_tagged(change)).map(change_text).collect();
    changes.extend(Some(unlisted(run, listed.len())).filter(|more| *more > 0).map(|more| format!("and {more} more")));
    let what = match &run.note {
        Some(note) => note.clone(),
        None if run.id == 1 => "first run".to_owned(),
        None if changes.is_empty() => "no change".to_owned(),
        None => changes.join("; "),
    };
    if tags.is_empty() { what } else { format!("[{}] {what}", tags.join(", ")) }
}

/// "armor 12 → 14", "target wins.min 45% → 40%".
fn change_text(change: &Change) -> String {
    let kind = match change.subject {
        Subject::Game => return "the game's code".to_owned(),
        Subject::Parameter | Subject::Setting => "",
        Subject::Variant => "variant",
        Subject::Column => "column",
        Subject::Matrix => "matrix",
        Subject::Seats => "seats",
        Subject::Scenario => "scenario",
        Subject::Measure => "measure",
        Subject::Target => "target",
    };
    let name = format!("{kind} {}", change.path);
    let name = name.trim();
    match (&change.before, &change.after) {
        (Some(before), Some(after)) => format!("{name} {before} → {after}"),
        (None, Some(Value::Map(_))) => format!("{name} added"),
        (None, Some(after)) => format!("{name} = {after}"),
        (_, None) => format!("{name} removed"),
    }
}

/// "wins for rogue: 52.0% → 31.3%, wanted 45–55%".
fn move_text(step: &Step, moved: &Move) -> String {
    let row = step.row(moved);
    let show = |estimate: Option<Estimate>, verdict: Option<Verdict>| {
        let figure = estimate.map(|estimate| number::show(estimate.value, unit(row)));
        let verdict = verdict.filter(|_| moved.verdict_before != row.verdict).map(|verdict| verdict.word().to_owned());
        figure.into_iter().chain(verdict).collect::<Vec<_>>().join(" ")
    };
    let (before, after) = (show(moved.before, moved.verdict_before), show(row.estimate, row.verdict));
    let band = number::band(step.bands[moved.finding].into(), unit(row));
    let wanted = if band.is_empty() || row.kind == Kind::Never { String::new() } else { format!(", wanted {band}") };
    format!("{}: {before} → {after}{wanted}", verdicts::subject(row))
}

fn shortened(mut lines: Vec<String>, rest: impl Fn(usize) -> String) -> Vec<String> {
    if lines.len() > MOST_MOVES {
        let more = lines.split_off(MOST_MOVES - 1).len();
        lines.push(rest(more));
    }
    lines
}

fn regression_lines(step: &Step) -> Vec<String> {
    let id = step.run.id;
    let line = |moved: &Move| format!("run {id}, against run {}: {}", moved.since, move_text(step, moved));
    shortened(step.regressions().map(line).collect(), |more| format!("run {id}: and {more} more"))
}

/// A line for each variant or part of the study that was run, since their figures do not compare.
fn curve(steps: &[Step], column: Column<'_>) -> Option<Curves> {
    let mut series = IndexMap::<String, Series>::new();
    let mut latest = None;
    for step in steps {
        let Some(headline) = Headline::of(step, column) else { continue };
        let Some((row, band, _)) = headline.worst().filter(|(row, ..)| row.kind != Kind::Exact) else { continue };
        let name = Some(track(&step.run).join(", ")).filter(|name| !name.is_empty()).unwrap_or_else(|| "base".into());
        let line = series.entry(name.clone()).or_insert_with(|| Series { name, ..Series::default() });
        // Where the groups' bands differ, no one of them may be drawn behind them all.
        let is_shared = headline.rows.iter().all(|(_, other)| *other == band);
        line.band = if is_shared { band.into() } else { Band::default().into() };
        let is_one_of_many = headline.rows.len() > 1 && row.target.is_some();
        let note = if is_one_of_many { format!("the worst is {}", row_label(row)) } else { String::new() };
        line.points.push(Point { x: step.run.id as f64, y: headline.figure(), flagged: headline.is_flagged, note });
        latest = Some(row);
    }
    let row = latest.filter(|_| steps.len() > 1)?;
    Some(Curves {
        title: title(column.1, column.2),
        x_label: "run".to_owned(),
        y_label: verdicts::quantity(row),
        unit: unit(row),
        series: series.into_values().collect(),
        ..Curves::default()
    })
}

/// For `check --watch`: changed verdicts and real moves first, then the rest.
pub fn what_moved(step: &Step) -> String {
    let differs = |moved: &&Move| {
        let row = step.row(moved);
        moved.verdict_before != row.verdict || moved.before.map(|it| it.value) != row.estimate.map(|it| it.value)
    };
    let mut moves: Vec<&Move> = step.moves.iter().filter(differs).collect();
    if moves.is_empty() {
        return "No target has moved since the last run.".to_owned();
    }
    moves.sort_by_key(|moved| (!moved.is_worse, moved.verdict_before == step.row(moved).verdict, !moved.is_better));
    let line = |moved: &Move| match (moved.is_worse, moved.is_better) {
        (true, _) => format!("⚠ {} (worse beyond noise)", move_text(step, moved)),
        (_, true) => format!("  {} (better beyond noise)", move_text(step, moved)),
        _ => format!("  {}", move_text(step, moved)),
    };
    let lines = shortened(moves.into_iter().map(line).collect(), |more| format!("  and {more} more"));
    format!("Since the last run:\n{}", lines.join("\n"))
}
