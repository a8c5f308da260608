//! From readings of FL's playhead during a take to the take's tempo map.
//!
//! Readings that agree are pooled in a steady stretch. Stretches that lead into each other make a pass, which a
//! stop or a jump ends. A take's beats only rise, so its passes are laid end to end.

use std::ops::Range;

use humroll_dsp::{Seconds, SungNote};
use humroll_score::{Beats, Bpm, Placement};

/// FL's position moves a block of audio at a time, so even a prompt reading may be off by this much.
const JITTER: Seconds = Seconds(0.03);
/// A playhead that is further than this from where any tempo could have brought it has been moved.
const LEAST_JUMP: Seconds = Seconds(0.15);
/// No reading counts as more exact than this.
const LEAST_UNCERTAINTY: Seconds = Seconds(0.002);
/// How far the measured length of a loop may be off.
const LOOP_SLACK: Beats = Beats(0.25);
/// The first reading of a pass may be this far into it, and the last this far from its end.
const UNREAD: Beats = Beats(1.0);
/// The first and the last tempo hold for as long as a take can be.
const LONGEST_TAKE: Seconds = Seconds(7200.0);

/// Where FL was at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub(super) time: Seconds,
    pub(super) uncertainty: Seconds,
    /// None while FL is stopped.
    pub(super) position: Option<Beats>,
    pub(super) bpm: Bpm,
    /// None in song mode.
    pub(super) pattern_length: Option<Beats>,
}

/// A time in which FL played on at one tempo.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    bpm: Bpm,
    /// When it would have been at beat 0: a mean over its readings, by their `weight`.
    origin: Seconds,
    weight: f64,
    from: Seconds,
    to: Seconds,
}

impl Stretch {
    fn of(reading: &Reading, position: Beats) -> Self {
        let &Reading { time, bpm, uncertainty, .. } = reading;
        let weight = uncertainty.max(LEAST_UNCERTAINTY).0.powi(-2);
        Self { bpm, origin: time - bpm.seconds(position), weight, from: time, to: time }
    }

    fn beats(&self, time: Seconds) -> Beats {
        self.bpm.beats(time - self.origin)
    }

    fn anchor(&self, time: Seconds) -> (Seconds, Beats) {
        (time, self.beats(time))
    }

    fn doubt_beside(&self, other: &Self) -> Seconds {
        Seconds(self.weight.sqrt().recip() + other.weight.sqrt().recip())
    }

    fn agrees_with(&self, later: &Self) -> bool {
        self.bpm == later.bpm && (later.origin - self.origin).0.abs() <= (JITTER + self.doubt_beside(later)).0
    }

    fn absorb(&mut self, later: &Self) {
        self.weight += later.weight;
        self.origin += (later.origin - self.origin) * (later.weight / self.weight);
        self.to = later.to;
    }

    /// Whether FL can have played on from this into `later`, at either's tempo.
    fn leads_to(&self, later: &Self) -> bool {
        let elapsed = later.from - self.to;
        let slack = LEAST_JUMP + self.doubt_beside(later);
        let least = self.bpm.beats(elapsed - slack).min(later.bpm.beats(elapsed - slack));
        let most = self.bpm.beats(elapsed + slack).max(later.bpm.beats(elapsed + slack));
        (least..=most).contains(&(later.beats(later.from) - self.beats(self.to)))
    }

    /// A change of tempo between two readings happened where their lines meet.
    fn joint_with(&self, later: &Self) -> Vec<(Seconds, Beats)> {
        let lead = later.beats(self.to) - self.beats(self.to);
        let meeting = self.to + Bpm(self.bpm.0 - later.bpm.0).seconds(lead);
        if (self.to - JITTER..=later.from + JITTER).contains(&meeting) {
            vec![self.anchor(meeting)]
        } else {
            vec![self.anchor(self.to), later.anchor(later.from)]
        }
    }
}

