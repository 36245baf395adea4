//! One row of a log, in either format.

use super::column::{AXIS_FIELDS, AXIS_NAMES, FIELD_COUNT, LogColumn, LogField};
use super::json_object::JsonObject;
use super::value::NumberParser;
use crate::parser::syntax::LogOptions;
use crate::parser::{MAX_NUMBER, Span, SpannedError};
use glam::DVec3;
use serde_json::value::RawValue;
use std::borrow::Cow;

/// The maximum number of title and comment lines before the header or the first object.
pub const MAX_PREAMBLE_LINE_COUNT: usize = 50;

/// Receives each row or syntax error, and returns whether to continue.
pub type RowVisitor<'a> = &'a mut dyn FnMut(Result<&LogRow, SpannedError>) -> bool;

/// What the rows of one file share.
pub struct LogSchema<'a> {
    pub options: &'a LogOptions,
    pub columns: Vec<LogColumn>,
    pub number_parser: NumberParser,
}

impl LogSchema<'_> {
    pub fn find_column(&self, field: LogField) -> Option<&LogColumn> {
        self.columns.iter().find(|column| column.field == field)
    }
}

/// All the values of a row, including those of no field.
#[derive(Clone, Copy)]
pub enum RowValues<'a> {
    Csv { column_names: &'a [String], record: &'a csv::StringRecord },
    Json(&'a JsonObject<'a>),
}

pub struct LogRow<'a> {
    pub span: Span,
    pub(super) schema: &'a LogSchema<'a>,
    /// By field. A missing value is empty.
    pub(super) cells: [Cow<'a, str>; FIELD_COUNT],
    pub(super) values: RowValues<'a>,
}

impl<'a> LogRow<'a> {
    pub fn create_error(&self, message: impl Into<String>) -> SpannedError {
        SpannedError::new(self.span, message)
    }

    pub fn is_json(&self) -> bool {
        matches!(self.values, RowValues::Json(_))
    }

    pub fn get_json_field(&self, key: &str) -> Option<&'a RawValue> {
        if let RowValues::Json(object) = self.values { object.get_field(key) } else { None }
    }

    pub fn get_text(&self, field: LogField) -> Option<&str> {
        let body = self.schema.options.body.as_deref().filter(|_| field == LogField::Actor);
        body.or(Some(&self.cells[field as usize])).filter(|text| !text.is_empty())
    }

    fn get_column_name(&self, field: LogField) -> &str {
        self.schema.find_column(field).map_or("", |column| &column.name)
    }

    pub fn require_text(&self, field: LogField) -> Result<&str, SpannedError> {
        self.get_text(field)
            .ok_or_else(|| self.create_error(format!("the row has no value for `{}`", self.get_column_name(field))))
    }

    fn parse_number(&self, field: LogField) -> Result<f64, SpannedError> {
        let text = self.require_text(field)?;
        let create_error =
            |reason| self.create_error(format!("{} is `{text:.40}`, {reason}", self.get_column_name(field)));
        self.schema.number_parser.parse_number(text.trim()).map_err(create_error)
    }

    /// The frame or, with `time=`, the time in the log's unit.
    pub fn parse_time(&self) -> Result<f64, SpannedError> {
        let time = self.parse_number(LogField::Time)?;
        match &self.schema.options.time_column {
            Some(_) if time.is_finite() => Ok(time),
            Some(name) => Err(self.create_error(format!("{name} is {time:?}; expected a finite number"))),
            None => validate_frame(time, self.span),
        }
    }

    pub fn has_position(&self) -> bool {
        AXIS_FIELDS.iter().any(|&field| self.get_text(field).is_some())
    }

    /// The position after `scale=`.
    pub fn parse_position(&self) -> Result<DVec3, SpannedError> {
        let mut position = DVec3::ZERO;
        for (axis_index, field) in AXIS_FIELDS.into_iter().enumerate() {
            let Some(column) = self.schema.find_column(field) else { continue };
            if self.is_json() && column.alias.is_some() && self.get_text(field).is_none() {
                let absent = if self.has_position() { &column.name } else { "pos" };
                let help = "write `pos` as `[x, y, z]`, or give the keys `x=`, `y=` and `z=`".to_owned();
                return Err(self.create_error(format!("the row has no `{absent}`")).with_help(help));
            }
            position[axis_index] = self.parse_number(field)?;
        }
        validate_position(position * self.schema.options.scale.unwrap_or(1.0), self.span)
    }

    /// Whether it has a value besides its time and its actor.
    pub fn has_other_values(&self) -> bool {
        let mut value_count = 0;
        self.for_each_value(&mut |_, text| value_count += usize::from(!text.is_empty()));
        value_count > [LogField::Time, LogField::Actor].iter().filter(|&&field| self.has_cell(field)).count()
    }

    pub(super) fn has_cell(&self, field: LogField) -> bool {
        !self.cells[field as usize].is_empty()
    }

    /// Visits each column name or JSON path, with its text.
    pub(super) fn for_each_value(&self, visit: &mut dyn FnMut(&str, &str)) {
        match self.values {
            RowValues::Csv { column_names, record } => {
                column_names.iter().zip(record).for_each(|(name, cell)| visit(name, unquote_cell(cell)))
            }
            RowValues::Json(object) => object.for_each_scalar(visit),
        }
    }
}

/// Trims and unquotes `cell`. The CSV parser keeps the quotes of a cell that has leading whitespace.
pub fn unquote_cell(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_circumfix('"', '"').unwrap_or(cell)
}

fn validate_frame(frame: f64, span: Span) -> Result<f64, SpannedError> {
    if (0.0..=MAX_NUMBER).contains(&frame) && frame.fract() == 0.0 {
        return Ok(frame);
    }
    let message = format!("the frame is {frame:?}; expected a whole number from 0 to the limit of 10^9");
    Err(SpannedError::new(span, message))
}

pub fn validate_position(position: DVec3, span: Span) -> Result<DVec3, SpannedError> {
    let mut coordinates = position.to_array().into_iter().zip(AXIS_NAMES);
    match coordinates.find(|(coordinate, _)| coordinate.is_nan() || coordinate.abs() > MAX_NUMBER) {
        Some((coordinate, axis)) => Err(SpannedError::new(
            span,
            format!("{axis} is {coordinate:?}; expected a number within the limit of ±10^9"),
        )),
        None => Ok(position),
    }
}
