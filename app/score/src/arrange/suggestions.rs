//! Progressions that fit a melody.
//!
//! Each chord of the key is scored against the melody over it, and each change by its root's motion. The best path
//! through those is the first suggestion. The others are well-known loops that fit, and the best paths once the
//! choices already made count against themselves. The scores are set from common practice, and fitted to no data.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Chord, PlacedChord, path::best_path};
use crate::{
    Beats, Key, Note,
    generate::{GenerateError, checks},
};

const MOST_SUGGESTIONS: usize = 5;
/// A suggestion's fit is at most this far below the first one's.
const WORST_FIT_BEHIND: f64 = 0.3;
const MOST_TONES: f64 = 4.0;

/// A note that sounds as the chord changes is heard against it more than a later one.
const ON_THE_CHANGE: f64 = 1.5;
/// A note that starts this near to a change counts as starting with it.
const SLIGHTLY_OFF: Beats = Beats(0.25);

// Scores are in units of one chord's whole melody on its tones.
const PASSING_NOTE: f64 = -0.1;
const CLASH: f64 = -0.6;
/// By semitones from the key's root up to the chord's: I, then IV and V, then vi and a minor key's III, VI and VII.
const DEGREE: [f64; 12] = [0.12, 0.0, 0.03, 0.06, 0.0, 0.08, 0.0, 0.08, 0.06, 0.06, 0.06, 0.0];
/// By semitones that the root rises. Up a fourth is strongest, and staying is weakest.
const ROOT_MOTION: [f64; 12] = [-0.15, 0.03, 0.06, 0.0, 0.0, 0.1, -0.1, 0.05, 0.06, 0.06, 0.04, 0.02];
const OPENING_TONIC: f64 = 0.2;
const CLOSING_TONIC: f64 = 0.05;
/// For each earlier path that had the same chord in the same place.
const ALREADY_OFFERED: f64 = -0.2;

/// Where chords are wanted, and of what kind.
#[derive(Clone, Debug)]
pub struct ChordPlan {
    /// The key whose chords are used.
    pub key: Key,
    /// From the first chord's start to the last one's end.
    pub span: Range<Beats>,
    /// How long each lasts.
    pub chord_length: Beats,
    /// Whether they have four notes.
    pub sevenths: bool,
}

/// A progression for a melody.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Suggestion {
    /// One after another, in root position.
    pub chords: Vec<PlacedChord>,
    /// The share of the melody that lies on the tones of their triads, from 0 to 1.
    pub fit: f64,
}

/// How long the melody sounds on each pitch class during one chord, in chord lengths.
type Profile = [f64; 12];

impl ChordPlan {
    /// Up to five different progressions for `melody`, the likeliest first.
    pub fn suggestions(&self, melody: &[Note]) -> Result<Vec<Suggestion>, GenerateError> {
        let length = checks::length("a chord's length", self.chord_length)?;
        let whole = self.span.end - self.span.start;
        let count = checks::steps_in(whole, length);
        checks::room_for(count * MOST_TONES, whole)?;
        let profiles = self.profiles(melody, count as usize);
        let mut triads = Chord::triads_of(self.key);
        triads.retain(|triad| triad.has_perfect_fifth());

        let mut paths: Vec<Vec<Chord>> = Vec::new();
        for _ in 0..2 * MOST_SUGGESTIONS {
            paths.push(self.best_after(&paths, &triads, &profiles));
        }
        let best_loop =
            self.loops(profiles.len()).max_by(|a, b| fit(a, &profiles).total_cmp(&fit(b, &profiles)));
        paths.splice(1..1, best_loop);

        let least_fit = fit(&paths[0], &profiles) - WORST_FIT_BEHIND;
        let is_new = |(index, path): &(usize, &Vec<Chord>)| !paths[..*index].contains(path);
        let suggestions = paths
            .iter()
            .enumerate()
            .filter(is_new)
            .map(|(_, path)| Suggestion { chords: self.placed(path), fit: fit(path, &profiles) });
        Ok(suggestions.filter(|it| it.fit >= least_fit).take(MOST_SUGGESTIONS).collect())
    }

    fn start_of(&self, place: usize) -> Beats {
        self.span.start + self.chord_length * place as f64
    }

    fn profiles(&self, melody: &[Note], count: usize) -> Vec<Profile> {
        let mut profiles = vec![Profile::default(); count];
        let place_of = |position: Beats| ((position - self.span.start).0 / self.chord_length.0) as usize;
        for note in melody.iter().filter(|note| !note.slide) {
            let first = place_of(note.start);
            for (place, profile) in profiles.iter_mut().enumerate().take(place_of(note.end()) + 1).skip(first)
            {
                let start = self.start_of(place);
                let shared = note.end().min(start + self.chord_length) - note.start.max(start);
                let stress = if note.start < start + SLIGHTLY_OFF { ON_THE_CHANGE } else { 1.0 };
                profile[usize::from(note.midi.pitch_class())] +=
                    stress * shared.0.max(0.0) / self.chord_length.0;
            }
        }
        profiles
    }

    /// The best progression of `triads`, where the choices of the `earlier` ones count against themselves.
    fn best_after(&self, earlier: &[Vec<Chord>], triads: &[Chord], profiles: &[Profile]) -> Vec<Chord> {
        let rise = |from: u8, to: u8| usize::from((to + 12 - from) % 12);
        let merit = |place: usize, option: usize| {
            let chord = triads[option];
            let degree = rise(self.key.root(), chord.root());
            let framing = match place {
                _ if degree != 0 => 0.0,
                0 => OPENING_TONIC,
                _ if place + 1 == profiles.len() => CLOSING_TONIC,
                _ => 0.0,
            };
            let uses = earlier.iter().filter(|path| path[place] == chord).count();
            consonance(chord, &profiles[place]) + DEGREE[degree] + framing + ALREADY_OFFERED * uses as f64
        };
        let motion = |_, from: usize, to: usize| ROOT_MOTION[rise(triads[from].root(), triads[to].root())];
        let path = best_path(profiles.iter().map(|_| triads.len()), merit, motion);
        path.into_iter().map(|option| triads[option]).collect()
    }

