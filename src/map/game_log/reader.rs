//! Selects the format of a log, passes its rows on, and reports the columns that it lacks.

use super::clock::LogClock;
use super::column::{FIELD_COUNT, LogColumn, LogField};
use super::csv_reader::{CellLocation, CsvHeader, CsvRowReader};
use super::jsonl_reader;
use super::proposal::ColumnList;
use super::row::{LogRow, LogSchema, RowVisitor};
use super::value::NumberParser;
use crate::parser::syntax::LogOptions;
use crate::parser::{MAX_ERROR_COUNT, SourceFile, SourceMap, SpannedError};

/// This many rows are examined for their columns, however many errors they have.
const SAMPLE_ROW_COUNT: usize = 10_000;

enum LogFormat<'a> {
    Csv { header: CsvHeader<'a>, locations: Vec<CellLocation> },
    JsonLines { first_line: &'a str },
}

pub struct LogReader<'a> {
    source: &'a SourceFile,
    schema: LogSchema<'a>,
    format: LogFormat<'a>,
    /// By field, whether the header or any row has it.
    is_field_found: [bool; FIELD_COUNT],
    min_time: f64,
}

impl<'a> LogReader<'a> {
    /// Only the `required_fields` and the `optional_fields` are read. A field that a key names is always required.
    pub fn new(
        source: &'a SourceFile,
        options: &'a LogOptions,
        required_fields: &[LogField],
        optional_fields: &[LogField],
    ) -> Result<Self, SpannedError> {
        validate_encoding(source)?;
        let create_column = |field| LogColumn::from_options(field, options, required_fields.contains(&field));
        let columns = required_fields.iter().chain(optional_fields).copied().filter_map(create_column).collect();
        let mut schema = LogSchema { options, columns, number_parser: NumberParser::default() };
        let mut is_field_found = [false; FIELD_COUNT];
        let format = if let Some(first_line) = jsonl_reader::find_first_line(&source.text) {
            LogFormat::JsonLines { first_line }
        } else {
            let header = CsvHeader::find_in_text(&source.text, &schema.columns);
            let create_error = |message| SpannedError::new(source.get_span(header.line), message);
            let locations = header.locate_columns(&schema.columns).map_err(create_error)?;
            for location in &locations {
                is_field_found[location.field as usize] = location.component_index.is_none();
            }
            schema.number_parser = NumberParser::for_delimiter(header.delimiter);
            LogFormat::Csv { header, locations }
        };
        Ok(Self { source, schema, format, is_field_found, min_time: f64::INFINITY })
    }

    fn visit_rows(&self, visit: RowVisitor) {
        match &self.format {
            LogFormat::Csv { header, locations } => {
                CsvRowReader { header, locations, schema: &self.schema }.read_rows(self.source, visit)
            }
            LogFormat::JsonLines { first_line } => {
                jsonl_reader::read_rows(self.source, first_line, &self.schema, visit)
            }
        }
    }

    /// Calls `add_row` for each row. Returns the errors of the rows, up to one more than are displayed.
    pub fn read_rows(&mut self, mut add_row: impl FnMut(&LogRow) -> Result<(), SpannedError>) -> Vec<SpannedError> {
        let (mut is_field_found, mut min_time) = (self.is_field_found, self.min_time);
        let (mut errors, mut row_count) = (Vec::new(), 0);
        self.visit_rows(&mut |row| {
            let result = row.and_then(|row| {
                for column in &self.schema.columns {
                    is_field_found[column.field as usize] |= row.has_cell(column.field);
                }
                if self.schema.options.time_column.is_some() {
                    match row.parse_time() {
                        Ok(time) => min_time = time.min(min_time),
                        // The first row starts the clock even if `add_row` skips it, so its time must be valid.
                        Err(error) if min_time.is_infinite() && row.has_cell(LogField::Time) => return Err(error),
                        Err(_) => {}
                    }
                }
                add_row(row)
            });
            errors.extend(result.err().filter(|_| errors.len() <= MAX_ERROR_COUNT));
            row_count += 1;
            errors.len() <= MAX_ERROR_COUNT || row_count < SAMPLE_ROW_COUNT
        });
        (self.is_field_found, self.min_time) = (is_field_found, min_time);
        errors
    }

