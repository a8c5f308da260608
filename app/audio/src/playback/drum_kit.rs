//! The built-in drum kit. Each drum is a sine wave that falls in pitch, and filtered noise.

use std::f32::consts::TAU;

use humroll_dsp::Hertz;
use humroll_score::NoteNumber;

use super::instrument::{Filter, HIGHEST_FREQUENCY, INAUDIBLE, Noise, loudness, smoothing_coefficient};

const MOST_HITS: usize = 24;
/// How quickly a hit falls silent when the next of its drum takes over.
const CHOKE_SECONDS: f32 = 0.004;
/// How quickly a tone reaches its pitch.
const SWEEP_SECONDS: f32 = 0.018;
/// Saturation gives a tone harmonics, by which a laptop's speaker can play a kick.
const DRIVE: f32 = 2.0;
/// A clap is several hands, this far apart.
const BURST_SECONDS: f32 = 0.011;
const BURST_DECAY_SECONDS: f32 = 0.005;
const NOISE_DAMPING: f32 = 0.9;

/// General MIDI's closed, pedal and open hi-hat, which are one instrument and so end each other.
const HATS: [u8; 3] = [42, 44, 46];

/// A level at the start, and the seconds in which it falls by a factor of e.
type Envelope = (f32, f32);
const SILENT: Envelope = (0.0, 1.0);

struct Patch {
    /// The tone falls to this from `sweep` times it.
    pitch: Hertz,
    sweep: f32,
    tone: Envelope,
    /// The middle of the noise's band.
    colour: Hertz,
    noise: Envelope,
    /// How many short bursts of noise come before the last.
    bursts: u8,
}

/// The drum of a note of General MIDI's kit.
fn patch(note: u8) -> Patch {
    let drum = |pitch, sweep, tone, colour, noise| Patch {
        pitch: Hertz(pitch),
        sweep,
        tone,
        colour: Hertz(colour),
        noise,
        bursts: 0,
    };
    let cymbal = |colour, noise| drum(0.0, 1.0, SILENT, colour, noise);
    // Drums of a family differ by this for each note.
    let semitones_above = |lowest: u8| (f32::from(note.abs_diff(lowest)) / 12.0).exp2();
    match note {
        // Kicks.
        35 | 36 => drum(50.0 * semitones_above(35), 4.5, (0.75, 0.085), 2500.0, (0.3, 0.004)),
        // Rim.
        37 => drum(480.0, 1.3, (0.4, 0.011), 1900.0, (0.9, 0.008)),
        // Snares.
        38 | 40 => drum(185.0 * semitones_above(38), 1.6, (0.28, 0.03), 3400.0, (1.4, 0.065)),
        // Clap.
        39 => Patch { bursts: 3, ..cymbal(1300.0, (1.5, 0.05)) },
        // Closed and pedal hat, and the open one.
        42 | 44 => cymbal(9500.0, (0.5, 0.016)),
        46 => cymbal(8500.0, (0.42, 0.14)),
        // Toms.
        41 | 43 | 45 | 47 | 48 | 50 => {
            drum(95.0 * semitones_above(41), 1.7, (0.5, 0.11), 1200.0, (0.25, 0.01))
        }
        // Crashes, china and splash.
        49 | 52 | 55 | 57 => cymbal(6000.0, (0.45, 0.4)),
        // Rides.
        51 | 53 | 59 => drum(3100.0, 1.0, (0.04, 0.2), 7500.0, (0.25, 0.25)),
        // Tambourine, cabasa and shaker.
        54 | 69 | 70 | 82 => Patch { bursts: 1, ..cymbal(6500.0, (0.6, 0.035)) },
        // Bongos, congas and timbales, from high to low.
        60..=66 => drum(210.0 * semitones_above(66).powi(2), 1.25, (0.45, 0.05), 2200.0, (0.25, 0.006)),
        // Anything else is a wood block, whose pitch tells it from its neighbours.
        _ => drum(620.0 * (f32::from(note % 6) / 4.0).exp2(), 1.1, (0.35, 0.03), 3000.0, (0.2, 0.004)),
    }
}

