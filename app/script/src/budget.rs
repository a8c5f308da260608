//! Running a script on a thread of its own, within budgets of operations, memory and time.
//!
//! Rhai's own limits on sizes walk a whole array at each use of it, and do not add up over variables. So
//! memory is counted where it is allocated.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::{Cell, OnceCell},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use humroll_error::ErrorCode;

use crate::ScriptError;

/// What the system keeps beside an allocation, rounded up so that deep nesting runs out of memory first.
const OVERHEAD: isize = 64;
/// Printing or dropping a nested value takes at most this many times its memory in stack.
const STACK_PER_BYTE: usize = 8;
/// A single operation may go this many times over the budget, since it can be stopped only when it ends.
const LEEWAY: isize = 3;
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    operations: u64,
    bytes: isize,
    /// Only for operations that are slow in themselves, such as searching a long text.
    time: Duration,
}

impl Budget {
    pub(crate) fn for_notes(count: usize) -> Self {
        Self {
            operations: 5_000_000 + 1_000 * count as u64,
            bytes: (48 << 20) + 1024 * count as isize,
            time: Duration::from_secs(3) + Duration::from_micros(200) * count as u32,
        }
    }

    fn out_of_memory(self) -> ScriptError {
        over(format!("it needs more than its {} MiB of memory; keep less", self.bytes >> 20))
    }
}

fn over(cause: String) -> ScriptError {
    ScriptError::new(ErrorCode::OverBudget, cause)
}

/// Shared by a script's thread and the one that waits for it.
struct Watch {
    budget: Budget,
    is_abandoned: AtomicBool,
    is_parked: AtomicBool,
}

thread_local! {
    static WATCH: OnceCell<Arc<Watch>> = const { OnceCell::new() };
    /// The bytes that this thread may still allocate before it is parked. Absent unless it runs a script.
    static HEADROOM: Cell<Option<isize>> = const { Cell::new(None) };
}

/// Runs `work`, unless it goes over the budget or `is_cancelled` says so.
pub(crate) fn within<T: Send + 'static>(
    budget: Budget,
    is_cancelled: &mut dyn FnMut() -> bool,
    work: impl FnOnce() -> Result<T, ScriptError> + Send + 'static,
) -> Result<T, ScriptError> {
    let watch = Arc::new(Watch { budget, is_abandoned: false.into(), is_parked: false.into() });
    let ((report, outcome), watched) = (mpsc::sync_channel(1), Arc::clone(&watch));
    let run = move || {
        WATCH.with(|watch| drop(watch.set(watched)));
        HEADROOM.set(Some(budget.bytes * LEEWAY));
        let outcome = work();
        HEADROOM.set(None);
        report.send(outcome).ok();
    };
    let started = thread::Builder::new().stack_size(budget.bytes as usize * STACK_PER_BYTE).spawn(run);
    started
        .map_err(|cause| ScriptError::failure(format!("it got no thread ({cause}); close some programs")))?;

    let deadline = Instant::now() + budget.time;
    let reason = loop {
        match outcome.recv_timeout(BETWEEN_LOOKS) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => break ScriptError::failure("Rhai hit a fault in it"),
            _ if watch.is_parked.load(Relaxed) => break budget.out_of_memory(),
            _ if is_cancelled() => break ScriptError::new(ErrorCode::Cancelled, "it was cancelled"),
            _ if Instant::now() > deadline => {
                break over(format!("it ran for more than {} s; do less", budget.time.as_secs()));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
    };
    watch.is_abandoned.store(true, Relaxed);
    Err(reason)
}

/// Why the script on this thread must stop, now that it has done so many `operations` and `wants` more bytes.
pub(crate) fn exceeded(operations: u64, wants: usize) -> Option<ScriptError> {
    WATCH.with(|watch| {
        let Watch { budget, is_abandoned, .. } = &**watch.get()?;
        let left = HEADROOM.get()? - budget.bytes * (LEEWAY - 1);
        if left.saturating_sub_unsigned(wants) < 0 {
            Some(budget.out_of_memory())
        } else if operations > budget.operations || is_abandoned.load(Relaxed) {
            let most = budget.operations;
            Some(over(format!("it needs more than its {most} operations; look for a loop that never ends")))
        } else {
            None
        }
    })
}

/// An allocator may neither fail nor unwind, so one operation that outgrows all leeway never returns.
#[cold]
fn park_for_good() -> ! {
    HEADROOM.set(None);
    WATCH.with(|watch| watch.get().inspect(|watch| watch.is_parked.store(true, Relaxed)).is_some());
    loop {
        thread::park();
    }
}

#[inline]
fn charge(bytes: isize) {
    if let Some(headroom) = HEADROOM.get() {
        HEADROOM.set(Some(headroom.saturating_sub(bytes)));
        if bytes > headroom {
            park_for_good();
        }
    }
}

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

// SAFETY: each method hands its arguments to the system's allocator as they are, and none unwinds.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(OVERHEAD.saturating_add_unsigned(layout.size()));
        // SAFETY: the caller's promises are those that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(OVERHEAD.saturating_add_unsigned(layout.size()));
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charge(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        charge(-OVERHEAD.saturating_add_unsigned(layout.size()));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
