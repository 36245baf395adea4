//! A large world waits for memory more than it computes, so hot loops ask for what they will read before they need it.

use prefetch_index::prefetch_index;

const CACHE_LINE_SIZE: usize = 64;

/// Has the processor fetch this many bytes while other work goes on. Any address will do, as nothing is read.
#[inline(always)]
pub fn prefetch_bytes<T>(start: *const T, byte_count: usize) {
    let empty: &[u8] = &[];
    let offset = start.addr().wrapping_sub(empty.as_ptr().addr());
    (0..byte_count.div_ceil(CACHE_LINE_SIZE))
        .for_each(|line| prefetch_index(empty, offset.wrapping_add(line * CACHE_LINE_SIZE)));
}

/// The same for one item of a slice, which need not have it.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index);
    prefetch_bytes(start, size_of::<T>());
    // Its end may be in one more line.
    if size_of::<T>() > 16 && align_of::<T>() < CACHE_LINE_SIZE {
        prefetch_bytes(start.wrapping_byte_add(size_of::<T>() - 1), 1);
    }
}
