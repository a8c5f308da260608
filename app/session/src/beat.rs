//! The beat that a take is sung to: a count-in, the metronome or FL's playback, and where that puts bar 1.

mod looping;
mod playback;

use std::{
    ops::Range,
    thread,
    time::{Duration, Instant},
};

use humroll_audio::{Metronome, OutputTap, Sequence, seconds_between};
use humroll_dsp::{Seconds, SungNote};
use humroll_fl::Playhead;
use humroll_score::{Auto, Beats, Bpm, Meter, Pickup, Placement, Timing};
use humroll_sketch::{Engine, Lane, RecordedOver, Settings};

use self::{
    looping::Looping,
    playback::{Playback, Reading},
};
use crate::{
    output::{AudioOutput, audible_notes},
    view::View,
};

/// Silence before the first click, so that the first count is as long as the rest.
const RUN_UP: Seconds = Seconds(0.15);
/// Under one count, or the metronome would click once too often.
const LONGEST_RUN_UP_IN_COUNTS: f64 = 0.9;
const COUNT_IN_POLL: Duration = Duration::from_millis(2);
/// FL is asked to play this long before the downbeat, as it takes about that long to obey.
const FL_REACTION: Seconds = Seconds(0.05);
/// A take that starts no further than this before a pattern loops starts with a pickup.
const LONGEST_PICKUP: Beats = Beats(4.0);

/// A beat on the computer's clock.
#[derive(Clone, Debug)]
pub(crate) struct ReferenceBeat {
    bpm: Bpm,
    meter: Meter,
    /// A guess at FL's time signature will do for clicks, but is not given to the take.
    is_meter_guessed: bool,
    /// A position, and when it is heard.
    anchor: (Beats, Instant),
    /// Where the count-in ends, if there is one.
    count_in_end: Option<Beats>,
    looping: Looping,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    /// The clicks stop after the count-in, or were never heard.
    Singer,
    Metronome {
        /// Where the other lanes end, if they are played too.
        backing_end: Option<Beats>,
    },
    Fl {
        /// In seconds from the anchor.
        playback: Playback,
        was_playing: bool,
    },
}

/// How the take being recorded lies on the bars.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveBeat {
    /// From the take's seconds to beats.
    pub placement: Placement,
    /// The time signature.
    pub meter: Meter,
    /// Where the count-in ends, if there is one.
    pub count_in_end: Option<Beats>,
    /// The loop and the bars that it is recorded over. `placement` counts on through the passes.
    pub over: RecordedOver,
}

