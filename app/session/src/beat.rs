//! The beat that a take is sung to: a count-in, the metronome or FL's playback, and where that puts bar 1.

use std::{
    thread,
    time::{Duration, Instant},
};

use humroll_audio::{Metronome, Programme, seconds_between};
use humroll_dsp::{Seconds, SungNote};
use humroll_fl::Playhead;
use humroll_score::{Auto, Beats, Bpm, Meter, Placement, Timing};
use humroll_sketch::{Lane, Settings};

use crate::{Session, output::audible_notes};

/// Silence before the first click, so that the first count is as long as the rest.
const RUN_UP: Seconds = Seconds(0.15);
/// FL is asked to play this long before the downbeat, as it takes about that long to obey.
const FL_REACTION: Seconds = Seconds(0.05);

/// A beat on the computer's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beat {
    bpm: Bpm,
    meter: Meter,
    /// A position, and when it is heard.
    anchor: (Beats, Instant),
    /// Where the count-in ends, if there is one.
    entry: Option<Beats>,
    source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    /// The clicks stop after the count-in, or were never heard.
    Singer,
    Metronome,
    Fl {
        pattern_length: Option<Beats>,
        was_playing: bool,
    },
}

/// How the take being recorded lies on the bars.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveBeat {
    /// From the take's seconds to beats.
    pub placement: Placement,
    /// The time signature.
    pub meter: Meter,
    /// Where the count-in ends, if there is one.
    pub entry: Option<Beats>,
}

impl Beat {
    /// Starts the beat that the preferences ask for. `fl` is FL's playhead, for humming along.
    pub(crate) fn start(
        session: &Session,
        lane: Option<&str>,
        settings: &Settings,
        fl: Option<Playhead>,
        warnings: &mut Vec<String>,
    ) -> Option<Self> {
        let view = session.view();
        let (preferences, shared_meter) =
            (&view.preferences, view.lanes.iter().rev().find_map(|it| it.settings.meter));
        if let Some(playing) = fl.filter(|playhead| playhead.is_playing) {
            return Some(Self::of_fl(playing, None, true));
        }
        let goes_on = preferences.metronome && fl.is_none();
        if !(preferences.count_in || goes_on || fl.is_some()) {
            return None;
        }
        let bpm = fl.map(|fl| fl.tempo).or(settings.bpm.and_then(Auto::given)).unwrap_or_default();
        let meter = fl.map(|fl| fl.meter).or(settings.meter).or(shared_meter).unwrap_or_default();
        let entry = fl.map_or(Beats(0.0), |fl| fl.position);
        let first_click = if preferences.count_in { entry - meter.bar() } else { entry };
        let from = first_click - bpm.beats(RUN_UP).min(meter.count() * 0.9);

        let backing = if goes_on && preferences.backing { audible_notes(&view, lane) } else { Vec::new() };
        let mut programme = Programme::new(Placement::new(bpm, Seconds(0.0)), from..Beats::FURTHEST, backing);
        programme.metronome = Some(Metronome { meter, until: if goes_on { Beats::FURTHEST } else { entry } });
        let played = (goes_on || preferences.count_in).then(|| session.output().play(programme, from));
        let is_heard = matches!(played, Some(Ok(())));
        warnings.extend(played.and_then(Result::err).map(|error| format!("There were no clicks. {error}")));
        let heard = session.output().started().filter(|_| is_heard).unwrap_or_else(Instant::now);
        let source = if goes_on && is_heard { Source::Metronome } else { Source::Singer };
        Some(Self { bpm, meter, anchor: (from, heard), entry: preferences.count_in.then_some(entry), source })
    }

    fn of_fl(playhead: Playhead, entry: Option<Beats>, was_playing: bool) -> Self {
        let (now, age) = (Instant::now(), playhead.time.elapsed().unwrap_or_default());
        Self {
            bpm: playhead.tempo,
            meter: playhead.meter,
            anchor: (playhead.position, now.checked_sub(age).unwrap_or(now)),
            entry,
            source: Source::Fl { pattern_length: playhead.pattern_length, was_playing },
        }
    }

