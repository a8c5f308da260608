//! Sets of sounds, and random grooves played with them.

use std::f32::consts::TAU;

use humroll_dsp::synth::{Stroke, beatbox};
use humroll_dsp::{Drum, Seconds};

use super::biquad::Biquad;
use super::take::{LabelledHit, Performer, RATE, Take, amplitude};
use crate::effects::gain;
use crate::rng::SeededRng;
use crate::synth_music::{SoundFontPlayer, drum_kits};

const SAMPLES_PER_SECOND: f32 = RATE.0 as f32;
/// Each sound starts so many samples before its onset.
const LEAD: usize = 132;
const LONGEST_SOUND: Seconds = Seconds(0.8);

/// Several strokes of each drum.
pub(crate) struct Kit {
    strokes: [Vec<Vec<f32>>; Drum::ALL.len()],
    /// A mouth makes one sound at a time. Drums ring on, and a hat may be struck with another.
    pub(crate) is_mouth: bool,
}

impl Kit {
    /// Cut from a performer's takes.
    pub(crate) fn of(performer: &Performer) -> Self {
        let mut strokes: [Vec<Vec<f32>>; 4] = Default::default();
        for take in performer.drums.iter().chain([&performer.improvisation]) {
            for pair in take.labels.windows(2).filter(|pair| take.index(pair[0].onset) >= LEAD) {
                let ends = [pair[0].onset, pair[1].onset.min(pair[0].onset + LONGEST_SOUND)];
                let [start, end] = ends.map(|time| take.index(time) - LEAD);
                strokes[pair[0].drum as usize].push(take.samples[start..end].to_vec());
            }
        }
        Self { strokes, is_mouth: true }
    }

    /// The beatboxer of the tests.
    pub(crate) fn synthetic_mouth() -> Self {
        let onset = Seconds(f64::from(LEAD as f32 / SAMPLES_PER_SECOND));
        let strokes = |drum: Drum| {
            let row: Vec<Stroke> = (0..8).map(|it| Stroke::new(onset + Seconds(it.into()), drum)).collect();
            beatbox(&row, RATE).chunks(RATE.0 as usize).take(row.len()).map(<[f32]>::to_vec).collect()
        };
        Self { strokes: Drum::ALL.map(strokes), is_mouth: true }
    }

    pub(crate) fn sampled(player: &SoundFontPlayer, rng: &mut SeededRng) -> Self {
        Self::of_drums(drum_kits::strokes(player, rng), rng)
    }

    /// An analogue drum machine.
    pub(crate) fn machine(rng: &mut SeededRng) -> Self {
        let kick = [
            sweep(rng.uniform(40.0, 75.0), rng.uniform(0.3, 5.0), rng.log_uniform(0.03, 0.3), rng),
            hiss(Biquad::band_pass(rng.log_uniform(800.0, 6000.0), 0.7), rng.up_to(0.7), 0.004, rng),
        ];
        let rattle = Biquad::band_pass(rng.log_uniform(1000.0, 5000.0), rng.uniform(0.3, 1.2));
        let snare = [
            sweep(rng.uniform(150.0, 280.0), rng.up_to(1.0), rng.log_uniform(0.01, 0.06), rng),
            hiss(rattle, rng.log_uniform(0.5, 5.0), rng.log_uniform(0.025, 0.1), rng),
        ];
        let metal = Biquad::high_pass(rng.uniform(4500.0, 10_000.0), rng.uniform(0.7, 3.0));
        let sum = |[a, b]: [Vec<f32>; 2]| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let hats = [rng.log_uniform(0.006, 0.03), rng.log_uniform(0.08, 0.3)];
        let [closed, open] = hats.map(|decay| hiss(metal, 1.0, decay, rng));
        Self::of_drums([sum(kick), sum(snare), closed, open], rng)
    }

    /// Balances the sounds as a mix might.
    fn of_drums(sounds: [Vec<f32>; 4], rng: &mut SeededRng) -> Self {
        let hats = rng.uniform(-24.0, -6.0);
        let mut levels = [0.0, rng.uniform(-9.0, 1.0), hats, hats + rng.normal(2.0)].into_iter();
        let strokes = sounds.map(|sound| {
            let scale = 0.2 * gain(levels.next().unwrap_or_default()) / amplitude(&sound);
            vec![[0.0; LEAD].into_iter().chain(sound.iter().map(|it| scale * it)).collect()]
        });
        Self { strokes, is_mouth: false }
    }

    /// One stroke of `drum`.
    pub(super) fn stroke(&self, drum: Drum) -> &[f32] {
        &self.strokes[drum as usize][0]
    }

