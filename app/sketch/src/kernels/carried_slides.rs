//! Slide notes across a scripted step. A script sees only the notes that sound, and each that it emits takes along
//! the slides of the note that it was made from.

use humroll_score::{
    Note,
    slides::{slides_over, top_note_under},
};
use humroll_script::EmittedNote;

use crate::LaneNote;

/// Gives the `emitted` notes the porta and colour of their parents, and adds their slides.
///
/// Each of `inputs` has its `sounding_counts` notes that sound, in order, and then its slides.
pub(super) fn carry(emitted: &mut Vec<EmittedNote>, inputs: &[Vec<&LaneNote>], sounding_counts: &[usize]) {
    let mut slides = Vec::new();
    let mut riders: Vec<Vec<Vec<usize>>> =
        sounding_counts.iter().map(|&count| vec![Vec::new(); count]).collect();
    for (port, (notes, &count)) in inputs.iter().zip(sounding_counts).enumerate() {
        let sounding = Vec::from_iter(notes[..count].iter().map(|it| &it.note));
        for (index, LaneNote { note: slide, .. }) in notes.iter().enumerate().skip(count) {
            match top_note_under(slide, &sounding) {
                Some(held) => riders[port][held].push(index),
                None if port == 0 => {
                    slides.push(EmittedNote { note: slide.clone(), parent: Some((port, index)) })
                }
                None => {}
            }
        }
    }

    for EmittedNote { note, parent } in emitted.iter_mut() {
        let Some((port, held_index)) = *parent else { continue };
        let held = &inputs[port][held_index].note;
        *note = note.clone().with_flags_of(held);
        for &index in &riders[port][held_index] {
            let slide = &inputs[port][index].note;
            let copy = Note {
                start: slide.start + (note.start - held.start),
                midi: slide.midi.transposed(i32::from(note.midi.get()) - i32::from(held.midi.get())),
                velocity: (slide.velocity + (note.velocity - held.velocity)).clamp(0.0, 1.0),
                origin: None,
                ..slide.clone()
            };
            if slides_over(&copy, note) {
                slides.push(EmittedNote { note: copy, parent: Some((port, index)) });
            }
        }
    }

    // One slide moves a whole chord, and is written for its top note.
    slides.sort_by(|EmittedNote { note: a, .. }, EmittedNote { note: b, .. }| {
        a.start.0.total_cmp(&b.start.0).then((a.color, b.midi).cmp(&(b.color, a.midi)))
    });
    slides.dedup_by_key(|it| (it.note.start, it.note.color));
    emitted.extend(slides);
}
