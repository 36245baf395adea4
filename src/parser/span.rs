//! Byte ranges of source text.

/// A byte range. The files of a map occupy disjoint ranges of one offset space, so a span also identifies its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}
