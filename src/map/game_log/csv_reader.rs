//! Logs in CSV, as games and spreadsheets write it.

use super::column::{FIELD_COUNT, LogColumn, LogField, are_names_equal, parse_component_index, strip_parent};
use super::row::{LogRow, LogSchema, MAX_PREAMBLE_LINE_COUNT, RowValues, RowVisitor, unquote_cell};
use super::value::{CLOSING_BRACKETS, OPENING_BRACKETS, get_component};
use crate::parser::{SourceFile, Span, SpannedError};
use csv::{Reader, ReaderBuilder, StringRecord};
use std::borrow::Cow;
use std::cmp::Reverse;

const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct CsvHeader<'a> {
    pub line: &'a str,
    pub delimiter: u8,
    pub column_names: Vec<String>,
}

/// Where a field is in each record.
#[derive(Clone, Copy)]
pub struct CellLocation {
    pub field: LogField,
    column_index: usize,
    /// For a cell that contains a vector.
    pub component_index: Option<usize>,
}

fn create_reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

impl<'a> CsvHeader<'a> {
    /// Selects the first line and delimiter that match the most required `columns`. At a tie, a line with a number is
    /// probably a row, and one with few cells is probably a title.
    pub fn find_in_text(text: &'a str, columns: &[LogColumn]) -> Self {
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(MAX_PREAMBLE_LINE_COUNT + 1);
        let candidates = lines.flat_map(|line| {
            DELIMITERS.map(|delimiter| {
                Self::new(&text[text.substr_range(line).expect("the line is in the text").start..], delimiter)
            })
        });
        let compute_score = |header: &Self| {
            let is_found = |column: &&LogColumn| column.is_required && !header.list_locations(column).is_empty();
            let has_number = header.column_names.iter().any(|name| name.parse::<f64>().is_ok());
            let column_count = header.column_names.len();
            (columns.iter().filter(is_found).count(), column_count > 1, !has_number, column_count > 2)
        };
        candidates.min_by_key(|header| Reverse(compute_score(header))).unwrap_or_else(|| Self::new(text, b','))
    }

    /// Parses the first record of `text`. A quoted column name may contain a line break.
    fn new(text: &'a str, delimiter: u8) -> Self {
        /// In bytes; longer than the header of any spreadsheet.
        const MAX_HEADER_LENGTH: usize = 1 << 20;
        // NumPy writes its header as a comment.
        let text = text[..text.floor_char_boundary(MAX_HEADER_LENGTH)].trim_start_matches('#');
        let (mut reader, mut record) = (create_reader(text, delimiter), StringRecord::new());
        _ = reader.read_record(&mut record);
        let line = text[..text.floor_char_boundary(reader.position().byte() as usize)].trim_end_matches(['\r', '\n']);
        Self { line, delimiter, column_names: record.iter().map(|name| unquote_cell(name).to_owned()).collect() }
    }

    /// The locations that match `column` best: by name before alias, and as a whole cell before a component.
    fn list_locations(&self, column: &LogColumn) -> Vec<CellLocation> {
        let list_matches = |path: &str, is_component: bool| -> Vec<_> {
            let locate = |(column_index, name): (usize, &String)| {
                let component_index = match is_component {
                    true => Some(parse_component_index(strip_parent(path, name)?)?),
                    false => are_names_equal(path, name).then_some(None)?,
                };
                Some(CellLocation { field: column.field, column_index, component_index })
            };
            self.column_names.iter().enumerate().filter_map(locate).collect()
        };
        let paths = [&column.name].into_iter().chain(&column.alias);
        let mut matches = paths.flat_map(|path| [false, true].map(|is_component| list_matches(path, is_component)));
        matches.find(|locations| !locations.is_empty()).unwrap_or_default()
    }

    /// The locations of those `columns` that the header has. The error is a message.
    pub fn locate_columns(&self, columns: &[LogColumn]) -> Result<Vec<CellLocation>, String> {
        let locate = |column| match self.list_locations(column)[..] {
            [] => None,
            [location] => Some(Ok(location)),
            _ => Some(Err(format!("the header has more than one `{}` column", column.name))),
        };
        columns.iter().filter_map(locate).collect()
    }
}

pub struct CsvRowReader<'a> {
    pub header: &'a CsvHeader<'a>,
    pub locations: &'a [CellLocation],
    pub schema: &'a LogSchema<'a>,
}

