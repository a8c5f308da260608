//! Starting and ending FL's notes at the moments at which the speaker plays their beats.
//!
//! It keeps time by the computer's clock, and corrects that by the speaker's position. That position alone would
//! not do: it runs ahead to a loop's start, and ends early, by as much as the output's delay.

use std::{collections::BTreeMap, mem, sync::Arc, time::Instant};

use humroll_audio::seconds_between;
use humroll_dsp::Seconds;
use humroll_fl::live::Key;
use humroll_score::Beats;

use super::part::{FlPart, RoutedNote};

/// A position that is read during the audio callback is a block out, so the median of so many is believed.
const READINGS_PER_CORRECTION: usize = 5;
/// Further behind or ahead than this, it leaves notes out, rather than play them all at once or wait.
const LONGEST_CORRECTION: Seconds = Seconds(1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stroke {
    Press(Key, f32),
    Release(Key),
}

pub(super) struct Follower {
    part: Arc<FlPart>,
    /// Every note before this has been started.
    position: Beats,
    next_note: usize,
    /// At `clock`, the speaker was `overdue` past that position. It is negative while the position is still to come.
    clock: Instant,
    overdue: Seconds,
    /// How far the speaker was ahead, at each of the latest readings.
    errors: Vec<Seconds>,
    /// The end of each note that sounds.
    sounding: BTreeMap<Key, Beats>,
    /// Whether the notes that are under way at the position have yet to be struck.
    must_catch_up: bool,
}

impl Follower {
    /// `from` leaves the speaker at the moment `heard`.
    pub(super) fn new(part: Arc<FlPart>, from: Beats, heard: Instant) -> Self {
        Self {
            part,
            position: from,
            next_note: 0,
            clock: heard,
            overdue: Seconds(0.0),
            errors: Vec::new(),
            sounding: BTreeMap::new(),
            must_catch_up: true,
        }
    }

    /// Goes on with `part` from the same position.
    pub(super) fn follow(&mut self, part: &Arc<FlPart>) {
        if !Arc::ptr_eq(&self.part, part) {
            self.part = Arc::clone(part);
            self.must_catch_up = true;
        }
    }

    pub(super) fn stop(&mut self, play: &mut impl FnMut(Stroke)) {
        mem::take(&mut self.sounding).into_keys().map(Stroke::Release).for_each(play);
    }

    /// Plays what is due at `now`, when the speaker says that it is at `reading`.
    pub(super) fn advance(&mut self, now: Instant, reading: Option<Beats>, play: &mut impl FnMut(Stroke)) {
        self.overdue += seconds_between(mem::replace(&mut self.clock, now), now);
        let part = Arc::clone(&self.part);
        let FlPart { placement, span, looped, .. } = &*part;
        let reading = reading.filter(|&reading| reading > span.start);
        reading.inspect(|&reading| self.correct(reading));
        if self.overdue.0.abs() > LONGEST_CORRECTION.0 {
            self.stop(play);
            let Some(reading) = reading else { return };
            self.jump(reading);
            self.overdue = Seconds(0.0);
        }
        while self.overdue > Seconds(0.0) {
            let time = placement.seconds(self.position);
            let to = placement.beats(time + self.overdue);
            self.play_until(to.min(span.end), play);
            if to < span.end {
                self.overdue = Seconds(0.0);
                return;
            }
            self.stop(play);
            if !looped {
                self.overdue = Seconds(0.0);
                return;
            }
            // A span that has been cut short behind the position starts again at once.
            self.overdue = self.overdue - Seconds((placement.seconds(span.end) - time).0.max(0.0));
            self.jump(span.start);
        }
    }

    fn correct(&mut self, reading: Beats) {
        let FlPart { placement, span, looped, .. } = &*self.part;
        let mut error = placement.seconds(reading) - placement.seconds(self.position) - self.overdue;
        if *looped && span.contains(&self.position) {
            let round = placement.seconds(span.end) - placement.seconds(span.start);
            error = error - round * (error.0 / round.0).round();
        }
        self.errors.push(error);
        if self.errors.len() == READINGS_PER_CORRECTION {
            self.errors.sort_by(|a, b| a.0.total_cmp(&b.0));
            self.overdue += self.errors[READINGS_PER_CORRECTION / 2];
            self.errors.clear();
        }
    }

    fn jump(&mut self, to: Beats) {
        self.position = to;
        self.must_catch_up = true;
        self.errors.clear();
    }

    fn play_until(&mut self, end: Beats, play: &mut impl FnMut(Stroke)) {
        if mem::take(&mut self.must_catch_up) {
            self.catch_up(play);
        }
        while let Some(note) = self.part.notes.get(self.next_note).copied().filter(|note| note.start < end) {
            self.next_note += 1;
            // A monophonic instrument would glide between notes that only touch.
            self.release_until(note.start, play);
            self.strike(note, play);
        }
        self.release_until(end, play);
        self.position = self.position.max(end);
    }

    /// Holds exactly the notes that the part has here, without striking again those that sound already.
    fn catch_up(&mut self, play: &mut impl FnMut(Stroke)) {
        let part = Arc::clone(&self.part);
        let position = self.position;
        self.next_note = part.notes.partition_point(|note| note.start < position);
        let held = Vec::from_iter(part.notes[..self.next_note].iter().filter(|note| note.end > position));
        let is_gone = |key: &Key, _: &mut Beats| held.iter().all(|note| note.key != *key);
        self.sounding.extract_if(.., is_gone).for_each(|(key, _)| play(Stroke::Release(key)));
        for note in held {
            match self.sounding.get_mut(&note.key) {
                Some(end) => *end = note.end,
                None if note.is_hit => {}
                None => self.strike(*note, play),
            }
        }
    }

    fn strike(&mut self, note: RoutedNote, play: &mut impl FnMut(Stroke)) {
        self.sounding.insert(note.key, note.end);
        play(Stroke::Press(note.key, note.velocity));
    }

    fn release_until(&mut self, position: Beats, play: &mut impl FnMut(Stroke)) {
        self.sounding
            .extract_if(.., |_, end| *end <= position)
            .for_each(|(key, _)| play(Stroke::Release(key)));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use humroll_score::{Bpm, Note, NoteNumber, Placement};

    use super::*;

    /// At this tempo a beat is a second.
    fn part(notes: &[(u8, f64, f64)], end: f64, looped: bool) -> Arc<FlPart> {
        let routed = |&(number, start, length): &(u8, f64, f64)| {
            let note = Note::new(Beats(start), Beats(length), NoteNumber::saturating(number.into()), 0.5);
            (note, Key { channel: 4, note: number }, number == 36)
        };
        let placement = Placement::new(Bpm(60.0), Seconds(0.0));
        Arc::new(FlPart::new(
            placement,
            Beats(0.0)..Beats(end),
            looped,
            &Vec::from_iter(notes.iter().map(routed)),
        ))
    }

    /// Each stroke in `milliseconds` after `start`: its time to a hundredth of a second, and its note, negative at the end.
    fn run(
        follower: &mut Follower,
        start: Instant,
        milliseconds: std::ops::Range<u64>,
        speaker: impl Fn(f64) -> Option<f64>,
    ) -> Vec<(u64, i32)> {
        let mut strokes = Vec::new();
        for time in milliseconds {
            let reading = speaker(time as f64 / 1000.0).map(Beats);
            follower.advance(start + Duration::from_millis(time), reading, &mut |stroke| {
                strokes.push(match stroke {
                    Stroke::Press(key, _) => ((time + 5) / 10, key.note.into()),
                    Stroke::Release(key) => ((time + 5) / 10, -i32::from(key.note)),
                });
            });
        }
        strokes
    }

    #[test]
    fn a_loop_is_in_time_although_the_speakers_position_runs_ahead_at_its_end() {
        const DELAY: f64 = 0.2;
        let start = Instant::now();
        let looped = part(&[(60, 0.0, 1.0), (62, 1.0, 0.5), (64, 1.9, 0.5)], 2.0, true);
        let mut follower = Follower::new(looped, Beats(0.0), start + Duration::from_secs_f64(DELAY));
        let strokes = run(&mut follower, start, 0..2500, |time| Some((time % 2.0 - DELAY).max(0.0)));
        assert_eq!(strokes, [(20, 60), (120, -60), (120, 62), (170, -62), (210, 64), (220, -64), (220, 60)]);
    }

    #[test]
    fn it_follows_a_speaker_that_has_dropped_out_and_ignores_a_stray_reading() {
        let start = Instant::now();
        let mut follower =
            Follower::new(part(&[(60, 0.5, 0.5), (62, 1.5, 0.45)], 2.0, false), Beats(0.0), start);
        let speaker = |time: f64| match (time * 1000.0).round() as u64 {
            400 => Some(0.6),
            ..700 => Some(time),
            700..2000 => Some(time - 0.3),
            _ => None,
        };
        assert_eq!(
            run(&mut follower, start, 0..5000, speaker),
            [(50, 60), (130, -60), (180, 62), (225, -62)]
        );
    }

    #[test]
    fn a_change_keeps_the_notes_that_stay_and_a_late_start_strikes_no_drum() {
        let start = Instant::now();
        let before = part(&[(36, 0.0, 9.0), (60, 0.0, 9.0), (64, 0.0, 9.0), (70, 1.0, 1.0)], 9.0, false);
        let mut follower = Follower::new(before, Beats(0.0), start);
        assert_eq!(run(&mut follower, start, 5000..6000, Some), [(500, 60), (500, 64)]);
        follower.follow(&part(&[(60, 0.0, 7.0), (65, 0.0, 8.0)], 9.0, false));
        assert_eq!(
            run(&mut follower, start, 6000..9500, Some),
            [(600, -64), (600, 65), (700, -60), (800, -65)]
        );
    }
}
