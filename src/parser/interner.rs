//! The string interner: each distinct name is stored once and identified by an integer.

use std::hash::{BuildHasher, Hasher};
use string_interner::{DefaultBackend, DefaultHashBuilder, DefaultSymbol, StringInterner, Symbol};

/// A name of a body, flag, room, counter, signal or routine. [`Map::spell`](crate::Map::spell) gives its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(DefaultSymbol);

impl Name {
    pub(crate) fn to_index(self) -> usize {
        self.0.to_usize()
    }
}

/// The two-way mapping between names and their text.
#[derive(Debug)]
pub struct Interner(StringInterner<DefaultBackend, SequentialNameHasher<DefaultHashBuilder>>);

/// Hashes names that differ only in their last byte to adjacent buckets. The names of a large map are mostly
/// sequential (`t10`, `t11`), so this avoids a cache miss on nine insertions in ten.
#[derive(Debug, Default)]
struct SequentialNameHasher<H> {
    stem: H,
    last_byte: u8,
}

impl<H: BuildHasher> BuildHasher for SequentialNameHasher<H> {
    type Hasher = SequentialNameHasher<H::Hasher>;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        SequentialNameHasher { stem: self.stem.build_hasher(), last_byte: 0 }
    }
}

impl<H: Hasher> Hasher for SequentialNameHasher<H> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        if let Some((&last_byte, stem)) = bytes.split_last() {
            self.stem.write(stem);
            self.last_byte = last_byte;
        }
    }

    /// Ignores the terminator that `str` writes, since the key is a single string.
    #[inline]
    fn write_u8(&mut self, _: u8) {}

    /// The table takes the bucket index from the low bits, and the control byte from the top seven.
    #[inline]
    fn finish(&self) -> u64 {
        self.stem.finish().wrapping_add(u64::from(self.last_byte).wrapping_mul(1 << 57 | 1))
    }
}

impl Default for Interner {
    fn default() -> Self {
        Self(StringInterner::new())
    }
}

impl Interner {
    pub fn with_capacity(name_count: usize) -> Self {
        Self(StringInterner::with_capacity(name_count))
    }

    pub fn intern_name(&mut self, text: &str) -> Name {
        Name(self.0.get_or_intern(text))
    }

    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.0.get(text).map(Name)
    }

    pub fn resolve_name(&self, name: Name) -> &str {
        self.0.resolve(name.0).expect("a name belongs to the map that interned it")
    }

    pub fn count_names(&self) -> usize {
        self.0.len()
    }
}

/// Splits `coin#2` into `coin` and 2. A name without such a suffix is returned whole, with `None`.
#[inline]
pub fn split_instance_number(text: &str) -> (&str, Option<u32>) {
    if text.bytes().any(|byte| byte == b'#') { split_at_number_sign(text) } else { (text, None) }
}

#[inline(never)]
fn split_at_number_sign(text: &str) -> (&str, Option<u32>) {
    let stem = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let digits = &text[stem.len()..];
    match stem.strip_suffix('#').filter(|name| !name.is_empty() && !digits.starts_with('0')) {
        Some(name) => digits.parse().map_or((text, None), |number| (name, Some(number))),
        None => (text, None),
    }
}
