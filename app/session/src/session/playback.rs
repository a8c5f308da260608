//! Playing the sketch, and following its changes meanwhile.

use std::{ops::ControlFlow, path::PathBuf, sync::Arc, time::Duration};

use humroll_audio::{Sequence, TakeAudio};
use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_fl::live::Routing;
use humroll_score::{Beats, NoteNumber, Placement, Share, slides};
use humroll_sketch::Lane;

use super::Session;
use crate::{
    hear_in_fl::{FlPart, FlPlayback, routing_of},
    output::{PlaybackRange, State, synth_notes, written_notes},
    view::View,
};

/// A take up to this long is decoded before playing starts. A longer one joins in when it is ready.
const QUICKLY_DECODED: Seconds = Seconds(120.0);

impl Session {
    /// Plays the sketch. Without `from`, or with one outside the range, it plays from the range's start.
    pub fn play(&self, range: PlaybackRange, from: Option<Beats>) -> Result<()> {
        self.0.fl_player.wake(self, &range.lane);
        self.0.fl_player.wait_until_connected();
        let view = self.view();
        let output = self.output();
        let Some(lane) = view.lanes.iter().find(|lane| lane.id == range.lane) else { return Ok(()) };
        let is_short = lane.phrase.pitch_track.as_ref().is_some_and(|it| it.duration() <= QUICKLY_DECODED);
        let missing = missing_take_audio(&output.state.lock(), lane, &view);
        if let Some(path) = missing.filter(|_| is_short) {
            output.state.lock().take_audio = Some((path, None));
            self.decode(lane);
        }
        let (sequence, part) = sequence(&output.state.lock(), &range, lane, &view);
        let from = from.filter(|from| sequence.span.contains(from)).unwrap_or(sequence.span.start);
        output.play(sequence, from)?;
        let started = output.started();
        let mut state = output.state.lock();
        state.range = Some(range);
        state.fl_playback = started.map(|started| FlPlayback { part: Arc::new(part), from, started });
        drop(state);
        self.refresh_playback();
        Ok(())
    }

    /// Sounds a note through the channel of `lane` in FL, and says whether Hear it in FL allowed that.
    pub fn sound_in_fl(&self, lane: &Lane, note: NoteNumber, velocity: f32, length: Seconds) -> bool {
        let player = &self.0.fl_player;
        player.wake(self, &lane.id);
        player.wait_until_connected();
        let key = routing_now(&self.view(), lane, true).and_then(|routing| routing.key(note));
        key.inspect(|&key| player.touch(key, velocity, Duration::from_secs_f64(length.0))).is_some()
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
        let (sequence, part) = sequence(&state, &range, lane, &view);
        if let Some((speaker, _)) = &mut state.speaker {
            speaker.replace(sequence);
        }
        if let Some(playback) = &mut state.fl_playback {
            playback.part = Arc::new(part);
        }
        drop(state);
        self.0.fl_player.wake(self, &range.lane);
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

fn routing_now(view: &View, lane: &Lane, is_shown: bool) -> Option<Routing> {
    view.fl_takes_notes.then(|| routing_of(view, lane, is_shown)?.ok())?
}

/// What the speaker plays, and what FL does instead.
fn sequence(state: &State, range: &PlaybackRange, lane: &Lane, view: &View) -> (Sequence, FlPart) {
    let phrase = lane.shown();
    let decoded = state.take_audio.as_ref().filter(|(path, _)| Some(path) == lane.recording.as_ref());
    let voice = decoded.and_then(|(_, voice)| voice.clone()).filter(|_| wants_take_audio(lane, view));
    // With the voice, the beat has to follow the singer's. Without it, it is as steady as it will be in FL.
    let steady = Placement::new(phrase.placement.bpm(), phrase.placement.bar_one());
    let placement = if voice.is_some() { phrase.placement.clone() } else { steady };
    let span = range.span.clone().unwrap_or_else(|| view.bars());
    let mut for_synth = Vec::new();
    let mut for_fl = Vec::new();
    for audible in view.lanes.iter().filter(|lane| view.is_audible(lane)) {
        let Some(routing) = routing_now(view, audible, audible.id == lane.id) else {
            for_synth.extend(synth_notes(view, audible));
            continue;
        };
        // A live note cannot be a slide note, and a bend reaches only as far as the channel's range.
        for note in slides::as_overlapping(&written_notes(view, audible)) {
            match routing.key(note.midi) {
                Some(key) => for_fl.push((note, key, audible.drums.is_some())),
                None => for_synth.push((note, audible.instrument())),
            }
        }
    }
    // The blend cannot turn FL down, only off.
    if voice.is_some() && view.preferences.blend.get() == 0.0 {
        for_fl.clear();
    }
    let part = FlPart::new(placement.clone(), span.clone(), view.preferences.looped, &for_fl);
    let mut sequence = Sequence::new(placement, span, for_synth);
    sequence.looped = view.preferences.looped;
    if let Some(voice) = voice {
        sequence.voice = Some((voice, phrase.trim.clone().unwrap_or(Seconds(0.0)..Seconds(f64::MAX))));
        sequence.wrapped.clone_from(&phrase.wrapped);
        sequence.blend = view.preferences.blend.get() as f32;
    }
    (sequence, part)
}