    /// Random steps at a random tempo, up to sixteenths at 190 BPM, with `count` hits of each drum.
    pub(crate) fn play(&self, count: usize, rng: &mut SeededRng) -> Take {
        let step = rng.log_uniform(0.079, 0.26);
        let rests = rng.uniform(0.0, 0.6);
        let jitter = if self.is_mouth { rng.up_to(0.06) * step } else { 0.0 };
        let mut drums: Vec<(f32, Drum)> =
            Drum::ALL.repeat(count).into_iter().map(|drum| (rng.uniform(0.0, 1.0), drum)).collect();
        drums.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut time = if rng.chance(0.3) { 0.004 } else { rng.uniform(0.01, 1.0) };
        let mut labels = Vec::new();
        for (_, drum) in drums {
            labels.push(LabelledHit { onset: Seconds(time.into()), drum });
            time += step + rng.normal(jitter);
            while rng.chance(rests) {
                time += step;
            }
        }
        let length = (SAMPLES_PER_SECOND * (time + rng.uniform(0.1, 0.8))) as usize;
        let mut take = Take { samples: vec![0.0; length], rate: RATE, labels };
        if self.is_mouth {
            self.speak(&mut take, rng);
        } else {
            self.strike(&mut take, rng);
        }
        take
    }

    /// People clip their sounds in a groove, and close the mouth before the next.
    fn speak(&self, take: &mut Take, rng: &mut SeededRng) {
        let accents = rng.uniform(0.0, 4.0);
        let damping = if rng.chance(0.5) { rng.up_to(14.0) } else { 0.0 };
        let starts: Vec<usize> = take.labels.iter().map(|it| take.index(it.onset) - LEAD).collect();
        for (index, &start) in starts.iter().enumerate() {
            let room = starts.get(index + 1).unwrap_or(&take.samples.len()) - start;
            let stroke = rng.pick(&self.strokes[take.labels[index].drum as usize]);
            let length = stroke.len().min((room as f32 * rng.uniform(0.8, 1.05)) as usize);
            let closing = length as f32 * rng.uniform(0.1, 0.5);
            let mut level = gain(rng.normal(accents));
            for (age, (sum, sample)) in take.samples[start..].iter_mut().zip(&stroke[..length]).enumerate() {
                let opening = (2.0 * age as f32 / LEAD as f32).min(1.0);
                *sum += sample * level * opening * ((length - age) as f32 / closing).min(1.0).powi(2);
                level *= 1.0 - damping / SAMPLES_PER_SECOND;
            }
        }
    }

    /// A hat stops the one before it.
    fn strike(&self, take: &mut Take, rng: &mut SeededRng) {
        const CHOKE: f32 = 200.0;
        let accents = rng.up_to(3.0);
        let doubled = *rng.pick(&[0.0, 0.5, 1.0]);
        let mut voices: [Vec<(usize, Drum)>; 3] = Default::default();
        for label in &take.labels {
            let start = take.index(label.onset) - LEAD;
            voices[(label.drum as usize).min(2)].push((start, label.drum));
            if label.drum < Drum::ClosedHat && rng.chance(doubled) {
                voices[2].push((start, Drum::ClosedHat));
            }
        }
        for voice in voices {
            for (index, &(start, drum)) in voice.iter().enumerate() {
                let stroke = &self.strokes[drum as usize][0];
                let room = voice.get(index + 1).map_or(usize::MAX, |next| next.0 + LEAD - start);
                let length = stroke.len().min(room);
                let level = gain(rng.normal(accents));
                for (age, (sum, sample)) in
                    take.samples[start..].iter_mut().zip(&stroke[..length]).enumerate()
                {
                    *sum += sample * level * ((length - age) as f32 / CHOKE).min(1.0);
                }
            }
        }
    }
}

fn ages() -> impl Iterator<Item = f32> {
    (0..RATE.samples(LONGEST_SOUND).0).map(|index| index as f32 / SAMPLES_PER_SECOND)
}

/// A saturated sine that falls to `hertz` from so many times that above it.
fn sweep(hertz: f32, above: f32, decay: f32, rng: &mut SeededRng) -> Vec<f32> {
    let fall = rng.log_uniform(0.005, 0.04);
    let drive = rng.log_uniform(0.5, 4.0);
    let sample = |age: f32| {
        let cycles = hertz * (age + above * fall * (1.0 - (-age / fall).exp()));
        (drive * (-age / decay).exp() * (TAU * cycles).sin()).tanh() / drive.tanh()
    };
    ages().map(sample).collect()
}

/// Filtered noise that dies away with the time constant `decay`.
pub(super) fn hiss(filter: Biquad, level: f32, decay: f32, rng: &mut SeededRng) -> Vec<f32> {
    const TIME_CONSTANTS: f32 = 20.0;
    let envelope = |age: f32| level * (-(age / decay).min(TIME_CONSTANTS)).exp();
    let mut samples: Vec<f32> = ages().map(|age| envelope(age) * rng.noise()).collect();
    filter.apply(&mut samples);
    samples
}
