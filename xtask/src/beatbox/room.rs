//! All that happens between a beatboxer's mouth and the file: other sounds, a room and a microphone.

use humroll_dsp::synth::{Stroke, beatbox};
use humroll_dsp::{Drum, Seconds};

use super::biquad::Biquad;
use super::kit::{Kit, hiss};
use super::take::{RATE, Take, amplitude};
use crate::effects::{Hall, convolve, energy, gain, ride_gain};
use crate::rng::SeededRng;

/// Long enough for every room.
const RESPONSE: Seconds = Seconds(0.7);

/// A way of being recorded, which is the same for all of one performer's takes.
#[derive(Clone, Default)]
pub(crate) struct Room {
    /// The impulse response of the room and the microphone, if they colour the sound.
    response: Option<Vec<f32>>,
    /// Beside the usual hit.
    noise_db: Option<f32>,
    /// The seed of an automatic gain control's settings.
    gain_control: Option<u64>,
}

impl Room {
    pub(crate) fn random(rng: &mut SeededRng) -> Self {
        let hall = rng.chance(0.55).then(|| Hall {
            decay: Seconds(rng.uniform(0.15, 0.65).into()),
            level_db: rng.uniform(-24.0, -4.0),
            pre_delay: Seconds(rng.uniform(0.002, 0.015).into()),
            damping: rng.up_to(0.8),
        });
        let colour = rng.uniform(1.0, 5.0);
        let peak =
            |_| Biquad::peak(rng.log_uniform(80.0, 14e3), rng.log_uniform(0.3, 2.0), rng.normal(colour));
        let mut filters: Vec<Biquad> = (0..5).map(peak).collect();
        if rng.chance(0.4) {
            filters.push(Biquad::high_pass(rng.log_uniform(50.0, 250.0), 0.7));
        }
        // The laptop of the corpus has little bass, which other microphones have.
        if rng.chance(0.3) {
            filters.push(Biquad::peak(rng.uniform(50.0, 120.0), 0.5, rng.uniform(3.0, 15.0)));
        }
        if rng.chance(0.3) {
            filters.extend(Biquad::band_limit(*rng.pick(&[3.8e3, 7e3, 7.7e3, 7.7e3, 10.5e3, 12e3, 14e3])));
        }
        Self {
            response: Some(response(hall, &filters, rng)),
            noise_db: rng.chance(0.6).then(|| rng.uniform(-55.0, -22.0)),
            gain_control: rng.chance(0.25).then(|| rng.uniform(0.0, 1e6) as u64),
        }
    }

    /// A model of a phone at arm's length in a living room: no bass, a peak, a band limit and gain control.
    pub(crate) fn phone() -> Self {
        let hall = Hall { decay: Seconds(0.4), level_db: -10.0, pre_delay: Seconds(0.008), damping: 0.3 };
        let colour = [Biquad::high_pass(180.0, 0.7), Biquad::peak(4500.0, 0.8, 6.0)];
        let filters: Vec<Biquad> = colour.into_iter().chain(Biquad::band_limit(12e3)).collect();
        let response = response(Some(hall), &filters, &mut SeededRng::new(0));
        Self { response: Some(response), noise_db: Some(-35.0), gain_control: Some(1) }
    }

    /// `usual` is the amplitude of the performer's usual hit.
    pub(crate) fn record(&self, mut take: Take, usual: f32, rng: &mut SeededRng) -> Take {
        if let Some(noise_db) = self.noise_db {
            add_noise(&mut take.samples, usual * gain(noise_db), rng);
        }
        if let Some(response) = &self.response {
            convolve(&mut take.samples, response);
        }
        if let Some(seed) = self.gain_control {
            // Quiet hits reach its threshold, and the rests lie below.
            let scale = 0.7 / usual;
            take.samples.iter_mut().for_each(|sample| *sample *= scale);
            ride_gain(&mut take.samples, RATE.0 as f32, &mut SeededRng::new(seed));
            take.samples.iter_mut().for_each(|sample| *sample /= scale);
        }
        take
    }
}

fn response(hall: Option<Hall>, filters: &[Biquad], rng: &mut SeededRng) -> Vec<f32> {
    let mut response = vec![0.0; RATE.samples(RESPONSE).0 as usize];
    response[0] = 1.0;
    if let Some(hall) = hall {
        hall.apply(&mut response, RATE, rng);
    }
    filters.iter().for_each(|filter| filter.apply(&mut response));
    response
}

/// Steady noise, from white to a rumble.
pub(crate) fn add_noise(samples: &mut [f32], amplitude: f32, rng: &mut SeededRng) {
    let pole = 1.0 - rng.log_uniform(0.005, 1.0);
    let scale = amplitude * (1.0 - pole * pole).sqrt();
    let mut noise = 0.0;
    for sample in samples {
        noise = pole * noise + scale * rng.noise();
        *sample += noise;
    }
}

