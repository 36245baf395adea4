//! Sets of movers as bits, so that those with no turn cost nothing.

use crate::map::BodyId;
use fixedbitset::FixedBitSet;

/// How many bodies share one word of a set.
pub const WORD_BITS: usize = fixedbitset::Block::BITS as usize;

/// The bits of the bodies from `WORD_BITS * index` on.
#[inline(always)]
pub fn get_word(set: &FixedBitSet, index: usize) -> u64 {
    set.as_slice().get(index).map_or(0, |&word| word as u64)
}

/// True if the body was in the set.
#[inline(always)]
pub fn remove_bit(set: &mut FixedBitSet, index: usize) -> bool {
    let was_set = set.contains(index);
    if was_set {
        set.remove(index);
    }
    was_set
}

/// The movers that are not idle. Level 0 has a bit for each body, and each level above a bit for each word below that is
/// not zero.
#[derive(Default)]
pub struct ActiveSet([FixedBitSet; 4]);

impl ActiveSet {
    #[inline]
    pub fn insert(&mut self, id: BodyId) {
        let mut index = id.index();
        for level in &mut self.0 {
            let is_known_above = get_word(level, index / WORD_BITS) != 0;
            level.grow_and_insert(index);
            if is_known_above {
                break;
            }
            index /= WORD_BITS;
        }
    }

    pub fn remove(&mut self, id: BodyId) {
        let mut index = id.index();
        for level in &mut self.0 {
            if !remove_bit(level, index) || get_word(level, index / WORD_BITS) != 0 {
                break;
            }
            index /= WORD_BITS;
        }
    }

    pub fn get_word(&self, index: usize) -> u64 {
        get_word(&self.0[0], index)
    }

    /// The index of the first word from `start` on that is not zero.
    pub fn find_next_word(&self, start: usize) -> Option<usize> {
        self.find_next_bit(1, start)
    }

    fn find_next_bit(&self, level: usize, start: usize) -> Option<usize> {
        let words = self.0.get(level)?.as_slice();
        let rest_of_word = words.get(start / WORD_BITS)? >> (start % WORD_BITS);
        if rest_of_word != 0 {
            return Some(start + rest_of_word.trailing_zeros() as usize);
        }
        let index = self.find_next_bit(level + 1, start / WORD_BITS + 1)?;
        Some(index * WORD_BITS + words[index].trailing_zeros() as usize)
    }
}
