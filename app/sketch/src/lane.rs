//! A lane: an output of the graph, as evaluated.

use std::sync::Arc;

use humroll_score::{Beats, Key, MidiFile, Note};

use crate::{Phrase, Settings};

/// A note that is less early than this was meant for the downbeat, not as a pickup.
const SLIGHTLY_EARLY: Beats = Beats(0.2);

/// The notes of one part, with the settings that made them and their destination in FL Studio.
#[derive(Clone)]
#[non_exhaustive]
pub struct Lane {
    /// Its name in the document.
    pub id: String,
    /// Its name for people.
    pub name: String,
    /// The settings in force.
    pub settings: Settings,
    /// Its notes.
    pub phrase: Arc<Phrase>,
}

impl Lane {
    /// The key of the notes as they stand, after transposition.
    pub fn key(&self) -> Option<Key> {
        self.phrase.tuning.key().map(|key| key.transposed(self.phrase.transposition))
    }

    /// The whole bars that are put before bar 1 on delivery, since a pattern has no room for a pickup.
    pub fn pickup_bars(&self) -> u32 {
        let first = self.phrase.notes.first().map_or(Beats(0.0), |first| first.note.start);
        (-(first + SLIGHTLY_EARLY).0 / self.phrase.meter.bar().0).ceil() as u32
    }

    /// The notes that Send and Export deliver. None starts before 0, and none is dropped for being early.
    pub fn accepted(&self) -> Vec<Note> {
        let shift = self.phrase.meter.bar() * f64::from(self.pickup_bars());
        let deliver = |note: Note| match note.start + shift {
            start if start >= Beats(0.0) => Note { start, ..note },
            early => Note { start: Beats(0.0), length: (note.length + early).max(note.length / 2.0), ..note },
        };
        self.phrase.notes.iter().map(|note| deliver(note.note)).collect()
    }

    /// The accepted notes as a MIDI file, at the lane's tempo.
    pub fn to_midi(&self) -> Vec<u8> {
        let (bpm, meter) = (self.phrase.placement.bpm(), self.phrase.meter);
        MidiFile { bpm, meter, notes: self.accepted() }.to_bytes(&self.name)
    }

    /// What was done to the take, in a line; or why there are no notes.
    pub fn summary(&self) -> String {
        let phrase = &self.phrase;
        if phrase.notes.is_empty() {
            return self.why_empty().to_owned();
        }
        let cents = (phrase.tuning.offset() * 100.0).round();
        let grid = self.settings.grid.filter(|grid| grid.step().is_some());
        let remarks = [
            Some(counted(phrase.notes.len(), "note")),
            (cents.abs() >= 10.0).then(|| {
                format!(
                    "sung {} cents {}, corrected",
                    cents.abs(),
                    if cents < 0.0 { "flat" } else { "sharp" }
                )
            }),
            phrase.tuning.key().map(|key| key.to_string()),
            Some(phrase.placement.bpm().to_string()),
            grid.map(|grid| format!("on a {grid} grid")),
            (phrase.crowded_out > 0)
                .then(|| format!("{} too quick for that grid left out", counted(phrase.crowded_out, "note"))),
            (phrase.transposition != 0).then(|| {
                let direction = if phrase.transposition < 0 { "down" } else { "up" };
                match phrase.transposition.unsigned_abs() as usize {
                    semitones if semitones % 12 == 0 => {
                        format!("{direction} {}", counted(semitones / 12, "octave"))
                    }
                    semitones => format!("{direction} {}", counted(semitones, "semitone")),
                }
            }),
            (self.pickup_bars() > 0).then(|| {
                format!("delivered {} later, to keep the pickup", counted(self.pickup_bars() as usize, "bar"))
            }),
        ];
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    fn why_empty(&self) -> &'static str {
        let Some(analysis) = &self.phrase.analysis else { return "No notes: the MIDI file has none left." };
        let frames = analysis.frames();
        if self.phrase.heard > 0 {
            "No notes are left. Lower the shortest note or the least confidence, or undo."
        } else if frames.iter().all(|frame| frame.peak < 1e-4) {
            "No notes: the recording is silent. Check that the microphone is on and not muted, or use another file."
        } else {
            "No notes: nothing in the recording holds a pitch. Hum closer to the microphone, with a \"dum\" on each note."
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
