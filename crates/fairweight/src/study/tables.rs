//! `[tables]`: rows from a file or a range, and how they sit among the parameters.

use std::sync::Arc;

use fairweight_core::suggest;
use fairweight_core::value::{Map, Value, same_name};

use super::computed::{self, Step};
use super::document::{Checked, Node, Section};
use super::formula::Formula;
use super::origin::Origin;
use super::paths::{self, Steps};
use super::size::TableSizes;
use super::{keys, sheet};
use crate::error::InputError;

/// The most rows in a range.
pub const MAX_RANGE_ROWS: u64 = 1_000_000;

#[derive(Debug, Clone)]
pub struct Table {
    pub name: Arc<str>,
    /// In the header's spelling, computed ones last.
    pub columns: Vec<Arc<str>>,
    /// The columns that name a row: its key, or its range. Empty for a plain list.
    pub key: Vec<Arc<str>>,
    pub locked: bool,
    pub file: Option<TableFile>,
    /// It comes from a builtin game's own study, not from this one.
    pub inherited: bool,
    pub computed: Vec<(Arc<str>, Formula)>,
    /// A range with no `key`: formulas look its rows up by the range, and the game gets a list.
    pub(super) listed: bool,
    pub(super) row_count: usize,
    /// The rows before any override, with computed cells still empty.
    pub(super) rows: Value,
}

#[derive(Debug, Clone)]
pub struct TableFile {
    /// As the study writes it.
    pub name: String,
    pub bytes: Arc<Vec<u8>>,
    pub options: Arc<sheet::SheetOptions>,
}

#[derive(Debug, Clone, Default)]
pub struct Tables {
    pub(super) tables: Vec<Table>,
    /// Computed columns, each after those that it reads.
    pub(super) order: Vec<Step>,
}

impl Tables {
    pub(super) fn new(tables: Vec<Table>) -> Checked<Self> {
        Ok(Self { order: computed::order(&tables)?, tables })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Table> {
        self.iter()
            .find(|table| *table.name == *name)
            .or_else(|| self.iter().find(|table| same_name(&table.name, name)))
    }

    pub fn named(&self, name: &str) -> Checked<&Table> {
        self.get(name).ok_or_else(|| {
            let mend = suggest::mend(name, self.iter().map(|table| &table.name));
            InputError::new(format!("there is no table `{name}`"), mend)
        })
    }
}

impl Table {
    pub(super) fn read(node: &Node, origin: &Origin, sizes: &mut TableSizes) -> Checked<Self> {
        let section = node.section(keys::TABLE)?;
        let mut key = section.read("key", Node::texts)?.unwrap_or_default();
        let listed = key.is_empty() && section.get("range").is_some();
        let formulas = section.entries("columns")?;
        let mut reserve = |rows, columns: usize| sizes.add(node, rows, columns + formulas.len());
        let (mut columns, rows, file) = match (section.get("file"), section.get("range")) {
            (Some(file), None) => {
                let (columns, rows, file) = read_file(file, &section, &key, origin)?;
                reserve(rows.len(), columns.len())?;
                (columns, rows, file)
            }
            (None, Some(range)) => {
                section.forbid(&["sheet", "decimal", "separator", "header_row", "text"], "without a `file`")?;
                let (columns, rows) = read_range(range, reserve)?;
                key = check_range_key(&section, key, &columns)?;
                (columns, rows, None)
            }
            _ => {
                let cause = format!("the table `{}` needs a `file` or a `range`, and not both", node.key);
                return Err(node.key_error(cause, "write file = \"zones.csv\", or range = { depth = [1, 26] }"));
            }
        };
        let key = key.iter().filter_map(|name| columns.iter().find(|column| same_name(column, name.trim()))).cloned();
        let key: Vec<_> = key.collect();
        let mut computed = Vec::new();
        for column in formulas {
            if columns.iter().any(|name| same_name(name, &column.key)) {
                let cause = format!("the table already has a column `{}`", column.key);
                return Err(column.key_error(cause, "give the computed column another name"));
            }
            columns.push(column.key.as_str().into());
            computed.push((column.key.as_str().into(), Formula::read(column)?));
        }
        let locked = section.read("locked", Node::switch)?.unwrap_or(false);
        let (row_count, rows) = (rows.len(), nest(&columns, &key, rows));
        Ok(Self {
            name: node.key.as_str().into(),
            columns,
            key,
            locked,
            file,
            inherited: false,
            computed,
            listed,
            row_count,
            rows,
        })
    }

    /// This table's rows in `params`, in order, each with the steps that lead to it.
    pub fn rows_in<'a>(&self, params: &'a Value) -> Vec<(Steps, &'a Map)> {
        let mut level: Vec<(Steps, &Value)> =
            params.child(&self.name).map(|rows| (vec![self.name.clone()], rows)).into_iter().collect();
        for _ in 0..self.key.len().max(1) {
            level = level.into_iter().flat_map(|(steps, parent)| children(&steps, parent)).collect();
        }
        level.into_iter().filter_map(|(steps, row)| Some((steps, row.as_map()?))).collect()
    }

    /// What names a row in the output: its key, or else its number.
    pub fn label(&self, steps: &Steps, row: &Map) -> Map {
        if self.key.is_empty() {
            let number = steps.last().and_then(|step| step.parse::<i64>().ok()).unwrap_or_default();
            return Map::from([("row".into(), number.into())]);
        }
        self.key.iter().map(|column| (column.clone(), row.get(column).cloned().unwrap_or_default())).collect()
    }
}

