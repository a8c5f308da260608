//! The session's speaker, and the sketch as it is played.

use std::{
    collections::HashSet,
    ops::{ControlFlow, Range},
    path::PathBuf,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use humroll_audio::{Sequence, Speaker, TakeAudio};
use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_score::{Beats, Note, Placement, Share, Sound};
use humroll_sketch::Lane;
use parking_lot::Mutex;

use crate::{Session, View};

/// An output that has been silent for this long is closed, since some of FL's drivers cannot share it.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

/// A take up to this long is decoded before playing starts. A longer one joins in when it is ready.
const QUICKLY_DECODED: Seconds = Seconds(120.0);

/// What is being played of the sketch.
#[derive(Clone)]
pub(crate) struct Cue {
    /// The id of the lane that gives the tempo and the voice.
    pub(crate) lane: String,
    /// Without one, all the bars that have notes.
    pub(crate) span: Option<Range<Beats>>,
}

#[derive(Default)]
struct State {
    speaker: Option<(Speaker, Instant)>,
    cue: Option<Cue>,
    /// The last take that was wanted, once it has been decoded.
    voice: Option<(PathBuf, Option<Arc<TakeAudio>>)>,
}

/// Its lock is never held while a device or a file is opened, because the window's thread takes it.
#[derive(Default)]
pub(crate) struct Output {
    state: Mutex<State>,
    opening: Mutex<()>,
}

impl Output {
    /// Lends the speaker, which is opened if need be, and waits until it has done what was asked.
    pub(crate) fn with_speaker(&self, act: impl FnOnce(&mut Speaker)) -> Result<()> {
        let _one_at_a_time = self.opening.lock();
        let is_open = self.state.lock().speaker.as_ref().is_some_and(|(speaker, _)| !speaker.is_lost());
        let opened = if is_open { None } else { Some(Speaker::open()?) };
        let mut state = self.state.lock();
        let speaker = opened.or_else(|| Some(state.speaker.take()?.0)).expect("it is open");
        let (speaker, _) = state.speaker.insert((speaker, Instant::now()));
        act(speaker);
        let sent = speaker.pending();
        drop(state);
        Ok(sent.wait()?)
    }

    /// Plays something other than the sketch.
    pub(crate) fn play(&self, sequence: Sequence, from: Beats) -> Result<()> {
        self.state.lock().cue = None;
        self.with_speaker(|speaker| speaker.play(sequence, from))
    }

    pub(crate) fn stop(&self) {
        let mut state = self.state.lock();
        state.cue = None;
        state.speaker.iter_mut().for_each(|(speaker, _)| speaker.stop());
    }

    /// When the position that was last played from was in the air.
    pub(crate) fn started(&self) -> Option<Instant> {
        let state = self.state.lock();
        state.speaker.as_ref().filter(|(speaker, _)| !speaker.is_lost()).map(|(speaker, _)| speaker.started())
    }

    /// Where the sketch is being heard.
    pub(crate) fn playhead(&self) -> Option<Beats> {
        let state = self.state.lock();
        state.cue.as_ref().and(state.speaker.as_ref()?.0.position())
    }

    pub(crate) fn close_if_silent(&self) {
        let _one_at_a_time = self.opening.lock();
        let speaker = &mut self.state.lock().speaker;
        if let Some((_, used)) = speaker.as_mut().filter(|(speaker, _)| speaker.position().is_some()) {
            *used = Instant::now();
        }
        speaker.take_if(|(_, used)| used.elapsed() > LONGEST_SILENCE);
    }
}

impl Session {
    /// Without `from`, or with one outside the cue, it plays from the cue's start.
    pub(crate) fn play(&self, cue: Cue, from: Option<Beats>) -> Result<()> {
        let (view, output) = (self.view(), self.output());
        let Some(lane) = view.lanes.iter().find(|lane| lane.id == cue.lane) else { return Ok(()) };
        let is_short = lane.phrase.analysis.as_ref().is_some_and(|it| it.duration() <= QUICKLY_DECODED);
        let missing = missing_voice(&output.state.lock(), lane, &view);
        if let Some(path) = missing.filter(|_| is_short) {
            output.state.lock().voice = Some((path, None));
            self.decode(lane);
        }
        let sequence = sequence(&output.state.lock(), &cue, lane, &view);
        let from = from.filter(|from| sequence.span.contains(from)).unwrap_or(sequence.span.start);
        output.play(sequence, from)?;
        output.state.lock().cue = Some(cue);
        self.refresh_playback();
        Ok(())
    }

    /// Goes on playing, to another cue.
    pub(crate) fn recue(&self, cue: Cue) {
        self.output().state.lock().cue.iter_mut().for_each(|playing| *playing = cue.clone());
        self.refresh_playback();
    }

    /// Makes what is playing follow the view.
    pub(crate) fn refresh_playback(&self) {
        let mut state = self.output().state.lock();
        let is_playing = state.speaker.as_ref().is_some_and(|(speaker, _)| speaker.position().is_some());
        let (Some(cue), view) = (state.cue.clone().filter(|_| is_playing), self.view()) else { return };
        let Some(lane) = view.lanes.iter().find(|lane| lane.id == cue.lane) else {
            drop(state);
            return self.output().stop();
        };
        if let Some(path) = missing_voice(&state, lane, &view) {
            state.voice = Some((path, None));
            let (session, lane) = (self.clone(), lane.clone());
            thread::spawn(move || session.decode(&lane));
        }
        let sequence = sequence(&state, &cue, lane, &view);
        if let Some((speaker, _)) = &mut state.speaker {
            speaker.replace(sequence);
        }
    }

    /// A take that has become unreadable since it was analysed leaves the notes to play alone.
    fn decode(&self, lane: &Lane) {
        let (Some(path), Some(analysis)) = (&lane.recording, &lane.phrase.analysis) else { return };
        let voice = TakeAudio::read(path, analysis.peak(), &mut |_| ControlFlow::Continue(())).ok();
        if let Some((_, slot)) =
            self.output().state.lock().voice.as_mut().filter(|(wanted, _)| wanted == path)
        {
            *slot = voice.map(Arc::new);
        }
        self.refresh_playback();
    }
}

fn wants_voice(lane: &Lane, view: &View) -> bool {
    view.preferences.blend != Share::ALL && view.is_audible(lane)
}

fn missing_voice(state: &State, lane: &Lane, view: &View) -> Option<PathBuf> {
    let is_known = |path: &PathBuf| state.voice.as_ref().is_some_and(|(known, _)| known == path);
    lane.recording.clone().filter(|path| wants_voice(lane, view) && !is_known(path))
}

fn sequence(state: &State, cue: &Cue, lane: &Lane, view: &View) -> Sequence {
    let phrase = lane.shown();
    let decoded = state.voice.as_ref().filter(|(path, _)| Some(path) == lane.recording.as_ref());
    let voice = decoded.and_then(|(_, voice)| voice.clone()).filter(|_| wants_voice(lane, view));
    // With the voice, the beat has to follow the singer's. Without it, it is as steady as it will be in FL.
    let steady = Placement::new(phrase.placement.bpm(), phrase.placement.bar_one());
    let placement = if voice.is_some() { phrase.placement.clone() } else { steady };
    let span = cue.span.clone().unwrap_or_else(|| view.bars());
    let mut sequence = Sequence::new(placement, span, audible_notes(view, None));
    sequence.looped = view.preferences.looped;
    if let Some(voice) = voice {
        sequence.voice = Some((voice, phrase.trim.clone().unwrap_or(Seconds(0.0)..Seconds(f64::MAX))));
        sequence.wrapped.clone_from(&phrase.wrapped);
        sequence.blend = view.preferences.blend.get() as f32;
    }
    sequence
}

/// A lane with a proposal is played as proposed, so that the producer can judge it by ear.
pub(crate) fn audible_notes(view: &View, but_for: Option<&str>) -> Vec<(Note, Sound)> {
    let mut notes = Vec::new();
    for lane in view.lanes.iter().filter(|lane| view.is_audible(lane) && Some(&*lane.id) != but_for) {
        let edits = view.proposals.iter().filter(|proposal| proposal.lane == lane.id).map(|it| &it.edits);
        let doomed: HashSet<_> = edits.clone().flat_map(|edits| &edits.delete).collect();
        let kept = lane.unmuted().filter(|note| !doomed.contains(&note.id)).map(|note| &note.note);
        let sound = lane.settings.sound.unwrap_or_default();
        notes.extend(kept.chain(edits.flat_map(|edits| &edits.add)).map(|note| (note.clone(), sound)));
    }
    notes
}
