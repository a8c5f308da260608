//! Playing the sketch, and following its changes meanwhile.

use std::{
    ops::{ControlFlow, Range},
    sync::Arc,
    time::Duration,
};

use humroll_audio::{Sequence, SplicedVoice, TakeAudio};
use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_fl::live::Routing;
use humroll_score::{Beats, NoteNumber, Placement, Share, slides};
use humroll_sketch::{Lane, LaneTake};

use super::Session;
use crate::{
    hear_in_fl::{FlPart, FlPlayback, routing_of},
    output::{PlaybackRange, State, synth_notes, written_notes},
    view::View,
};

/// A take up to this long is decoded before playing starts. A longer one joins in when it is ready.
const QUICKLY_DECODED: Seconds = Seconds(120.0);
const WHOLE_TAKE: Range<Seconds> = Seconds(0.0)..Seconds(f64::MAX);

impl Session {
    /// Plays the sketch. Without `from`, or with one outside the range, it plays from the range's start.
    pub fn play(&self, range: PlaybackRange, from: Option<Beats>) -> Result<()> {
        self.0.fl_player.wake(self, &range.lane);
        self.0.fl_player.wait_until_connected();
        let view = self.view();
        let output = self.output();
        let Some(lane) = &played_lane(&view, &range) else { return Ok(()) };
        let missing = request_take_audio(&mut output.state.lock(), lane, &view, QUICKLY_DECODED);
        missing.iter().for_each(|take| self.decode(take));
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
        let Some(lane) = &played_lane(&view, &range) else {
            drop(state);
            return self.output().stop();
        };
        for take in request_take_audio(&mut state, lane, &view, WHOLE_TAKE.end) {
            let session = self.clone();
            self.spawn("decoder", move |_| session.decode(&take));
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
    fn decode(&self, take: &LaneTake) {
        let (Some(path), Some(analysis)) = (&take.recording, &take.phrase.pitch_track) else { return };
        let voice = TakeAudio::read(path, analysis.peak(), &mut |_| ControlFlow::Continue(())).ok();
        if let Some(slot) = self.output().state.lock().take_audio.get_mut(path) {
            *slot = voice.map(Arc::new);
        }
        self.refresh_playback();
    }
}

fn wants_take_audio(lane: &Lane, view: &View) -> bool {
    view.preferences.blend != Share::ALL && view.is_audible(lane)
}

/// The lane that gives the voice, as it is to be heard.
fn played_lane(view: &View, range: &PlaybackRange) -> Option<Lane> {
    let lane = view.lanes.iter().find(|lane| lane.id == range.lane)?;
    Some(range.take.and_then(|take| lane.with_take_alone(take)).unwrap_or_else(|| lane.clone()))
}

/// Makes room for the recordings that `lane` uses, and forgets others. Returns those that have yet to be decoded, of
/// `longest` at most.
fn request_take_audio(state: &mut State, lane: &Lane, view: &View, longest: Seconds) -> Vec<LaneTake> {
    if !wants_take_audio(lane, view) {
        return Vec::new();
    }
    let used = || lane.takes.iter().filter(|take| !take.used.is_empty());
    state.take_audio.retain(|path, _| used().any(|take| take.recording.as_ref() == Some(path)));
    let mut missing = Vec::new();
    for take in used().filter(|it| it.phrase.pitch_track.as_ref().is_some_and(|it| it.duration() <= longest))
    {
        if let Some(path) = take.recording.as_ref().filter(|&path| !state.take_audio.contains_key(path)) {
            state.take_audio.insert(path.clone(), None);
            missing.push(take.clone());
        }
    }
    missing
}

/// The voices of the takes that `lane` uses beside its main one.
fn spliced_voices(state: &State, lane: &Lane) -> Vec<SplicedVoice> {
    let others = lane.takes.iter().enumerate().filter(|&(index, _)| index != lane.take_index);
    let spans = others.flat_map(|(_, take)| take.used.iter().map(move |span| (take, span.clone())));
    let voice = |(take, span): (&LaneTake, _)| {
        let audio = state.take_audio.get(take.recording.as_ref()?)?.clone()?;
        let used = take.phrase.trim.clone().unwrap_or(WHOLE_TAKE);
        Some(SplicedVoice { span, audio, placement: take.placement.clone(), used })
    };
    spans.filter_map(voice).collect()
}

fn routing_now(view: &View, lane: &Lane, is_shown: bool) -> Option<Routing> {
    view.fl_takes_notes.then(|| routing_of(view, lane, is_shown)?.ok())?
}

/// What the speaker plays, and what FL does instead.
fn sequence(state: &State, range: &PlaybackRange, lane: &Lane, view: &View) -> (Sequence, FlPart) {
    let phrase = lane.shown();
    let decoded = lane.recording.as_ref().and_then(|path| state.take_audio.get(path)?.clone());
    let voice = decoded.filter(|_| wants_take_audio(lane, view));
    // With the voice, the beat has to follow the singer's. Without it, it is the song's, as steady as in FL.
    let steady = Placement::new(view.song.bpm, phrase.placement.bar_one());
    let placement = if voice.is_some() { phrase.placement.clone() } else { steady };
    let span = range.span.clone().unwrap_or_else(|| view.bars());
    let mut for_synth = Vec::new();
    let mut for_fl = Vec::new();
    let lanes = view.lanes.iter().map(|other| if other.id == lane.id { lane } else { other });
    for audible in lanes.filter(|lane| view.is_audible(lane)) {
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
        sequence.voice = Some((voice, phrase.trim.clone().unwrap_or(WHOLE_TAKE)));
        sequence.spliced = spliced_voices(state, lane);
        sequence.wrapped.clone_from(&phrase.wrapped);
        sequence.blend = view.preferences.blend.get() as f32;
    }
    (sequence, part)
}
