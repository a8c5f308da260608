//! What slide notes do to the notes under them, and the two forms for an instrument that has no slide notes.

use std::sync::Arc;

use crate::{Beats, Note, NoteNumber, PitchCurve, pitch_curve::CurvePoint};

/// Notes that share less than this only touch. It is far below a tick.
const TOUCHING: Beats = Beats(1e-4);

/// A slide bends at most this many notes, which keeps the work linear. No instrument has more voices.
const MOST_VOICES: usize = 128;

/// FL Studio's manual calls it short, and gives no length.
const PORTAMENTO: Beats = Beats(0.125);

/// How long a note is held into the next, so that a synth's legato mode glides between them.
const OVERLAP: Beats = Beats(0.125);
/// A synth glides only from a note that has started. This is four ticks at FL Studio's usual resolution.
const LEAST_LEAD: Beats = Beats(1.0 / 24.0);

/// A straight glide of one note, in semitones above its key.
#[derive(Clone, Copy)]
struct Ramp {
    start: Beats,
    end: Beats,
    from: f32,
    to: f32,
}

impl Ramp {
    fn at(&self, position: Beats) -> f32 {
        if position >= self.end {
            return self.to;
        }
        self.from + (self.to - self.from) * ((position - self.start).0 / (self.end - self.start).0) as f32
    }

    fn rises(&self) -> bool {
        self.to > self.from
    }
}

/// A note that sounds, with the glides that slides have given it so far.
struct Voice<'n> {
    note: &'n Note,
    ramps: Vec<Ramp>,
}

impl Voice<'_> {
    fn bend_at(&self, position: Beats) -> f32 {
        self.ramps.last().map_or(0.0, |ramp| ramp.at(position))
    }

    fn pitch_at(&self, position: Beats) -> f32 {
        f32::from(self.note.midi.get()) + self.bend_at(position)
    }

    /// Takes over from any glide that is still under way.
    fn glide(&mut self, start: Beats, end: Beats, semitones: f32) {
        let from = self.bend_at(start);
        if let Some(last) = self.ramps.last_mut().filter(|last| last.end > start) {
            last.end = start;
            last.to = from;
        }
        self.ramps.push(Ramp { start, end, from, to: from + semitones });
    }
}

fn overlap(slide: &Note, note: &Note) -> bool {
    slide.color == note.color && slide.end().min(note.end()) - slide.start.max(note.start) > TOUCHING
}

/// Whether `slide` is a slide note that bends `note`.
pub fn slides_over(slide: &Note, note: &Note) -> bool {
    slide.slide && !note.slide && overlap(slide, note)
}

/// The index of the note that `slide` is written for, among `sounding` ones in order of their starts.
pub fn top_note_under(slide: &Note, sounding: &[&Note]) -> Option<usize> {
    let started = sounding.partition_point(|note| note.start < slide.end());
    let under =
        (started.saturating_sub(MOST_VOICES)..started).filter(|&index| slides_over(slide, sounding[index]));
    under.max_by_key(|&index| sounding[index].midi)
}

/// The notes that sound, in order of their starts.
fn voices(notes: &[Note]) -> Vec<Voice<'_>> {
    let mut sorted = Vec::from_iter(notes);
    sorted.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
    let (slides, sounding): (Vec<&Note>, Vec<&Note>) = sorted.into_iter().partition(|note| note.slide);
    let mut voices = Vec::from_iter(sounding.into_iter().map(|note| Voice { note, ramps: Vec::new() }));

    let mut held: Vec<usize> = Vec::new();
    let mut started = 0;
    for slide in slides {
        let due = voices.partition_point(|voice| voice.note.start < slide.end()).max(started);
        held.extend(started..due);
        started = due;
        held.retain(|&index| voices[index].note.end() > slide.start);
        held.drain(..held.len().saturating_sub(MOST_VOICES));

        let reached = held.iter().filter(|&&index| overlap(slide, voices[index].note));
        let reached =
            Vec::from_iter(reached.map(|&index| (voices[index].note.start.max(slide.start), index)));
        for chord in reached.chunk_by(|a, b| a.0 == b.0) {
            let start = chord[0].0;
            let top = chord.iter().map(|&(_, index)| voices[index].pitch_at(start)).fold(f32::MIN, f32::max);
            for &(_, index) in chord {
                voices[index].glide(start, slide.end(), f32::from(slide.midi.get()) - top);
            }
        }
    }
    voices
}

/// The notes that sound, in order of their starts, each with the pitch curve that slide notes and portamento give it.
/// A note that neither touches keeps the curve that it has.
pub fn rendered(notes: &[Note]) -> Vec<Note> {
    let mut before = [None::<f32>; Note::COLORS as usize];
    let render = |Voice { note, ramps }: Voice<'_>| {
        let key = f32::from(note.midi.get());
        let last_bend =
            ramps.iter().rfind(|ramp| ramp.start < note.end()).map_or(0.0, |it| it.at(note.end()));
        let earlier = before[usize::from(note.color % Note::COLORS)].replace(key + last_bend);
        let portamento = earlier.filter(|_| note.porta).map(|earlier| Ramp {
            start: note.start,
            end: (note.start + PORTAMENTO).min(ramps.first().map_or(note.end(), |first| first.start)),
            from: earlier - key,
            to: 0.0,
        });
        let point = |position: Beats, semitones| CurvePoint {
            share: ((position - note.start).0 / note.length.0) as f32,
            semitones,
        };
        let points = portamento.iter().chain(&ramps).flat_map(|ramp| {
            let end = ramp.end.min(note.end());
            [point(ramp.start, ramp.from), point(end, ramp.at(end))]
        });
        let curve = PitchCurve::through(points.collect()).map(Arc::new);
        Note { curve: curve.or_else(|| note.curve.clone()), ..note.clone() }
    };
    voices(notes).into_iter().map(render).collect()
}

/// The notes for an instrument that ignores slide notes and has a glide mode: where a slide would start, a note of
/// its pitch starts, and the one before is held a little into it.
pub fn as_overlapping(notes: &[Note]) -> Vec<Note> {
    let mut pieces = Vec::with_capacity(notes.len());
    for Voice { note, ramps } in voices(notes) {
        let mut steps = vec![(note.start, note.midi)];
        // A curved glide is several slides in a row, and a synth makes it of one note.
        for glide in ramps.chunk_by(|a, b| b.start - a.end < TOUCHING && a.rises() == b.rises()) {
            let (earlier_start, earlier_key) = steps[steps.len() - 1];
            let start = glide[0].start.max(earlier_start + LEAST_LEAD);
            let semitones = glide[glide.len() - 1].to.round() as i64;
            let key = NoteNumber::saturating(i64::from(note.midi.get()) + semitones);
            if key != earlier_key && start + LEAST_LEAD <= note.end() {
                steps.push((start, key));
            }
        }
        for (index, &(start, midi)) in steps.iter().enumerate() {
            let start_of = |index: usize| steps.get(index).map_or(note.end(), |step| step.0);
            let next = start_of(index + 1);
            let end = next + OVERLAP.min((start_of(index + 2) - next) / 2.0);
            let length = if steps.len() == 1 { note.length } else { end - start };
            pieces.push(Note { start, length, midi, ..note.clone() });
        }
    }
    pieces.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
    pieces
}
