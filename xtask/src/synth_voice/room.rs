//! All that happens between the mouth and the file.

use std::cell::RefCell;
use std::f32::consts::{PI, TAU};

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use super::curve::ControlCurve;
use super::filters::BandPass;
use super::recording::{RATE, SAMPLES, STEP};
use crate::effects::{gain, ride_gain};
use crate::rng::SeededRng;

/// Room for the longest reverberation after the recording.
const FFT_SIZE: usize = 110_592;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

pub(super) fn capture(mut samples: Vec<f32>, is_clean: bool, rng: &mut SeededRng) -> Vec<f32> {
    if is_clean {
        let hiss = if rng.chance(0.4) { 0.0 } else { gain(-rng.uniform(35.0, 80.0)) };
        normalise(&mut samples, 0.1);
        return samples.iter().map(|sample| (sample + hiss * rng.noise()).clamp(-1.0, 1.0)).collect();
    }
    normalise(&mut samples, 1.0);
    if rng.chance(0.7) {
        sway(&mut samples, rng);
    }
    if rng.chance(0.15) {
        add_metronome(&mut samples, rng);
    }
    if rng.chance(0.3) {
        add_knocks(&mut samples, rng);
    }
    let mut spectrum = transform(&samples);
    if rng.chance(0.75) {
        let echoes = transform(&reverberation(rng));
        spectrum.iter_mut().zip(echoes).for_each(|(bin, echo)| *bin *= echo);
    }
    if rng.chance(0.92) {
        add_noise(&mut spectrum, rng);
    }
    apply_microphone(&mut spectrum, rng);
    let mut samples = transform_back(spectrum);
    normalise(&mut samples, 1.0);
    if rng.chance(0.15) {
        add_mains(&mut samples, rng);
    }
    if rng.chance(0.1) {
        suppress_noise(&mut samples, rng);
    }
    if rng.chance(0.3) {
        ride_gain(&mut samples, RATE, rng);
    }
    normalise(
        &mut samples,
        if rng.chance(0.06) { rng.uniform(0.3, 0.9) } else { rng.log_uniform(0.01, 0.2) },
    );
    samples.iter().map(|sample| sample.clamp(-1.0, 1.0)).collect()
}

fn normalise(samples: &mut [f32], root_mean_square: f32) {
    let power = samples.iter().map(|sample| sample * sample).sum::<f32>() / SAMPLES as f32;
    let scale = root_mean_square / power.sqrt().max(1e-9);
    samples.iter_mut().for_each(|sample| *sample *= scale);
}

/// Lets three bands swell and shrink on their own, as they do when a head turns or a palate moves.
fn sway(samples: &mut [f32], rng: &mut SeededRng) {
    let deviation = rng.uniform(1.0, 4.5);
    for (low, high) in [(200.0, 700.0), (700.0, 2000.0), (2000.0, 5000.0)] {
        let mut level = ControlCurve::level(0.0);
        level.wander(rng.log_uniform(0.06, 0.4), deviation, rng);
        let mut band = BandPass::default();
        band.tune(rng.log_uniform(low, high), 0.7);
        for (block, &level) in samples.chunks_mut(STEP).zip(&level.0) {
            let boost = gain(level) - 1.0;
            block.iter_mut().for_each(|sample| *sample += boost * band.process(*sample));
        }
    }
}

/// A ringing that starts at once and dies away.
fn strike(samples: &mut [f32], time: f32, decay: f32, mut sound: impl FnMut(f32) -> f32) {
    let struck = samples.iter_mut().skip((time * RATE) as usize).take((7.0 * decay * RATE) as usize);
    for (index, sample) in struck.enumerate() {
        let age = index as f32 / RATE;
        *sample += (-age / decay).exp() * sound(age);
    }
}

fn add_metronome(samples: &mut [f32], rng: &mut SeededRng) {
    let beat = rng.uniform(0.33, 0.9);
    let first = rng.uniform(0.0, 0.5);
    let hertz = rng.log_uniform(600.0, 3000.0);
    let decay = rng.log_uniform(0.002, 0.02);
    let amplitude = gain(rng.uniform(-22.0, 6.0));
    let noisiness = rng.uniform(0.0, 1.0);
    for count in 0..18_u8 {
        let hertz = if count % 4 == 0 { 1.5 * hertz } else { hertz };
        strike(samples, first + beat * f32::from(count), decay, |age| {
            amplitude * ((TAU * hertz * age).sin() + noisiness * rng.noise())
        });
    }
}

/// Lip smacks, taps, and breath on the microphone.
fn add_knocks(samples: &mut [f32], rng: &mut SeededRng) {
    for _ in 0..rng.uniform(1.0, 7.0) as usize {
        let amplitude = gain(rng.uniform(-25.0, 6.0));
        let dullness = 1.0 - rng.log_uniform(0.02, 1.0);
        let time = rng.uniform(0.0, 6.0);
        let mut state = 0.0;
        strike(samples, time, rng.log_uniform(0.002, 0.01 + 0.06 * dullness), |_| {
            state = dullness * state + (1.0 - dullness * dullness).sqrt() * rng.noise();
            amplitude * state
        });
    }
}

/// An impulse response: the direct sound, and a tail of decaying noise.
fn reverberation(rng: &mut SeededRng) -> Vec<f32> {
    let decay = rng.log_uniform(0.02, 0.12);
    let amplitude = gain(rng.uniform(-22.0, 6.0)) * (2.0 / (decay * RATE)).sqrt();
    let mut response = vec![0.0; FFT_SIZE - SAMPLES];
    strike(&mut response, rng.uniform(0.002, 0.015), decay, |_| amplitude * rng.noise());
    response[0] = 1.0;
    response
}