/// Playback without a stop or a jump, in which a pattern's rounds are counted on. It has at least one stretch.
#[derive(Clone, Debug)]
struct Pass {
    stretches: Vec<Stretch>,
    pattern_length: Option<Beats>,
}

impl Pass {
    fn start(&self) -> Seconds {
        self.stretches[0].from
    }

    fn stretch_at(&self, time: Seconds) -> &Stretch {
        &self.stretches[self.stretches.partition_point(|it| it.from <= time).saturating_sub(1)]
    }

    fn beats(&self, time: Seconds) -> Beats {
        self.stretch_at(time).beats(time)
    }

    /// Takes `reading` in, unless the playhead has jumped.
    fn extend(&mut self, reading: &Reading, position: Beats) -> bool {
        let last = self.stretches.last_mut().expect("a pass has a stretch");
        let behind = last.beats(reading.time) - position;
        let rounds =
            reading.pattern_length.map_or(Beats(0.0), |length| length * (behind.0 / length.0).round());
        let next = Stretch::of(reading, position + rounds);
        if last.agrees_with(&next) {
            last.absorb(&next);
        } else if last.leads_to(&next) {
            self.stretches.push(next);
        } else {
            return false;
        }
        true
    }

    /// The corners of its tempo map from `from` to `to`, with those two.
    fn anchors(&self, from: Seconds, to: Seconds) -> Vec<(Seconds, Beats)> {
        let joints = self.stretches.windows(2).flat_map(|pair| pair[0].joint_with(&pair[1]));
        let within = joints.filter(|&(time, _)| from < time && time < to);
        let [first, last] = [from, to].map(|time| self.stretch_at(time).anchor(time));
        [first].into_iter().chain(within).chain([last]).collect()
    }
}

/// How FL played during a take. Its times are counted from any one moment.
#[derive(Clone, Debug)]
pub(super) struct Playback {
    /// At least one.
    passes: Vec<Pass>,
    has_stopped: bool,
}

/// A take on FL's beat.
pub(super) struct Followed {
    pub(super) placement: Placement,
    /// None in song mode.
    pub(super) pattern_length: Option<Beats>,
    /// Whether FL went back in the song, so that some notes lie later than where they were sung.
    pub(super) goes_back: bool,
    /// The part of the song that FL repeated meanwhile, from where it was first seen after going back.
    pub(super) song_loop: Option<Range<Beats>>,
}

/// A pass in which something was sung.
struct Sung<'a> {
    pass: &'a Pass,
    /// The one before it, sung to or not.
    before: Option<&'a Pass>,
    first_onset: Seconds,
    last_offset: Seconds,
}

impl Playback {
    /// From a first reading at `position`.
    pub(super) fn new(reading: &Reading, position: Beats) -> Self {
        let mut playback = Self { passes: Vec::new(), has_stopped: true };
        playback.push(&Reading { position: Some(position), ..*reading });
        playback
    }

    pub(super) fn push(&mut self, reading: &Reading) {
        let had_stopped = std::mem::replace(&mut self.has_stopped, reading.position.is_none());
        let Some(position) = reading.position else { return };
        if had_stopped || !self.passes.last_mut().is_some_and(|pass| pass.extend(reading, position)) {
            let stretches = vec![Stretch::of(reading, position)];
            self.passes.push(Pass { stretches, pattern_length: reading.pattern_length });
        }
    }

    /// The beat as FL first played it, in a take that is at `zero` when these times are.
    pub(super) fn initial_placement(&self, zero: Seconds) -> Placement {
        let first = &self.passes[0].stretches[0];
        Placement::new(first.bpm, zero + first.origin)
    }

