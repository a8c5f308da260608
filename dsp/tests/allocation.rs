//! The trackers' use of the heap. This is a program of its own because it replaces the allocator.

use humroll_dsp::live::{LiveEvent, LiveSettings, LiveTracker, PitchClasses};
use humroll_dsp::{ANALYSIS_RATE, SampleRate, Tracker, synth};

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

#[test]
fn the_live_tracker_allocates_nothing_once_it_is_made() {
    let rate = SampleRate(44_100);
    let samples = synth::demo(rate);
    let mut tracker = LiveTracker::new(rate, LiveSettings::default());
    let mut notes = 0;
    let mut count = |_, event| notes += usize::from(matches!(event, LiveEvent::NoteOn { .. }));
    let heap = allocation_counter::measure(|| {
        for key in [None, PitchClasses::of([9, 11, 0, 2, 4, 5, 7])] {
            tracker.set(LiveSettings { steadiness: 0.7, key, bend: true });
            samples.chunks(100).for_each(|block| tracker.push(block, &mut count));
            tracker.finish(&mut count);
        }
    });
    assert_eq!(notes, 2 * synth::demo_tones().len());
    assert_eq!(heap.count_total, 0);
}
