//! The canceller, on bursts of noise and a chord through a few reflections.

use std::f32::consts::TAU;

use realfft::num_complex::Complex32;

use super::{EchoCanceller, residual};
use crate::spectrogram::Spectrogram;
use crate::{Resampler, SampleRate, Seconds, synth};

const RATE: SampleRate = SampleRate(16_000);

fn index(rate: SampleRate, seconds: f64) -> usize {
    rate.samples(Seconds(seconds)).0 as usize
}

fn beat(rate: SampleRate, seconds: f64) -> Vec<f32> {
    // Not the seed of the hum's breath, which would then be an echo.
    let mut rng = fastrand::Rng::with_seed(77);
    let sample = |index: usize| {
        let time = index as f32 / RATE.0 as f32;
        let chord: f32 = [220.0, 277.2, 329.6].map(|hertz| (TAU * (hertz * time).fract()).sin()).iter().sum();
        0.3 * (rng.f32() - 0.5) * (-20.0 * (time % 0.3)).exp() + 0.02 * chord
    };
    resampled(&Vec::from_iter((0..index(RATE, seconds)).map(sample)), RATE, rate)
}

fn resampled(samples: &[f32], from: SampleRate, to: SampleRate) -> Vec<f32> {
    let mut resampler = Resampler::new(from, to);
    let mut resampled = Vec::new();
    resampler.push(samples, |block| resampled.extend_from_slice(block));
    resampler.finish(|block| resampled.extend_from_slice(block));
    resampled
}

/// `late` may be negative.
fn in_a_room(played: &[f32], rate: SampleRate, late: f64) -> Vec<f32> {
    let mut heard = vec![0.0; played.len()];
    for (delay, gain) in [(0.0, -0.5), (0.011, 0.2), (0.037, -0.12), (0.073, 0.05)] {
        let source = played.iter().skip(index(rate, -(late + delay)));
        heard.iter_mut().skip(index(rate, late + delay)).zip(source).for_each(|(sum, it)| *sum += gain * it);
    }
    heard
}

/// The demo's hum, over and over.
fn voice(rate: SampleRate, length: usize) -> Vec<f32> {
    synth::demo(rate).into_iter().cycle().take(length).collect()
}

fn cancelled(rate: SampleRate, microphone: &[f32], reference: &[f32], block: usize) -> (Vec<f32>, bool) {
    let mut canceller = EchoCanceller::new(rate);
    let mut cleaned = Vec::new();
    for (microphone, reference) in microphone.chunks(block).zip(reference.chunks(block)) {
        canceller.push(microphone, reference, |done| cleaned.extend_from_slice(done));
    }
    let has_echo = canceller.finish(|done| cleaned.extend_from_slice(done));
    assert_eq!(cleaned.len(), microphone.len());
    (cleaned, has_echo)
}

/// In decibels, under the voice. Whatever the voice loses counts against it.
fn attenuation(rate: SampleRate, echo: &[f32], reference: &[f32]) -> f32 {
    let voice = voice(rate, echo.len());
    let microphone = Vec::from_iter(voice.iter().zip(echo).map(|(voice, echo)| voice + echo));
    let (cleaned, has_echo) = cancelled(rate, &microphone, reference, 1000);
    assert!(has_echo);
    let left: f32 = cleaned.iter().zip(&voice).map(|(cleaned, voice)| (cleaned - voice).powi(2)).sum();
    10.0 * (echo.iter().map(|it| it * it).sum::<f32>() / left).log10()
}

#[test]
fn an_echo_is_cancelled_at_any_rate_and_any_delay() {
    for (rate, late) in [(8_000, 0.0), (16_000, 0.5), (44_100, -0.14), (48_000, 0.5), (96_000, 0.03)] {
        let rate = SampleRate(rate);
        let played = beat(rate, 9.0);
        let decibels = attenuation(rate, &in_a_room(&played, rate, late), &played);
        assert!(decibels > 15.0, "{decibels} dB at {rate:?}, {late} s late");
    }
}

