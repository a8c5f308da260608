//! The changes that a variation is made of. Pitches are MIDI numbers.

use std::ops::{Range, RangeInclusive};

use super::{Kept, VariedNote};
use crate::{
    Beats, Note, NoteNumber, Random,
    arrange::{ChordChart, Role, pitch_classes::PitchClassSet},
};

/// Times that differ by less than this are meant to be the same, as played ones are.
const SLIGHTLY_OFF: Beats = Beats(0.07);
const EIGHTH: Beats = Beats(0.5);
const SIXTEENTH: Beats = Beats(0.25);
const THIRTY_SECOND: Beats = Beats(0.125);
const TRIPLET: Beats = Beats(1.0 / 3.0);
/// One note in so many is an exception.
const FEW_NOTES: usize = 8;
/// A note that has this long has room for two that lead on from it.
const ROOM_FOR_A_RUN: Beats = Beats(3.0);
/// A note that sounds further into the next is not part of one line with it.
const LONGEST_OVERLAP: Beats = Beats(0.25);

/// Of the velocity of the note that a new one is modelled on.
const ORNAMENT_LEVEL: f32 = 0.88;
const GHOST_LEVEL: f32 = 0.6;

// In semitones.
/// How far a melody's note may move, and how far outside its range.
const FURTHEST_MOVE: i64 = 5;
const OUTSIDE_RANGE: i64 = 2;
const OCTAVE: i64 = 12;
const FIFTH: i64 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    /// A note or two before the next, which step into it. For a drum, a ghost note.
    LeadOn,
    /// A long note is struck again.
    Restrike,
    /// A note on the beat comes early.
    Push,
    /// It comes late.
    Delay,
    /// A short note between beats is left out.
    Drop,
    /// A note becomes another of its chord or scale. A chord is inverted.
    Repitch,
}

impl Change {
    /// New pitches are heard most clearly as a variation, so they are listed twice.
    pub(super) const ALL: [Self; 8] = [
        Self::LeadOn,
        Self::LeadOn,
        Self::Restrike,
        Self::Push,
        Self::Delay,
        Self::Drop,
        Self::Repitch,
        Self::Repitch,
    ];
}

/// Notes that are struck together.
pub(super) struct Event {
    /// None, once it has been dropped.
    notes: Vec<VariedNote>,
    start: Beats,
    end: Beats,
    /// The highest.
    pitch: i64,
    /// Where a slide starts to bend it.
    slide: Option<Beats>,
    /// Whether it keeps its start and its pitch.
    is_anchor: bool,
    /// Whether the time from it to the next is settled, by a slide or an earlier change.
    has_fixed_end: bool,
    /// Whether it may be struck again before its end. A change to that end still allows it.
    can_be_restruck: bool,
}

impl Event {
    pub(super) fn new(notes: Vec<VariedNote>, slide: Option<Beats>) -> Self {
        let start = notes[0].note.start;
        let end = notes.iter().map(|it| it.note.end()).fold(start, Beats::max);
        let pitch = notes.iter().map(|it| i64::from(it.note.midi.get())).max().unwrap_or_default();
        Self {
            notes,
            start,
            end,
            pitch,
            slide,
            is_anchor: false,
            has_fixed_end: slide.is_some(),
            can_be_restruck: true,
        }
    }

    fn end_by(&mut self, end: Beats) {
        self.notes.iter_mut().for_each(|it| it.note.length = it.note.length.min(end - it.note.start));
        self.end = self.end.min(end);
        self.has_fixed_end = true;
    }

    /// Holds it on to `end`, if it had lasted until `next`.
    fn hold(&mut self, next: Beats, end: Beats) {
        let legato = self.notes.iter_mut().filter(|it| it.note.end() + SLIGHTLY_OFF >= next);
        legato.for_each(|it| it.note.length = end - it.note.start);
        self.can_be_restruck = false;
        self.has_fixed_end = true;
    }
}

/// One line, and the changes made to it so far.
pub(super) struct Editor<'c> {
    events: Vec<Event>,
    added: Vec<VariedNote>,
    role: Role,
    chart: &'c ChordChart,
    keep: Option<Kept>,
    range: RangeInclusive<i64>,
    /// The note values by which it may change, the longest first.
    units: &'static [Beats],
}