    /// Waits for the end of the count-in, while `is_wanted`.
    pub(crate) fn count_in(&self, is_wanted: impl Fn() -> bool) {
        let (from, heard) = self.anchor;
        let length = self.entry.map_or(Seconds(0.0), |entry| self.bpm.seconds(entry - from)) - FL_REACTION;
        while is_wanted() && seconds_between(heard, Instant::now()) < length {
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// This beat, now that humroll has set FL playing.
    pub(crate) fn joined_by(self, playhead: Playhead) -> Self {
        Self::of_fl(playhead, self.entry, false)
    }

    /// Silences whatever humroll has set playing, and returns the beat as it is now known.
    pub(crate) fn stop(mut self, session: &Session) -> Self {
        if self.source == Source::Metronome {
            // An output that had only just opened did not yet know its own delay.
            self.anchor.1 = session.output().started().unwrap_or(self.anchor.1);
        }
        session.output().stop();
        if matches!(self.source, Source::Fl { was_playing: false, .. }) {
            let fl = session.fl().clone();
            // The notes do not wait for this, and if it fails the producer hears so.
            thread::spawn(move || fl.stop_playing());
        }
        self
    }

    /// For a take whose first sample the device dated `started`, and `delay` too late.
    pub(crate) fn in_take(&self, started: Instant, delay: Seconds) -> LiveBeat {
        let (position, heard) = self.anchor;
        let bar_one = seconds_between(started, heard) + delay - self.bpm.seconds(position);
        LiveBeat { placement: Placement::new(self.bpm, bar_one), meter: self.meter, entry: self.entry }
    }

    /// The settings that put such a take, which has these `notes`, on this beat.
    pub(crate) fn settings(&self, started: Instant, delay: Seconds, notes: &[SungNote]) -> Settings {
        let placement = self.in_take(started, delay).placement;
        // The last count is kept for a pickup. Before it, the singer is clearing their throat.
        let trim = self.entry.map(|entry| placement.seconds(entry - self.meter.count()).max(Seconds(0.0)));
        let first =
            notes.iter().find(|note| trim.is_none_or(|trim| (note.onset + note.offset) / 2.0 >= trim));
        let rounds_waited = match (self.source, first) {
            (Source::Fl { pattern_length: Some(length), .. }, Some(first)) => {
                length * ((placement.beats(first.onset) + Lane::SLIGHTLY_EARLY).0 / length.0).floor().max(0.0)
            }
            _ => Beats(0.0),
        };
        let mut settings = Settings::default();
        (settings.bpm, settings.meter) = (Some(Auto::Given(self.bpm)), Some(self.meter));
        settings.bar_one = Some(Auto::Given(placement.seconds(rounds_waited).rounded_to_millisecond()));
        settings.timing = Some(if self.source == Source::Singer { Timing::Fit } else { Timing::Keep });
        settings.trim_start = trim.map(Seconds::rounded_to_millisecond);
        settings
    }
}

#[cfg(test)]
mod tests {
    use humroll_dsp::Pitch;

    use super::*;

    /// At 120 BPM, with FL on its beat 3 a second into the take.
    fn bar_one(pattern_length: Option<Beats>, delay: f64, first_onset: f64) -> f64 {
        let started = Instant::now();
        let (anchor, source) = (
            (Beats(3.0), started + Duration::from_secs(1)),
            Source::Fl { pattern_length, was_playing: true },
        );
        let beat = Beat { bpm: Bpm(120.0), meter: Meter::default(), anchor, entry: None, source };
        let (onset, offset) = (Seconds(first_onset), Seconds(first_onset + 0.4));
        let note = SungNote { onset, offset, pitch: Pitch(60.0), velocity: 0.8, confidence: 1.0 };
        beat.settings(started, Seconds(delay), &[note]).bar_one.and_then(Auto::given).unwrap().0
    }

    #[test]
    fn a_take_is_placed_at_the_song_position_and_later_by_the_delay() {
        assert_eq!([bar_one(None, 0.0, 9.0), bar_one(None, 0.08, 9.0)], [-0.5, -0.42]);
    }

    #[test]
    fn rounds_of_a_pattern_that_pass_before_the_first_note_do_not_count_though_it_is_a_little_early() {
        let after = |first_onset| bar_one(Some(Beats(8.0)), 0.0, first_onset);
        assert_eq!([after(2.5), after(3.45), after(3.5), after(8.5)], [-0.5, 3.5, 3.5, 7.5]);
    }
}
