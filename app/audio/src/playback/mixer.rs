//! Turns a sequence into samples. It runs in the audio callback, so it never allocates, frees or waits.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use humroll_dsp::{SampleRate, Seconds};
use humroll_score::{Beats, Instrument, NoteNumber, Sound};

use super::drum_kit::DrumKit;
use super::instrument::{Click, SynthVoice, smoothing_coefficient};
use super::live_keys::LiveMessage;
use super::{Metronome, Sequence, TakeAudio};

/// Notes and clicks start on multiples of this many samples.
pub(super) const SLICE: usize = 32;
const MOST_TONES: usize = 48;
/// How quickly the blend moves, and one stretch of voice gives way to another.
const FADE_SECONDS: f32 = 0.008;
/// Keeps a gain that fades to nothing from becoming denormal, which is slow.
const DENORMAL_GUARD: f32 = 1e-9;
/// The voice jumps only when it is further than this from where it should be.
const VOICE_SLACK: Seconds = Seconds(0.002);

/// The sender keeps a clone of each sequence and voice, so that the mixer's is never the last.
pub(super) enum Command {
    Play(Arc<Sequence>, Beats),
    Replace(Arc<Sequence>),
    Stop,
    Preview { note: NoteNumber, velocity: f32, instrument: Instrument, length: Seconds },
    Click,
    LiveInstrument(Instrument),
    EndLiveNotes,
}

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Until(Beats),
    /// A previewed note, which is heard whatever the blend.
    For(Seconds),
    /// Until its note-off.
    Live,
    Released,
}

/// A sounding note.
#[derive(Clone, Copy)]
struct Key {
    note: NoteNumber,
    sound: Sound,
    hold: Hold,
    /// Its place among the sequence's notes, while it follows one.
    index: Option<usize>,
    tone: SynthVoice,
}

/// Reads a voice onwards from some moment.
#[derive(Default)]
struct ReadHead {
    voice: Option<Arc<TakeAudio>>,
    time: Seconds,
    gain: f32,
}

pub(super) struct Mixer {
    rate: f32,
    /// Absent while stopped.
    sequence: Option<Arc<Sequence>>,
    position: Beats,
    next_note: usize,
    keys: [Option<Key>; MOST_TONES],
    drums: DrumKit,
    /// For previewed hits, which are heard whatever the blend.
    previewed_drums: DrumKit,
    notes_gain: f32,
    /// The first is in the right place, and the others are fading.
    heads: [ReadHead; 4],
    click: Click,
    live_instrument: Instrument,
    /// In semitones.
    live_bend: f32,
}

impl Mixer {
    pub(super) fn new(rate: SampleRate) -> Self {
        Self {
            rate: rate.0 as f32,
            sequence: None,
            position: Beats(0.0),
            next_note: 0,
            keys: [None; MOST_TONES],
            drums: DrumKit::new(rate.0 as f32),
            previewed_drums: DrumKit::new(rate.0 as f32),
            notes_gain: 1.0,
            heads: Default::default(),
            click: Click::default(),
            live_instrument: Sound::default().into(),
            live_bend: 0.0,
        }
    }

    /// Where the next sample lies, unless it has stopped.
    pub(super) fn position(&self) -> Option<Beats> {
        self.sequence.as_ref().map(|_| self.position)
    }

    pub(super) fn apply(&mut self, command: Command) {
        match command {
            Command::Play(sequence, from) => {
                self.jump(&sequence, from);
                self.sequence = Some(sequence);
            }
            Command::Replace(sequence) if self.sequence.is_some() => {
                self.catch_up(&sequence);
                self.sequence = Some(sequence);
            }
            Command::Replace(_) => {}
            Command::Stop => {
                self.stop();
                // A root note that rang on would be heard in the take that is starting.
                self.end_previews();
            }
            Command::Preview { note, velocity, instrument, .. } if instrument.sound == Sound::Drums => {
                self.previewed_drums.strike(note, velocity, instrument.gain())
            }
            Command::Preview { note, velocity, instrument, length } => {
                self.end_previews();
                self.press(note, velocity, 0.0, instrument, Hold::For(length));
            }
            Command::Click => self.click = Click::new(false, self.rate),
            Command::LiveInstrument(instrument) => {
                self.live_instrument = instrument;
                self.live_tones().for_each(|tone| tone.set_gain(instrument.gain()));
            }
            Command::EndLiveNotes => self.play_live(LiveMessage::AllNotesOff),
        }
    }

