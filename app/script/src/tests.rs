//! The one test of this program, since it counts the threads and the memory of the whole process.

use std::{
    alloc::{GlobalAlloc, Layout},
    sync::atomic::{AtomicIsize, Ordering::Relaxed},
    time::Duration,
};

use crate::{MeteredAllocator, RunInput, Script, budget::Budget};

static BYTES_IN_USE: AtomicIsize = AtomicIsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each method hands its arguments on as they are.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES_IN_USE.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promises are those that this needs.
        unsafe { MeteredAllocator.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES_IN_USE.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: as above.
        unsafe { MeteredAllocator.dealloc(block, layout) }
    }
}

/// Only Linux lists them, and it may list one for a moment after it has been joined.
fn thread_count() -> usize {
    std::thread::sleep(Duration::from_millis(50));
    std::fs::read_dir("/proc/self/task").map_or(0, Iterator::count)
}

#[test]
fn a_hundred_runaway_scripts_of_each_kind_leave_no_thread_and_no_memory() {
    const TEXT: &str = "let s = \"\"; s.pad(200000, \"x \");";
    const SHARED: &str = "let a = []; a.pad(5000, s);";
    let usual = Budget { operations: 10_000, bytes: 1 << 20, time: Duration::from_secs(60) };
    let brief = Budget { operations: u64::MAX, time: Duration::ZERO, ..usual };
    let mut cases = vec![
        ("loop {}".to_owned(), usual, "operations"),
        (format!("{TEXT} loop {{ s.to_upper(); }}"), brief, "ran for more than"),
        ("this.run(params)".to_owned(), usual, "too deeply"),
        (format!("{TEXT} loop {{ s += s; }}"), usual, "memory"),
        (format!("{TEXT} {SHARED} throw a;"), usual, "[\"x x "),
    ];
    let huge_steps = [
        "a.to_string()",
        "print(a)",
        "debug([[a]])",
        "`${a}`",
        "\"\" + a",
        "s += #{ a: a }",
        "#{ a: a }.to_json()",
        "a.sort()",
        "s.split(\"\")",
        "s.split()",
        "s.split_rev(' ', 90000)",
        "s.to_chars()",
        "s.replace(\" \", \"1,\"); parse_json(`{\"a\": [${s}]}`)",
        "s.replace(\"x\", a[0])",
        "a.pad(9000000000, s)",
    ];
    cases.extend(huge_steps.map(|step| (format!("{TEXT} {SHARED} let b = {{ {step} }};"), usual, "memory")));

    for (body, budget, cause) in cases {
        let source =
            format!("fn kernel() {{ #{{ id: \"a.b@1\", grants: [] }} }} fn run(params) {{ {body} }}");
        let script = Script::compile(&source).unwrap();
        let run = || {
            let error = script.run_within(budget, RunInput::default(), &mut || false).unwrap_err();
            assert!(error.cause.contains(cause), "{body}: {error:?}");
        };
        // The first run builds what all later ones share.
        run();
        let before = (thread_count(), BYTES_IN_USE.load(Relaxed));
        (0..100).for_each(|_| run());
        assert_eq!((thread_count(), BYTES_IN_USE.load(Relaxed)), before, "{body}");
    }
}
