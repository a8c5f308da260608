//! From what was sung to what was meant: the singer's offset from A440 and the key, chosen together.

use humroll_dsp::{Pitch, SungNote};

use crate::{Key, KeyChoice, NoteNumber, Scale};

/// How far an amateur's note lands from the one meant, in semitones: one standard deviation.
const MISS: f32 = 0.3;
/// Offsets are tried in these steps, in semitones.
const OFFSET_STEP: f32 = 0.05;
/// How often a tune uses each semitone above the root.
const MAJOR_USE: [f32; 12] = [0.19, 0.005, 0.15, 0.008, 0.17, 0.11, 0.008, 0.18, 0.005, 0.10, 0.01, 0.064];
const MINOR_USE: [f32; 12] = [0.20, 0.01, 0.12, 0.16, 0.005, 0.13, 0.008, 0.17, 0.07, 0.015, 0.09, 0.022];

/// How sung pitches are read as whole notes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuning {
    offset: f32,
    key: Option<Key>,
    strict: bool,
}

impl Tuning {
    /// The tuning that explains `notes` best, within what the user has chosen.
    pub fn infer(notes: &[SungNote], choice: KeyChoice) -> Self {
        let keys: Vec<Key> = match choice {
            KeyChoice::Given(key) => vec![key],
            KeyChoice::Auto if !notes.is_empty() => (0..12)
                .flat_map(|root| [Key::new(root, Scale::MAJOR), Key::new(root, Scale::MINOR)])
                .collect(),
            KeyChoice::Auto | KeyChoice::Off => Vec::new(),
        };
        let strict = choice != KeyChoice::Auto;
        let sung = octave_histogram(notes);
        let tunings = keys.into_iter().flat_map(|key| {
            (-10..=10).map(move |steps| Self { offset: steps as f32 * OFFSET_STEP, key: Some(key), strict })
        });
        let scored = tunings.map(|tuning| (tuning.log_likelihood(&sung), tuning));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Self::default, |(_, tuning)| tuning)
    }

    /// Semitones by which the singer was above A440; negative is flat.
    pub fn offset(&self) -> f32 {
        self.offset
    }

    /// The key, unless notes are plainly rounded.
    pub fn key(&self) -> Option<Key> {
        self.key
    }

    /// The whole note that `sung` most likely meant.
    pub fn meant(&self, sung: Pitch) -> NoteNumber {
        let best = self.readings(sung).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(NoteNumber::nearest(sung), |(note, _)| note)
    }

    /// The notes that `sung` may have meant, each with its log-likelihood.
    fn readings(&self, sung: Pitch) -> impl Iterator<Item = (NoteNumber, f32)> {
        let corrected = sung.0 - self.offset;
        (-2..=2).map(move |step| {
            let note = NoteNumber::saturating(corrected.round() as i64 + step);
            let miss = (corrected - Pitch::from(note).0) / MISS;
            (note, self.share(note).ln() - 0.5 * miss * miss)
        })
    }

    /// The share of a tune's notes that have the pitch class of `note`.
    fn share(&self, note: NoteNumber) -> f32 {
        match self.key {
            None => 1.0,
            Some(key) if self.strict => f32::from(key.contains(note)),
            Some(key) if key.scale() == Scale::MAJOR => MAJOR_USE[usize::from(key.degree(note))],
            Some(key) => MINOR_USE[usize::from(key.degree(note))],
        }
    }

    fn log_likelihood(&self, sung: &[(Pitch, f32)]) -> f32 {
        // One wild note must not decide the key.
        const STRAY: f32 = 0.002;
        let explained = |pitch| STRAY + self.readings(pitch).map(|(_, log)| log.exp()).sum::<f32>();
        let fit: f32 = sung.iter().map(|&(pitch, weight)| weight * explained(pitch).ln()).sum();
        // With little to go on, assume a singer near A440.
        fit - 2.0 * self.offset * self.offset
    }
}

/// The notes folded into one octave, so that the search costs the same for any length of take.
fn octave_histogram(notes: &[SungNote]) -> Vec<(Pitch, f32)> {
    const BINS: usize = (12.0 / OFFSET_STEP) as usize;
    let mut weights = [0.0; BINS];
    for note in notes {
        // A long note says more about tuning than a passing one.
        let weight = ((note.offset - note.onset).0 as f32 / 0.25).min(1.5);
        weights[(note.pitch.0 / OFFSET_STEP).round() as usize % BINS] += weight;
    }
    let bins = weights.into_iter().enumerate().filter(|&(_, weight)| weight > 0.0);
    bins.map(|(bin, weight)| (Pitch(60.0 + bin as f32 * OFFSET_STEP), weight)).collect()
}

#[cfg(test)]
mod tests {
    use humroll_dsp::Seconds;

    use super::*;

    fn read(pitches: &[f32], choice: &str) -> (Tuning, Vec<u8>) {
        let sung = |&pitch| SungNote {
            onset: Seconds(0.0),
            offset: Seconds(0.4),
            pitch: Pitch(pitch),
            velocity: 0.8,
            confidence: 1.0,
        };
        let tuning = Tuning::infer(&pitches.iter().map(sung).collect::<Vec<_>>(), choice.parse().unwrap());
        (tuning, pitches.iter().map(|&pitch| tuning.meant(Pitch(pitch)).get()).collect())
    }

    #[test]
    fn a_flat_singer_gets_the_notes_that_were_meant() {
        let sung = [52.7, 55.55, 57.75, 59.4, 52.65, 60.6, 59.7, 57.45, 55.7, 54.6, 52.7];
        let (tuning, notes) = read(&sung, "auto");
        assert_eq!(notes, [53, 56, 58, 60, 53, 61, 60, 58, 56, 55, 53]);
        assert_eq!(tuning.key(), "F minor".parse().ok());
        assert!((tuning.offset() + 0.37).abs() < 0.08, "{tuning:?}");
    }

    #[test]
    fn a_clear_accidental_survives_a_guessed_key_but_not_a_given_one() {
        let sung = [60.0, 62.0, 64.0, 65.0, 67.0, 68.1, 69.0, 71.0, 72.0, 67.0, 64.0, 60.0];
        assert_eq!(read(&sung, "auto").1[5], 68);
        assert_eq!(read(&sung, "C major").1[5], 69);
    }

    #[test]
    fn off_rounds_plainly() {
        let (tuning, notes) = read(&[59.4, 59.6, 61.45], "off");
        assert_eq!((tuning, notes), (Tuning::default(), vec![59, 60, 61]));
    }
}
