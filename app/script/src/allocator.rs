//! Counting the memory that a script's thread holds.
//!
//! Rhai's own limits on sizes walk a whole array at each use of it, and do not add up over variables. So
//! memory is counted where it is allocated.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    hint::black_box,
};

/// What the system keeps beside an allocation, rounded up so that deep nesting runs out of memory first.
pub(crate) const OVERHEAD: usize = 64;

/// One thread's count.
#[derive(Clone, Copy)]
struct Count {
    held: isize,
    hard_limit: isize,
    /// An allocator may neither fail nor unwind, so this cannot return.
    on_hard_limit: fn() -> !,
}

thread_local! {
    static COUNT: Cell<Option<Count>> = const { Cell::new(None) };
}

/// Counts this thread's allocations from now on.
pub(crate) fn start_counting(hard_limit: usize, on_hard_limit: fn() -> !) {
    COUNT.set(Some(Count { held: 0, hard_limit: hard_limit as isize, on_hard_limit }));
}

/// The bytes that this thread has allocated since it started counting, less those that it has freed.
pub(crate) fn bytes_held() -> isize {
    COUNT.get().map_or(0, |count| count.held)
}

#[inline]
fn charge(bytes: isize) {
    let Some(mut count) = COUNT.get() else { return };
    count.held = count.held.saturating_add(bytes);
    if count.held > count.hard_limit {
        COUNT.set(None);
        (count.on_hard_limit)();
    }
    COUNT.set(Some(count));
}

/// The system's allocator, which also counts what each script holds.
///
/// A program that runs scripts installs it. In any other, [`Script::compile`](crate::Script::compile) refuses all
/// but the shipped kernels, and says why.
///
/// ```
/// use humroll_script::MeteredAllocator;
///
/// #[global_allocator]
/// static ALLOCATOR: MeteredAllocator = MeteredAllocator;
/// ```
pub struct MeteredAllocator;

impl MeteredAllocator {
    /// Whether the program's allocations pass through it.
    pub(crate) fn is_installed() -> bool {
        let outer = COUNT.get();
        start_counting(isize::MAX as usize, || unreachable!("no count passes that limit"));
        let _probe = black_box(Box::new(0_u8));
        COUNT.replace(outer).is_some_and(|count| count.held > 0)
    }
}

fn cost(layout: Layout) -> isize {
    (OVERHEAD as isize).saturating_add_unsigned(layout.size())
}

// SAFETY: each method hands its arguments to the system's allocator as they are, and none unwinds.
unsafe impl GlobalAlloc for MeteredAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(cost(layout));
        // SAFETY: the caller's promises are those that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(cost(layout));
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charge(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        charge(-cost(layout));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