impl ReferenceBeat {
    /// Starts the beat that the preferences ask for. `fl` is FL's playhead, for humming along.
    /// With the beat comes a tap of the output, if humroll plays anything.
    pub(crate) fn start(
        view: &View,
        output: &AudioOutput,
        lane: Option<&str>,
        settings: &Settings,
        over: &RecordedOver,
        fl: Option<Playhead>,
        warnings: &mut Vec<String>,
    ) -> Option<(Self, Option<OutputTap>)> {
        let preferences = &view.preferences;
        let looping = Looping::of(over, view);
        if let Some(playing) = fl.filter(|playhead| playhead.is_playing) {
            return Some((Self::of_fl(playing, None, looping, true), None));
        }
        // Marked bars are played by humroll, unless FL gives the beat.
        let bars = looping.bars.clone().filter(|_| fl.is_none());
        let counts_in = preferences.count_in || bars.is_some();
        let goes_on = (preferences.metronome && fl.is_none()) || bars.is_some();
        if !(counts_in || goes_on || fl.is_some()) {
            return None;
        }
        let bpm = fl.map(|fl| fl.tempo).or(settings.bpm.and_then(Auto::given)).unwrap_or(view.song.bpm);
        let meter = fl.map(|fl| fl.meter).or(settings.meter).unwrap_or(view.song.meter);
        let count_in_end = fl.map(|fl| fl.position).or(bars.as_ref().map(|it| it.start)).unwrap_or_default();
        let first_click = if counts_in { count_in_end - meter.bar() } else { count_in_end };
        let from = first_click - bpm.beats(RUN_UP).min(meter.count() * LONGEST_RUN_UP_IN_COUNTS);

        // What is left of the lanes after echo cancellation can be a hit, though hardly a note.
        let has_backing = preferences.backing || (bars.is_some() && settings.engine != Some(Engine::Drums));
        let mut backing = if goes_on && has_backing { audible_notes(view, lane) } else { Vec::new() };
        let last = backing.iter().map(|(note, _)| note.end() - Lane::SLIGHTLY_EARLY).reduce(Beats::max);
        let backing_end = last.map(|last| meter.bar() * (last.0 / meter.bar().0).ceil().max(1.0));
        let backing_end = backing_end.filter(|end| (Beats(1.0)..=Beats::FURTHEST).contains(end));
        let is_clicked = preferences.metronome
            || !backing.iter().any(|(note, _)| bars.as_ref().is_some_and(|it| it.contains(&note.start)));
        backing.extend(looping.lead_in(view, lane).into_iter().filter(|_| goes_on));
        let mut sequence = Sequence::new(Placement::new(bpm, Seconds(0.0)), from..Beats::FURTHEST, backing);
        let until = if goes_on && is_clicked { Beats::FURTHEST } else { count_in_end };
        sequence.metronome = Some(Metronome { meter, until });
        if let Some(looped) = bars.filter(|_| looping.repeats) {
            sequence.span = looped;
            sequence.looped = true;
        }
        let played = (goes_on || counts_in).then(|| output.play_tapped(sequence, from)).transpose();
        warnings.extend(played.as_ref().err().map(|error| format!("There were no clicks. {error}")));
        let tap = played.ok().flatten();
        let is_audible = tap.is_some();
        let output_time = output.started().filter(|_| is_audible).unwrap_or_else(Instant::now);
        let source = if goes_on && is_audible { Source::Metronome { backing_end } } else { Source::Singer };
        let is_meter_guessed = fl.is_some_and(|fl| fl.is_meter_guessed);
        let beat = Self {
            bpm,
            meter,
            is_meter_guessed,
            anchor: (from, output_time),
            count_in_end: counts_in.then_some(count_in_end),
            looping,
            source,
        };
        Some((beat, tap))
    }

    fn of_fl(playhead: Playhead, count_in_end: Option<Beats>, looping: Looping, was_playing: bool) -> Self {
        let output_time = instant_of(&playhead);
        let playback = Playback::new(&reading_of(&playhead, output_time), playhead.position);
        Self {
            bpm: playhead.tempo,
            meter: playhead.meter,
            is_meter_guessed: playhead.is_meter_guessed,
            anchor: (playhead.position, output_time),
            count_in_end,
            looping,
            source: Source::Fl { playback, was_playing },
        }
    }

    pub(crate) fn follows_fl(&self) -> bool {
        matches!(self.source, Source::Fl { .. })
    }

    /// Whether humroll has set FL playing, and so has to stop it.
    pub(crate) fn has_started_fl(&self) -> bool {
        matches!(self.source, Source::Fl { was_playing: false, .. })
    }

    /// Takes in a later reading of FL's playhead.
    pub(crate) fn follow(&mut self, playhead: &Playhead) {
        if let Source::Fl { playback, .. } = &mut self.source {
            playback.push(&reading_of(playhead, self.anchor.1));
        }
    }

    /// Waits for the end of the count-in, while `is_wanted`.
    pub(crate) fn count_in(&self, is_wanted: impl Fn() -> bool) {
        let (from, output_time) = self.anchor;
        let length =
            self.count_in_end.map_or(Seconds(0.0), |count_in_end| self.bpm.seconds(count_in_end - from))
                - FL_REACTION;
        while is_wanted() && seconds_between(output_time, Instant::now()) < length {
            thread::sleep(COUNT_IN_POLL);
        }
    }

    /// This beat, now that humroll has set FL playing.
    pub(crate) fn joined_by(&self, playhead: Playhead) -> Self {
        Self::of_fl(playhead, self.count_in_end, self.looping.clone(), false)
    }

