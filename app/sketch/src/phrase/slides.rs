//! Turning the notes of each sung glide into one held note, with slide notes over it.

use std::collections::{HashMap, HashSet};

use humroll_dsp::{Pitch, Seconds, SungNote};
use humroll_score::{
    Beats, Note, NoteNumber, Pickup, quantize_note, quantize_slides,
    slides::{Corner, Glide},
};

use super::{LaneNote, NoteId, Phrase, SLIGHTLY_EARLY};

/// Two ticks at FL Studio's usual resolution.
const SHORTEST_SLIDE: Beats = Beats(1.0 / 48.0);
/// Keeps the ids of two slides apart, which follow from their times in the take.
const SHORTEST_SUNG_SLIDE: Seconds = Seconds(0.001);

/// Notes that a hand edit has moved further apart than this, or further into each other, are not joined.
const WIDEST_GAP: Beats = Beats(0.26);

/// A glide leaves or reaches a note's own pitch if it is within so many semitones of it. Between two notes that is
/// to be expected, so more is allowed than within one.
const NEAR_WITHIN_NOTE: f32 = 0.5;
const NEAR_BETWEEN_NOTES: f32 = 1.0;
/// A note with less confidence never settled. It is a piece of the glide, and its pitch says little.
const SETTLED_CONFIDENCE: f32 = 0.5;
const NEAR_UNSETTLED: f32 = 0.25;

/// A fall that outlasts its note by less than this does not lengthen it.
const LEAST_OVERHANG: Seconds = Seconds(0.03);

/// A held note and its slides, as they follow from the take.
#[derive(Clone)]
pub(crate) struct SlidNote {
    pub(crate) held: NoteId,
    /// The later notes whose places it has taken.
    pub(crate) joined: Vec<NoteId>,
    pub(crate) slides: Vec<NoteId>,
}

/// A note of the lane, and what was sung for it.
#[derive(Clone, Copy)]
struct Heard<'p> {
    lane_note: &'p LaneNote,
    sung: SungNote,
}

/// A glide, between the notes and the keys that it has in the lane.
struct Leg<'p> {
    glide: &'p Glide,
    notes: Vec<Heard<'p>>,
    from: NoteNumber,
    to: NoteNumber,
}

impl<'p> Leg<'p> {
    fn first(&self) -> Heard<'p> {
        self.notes[0]
    }

    fn last(&self) -> Heard<'p> {
        self.notes[self.notes.len() - 1]
    }

    fn corners(&self) -> Vec<Corner> {
        self.glide.corners(i32::from(self.to.get()) - i32::from(self.from.get()))
    }
}

impl Phrase {
    /// Joins the notes of `glides`, which count them in `heard`. Those that are gone, muted or `fixed` stay apart.
    pub(crate) fn join_glides(&mut self, glides: &[Glide], heard: &[NoteId], fixed: &HashSet<NoteId>) {
        let mut made = Vec::new();
        let mut slid = Vec::new();
        for legs in self.legs_by_held_note(glides, heard, fixed) {
            let held = self.held_note(&legs);
            let slides = self.slides(&legs, &held.note);
            let mut joined = Vec::from_iter(legs.iter().flat_map(|leg| &leg.notes).map(|it| it.lane_note.id));
            joined.dedup();
            joined.retain(|&id| id != held.id);
            if !slides.is_empty() {
                slid.push(SlidNote {
                    held: held.id,
                    joined,
                    slides: slides.iter().map(|it| it.id).collect(),
                });
                made.extend([held].into_iter().chain(slides));
            }
        }
        let replaced: HashSet<&NoteId> =
            slid.iter().flat_map(|it| it.joined.iter().chain([&it.held])).collect();
        self.notes.retain(|note| !replaced.contains(&note.id));
        self.notes.extend(made);
        self.slid = slid;
        self.sort();
    }