    /// Whether FL has played all through `bars` between the times `from` and `to`.
    pub(super) fn has_played(&self, bars: &Range<Beats>, from: Seconds, to: Seconds) -> bool {
        self.passes.iter().any(|pass| {
            let first = pass.beats(from.max(pass.start())) - UNREAD;
            let last_read = pass.beats(pass.stretches[pass.stretches.len() - 1].to);
            // Bars that reach past a short pattern come again after several of its rounds.
            let period = pass.pattern_length.map(|length| length * (bars.end.0 / length.0).ceil());
            let wait = period.map_or(Beats(0.0), |it| it * ((first - bars.start).0 / it.0).ceil().max(0.0));
            first <= bars.start + wait && pass.beats(to).min(last_read + UNREAD) > bars.end + wait
        })
    }

    /// The beat of such a take, which has these `notes`. While FL is stopped, its last tempo goes on.
    pub(super) fn tempo_map_for(&self, notes: &[SungNote], zero: Seconds) -> Followed {
        let sung = self.sung_passes(notes, zero);
        let opening = sung[0].pass.stretch_at(sung[0].first_onset);
        let pattern_length = sung[0].pass.pattern_length;
        let steady = Placement::new(opening.bpm, zero + opening.origin);
        if sung.len() == 1 && sung[0].pass.stretches.len() == 1 {
            return Followed { placement: steady, pattern_length, goes_back: false, song_loop: None };
        }

        let mut anchors: Vec<(Seconds, Beats)> = Vec::new();
        let mut goes_back = false;
        for (place, it) in sung.iter().enumerate() {
            // Between the notes of two passes there is only silence, which takes up the difference.
            let from =
                if place == 0 { -zero } else { (it.first_onset - JITTER).max(it.pass.start() - JITTER) };
            let to = if place + 1 == sung.len() { LONGEST_TAKE } else { it.last_offset };
            let shift = anchors.last().map_or(Beats(0.0), |&(_, reached)| it.shift_past(reached, from));
            goes_back |= it.pass.pattern_length.is_none() && shift > Beats(0.0);
            for (time, position) in it.pass.anchors(from, to) {
                let anchor = (
                    (zero + time).rounded_to_millisecond(),
                    Beats(((position + shift).0 * 1e3).round() / 1e3),
                );
                if anchors.last().is_none_or(|last| last.0 < anchor.0 && last.1 < anchor.1) {
                    anchors.push(anchor);
                }
            }
        }
        Followed {
            placement: Placement::through(opening.bpm, anchors).unwrap_or(steady),
            pattern_length,
            goes_back,
            song_loop: self.song_loop_since(sung[0].first_onset).filter(|_| goes_back),
        }
    }

    /// FL loops if it has gone back by the same whole number of beats each time since `time`.
    fn song_loop_since(&self, time: Seconds) -> Option<Range<Beats>> {
        let mut looped: Option<(Beats, f64)> = None;
        for pair in self.passes.windows(2).filter(|pair| pair[1].start() > time) {
            let [left, landed] = [&pair[0], &pair[1]].map(|pass| pass.beats(pair[1].start()));
            let (start, length) = looped.unwrap_or((landed, (left - landed).0.round()));
            if length < 1.0 || ((left - landed).0 - length).abs() > LOOP_SLACK.0 {
                return None;
            }
            looped = Some((start.min(landed), length));
        }
        looped.map(|(start, length)| start..start + Beats(length))
    }

    /// The passes that the singer only waited through do not count. Without notes, the last one does.
    fn sung_passes(&self, notes: &[SungNote], zero: Seconds) -> Vec<Sung<'_>> {
        let mut sung = Vec::new();
        let mut rest = notes;
        for (place, pass) in self.passes.iter().enumerate() {
            let end = self.passes.get(place + 1).map_or(LONGEST_TAKE, Pass::start);
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|note| note.onset - zero < end));
            if let (Some(first), Some(last)) = (own.first(), own.last()) {
                let before = place.checked_sub(1).map(|place| &self.passes[place]);
                // A note that is held over a jump must leave room for the next pass to start in.
                let last_offset = (last.offset - zero).min(end - JITTER * 3.0);
                sung.push(Sung { pass, before, first_onset: first.onset - zero, last_offset });
            }
        }
        if sung.is_empty() {
            let pass = &self.passes[self.passes.len() - 1];
            sung.push(Sung { pass, before: None, first_onset: pass.start(), last_offset: pass.start() });
        }
        sung
    }
}

