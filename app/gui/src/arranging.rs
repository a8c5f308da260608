//! What the Arrange tab has chosen and offers, and the operations behind it and behind the chord names.

use std::sync::Arc;

use humroll_operations::{ChordChange, ChordsSuggest, LaneFlatten, PartAdd, Progressions};
use humroll_score::{
    NoteNumber,
    arrange::{BassStyle, Chord, Interval, PlacedChord},
};
use humroll_sketch::{Lane, Part, Phrase, Song};

use crate::{
    app::{ActiveLane, App},
    tasks::Kind,
};

/// The MIDI number from which a bass plays, and its name. The lowest is a bass guitar's.
pub(crate) const REGISTERS: [(i64, &str); 3] = [(28, "Low"), (33, "Mid"), (40, "High")];

pub(crate) struct Arranging {
    /// The id of the last lane on show that had a melody.
    melody: Option<String>,
    pub(crate) bars_per_chord: f64,
    pub(crate) sevenths: bool,
    pub(crate) bass_style: BassStyle,
    pub(crate) bass_register: i64,
    pub(crate) interval: Interval,
    /// The request for which there is an offer, and the notes and the song that it was made for.
    asked: Option<(ChordsSuggest, Arc<Phrase>, Song)>,
    pub(crate) offer: Option<Result<Progressions, String>>,
    /// How far the wheel has turned over a chord's name without changing it, in notches.
    pub(crate) wheel: f32,
}

impl Default for Arranging {
    fn default() -> Self {
        Self {
            melody: None,
            bars_per_chord: 1.0,
            sevenths: false,
            bass_style: BassStyle::Root,
            bass_register: REGISTERS[1].0,
            interval: Interval::ThirdAbove,
            asked: None,
            offer: None,
            wheel: 0.0,
        }
    }
}

impl Arranging {
    pub(crate) fn bass(&self) -> Part {
        Part::Bass {
            style: self.bass_style,
            lowest: NoteNumber::saturating(self.bass_register),
            on_kick: false,
            slides: false,
        }
    }
}

fn has_melody(lane: &&Lane) -> bool {
    let is_part = lane.is_drawn() && Part::LANE_NAMES.contains(&lane.name.as_str());
    !is_part && lane.drums.is_none() && lane.unmuted().next().is_some()
}

impl App {
    /// The lane that is being arranged: the one on show, or else the last that was, since a new part is shown at once.
    pub(crate) fn melody_lane(&mut self) -> Option<Lane> {
        let melodies = || self.view.lanes.iter().filter(has_melody);
        let remembered = || melodies().find(|lane| Some(&lane.id) == self.arranging.melody.as_ref());
        let lane =
            self.lane().filter(has_melody).or_else(remembered).or_else(|| melodies().next_back()).cloned();
        self.arranging.melody = lane.as_ref().map(|lane| lane.id.clone());
        lane
    }

    /// Asks for progressions, unless those on offer are for `melody` as it is.
    pub(crate) fn keep_offer_fresh(&mut self, melody: &Lane) {
        let Arranging { bars_per_chord, sevenths, .. } = self.arranging;
        let chord_length = Some(melody.song.meter.bar() * bars_per_chord);
        let request = ChordsSuggest { lane: Some(melody.id.clone()), chord_length, sevenths };
        let is_same = |(asked, phrase, song): &(ChordsSuggest, Arc<Phrase>, Song)| {
            *asked == request && Arc::ptr_eq(phrase, &melody.phrase) && *song == melody.song
        };
        if !self.arranging.asked.as_ref().is_some_and(is_same) {
            self.arranging.asked = Some((request.clone(), Arc::clone(&melody.phrase), melody.song));
            self.tasks.attempt(Kind::Other, request, |app, offer| {
                app.arranging.offer = Some(offer.map_err(|error| error.message));
            });
        }
    }

    /// `part` for `melody`. It takes the place of the one before, unless that lane has been given another name.
    pub(crate) fn planned(&self, melody: &Lane, part: Part) -> PartAdd {
        let before = self.view.lanes.iter().rfind(|lane| lane.is_drawn() && lane.name == part.lane_name());
        PartAdd { lane: Some(melody.id.clone()), part, replace: before.map(|lane| lane.id.clone()) }
    }

    pub(crate) fn add_part(&mut self, part: PartAdd) {
        self.stop_audition();
        self.tasks.submit(Kind::Arrange, part, |app, added| {
            app.active_lane = ActiveLane::Lane(added.lane);
            app.editor.refit();
        });
    }

    pub(crate) fn change_chord(&mut self, lane: &Lane, old: PlacedChord, chord: Chord, exactly: bool) {
        let position = old.start + old.length / 2.0;
        let change = ChordChange { lane: Some(lane.id.clone()), position, chord, exactly };
        self.tasks.submit(Kind::Arrange, change, |app, changed| {
            if !changed.followed.is_empty() {
                app.notices.confirm(format!("{} followed the chord.", changed.followed.join(" and ")));
            }
        });
    }

    pub(crate) fn flatten(&mut self, lane: Option<String>, new_lane: bool) {
        self.tasks.submit(Kind::Arrange, LaneFlatten { lane, new_lane }, |app, flattened| {
            app.active_lane = ActiveLane::Lane(flattened.lane);
        });
    }
}
