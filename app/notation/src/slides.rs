//! Keeping slide notes with the notes that they bend, when notes are chosen or moved.

use humroll_score::{Beats, Note, slides::slides_over};

use crate::note::SAME_BEAT;

/// A slide bends at most this many notes, which keeps the work linear. No instrument has more voices.
const MOST_VOICES: usize = 128;

/// Some notes, and which of them each slide among them bends.
pub struct BentNotes<'n> {
    notes: &'n [Note],
    /// For each note, the indices of those that it bends.
    bent: Vec<Vec<usize>>,
}

impl<'n> BentNotes<'n> {
    /// `notes` may be in any order.
    pub fn among(notes: &'n [Note]) -> Self {
        let mut bent = vec![Vec::new(); notes.len()];
        for color in colors_with_slides(notes) {
            let sounding = sorted_by(notes, |note| sounds_in(note, color), |note| note.start);
            let mut upcoming = sounding.into_iter().peekable();
            let mut held: Vec<usize> = Vec::new();
            for index in sorted_by(notes, |note| note.slide && note.color == color, |note| note.start) {
                let slide = &notes[index];
                held.extend(std::iter::from_fn(|| upcoming.next_if(|&next| notes[next].start < slide.end())));
                held.retain(|&it| notes[it].end() > slide.start);
                held.drain(..held.len().saturating_sub(MOST_VOICES));
                bent[index] = held.iter().copied().filter(|&it| slides_over(slide, &notes[it])).collect();
            }
        }
        Self { notes, bent }
    }

    /// The note that the slide at `index` is written for: the top one of those that it bends first.
    pub fn held_under(&self, index: usize) -> Option<usize> {
        let reached = |note: &Note| note.start.max(self.notes[index].start).0;
        self.bent[index].iter().copied().min_by(|&a, &b| {
            let [a, b] = [a, b].map(|it| &self.notes[it]);
            reached(a).total_cmp(&reached(b)).then(b.midi.cmp(&a.midi))
        })
    }

    /// For each note, whether it `is_wanted`. A slide is, if the note that it is written for is.
    pub fn select(&self, is_wanted: impl Fn(&Note) -> bool) -> Vec<bool> {
        (0..self.notes.len())
            .map(|index| is_wanted(&self.notes[self.held_under(index).unwrap_or(index)]))
            .collect()
    }

    /// Takes each slide along with its note. `moved` are the same notes, at other starts and velocities.
    ///
    /// A slide is then shortened or lengthened as far as it takes to bend the same notes as before, and no others.
    /// Gives the number of slides for which there is no such place. `tick` is the least overlap.
    pub fn follow(&self, moved: &mut [Note], tick: Beats) -> usize {
        let mut astray = 0;
        for color in colors_with_slides(self.notes) {
            let neighbours = Neighbours::of(self.notes, moved, color);
            for (index, slide) in self.notes.iter().enumerate().filter(|(_, note)| note.color == color) {
                let Some(held) = self.held_under(index) else { continue };
                let louder = moved[held].velocity - self.notes[held].velocity;
                let start = (slide.start + (moved[held].start - self.notes[held].start)).max(Beats(0.0));
                let fitted = self.fitted(index, start, moved, neighbours.room_around(slide), tick);
                astray += usize::from(fitted.is_none());
                let (start, end) = fitted.unwrap_or((start, start + slide.length));
                let velocity = (slide.velocity + louder).clamp(0.0, 1.0);
                moved[index] = Note { start, length: end - start, velocity, ..moved[index].clone() };
            }
        }
        astray
    }

    /// The start and the end of the slide at `index`, as near to `start` as the `moved` notes and its room allow.
    fn fitted(
        &self,
        index: usize,
        start: Beats,
        moved: &[Note],
        (mut earliest_start, latest_end): (Beats, Beats),
        tick: Beats,
    ) -> Option<(Beats, Beats)> {
        let slide = &self.notes[index];
        let mut latest_start = latest_end - tick;
        let mut earliest_end = Beats(0.0);
        for &bent in &self.bent[index] {
            // A note that starts after the slide is bent by itself, and no longer as one of its chord.
            if self.notes[bent].start <= slide.start + SAME_BEAT {
                earliest_start = earliest_start.max(moved[bent].start);
            }
            latest_start = latest_start.min(moved[bent].end() - tick);
            earliest_end = earliest_end.max(moved[bent].start + tick);
        }
        let has_room = earliest_start <= latest_start + SAME_BEAT && earliest_end <= latest_end + SAME_BEAT;
        let fitted_start = start.max(earliest_start).min(latest_start);
        let end = (start + slide.length).max(earliest_end).max(fitted_start + tick).min(latest_end);
        has_room.then_some((fitted_start, end))
    }
}

/// Where the notes of one colour that sound have gone, by where they were.
struct Neighbours {
    /// Each old end, rising, with the latest new end of the notes up to it.
    ends: Vec<(Beats, Beats)>,
    /// Each old start, falling, with the earliest new start of the notes from it on.
    starts: Vec<(Beats, Beats)>,
}

impl Neighbours {
    fn of(old: &[Note], new: &[Note], color: u8) -> Self {
        let running = |edge: fn(&Note) -> Beats, sign: f64, extreme: fn(Beats, Beats) -> Beats| {
            let order = sorted_by(old, |note| sounds_in(note, color), |note| edge(note) * sign);
            let pairs = order.into_iter().scan(Beats(-sign * f64::INFINITY), |so_far, index| {
                *so_far = extreme(*so_far, edge(&new[index]));
                Some((edge(&old[index]), *so_far))
            });
            pairs.collect()
        };
        Self {
            ends: running(Note::end, 1.0, Beats::max),
            starts: running(|note| note.start, -1.0, Beats::min),
        }
    }

    /// The span that is now free of the notes that were before `slide`, and of those that were after it.
    fn room_around(&self, slide: &Note) -> (Beats, Beats) {
        let before = &self.ends[..self.ends.partition_point(|it| it.0 <= slide.start + SAME_BEAT)];
        let after = &self.starts[..self.starts.partition_point(|it| it.0 >= slide.end() - SAME_BEAT)];
        (before.last().map_or(Beats(0.0), |it| it.1), after.last().map_or(Beats(f64::INFINITY), |it| it.1))
    }
}

fn colors_with_slides(notes: &[Note]) -> impl Iterator<Item = u8> {
    (0..Note::COLORS).filter(|&color| notes.iter().any(|note| note.slide && note.color == color))
}

/// Whether a slide of `color` could bend it.
fn sounds_in(note: &Note, color: u8) -> bool {
    !note.slide && note.color == color && note.length > Beats(0.0)
}

/// The indices of the notes that are wanted.
fn sorted_by(notes: &[Note], is_wanted: impl Fn(&Note) -> bool, key: impl Fn(&Note) -> Beats) -> Vec<usize> {
    let mut indices = Vec::from_iter((0..notes.len()).filter(|&index| is_wanted(&notes[index])));
    indices.sort_by(|&a, &b| key(&notes[a]).0.total_cmp(&key(&notes[b]).0));
    indices
}
