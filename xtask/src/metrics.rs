//! The measures of accuracy. Those of notes are mir_eval's, with its default tolerances.

use std::collections::BTreeSet;

use humroll_dsp::{FRAME_PERIOD, Frame, Pitch, Seconds, SungNote};
use humroll_score::{KeyChoice, Tuning};

/// 50 ms, and the half step of mir_eval's rounding to four decimals.
pub(crate) const TIME_TOLERANCE: Seconds = Seconds(0.050_05);
const OFFSET_SHARE: f64 = 0.2;
const PITCH_TOLERANCE: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    pub(crate) onset: Seconds,
    pub(crate) offset: Seconds,
    pub(crate) pitch: Pitch,
}

/// When a note counts as having found a label.
pub(crate) type Criterion = fn(&Label, &SungNote) -> bool;

/// COn.
pub(crate) fn onset(label: &Label, note: &SungNote) -> bool {
    (label.onset - note.onset).0.abs() <= TIME_TOLERANCE.0
}

/// COnP.
pub(crate) fn onset_pitch(label: &Label, note: &SungNote) -> bool {
    onset(label, note) && (label.pitch.0 - note.pitch.0).abs() <= PITCH_TOLERANCE
}

/// COnOff.
pub(crate) fn onset_offset(label: &Label, note: &SungNote) -> bool {
    let tolerance = TIME_TOLERANCE.max((label.offset - label.onset) * OFFSET_SHARE);
    onset(label, note) && (label.offset - note.offset).0.abs() <= tolerance.0
}

/// COnPOff.
pub(crate) fn onset_pitch_offset(label: &Label, note: &SungNote) -> bool {
    onset_pitch(label, note) && onset_offset(label, note)
}

/// The F-measure. Each label in turn takes the earliest free note that finds it, which for one voice
/// pairs all but the rarest cases as mir_eval does, and never more of them.
pub(crate) fn f_measure(labels: &[Label], notes: &[SungNote], criterion: Criterion) -> f64 {
    let mut free: Vec<&SungNote> = notes.iter().collect();
    for label in labels {
        if let Some(index) = free.iter().position(|note| criterion(label, note)) {
            free.remove(index);
        }
    }
    2.0 * (notes.len() - free.len()) as f64 / (labels.len() + notes.len()) as f64
}

/// The share of the published points whose nearest frame is within 50 cents. An unvoiced frame misses.
pub(crate) fn frame_accuracy(published: &[(Seconds, Pitch)], frames: &[Frame]) -> f64 {
    mean(published.iter().map(|(time, truth)| {
        let guess = frames.get((time.0 / FRAME_PERIOD.0).round() as usize).and_then(|frame| frame.pitch);
        guess.is_some_and(|guess| (guess.0 - truth.0).abs() <= PITCH_TOLERANCE).into()
    }))
}

/// Notes to add, delete or move for each note of `tune`, in the best key, with the default tuning.
pub(crate) fn fixes(tune: &[i32], notes: &[SungNote], curve: &[Frame]) -> f64 {
    let (_, readings) = Tuning::read(notes, curve, KeyChoice::Auto);
    let meant: Vec<i32> = readings.iter().map(|reading| reading.note.get().into()).collect();
    fixes_of(&meant, tune)
}

fn fixes_of(guess: &[i32], tune: &[i32]) -> f64 {
    let shift = best_shift(guess, tune);
    edit_distance(guess.iter().map(|pitch| pitch + shift), tune) as f64 / tune.len() as f64
}

/// The semitones that bring `guess` nearest to `tune`.
pub(crate) fn best_shift(guess: &[i32], tune: &[i32]) -> i32 {
    let shifts: BTreeSet<i32> =
        tune.iter().flat_map(|meant| guess.iter().map(move |pitch| meant - pitch)).collect();
    let edits = |shift: &i32| edit_distance(guess.iter().map(|pitch| pitch + shift), tune);
    shifts.into_iter().min_by_key(edits).unwrap_or(0)
}

/// The clips stop in mid-phrase, so either side may drop its last note for free.
fn edit_distance(guess: impl Iterator<Item = i32>, tune: &[i32]) -> usize {
    let mut row: Vec<usize> = (0..=tune.len()).collect();
    let mut above = row.clone();
    for pitch in guess {
        std::mem::swap(&mut row, &mut above);
        row[0] = above[0] + 1;
        for (j, &meant) in tune.iter().enumerate() {
            row[j + 1] = (above[j] + usize::from(pitch != meant)).min(above[j + 1] + 1).min(row[j] + 1);
        }
    }
    [above, row].iter().flat_map(|row| row.iter().rev().take(2)).copied().min().unwrap_or(0)
}

/// The mean, or 0 of no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(onset: f64, offset: f64, pitch: f32) -> SungNote {
        let onset = Seconds(onset);
        let offset = Seconds(offset);
        let pitch = Pitch(pitch);
        SungNote { onset, offset, pitch, velocity: 1.0, confidence: 1.0 }
    }

    #[test]
    fn each_measure_asks_for_more_and_a_note_counts_once() {
        let labels = [0.0, 1.0, 2.0, 3.0].map(|onset| Label {
            onset: Seconds(onset),
            offset: Seconds(onset + 1.0),
            pitch: Pitch(60.0),
        });
        let notes = [
            note(0.0, 0.02, 60.0),
            note(0.05, 0.85, 60.4),
            note(1.0, 1.7, 60.0),
            note(2.0, 3.0, 60.6),
            note(3.06, 3.5, 60.0),
            note(3.5, 4.0, 60.0),
        ];
        let scores =
            [onset, onset_pitch, onset_offset, onset_pitch_offset].map(|it| f_measure(&labels, &notes, it));
        assert_eq!(scores, [0.6, 0.4, 0.4, 0.2]);
    }

    #[test]
    fn an_unvoiced_or_missing_frame_is_a_miss() {
        let frames = [Some(60.4), None, Some(60.6)].map(|pitch| Frame { pitch: pitch.map(Pitch), peak: 0.0 });
        let published = [0.0, 0.01, 0.02, 0.03].map(|time| (Seconds(time), Pitch(60.0)));
        assert_eq!(frame_accuracy(&published, &frames), 0.25);
    }

    #[test]
    fn fixes_forgive_the_key_and_a_cut_off_end_but_nothing_else() {
        let tune = [60, 62, 64, 65, 67];
        assert_eq!(fixes_of(&[50, 52, 54, 55], &tune), 0.0);
        assert_eq!(fixes_of(&[50, 52, 53, 54, 55, 57], &tune), 0.2);
        assert_eq!(fixes_of(&[50, 54, 55, 57], &tune), 0.2);
        assert_eq!(fixes_of(&[], &tune), 0.8);
    }
}
