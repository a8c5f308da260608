//! The tracker's use of the heap. This is a program of its own because it replaces the allocator.

use humroll_dsp::{ANALYSIS_RATE, Tracker, synth};

#[test]
fn frames_allocate_only_when_a_list_doubles_and_keep_little() {
    let samples = synth::demo(ANALYSIS_RATE).repeat(8);
    let mut tracker = Tracker::new();
    let heap = allocation_counter::measure(|| samples.chunks(100).for_each(|block| tracker.push(block)));

    let frames = tracker.frame_count();
    assert!(frames > 7000);
    assert!(heap.count_total < 100, "{} allocations", heap.count_total);
    // The samples of one excerpt wait until it is known to be clean.
    const EXCERPT_BYTES: usize = 1 << 20;
    assert!((heap.bytes_current as usize) < 90 * frames + EXCERPT_BYTES, "{} bytes", heap.bytes_current);
}