    /// Takes in when the output now says that it `started`. One that had only just opened did not know its own delay.
    pub(crate) fn follow_output(&mut self, started: Option<Instant>) {
        if matches!(self.source, Source::Metronome { .. }) {
            self.anchor.1 = started.unwrap_or(self.anchor.1);
        }
    }

    /// Silences the clicks, and returns the beat as it is now known.
    pub(crate) fn stop(mut self, output: &AudioOutput) -> Self {
        self.follow_output(output.started());
        output.stop();
        self
    }

    /// Whether the bars of a punch-in have gone by, for a microphone that is `delay` late.
    pub(crate) fn has_punched_out(&self, delay: Seconds) -> bool {
        let Some((bars, end)) = self.looping.bars.as_ref().zip(self.looping.punch_out()) else {
            return false;
        };
        let now = seconds_between(self.anchor.1, Instant::now()) - delay;
        let Source::Fl { playback, .. } = &self.source else {
            return self.anchor.0 + self.bpm.beats(now) > end;
        };
        // Without a count-in, bars that come at once cannot be sung until they come again.
        let lead_in = if self.count_in_end.is_some() { Beats(0.0) } else { self.meter.bar() };
        playback.has_played(bars, self.bpm.seconds(lead_in), now - self.bpm.seconds(end - bars.end))
    }

    /// When the anchor is heard in a take whose first sample the device dated `started`, and `delay` too late.
    fn anchor_in_take(&self, started: Instant, delay: Seconds) -> Seconds {
        seconds_between(started, self.anchor.1) + delay
    }

    /// The beat with which such a take began.
    fn initial_placement(&self, started: Instant, delay: Seconds) -> Placement {
        let output_time = self.anchor_in_take(started, delay);
        match &self.source {
            Source::Fl { playback, .. } => playback.initial_placement(output_time),
            _ => Placement::new(self.bpm, output_time - self.bpm.seconds(self.anchor.0)),
        }
    }

    /// The beat of such a take as it is now.
    pub(crate) fn in_take(&self, started: Instant, delay: Seconds) -> LiveBeat {
        let (placement, over) = match &self.source {
            Source::Fl { playback, .. } => {
                let followed = playback.tempo_map_for(&[], self.anchor_in_take(started, delay));
                (followed.placement, self.looping.over_fl(followed.pattern_length, None))
            }
            _ => (self.initial_placement(started, delay), self.looping.over_own_beat()),
        };
        // A playhead that is put back must not bring the count-in back.
        let now = self.initial_placement(started, delay).beats(seconds_between(started, Instant::now()));
        let count_in_end = self.count_in_end.filter(|&count_in_end| now < count_in_end + self.meter.count());
        LiveBeat { placement, meter: self.meter, count_in_end, over }
    }