fn is_on(position: Beats, grid: Beats) -> bool {
    (position.0 - grid.0 * (position.0 / grid.0).round()).abs() < SLIGHTLY_OFF.0
}

impl<'c> Editor<'c> {
    pub(super) fn new(events: Vec<Event>, role: Role, chart: &'c ChordChart, keep: Option<Kept>) -> Self {
        let pitches = events.iter().map(|event| event.pitch);
        let lowest = pitches.clone().min().unwrap_or_default();
        let highest = pitches.max().unwrap_or_default();
        let range = match role {
            // A bass may go as low as a bass guitar, or as its own lowest note.
            Role::Bass => {
                lowest.min(NoteNumber::LOWEST_BASS.get().into()).max(lowest - FURTHEST_MOVE)
                    ..=highest.max(lowest + OCTAVE)
            }
            _ => (lowest - OUTSIDE_RANGE).max(0)..=(highest + OUTSIDE_RANGE).min(127),
        };
        let on = |grid: Beats| events.iter().filter(|event| is_on(event.start, grid)).count();
        // A line of eighths stays one, unless nothing but its rhythm may change.
        let has_sixteenths = on(SIXTEENTH) - on(EIGHTH) > events.len() / FEW_NOTES;
        let units: &[Beats] = match role {
            _ if on(TRIPLET) > on(SIXTEENTH) => &[TRIPLET],
            Role::Drums => &[SIXTEENTH, THIRTY_SECOND],
            _ if has_sixteenths || keep == Some(Kept::Pitches) => &[EIGHTH, SIXTEENTH],
            _ => &[EIGHTH],
        };
        let mut editor = Self { events, added: Vec::new(), role, chart, keep, range, units };

        let firsts = Vec::from_iter(editor.bars().into_iter().map(|bar| bar.start));
        let peak = editor.events.iter().position(|event| event.pitch == highest);
        let last = editor.events.len() - 1;
        for index in 0..=last {
            let next = editor.next_start(index);
            let event = &mut editor.events[index];
            let rings_on = role != Role::Drums && event.end > next + LONGEST_OVERLAP;
            event.has_fixed_end |= rings_on;
            event.can_be_restruck = role != Role::Drums && !rings_on;
            event.is_anchor = firsts.binary_search(&index).is_ok()
                || match role {
                    Role::Drums => is_on(event.start, chart.meter().beat()),
                    Role::Bass => false,
                    Role::Upper => event.notes.len() == 1 && (index == last || Some(index) == peak),
                };
        }
        editor
    }

    fn bar_of(&self, event: &Event) -> f64 {
        ((event.start + SLIGHTLY_OFF).0 / self.chart.meter().bar().0).floor()
    }

    /// The indices of each bar's events.
    pub(super) fn bars(&self) -> Vec<Range<usize>> {
        let bars = self.events.chunk_by(|a, b| self.bar_of(a) == self.bar_of(b));
        bars.scan(0, |end, bar| Some(std::mem::replace(end, *end + bar.len())..*end)).collect()
    }

    pub(super) fn into_notes(self) -> impl Iterator<Item = VariedNote> {
        self.events.into_iter().flat_map(|event| event.notes).chain(self.added)
    }

    /// Makes `change` to the event at `index` if it suits, and says whether it did.
    pub(super) fn apply(&mut self, change: Change, index: usize, random: &mut Random) -> bool {
        let is_allowed = match change {
            Change::Repitch => self.role != Role::Drums && self.keep != Some(Kept::Pitches),
            _ => self.keep != Some(Kept::Rhythm),
        };
        is_allowed
            && match change {
                Change::LeadOn => self.lead_on(index, random),
                Change::Restrike => self.restrike(index, random),
                Change::Push | Change::Delay => self.displace(index, change == Change::Push),
                Change::Drop => self.leave_out(index),
                Change::Repitch => self.repitch(index, random),
            }
            .is_some()
    }

    /// Where the next event starts. The last one has until the end of its bar.
    fn next_start(&self, index: usize) -> Beats {
        self.events.get(index + 1).map_or(self.end_of_bar(index), |next| next.start)
    }

    fn end_of_bar(&self, index: usize) -> Beats {
        self.chart.meter().bar() * (self.bar_of(&self.events[index]) + 1.0)
    }