    /// The well-known loops of four of the key's triads, repeated to `count` chords.
    fn loops(&self, count: usize) -> impl Iterator<Item = Vec<Chord>> {
        let fitting = Chord::well_known_loops(self.key).filter(move |chords| chords.len() <= count);
        fitting.map(move |chords| chords.into_iter().cycle().take(count).collect())
    }

    fn placed(&self, path: &[Chord]) -> Vec<PlacedChord> {
        let placed = |(place, &triad): (usize, &Chord)| {
            let start = self.start_of(place);
            let chord = if self.sevenths { triad.with_seventh(self.key) } else { triad };
            PlacedChord { start, length: self.chord_length.min(self.span.end - start), chord }
        };
        path.iter().enumerate().map(placed).collect()
    }
}

/// 1 if all of a chord's melody is on its tones, and below 0 if that clashes.
fn consonance(chord: Chord, profile: &Profile) -> f64 {
    /// A melody that fills less of a chord than this has less to say about it.
    const FULL_WEIGHT: f64 = 0.5;
    let score = |class: u8| {
        let interval = (class + 12 - chord.root()) % 12;
        let has = |interval: u8| chord.intervals().contains(&(interval % 12));
        let is_semitone_above_a_tone = has(interval + 11);
        let is_minor_third_over_major = interval == 3 && has(4);
        match has(interval) {
            true => 1.0,
            false if is_semitone_above_a_tone || is_minor_third_over_major => CLASH,
            false => PASSING_NOTE,
        }
    };
    let scored: f64 = profile.iter().zip(0..).map(|(weight, class)| weight * score(class)).sum();
    scored / profile.iter().sum::<f64>().max(FULL_WEIGHT)
}

fn fit(path: &[Chord], profiles: &[Profile]) -> f64 {
    let on_tones = |(chord, profile): (&Chord, &Profile)| -> f64 {
        chord.tones().map(|tone| profile[usize::from(tone)]).sum()
    };
    let whole: f64 = profiles.iter().flatten().sum();
    path.iter().zip(profiles).map(on_tones).sum::<f64>() / whole.max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Scale,
        arrange::testing::{BAR, melody},
    };

    /// A bar each on the tones of C, G, Am and F, with passing notes.
    const TUNE: [i64; 16] = [60, 62, 64, 67, 67, 69, 71, 62, 69, 71, 72, 64, 65, 67, 69, 72];

    fn plan(key: Key) -> ChordPlan {
        ChordPlan { key, span: Beats(0.0)..Beats(16.0), chord_length: BAR, sevenths: false }
    }

    fn names(plan: &ChordPlan, pitches: &[i64]) -> Vec<String> {
        let name =
            |it: &Suggestion| Vec::from_iter(it.chords.iter().map(|it| it.chord.name_in(plan.key))).join(" ");
        plan.suggestions(&melody(pitches)).unwrap().iter().map(name).collect()
    }

    #[test]
    fn the_first_suggestion_has_the_chords_that_the_melody_outlines() {
        let major = plan("C".parse().unwrap());
        assert_eq!(names(&major, &TUNE)[0], "C G Am F");
        assert_eq!(names(&ChordPlan { sevenths: true, ..major }, &TUNE)[0], "Cmaj7 G7 Am7 Fmaj7");
        let with_leading_note = [57, 60, 64, 60, 62, 65, 69, 65, 64, 68, 71, 68, 69, 64, 60, 57];
        assert_eq!(names(&plan("Am".parse().unwrap()), &with_leading_note)[0], "Am Dm E Am");
    }

    #[test]
    fn in_every_key_there_are_several_that_differ_and_fit() {
        for key in Scale::ALL.iter().flat_map(|&scale| (0..12).map(move |root| Key::new(root, scale))) {
            let mut tune = melody(&TUNE);
            tune.iter_mut()
                .for_each(|note| note.midi = key.snap(note.midi.transposed(key.root().into()).into()));
            let suggestions = plan(key).suggestions(&tune).unwrap();
            assert!(suggestions.len() >= 3, "{key}");
            for (index, Suggestion { chords, fit }) in suggestions.iter().enumerate() {
                assert!(chords.len() == 4 && *fit >= suggestions[0].fit - WORST_FIT_BEHIND, "{key}");
                assert!(suggestions[..index].iter().all(|other| other.chords != *chords), "{key}");
            }
        }
    }

    #[test]
    fn the_last_chord_ends_with_the_span_and_a_wrong_length_is_refused() {
        let plan = ChordPlan {
            span: Beats(4.0)..Beats(16.0),
            chord_length: Beats(8.0),
            ..plan("C".parse().unwrap())
        };
        let chords = &plan.suggestions(&melody(&TUNE)).unwrap()[0].chords;
        assert_eq!(
            Vec::from_iter(chords.iter().map(|it| (it.start.0, it.end().0))),
            [(4.0, 12.0), (12.0, 16.0)]
        );
        for wrong in [0.0, 1e-9, f64::NAN] {
            assert!(ChordPlan { chord_length: Beats(wrong), ..plan.clone() }.suggestions(&[]).is_err());
        }
    }
}
