//! An instrument that a live tracker plays, and whose sound comes back to its microphone.

use std::f64::consts::TAU;

use crate::live::{LiveEvent, LiveTracker};
use crate::{Hertz, Pitch, SampleRate, Seconds};

/// The amplitudes of a mellow sawtooth's harmonics, whose mean square is 1.
const HARMONICS: [f64; 4] = [1.19, 0.59, 0.39, 0.29];
const ATTACK: Seconds = Seconds(0.003);
/// The amplitude at which a released note is dropped.
const INAUDIBLE: f64 = 1e-4;

/// The room is a comb filter for each of these delays, and this much of their sum is heard.
const REFLECTIONS: [Seconds; 4] = [Seconds(0.0297), Seconds(0.0371), Seconds(0.0411), Seconds(0.0437)];
const REFLECTED: f32 = 0.12;

/// The time constant of the voice's level.
const LEVEL_TIME: Seconds = Seconds(0.03);

/// What lies between a tracker's events and its microphone.
#[derive(Clone, Copy, Debug)]
pub struct Speakers {
    /// How far below the voice the instrument is heard, before the room adds to it.
    pub below_db: f32,
    /// From an event to its sound at the microphone.
    pub round_trip: Seconds,
    /// The time in which a released note falls by 60 dB.
    pub release: Seconds,
    /// The same for the room's reverberation.
    pub reverberation: Seconds,
    /// The instrument's transposition.
    pub octaves: i8,
}

struct Oscillator {
    pitch: f32,
    phase: f64,
    gain: f64,
    is_held: bool,
}

impl Speakers {
    /// The events of `tracker`, as it hears `voice` and what its own events play. It is not told to finish.
    ///
    /// Each note is [`Self::below_db`] under the loudest that the voice is while it is held.
    pub fn play(
        &self,
        voice: &[f32],
        rate: SampleRate,
        tracker: &mut LiveTracker,
    ) -> Vec<(Seconds, LiveEvent)> {
        let per_sample = |time: Seconds| 1.0 / (time.0 * f64::from(rate.0));
        let fall = 1e-3_f64.powf(per_sample(self.release));
        let share = 10.0_f64.powf(f64::from(-self.below_db) / 20.0);
        let mut combs = REFLECTIONS.map(|delay| {
            let feedback = 1e-3_f64.powf(delay.0 / self.reverberation.0) as f32;
            (vec![0.0; rate.samples(delay).0 as usize], feedback)
        });
        let mut line = vec![0.0; rate.samples(self.round_trip).0.max(1) as usize];
        let mut events = Vec::new();
        let mut oscillators: Vec<Oscillator> = Vec::new();
        let mut bend = 0.0;
        let mut power = 0.0;
        for (index, &sung) in voice.iter().enumerate() {
            power += per_sample(LEVEL_TIME) * (f64::from(sung).powi(2) - power);
            let mut played = 0.0;
            for oscillator in &mut oscillators {
                oscillator.gain = match oscillator.is_held {
                    true => {
                        oscillator.gain
                            + per_sample(ATTACK) * (share * power.sqrt() - oscillator.gain).max(0.0)
                    }
                    false => oscillator.gain * fall,
                };
                played += oscillator.next(bend + 12.0 * f32::from(self.octaves), rate);
            }
            oscillators.retain(|oscillator| oscillator.is_held || oscillator.gain > INAUDIBLE * share);

            let place = index % line.len();
            let direct = std::mem::replace(&mut line[place], played);
            let reflect = |(comb, feedback): &mut (Vec<f32>, f32)| {
                let place = index % comb.len();
                let reflected = comb[place];
                comb[place] = *feedback * (direct + reflected);
                reflected
            };
            let heard = sung + direct + REFLECTED * combs.iter_mut().map(reflect).sum::<f32>();
            tracker.push(&[heard], &mut |time, event| {
                events.push((time, event));
                match event {
                    LiveEvent::NoteOn { pitch, .. } => {
                        oscillators.push(Oscillator {
                            pitch: pitch.into(),
                            phase: 0.0,
                            gain: 0.0,
                            is_held: true,
                        });
                    }
                    LiveEvent::NoteOff { .. } => oscillators.iter_mut().for_each(|it| it.is_held = false),
                    LiveEvent::Bend { semitones } => bend = semitones,
                }
            });
        }
        events
    }
}

impl Oscillator {
    fn next(&mut self, transposition: f32, rate: SampleRate) -> f32 {
        self.phase += TAU * f64::from(Hertz::from(Pitch(self.pitch + transposition)).0) / f64::from(rate.0);
        let wave: f64 =
            HARMONICS.iter().zip(1_u8..).map(|(level, n)| level * (f64::from(n) * self.phase).sin()).sum();
        (self.gain * wave) as f32
    }
}