    /// The longest note value of which two fit in `room`.
    fn unit_in(&self, room: Beats) -> Option<Beats> {
        self.units.iter().copied().find(|&unit| unit * 2.0 <= room + SLIGHTLY_OFF / 2.0)
    }

    fn add(&mut self, model: &VariedNote, span: Range<Beats>, pitch: i64, level: f32) {
        let midi = NoteNumber::saturating(pitch);
        let note = Note::new(span.start, span.end - span.start, midi, model.note.velocity * level);
        self.added.push(VariedNote { source: model.source, note: Note { color: model.note.color, ..note } });
    }

    /// Whether the event at `index` may be drawn out or ornamented, which a passing note may not.
    fn is_stable(&self, index: usize) -> bool {
        let Event { start, end, pitch, .. } = self.events[index];
        self.role == Role::Drums
            || self.keep == Some(Kept::Pitches)
            || end - start > self.chart.meter().beat() + SLIGHTLY_OFF
            || self.chord_tones_at(start).has(pitch)
    }

    /// The pitch that follows the event at `index`. A bass goes on to the next root, and a melody is over.
    fn goal_after(&self, index: usize) -> Option<i64> {
        let pitch = self.events[index].pitch;
        match (self.events.get(index + 1), self.role) {
            (Some(next), _) => Some(next.pitch),
            (None, Role::Upper) => None,
            (None, Role::Drums) => Some(pitch),
            (None, Role::Bass) => {
                let root = self.chart.chord_at(Beats(self.end_of_bar(index).0 % self.chart.end().0)).root();
                let roots = self.range.clone().filter(|it| it % OCTAVE == i64::from(root));
                roots.min_by_key(|it| (it - pitch).abs())
            }
        }
    }

    fn lead_on(&mut self, index: usize, random: &mut Random) -> Option<()> {
        let event = Some(&self.events[index]).filter(|it| !it.has_fixed_end && it.notes.len() == 1)?;
        // A bar that starts with a rest keeps it.
        let next =
            Some(self.next_start(index)).filter(|&next| next < self.end_of_bar(index) + SLIGHTLY_OFF)?;
        let unit = self.unit_in(next - event.start)?;
        let rest = next - event.end;
        // A melody keeps its breaths.
        if self.role == Role::Upper && rest > SIXTEENTH && rest < unit * 1.5 {
            return None;
        }
        let goal = self.goal_after(index).filter(|_| self.is_stable(index))?;
        let pitches = if self.role == Role::Drums || self.keep == Some(Kept::Pitches) {
            vec![event.pitch]
        } else {
            let has_run = next - event.start >= ROOM_FOR_A_RUN && rest < SIXTEENTH && random.chance(0.5);
            self.steps_into(goal, event.pitch, next - unit, 1 + usize::from(has_run), random)?
        };

        let model = event.notes[0].clone();
        let level = if self.role == Role::Drums { GHOST_LEVEL } else { ORNAMENT_LEVEL };
        for (count, &pitch) in (1..).zip(&pitches) {
            let start = next - unit * f64::from(count);
            self.add(&model, start..start + unit.min(model.note.length), pitch, level);
        }
        self.events[index].end_by(next - unit * pitches.len() as f64);
        self.events[index].is_anchor = true;
        self.events.get_mut(index + 1).into_iter().for_each(|next| next.is_anchor = true);
        Some(())
    }

    /// Up to `count` notes of the scale at `position` that step into `goal`, the last first. They come from the side
    /// of `from` if there is room.
    fn steps_into(
        &self,
        goal: i64,
        from: i64,
        position: Beats,
        count: usize,
        random: &mut Random,
    ) -> Option<Vec<i64>> {
        let scale = self.chart.scale_over(self.chart.chord_at(position));
        let side = if from == goal { *random.pick(&[-1, 1]) } else { (from - goal).signum() };
        let run = |side: i64| {
            let steps = std::iter::successors(Some(goal), |&pitch| Some(scale.next(pitch, side))).skip(1);
            Vec::from_iter(steps.take(count).take_while(|pitch| *pitch != from && self.range.contains(pitch)))
        };
        [side, -side].into_iter().map(run).find(|pitches| !pitches.is_empty())
    }