/// One sounding hit.
#[derive(Clone, Copy)]
struct Hit {
    note: u8,
    /// In samples.
    age: u32,
    /// In periods.
    phase: f32,
    /// In periods a sample: now, and at the end of the sweep.
    speed: f32,
    final_speed: f32,
    sweep_step: f32,
    tone_level: f32,
    tone_step: f32,
    noise: Noise,
    filter: Filter,
    noise_level: f32,
    noise_step: f32,
    /// The bursts that are still to come, their level, and the samples between them.
    bursts: u8,
    burst_level: f32,
    burst_period: u32,
    burst_step: f32,
}

impl Hit {
    fn new(note: u8, level: f32, rate: f32) -> Self {
        let Patch { pitch, sweep, tone, colour, noise, bursts } = patch(note);
        let speed_of = |frequency: f32| (frequency / rate).min(HIGHEST_FREQUENCY);
        Self {
            note,
            age: 0,
            phase: 0.0,
            speed: speed_of(pitch.0 * sweep),
            final_speed: speed_of(pitch.0),
            sweep_step: smoothing_coefficient(SWEEP_SECONDS, rate),
            tone_level: tone.0 * level,
            tone_step: smoothing_coefficient(tone.1, rate),
            noise: Noise::seeded(note.into()),
            filter: Filter::new(colour, NOISE_DAMPING, rate),
            noise_level: noise.0 * level,
            noise_step: smoothing_coefficient(noise.1, rate),
            bursts,
            burst_level: noise.0 * level,
            burst_period: ((BURST_SECONDS * rate) as u32).max(1),
            burst_step: smoothing_coefficient(BURST_DECAY_SECONDS, rate),
        }
    }

    fn choke(&mut self, rate: f32) {
        self.bursts = 0;
        self.tone_step = smoothing_coefficient(CHOKE_SECONDS, rate);
        self.noise_step = self.tone_step;
    }

    fn level(&self) -> f32 {
        self.tone_level.max(self.noise_level)
    }

    fn add_to(&mut self, samples: &mut [f32]) {
        for sample in samples {
            *sample += self.tone_level * (DRIVE * (TAU * self.phase).sin()).tanh();
            *sample += self.noise_level * self.filter.process(self.noise.next_sample()).0;

            self.age += 1;
            self.phase = (self.phase + self.speed).fract();
            self.speed += self.sweep_step * (self.final_speed - self.speed);
            self.tone_level -= self.tone_step * self.tone_level;
            self.noise_level -=
                if self.bursts > 0 { self.burst_step } else { self.noise_step } * self.noise_level;
            if self.bursts > 0 && self.age.is_multiple_of(self.burst_period) {
                self.bursts -= 1;
                self.noise_level = self.burst_level;
            }
        }
        // One part can die long before the other, and must not become denormal, which is slow.
        for level in
            [&mut self.tone_level, &mut self.noise_level].into_iter().filter(|level| **level < INAUDIBLE)
        {
            *level = 0.0;
        }
    }
}

/// The hits that are sounding. A hit has no length: it rings until it dies away or is choked.
pub(super) struct DrumKit {
    rate: f32,
    hits: [Option<Hit>; MOST_HITS],
}

impl DrumKit {
    pub(super) fn new(rate: f32) -> Self {
        Self { rate, hits: [None; MOST_HITS] }
    }

    /// With every place in use, the quietest hit gives way.
    pub(super) fn strike(&mut self, note: NoteNumber, velocity: f32, gain: f32) {
        // A silent lane's hit must not choke another's.
        if gain == 0.0 {
            return;
        }
        let note = note.get();
        let is_same_drum = |other: u8| other == note || (HATS.contains(&other) && HATS.contains(&note));
        // Hats that are struck together both sound, whichever comes first.
        for hit in self.hits.iter_mut().flatten().filter(|hit| is_same_drum(hit.note) && hit.age > 0) {
            hit.choke(self.rate);
        }
        let level = |place: &Option<Hit>| place.as_ref().map_or(0.0, Hit::level);
        if let Some(quietest) = self.hits.iter_mut().min_by(|a, b| level(a).total_cmp(&level(b))) {
            *quietest = Some(Hit::new(note, gain * loudness(velocity), self.rate));
        }
    }

    pub(super) fn add_to(&mut self, samples: &mut [f32]) {
        for place in &mut self.hits {
            place.iter_mut().for_each(|hit| hit.add_to(samples));
            place.take_if(|hit| hit.level() == 0.0);
        }
    }
}
