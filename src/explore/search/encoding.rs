//! The bits that hold the variables' codes.
//!
//! A switch that toggles many doors correlates them, which makes a decision diagram over the doors large. So the bits
//! are the coefficients of a basis of the toggle masks, and a door's code is the parity of the bits whose mask has it.

use crate::explore::limits::UnknownReason;
use crate::explore::model::Model;
use biodivine_lib_bdd::{Bdd, BddPartialValuation, BddValuation, BddVariable, BddVariableSet};
use std::collections::{BTreeMap, BTreeSet};

const MAX_BIT_COUNT: usize = 60_000;

/// A set of digits. A digit is a variable's index, and the position of a bit in its code.
type DigitMask = BTreeSet<(usize, usize)>;

pub struct BitLayout {
    pub bits: BddVariableSet,
    /// For each variable and digit, the bits of which it is the parity.
    terms: Vec<Vec<Vec<BddVariable>>>,
    /// The basis in echelon form, by least digit: each mask, and the bits whose masks it is the sum of.
    pivots: BTreeMap<(usize, usize), (DigitMask, BTreeSet<BddVariable>)>,
}

impl BitLayout {
    pub fn new(model: &Model) -> Result<Self, UnknownReason> {
        let toggle_masks = model.list_toggle_masks().into_iter();
        let mut masks: Vec<(_, DigitMask)> =
            toggle_masks.map(|(related, mask)| (related, mask.iter().map(|&index| (index, 0)).collect())).collect();
        for (index, variable) in model.variables.iter().enumerate().filter(|(_, variable)| !variable.is_toggle) {
            masks.extend((0..variable.bit_count as usize).map(|digit| (index, [(index, digit)].into())));
        }
        if masks.len() > MAX_BIT_COUNT {
            return Err(format!("the claim depends on more than {MAX_BIT_COUNT} bits of state"));
        }
        masks.sort_by_key(|mask| mask.0);
        let terms = model.variables.iter().map(|variable| vec![Vec::new(); variable.bit_count as usize]).collect();
        let mut layout = Self { bits: BddVariableSet::new_anonymous(0), terms, pivots: BTreeMap::new() };
        for (_, mask) in masks {
            let (bit, (remainder, mut bits)) =
                (BddVariable::from_index(layout.pivots.len()), layout.reduce_mask(mask.clone()));
            if let Some(&pivot) = remainder.first() {
                bits.insert(bit);
                layout.pivots.insert(pivot, (remainder, bits));
                mask.iter().for_each(|&(index, digit)| layout.terms[index][digit].push(bit));
            }
        }
        layout.bits = BddVariableSet::new_anonymous(layout.pivots.len() as u16);
        Ok(layout)
    }

    /// Subtracts masks of the basis from `mask`. Returns the remainder, and the bits of those masks.
    fn reduce_mask(&self, mut mask: DigitMask) -> (DigitMask, BTreeSet<BddVariable>) {
        let mut bits = BTreeSet::new();
        while let Some((pivot_mask, pivot_bits)) = mask.first().and_then(|digit| self.pivots.get(digit)) {
            (mask, bits) = (&mask ^ pivot_mask, &bits ^ pivot_bits);
        }
        (mask, bits)
    }

    /// The valuations in which the variables at `indices` have `codes`.
    pub fn create_guard(&self, indices: &[usize], codes: &[usize]) -> Bdd {
        let (mut literals, mut guard) = (BddPartialValuation::empty(), self.bits.mk_true());
        for (&index, &code) in indices.iter().zip(codes) {
            for (digit, term) in self.terms[index].iter().enumerate() {
                let value = code >> digit & 1 == 1;
                if let [bit] = term[..] {
                    literals.set_value(bit, value);
                } else {
                    let initial = if value { self.bits.mk_false() } else { self.bits.mk_true() };
                    guard = guard.and(&term.iter().fold(initial, |parity, &bit| parity.xor(&self.bits.mk_var(bit))));
                }
            }
        }
        guard.and(&self.bits.mk_conjunctive_clause(&literals))
    }

    /// `codes` has one code for every variable.
    pub fn encode_valuation(&self, codes: &[usize]) -> Result<BddValuation, UnknownReason> {
        let mut valuation = BddValuation::all_false(self.bits.num_vars());
        let flips = self.list_flips(&Vec::from_iter(0..codes.len()), &vec![0; codes.len()], codes)?;
        flips.into_iter().for_each(|bit| valuation.set(bit));
        Ok(valuation)
    }

    pub fn decode_codes(&self, valuation: &BddValuation, indices: &[usize]) -> Vec<usize> {
        let compute_parity = |term: &Vec<BddVariable>| term.iter().filter(|&&bit| valuation.value(bit)).count() % 2;
        let decode_code =
            |&index: &usize| self.terms[index].iter().rev().fold(0, |code, term| code << 1 | compute_parity(term));
        indices.iter().map(decode_code).collect()
    }

    /// The bits, in ascending order, whose negation changes the codes of the variables at `indices` from `old` to `new`.
    pub fn list_flips(
        &self,
        indices: &[usize],
        old: &[usize],
        new: &[usize],
    ) -> Result<Vec<BddVariable>, UnknownReason> {
        let mut mask = DigitMask::new();
        for ((&index, old), new) in indices.iter().zip(old).zip(new) {
            mask.extend(
                (0..self.terms[index].len()).filter(|digit| (old ^ new) >> digit & 1 == 1).map(|digit| (index, digit)),
            );
        }
        let (remainder, bits) = self.reduce_mask(mask);
        if remainder.is_empty() {
            Ok(Vec::from_iter(bits))
        } else {
            Err("a rule toggled only some of the bodies that it names".into())
        }
    }

    /// Makes `set` independent of all bits but those of the variables at `indices`.
    pub fn project_set(&self, set: &Bdd, indices: &[usize]) -> Bdd {
        let retained: BTreeSet<_> = indices.iter().flat_map(|&index| self.terms[index].iter().flatten()).collect();
        set.exists_trigger(|bit| !retained.contains(&bit))
    }
}

/// The image of `set` under the negation of the bits `flips`, which are in ascending order.
pub fn flip_bits(set: Bdd, flips: &[BddVariable]) -> Bdd {
    if flips.is_empty() {
        return set;
    }
    let mut nodes = set.to_nodes();
    for node in nodes.iter_mut().filter(|node| flips.binary_search(&node.var).is_ok()) {
        std::mem::swap(&mut node.low_link, &mut node.high_link);
    }
    Bdd::from_nodes(&nodes).expect("swapping the links of a node keeps a diagram valid")
}