    fn restrike(&mut self, index: usize, random: &mut Random) -> Option<()> {
        let event = &self.events[index];
        let is_free = event.can_be_restruck && self.is_stable(index);
        let latest = event.slide.unwrap_or(event.end).min(self.next_start(index)).min(self.end_of_bar(index));
        let unit = self.unit_in(latest - event.start).filter(|_| is_free)?;
        // An odd number of units from the start is off the beat. Three is the dotted rhythm.
        let units = ((latest - event.start + SLIGHTLY_OFF).0 / unit.0) as usize;
        let cuts = Vec::from_iter([3, 5, 6].into_iter().filter(|&cut| cut < units));
        let cut = event.start + unit * if cuts.is_empty() { 1 } else { *random.pick(&cuts) } as f64;
        let may_leap = self.role == Role::Bass && event.slide.is_none() && self.keep.is_none();
        let leap = self.bass_leap(event.pitch, cut, random).filter(|_| may_leap && event.notes.len() == 1);

        let level = if event.slide.is_some() { 1.0 } else { ORNAMENT_LEVEL };
        for model in event.notes.clone().iter().filter(|it| it.note.end() - cut > SLIGHTLY_OFF) {
            self.add(model, cut..model.note.end(), leap.unwrap_or(model.note.midi.get().into()), level);
        }
        self.events[index].end_by(cut);
        self.events[index].can_be_restruck = false;
        self.events[index].is_anchor = true;
        Some(())
    }

    /// Whether the event at `index` may move or go, which the one before it has to make up for.
    fn is_movable(&self, index: usize) -> bool {
        !self.events[index].is_anchor && !self.events[index - 1].has_fixed_end
    }

    fn displace(&mut self, index: usize, is_early: bool) -> Option<()> {
        let event = Some(&self.events[index]).filter(|_| self.is_movable(index))?;
        let start = event.start;
        let before = start - self.events[index - 1].start;
        let own =
            event.slide.unwrap_or(event.end).min(self.next_start(index)).min(self.end_of_bar(index)) - start;
        let suits = match self.role {
            // Hats that keep time stay where they are.
            Role::Drums => is_early && before > EIGHTH + SIXTEENTH,
            _ if !is_on(start, self.chart.meter().beat()) => false,
            _ if is_early => self.is_stable(index),
            _ => !event.has_fixed_end && self.is_stable(index - 1),
        };
        let unit = self.unit_in(if is_early { before } else { own }).filter(|_| suits)?;
        let by = if is_early { -unit } else { unit };
        if event.notes.iter().any(|it| it.note.length <= by) {
            return None;
        }

        let event = &mut self.events[index];
        for moved in &mut event.notes {
            moved.note.start += by;
            moved.note.length += if self.role == Role::Drums { Beats(0.0) } else { -by };
        }
        event.start += by;
        event.is_anchor = true;
        let before = &mut self.events[index - 1];
        if is_early {
            before.end_by(start + by)
        } else {
            before.hold(start, start + by)
        }
        Some(())
    }

    fn leave_out(&mut self, index: usize) -> Option<()> {
        let event = Some(&self.events[index]).filter(|it| self.is_movable(index) && !it.has_fixed_end)?;
        let Event { start, end, .. } = *event;
        if is_on(start, self.chart.meter().beat()) || end - start > EIGHTH + SLIGHTLY_OFF {
            return None;
        }
        // A passing note would be left hanging, and a bass is better for the gap.
        let before = &self.events[index - 1];
        if self.role == Role::Upper {
            self.chord_tones_at(start).has(before.pitch).then_some(())?;
            self.events[index - 1].hold(start, end);
        }
        self.events[index - 1].has_fixed_end = true;
        self.events[index - 1].is_anchor = true;
        self.events[index].notes.clear();
        self.events[index].is_anchor = true;
        self.events[index].can_be_restruck = false;
        self.events[index].has_fixed_end = true;
        Some(())
    }

    fn chord_tones_at(&self, position: Beats) -> PitchClassSet {
        self.chart.chord_at(position + SLIGHTLY_OFF).tones().collect()
    }

