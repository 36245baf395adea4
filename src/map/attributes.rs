//! Body attributes, and the table in which consecutive bodies with equal attributes share a row.

use super::BodySize;
use crate::parser::syntax::{AttributeValue, FlagList, SelectorKey};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

/// A body's attributes, other than its size.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyAttributes {
    pub flags: FlagList,
    pub only_flags: FlagList,
    pub ignored_flags: FlagList,
    pub speed: f64,
    pub step_height: Option<f64>,
    pub velocity: Option<DVec3>,
    pub bounce: f64,
    pub mass: Option<f64>,
    pub drag: f64,
    pub is_flying: bool,
    pub is_kinematic: bool,
    /// The direction on the ground in which movers pass through this solid.
    pub oneway_direction: Option<DVec2>,
    /// The peak of the jumps that routes may use; 0 for none.
    pub jump_height: f64,
    pub leader: Option<SelectorKey>,
    pub is_disabled: bool,
}

impl Default for BodyAttributes {
    fn default() -> Self {
        Self {
            flags: FlagList::new(),
            only_flags: FlagList::new(),
            ignored_flags: FlagList::new(),
            speed: 500.0,
            step_height: None,
            velocity: None,
            bounce: 0.0,
            mass: None,
            drag: 0.0,
            is_flying: false,
            is_kinematic: false,
            oneway_direction: None,
            jump_height: 0.0,
            leader: None,
            is_disabled: false,
        }
    }
}

impl BodyAttributes {
    pub fn apply_attribute(&mut self, size: &mut BodySize, value: &AttributeValue) {
        match *value {
            AttributeValue::Flags(ref flags) => self.flags.clone_from(flags),
            AttributeValue::Only(ref flags) => self.only_flags.clone_from(flags),
            AttributeValue::Ignores(ref flags) => self.ignored_flags.clone_from(flags),
            AttributeValue::Radius(_) | AttributeValue::Height(_) => size.apply_attribute(value),
            AttributeValue::Speed(speed) => self.speed = speed,
            AttributeValue::Step(step_height) => self.step_height = Some(step_height),
            AttributeValue::Velocity(velocity) => self.velocity = Some(velocity),
            AttributeValue::Bounce(bounce) => self.bounce = bounce,
            AttributeValue::Mass(mass) => self.mass = Some(mass),
            AttributeValue::Drag(drag) => self.drag = drag,
            AttributeValue::Flying(is_flying) => self.is_flying = is_flying || self.is_kinematic,
            AttributeValue::Kinematic => (self.is_kinematic, self.is_flying) = (true, true),
            AttributeValue::OneWay(direction) => self.oneway_direction = Some(direction),
            AttributeValue::Jump(height) => self.jump_height = height,
            AttributeValue::Follows(leader) => self.leader = Some(leader),
            AttributeValue::Off => self.is_disabled = true,
        }
    }

    pub fn implies_mover(&self) -> bool {
        self.velocity.is_some() || self.mass.is_some() || self.leader.is_some()
    }
}

/// Twice a row index, plus 1 if the row's attributes imply a mover. The default is the id of the default attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributesId(u32);

impl AttributesId {
    /// Valid in no table.
    pub const NONE: Self = Self(u32::MAX);

    pub fn implies_mover(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Debug)]
pub struct AttributesTable(Vec<BodyAttributes>);

impl Default for AttributesTable {
    fn default() -> Self {
        Self(vec![BodyAttributes::default()])
    }
}

impl AttributesTable {
    #[inline(always)]
    pub fn get(&self, id: AttributesId) -> Option<&BodyAttributes> {
        self.0.get(id.0 as usize / 2)
    }

    /// Also returns whether `body_attributes` differs from the last row, and so was appended.
    pub(super) fn add_row(&mut self, body_attributes: BodyAttributes) -> (AttributesId, bool) {
        let (is_mover, is_new_row) = (body_attributes.implies_mover(), self.0.last() != Some(&body_attributes));
        self.0.extend(is_new_row.then_some(body_attributes));
        (AttributesId((self.0.len() as u32 - 1) * 2 + u32::from(is_mover)), is_new_row)
    }

    /// Removes the rows that `change` statements have left unused, if they are the majority, and remaps `used_ids`.
    pub(super) fn compact_rows<'a>(&mut self, used_ids: impl ExactSizeIterator<Item = &'a mut AttributesId>) {
        if self.0.len() > 2 * used_ids.len() {
            let (old_table, mut remapped_ids) = (std::mem::take(self), FxHashMap::default());
            for id in used_ids {
                *id = *remapped_ids.entry(*id).or_insert_with(|| self.add_row(old_table[*id].clone()).0);
            }
        }
    }
}

impl std::ops::Index<AttributesId> for AttributesTable {
    type Output = BodyAttributes;

    #[inline(always)]
    fn index(&self, id: AttributesId) -> &BodyAttributes {
        self.get(id).expect("the id is from this table")
    }
}
