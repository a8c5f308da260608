use super::{as_overlapping, rendered};
use crate::{Beats, Note, NoteNumber};

fn note(start: f64, length: f64, midi: i64) -> Note {
    Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi), 0.8)
}

fn slide(start: f64, length: f64, midi: i64) -> Note {
    Note { slide: true, ..note(start, length, midi) }
}

/// The pitches that sound at `beat`, from the lowest key.
fn pitches_at(notes: &[Note], beat: f64) -> Vec<f32> {
    let pitch = |note: &Note| {
        let share = ((beat - note.start.0) / note.length.0) as f32;
        f32::from(note.midi.get()) + note.curve.as_ref().map_or(0.0, |curve| curve.at(share))
    };
    rendered(notes).iter().filter(|note| (note.start.0..note.end().0).contains(&beat)).map(pitch).collect()
}

#[test]
fn a_slide_is_silent_and_reaches_its_pitch_at_its_end_where_the_next_starts_from() {
    let notes = [note(0.0, 8.0, 48), slide(1.0, 1.0, 60), slide(4.0, 2.0, 56), slide(9.0, 1.0, 70)];
    let heard = [0.5, 1.5, 2.0, 3.0, 5.0, 7.0, 9.5].map(|beat| pitches_at(&notes, beat));
    assert_eq!(heard.concat(), [48.0, 54.0, 60.0, 60.0, 58.0, 56.0]);
}

#[test]
fn a_slide_that_outlasts_its_note_or_is_overtaken_stops_part_of_the_way() {
    assert_eq!(pitches_at(&[note(0.0, 2.0, 48), slide(1.0, 4.0, 56)], 1.5), [49.0]);
    let overtaken = [note(0.0, 8.0, 48), slide(0.0, 4.0, 56), slide(2.0, 2.0, 48)];
    assert_eq!([2.0, 3.0, 5.0].map(|beat| pitches_at(&overtaken, beat)).concat(), [52.0, 50.0, 48.0]);
}

#[test]
fn a_chord_moves_in_parallel_under_its_top_note_and_each_colour_alone() {
    let other = Note { color: 3, ..note(0.0, 4.0, 72) };
    let notes = [note(0.0, 4.0, 60), note(0.0, 4.0, 64), other, slide(1.0, 1.0, 66)];
    assert_eq!(pitches_at(&notes, 3.0), [62.0, 66.0, 72.0]);
}

#[test]
fn a_porta_note_glides_in_from_the_note_before() {
    let notes = [note(0.0, 1.0, 48), Note { porta: true, ..note(1.0, 1.0, 52) }];
    assert_eq!([1.0, 1.0625, 1.5].map(|beat| pitches_at(&notes, beat)).concat(), [48.0, 50.0, 52.0]);
}

#[test]
fn for_a_glide_mode_each_glide_becomes_a_note_that_the_one_before_overlaps() {
    let curved = [slide(1.0, 0.25, 50), slide(1.25, 0.25, 55)];
    let notes = [&[note(0.0, 4.0, 48)], &curved[..], &[slide(3.0, 0.5, 48), note(4.0, 1.0, 50)]].concat();
    assert_eq!(
        as_overlapping(&notes),
        [note(0.0, 1.125, 48), note(1.0, 2.125, 55), note(3.0, 1.0, 48), note(4.0, 1.0, 50)]
    );
}

#[test]
fn a_slide_from_the_very_start_leaves_the_first_note_a_lead() {
    let [first, second] = &as_overlapping(&[note(0.0, 2.0, 48), slide(0.0, 1.0, 55)])[..] else { panic!() };
    assert!(first.start < second.start && second.start < first.end() && second.end() == Beats(2.0));
}