impl Sung<'_> {
    /// How much later this pass must lie in order to be past `reached` at `time`, and still on FL's beat: whole
    /// rounds of the pattern or, in a song, of the span by which FL went back.
    fn shift_past(&self, reached: Beats, time: Seconds) -> Beats {
        let lacking = reached - self.pass.beats(time);
        let passes_of = |period: Beats| period * ((lacking.0 / period.0).floor() + 1.0);
        if let Some(length) = self.pass.pattern_length {
            return passes_of(length);
        }
        let start = self.pass.start();
        let jump = self.before.map_or(lacking, |before| before.beats(start) - self.pass.beats(start));
        passes_of(Beats(jump.0.round().max(1.0))).max(Beats(0.0))
    }
}

#[cfg(test)]
mod tests {
    use humroll_dsp::Pitch;

    use super::*;

    /// Reads `fl`, a position and a tempo at each time, five times a second and up to 10 ms off.
    fn read(length: Option<f64>, fl: impl Fn(f64) -> Option<(f64, f64)>) -> Playback {
        let reading = |count: u32| {
            let time = 0.07 + f64::from(count) / 5.0;
            let (position, bpm) = fl(time).unzip();
            Reading {
                time: Seconds(time + 0.01 * f64::from(count).sin()),
                uncertainty: Seconds(0.01),
                position: position.map(|beats| Beats(length.map_or(beats, |length| beats % length))),
                bpm: Bpm(bpm.unwrap_or(120.0)),
                pattern_length: length.map(Beats),
            }
        };
        let mut playback = Playback::new(&reading(0), reading(0).position.unwrap());
        (1..100).for_each(|count| playback.push(&reading(count)));
        playback
    }

    fn follow(length: Option<f64>, fl: impl Fn(f64) -> Option<(f64, f64)>, onsets: &[f64]) -> Followed {
        let playback = read(length, fl);
        let note = |&onset: &f64| SungNote {
            onset: Seconds(1.0 + onset),
            offset: Seconds(1.45 + onset),
            pitch: Pitch(60.0),
            velocity: 0.8,
            confidence: 1.0,
        };
        playback.tempo_map_for(&Vec::from_iter(onsets.iter().map(note)), Seconds(1.0))
    }

    #[test]
    fn bars_have_been_played_once_fl_has_gone_from_their_start_to_their_end() {
        // The first half second by which they have, at two beats a second.
        let when = |length, fl: fn(f64) -> f64, from: f64| {
            let playback = read(length, |time| Some((fl(time), 120.0)));
            let has_played =
                |to: &f64| playback.has_played(&(Beats(4.0)..Beats(8.0)), Seconds(from), Seconds(to + 0.1));
            (0..39).map(|halves| f64::from(halves) / 2.0).find(has_played)
        };
        assert_eq!(when(Some(8.0), |time| 2.0 * time, 0.0), Some(4.0));
        assert_eq!(when(Some(8.0), |time| 2.0 * time, 3.0), Some(8.0));
        assert_eq!(when(Some(4.0), |time| 2.0 * time, 0.0), Some(4.0));
        assert_eq!(when(Some(8.0), |time| 6.0 + 2.0 * time, 0.0), Some(5.0));
        assert_eq!(when(None, |time| (6.0 + 2.0 * time) % 8.0, 0.0), Some(5.0));
        assert_eq!(when(None, |time| 6.0 + 2.0 * time, 0.0), None);
    }

    #[track_caller]
    fn check(length: Option<f64>, fl: impl Fn(f64) -> Option<(f64, f64)>, sung: &[(f64, f64)]) -> Followed {
        let followed = follow(length, fl, &Vec::from_iter(sung.iter().map(|it| it.0)));
        for &(onset, beat) in sung {
            let found = followed.placement.beats(Seconds(1.0 + onset)).0;
            assert!((found - beat).abs() < 0.03, "{found} for {beat} in {:?}", followed.placement);
        }
        followed
    }