    /// The settings that put such a take, which has these `notes`, on this beat; what it was recorded over; and
    /// what the singer should know.
    pub(crate) fn settings(
        &self,
        started: Instant,
        delay: Seconds,
        notes: &[SungNote],
    ) -> (Settings, RecordedOver, Option<String>) {
        let mut placement = self.initial_placement(started, delay);
        // The last count is kept for a pickup. Before it, the singer is clearing their throat.
        let trim = self
            .count_in_end
            .map(|count_in_end| placement.seconds(count_in_end - self.meter.count()).max(Seconds(0.0)));
        let is_trimmed = |note: &SungNote| trim.is_some_and(|trim| (note.onset + note.offset) / 2.0 < trim);
        let notes = &notes[notes.partition_point(is_trimmed)..];

        let mut settings = Settings::default();
        let mut over = self.looping.over_own_beat();
        let mut warning = None;
        match &self.source {
            Source::Singer => settings.timing = Some(Timing::Fit),
            Source::Metronome { .. } if self.looping.punch_out().is_some() => {
                settings.timing = Some(Timing::Keep);
                settings.pickup = Some(Pickup::Mute);
            }
            Source::Metronome { backing_end } => {
                settings.timing = Some(Timing::Keep);
                // An extra bar would put this lane out of step with those that it was sung to.
                settings.loop_length = over.looped.as_ref().map(|looped| looped.end).or(*backing_end);
                settings.pickup = settings.loop_length.map(|_| Pickup::Loop);
            }
            Source::Fl { playback, .. } => {
                let followed = playback.tempo_map_for(notes, self.anchor_in_take(started, delay));
                // Marked bars are where the window showed them during the take.
                let waited = followed
                    .pattern_length
                    .filter(|_| over.bars.is_none())
                    .map(|length| loop_passes_waited(notes, &followed.placement, length));
                placement = followed.placement.shifted(-waited.unwrap_or_default());
                settings.timing = Some(if placement.is_steady() { Timing::Keep } else { Timing::Fit });
                settings.tempo_map = (!placement.is_steady()).then(|| placement.clone());
                // A song has no place before its start.
                settings.pickup =
                    Some(if followed.pattern_length.is_some() { Pickup::Loop } else { Pickup::Mute });
                settings.loop_length = followed.pattern_length;
                let song_loop = followed.song_loop.map(|looped| on_bar_lines(looped, self.meter));
                over = self.looping.over_fl(followed.pattern_length, song_loop);
                warning = (followed.goes_back && over.looped.is_none()).then(|| WENT_BACK.to_owned());
            }
        }
        settings.bpm = Some(Auto::Given(placement.bpm()));
        settings.meter = (!self.is_meter_guessed).then_some(self.meter);
        settings.bar_one = Some(Auto::Given(placement.bar_one().rounded_to_millisecond()));
        settings.trim_start = trim.map(Seconds::rounded_to_millisecond);
        (settings, over, warning)
    }
}

const WENT_BACK: &str = "FL Studio went back in the song during the take. What you sang after that follows on, later in the lane.";

/// A loop of FL's song, whose start was seen a moment late. One of whole bars starts on a bar line.
fn on_bar_lines(seen: Range<Beats>, meter: Meter) -> Range<Beats> {
    let length = Beats((seen.end - seen.start).0.round());
    let unit = if (length.0 / meter.bar().0).fract() == 0.0 { meter.bar() } else { Beats(1.0) };
    let start = unit * ((seen.start + Lane::SLIGHTLY_EARLY).0 / unit.0).floor();
    start..start + length
}

/// The passes of a looping pattern before the singer came in. The pass of a pickup is among them.
fn loop_passes_waited(notes: &[SungNote], placement: &Placement, length: Beats) -> Beats {
    let (Some(first), Some(last)) = (notes.first(), notes.last()) else { return Beats(0.0) };
    let first_note = placement.beats(first.onset) + Lane::SLIGHTLY_EARLY;
    let next_pass = length * ((first_note.0 / length.0).floor() + 1.0);
    let goes_on = placement.beats((last.onset + last.offset) / 2.0) >= next_pass;
    let is_pickup = goes_on && next_pass - first_note <= LONGEST_PICKUP.min(length / 2.0);
    (if is_pickup { next_pass } else { next_pass - length }).max(Beats(0.0))
}

fn instant_of(playhead: &Playhead) -> Instant {
    let now = Instant::now();
    now.checked_sub(playhead.time.elapsed().unwrap_or_default()).unwrap_or(now)
}

/// With its time counted from `zero`.
fn reading_of(playhead: &Playhead, zero: Instant) -> Reading {
    Reading {
        time: seconds_between(zero, instant_of(playhead)),
        uncertainty: Seconds(playhead.uncertainty.as_secs_f64()),
        position: playhead.is_playing.then_some(playhead.position),
        bpm: playhead.tempo,
        pattern_length: playhead.pattern_length,
    }
}

#[cfg(test)]
mod tests {
    use humroll_dsp::Pitch;

    use super::*;

