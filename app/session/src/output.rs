//! The session's speaker, and the sketch as it is played.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use humroll_audio::{OutputTap, Sequence, Speaker, TakeAudio};
use humroll_error::Result;
use humroll_score::{Beats, Instrument, Note, slides};
use humroll_sketch::Lane;
use parking_lot::Mutex;

use crate::{hear_in_fl::FlPlayback, view::View};

/// An output that has been silent for this long is closed, since some of FL's drivers cannot share it.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

/// What is being played of the sketch.
#[derive(Clone)]
pub struct PlaybackRange {
    /// The id of the lane that gives the voice.
    pub lane: String,
    /// Without one, all the bars that have notes.
    pub span: Option<Range<Beats>>,
    /// One of that lane's takes, from 0, to be heard in its place.
    pub take: Option<usize>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) speaker: Option<(Speaker, Instant)>,
    /// The id of the output that the preferences name, and of the one that the speaker was opened for.
    pub(crate) chosen_device: Option<String>,
    opened_for: Option<String>,
    pub(crate) range: Option<PlaybackRange>,
    /// FL's share of that range.
    pub(crate) fl_playback: Option<FlPlayback>,
    /// The recordings that were last wanted, each with its sound once it has been decoded.
    pub(crate) take_audio: HashMap<PathBuf, Option<Arc<TakeAudio>>>,
}

/// The speaker. Its lock is never held while a device or a file is opened or closed, because the window's thread takes it.
#[derive(Default)]
pub struct AudioOutput {
    pub(crate) state: Mutex<State>,
    opening: Mutex<()>,
}

impl AudioOutput {
    /// Lends the speaker, which is opened if need be, and waits until it has done what was asked.
    pub fn with_speaker<T>(&self, act: impl FnOnce(&mut Speaker) -> T) -> Result<T> {
        let _one_at_a_time = self.opening.lock();
        let mut state = self.state.lock();
        let device = state.chosen_device.clone();
        let is_for_another = state.opened_for != device;
        let unfit = state.speaker.take_if(|(speaker, _)| is_for_another || speaker.is_lost());
        let is_open = state.speaker.is_some();
        drop(state);
        // Some devices open only once, and may be chosen under two names.
        drop(unfit);
        let opened = if is_open { None } else { Some(Speaker::open(device.as_deref())?) };
        let mut state = self.state.lock();
        state.opened_for = device;
        let speaker =
            opened.or_else(|| state.speaker.take().map(|(speaker, _)| speaker)).expect("it is open");
        let (speaker, _) = state.speaker.insert((speaker, Instant::now()));
        let outcome = act(speaker);
        let sent = speaker.pending();
        drop(state);
        sent.wait()?;
        Ok(outcome)
    }

    /// A sentence for the producer, while the default output is open because the chosen one could not be.
    pub fn fallback(&self) -> Option<String> {
        self.state.lock().speaker.as_ref()?.0.fallback().map(str::to_owned)
    }

    /// Plays something other than the sketch.
    pub(crate) fn play(&self, sequence: Sequence, from: Beats) -> Result<()> {
        self.state.lock().range = None;
        self.with_speaker(|speaker| speaker.play(sequence, from))
    }

    /// The same, and gives a copy of the sound from its first sample on.
    pub(crate) fn play_tapped(&self, sequence: Sequence, from: Beats) -> Result<OutputTap> {
        self.state.lock().range = None;
        self.with_speaker(|speaker| {
            let tap = speaker.tap();
            speaker.play(sequence, from);
            tap
        })
    }

    /// Silences it.
    pub fn stop(&self) {
        let mut state = self.state.lock();
        state.range = None;
        state.speaker.iter_mut().for_each(|(speaker, _)| speaker.stop());
    }

    /// When the position that was last played from left the speaker.
    pub(crate) fn started(&self) -> Option<Instant> {
        let state = self.state.lock();
        state.speaker.as_ref().filter(|(speaker, _)| !speaker.is_lost()).map(|(speaker, _)| speaker.started())
    }

    /// Where the sketch is being heard.
    pub(crate) fn playhead(&self) -> Option<Beats> {
        let state = self.state.lock();
        state.range.as_ref().and(state.speaker.as_ref()?.0.position())
    }

    /// The take that is being played in place of its lane.
    pub fn heard_take(&self) -> Option<usize> {
        self.playhead().and_then(|_| self.state.lock().range.as_ref()?.take)
    }

    /// What FL is to play until the sketch is stopped, and where that is being heard.
    pub(crate) fn fl_playback(&self) -> (Option<FlPlayback>, Option<Beats>) {
        let state = self.state.lock();
        let position = state.speaker.as_ref().and_then(|(speaker, _)| speaker.position());
        (state.range.as_ref().and(state.fl_playback.clone()), position)
    }

    pub(crate) fn close_if_silent(&self) {
        let _one_at_a_time = self.opening.lock();
        let mut state = self.state.lock();
        let speaker = &mut state.speaker;
        if let Some((_, used)) = speaker.as_mut().filter(|(speaker, _)| speaker.position().is_some()) {
            *used = Instant::now();
        }
        let silent = speaker.take_if(|(_, used)| used.elapsed() > LONGEST_SILENCE);
        drop(state);
        drop(silent);
    }
}

/// All that the built-in synth would play.
pub(crate) fn audible_notes(view: &View, but_for: Option<&str>) -> Vec<(Note, Instrument)> {
    let lanes = view.lanes.iter().filter(|lane| view.is_audible(lane) && Some(&*lane.id) != but_for);
    lanes.flat_map(|lane| synth_notes(view, lane)).collect()
}

pub(crate) fn synth_notes(view: &View, lane: &Lane) -> impl Iterator<Item = (Note, Instrument)> + use<> {
    let instrument = lane.instrument();
    slides::rendered(&written_notes(view, lane)).into_iter().map(move |note| (note, instrument))
}

/// A lane with a proposal is played as proposed, so that the producer can judge it by ear.
pub(crate) fn written_notes(view: &View, lane: &Lane) -> Vec<Note> {
    let edits = view.proposals.iter().filter(|proposal| proposal.lane == lane.id).map(|it| &it.edits);
    let doomed: HashSet<_> = edits.clone().flat_map(|edits| &edits.delete).collect();
    let kept = lane.unmuted().filter(|note| !doomed.contains(&note.id)).map(|note| &note.note);
    kept.chain(edits.flat_map(|edits| &edits.add)).cloned().collect()
}