impl CsvRowReader<'_> {
    pub fn read_rows(&self, source: &SourceFile, visit: RowVisitor) {
        let delimiter = self.header.delimiter;
        let header_end = source.text.substr_range(self.header.line).expect("the header is in the file").end;
        let (mut text, mut record) = (&source.text[header_end..], StringRecord::new());
        let (mut reader, mut start, mut should_continue) = (create_reader(text, delimiter), 0, true);
        // Parsing cannot fail, because the text is in memory and records may have any length.
        while should_continue && reader.read_record(&mut record).unwrap_or(false) {
            let end = text.floor_char_boundary(reader.position().byte() as usize);
            let record_text = text[std::mem::replace(&mut start, end)..end].trim_matches(['\r', '\n']);
            let line_end = memchr::memchr2(b'\r', b'\n', record_text.as_bytes());
            let first_line = &record_text[..line_end.unwrap_or(record_text.len())];
            if record_text.trim_start().starts_with('#') && !is_spreadsheet_error(&record[0]) {
                // A quote in a comment does not start a quoted cell.
                if line_end.is_some() {
                    text = &text[text.substr_range(first_line).expect("the line is in the text").end..];
                    (reader, start) = (create_reader(text, delimiter), 0);
                }
            } else if line_end.is_some() && self.has_open_quote(record_text, &record) {
                let error =
                    SpannedError::new(source.get_span(first_line), "a quote opens here and is not closed in this row");
                let help = "close it; inside a quoted cell, write a quote as two quotes";
                should_continue = visit(Err(error.with_help(help.to_owned())));
            } else if !self.is_blank_or_header(&record) {
                if self.has_excess_cells(&record) {
                    record = join_bracketed_cells(&record, delimiter);
                }
                should_continue = match self.parse_row(&record, source.get_span(record_text)) {
                    Ok(row) => visit(Ok(&row)),
                    Err(error) => visit(Err(error)),
                };
            }
        }
    }

    /// Whether a multiline `record` has consumed other rows: its quote is unclosed, or is closed by a later row's.
    fn has_open_quote(&self, record_text: &str, record: &StringRecord) -> bool {
        /// A row may omit its trailing cells, and a note rarely has this many delimiters in one line.
        const MIN_ROW_CELL_COUNT: usize = 5;
        let min_cell_count = self.header.column_names.len().min(MIN_ROW_CELL_COUNT);
        let is_row = |line: &str| line.split(char::from(self.header.delimiter)).count() >= min_cell_count;
        record_text.matches('"').count() % 2 == 1
            || record.iter().any(|cell| cell.split(['\r', '\n']).skip(1).any(is_row))
    }

    /// Whether `record` is blank or repeats the header, as in a log that is appended to.
    fn is_blank_or_header(&self, record: &StringRecord) -> bool {
        let is_column_name = |&CellLocation { column_index, .. }: &CellLocation| {
            let name = &self.header.column_names[column_index];
            record.get(column_index).is_some_and(|cell| are_names_equal(unquote_cell(cell), name))
        };
        record.iter().all(|cell| unquote_cell(cell).is_empty())
            || !self.locations.is_empty() && self.locations.iter().all(is_column_name)
    }

    fn has_excess_cells(&self, record: &StringRecord) -> bool {
        record.len() > self.header.column_names.len()
    }

    fn parse_row<'r>(&'r self, record: &'r StringRecord, span: Span) -> Result<LogRow<'r>, SpannedError> {
        let column_names = &self.header.column_names;
        if self.has_excess_cells(record)
            && record.iter().skip(column_names.len()).any(|cell| !unquote_cell(cell).is_empty())
        {
            let message = format!("the row has {} cells, and the header has {}", record.len(), column_names.len());
            let help = "write decimals with a point, and quote a cell that holds the delimiter";
            return Err(SpannedError::new(span, message).with_help(help.to_owned()));
        }
        let mut cells = [const { Cow::Borrowed("") }; FIELD_COUNT];
        for &CellLocation { field, column_index, component_index } in self.locations {
            let cell = unquote_cell(record.get(column_index).unwrap_or_default());
            let text =
                component_index.map_or(Ok(cell), |index| get_component(cell, index, &column_names[column_index]));
            cells[field as usize] = text.map_err(|message| SpannedError::new(span, message))?.into();
        }
        Ok(LogRow { span, schema: self.schema, cells, values: RowValues::Csv { column_names, record } })
    }
}

/// `#N/A`, `#DIV/0!` or `#NAME?`, which starts a row and not a comment.
fn is_spreadsheet_error(cell: &str) -> bool {
    let is_code = |code: &str| code.chars().all(|character| character.is_uppercase() || "/0".contains(character));
    cell == "#N/A" || cell.strip_circumfix('#', ['!', '?']).is_some_and(|code| !code.is_empty() && is_code(code))
}

/// Rejoins each unquoted vector, such as `(1.5, 2.0)`, that `delimiter` has split.
fn join_bracketed_cells(record: &StringRecord, delimiter: u8) -> StringRecord {
    let (mut joined, mut open_cell) = (StringRecord::new(), String::new());
    for cell in record {
        let is_open = match cell.rfind(OPENING_BRACKETS).max(cell.rfind(CLOSING_BRACKETS)) {
            Some(last_bracket) => cell[last_bracket..].starts_with(OPENING_BRACKETS),
            None => !open_cell.is_empty(),
        };
        open_cell.push_str(cell);
        if is_open {
            open_cell.push(char::from(delimiter));
        } else {
            joined.push_field(&open_cell);
            open_cell.clear();
        }
    }
    if open_cell.is_empty() { joined } else { record.clone() }
}