    /// At 120 BPM, with FL on its beat 3 a second into the take.
    fn settings(pattern_length: Option<Beats>, delay: f64, onsets: &[f64]) -> Settings {
        let started = Instant::now();
        let bpm = Bpm(120.0);
        let reading =
            Reading { time: Seconds(0.0), uncertainty: Seconds(0.0), position: None, bpm, pattern_length };
        let source = Source::Fl { playback: Playback::new(&reading, Beats(3.0)), was_playing: true };
        let anchor = (Beats(3.0), started + Duration::from_secs(1));
        let beat = ReferenceBeat {
            bpm,
            meter: Meter::default(),
            is_meter_guessed: false,
            anchor,
            count_in_end: None,
            looping: Looping::default(),
            source,
        };
        let note = |&onset: &f64| SungNote {
            onset: Seconds(onset),
            offset: Seconds(onset + 0.4),
            pitch: Pitch(60.0),
            velocity: 0.8,
            confidence: 1.0,
        };
        beat.settings(started, Seconds(delay), &Vec::from_iter(onsets.iter().map(note))).0
    }

    fn bar_one(pattern_length: Option<Beats>, delay: f64, onsets: &[f64]) -> f64 {
        settings(pattern_length, delay, onsets).bar_one.and_then(Auto::given).unwrap().0
    }

    #[test]
    fn a_take_is_placed_at_the_song_position_and_later_by_the_delay() {
        assert_eq!([bar_one(None, 0.0, &[9.0]), bar_one(None, 0.08, &[9.0])], [-0.5, -0.42]);
    }

    #[test]
    fn rounds_of_a_pattern_that_pass_before_the_first_note_do_not_count_though_it_is_a_little_early() {
        let after = |first_onset| bar_one(Some(Beats(8.0)), 0.0, &[first_onset]);
        assert_eq!([after(2.5), after(3.45), after(3.5), after(8.5)], [-0.5, 3.5, 3.5, 7.5]);
    }

    #[test]
    fn the_round_of_a_pickup_does_not_count_either() {
        let of = |onsets: &[f64]| bar_one(Some(Beats(8.0)), 0.0, onsets);
        assert_eq!([of(&[3.0, 3.5]), of(&[6.5, 7.0, 8.0]), of(&[0.5, 3.5])], [3.5, 7.5, -0.5]);
    }

    #[test]
    fn over_other_lanes_a_pickup_goes_to_their_end_and_over_clicks_alone_it_gets_a_bar() {
        let started = Instant::now();
        let pickup = |backing_end| {
            let source = Source::Metronome { backing_end };
            let anchor = (Beats(0.0), started);
            let beat = ReferenceBeat {
                bpm: Bpm(120.0),
                meter: Meter::default(),
                is_meter_guessed: false,
                anchor,
                count_in_end: None,
                looping: Looping::default(),
                source,
            };
            let Settings { pickup, loop_length, .. } = beat.settings(started, Seconds(0.0), &[]).0;
            (pickup.unwrap_or_default(), loop_length)
        };
        assert_eq!(pickup(Some(Beats(16.0))), (Pickup::Loop, Some(Beats(16.0))));
        assert_eq!(pickup(None), (Pickup::Bar, None));
    }

    #[test]
    fn a_time_signature_that_is_only_guessed_is_not_given_to_the_take() {
        let started = Instant::now();
        let meter = Meter { numerator: 6, denominator: 4 };
        let stored = |is_meter_guessed| {
            let anchor = (Beats(0.0), started);
            let beat = ReferenceBeat {
                bpm: Bpm(120.0),
                meter,
                is_meter_guessed,
                anchor,
                count_in_end: None,
                looping: Looping::default(),
                source: Source::Singer,
            };
            beat.settings(started, Seconds(0.0), &[]).0.meter
        };
        assert_eq!([stored(false), stored(true)], [Some(meter), None]);
    }

    #[test]
    fn a_pickup_goes_to_the_end_of_a_pattern_and_never_moves_a_song() {
        let pickup = |length| {
            let Settings { pickup, loop_length, .. } = settings(length, 0.0, &[]);
            (pickup, loop_length)
        };
        assert_eq!(pickup(Some(Beats(8.0))), (Some(Pickup::Loop), Some(Beats(8.0))));
        assert_eq!(pickup(None), (Some(Pickup::Mute), None));
    }
}
