//! Decides, from each prediction, whether a note starts or ends.

use super::bend::Wheel;
use super::gate::NoiseGate;
use super::history::STEP;
use super::network::Prediction;
use super::repertoire::Repertoire;
use super::spill::{self, HoldGuard, TailGuard};
use super::thresholds::{Thresholds, reaches};
use super::tuning::Tuning;
use super::{LiveEvent, LiveSettings, subharmonic};
use crate::{Pitch, Seconds};

/// While the level rises by more than this in 10 ms, neither a note's pitch nor its velocity can be told.
const STEEPEST_ATTACK_DB: f32 = 5.0;

/// However long a note has waited, its pitch needs this probability.
const LEAST_PITCH_PROBABILITY: f32 = 0.3;

/// A note ends when a rest has had this probability for this long.
const SURE_REST: f32 = 0.7;
const REST_TIME: Seconds = Seconds(0.02);

/// A voice that has surely been singing for this long gets a note, though no onset was heard.
const SURE_SINGING: f32 = 0.85;
const SINGING_TIME: Seconds = Seconds(0.15);

/// A voice that has been this many semitones from its note for this long gets another, though no onset was heard.
const ASTRAY: f32 = 0.9;
const ASTRAY_TIME: Seconds = Seconds(0.2);

/// The probability that the pitch of either needs.
const SURE_PITCH: f32 = 0.6;

/// A note that is still this young is corrected sooner, and for less, but only to a pitch that is this sure.
const YOUNG: Seconds = Seconds(0.14);
const YOUNG_ASTRAY: f32 = 0.75;
const YOUNG_ASTRAY_TIME: Seconds = Seconds(0.03);
const SURE_CORRECTION: f32 = 0.9;

/// The aperiodicity below which a frame's pitch moves the wheel, and counts towards its note's.
const PITCHED: f32 = 0.15;
/// The time from the onset after which it counts, and the least for which it must, for the note to be learnt from.
const SETTLING_TIME: Seconds = Seconds(0.07);
const LEAST_SETTLED_STEPS: f32 = 8.0;

/// A note as loud as the singer's usual has FL Studio's default velocity.
const USUAL_VELOCITY: f32 = 0.78;
const LEAST_VELOCITY: f32 = 0.15;
/// Amplitude goes as the square of velocity, which is the General MIDI curve.
const DECIBELS_PER_DECADE_OF_VELOCITY: f32 = 40.0;
/// The share by which each note moves the usual level.
const USUAL_LEVEL_SMOOTHING: f32 = 0.15;

#[derive(Clone)]
struct SoundingNote {
    number: u8,
    /// The pitch at which the wheel is centred.
    unbent: Pitch,
    guard: HoldGuard,
    /// For how long the voice has been far from `unbent`.
    astray: Seconds,
    /// Of the pitches since it settled.
    pitch_sum: f32,
    settled_steps: f32,
}

/// A note that is ready to start.
struct Start {
    sung: Pitch,
    onset: Seconds,
}

/// Turns predictions into events.
#[derive(Clone)]
pub struct Decoder {
    fitted: Thresholds,
    /// As the control for steadiness has moved them.
    thresholds: Thresholds,
    bends: bool,
    repertoire: Repertoire,
    tuning: Tuning,
    gate: NoiseGate,
    tails: TailGuard,
    wheel: Wheel,
    sounding: Option<SoundingNote>,
    last_onset: Seconds,
    last_number: Option<u8>,
    usual_db: Option<f32>,
    /// The levels of the last two steps, the older first.
    recent_db: [f32; 2],
    /// For how long a rest has been sure, and singing that has no note.
    resting: Seconds,
    singing: Seconds,
}

impl Decoder {
    /// With no note sounding.
    pub fn new(fitted: Thresholds, settings: LiveSettings) -> Self {
        Self {
            fitted,
            thresholds: fitted.at(settings.steadiness),
            bends: settings.bend,
            repertoire: Repertoire::new(),
            tuning: Tuning::new(settings.key),
            gate: NoiseGate::default(),
            tails: TailGuard::new(),
            wheel: Wheel::default(),
            sounding: None,
            last_onset: Seconds(f64::NEG_INFINITY),
            last_number: None,
            usual_db: None,
            recent_db: [f32::NEG_INFINITY; 2],
            resting: Seconds(0.0),
            singing: Seconds(0.0),
        }
    }