/// Steady noise, from white to darker than brown.
fn add_noise(spectrum: &mut [Complex32], rng: &mut SeededRng) {
    let slope = rng.uniform(0.1, 1.3);
    let corner = rng.log_uniform(20.0, 300.0);
    let shape = smooth_curve(|hertz| (1.0 + hertz / corner).powf(-slope));
    let power = |bins: &mut dyn Iterator<Item = f32>| bins.sum::<f32>();
    let signal = power(&mut spectrum.iter().map(Complex32::norm_sqr));
    let noise = 2.0 * power(&mut shape.iter().map(|it| it * it));
    let amplitude = gain(-rng.uniform(8.0, 55.0)) * (signal / noise).sqrt();
    for (bin, shape) in spectrum.iter_mut().zip(shape) {
        *bin += amplitude * shape * Complex32::new(rng.noise(), rng.noise());
    }
}

/// A microphone's response, and the band that the file keeps.
fn apply_microphone(spectrum: &mut [Complex32], rng: &mut SeededRng) {
    let low_cut = if rng.chance(0.5) { rng.log_uniform(60.0, 350.0) } else { 20.0 };
    let high_cut = if rng.chance(0.35) { rng.uniform(3400.0, 4000.0) } else { rng.uniform(6000.0, 12000.0) };
    let tilt = rng.normal(2.0);
    let peaks = [(); 4].map(|()| (rng.log_uniform(150.0, 6000.0), rng.uniform(0.2, 1.0), rng.normal(4.5)));
    let response = smooth_curve(|hertz| {
        let peak = |&(centre, octaves, height): &(f32, f32, f32)| {
            height * (-((hertz / centre).log2() / octaves).powi(2)).exp()
        };
        let level = tilt * (hertz.max(100.0) / 1000.0).log2() + peaks.iter().map(peak).sum::<f32>();
        gain(level) / (1.0 + (low_cut / hertz).powi(2)) / (1.0 + (hertz / high_cut).powi(40))
    });
    spectrum.iter_mut().zip(response).for_each(|(bin, gain)| *bin *= gain);
}

/// A value for each bin, worked out for one in 16.
fn smooth_curve(at_hertz: impl Fn(f32) -> f32) -> Vec<f32> {
    let run = |first: usize| [at_hertz((first + 8) as f32 * RATE / FFT_SIZE as f32); 16];
    (0..=FFT_SIZE / 2).step_by(16).flat_map(run).collect()
}

fn add_mains(samples: &mut [f32], rng: &mut SeededRng) {
    let hertz = *rng.pick(&[50.0, 60.0]);
    let amplitude = gain(rng.uniform(-38.0, -8.0));
    let slope = rng.uniform(0.5, 3.0);
    // A tenth of a second holds whole periods of either.
    let mut cycle = vec![0.0; RATE as usize / 10];
    for harmonic in (1..12_u8).map(f32::from) {
        let level = amplitude * rng.uniform(0.0, 1.0) * harmonic.powf(-slope);
        let phase = rng.uniform(0.0, TAU);
        for (index, sample) in cycle.iter_mut().enumerate() {
            *sample += level * (phase + TAU * harmonic * hertz * index as f32 / RATE).sin();
        }
    }
    samples.iter_mut().zip(cycle.iter().cycle()).for_each(|(sample, hum)| *sample += hum);
}

/// A phone's noise suppression, which turns down whatever is faint in each short spectrum.
fn suppress_noise(samples: &mut [f32], rng: &mut SeededRng) {
    const SIZE: usize = 512;
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|it| (it.plan_fft_forward(SIZE), it.plan_fft_inverse(SIZE)));
    let taper: [f32; SIZE] = std::array::from_fn(|index| (PI * index as f32 / SIZE as f32).sin());
    let threshold = SIZE as f32 * gain(rng.uniform(-35.0, -12.0)).powi(2);
    let floor = gain(rng.uniform(-30.0, -10.0));
    let memory = rng.uniform(0.0, 0.8);
    let mut spectrum = forward.make_output_vec();
    let mut gains = [floor; SIZE / 2 + 1];
    let heard = samples.to_vec();
    samples.fill(0.0);
    for start in (0..=SAMPLES - SIZE).step_by(SIZE / 2) {
        let mut block: [f32; SIZE] = std::array::from_fn(|index| heard[start + index] * taper[index]);
        forward.process(&mut block, &mut spectrum).expect("the plan made these buffers");
        for (bin, gain) in spectrum.iter_mut().zip(&mut gains) {
            let wanted = (bin.norm_sqr() / (bin.norm_sqr() + threshold)).max(floor);
            *gain = wanted + memory * (*gain - wanted);
            *bin *= *gain / SIZE as f32;
        }
        inverse.process(&mut spectrum, &mut block).expect("the first and last bins stay real");
        samples[start..].iter_mut().zip(block).zip(taper).for_each(|((sum, it), taper)| *sum += it * taper);
    }
}

fn transform(samples: &[f32]) -> Vec<Complex32> {
    let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(FFT_SIZE));
    let mut padded = fft.make_input_vec();
    let mut spectrum = fft.make_output_vec();
    padded[..samples.len()].copy_from_slice(samples);
    fft.process(&mut padded, &mut spectrum).expect("the plan made these buffers");
    spectrum
}

fn transform_back(mut spectrum: Vec<Complex32>) -> Vec<f32> {
    let fft = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(FFT_SIZE));
    spectrum[0] = Complex32::ZERO;
    spectrum[FFT_SIZE / 2] = Complex32::ZERO;
    let mut samples = fft.make_output_vec();
    fft.process(&mut spectrum, &mut samples).expect("the first and last bins are real");
    samples.truncate(SAMPLES);
    samples
}
