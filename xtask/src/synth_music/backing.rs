//! Random backings for a sung line: drums, bass, chords that fit its notes, and other melodies to mistake for it.

use super::oscillator::Oscillator;
use super::{DRUM_CHANNEL, Instrument, MidiNote, SoundFontPlayer};
use crate::metrics::Label;
use crate::rng::SeededRng;

/// General MIDI programs, from 0.
const BASSES: [i32; 10] = [32, 33, 33, 34, 35, 36, 38, 39, 0, 43];
const COMPING: [i32; 20] = [0, 0, 0, 1, 2, 4, 4, 5, 7, 11, 16, 18, 24, 25, 25, 26, 27, 29, 30, 46];
const PADS: [i32; 12] = [48, 48, 49, 50, 51, 61, 62, 88, 89, 90, 95, 19];
const LEADS: [i32; 30] = [
    0, 4, 11, 21, 22, 24, 26, 29, 30, 40, 40, 40, 41, 42, 48, 56, 57, 60, 64, 65, 66, 68, 70, 71, 73, 75, 79,
    80, 81, 87,
];

/// Kick, snare, clap, hats, toms, cymbals and hand percussion.
const DRUM_KEYS: [i32; 14] = [36, 36, 38, 38, 39, 42, 42, 46, 45, 48, 49, 51, 54, 63];

/// Semitones above the root: triads, a suspension and sevenths.
const CHORDS: [&[i32]; 7] =
    [&[0, 4, 7], &[0, 4, 7], &[0, 3, 7], &[0, 3, 7], &[0, 5, 7], &[0, 3, 7, 10], &[0, 4, 7, 11]];

const QUARTET_RANGES: [[f32; 2]; 4] = [[38.0, 52.0], [52.0, 62.0], [58.0, 68.0], [64.0, 78.0]];

struct Chord {
    root: i32,
    intervals: &'static [i32],
}

struct Arranger<'a> {
    rng: &'a mut SeededRng,
    seconds: f32,
    beat: f32,
    /// The time of the first beat, which is never after the start.
    origin: f32,
    beats_per_chord: f32,
    chords: Vec<Chord>,
    semitones_sharp: f32,
    instruments: Vec<Instrument>,
    /// For each channel, what plays in place of its instrument.
    oscillators: Vec<Option<Oscillator>>,
    notes: Vec<MidiNote>,
}

/// Who plays.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ensemble {
    Melody,
    Bass,
    Quartet,
    Drums,
    Band,
}

/// A backing of so many `seconds` for the notes that are `sung`.
pub(crate) fn perform(
    player: &SoundFontPlayer,
    ensemble: Ensemble,
    sung: &[Label],
    seconds: f32,
    rng: &mut SeededRng,
) -> Vec<f32> {
    let mut arranger = Arranger::new(sung, seconds, rng);
    match ensemble {
        Ensemble::Melody => arranger.melody(45.0, 82.0),
        Ensemble::Bass => arranger.bass(),
        Ensemble::Quartet => QUARTET_RANGES.into_iter().for_each(|[low, high]| arranger.melody(low, high)),
        Ensemble::Drums => arranger.drums(),
        Ensemble::Band => arranger.band(sung),
    }
    let Arranger { instruments, oscillators, mut notes, semitones_sharp, .. } = arranger;
    let oscillator_of = |note: &MidiNote| oscillators.get(note.channel)?.as_ref();
    let synthesised: Vec<MidiNote> = notes.extract_if(.., |note| oscillator_of(note).is_some()).collect();
    let mut samples = player.play(&instruments, &notes, seconds);
    for (note, oscillator) in synthesised.iter().filter_map(|note| Some((note, oscillator_of(note)?))) {
        oscillator.add(note, semitones_sharp, &mut samples, player.rate);
    }
    samples
}

impl<'a> Arranger<'a> {
    fn new(sung: &[Label], seconds: f32, rng: &'a mut SeededRng) -> Self {
        let beat = rng.log_uniform(0.36, 0.95);
        let origin = -rng.uniform(0.0, 2.0 * beat);
        let beats_per_chord = *rng.pick(&[1.0, 2.0, 2.0, 4.0]);
        let semitones_sharp =
            sung.first().map_or(0.0, |it| it.pitch.0 - it.pitch.0.round()) + rng.normal(0.15);
        let span = beat * beats_per_chord;
        let chord = |index: usize| {
            let middle = origin + (index as f32 + 0.5) * span;
            let note = sung.iter().find(|it| it.offset.0 as f32 > middle).or(sung.last());
            let tone = note.map_or(rng.uniform(0.0, 12.0), |it| it.pitch.0 - semitones_sharp).round() as i32;
            let intervals = *rng.pick(&CHORDS);
            Chord { root: tone - rng.pick(intervals), intervals }
        };
        let chords = (0..=((seconds - origin) / span) as usize).map(chord).collect();
        let (instruments, oscillators, notes) = Default::default();
        Self {
            rng,
            seconds,
            beat,
            origin,
            beats_per_chord,
            chords,
            semitones_sharp,
            instruments,
            oscillators,
            notes,
        }
    }

    fn band(&mut self, sung: &[Label]) {
        self.comping();
        if self.rng.chance(0.75) {
            self.bass();
        }
        if self.rng.chance(0.3) {
            self.comping();
        }
        if self.rng.chance(0.5) {
            self.pad();
        }
        if self.rng.chance(0.45) {
            self.melody(55.0, 84.0);
        }
        if self.rng.chance(0.2) {
            self.guide_melody(sung);
        }
        if self.rng.chance(0.65) {
            self.drums();
        }
    }