    fn legs_by_held_note<'p>(
        &'p self,
        glides: &'p [Glide],
        heard: &[NoteId],
        fixed: &HashSet<NoteId>,
    ) -> Vec<Vec<Leg<'p>>> {
        let is_free = |it: &&LaneNote| !it.muted && !it.note.slide && !fixed.contains(&it.id);
        let with_sung =
            |lane_note: &'p LaneNote| Some((lane_note.id, Heard { lane_note, sung: lane_note.note.sung()? }));
        let free: HashMap<NoteId, Heard<'p>> =
            self.notes.iter().filter(is_free).filter_map(with_sung).collect();

        let mut groups: Vec<Vec<Leg<'p>>> = Vec::new();
        for glide in glides.iter().filter(|glide| self.keeps(glide.onset, glide.offset())) {
            let before = groups.last().and_then(|legs| legs.last());
            let before = before.filter(|before| glide.first_note <= before.glide.last_note);
            let first_note = before.map_or(glide.first_note, |before| before.glide.last_note);
            let ids = heard.get(first_note..=glide.last_note).filter(|ids| !ids.is_empty());
            let notes =
                ids.and_then(|ids| ids.iter().map(|id| free.get(id).copied()).collect::<Option<Vec<_>>>());
            let Some(notes) = notes.filter(|notes| notes.is_sorted_by(|a, b| self.can_join(*a, *b))) else {
                continue;
            };
            let near = if notes.len() == 1 { NEAR_WITHIN_NOTE } else { NEAR_BETWEEN_NOTES };
            let from = before.map_or_else(|| self.key_of(glide.from, notes[0], near), |before| before.to);
            let to = self.key_of(glide.to, notes[notes.len() - 1], near);
            if from != to {
                if before.is_none() {
                    groups.push(Vec::new());
                }
                groups.last_mut().expect("one has just been found or made").push(Leg {
                    glide,
                    notes,
                    from,
                    to,
                });
            }
        }
        groups
    }

    fn can_join(&self, first: Heard<'_>, second: Heard<'_>) -> bool {
        let [earlier, later] = [&first.lane_note.note, &second.lane_note.note];
        let is_by_hand = first.lane_note.edited || second.lane_note.edited;
        let is_moved_away = is_by_hand && (later.start - earlier.end()).0.abs() > WIDEST_GAP.0;
        // Such a pickup does not stay next to bar 1.
        let leaves_pickup =
            self.pickup != Pickup::Bar && earlier.start < -SLIGHTLY_EARLY && later.start >= -SLIGHTLY_EARLY;
        earlier.start < later.start && !is_moved_away && !leaves_pickup
    }

    /// The key that `pitch` stands for, where it was sung during `note`.
    fn key_of(&self, pitch: Pitch, note: Heard<'_>, near: f32) -> NoteNumber {
        let distance = pitch.0 - note.sung.pitch.0;
        let own = note.lane_note.note.midi;
        let near = if note.sung.confidence < SETTLED_CONFIDENCE { NEAR_UNSETTLED } else { near };
        match () {
            () if distance.abs() < near => own,
            () if note.lane_note.edited => own.transposed(distance.round() as i32),
            () => self.tuning.meant(pitch).transposed(self.transposition),
        }
    }

    /// Where a moment of `note` lies, now that the grid or a hand edit has moved that note.
    fn position_in(&self, note: Heard<'_>, time: Seconds) -> Beats {
        let Heard { lane_note: LaneNote { note, .. }, sung } = note;
        if time >= sung.offset {
            return note.end() + (self.placement.beats(time) - self.placement.beats(sung.offset));
        }
        note.start + note.length * ((time - sung.onset).0 / (sung.offset - sung.onset).0).max(0.0)
    }

    fn held_note(&self, legs: &[Leg<'_>]) -> LaneNote {
        let [opening, closing] = [&legs[0], &legs[legs.len() - 1]];
        let [first, last] = [opening.first(), closing.last()];
        let all = || legs.iter().flat_map(|leg| &leg.notes);
        let mut sung = SungNote {
            offset: last.sung.offset.max(closing.glide.offset()),
            confidence: all().map(|it| it.sung.confidence).fold(0.0, f32::max),
            ..first.sung
        };
        let mut pitch_probability = first.lane_note.pitch_probability;
        if opening.from != first.lane_note.note.midi {
            sung.pitch = opening.glide.from;
            pitch_probability = 1.0;
        }
        let start = first.lane_note.note.start;
        let note = Note {
            length: self.end_of(last, closing.glide.offset()) - start,
            midi: opening.from,
            velocity: all().map(|it| it.lane_note.note.velocity).fold(0.0, f32::max),
            ..first.lane_note.note.clone()
        };
        let take = note.origin.as_ref().and_then(|origin| origin.take.clone());
        LaneNote { note: note.with_origin(take, sung), pitch_probability, ..*first.lane_note }
    }

    /// The transcriber ends a note as it fades, and a fall may go on until `time`.
    fn end_of(&self, last: Heard<'_>, time: Seconds) -> Beats {
        let note = &last.lane_note.note;
        if last.lane_note.edited || time - last.sung.offset < LEAST_OVERHANG {
            return note.end();
        }
        let longer = Note { length: self.placement.beats(time) - note.start, ..note.clone() };
        let next = self.notes.get(self.notes.partition_point(|it| it.note.start <= note.start));
        let room = next.map_or(Beats::FURTHEST, |next| next.note.start);
        quantize_note(longer, self.groove).end().min(room).max(note.end())
    }

    /// On a grid each glide is one slide. Otherwise it is as many as it takes to follow the voice.
    fn slides(&self, legs: &[Leg<'_>], held: &Note) -> Vec<LaneNote> {
        let straight =
            self.slides_through(legs, held, |corners| vec![corners[0], corners[corners.len() - 1]]);
        let slides = quantize_slides(&straight, held, self.groove)
            .unwrap_or_else(|| self.slides_through(legs, held, |corners| corners));
        let named = |note: Note| {
            let id = NoteId::detected(note.sung()?.onset, None).of_slide(true);
            Some(LaneNote::detected(id, note))
        };
        slides.into_iter().filter_map(named).collect()
    }

    /// A slide between each two of the corners that are `chosen` of each leg's.
    fn slides_through(
        &self,
        legs: &[Leg<'_>],
        held: &Note,
        chosen: fn(Vec<Corner>) -> Vec<Corner>,
    ) -> Vec<Note> {
        let Some(origin) = held.origin.as_deref() else { return Vec::new() };
        let mut slides = Vec::new();
        let mut free_from = held.start;
        let mut sung_until = origin.sung.onset;
        for leg in legs {
            let corners = chosen(leg.corners());
            let [onset, offset] = [corners[0].time, corners[corners.len() - 1].time];
            let [from, to] = [self.position_in(leg.first(), onset), self.position_in(leg.last(), offset)];
            let duration = (offset - onset).max(SHORTEST_SUNG_SLIDE);
            let position = |time: Seconds| from + (to - from) * ((time - onset).0 / duration.0);
            for pair in corners.windows(2) {
                let start = position(pair[0].time).min(held.end() - SHORTEST_SLIDE).max(free_from);
                let end = position(pair[1].time).max(start + SHORTEST_SLIDE).min(held.end());
                if end - start < SHORTEST_SLIDE / 2.0 {
                    break;
                }
                let midi = leg.from.transposed(pair[1].semitones);
                let onset = pair[0].time.max(sung_until);
                let sung = SungNote {
                    onset,
                    offset: pair[1].time.max(onset + SHORTEST_SUNG_SLIDE),
                    pitch: Pitch(f32::from(midi.get()) - self.pitch_in_lane(Pitch(0.0)).0),
                    confidence: 1.0,
                    ..origin.sung
                };
                // FL glides to a slide's velocity too, so it has that of its note.
                let slide =
                    Note { start, length: end - start, midi, slide: true, porta: false, ..held.clone() };
                slides.push(slide.with_origin(origin.take.clone(), sung));
                free_from = end;
                sung_until = sung.offset;
            }
        }
        slides
    }
}