#[test]
fn a_clock_that_drifts_is_followed_from_segment_to_segment() {
    let played = beat(RATE, 45.0);
    for other_clock in [9_999, 10_001] {
        let mut drifted = resampled(&played, SampleRate(10_000), SampleRate(other_clock));
        drifted.resize(played.len(), 0.0);
        let decibels = attenuation(RATE, &in_a_room(&drifted, RATE, 0.02), &played);
        assert!(decibels > 15.0, "{decibels} dB for {other_clock}");
    }
}

#[test]
fn the_echo_is_found_again_after_a_dropout() {
    let played = beat(RATE, 12.0);
    let at = index(RATE, 5.0);
    let stalled = [&played[..at], &[0.0; 333], &played[at..played.len() - 333]].concat();
    let decibels = attenuation(RATE, &in_a_room(&stalled, RATE, 0.02), &played);
    assert!(decibels > 15.0, "{decibels} dB");
}

#[test]
fn speakers_that_are_turned_down_are_still_cancelled() {
    let played = beat(RATE, 12.0);
    let mut echo = in_a_room(&played, RATE, 0.02);
    echo[index(RATE, 5.0)..].iter_mut().for_each(|sample| *sample *= 0.4);
    let decibels = attenuation(RATE, &echo, &played);
    assert!(decibels > 15.0, "{decibels} dB");
}

#[test]
fn a_note_that_is_held_throughout_is_not_taken_for_the_rooms_noise() {
    let played = beat(RATE, 9.0);
    let tone = |index: usize| 0.05 * (TAU * (500.0 * index as f32 / RATE.0 as f32).fract()).sin();
    let heard =
        Vec::from_iter(in_a_room(&played, RATE, 0.02).iter().enumerate().map(|(at, echo)| echo + tone(at)));
    let (cleaned, _) = cancelled(RATE, &heard, &played, 1000);
    let error: f32 = cleaned.iter().enumerate().map(|(at, sample)| (sample - tone(at)).powi(2)).sum();
    assert!(error < 0.05 * (0..heard.len()).map(|at| tone(at).powi(2)).sum::<f32>(), "{error}");
}

#[test]
fn comfort_noise_makes_no_step_where_a_segment_has_more_residual_than_the_last() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut noises = Vec::new();
    let [before, after] = [0.001, 0.01].map(|amplitude| {
        let shape = (64, 200);
        let rest =
            Spectrogram::from_shape_simple_fn(shape, || Complex32::from_polar(amplitude, TAU * rng.f32()));
        let left = residual::suppressed(rest, &Spectrogram::from_elem(shape, Complex32::ONE), &mut noises);
        left.iter().map(|bin| bin.norm_sqr()).sum::<f32>()
    });
    assert!(before > 0.0 && after < 2.0 * before, "{before} and then {after}");
}

#[test]
fn without_an_echo_no_sample_changes() {
    for seconds in [0.0, 0.001, 0.3, 30.0] {
        let played = beat(RATE, seconds);
        let silence = vec![0.0; played.len()];
        let voice = voice(RATE, played.len());
        for (microphone, reference) in [(&voice, &played), (&voice, &silence), (&silence, &played)] {
            assert!(
                cancelled(RATE, microphone, reference, 1000) == (microphone.clone(), false),
                "{seconds} s"
            );
        }
    }
}

#[test]
fn the_result_does_not_depend_on_the_blocks() {
    let played = beat(RATE, 30.0);
    let heard = in_a_room(&played, RATE, 0.02);
    assert!(cancelled(RATE, &heard, &played, 100) == cancelled(RATE, &heard, &played, heard.len()));
}

#[test]
fn the_faintest_the_loudest_and_the_shortest_echo_give_finite_samples() {
    for (gain, seconds) in [(1e-12, 3.0), (1e6, 3.0), (1.0, 0.05), (1.0, 0.25)] {
        let played = beat(RATE, seconds);
        let heard = Vec::from_iter(in_a_room(&played, RATE, 0.0).iter().map(|sample| gain * sample));
        let (cleaned, _) = cancelled(RATE, &heard, &played, 1000);
        assert!(cleaned.iter().all(|sample| sample.is_finite()), "{gain} for {seconds} s");
    }
}
