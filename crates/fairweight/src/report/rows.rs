//! Rows of measures and verdicts, as JSON and as labels. Every command that has rows shares these.

use fairweight_core::value::{Map, Value};
use serde_json::json;

use super::page::{self, Figure, IntervalRow, Unit};
use crate::error::Replay;
use crate::judge::{Band, Kind, Row};
use crate::measure::Estimate;
use crate::verdict::Verdict;

/// The version of the JSON's shape.
const FORMAT: u32 = 1;

pub type Object = serde_json::Map<String, serde_json::Value>;

/// What every command's JSON starts with.
pub fn envelope(command: &str, verdict: Option<Verdict>, trials: u64, warnings: &[String]) -> Object {
    let mut data = Object::new();
    put(&mut data, "format", FORMAT);
    put(&mut data, "command", command);
    put_some(&mut data, "verdict", verdict);
    put(&mut data, "trials", trials);
    put(&mut data, "warnings", warnings);
    data
}

pub fn put(object: &mut Object, key: &str, value: impl serde::Serialize) {
    object.insert(key.to_owned(), json!(value));
}

pub fn put_some(object: &mut Object, key: &str, value: Option<impl serde::Serialize>) {
    if let Some(value) = value {
        put(object, key, value);
    }
}

/// `estimate`, `low` and `high`: null where there is no data, or no bound.
pub fn put_estimate(object: &mut Object, estimate: Option<Estimate>) {
    put(object, "estimate", estimate.map(|estimate| estimate.value));
    put(object, "low", estimate.map(|estimate| estimate.low));
    put(object, "high", estimate.map(|estimate| estimate.high));
}

/// The `cell` and `seats` that a seed was played in.
pub fn put_cell(object: &mut Object, replay: &Replay) {
    put(object, "cell", replay.cell.iter().map(|(axis, value)| (axis.as_str().into(), value.clone())).collect::<Map>());
    put_some(object, "seats", Some(&replay.seats).filter(|seats| !seats.is_empty()));
}

pub fn row_data(row: &Row) -> Object {
    let mut data = Object::new();
    put_some(&mut data, "target", row.target.as_ref().map(|(_, name)| name));
    put(&mut data, "measure", &row.measure);
    put_some(&mut data, "scenario", row.scenario.as_ref());
    put(&mut data, "group", &row.group);
    put_some(&mut data, "value", row.share_of.as_ref());
    put_estimate(&mut data, row.estimate);
    put(&mut data, "trials", row.trials);
    put_some(&mut data, "left_out", (row.left_out > 0).then_some(row.left_out));
    if row.target.is_some() {
        put(&mut data, "min", row.band.min);
        put(&mut data, "max", row.band.max);
        put_some(&mut data, "aim", row.band.aim);
    }
    put_some(&mut data, "verdict", row.verdict);
    put_some(&mut data, "more_trials", row.more_trials);
    if let Some(breach) = &row.breach {
        put(&mut data, "seed", breach.seed);
        put_cell(&mut data, &breach.replay);
    }
    let compared = row.compared.iter().map(|compared| {
        let mut data = Object::new();
        put(&mut data, "group", &compared.group);
        put_estimate(&mut data, Some(compared.estimate));
        put(&mut data, "trials", compared.trials);
        data
    });
    put_some(&mut data, "groups", (!row.compared.is_empty()).then(|| compared.collect::<Vec<_>>()));
    data
}

pub fn rows_data(rows: &[Row]) -> Vec<Object> {
    rows.iter().map(row_data).collect()
}

/// A key without its child table: `player` for `seats.player`.
pub fn short_key(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

/// "underforge", or "tier 3, fighter": text speaks for itself, and a number gets its key.
pub fn group_label(group: &Map) -> String {
    let part = |(key, value): (&std::sync::Arc<str>, &Value)| match value {
        Value::Text(text) => text.to_string(),
        other => format!("{} {other}", short_key(key)),
    };
    group.iter().map(part).collect::<Vec<_>>().join(", ")
}

/// The group, and for `shares` the value; "all" where there is neither.
pub fn row_label(row: &Row) -> String {
    let group = Some(group_label(&row.group)).filter(|label| !label.is_empty());
    let parts: Vec<String> = group.into_iter().chain(row.share_of.as_ref().map(ToString::to_string)).collect();
    if parts.is_empty() { "all".to_owned() } else { parts.join(": ") }
}

/// "zone completion", or "win spread (draft)".
pub fn title(name: &str, scenario: Option<&str>) -> String {
    scenario.map_or_else(|| name.to_owned(), |scenario| format!("{name} ({scenario})"))
}

pub fn unit(row: &Row) -> Unit {
    if row.percent { Unit::Percent } else { Unit::Plain }
}

impl From<Estimate> for Figure {
    fn from(Estimate { value, low, high }: Estimate) -> Self {
        Self { value, low, high }
    }
}

impl From<Band> for page::Band {
    fn from(band: Band) -> Self {
        Self { min: band.min, max: band.max }
    }
}

pub fn interval_row(row: &Row) -> IntervalRow {
    IntervalRow {
        label: row_label(row),
        figure: row.estimate.map(Figure::from),
        band: row.band.into(),
        trials: (row.kind != Kind::Exact).then_some(row.trials),
        verdict: row.verdict,
        ..IntervalRow::default()
    }
}

/// "1 target", "5,120 trials".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", super::number::count(count), if count == 1 { "" } else { "s" })
}

/// "from 64 to 512 trials each", where there is no room for each group's own count.
pub fn trials_each(trials: impl Iterator<Item = u64>) -> String {
    let (fewest, most) = trials.fold((u64::MAX, 0), |(fewest, most), each| (fewest.min(each), most.max(each)));
    let range = if fewest < most { format!("{} to ", super::number::count(fewest)) } else { String::new() };
    format!("from {range}{} each", counted(most, "trial"))
}
