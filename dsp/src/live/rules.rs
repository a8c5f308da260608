//! Starts a note where the pitch holds still, and ends it where the voice fades or moves on.

use super::history::{History, STEP};
use super::period::PeriodFinder;
use super::{BEND_RANGE, LiveEvent, LiveSettings};
use crate::Seconds;

const VOICED_APERIODICITY: f32 = 0.15;
const QUIETEST_DB: f32 = -55.0;
/// A note ends this far below its loudest.
const FADE_DB: f32 = 9.0;
/// In semitones: how far a pitch may move and still hold, and how far it must be from a note to be another.
const HOLDING: f32 = 0.3;
const LEAVING: f32 = 0.75;

#[derive(Clone)]
pub(super) struct Rules {
    finder: PeriodFinder,
    held_pitch: f32,
    held_frames: u32,
    loudest_db: f32,
    /// The note, and the pitch at which it was sung.
    sounding: Option<(u8, f32)>,
    bend: f32,
}

impl Rules {
    pub(super) fn new() -> Self {
        Self {
            finder: PeriodFinder::new(),
            held_pitch: 0.0,
            held_frames: 0,
            loudest_db: QUIETEST_DB,
            sounding: None,
            bend: 0.0,
        }
    }

    /// To be called at every second step.
    pub(super) fn frame(
        &mut self,
        history: &History,
        now: Seconds,
        settings: LiveSettings,
        emit: &mut impl FnMut(LiveEvent),
    ) {
        let [short, long] = self.finder.measure(history);
        let power = history.wideband[..320].iter().map(|sample| sample * sample).sum::<f32>() / 320.0;
        let level_db = 10.0 * power.log10();
        self.loudest_db = (self.loudest_db - 0.1).max(level_db);
        let is_loud = level_db > QUIETEST_DB.max(self.loudest_db - FADE_DB);
        if !is_loud || long.aperiodicity > VOICED_APERIODICITY || short.margin == 0.0 {
            self.held_frames = 0;
            return self.release(emit);
        }
        if (short.pitch.0 - self.held_pitch).abs() > HOLDING {
            self.held_pitch = short.pitch.0;
            self.held_frames = 0;
        }
        self.held_frames += 1;
        let is_held = self.held_frames as f32 >= 1.0 + 4.0 * settings.steadiness;
        let distance = |note: &u8| (f32::from(*note) - short.pitch.0).abs();
        let allowed = (0..128).filter(|&note| settings.key.is_none_or(|key| key.contains(note)));
        let Some(pitch) = allowed.min_by(|a, b| distance(a).total_cmp(&distance(b))) else { return };
        if is_held
            && self
                .sounding
                .is_none_or(|(note, sung)| note != pitch && (sung - short.pitch.0).abs() > LEAVING)
        {
            self.release(emit);
            self.sounding = Some((pitch, short.pitch.0));
            let velocity = (0.85 * 10.0_f32.powf((level_db - self.loudest_db) / 40.0)).min(1.0);
            emit(LiveEvent::NoteOn { pitch, velocity, onset: now - STEP * f64::from(2 * self.held_frames) });
        }
        if let Some((note, _)) = self.sounding {
            let bend = (long.pitch.0 - f32::from(note)).clamp(-BEND_RANGE, BEND_RANGE);
            self.bend_to(if settings.bend { bend } else { 0.0 }, emit);
        }
    }

    pub(super) fn release(&mut self, emit: &mut impl FnMut(LiveEvent)) {
        if let Some((pitch, _)) = self.sounding.take() {
            emit(LiveEvent::NoteOff { pitch });
        }
        self.bend_to(0.0, emit);
    }

    fn bend_to(&mut self, semitones: f32, emit: &mut impl FnMut(LiveEvent)) {
        if std::mem::replace(&mut self.bend, semitones) != semitones {
            emit(LiveEvent::Bend { semitones });
        }
    }
}
