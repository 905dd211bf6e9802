//! xlsx. Cells are streamed, since one stray cell far from the table would make a full range enormous.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use fairweight_core::suggest;
use fairweight_core::value::same_name;

use super::grid::{self, Cell, Grid, Kind, Row};
use super::{SheetOptions, layout};
use crate::error::InputError;

const MAX_UNPACKED_BYTES: u64 = 500_000_000;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(name: &str, bytes: &[u8], options: &SheetOptions) -> Result<Grid<'static>, InputError> {
    check_unpacked_size(name, bytes)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(wanted) = &options.sheet {
        let sheet = sheets.iter().find(|sheet| same_name(sheet.name.trim(), wanted.trim())).ok_or_else(|| {
            let mend = suggest::mend(wanted, sheets.iter().map(|sheet| &sheet.name));
            InputError::new(format!("{name} has no sheet `{wanted}`"), mend)
        })?;
        return read_sheet(name, &mut workbook, &sheet.name, usize::MAX);
    }
    let visible = sheets.into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let sheet = only_table(name, &mut workbook, visible.map(|sheet| sheet.name), options)?;
    read_sheet(name, &mut workbook, &sheet, usize::MAX)
}

/// The one sheet that could hold the table. Empty sheets, and notes beside a wider sheet, could not.
fn only_table(
    name: &str,
    workbook: &mut Workbook,
    sheets: impl Iterator<Item = String>,
    options: &SheetOptions,
) -> Result<String, InputError> {
    let mut ranked = Vec::new();
    for sheet in sheets {
        let top = read_sheet(name, workbook, &sheet, grid::HEADER_SEARCH_ROWS)?.rows;
        let header = layout::header_position(&top, options).map(|at| &top[at]);
        let fit = header.map(|header| (layout::names_all(header, &options.key), header.filled().count() > 1));
        ranked.push(((fit, !top.is_empty()), sheet));
    }
    let best = ranked.iter().map(|(fit, _)| *fit).max();
    let mut likely: Vec<String> =
        ranked.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, sheet)| sheet).collect();
    match likely.as_slice() {
        [] => Err(damaged(name, "it has no visible sheet")),
        [first, _, ..] if best.is_some_and(|(_, filled)| filled) => Err(InputError::new(
            format!("{name} has several sheets that could be the table: {}", likely.join(", ")),
            format!("say which in the study's table, as in `sheet = {first:?}`"),
        )),
        _ => Ok(likely.swap_remove(0)),
    }
}

/// The sizes that an archive declares may be false, so each part is also unpacked against its own.
fn check_unpacked_size(name: &str, bytes: &[u8]) -> Result<(), InputError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    let mut total: u64 = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| damaged(name, error))?;
        let declared = part.size();
        total = total.saturating_add(declared);
        if total > MAX_UNPACKED_BYTES {
            return Err(grid::too_large(name, &format!("{} MB unpacked", MAX_UNPACKED_BYTES / 1_000_000)));
        }
        if io::copy(&mut part.take(declared + 1), &mut io::sink()).map_err(|error| damaged(name, error))? > declared {
            return Err(damaged(name, "a part is larger than it claims"));
        }
    }
    Ok(())
}

fn damaged(name: &str, detail: impl Display) -> InputError {
    InputError::new(
        format!("{name} cannot be read as an xlsx workbook ({detail})"),
        "open it in a spreadsheet, and save it again as .xlsx or CSV",
    )
}

fn read_sheet(file: &str, workbook: &mut Workbook, sheet: &str, most_rows: usize) -> Result<Grid<'static>, InputError> {
    let name = format!("{file}, sheet `{sheet}`");
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(file, error))?;
    let mut rows: BTreeMap<usize, Vec<Cell>> = BTreeMap::new();
    let (mut size, mut letters) = (0, 0);
    while let Some(found) = reader.next_cell_with_formula_metadata().map_err(|error| damaged(file, error))? {
        let cell = cell(&found.value, found.formula.is_some());
        if cell.text.is_empty() {
            continue;
        }
        // Many cells can share one long string.
        letters += cell.text.len();
        if letters > super::MAX_FILE_BYTES {
            return Err(grid::too_large(&name, &format!("{} MB of text", super::MAX_FILE_BYTES / 1_000_000)));
        }
        let (line, index) = (found.pos.0 as usize + 1, found.pos.1 as usize);
        grid::check_size(&name, rows.len(), index + 1, size)?;
        let cells = rows.entry(line).or_default();
        if cells.len() <= index {
            size += index + 1 - cells.len();
            cells.resize(index + 1, Cell::default());
        }
        cells[index] = cell;
        if rows.len() > most_rows {
            break;
        }
    }
    Ok(Grid { name, delimited: None, rows: rows.into_iter().map(|(line, cells)| Row { line, cells }).collect() })
}

fn cell(value: &DataRef, is_formula: bool) -> Cell<'static> {
    let (text, kind) = match value {
        DataRef::Empty if is_formula => ("=…".to_owned(), Kind::Uncalculated),
        DataRef::Empty => return Cell::default(),
        DataRef::Int(whole) => (whole.to_string(), Kind::Number),
        DataRef::Float(number) if is_formula => (as_shown(*number).to_string(), Kind::Number),
        DataRef::Float(number) => (number.to_string(), Kind::Number),
        DataRef::String(text) => (grid::tidy(text).into_owned(), Kind::Written),
        DataRef::SharedString(text) => (grid::tidy(text).into_owned(), Kind::Written),
        DataRef::Bool(value) => (value.to_string().to_uppercase(), Kind::Written),
        DataRef::DateTime(moment) => (date_text(moment), Kind::Date),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => (text.clone(), Kind::Date),
        DataRef::Error(error) => (error.to_string(), Kind::Error),
    };
    Cell { text: text.into(), kind, span: 0..0 }
}

/// A spreadsheet shows and exports 15 digits, so `=0.1+0.2` is 0.3.
fn as_shown(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn date_text(moment: &calamine::ExcelDateTime) -> String {
    const LAST_DAY_OF_9999: f64 = 2_958_465.0;
    if !(0.0..=LAST_DAY_OF_9999).contains(&moment.as_f64()) {
        return "########".to_owned();
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let (date, time) = (format!("{year}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
    match moment.as_f64() {
        days if days < 1.0 => time,
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {time}"),
    }
}