    /// With `time=`, the clock that starts at the earliest of all rows, so that positions and events share it.
    pub fn get_clock(&self) -> Option<LogClock> {
        let options = self.schema.options;
        let units_per_second = options.time_units_per_second.unwrap_or(1.0);
        options.time_column.as_ref().map(|_| LogClock { start_time: self.min_time, units_per_second })
    }

    /// Whether the field has a column in the log, or a constant value. Valid after [`read_rows`](Self::read_rows).
    pub fn has_field(&self, field: LogField) -> bool {
        self.is_field_found[field as usize] || self.schema.find_column(field).is_none()
    }

    /// After [`read_rows`](Self::read_rows), the one error that explains those of the rows: a missing column that is
    /// required or one of `extra_fields`.
    pub fn validate_columns(&self, extra_fields: &[LogField]) -> Result<(), SpannedError> {
        let is_missing = |column: &&LogColumn| {
            (column.is_required || extra_fields.contains(&column.field)) && !self.has_field(column.field)
        };
        let missing_columns: Vec<_> = self.schema.columns.iter().filter(is_missing).collect();
        // If the rows cannot be parsed, their own errors name the cause.
        let Some(columns) = (!missing_columns.is_empty()).then(|| self.list_columns()).flatten() else { return Ok(()) };
        let (line, subject, noun) = match &self.format {
            LogFormat::Csv { header, .. } => (header.line, "the header has", "column"),
            LogFormat::JsonLines { first_line } => (*first_line, "the rows have", "field"),
        };
        let absences: Vec<_> = missing_columns.iter().map(|column| format!("no `{}` {noun}", column.name)).collect();
        let missing_fields: Vec<_> = missing_columns.iter().map(|column| column.field).collect();
        let mut help = format!("{subject} {}; ", columns.format_names());
        help += &match columns.propose_keys(&missing_fields) {
            _ if columns.has_number() => "add a first row that names the columns".to_owned(),
            keys if keys.is_empty() => "add the missing column".to_owned(),
            keys => format!("try the keys `{keys}`"),
        };
        Err(SpannedError::new(self.source.get_span(line), format!("{subject} {}", absences.join(", "))).with_help(help))
    }

    /// `None` if the missing columns may be in rows that cannot be parsed.
    fn list_columns(&self) -> Option<ColumnList> {
        let (mut columns, mut row_count, mut has_valid_row) = (ColumnList::default(), 0, false);
        let mut lacks_header_column = false;
        if let LogFormat::Csv { header, locations } = &self.format {
            header.column_names.iter().for_each(|name| columns.add_column(name, ""));
            let is_located = |column: &LogColumn| locations.iter().any(|location| location.field == column.field);
            lacks_header_column = self.schema.columns.iter().any(|column| column.is_required && !is_located(column));
        }
        self.visit_rows(&mut |row| {
            if let Ok(row) = row {
                row.for_each_value(&mut |name, text| columns.add_column(name, text));
                has_valid_row = true;
            }
            row_count += 1;
            row_count < SAMPLE_ROW_COUNT
        });
        (has_valid_row || lacks_header_column).then_some(columns)
    }
}

/// UTF-16 without a byte-order mark has a NUL byte in its first character or two.
fn validate_encoding(source: &SourceFile) -> Result<(), SpannedError> {
    let start = &source.text[..source.text.floor_char_boundary(8)];
    if !start.contains('\0') {
        return Ok(());
    }
    let help = "save the file as UTF-8, or UTF-16 with a byte-order mark".to_owned();
    Err(SpannedError::new(source.get_span(start), "found a NUL byte").with_help(help))
}

/// Prefixes the message of `error` with its row number, which is how spreadsheets identify lines.
pub fn prefix_row_number(error: SpannedError, sources: &SourceMap) -> SpannedError {
    let Some(location) = sources.get_location(error.span) else { return error };
    SpannedError { message: format!("row {}: {}", location.line, error.message), ..error }
}