    pub(super) fn set(&mut self, settings: LiveSettings) {
        self.thresholds = self.fitted.at(settings.steadiness);
        self.bends = settings.bend;
        self.tuning.set_key(settings.key);
    }

    /// Takes the prediction that was made `now`.
    pub fn step(&mut self, now: Seconds, prediction: &Prediction, emit: &mut dyn FnMut(LiveEvent)) {
        let prediction = &self.of_voice(prediction);
        self.resting = prolonged(self.resting, prediction.rest >= SURE_REST);
        self.singing =
            prolonged(self.singing, self.sounding.is_none() && 1.0 - prediction.rest >= SURE_SINGING);
        self.gate.step(now, prediction.measured.level_db);
        self.tails.step(now, &prediction.measured);
        if !self.sustain(now, prediction, emit) {
            self.release(now, emit);
        }
        let level_db = prediction.measured.level_db;
        let [before_db, last_db] = self.recent_db;
        self.recent_db = [last_db, level_db];
        if level_db - before_db > STEEPEST_ATTACK_DB {
            return;
        }
        let start = self.at_onset(now, prediction).or_else(|| self.without_onset(now, prediction));
        if let Some(start) = start.filter(|start| self.is_voice(prediction, start.sung)) {
            self.release(now, emit);
            self.start(start, level_db, emit);
        }
    }

    /// Ends the note that is sounding, if any, and centres the wheel.
    pub fn release(&mut self, now: Seconds, emit: &mut dyn FnMut(LiveEvent)) {
        let Some(note) = self.sounding.take() else { return };
        emit(LiveEvent::NoteOff { pitch: note.number });
        let played = f32::from(note.number);
        self.tails.add(now, [Pitch(played), Pitch(played + self.wheel.sent())], &note.guard);
        self.wheel.centre(emit);
        if note.settled_steps >= LEAST_SETTLED_STEPS {
            let sung = Pitch(note.pitch_sum / note.settled_steps);
            self.repertoire.add(sung, &self.thresholds);
            self.tuning.add(sung);
        }
    }

    fn of_voice(&self, prediction: &Prediction) -> Prediction {
        let Some(last) = self.last_number else { return *prediction };
        let last = Pitch(last.into());
        // With a key, the note that is sung and the note that is played may differ.
        let sounding = self.sounding.as_ref().map(|note| [note.unbent, Pitch(last.0 + self.wheel.sent())]);
        let is_sounding = |pitch| sounding.iter().flatten().any(|&own| spill::is_near(pitch, own));
        subharmonic::corrected(prediction, last, |pitch| is_sounding(pitch) || self.tails.has(pitch))
    }

    /// Follows the note that is sounding, and says whether it goes on.
    fn sustain(&mut self, now: Seconds, prediction: &Prediction, emit: &mut dyn FnMut(LiveEvent)) -> bool {
        let Some(note) = &mut self.sounding else { return false };
        let heard = &prediction.measured;
        let playing = Pitch(f32::from(note.number) + self.wheel.sent());
        if note.guard.step(heard, playing) || self.resting >= REST_TIME {
            return false;
        }
        let is_pitched = heard.aperiodicity < PITCHED;
        let centre = prediction.likeliest().mean.0;
        let off = (centre - note.unbent.0).abs();
        let furthest = if now - self.last_onset < YOUNG { YOUNG_ASTRAY } else { ASTRAY };
        note.astray = prolonged(note.astray, is_pitched && off >= furthest);
        if is_pitched && off < 2.0 * ASTRAY && now - self.last_onset > SETTLING_TIME {
            note.pitch_sum += centre;
            note.settled_steps += 1.0;
        }
        if !self.bends {
            self.wheel.centre(emit);
        } else if is_pitched && !note.guard.is_quieter(heard) {
            // If the wheel followed the speakers, they would follow it in turn.
            self.wheel.follow(heard.pitch.0 - note.unbent.0, emit);
        }
        true
    }