    /// Returns its channel.
    fn add_instrument(&mut self, programs: &[i32]) -> usize {
        let is_bass = programs == BASSES;
        let is_synthesiser = self.rng.chance(if is_bass { 0.4 } else { 0.08 });
        self.oscillators.push(is_synthesiser.then(|| Oscillator::random(is_bass, self.rng)));
        self.instruments.push(Instrument {
            program: *self.rng.pick(programs),
            semitones_sharp: self.semitones_sharp + self.rng.normal(0.03),
            reverb: self.rng.uniform(0.0, 1.0),
        });
        self.instruments.len() - 1
    }

    /// Starts and lengths, in beats, that fill the recording.
    fn rhythm(&mut self, lengths: &[f32]) -> Vec<(f32, f32)> {
        let mut rhythm = Vec::new();
        let mut at = 0.0;
        while self.origin + at * self.beat < self.seconds {
            let length = *self.rng.pick(lengths);
            rhythm.push((at, length));
            at += length;
        }
        rhythm
    }

    /// The keys of the chord at this beat, from `lowest` up.
    fn chord_keys(&self, beats: f32, lowest: i32, count: usize) -> Vec<i32> {
        let Chord { root, intervals } = self.chords[(beats / self.beats_per_chord) as usize];
        (lowest..).filter(|key| intervals.contains(&(key - root).rem_euclid(12))).take(count).collect()
    }

    fn strike(&mut self, channel: usize, key: i32, (at, length): (f32, f32), velocity: f32) {
        let start = self.origin + at * self.beat + self.rng.normal(0.005);
        let end = start + length * self.beat;
        if end > 0.05 {
            self.notes.push(MidiNote {
                channel,
                key,
                start,
                end,
                velocity: velocity + self.rng.normal(0.06),
            });
        }
    }

    fn bass(&mut self) {
        let channel = self.add_instrument(&BASSES);
        let lowest = self.rng.uniform(22.0, 42.0) as i32;
        let velocity = self.rng.uniform(0.6, 1.0);
        let lengths = *self.rng.pick(&[[0.5, 0.5], [1.5, 0.5], [1.0, 2.0], [2.0, 2.0]]);
        for (at, length) in self.rhythm(&lengths) {
            let root = self.chords[(at / self.beats_per_chord) as usize].root;
            self.strike(channel, lowest + (root - lowest).rem_euclid(12), (at, 0.95 * length), velocity);
        }
    }

    fn comping(&mut self) {
        let channel = self.add_instrument(&COMPING);
        let lowest = self.rng.uniform(43.0, 66.0) as i32;
        let velocity = self.rng.uniform(0.45, 0.85);
        let is_broken = self.rng.chance(0.5);
        let ring = self.rng.uniform(0.6, if is_broken { 3.0 } else { 1.0 });
        let lengths = *self.rng.pick(&[[0.25, 0.5], [0.5, 0.5], [0.5, 1.0], [1.0, 1.0], [1.0, 2.0]]);
        for (at, length) in self.rhythm(&lengths) {
            let keys = self.chord_keys(at, lowest, if is_broken { 6 } else { 4 });
            for key in if is_broken { vec![*self.rng.pick(&keys)] } else { keys } {
                self.strike(channel, key, (at, length * ring), velocity);
            }
        }
    }

    fn pad(&mut self) {
        let channel = self.add_instrument(&PADS);
        let lowest = self.rng.uniform(48.0, 72.0) as i32;
        let velocity = self.rng.uniform(0.35, 0.8);
        let voices = *self.rng.pick(&[1, 2, 3, 4]);
        for (at, length) in self.rhythm(&[self.beats_per_chord]) {
            for key in self.chord_keys(at, lowest, voices) {
                self.strike(channel, key, (at, 0.99 * length), velocity);
            }
        }
    }

    /// A line around some pitch between `low` and `high`.
    fn melody(&mut self, low: f32, high: f32) {
        let channel = self.add_instrument(&LEADS);
        let lowest = self.rng.uniform(low, high) as i32 - 4;
        let velocity = self.rng.uniform(0.55, 0.95);
        let legato = self.rng.uniform(0.7, 1.0);
        for (at, length) in self.rhythm(&[0.25, 0.5, 0.5, 1.0, 1.0, 1.5, 2.0]) {
            let keys = self.chord_keys(at, lowest, 3);
            let key = self.rng.pick(&keys) + self.rng.pick(&[0, 0, 0, -1, 2]);
            self.strike(channel, key, (at, length * legato), velocity);
        }
    }

    /// An instrument that plays the singer's notes, as a karaoke track's often does.
    fn guide_melody(&mut self, sung: &[Label]) {
        let channel = self.add_instrument(&LEADS);
        let octave = *self.rng.pick(&[0, 0, 12]);
        let velocity = self.rng.uniform(0.35, 0.7);
        for label in sung {
            let key = (label.pitch.0 - self.semitones_sharp).round() as i32 + octave;
            let at = (label.onset.0 as f32 + self.rng.normal(0.05) - self.origin) / self.beat;
            self.strike(channel, key, (at, (label.offset - label.onset).0 as f32 / self.beat), velocity);
        }
    }

    fn drums(&mut self) {
        let velocity = self.rng.uniform(0.5, 1.0);
        for _ in 0..4 {
            let key = *self.rng.pick(&DRUM_KEYS);
            let lengths = *self.rng.pick(&[[0.25, 0.5], [0.5, 0.5], [0.5, 1.5], [1.0, 1.0], [2.0, 2.0]]);
            for (at, _) in self.rhythm(&lengths) {
                self.strike(DRUM_CHANNEL, key, (at, 0.2), velocity);
            }
        }
    }
}