    #[test]
    fn a_looping_pattern_at_one_tempo_is_a_steady_beat() {
        let followed = check(Some(4.0), |time| Some((2.0 * time, 120.0)), &[(0.5, 1.0), (18.0, 36.0)]);
        assert!(followed.placement.is_steady());
    }

    #[test]
    fn a_change_of_tempo_is_followed_from_the_moment_that_it_happened_across_loops() {
        let fl = |time: f64| Some(if time < 3.0 { (2.0 * time, 120.0) } else { (3.0 + time, 60.0) });
        for length in [None, Some(4.0)] {
            let sung = [(-0.5, -1.0), (2.9, 5.8), (3.0, 6.0), (3.5, 6.5), (30.0, 33.0)];
            assert_eq!(check(length, fl, &sung).placement.bpm(), Bpm(120.0));
        }
    }

    #[test]
    fn a_ramp_is_followed() {
        let beats = |time: f64| 1.5 * time + 0.04 * time * time;
        let fl = |time: f64| Some((beats(time), 60.0 * (1.5 + 0.08 * time)));
        check(Some(8.0), fl, &[1.0, 5.3, 11.1, 17.7].map(|time| (time, beats(time))));
    }

    #[test]
    fn after_a_stop_the_beat_goes_on_and_after_a_restart_it_is_fls_again() {
        let fl = |time: f64| match time {
            ..3.0 => Some((2.0 * time, 120.0)),
            ..9.3 => None,
            _ => Some((2.0 * (time - 9.3), 120.0)),
        };
        check(Some(8.0), fl, &[(1.0, 2.0), (4.5, 9.0), (9.8, 17.0), (14.3, 26.0)]);
        // Nothing was sung in the pause, or before it.
        check(Some(8.0), fl, &[(1.0, 2.0), (9.8, 9.0)]);
        assert!(check(Some(8.0), fl, &[(9.8, 1.0), (10.8, 3.0)]).placement.is_steady());
    }

    #[test]
    fn in_a_song_a_jump_ahead_and_a_pause_leave_every_note_at_its_position() {
        let jumps = |time: f64| Some((2.0 * time + if time < 3.0 { 0.0 } else { 26.5 }, 120.0));
        assert!(!check(None, jumps, &[(1.0, 2.0), (2.5, 5.0), (4.0, 34.5)]).goes_back);
        let pauses = |time: f64| match time {
            ..3.0 => Some((2.0 * time, 120.0)),
            ..8.0 => None,
            _ => Some((2.0 * (time - 5.0), 120.0)),
        };
        assert!(!check(None, pauses, &[(1.0, 2.0), (9.0, 8.0)]).goes_back);
    }

    #[test]
    fn jumps_back_by_different_lengths_are_no_loop() {
        let fl = |time: f64| Some((2.0 * time - [0.0, 8.0, 12.0][(time as usize / 5).min(2)], 120.0));
        let followed = follow(None, fl, &[4.0, 6.0, 9.0, 11.0]);
        assert!(followed.goes_back && followed.song_loop.is_none());
    }

    #[test]
    fn what_is_sung_after_a_song_has_looped_follows_on() {
        let fl = |time: f64| Some((16.0 + (2.0 * time) % 12.0, 120.0));
        let sung = [(1.0, 18.0), (5.5, 27.0), (6.0, 28.0), (6.5, 29.0), (13.0, 30.0)];
        let followed = check(None, fl, &sung);
        let Range { start, end } = followed.song_loop.unwrap();
        assert!(followed.goes_back && (16.0..16.5).contains(&start.0) && (end - start).0.round() == 12.0);
        assert!(!check(None, fl, &[(7.0, 18.0), (8.0, 20.0)]).goes_back);
    }
}
