//! The one tempo and the one key that every tool gives for a file.
//!
//! A voice has too few and too soft attacks for the spectrum to show its pulse, and is often out of tune, so its notes
//! decide. In a mix the notes are those of one part at best, so its spectrum does.

use std::path::Path;

use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_score::{Auto, Beats, Bpm, Key, TempoSource, Timing};
use humroll_session::{Job, Session};
use humroll_sketch::{Engine, Kit, Lane, Settings, Sketch, Take};
use schemars::JsonSchema;
use serde::Serialize;

use super::spectrum::Spectrum;
use crate::{models::listen_for_chords, report::as_confidence};

/// From this confidence up, a mix has its spectrum's tempo.
const CLEAR_PULSE: f64 = 0.8;
/// From this one, it has that unless its notes show theirs better.
const FAINT_PULSE: f64 = 0.5;

/// With so many attacks for each note of its one voice, a file has drums or other parts too.
const ATTACKS_PER_NOTE_IN_A_MIX: f64 = 1.5;

/// A note that is this near to a beat starts on it.
const ON_THE_BEAT: f64 = 0.25;

/// A file's tempo and key.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub(crate) struct TempoAndKey {
    /// The tempo, which may be half or double what was meant. Null if there is none to tell.
    pub(crate) bpm: Option<Bpm>,
    /// 0 to 1. Under 0.5, ask the producer.
    pub(crate) bpm_confidence: f64,
    /// Such as "F minor". Null if there is none to tell.
    pub(crate) key: Option<Key>,
    /// 0 to 1. Under 0.5, ask the producer.
    pub(crate) key_confidence: f64,
}

/// A take, and what is found in it whichever engine is asked for.
pub(crate) struct Survey {
    /// A lane of it names the key that was found.
    take: Take,
    pub(crate) found: TempoAndKey,
    pub(super) runner_up_keys: Vec<Key>,
    pub(super) beats: Vec<Seconds>,
    /// Whether a lane with the engine that the take calls for finds the same tempo by itself, and the same key.
    is_tempo_of_notes: bool,
    is_key_of_notes: bool,
}

impl Survey {
    pub(crate) fn of_file(session: &Session, job: &Job, path: &Path) -> Result<Self> {
        let take = Take::read(path, &mut job.analysing("Listening to the file.".to_owned()))?;
        Self::of_take(session, job, take, path)
    }

    /// `take` was read from `path`.
    pub(crate) fn of_take(session: &Session, job: &Job, take: Take, path: &Path) -> Result<Self> {
        // A pipe can be read only once.
        let has_sound = !take.is_midi() && path.is_file();
        let spectrum = has_sound.then(|| Spectrum::of(job, path)).transpose()?;
        Self::of(session, job, take, spectrum.as_ref())
    }

    pub(super) fn of(session: &Session, job: &Job, take: Take, spectrum: Option<&Spectrum>) -> Result<Self> {
        let has_chords = take.calls_for_chords(Engine::Auto);
        let is_drums = take.calls_for_drums(Engine::Auto);
        let pulse = spectrum.filter(|it| it.bpm_confidence >= FAINT_PULSE);
        let is_clear = pulse.is_some_and(|it| it.bpm_confidence >= CLEAR_PULSE);
        // Chords with a clear pulse need no transcription, and so no model.
        let lane =
            (!has_chords || !is_clear).then(|| lane_of(session, job, &take, &Settings::default(), None));
        let lane = lane.transpose()?;
        let note_count = lane.as_ref().map_or(0, |lane| lane.phrase.notes.len());
        let mut survey = Self::of_notes(take, lane.as_ref());

        let prevails = |pulse: &&Spectrum| {
            let attacks = pulse.file.music.onsets.len() as f64;
            let is_mix = has_chords || (!is_drums && attacks > ATTACKS_PER_NOTE_IN_A_MIX * note_count as f64);
            survey.found.bpm.is_none()
                || (is_mix && (is_clear || pulse.bpm_confidence > survey.found.bpm_confidence))
        };
        let pulse = pulse.filter(prevails);
        if let Some(Spectrum { file, bpm, bpm_confidence, .. }) = pulse {
            survey.found.bpm = *bpm;
            survey.found.bpm_confidence = as_confidence(*bpm_confidence);
            survey.beats.clone_from(&file.music.beats);
            survey.is_tempo_of_notes = false;
        }
        if let Some(Spectrum { keys, .. }) = spectrum.filter(|_| has_chords || (pulse.is_some() && !is_drums))
        {
            let key = keys.first().map(|&(key, _)| key);
            // A lane never names a key that its notes contradict.
            let in_key = survey.take.clone().known_to_be_in(key);
            let is_borne_out =
                lane.is_none() || lane_of(session, job, &in_key, &Settings::default(), None)?.key() == key;
            if is_borne_out || survey.found.key.is_none() {
                survey.found.key = key;
                survey.found.key_confidence = keys.first().map_or(0.0, |&(_, fit)| as_confidence(fit.into()));
                survey.runner_up_keys = keys.iter().skip(1).take(2).map(|&(key, _)| key).collect();
                survey.is_key_of_notes = false;
            }
        }
        Ok(survey)
    }

