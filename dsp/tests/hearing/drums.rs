//! Synthesised beatbox, through the drum engine.

use humroll_dsp::synth::{Stroke, beatbox, groove};
use humroll_dsp::{Drum, Hit, HitDetector, SampleRate, Seconds, assign_rows};

const RATE: SampleRate = SampleRate(44_100);
const ROWS: [Option<Drum>; 4] =
    [Some(Drum::Kick), Some(Drum::Snare), Some(Drum::ClosedHat), Some(Drum::OpenHat)];

fn hits_in(samples: &[f32], rate: SampleRate) -> Vec<Hit> {
    let mut detector = HitDetector::new(rate);
    detector.push(samples);
    detector.finish()
}

fn assert_heard(strokes: &[Stroke], rate: SampleRate) {
    let hits = hits_in(&beatbox(strokes, rate), rate);
    let drums: Vec<_> = assign_rows(&hits, &ROWS, &[], &[]).iter().map(|it| ROWS[it.row]).collect();
    assert_eq!(drums, strokes.iter().map(|stroke| stroke.drum).collect::<Vec<_>>(), "at {rate:?}");
    for (hit, stroke) in hits.iter().zip(strokes) {
        assert!((hit.onset - stroke.onset).0.abs() <= 0.004, "{hit:?} for {stroke:?} at {rate:?}");
    }
}

#[test]
fn each_hit_has_its_drum_and_is_placed_within_four_milliseconds_at_any_rate() {
    for rate in [16_000, 22_050, 44_100, 48_000, 96_000] {
        assert_heard(&groove("k.c.s.c.k.k.s.o.k.c.s.c.k.k.s.o.", 97.0, Seconds(0.3)), SampleRate(rate));
    }
}

#[test]
fn sixteenths_at_174_bpm_stay_apart() {
    assert_heard(&groove("kcccsccckckcsccckkccsscckcccsccc", 174.0, Seconds(0.0)), RATE);
}
