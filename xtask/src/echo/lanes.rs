//! What humroll plays during a take: its own synthesiser, in time with the performer.

use anyhow::Result;
use humroll_audio::{Metronome, Sequence, decode_file};
use humroll_dsp::Seconds;
use humroll_score::{Bpm, Instrument, Meter, Note, NoteNumber, Placement, Sound};

use crate::metrics::Label;
use crate::rng::SeededRng;

/// By how many seconds a performer is early or late, as a standard deviation.
const TIMING_ERROR: f32 = 0.012;
/// The lanes fill a longer gap between the performer's onsets with steps of their own.
const LONGEST_STEP: Seconds = Seconds(0.3);
/// The silence before the first click, as in a take.
const RUN_UP: Seconds = Seconds(0.15);
const ROOTS: [u8; 4] = [57, 53, 48, 55];
const STEPS_IN_A_BAR: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arrangement {
    /// The metronome alone.
    Clicks,
    Drums,
    /// A bass line over held chords.
    Harmony,
    /// Drums, bass and stabs.
    Band,
    /// A lead that has the performer's own notes.
    Unison,
}

pub(super) struct Lanes {
    bpm: Bpm,
    length: Seconds,
    notes: Vec<(Note, Instrument)>,
    /// The metronome counts in until then.
    clicks_end: Seconds,
}

impl Lanes {
    /// They come in at `start`, after a count-in, and strike with each of the `performed` notes.
    pub(super) fn new(
        arrangement: Arrangement,
        performed: &[Label],
        [start, length]: [Seconds; 2],
        rng: &mut SeededRng,
    ) -> Self {
        let bpm = Bpm(rng.uniform(80.0, 150.0).into());
        let steps = steps(performed, start, length, rng);
        let mut notes = Vec::new();
        let mut add = |sound: Sound, midi: u8, onset: Seconds, length: Seconds| {
            let midi = NoteNumber::saturating(midi.into());
            let note = Note::new(bpm.beats(onset - RUN_UP), bpm.beats(length), midi, rng.uniform(0.6, 0.9));
            notes.push((note, sound.into()));
        };
        for (number, pair) in steps.windows(2).enumerate() {
            use Arrangement::{Band, Drums, Harmony};
            let (onset, step) = (pair[0], pair[1] - pair[0]);
            let root = ROOTS[number / STEPS_IN_A_BAR % ROOTS.len()];
            let chord = [root, root + 4, root + 7];
            if matches!(arrangement, Drums | Band) {
                add(Sound::Drums, [36, 42, 38, 42][number % 4], onset, step);
            }
            if matches!(arrangement, Harmony | Band) && number % 4 != 1 {
                add(Sound::Bass, root - 24 + [0, 0, 7, 12][number % 4], onset, step * 0.8);
            }
            if arrangement == Band && number % 2 == 1 {
                chord.into_iter().for_each(|midi| add(Sound::Keys, midi, onset, step * 0.6));
            }
            if arrangement == Harmony && number % STEPS_IN_A_BAR == 0 {
                let bar_end = steps.get(number + STEPS_IN_A_BAR).copied().unwrap_or(length);
                chord.into_iter().for_each(|midi| add(Sound::Pad, midi, onset, bar_end - onset));
            }
        }
        for label in performed.iter().filter(|_| arrangement == Arrangement::Unison) {
            add(Sound::Lead, NoteNumber::nearest(label.pitch).get(), label.onset, label.offset - label.onset);
        }
        Self {
            bpm,
            length,
            notes,
            clicks_end: if arrangement == Arrangement::Clicks { length } else { start },
        }
    }

    /// As the output gets them, at 44.1 kHz.
    pub(super) fn render(&self) -> Result<Vec<f32>> {
        let span = self.bpm.beats(-RUN_UP)..self.bpm.beats(self.length - RUN_UP);
        let mut sequence = Sequence::new(Placement::new(self.bpm, Seconds(0.0)), span, self.notes.clone());
        sequence.metronome =
            Some(Metronome { meter: Meter::default(), until: self.bpm.beats(self.clicks_end - RUN_UP) });
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, sequence.to_wav())?;
        Ok(decode_file(file.path())?.0)
    }
}

/// The times at which the lanes strike, and their end.
fn steps(performed: &[Label], start: Seconds, end: Seconds, rng: &mut SeededRng) -> Vec<Seconds> {
    const SHORTEST_STEP: Seconds = Seconds(0.08);
    let onsets = performed.iter().map(|label| label.onset + Seconds(rng.normal(TIMING_ERROR).into()));
    let mut steps = vec![start];
    for next in onsets.chain([end]) {
        let last = steps[steps.len() - 1];
        if next - last > SHORTEST_STEP {
            let count = ((next - last).0 / LONGEST_STEP.0).ceil() as u32;
            steps.extend((1..=count).map(|step| last + (next - last) * f64::from(step) / f64::from(count)));
        }
    }
    steps
}