    /// The octave of a bass note, or its fifth if the chord has that.
    fn bass_leap(&self, pitch: i64, position: Beats, random: &mut Random) -> Option<i64> {
        let leaps = [OCTAVE, -OCTAVE, FIFTH, FIFTH - OCTAVE].map(|by| pitch + by);
        let suits = |it: &i64| self.range.contains(it) && self.chord_tones_at(position).has(*it);
        let leaps = Vec::from_iter(leaps.into_iter().filter(suits));
        (!leaps.is_empty()).then(|| *random.pick(&leaps))
    }

    /// The step into the next note from its other side.
    fn other_approach(&self, index: usize) -> Option<i64> {
        let Event { start, pitch, .. } = self.events[index];
        let goal = self.goal_after(index).filter(|&goal| goal != pitch)?;
        let scale = self.chart.scale_over(self.chart.chord_at(start));
        Some(scale.next(goal, (goal - pitch).signum())).filter(|it| self.range.contains(it))
    }

    fn repitch(&mut self, index: usize, random: &mut Random) -> Option<()> {
        let event = &self.events[index];
        let is_slid_into = index.checked_sub(1).is_some_and(|before| self.events[before].slide.is_some());
        if event.slide.is_some() || is_slid_into {
            return None;
        }
        if event.notes.len() > 1 {
            return self.invert(index);
        }
        let pitch = match self.role {
            _ if event.is_anchor => None,
            Role::Bass if !self.is_stable(index) => self.other_approach(index),
            Role::Bass => self.bass_leap(event.pitch, event.start, random),
            _ => self.other_melody_note(index, random),
        }?;
        let event = &mut self.events[index];
        event.notes[0].note.midi = NoteNumber::saturating(pitch);
        event.pitch = pitch;
        event.is_anchor = true;
        Some(())
    }

    /// Puts a chord's highest note an octave lower, or else its lowest an octave higher, where a bass note stays.
    fn invert(&mut self, index: usize) -> Option<()> {
        let is_only = self.events.len() == 1;
        let event = Some(&mut self.events[index]).filter(|it| (index > 0 || is_only) && !it.has_fixed_end)?;
        let pitches = Vec::from_iter(event.notes.iter().map(|it| i64::from(it.note.midi.get())));
        let lowest = *pitches.iter().min()?;
        let (from, to) = match event.pitch - OCTAVE {
            lowered if lowered > lowest => (event.pitch, lowered),
            _ => (lowest, lowest + OCTAVE),
        };
        let moved = pitches.iter().position(|&pitch| pitch == from).filter(|_| !pitches.contains(&to))?;
        event.notes[moved].note.midi = to.try_into().ok()?;
        event.has_fixed_end = true;
        Some(())
    }

    /// A near tone of the chord, or a passing note. Where it can, the melody goes up and down as it did.
    fn other_melody_note(&self, index: usize, random: &mut Random) -> Option<i64> {
        let [before, event, next] = self.events.get(index - 1..)?.first_chunk()?;
        let tones = self.chord_tones_at(event.start);
        let scale = self.chart.scale_over(self.chart.chord_at(event.start + SLIGHTLY_OFF));
        let is_weak = !is_on(event.start, self.chart.meter().beat()) && event.end - event.start <= EIGHTH;
        let is_step = |from: i64, to: i64| from != to && scale.next(from, (to - from).signum()) == to;
        let suits = |&pitch: &i64| {
            let is_passing = is_weak && is_step(before.pitch, pitch) && is_step(pitch, next.pitch);
            let is_singable = [before, next].iter().all(|it| !matches!((it.pitch - pitch).abs(), 6 | 10..));
            let resolves = tones.has(before.pitch) || is_step(before.pitch, pitch);
            pitch != event.pitch
                && self.range.contains(&pitch)
                && (is_passing || (tones.has(pitch) && scale.has(pitch)))
                && is_singable
                && resolves
        };
        let turns = |pitch: &i64| {
            [before, next].iter().filter(|it| pitch.cmp(&it.pitch) != event.pitch.cmp(&it.pitch)).count()
        };
        let mut options =
            Vec::from_iter((event.pitch - FURTHEST_MOVE..=event.pitch + FURTHEST_MOVE).filter(suits));
        random.shuffle(&mut options);
        options.into_iter().filter(|pitch| turns(pitch) < 2).min_by_key(turns)
    }
}