fn children<'a>(steps: &Steps, parent: &'a Value) -> Vec<(Steps, &'a Value)> {
    let below = |step: Arc<str>| [steps.as_slice(), &[step]].concat();
    match parent {
        Value::Map(map) => map.iter().map(|(key, child)| (below(key.clone()), child)).collect(),
        Value::List(list) => {
            (1..).zip(list.iter()).map(|(at, child): (u64, _)| (below(at.to_string().into()), child)).collect()
        }
        _ => Vec::new(),
    }
}

type Grid = Vec<Vec<Value>>;

fn nest(columns: &[Arc<str>], key: &[Arc<str>], rows: Grid) -> Value {
    let records = rows.into_iter().map(|cells| {
        columns.iter().cloned().zip(cells.into_iter().chain(std::iter::repeat(Value::Null))).collect::<Map>()
    });
    if key.is_empty() {
        return records.map(Value::from).collect::<Vec<_>>().into();
    }
    let mut nested = Value::from(Map::new());
    for record in records {
        let steps: Steps = key.iter().map(|column| record[column].to_string().into()).collect();
        *paths::entry(&mut nested, &steps) = record.into();
    }
    nested
}

fn read_file(
    file: &Node,
    section: &Section<'_>,
    key: &[String],
    origin: &Origin,
) -> Checked<(Vec<Arc<str>>, Grid, Option<TableFile>)> {
    let options = sheet::SheetOptions {
        sheet: section.read("sheet", Node::text)?,
        decimal: section.read("decimal", |node| one_of(node, ".,"))?,
        separator: section.read("separator", |node| one_of(node, ",;\t|"))?,
        header_row: section.read("header_row", |node| node.whole(1, MAX_RANGE_ROWS))?.map(|row| row as usize),
        text: section.read("text", Node::texts)?.unwrap_or_default(),
        key: key.to_vec(),
    };
    let name = file.text()?;
    let placed = |error: InputError| error.or_at(&file.place);
    let bytes = origin.table_bytes(&name).map_err(placed)?;
    let sheet = sheet::read(&name, &bytes, &options).map_err(placed)?;
    Ok((sheet.columns, sheet.rows, Some(TableFile { name, bytes: Arc::new(bytes), options: Arc::new(options) })))
}

fn one_of(node: &Node, allowed: &str) -> Checked<char> {
    let text = node.text()?;
    let sign = if text == "tab" { Some('\t') } else { text.parse().ok() };
    sign.filter(|sign| allowed.contains(*sign)).ok_or_else(|| {
        let choices: Vec<String> = allowed.chars().map(|sign| format!("\"{}\"", sign.escape_debug())).collect();
        node.misfit(&format!("one of {}", choices.join(" ")), &format!("{} = \",\"", node.key))
    })
}

fn check_range_key(section: &Section<'_>, key: Vec<String>, columns: &[Arc<str>]) -> Checked<Vec<String>> {
    let all: Vec<String> = columns.iter().map(ToString::to_string).collect();
    let covers = key.len() == all.len() && all.iter().all(|column| key.iter().any(|name| same_name(name, column)));
    match section.get("key") {
        Some(node) if !covers => {
            Err(node.error("a range table's key is its range", format!("write key = {all:?}, or remove it")))
        }
        Some(_) => Ok(key),
        None => Ok(all),
    }
}

fn read_range(node: &Node, reserve: impl FnOnce(usize, usize) -> Checked<()>) -> Checked<(Vec<Arc<str>>, Grid)> {
    let axes = node.entries().ok().filter(|axes| !axes.is_empty());
    let axes = axes.ok_or_else(|| node.misfit("a column with its two ends", "range = { depth = [1, 26] }"))?;
    let ranges = axes.iter().map(whole_range).collect::<Checked<Vec<_>>>()?;
    let size = ranges.iter().fold(1, |size: u64, range| size.saturating_mul(range.end().abs_diff(*range.start()) + 1));
    if size > MAX_RANGE_ROWS {
        return Err(too_long(node));
    }
    reserve(size as usize, axes.len())?;
    let rows = ranges.into_iter().fold(vec![Vec::new()], |rows: Grid, range| {
        rows.iter().flat_map(|row| range.clone().map(|value| [row.as_slice(), &[value.into()]].concat())).collect()
    });
    Ok((axes.iter().map(|axis| axis.key.as_str().into()).collect(), rows))
}

/// `[1, 26]`: whole numbers, both ends included.
pub(super) fn whole_range(node: &Node) -> Checked<std::ops::RangeInclusive<i64>> {
    match node.items().iter().map(|end| end.value().as_i64()).collect::<Vec<_>>()[..] {
        [Some(first), Some(last)] if first > last => {
            Err(node.error("this range is upside down", format!("write [{last}, {first}]")))
        }
        [Some(first), Some(last)] if last.abs_diff(first) >= MAX_RANGE_ROWS => Err(too_long(node)),
        [Some(first), Some(last)] => Ok(first..=last),
        _ => Err(node.misfit("two whole numbers, the first and the last", &format!("{} = [1, 26]", node.key))),
    }
}

fn too_long(node: &Node) -> InputError {
    node.error(format!("this range is too long: the limit is {MAX_RANGE_ROWS} rows"), "narrow it")
}
