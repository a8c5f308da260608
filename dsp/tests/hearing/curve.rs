//! The pitch curve.

use humroll_dsp::{ANALYSIS_RATE, FRAME_PERIOD, Frame, Hertz, Pitch, Seconds, Tracker, synth};

use crate::voice::{AAH, HUM, SINE, analyse, mix, noise, notes, silence, steady, voice};

/// The largest error in cents, away from the ends. An unvoiced frame counts as infinitely wrong.
fn worst_cents(samples: &[f32], pitch_at: impl Fn(f64) -> f64) -> f64 {
    let analysis = analyse(samples);
    let error = |index: usize| match analysis.frames()[index].pitch {
        Some(pitch) => 100.0 * (f64::from(pitch.0) - pitch_at(FRAME_PERIOD.0 * index as f64)).abs(),
        None => f64::INFINITY,
    };
    (5..analysis.frames().len() - 5).map(error).fold(0.0, f64::max)
}

#[test]
fn steady_tones_are_within_five_cents_from_55_to_3000_hertz() {
    let [lowest, highest] = [55.0, 3000.0].map(|hertz| f64::from(Pitch::from(Hertz(hertz)).0));
    for harmonics in [SINE, HUM, AAH] {
        for step in 0..=200 {
            let pitch = lowest + (highest - lowest) * f64::from(step) / 200.0;
            let cents = worst_cents(&steady(0.25, harmonics, pitch), |_| pitch);
            assert!(cents < 5.0, "{pitch:.2} with {} harmonics is {cents:.1} cents out", harmonics.len());
        }
    }
}

#[test]
fn frames_are_centred_on_their_time_at_any_pitch() {
    // At 12 semitones a second, 5 cents are 4 ms.
    for start in [40.0, 60.0, 85.0] {
        let glide = |time| start + 12.0 * time;
        let cents = worst_cents(&voice(1.0, HUM, |time| (glide(time), 1.0)), glide);
        assert!(cents < 5.0, "{cents:.1} cents out from {start}");
    }
}

#[test]
fn noise_ten_decibels_below_the_voice_does_not_move_the_curve() {
    let noisy = mix(&steady(1.0, HUM, 50.0), &noise(1.0, 0.068, 0.0));
    assert!(worst_cents(&noisy, |_| 50.0) < 20.0);
}

#[test]
fn block_size_changes_nothing() {
    let demo = synth::demo(ANALYSIS_RATE);
    let samples = mix(&demo, &noise(11.0, 0.02, 0.9));
    let whole = analyse(&samples);
    for size in [1, 7, 160, 641, 4096] {
        let mut tracker = Tracker::new();
        samples.chunks(size).for_each(|block| tracker.push(block));
        assert!(tracker.finish() == whole, "blocks of {size}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let samples = mix(&synth::demo(ANALYSIS_RATE).repeat(5), &noise(60.0, 0.02, 0.9));
    let on_threads = |count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| (analyse(&samples), notes(&samples)))
    };
    let alone = on_threads(1);
    assert_eq!(alone.1.len(), 5 * synth::demo_tones().len());
    assert!(on_threads(2) == alone && on_threads(7) == alone);
}

#[test]
fn the_live_curve_keeps_up_and_settles_on_the_final_one() {
    let samples = synth::demo(ANALYSIS_RATE);
    let mut tracker = Tracker::new();
    let mut live = Vec::<Frame>::new();
    for block in samples.chunks(256) {
        tracker.push(block);
        live.truncate(live.len().saturating_sub(50));
        live.extend(tracker.frames_since(live.len()));
        assert_eq!(live.len(), tracker.frame_count());
    }
    assert_eq!(tracker.frames_since(usize::MAX).count(), 0);

    let analysis = tracker.finish();
    assert!(analysis.frames().len() - live.len() <= 2);
    assert_eq!(live, analysis.frames()[..live.len()]);
}

#[test]
fn peaks_draw_the_waveform() {
    let analysis = analyse(&[silence(0.5), steady(0.5, SINE, 69.0)].concat());
    assert!(analysis.frames()[..50].iter().all(|frame| frame.peak < 1e-6));
    assert!(analysis.frames()[53..98].iter().all(|frame| (frame.peak - 0.15).abs() < 0.005));
}

#[test]
fn silence_has_a_length_but_no_pitch_and_no_notes() {
    for (count, frames) in [(0, 0), (1, 1), (160, 1), (161, 2), (16_000, 100)] {
        let analysis = analyse(&vec![0.0; count]);
        assert_eq!(analysis.duration(), Seconds(count as f64 / 16_000.0));
        assert_eq!(analysis.frames().len(), frames);
        assert!(analysis.frames().iter().all(|frame| frame.pitch.is_none()));
        assert_eq!(analysis.notes(), []);
    }
    assert_eq!(notes(&vec![0.5; 16_000]), []);
}