    pub(super) fn play_live(&mut self, message: LiveMessage) {
        let instrument = self.live_instrument;
        match message {
            LiveMessage::NoteOn { note, velocity } if instrument.sound == Sound::Drums => {
                self.drums.strike(note, velocity, instrument.gain())
            }
            LiveMessage::NoteOn { note, velocity } => {
                self.play_live(LiveMessage::NoteOff { note });
                self.press(note, velocity, self.live_bend, instrument, Hold::Live);
            }
            LiveMessage::NoteOff { note } => self.release(|key| key.hold == Hold::Live && key.note == note),
            LiveMessage::Bend { semitones } => {
                self.live_bend = semitones;
                self.live_tones().for_each(|tone| tone.bend_to(semitones));
            }
            LiveMessage::AllNotesOff => {
                self.release(|key| key.hold == Hold::Live);
                self.live_bend = 0.0;
            }
        }
    }

    fn live_tones(&mut self) -> impl Iterator<Item = &mut SynthVoice> {
        self.keys.iter_mut().flatten().filter(|key| key.hold == Hold::Live).map(|key| &mut key.tone)
    }

    fn end_previews(&mut self) {
        for key in self.keys.iter_mut().flatten().filter(|key| matches!(key.hold, Hold::For(_))) {
            key.hold = Hold::For(Seconds(0.0));
        }
    }

    fn stop(&mut self) {
        self.sequence = None;
        self.release(|key| matches!(key.hold, Hold::Until(_)));
    }

    fn jump(&mut self, sequence: &Sequence, to: Beats) {
        self.release(|key| matches!(key.hold, Hold::Until(_)));
        self.position = to;
        self.catch_up(sequence);
    }

    /// Holds exactly the notes that `sequence` has here, without striking again those that sound already.
    fn catch_up(&mut self, sequence: &Sequence) {
        let position = self.position;
        self.next_note = sequence.started_before(position);
        for key in self.keys.iter_mut().flatten().filter(|key| matches!(key.hold, Hold::Until(_))) {
            key.hold = Hold::Until(position);
            key.index = None;
        }
        // A hit that is over its start would only come late.
        let held = sequence.held_at(position).filter(|&index| sequence.notes[index].1.sound != Sound::Drums);
        for index in held.take(MOST_TONES) {
            let (note, instrument) = &sequence.notes[index];
            let is_it = |key: &&mut Key| {
                key.note == note.midi && key.sound == instrument.sound && key.hold == Hold::Until(position)
            };
            match self.keys.iter_mut().flatten().find(is_it) {
                Some(key) => {
                    key.hold = Hold::Until(note.end());
                    key.index = Some(index);
                    key.tone.set_gain(instrument.gain());
                }
                None => self.strike(sequence, index),
            }
        }
    }

    fn strike(&mut self, sequence: &Sequence, index: usize) {
        let (ref note, instrument) = sequence.notes[index];
        if instrument.sound == Sound::Drums {
            return self.drums.strike(note.midi, note.velocity, instrument.gain());
        }
        let bend = sequence.bend_at(index, self.position);
        if let Some(key) = self.press(note.midi, note.velocity, bend, instrument, Hold::Until(note.end())) {
            key.index = Some(index);
        }
    }

    /// With every key in use the note is left out, as taking another's would click.
    fn press(
        &mut self,
        note: NoteNumber,
        velocity: f32,
        bend: f32,
        instrument: Instrument,
        hold: Hold,
    ) -> Option<&mut Key> {
        let tone = SynthVoice::new(note, velocity, bend, instrument, self.rate)?;
        let free = self.keys.iter_mut().find(|key| key.is_none())?;
        Some(free.insert(Key { note, sound: instrument.sound, hold, index: None, tone }))
    }

    fn release(&mut self, which: impl Fn(&Key) -> bool) {
        for key in self.keys.iter_mut().flatten().filter(|key| which(key)) {
            key.hold = Hold::Released;
            key.index = None;
            key.tone.release();
        }
    }

