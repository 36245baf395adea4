//! The extent of a body.

use crate::parser::syntax::AttributeValue;

/// The extent of a body relative to its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodySize {
    /// For a body with an outline, the distance to its farthest vertex.
    pub radius: f64,
    /// Usually 0. Both offsets are infinite for a vertically unbounded body.
    pub bottom_offset: f64,
    pub top_offset: f64,
}

impl BodySize {
    /// If `height` is `None`, the body is vertically unbounded.
    pub fn new(radius: f64, height: Option<f64>) -> Self {
        let (bottom_offset, top_offset) = height.map_or((f64::NEG_INFINITY, f64::INFINITY), |height| (0.0, height));
        Self { radius, bottom_offset, top_offset }
    }

    /// Applies `value` if it is a radius or a height.
    pub fn apply_attribute(&mut self, value: &AttributeValue) {
        match *value {
            AttributeValue::Radius(radius) => self.radius = radius,
            AttributeValue::Height(height) => {
                self.bottom_offset = if self.bottom_offset.is_finite() { self.bottom_offset } else { 0.0 };
                self.top_offset = self.bottom_offset + height;
            }
            _ => {}
        }
    }

    pub fn get_height(&self) -> f64 {
        self.top_offset - self.bottom_offset
    }
}
