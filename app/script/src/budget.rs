//! Running a script on a thread of its own, within budgets of operations, memory and time.
//!
//! The budget is checked between a script's operations, and in `guards` before each operation that can outgrow it.
//! Either way the script's thread ends, frees what it held, and is joined.

use std::{
    cell::OnceCell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use humroll_error::ErrorCode;

use crate::{ScriptError, allocator};

/// Printing or dropping a nested value takes at most this many times its memory in stack.
const STACK_PER_BYTE: usize = 8;
/// In budgets. An operation may hold its operand, a copy, and a result whose buffer has just doubled.
const HARD_LIMIT: usize = 6;
/// Short enough for a cancellation to feel immediate.
const POLL_PERIOD: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) operations: u64,
    pub(crate) bytes: usize,
    /// Only for operations that are slow in themselves, such as searching a long text.
    pub(crate) time: Duration,
}

impl Budget {
    const BASE: Self = Self { operations: 5_000_000, bytes: 48 << 20, time: Duration::from_secs(3) };
    const PER_NOTE: Self = Self { operations: 1_000, bytes: 1 << 10, time: Duration::from_micros(200) };

    pub(crate) fn for_notes(count: usize) -> Self {
        Self {
            operations: Self::BASE.operations + Self::PER_NOTE.operations * count as u64,
            bytes: Self::BASE.bytes + Self::PER_NOTE.bytes * count,
            time: Self::BASE.time + Self::PER_NOTE.time * count as u32,
        }
    }

    fn out_of_memory(self) -> ScriptError {
        over_budget(format!("it needs more than its {} MiB of memory; keep less", self.bytes >> 20))
    }
}

fn over_budget(cause: String) -> ScriptError {
    ScriptError::new(ErrorCode::OverBudget, cause)
}

/// Shared by a script's thread and the one that waits for it.
struct Control {
    budget: Budget,
    must_stop: AtomicBool,
    is_parked: AtomicBool,
}

thread_local! {
    static CONTROL: OnceCell<Arc<Control>> = const { OnceCell::new() };
}

/// Runs `work`, unless it goes over the budget or `is_cancelled` says so. It may also fail by unwinding with a
/// [`ScriptError`].
pub(crate) fn within<T: Send + 'static>(
    budget: Budget,
    is_cancelled: &mut dyn FnMut() -> bool,
    work: impl FnOnce() -> Result<T, ScriptError> + Send + 'static,
) -> Result<T, ScriptError> {
    let control = Arc::new(Control { budget, must_stop: false.into(), is_parked: false.into() });
    let shared = Arc::clone(&control);
    let (running, has_ended) = mpsc::channel::<()>();
    let run = move || {
        let _running = running;
        CONTROL.with(|control| drop(control.set(shared)));
        allocator::start_counting(budget.bytes * HARD_LIMIT, park_for_ever);
        work()
    };
    let thread = thread::Builder::new().stack_size(budget.bytes * STACK_PER_BYTE).spawn(run);
    let thread = thread
        .map_err(|cause| ScriptError::failure(format!("it got no thread ({cause}); close some programs")))?;

    let deadline = Instant::now() + budget.time;
    let mut interruption = None;
    while has_ended.recv_timeout(POLL_PERIOD) == Err(RecvTimeoutError::Timeout) {
        if control.is_parked.load(Relaxed) {
            return Err(interruption.unwrap_or(budget.out_of_memory()));
        }
        interruption = interruption.or_else(|| {
            let too_slow =
                || over_budget(format!("it ran for more than {} s; do less", budget.time.as_secs()));
            let cancelled =
                is_cancelled().then(|| ScriptError::new(ErrorCode::Cancelled, "it was cancelled"));
            cancelled.or_else(|| (Instant::now() > deadline).then(too_slow))
        });
        control.must_stop.store(interruption.is_some(), Relaxed);
    }
    let outcome = thread.join().unwrap_or_else(|payload| {
        Err(payload.downcast().map_or(ScriptError::failure("Rhai hit a fault in it"), |error| *error))
    });
    interruption.map_or(outcome, Err)
}

/// Why the script on this thread must stop, now that it has done so many `operations` and wants `more_bytes`.
pub(crate) fn exceeded(operations: u64, more_bytes: usize) -> Option<ScriptError> {
    CONTROL.with(|control| {
        let Control { budget, must_stop, .. } = &**control.get()?;
        if allocator::bytes_held().saturating_add_unsigned(more_bytes) > budget.bytes as isize {
            Some(budget.out_of_memory())
        } else if operations > budget.operations || must_stop.load(Relaxed) {
            let most = budget.operations;
            Some(over_budget(format!(
                "it needs more than its {most} operations; look for a loop that never ends"
            )))
        } else {
            None
        }
    })
}

/// The last resort, for the few steps of Rhai that offer no hook for a guard, which `docs/reference/kernels.md`
/// lists. A thread cannot be ended from outside, and letting it go on would take all of the computer's memory.
#[cold]
fn park_for_ever() -> ! {
    CONTROL.with(|control| control.get().into_iter().for_each(|it| it.is_parked.store(true, Relaxed)));
    loop {
        thread::park();
    }
}