    /// A note whose onset has been heard, once its pitch is sure enough. The longer it has waited, the less that is.
    fn at_onset(&self, now: Seconds, prediction: &Prediction) -> Option<Start> {
        let thresholds = &self.thresholds;
        let since_last =
            |interval: f32| prediction.onset_within(now - self.last_onset - Seconds(interval.into()));
        let (probability, age) = since_last(thresholds.least_interval);
        if !reaches(probability, thresholds.onset_odds) {
            return None;
        }
        let estimate = self.repertoire.estimate(prediction, &self.tuning, thresholds);
        let pitch_odds = thresholds.pitch_odds * (-age.0 as f32 / thresholds.patience).exp();
        let is_sure =
            reaches(estimate.probability, pitch_odds) && estimate.probability >= LEAST_PITCH_PROBABILITY;
        let is_new = self.last_number != Some(self.tuning.note(estimate.pitch))
            || reaches(since_last(thresholds.least_repeat_interval).0, thresholds.repeat_odds);
        (is_sure && is_new)
            .then_some(Start { sung: estimate.pitch, onset: (now - age).min(now).max(Seconds(0.0)) })
    }

    /// A note that has faded in, or that a slow glide has reached, or that corrects a wrong one.
    fn without_onset(&self, now: Seconds, prediction: &Prediction) -> Option<Start> {
        let is_young = self.sounding.is_some() && now - self.last_onset < YOUNG;
        let (waited, needed) = match &self.sounding {
            Some(note) if is_young => (note.astray, YOUNG_ASTRAY_TIME),
            Some(note) => (note.astray, ASTRAY_TIME),
            None => (self.singing, SINGING_TIME),
        };
        if waited < needed {
            return None;
        }
        let estimate = self.repertoire.estimate(prediction, &self.tuning, &self.thresholds);
        let is_new =
            self.sounding.as_ref().is_none_or(|note| note.number != self.tuning.note(estimate.pitch));
        let is_sure = estimate.probability >= if is_young { SURE_CORRECTION } else { SURE_PITCH };
        (is_new && is_sure).then_some(Start { sung: estimate.pitch, onset: (now - needed).max(Seconds(0.0)) })
    }

    fn is_voice(&self, prediction: &Prediction, sung: Pitch) -> bool {
        let heard = &prediction.measured;
        let is_held = |note: &SoundingNote| {
            note.guard.explains(heard, sung, Pitch(f32::from(note.number) + self.wheel.sent()))
        };
        self.gate.passes(heard.level_db)
            && !self.tails.explains(heard, sung)
            && !self.sounding.as_ref().is_some_and(is_held)
    }

    fn start(&mut self, Start { sung, onset }: Start, level_db: f32, emit: &mut dyn FnMut(LiveEvent)) {
        let number = self.tuning.note(sung);
        let usual_db = self.usual_db.get_or_insert(level_db);
        let velocity =
            USUAL_VELOCITY * 10.0_f32.powf((level_db - *usual_db) / DECIBELS_PER_DECADE_OF_VELOCITY);
        *usual_db += USUAL_LEVEL_SMOOTHING * (level_db - *usual_db);
        self.last_onset = onset;
        self.last_number = Some(number);
        self.resting = Seconds(0.0);
        self.sounding = Some(SoundingNote {
            number,
            unbent: self.tuning.in_tune(sung),
            guard: HoldGuard::new(level_db),
            astray: Seconds(0.0),
            pitch_sum: 0.0,
            settled_steps: 0.0,
        });
        emit(LiveEvent::NoteOn { pitch: number, velocity: velocity.clamp(LEAST_VELOCITY, 1.0), onset });
    }
}

/// For how long a condition has held, one step later.
fn prolonged(duration: Seconds, holds: bool) -> Seconds {
    if holds { duration + STEP } else { Seconds(0.0) }
}
