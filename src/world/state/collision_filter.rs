//! Which bodies can collide at all.

use crate::map::BodyAttributes;
use crate::parser::Name;

/// A body's `flags=`, `only=` and `ignores=` as bit masks, and whether it is solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CollisionFilter {
    pub is_solid: bool,
    flags: u64,
    only: u64,
    ignores: u64,
}

impl CollisionFilter {
    /// `filter_flags` lists the flags that the map's filters name; other flags decide nothing.
    pub fn new(is_solid: bool, attributes: &BodyAttributes, filter_flags: &[Name]) -> Self {
        let build_mask = |flags: &[Name]| {
            flags
                .iter()
                .filter_map(|flag| filter_flags.iter().position(|known| known == flag))
                .fold(0, |mask, bit| mask | 1 << bit)
        };
        Self {
            is_solid,
            flags: build_mask(&attributes.flags),
            only: build_mask(&attributes.only_flags),
            ignores: build_mask(&attributes.ignored_flags),
        }
    }

    pub fn accepts(self, other: Self) -> bool {
        let allows = |a: Self, b: Self| (a.only == 0 || a.only & b.flags != 0) && a.ignores & b.flags == 0;
        (self.is_solid || other.is_solid) && allows(self, other) && allows(other, self)
    }
}