/// Plays `music` in a loop through a small loudspeaker, so that its loud moments have this `level`.
pub(crate) fn add_music(take: &mut Take, music: &[f32], level: f32, rng: &mut SeededRng) {
    const BLOCK: usize = RATE.0 as usize / 50;
    let mut music = music.to_vec();
    through_a_speaker(&mut music, rng);
    let mut energies: Vec<f32> = music.chunks(BLOCK).map(energy).collect();
    energies.sort_by(f32::total_cmp);
    let loud = (energies[energies.len() * 49 / 50] / BLOCK as f32).sqrt();
    let played = music.iter().cycle().skip(rng.uniform(0.0, music.len() as f32) as usize);
    take.samples.iter_mut().zip(played).for_each(|(sum, sample)| *sum += sample * level / loud.max(1e-9));
}

/// A metronome with humroll's click, which has this `level`.
pub(crate) fn add_metronome(take: &mut Take, level: f32, rng: &mut SeededRng) {
    let beat = (RATE.0 as f32 * rng.uniform(0.34, 0.85)) as usize;
    let colour = rng.normal(0.15).exp();
    let [downbeat, other] = [(3600.0, 1.3), (2400.0, 1.0)].map(|(hertz, accent)| {
        let mut click = hiss(Biquad::band_pass(colour * hertz, 1.7), accent, 0.007, rng);
        in_the_distance(&mut click, rng);
        click
    });
    let scale = level / amplitude(&other);
    let first = rng.uniform(0.0, beat as f32) as usize;
    for (count, start) in (first..take.samples.len()).step_by(beat).enumerate() {
        let click = if count % 4 == 0 { &downbeat } else { &other };
        take.samples[start..].iter_mut().zip(click).for_each(|(sum, sample)| *sum += scale * sample);
    }
}

/// A drum of `kit` after each hit, as a live trigger would play it. The loudest drum has this `level`.
pub(crate) fn add_echoes(take: &mut Take, kit: &Kit, level: f32, rng: &mut SeededRng) {
    let delay = Seconds(rng.uniform(0.035, 0.19).into());
    let speaker = rng.uniform(0.0, 1e6) as u64;
    let drums = Drum::ALL.map(|drum| {
        let mut stroke = kit.stroke(drum).to_vec();
        through_a_speaker(&mut stroke, &mut SeededRng::new(speaker));
        stroke
    });
    let scale = level / drums.iter().map(|drum| amplitude(drum)).fold(0.0, f32::max);
    for label in &take.labels {
        let start = take.index(label.onset + delay);
        let drum = if rng.chance(0.7) { &drums[label.drum as usize] } else { rng.pick(&drums) };
        take.samples[start..].iter_mut().zip(drum).for_each(|(sum, sample)| *sum += scale * sample);
    }
}

/// From a small loudspeaker across the room.
pub(crate) fn through_a_speaker(samples: &mut [f32], rng: &mut SeededRng) {
    Biquad::high_pass(rng.log_uniform(50.0, 400.0), 0.7).apply(samples);
    in_the_distance(samples, rng);
}

fn in_the_distance(samples: &mut [f32], rng: &mut SeededRng) {
    let decay = Seconds(rng.uniform(0.2, 0.6).into());
    Hall { decay, level_db: rng.uniform(-14.0, 2.0), pre_delay: Seconds(0.005), damping: 0.3 }
        .apply(samples, RATE, rng);
}

/// Breaths of up to this `level`, in the rests that have room for one.
pub(crate) fn add_breaths(take: &mut Take, level: f32, rng: &mut SeededRng) {
    const AFTER_HIT: Seconds = Seconds(0.15);
    const BREATH: Seconds = Seconds(0.22);
    let breath = beatbox(&[Stroke::breath(Seconds(0.0))], RATE);
    let loudest = breath.chunks(RATE.0 as usize / 20).map(amplitude).fold(0.0, f32::max);
    for pair in take.labels.clone().windows(2) {
        let spare = pair[1].onset - pair[0].onset - AFTER_HIT - BREATH;
        if spare > Seconds(0.0) && rng.chance(0.6) {
            let start = take.index(pair[0].onset + AFTER_HIT + spare * f64::from(rng.uniform(0.0, 1.0)));
            let end = take.index(pair[1].onset);
            let mut coloured = breath.clone();
            Biquad::peak(rng.log_uniform(500.0, 7000.0), 1.0, rng.uniform(0.0, 8.0)).apply(&mut coloured);
            let scale = level * gain(rng.uniform(-20.0, 0.0)) / loudest;
            take.samples[start..end]
                .iter_mut()
                .zip(coloured)
                .for_each(|(sum, sample)| *sum += scale * sample);
        }
    }
}
