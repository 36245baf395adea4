//! Iteration over the bits of a word.

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub fn iter_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
