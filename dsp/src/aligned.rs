//! Keeps vectors of numbers within the processor's cache lines.

/// A vector that straddles two lines takes twice as long to load, and the allocator aligns only to 16 bytes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub(crate) T);