    fn of_notes(take: Take, lane: Option<&Lane>) -> Self {
        let timed =
            lane.filter(|lane| lane.tempo_source() != TempoSource::Unknown && !lane.phrase.notes.is_empty());
        let found = TempoAndKey {
            bpm: timed.map(|lane| lane.phrase.placement.bpm()),
            bpm_confidence: timed.map_or(0.0, |lane| as_confidence(lane.tempo_confidence().unwrap_or(1.0))),
            key: lane.and_then(Lane::key),
            key_confidence: lane.and_then(Lane::key_confidence).map_or(0.0, as_confidence),
        };
        Self {
            take,
            found,
            runner_up_keys: lane.into_iter().flat_map(Lane::runner_up_keys).collect(),
            beats: timed.map(beats_of).unwrap_or_default(),
            is_tempo_of_notes: true,
            is_key_of_notes: true,
        }
    }

    /// The take, and `settings` with whatever it takes for its lane to have this tempo and key. A tempo or a key among
    /// them holds.
    pub(crate) fn for_lane(&self, settings: &Settings) -> (Take, Settings) {
        let engine = settings.engine.unwrap_or_default();
        let is_same_engine = self.take.calls_for_chords(engine) == self.take.calls_for_chords(Engine::Auto)
            && self.take.calls_for_drums(engine) == self.take.calls_for_drums(Engine::Auto);
        let key = self.found.key.filter(|_| !(self.is_key_of_notes && is_same_engine));
        // Whoever trims the take or names FL's tempo asks for another beat than the whole file's.
        let has_own_beat = settings.bpm.and_then(Auto::given).is_some()
            || [settings.trim_start, settings.trim_end].iter().any(Option::is_some)
            || settings.project_bpm.is_some()
            || settings.tempo_map.is_some();
        let mut settings = settings.clone();
        if let Some(bpm) =
            self.found.bpm.filter(|_| !(has_own_beat || (self.is_tempo_of_notes && is_same_engine)))
        {
            settings.bpm = Some(Auto::Given(bpm));
            settings.timing.get_or_insert(Timing::Fit);
        }
        (self.take.clone().known_to_be_in(key), settings)
    }

    /// The take's lane with these settings, in a sketch of its own.
    pub(crate) fn lane(
        &self,
        session: &Session,
        job: &Job,
        settings: &Settings,
        kit: Option<&Kit>,
    ) -> Result<Lane> {
        let (take, settings) = self.for_lane(settings);
        lane_of(session, job, &take, &settings, kit)
    }

    pub(crate) fn take(&self) -> &Take {
        &self.take
    }
}

fn lane_of(
    session: &Session,
    job: &Job,
    take: &Take,
    settings: &Settings,
    kit: Option<&Kit>,
) -> Result<Lane> {
    listen_for_chords(session, job, take, settings.engine.unwrap_or_default())?;
    Ok(Sketch::in_memory(session.models()).add_take_with_kit(take, None, settings, kit)?)
}

/// When the beats fall in its take, from its first note to its last.
fn beats_of(lane: &Lane) -> Vec<Seconds> {
    let notes = &lane.phrase.notes;
    let first = notes.first().map_or(0.0, |it| it.note.start.0 - ON_THE_BEAT).ceil() as i32;
    let last = notes.last().map_or(0.0, |it| it.note.start.0 + ON_THE_BEAT).floor() as i32;
    (first..=last).map(|beat| lane.phrase.placement.seconds(Beats(beat.into())).max(Seconds(0.0))).collect()
}