    /// Fills at most a [`SLICE`].
    pub(super) fn render(&mut self, samples: &mut [f32]) {
        let length = Seconds(samples.len() as f64 / f64::from(self.rate));
        let mut notes_goal = self.notes_gain;
        let mut voice_goal = 0.0;
        if let Some(sequence) = self.sequence.clone() {
            let (notes, voice) = (sequence.blend * FRAC_PI_2).sin_cos();
            notes_goal = notes;
            voice_goal = if self.seek_voice(&sequence) { voice } else { 0.0 };
            self.advance(&sequence, length);
        }

        samples.fill(0.0);
        self.add_keys(samples, length, |hold| !matches!(hold, Hold::For(_)));
        self.drums.add_to(samples);
        let fade = smoothing_coefficient(FADE_SECONDS, self.rate);
        let period = length / samples.len() as f64;
        for sample in samples.iter_mut() {
            self.notes_gain += fade * (notes_goal + DENORMAL_GUARD - self.notes_gain);
            *sample *= self.notes_gain;
            for (head, goal) in self.heads.iter_mut().zip([voice_goal, 0.0, 0.0, 0.0]) {
                head.gain += fade * (goal + DENORMAL_GUARD - head.gain);
                *sample += head.voice.as_ref().map_or(0.0, |voice| head.gain * voice.at(head.time));
                head.time += period;
            }
        }
        self.add_keys(samples, length, |hold| matches!(hold, Hold::For(_)));
        self.previewed_drums.add_to(samples);
        self.click.add_to(samples);
        samples.iter_mut().for_each(|sample| *sample = sample.tanh());
    }

    fn add_keys(&mut self, samples: &mut [f32], length: Seconds, which: impl Fn(Hold) -> bool) {
        for slot in &mut self.keys {
            if let Some(key) = slot.as_mut().filter(|key| which(key.hold)) {
                key.tone.add_to(samples);
                if let Hold::For(left) = &mut key.hold {
                    *left = *left - length;
                    if *left <= Seconds(0.0) {
                        key.tone.release();
                    }
                }
            }
            slot.take_if(|key| key.tone.is_over());
        }
    }

    /// Puts the first head where the take is now, and says whether it is to be heard there.
    fn seek_voice(&mut self, sequence: &Sequence) -> bool {
        let Some((voice, time, is_used)) = sequence.voice_at(self.position) else { return false };
        let head = &self.heads[0];
        let is_same = head.voice.as_ref().is_some_and(|playing| Arc::ptr_eq(playing, voice));
        if !is_same || (head.time - time).0.abs() > VOICE_SLACK.0 {
            self.heads.rotate_right(1);
            self.heads[0] = ReadHead { voice: Some(Arc::clone(voice)), time, gain: 0.0 };
        }
        is_used
    }

    fn advance(&mut self, sequence: &Sequence, length: Seconds) {
        let Sequence { placement, span, .. } = sequence;
        let from = self.position;
        let to = placement.beats(placement.seconds(self.position) + length);
        self.release(|key| matches!(key.hold, Hold::Until(end) if end < to));
        let end = to.min(span.end);
        while sequence.notes.get(self.next_note).is_some_and(|(note, _)| note.start < end) {
            self.strike(sequence, self.next_note);
            self.next_note += 1;
        }
        for key in self.keys.iter_mut().flatten() {
            key.index.into_iter().for_each(|index| key.tone.bend_to(sequence.bend_at(index, to)));
        }
        if let Some(Metronome { meter, until }) = sequence.metronome {
            let count = (from.0 / meter.count().0).ceil();
            if meter.count() * count < end.min(until) {
                self.click = Click::new(count % f64::from(meter.numerator) == 0.0, self.rate);
            }
        }

        self.position = to;
        if to >= span.end && sequence.looped {
            self.jump(sequence, span.start);
            // What was played past the end is made up, so that the loop does not drag.
            if from < span.end {
                let overshoot = placement.seconds(to) - placement.seconds(span.end);
                self.advance(sequence, overshoot);
            }
        } else if to >= span.end {
            self.stop();
        }
    }
}
