//! Body attributes.

use super::selector::SelectorKey;
use crate::parser::interner::Name;
use crate::parser::span::Span;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;
use std::rc::Rc;

pub type FlagList = SmallVec<Name, 4>;

#[derive(Clone, Debug, PartialEq)]
pub enum AttributeValue {
    Flags(FlagList),
    Only(FlagList),
    Ignores(FlagList),
    Radius(f64),
    Height(f64),
    Speed(f64),
    Step(f64),
    Velocity(DVec3),
    Bounce(f64),
    Mass(f64),
    Drag(f64),
    Flying(bool),
    Kinematic,
    /// The direction on the ground in which movers pass through.
    OneWay(DVec2),
    Jump(f64),
    Follows(SelectorKey),
    Off,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub value: AttributeValue,
    pub span: Span,
}

/// A declaration's attributes. Consecutive declarations with identical attribute text share one list.
#[derive(Clone, Debug, Default)]
pub struct SharedAttributes {
    list: Option<Rc<[Attribute]>>,
    /// The byte offset from the spans in `list` to the spans in this declaration.
    span_offset: u32,
}

impl SharedAttributes {
    pub fn with_span_offset(&self, span_offset: u32) -> Self {
        Self { list: self.list.clone(), span_offset }
    }

    /// Whether `self` and `other` share one list, by pointer equality.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.list.as_ref().map(Rc::as_ptr).map(<*const _>::addr)
            == other.list.as_ref().map(Rc::as_ptr).map(<*const _>::addr)
    }

    pub fn iter_values(&self) -> impl Iterator<Item = &AttributeValue> {
        self.list.as_deref().unwrap_or_default().iter().map(|attribute| &attribute.value)
    }

    pub fn to_vec(&self) -> Vec<Attribute> {
        let offset_span = |Attribute { value: setting, span }: &Attribute| Attribute {
            value: setting.clone(),
            span: Span { start: span.start + self.span_offset, end: span.end + self.span_offset },
        };
        self.list.as_deref().unwrap_or_default().iter().map(offset_span).collect()
    }
}

impl From<Vec<Attribute>> for SharedAttributes {
    fn from(list: Vec<Attribute>) -> Self {
        Self { list: Some(list.into()), span_offset: 0 }
    }
}
