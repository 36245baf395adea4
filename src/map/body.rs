//! Body definitions and instance names.

use super::{AttributesId, BodyAttributes, BodySize};
use crate::geometry::{Aabb, Footprint, Outline};
use crate::parser::syntax::{AttributeValue, Block, BodyRole};
use crate::parser::{Interner, Name, Span};
use glam::{DVec3, Vec3Swizzles};
use std::borrow::Cow;
use std::sync::Arc;

/// The limit on declared and spawned bodies combined.
pub const MAX_BODY_COUNT: usize = 10_000_000;

/// Identifies a body. Ids ascend in declaration order, followed by spawned bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) u32);

impl BodyId {
    /// A zero-based, contiguous index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The unique name of a body or point. It is packed because every body stores one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed)]
pub struct InstanceName {
    pub name: Name,
    /// One-based, among the instances of `name`.
    pub number: u32,
    pub style: NumberStyle,
}

/// Whether an instance number is counted, explicit or implicit. It is 3 bytes, which keeps a body definition at 88.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberStyle([u8; 3]);

impl NumberStyle {
    /// Counted in declaration order, and displayed if greater than 1.
    const COUNTED: Self = Self([0xff, 0xff, 0xff]);
    /// Specified, and always displayed.
    const EXPLICIT: Self = Self([0xfe, 0xff, 0xff]);

    /// Specified, and not displayed. A spawned copy inherits the style with a number that is greater by less than
    /// `MAX_BODY_COUNT`, so the remainder distinguishes the original from every copy.
    fn from_implicit_number(number: u32) -> Self {
        const { assert!(MAX_BODY_COUNT < 0xff_fffe) };
        let [remainder @ .., _] = (number % MAX_BODY_COUNT as u32).to_le_bytes();
        Self(remainder)
    }
}

impl InstanceName {
    /// If `number` is `None`, the number is 1 until the map is resolved.
    pub fn new(name: Name, number: Option<u32>) -> Self {
        let style = if number.is_some() { NumberStyle::EXPLICIT } else { NumberStyle::COUNTED };
        Self { name, number: number.unwrap_or(1), style }
    }

    /// An instance name that `NAME#number` selects, and that is displayed as `NAME`.
    pub fn with_implicit_number(name: Name, number: u32) -> Self {
        Self { name, number, style: NumberStyle::from_implicit_number(number) }
    }

    pub fn is_counted(self) -> bool {
        self.style == NumberStyle::COUNTED
    }

    pub fn has_implicit_number(self) -> bool {
        self.style == NumberStyle::from_implicit_number(self.number)
    }

    /// `coin`, `coin#2`
    pub fn format_name(self, names: &Interner) -> Cow<'_, str> {
        let name = names.resolve_name(self.name);
        self.get_displayed_number().map_or(name.into(), |number| format!("{name}#{number}").into())
    }

    pub fn get_displayed_number(self) -> Option<u32> {
        let is_shown = if self.is_counted() { self.number > 1 } else { !self.has_implicit_number() };
        is_shown.then_some(self.number)
    }
}

#[derive(Clone, Debug)]
pub struct BodyDefinition {
    pub instance_name: InstanceName,
    pub role: BodyRole,
    /// A cylinder's position, or the mean of an outline's vertices at its base height.
    pub position: DVec3,
    pub size: BodySize,
    /// `None` for a cylinder.
    pub outline: Option<Arc<Outline>>,
    pub attributes_id: AttributesId,
    pub script: Option<Block>,
    /// A box or polygon whose script has none stays still.
    pub has_movement_steps: bool,
    /// The location of the declaration.
    pub span: Span,
}

impl BodyDefinition {
    pub fn is_solid(&self) -> bool {
        self.role != BodyRole::Trigger
    }

    pub fn is_mover(&self) -> bool {
        self.role == BodyRole::Actor
            || self.attributes_id.implies_mover()
            || self.script.is_some() && (self.outline.is_none() || self.has_movement_steps)
    }

    /// Whether it is a platform once it moves, if it has these `attributes`.
    pub fn can_be_platform(&self, attributes: &BodyAttributes) -> bool {
        self.is_solid() && (self.outline.is_some() || attributes.is_kinematic)
    }

    /// The bounding box on the ground plane.
    pub fn get_aabb(&self) -> Aabb {
        self.get_footprint().get_aabb()
    }

    /// The shape on the ground plane, at the declared position.
    pub fn get_footprint(&self) -> Footprint<'_> {
        let disc = Footprint::Disc { center: self.position.xz(), radius: self.size.radius };
        self.outline.as_deref().map_or(disc, Footprint::Outline)
    }

    /// The reason why `value` is invalid for this body, if it is.
    pub fn find_attribute_error(&self, value: &AttributeValue) -> Option<&'static str> {
        match value {
            AttributeValue::Radius(_) if self.outline.is_some() => Some("a box or polygon has no radius"),
            AttributeValue::Mass(_) if self.outline.is_some() => {
                Some("a box or polygon has no mass, since nothing pushes it")
            }
            AttributeValue::Jump(_) if self.outline.is_some() => Some("a box or polygon does not jump"),
            AttributeValue::Kinematic if !self.is_solid() => Some("only a solid can be a platform"),
            AttributeValue::OneWay(_) if !self.is_solid() => Some("only a solid can be one-way"),
            AttributeValue::Follows(_) if self.is_solid() => Some("only a trigger can follow another body"),
            _ => None,
        }
    }
}
