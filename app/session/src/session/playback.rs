//! Playing the sketch, and following its changes meanwhile.

use std::{ops::ControlFlow, path::PathBuf, sync::Arc};

use humroll_audio::{Sequence, TakeAudio};
use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_score::{Beats, Placement, Share};
use humroll_sketch::Lane;

use super::Session;
use crate::{
    output::{PlaybackRange, State, audible_notes},
    view::View,
};

/// A take up to this long is decoded before playing starts. A longer one joins in when it is ready.
const QUICKLY_DECODED: Seconds = Seconds(120.0);

impl Session {
    /// Plays the sketch. Without `from`, or with one outside the range, it plays from the range's start.
    pub fn play(&self, range: PlaybackRange, from: Option<Beats>) -> Result<()> {
        let view = self.view();
        let output = self.output();
        let Some(lane) = view.lanes.iter().find(|lane| lane.id == range.lane) else { return Ok(()) };
        let is_short = lane.phrase.pitch_track.as_ref().is_some_and(|it| it.duration() <= QUICKLY_DECODED);
        let missing = missing_take_audio(&output.state.lock(), lane, &view);
        if let Some(path) = missing.filter(|_| is_short) {
            output.state.lock().take_audio = Some((path, None));
            self.decode(lane);
        }
        let sequence = sequence(&output.state.lock(), &range, lane, &view);
        let from = from.filter(|from| sequence.span.contains(from)).unwrap_or(sequence.span.start);
        output.play(sequence, from)?;
        output.state.lock().range = Some(range);
        self.refresh_playback();
        Ok(())
    }

    /// Goes on playing, to another range.
    pub fn set_playback_range(&self, range: PlaybackRange) {
        self.output().state.lock().range.iter_mut().for_each(|playing| *playing = range.clone());
        self.refresh_playback();
    }

    /// Moves the sketch, if it is playing, to the output that the preferences name. A take's metronome stays where
    /// it is, since the take is timed by it.
    pub(super) fn follow_output_preference(&self) -> Result<()> {
        let device = self.view().preferences.output_device.clone();
        let position = self.playhead();
        let mut state = self.output().state.lock();
        let has_changed = std::mem::replace(&mut state.chosen_device, device.clone()) != device;
        let range = state.range.clone().filter(|_| has_changed && position.is_some());
        drop(state);
        range.map_or(Ok(()), |range| self.play(range, position))
    }

    /// Makes what is playing follow the view.
    pub(crate) fn refresh_playback(&self) {
        let mut state = self.output().state.lock();
        let is_playing = state.speaker.as_ref().is_some_and(|(speaker, _)| speaker.position().is_some());
        let Some(range) = state.range.clone().filter(|_| is_playing) else { return };
        let view = self.view();
        let Some(lane) = view.lanes.iter().find(|lane| lane.id == range.lane) else {
            drop(state);
            return self.output().stop();
        };
        if let Some(path) = missing_take_audio(&state, lane, &view) {
            state.take_audio = Some((path, None));
            let session = self.clone();
            let lane = lane.clone();
            self.spawn("decoder", move |_| session.decode(&lane));
        }
        let sequence = sequence(&state, &range, lane, &view);
        if let Some((speaker, _)) = &mut state.speaker {
            speaker.replace(sequence);
        }
    }

    /// A take that has become unreadable since it was analysed leaves the notes to play alone.
    fn decode(&self, lane: &Lane) {
        let (Some(path), Some(analysis)) = (&lane.recording, &lane.phrase.pitch_track) else { return };
        let voice = TakeAudio::read(path, analysis.peak(), &mut |_| ControlFlow::Continue(())).ok();
        if let Some((_, slot)) =
            self.output().state.lock().take_audio.as_mut().filter(|(wanted, _)| wanted == path)
        {
            *slot = voice.map(Arc::new);
        }
        self.refresh_playback();
    }
}

fn wants_take_audio(lane: &Lane, view: &View) -> bool {
    view.preferences.blend != Share::ALL && view.is_audible(lane)
}

fn missing_take_audio(state: &State, lane: &Lane, view: &View) -> Option<PathBuf> {
    let is_known = |path: &PathBuf| state.take_audio.as_ref().is_some_and(|(known, _)| known == path);
    lane.recording.clone().filter(|path| wants_take_audio(lane, view) && !is_known(path))
}

fn sequence(state: &State, range: &PlaybackRange, lane: &Lane, view: &View) -> Sequence {
    let phrase = lane.shown();
    let decoded = state.take_audio.as_ref().filter(|(path, _)| Some(path) == lane.recording.as_ref());
    let voice = decoded.and_then(|(_, voice)| voice.clone()).filter(|_| wants_take_audio(lane, view));
    // With the voice, the beat has to follow the singer's. Without it, it is as steady as it will be in FL.
    let steady = Placement::new(phrase.placement.bpm(), phrase.placement.bar_one());
    let placement = if voice.is_some() { phrase.placement.clone() } else { steady };
    let span = range.span.clone().unwrap_or_else(|| view.bars());
    let mut sequence = Sequence::new(placement, span, audible_notes(view, None));
    sequence.looped = view.preferences.looped;
    if let Some(voice) = voice {
        sequence.voice = Some((voice, phrase.trim.clone().unwrap_or(Seconds(0.0)..Seconds(f64::MAX))));
        sequence.wrapped.clone_from(&phrase.wrapped);
        sequence.blend = view.preferences.blend.get() as f32;
    }
    sequence
}
