//! The output buffer. A trace is millions of short strings, so they are copied with no call and no bounds check.

/// At most `N` bytes, padded so that a copy is one instruction.
#[derive(Clone, Copy)]
pub struct InlineBytes<const N: usize> {
    bytes: [u8; N],
    length: u8,
}

impl<const N: usize> InlineBytes<N> {
    pub const EMPTY: Self = Self { bytes: [0; N], length: 0 };

    /// Returns `None` if `text` is longer than `N`.
    pub const fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; N];
        let Some((prefix, _)) = bytes.split_at_mut_checked(text.len()) else { return None };
        prefix.copy_from_slice(text);
        Some(Self { bytes, length: text.len() as u8 })
    }

    /// Returns `self` if `condition` is true, and otherwise an empty value.
    #[inline(always)]
    pub fn keep_if(self, condition: bool) -> Self {
        Self { length: self.length * u8::from(condition), ..self }
    }
}

/// The range of a `u8` offset, plus the padding of the last `InlineBytes`.
const CURSOR_CAPACITY: usize = 256 + 48;

/// The maximum number of bytes by which a buffer grows beyond the required size.
const MAX_EXTRA_GROWTH: usize = 4096;

/// Appends fewer than 256 bytes in total.
pub struct BufferCursor<'a> {
    bytes: &'a mut [u8; CURSOR_CAPACITY],
    length: u8,
}

impl BufferCursor<'_> {
    #[inline(always)]
    pub fn append_inline<const N: usize>(&mut self, inline_bytes: InlineBytes<N>) {
        self.bytes[self.length.into()..][..N].copy_from_slice(&inline_bytes.bytes);
        self.length += inline_bytes.length;
    }

    /// Appends the first `length` bytes of `bytes`.
    #[inline(always)]
    pub fn append_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: u8) {
        self.append_inline(InlineBytes { bytes: *bytes, length });
    }
}

#[derive(Clone, Default)]
pub struct OutputBuffer {
    bytes: Vec<u8>,
    length: usize,
}

impl OutputBuffer {
    #[inline(always)]
    fn reserve_slice(&mut self, additional: usize) -> &mut [u8] {
        if self.bytes.len() < self.length + additional {
            self.grow_storage(additional);
        }
        &mut self.bytes[self.length..self.length + additional]
    }

    #[cold]
    fn grow_storage(&mut self, additional: usize) {
        self.bytes.resize(self.length + additional + self.length.min(MAX_EXTRA_GROWTH), 0);
    }

    #[inline(always)]
    pub fn append_with_cursor(&mut self, write: impl FnOnce(&mut BufferCursor)) {
        let mut cursor = BufferCursor {
            bytes: self.reserve_slice(CURSOR_CAPACITY).first_chunk_mut().expect("the slice has CURSOR_CAPACITY bytes"),
            length: 0,
        };
        write(&mut cursor);
        self.length += usize::from(cursor.length);
    }

    #[inline(always)]
    pub fn append(&mut self, text: impl AsRef<[u8]>) {
        self.reserve_slice(text.as_ref().len()).copy_from_slice(text.as_ref());
        self.length += text.as_ref().len();
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }
}

impl std::ops::Deref for OutputBuffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl std::io::Write for OutputBuffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
