//! The kernels that reshape notes. Each can be bypassed, and what was sung comes back.

use std::collections::HashSet;

use humroll_dsp::{Pitch, Seconds, SungNote};
use humroll_score::{
    Auto, BeatTracker, Beats, Bpm, Grid, Groove, InferredBeat, KeyChoice, Meter, Note, NoteNumber, Pickup,
    Placement, Ranged, Share, StatedKey, Timing, Tuning, quantize_note, quantize_voice, tempo_confidence,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Kernel, PortValue};
use crate::{Confidence, LaneNote, Phrase, Semitones, error::Result, phrase::SLIGHTLY_EARLY, results::Tuned};

/// Notes that start within this are one chord.
const STRUM: Seconds = Seconds(0.07);

/// A file of chords or drums whose first is struck this soon was cut on a downbeat.
const CUT_ON_THE_BEAT: Seconds = Seconds(0.06);

/// Notes with less of a gap between them are sung in one breath.
const TOUCHING: Seconds = Seconds(0.02);

/// A last note that reaches further into a bar was meant to be held there.
const LONGEST_OVERHANG: Beats = Beats(0.5);

/// One step of FL Studio's sequencer.
const SHORTEST_LOOP: Beats = Beats(0.25);

fn copy_of(inputs: &[PortValue]) -> Phrase {
    Phrase::clone(inputs[0].phrase())
}

/// Chooses the MIDI note that each sung pitch meant.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tune {
    /// A key such as "F minor", which holds every note; "auto"; or "off" to round to semitones.
    key: KeyChoice,
    /// The key that the take's file stated. While `key` is "auto" it names the key, unless the notes contradict it.
    stated_key: Option<StatedKey>,
    /// Whole semitones that then bring this take into the song's key, -48 to 48.
    shift: Semitones,
}

/// The settings of [`Tune`] as the digest of its result has them, which must not follow how keys are shown.
#[derive(Default, Serialize)]
struct DigestedKeys {
    key: Option<String>,
    stated_key: Option<StatedKey>,
}

impl Tune {
    pub(crate) const SHIFT: &str = "shift";

    fn digested(&self) -> DigestedKeys {
        let key = match self.key {
            KeyChoice::Auto => None,
            KeyChoice::Off => Some(self.key.to_string()),
            KeyChoice::Given(key) => Some(key.name_with_sharps()),
        };
        DigestedKeys { key, stated_key: self.stated_key }
    }

    fn tune(&self, phrase: &mut Phrase, context: &mut Context<'_>) {
        // The notes of a MIDI file are what was meant, unless the user asks for a key.
        let sung = match (&phrase.pitch_track, self.key) {
            (Some(_), _) => phrase.sung_notes(),
            (None, KeyChoice::Given(_)) => Vec::new(),
            (None, _) => return,
        };
        let curve = phrase.pitch_track.as_ref().map_or(&[][..], |track| track.frames());
        let Tuned { tuning, meant } = context.inferred(phrase, &sung, &self.digested(), || {
            let (tuning, readings) = match phrase.chords {
                Some(_) => (Tuning::of_chords(&sung, self.key), Vec::new()),
                None => Tuning::read(&sung, curve, self.key),
            };
            Tuned {
                tuning: self.stated_key.map_or(tuning, |stated| tuning.with_stated(stated, &sung, &readings)),
                meant: readings.iter().map(|reading| (reading.note, reading.pitch_probability)).collect(),
            }
        });
        phrase.key_confidence = (!sung.is_empty()).then(|| tuning.key_confidence(&sung, &meant).into());
        let mut readings = meant.into_iter();
        for LaneNote { note, edited, pitch_probability, .. } in &mut phrase.notes {
            let sung = note.sung();
            let reading = sung.and_then(|_| readings.next());
            if !*edited {
                let alone = || tuning.meant(sung.map_or(Pitch::from(note.midi), |sung| sung.pitch));
                note.midi = reading.map_or_else(alone, |(meant, _)| meant).transposed(phrase.transposition);
                *pitch_probability = reading.map_or(1.0, |(_, pitch_probability)| pitch_probability);
            }
        }
        phrase.tuning = tuning;
    }
}

impl Kernel for Tune {
    const ID: &'static str = "tune@1";

    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        if inputs[0].phrase().is_drums {
            return Ok(inputs[0].clone());
        }
        let mut phrase = copy_of(inputs);
        self.tune(&mut phrase, context);
        phrase.transpose(self.shift.get());
        phrase.key_shift += self.shift.get();
        Ok(phrase.into())
    }
}

/// Lays the take on the bars.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlaceOnBeats {
    /// The tempo at which it was sung, 10 to 522, or "auto".
    bpm: Auto<Bpm>,
    /// The time signature, such as "3/4".
    meter: Meter,
    /// When bar 1 starts in the take, in seconds, or "auto".
    bar_one: Auto<Seconds>,
    /// "keep" for a steady beat, "fit" to follow the singer's, or "auto".
    timing: Timing,
    /// FL Studio's tempo. While `bpm` and `timing` are "auto" it is kept, unless a grid applies and the notes do
    /// not fit it.
    project_bpm: Option<Bpm>,
    /// The tempo that the take's file stated. While `bpm` is "auto" it is used, unless the notes contradict it.
    stated_bpm: Option<Bpm>,
    /// The changing beat that it was sung to, as `{ bpm, anchors = [[seconds, beats], ...] }`. Fitting follows it.
    tempo_map: Option<Placement>,
    /// For notes before bar 1: "bar" for extra bars, "loop" for the loop's end, or "mute".
    pickup: Pickup,
    /// The quarter notes of the pattern that it was sung to. Without this, a loop is any number of bars.
    loop_length: Option<Beats>,
}

impl PlaceOnBeats {
    /// All that this step infers. It depends only on these settings, and on what was heard of the take.
    fn infer(&self, phrase: &Phrase) -> InferredBeat {
        self.tracker(phrase).infer(&attacks(phrase))
    }

    pub(crate) fn likeliest_meter(&self, phrase: &Phrase) -> Meter {
        self.tracker(phrase).likeliest_meter(&attacks(phrase))
    }

    fn tracker(&self, phrase: &Phrase) -> BeatTracker {
        let Self { bpm, meter, bar_one, timing, project_bpm, stated_bpm, .. } = *self;
        let first = phrase.notes.iter().find_map(|it| it.note.sung());
        BeatTracker {
            bpm,
            bar_one,
            meter,
            timing,
            project_bpm,
            tempo_map: self.tempo_map.clone(),
            stated_bpm,
            is_drums: phrase.is_drums,
            length: phrase.pitch_track.as_ref().map(|track| track.duration()),
            starts_on_downbeat: (phrase.is_drums || !phrase.one_voice)
                && first.is_some_and(|note| note.onset < CUT_ON_THE_BEAT),
        }
    }

    fn apply(&self, beat: InferredBeat, mut phrase: Phrase) -> Phrase {
        place(&mut phrase, beat.placement);
        let Self { meter, pickup, loop_length, stated_bpm, .. } = *self;
        Phrase {
            meter,
            pickup,
            loop_length,
            placement_on_grid: beat.on_grid,
            tempo_source: beat.source,
            stated_bpm,
            ..phrase
        }
    }
}

/// Lays `phrase` on the bars anew.
fn place(phrase: &mut Phrase, placement: Placement) {
    let onsets = Vec::from_iter(attacks(phrase).iter().map(|note| note.onset));
    phrase.tempo_confidence = Some(tempo_confidence(&onsets, placement.bpm()));
    phrase.retime(placement);
}

/// The first note of each chord.
fn attacks(phrase: &Phrase) -> Vec<SungNote> {
    let mut attacks = phrase.sung_notes();
    if !phrase.one_voice {
        attacks.dedup_by(|later, first| {
            let is_in_chord = later.onset - first.onset < STRUM;
            if is_in_chord {
                first.offset = first.offset.max(later.offset);
            }
            is_in_chord
        });
    }
    attacks
}

impl Kernel for PlaceOnBeats {
    const ID: &'static str = "place@1";

    fn check(&self) -> Result<(), String> {
        let mut tempos = [self.project_bpm, self.stated_bpm, self.tempo_map.as_ref().map(Placement::bpm)]
            .into_iter()
            .flatten();
        if tempos.any(|bpm| Bpm::checked(bpm.0).is_none()) {
            Err("project_bpm, stated_bpm and the bpm of tempo_map must be from 10 to 522".to_owned())
        } else if self.loop_length.is_some_and(|length| !(SHORTEST_LOOP..=Beats::FURTHEST).contains(&length))
        {
            Err("loop_length must be from 0.25 to 100,000 quarter notes".to_owned())
        } else {
            Ok(())
        }
    }

    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        let phrase = copy_of(inputs);
        let for_the_beat =
            Self { pickup: Pickup::default(), loop_length: None, tempo_map: self.tempo_map.clone(), ..*self };
        let beat = context.inferred(&phrase, &phrase.sung_notes(), &for_the_beat, || self.infer(&phrase));
        Ok(self.apply(beat, phrase).into())
    }
}

/// Leaves out doubtful and short notes, and those out of range. It follows `tune` and `place`, so that moving
/// its sliders never changes the inferred key or tempo.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sift {
    /// Notes under half of a value such as "1/16" join a neighbour, or are left out.
    shortest: Grid,
    /// Notes with less confidence, 0 to 1, are left out.
    least_confidence: Confidence,
    /// Notes below this MIDI number are left out.
    lowest: NoteNumber,
    /// Notes above this MIDI number are left out.
    highest: NoteNumber,
}

impl Default for Sift {
    fn default() -> Self {
        Self {
            shortest: Grid::OFF,
            least_confidence: Confidence::default(),
            lowest: NoteNumber::MIN,
            highest: NoteNumber::MAX,
        }
    }
}

impl Kernel for Sift {
    const ID: &'static str = "sift@1";

    fn check(&self) -> Result<(), String> {
        if self.lowest > self.highest { Err("lowest must not be above highest".to_owned()) } else { Ok(()) }
    }

    fn run(&self, inputs: &[PortValue], _: &mut Context<'_>) -> Result<PortValue> {
        let mut phrase = copy_of(inputs);
        let confidence = |it: &LaneNote| it.note.sung().map_or(1.0, |sung| f64::from(sung.confidence));
        phrase.notes.retain(|note| confidence(note) >= self.least_confidence.get());
        // A hit's number is its row, and every hit is short.
        if phrase.is_drums {
            return Ok(phrase.into());
        }
        let as_sung = -phrase.key_shift;
        phrase.notes.retain(|it| (self.lowest..=self.highest).contains(&it.note.midi.transposed(as_sung)));
        if let Some(value) = self.shortest.step() {
            // A sung sixteenth is well short of a full one, so the test is whether it rounds to one.
            let is_short = |note: &Note| note.length < value / 2.0;
            if phrase.one_voice {
                join_scoops(&mut phrase.notes, is_short, phrase.placement.bpm().beats(TOUCHING));
            }
            phrase.notes.retain(|note| !is_short(&note.note));
        }
        Ok(phrase.into())
    }
}

/// Gives the time of each short note to the touching long one that is nearest in pitch: most short
/// notes are a scoop into the next note or a fall from the last.
fn join_scoops(notes: &mut [LaneNote], is_short: impl Fn(&Note) -> bool, touching: Beats) {
    for index in 0..notes.len() {
        let short = notes[index].note.clone();
        let can_take_it = |&neighbour: &usize| {
            notes.get(neighbour).is_some_and(|LaneNote { note, .. }| {
                !is_short(note) && (note.start - short.end()).max(short.start - note.end()) < touching
            })
        };
        let neighbours = [index + 1, index.wrapping_sub(1)].into_iter().filter(can_take_it);
        let nearest = neighbours.min_by_key(|&other| notes[other].note.midi.get().abs_diff(short.midi.get()));
        if let Some(taker) = nearest.filter(|_| is_short(&short)) {
            let note = &mut notes[taker].note;
            let end = note.end().max(short.end());
            note.start = note.start.min(short.start);
            note.length = end - note.start;
        }
    }
}

/// Draws notes to a grid.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Quantize(Groove);

impl Kernel for Quantize {
    const ID: &'static str = "quantize@1";

    fn run(&self, inputs: &[PortValue], _: &mut Context<'_>) -> Result<PortValue> {
        let mut phrase = copy_of(inputs);
        let has_grid = self.0.grid != Grid::OFF && self.0.strength.get() > 0.0;
        if let Some(placement) = phrase.placement_on_grid.take_if(|_| has_grid) {
            place(&mut phrase, placement);
        }
        let mut notes: Vec<Note> = phrase.notes.iter().map(|it| it.note.clone()).collect();
        // A hit goes to its nearest line although another drum is there, and lasts one step however long it rang.
        let is_voice =
            phrase.one_voice && !phrase.is_drums && !phrase.notes.iter().any(LaneNote::is_generated);
        if let Some(step) = self.0.grid.step().filter(|_| has_grid && phrase.is_drums) {
            notes.iter_mut().for_each(|note| note.length = note.length.min(step / 2.0));
        }
        if let Some(first) = notes.first_mut().filter(|_| is_voice && self.0.grid != Grid::OFF) {
            start_on_downbeat(first, self.0.strength);
        }
        let snapped = if is_voice {
            quantize_voice(&notes, self.0)
        } else {
            notes.iter().map(|note| Some(quantize_note(note.clone(), self.0))).collect()
        };
        let kept =
            phrase.notes.iter().zip(snapped).filter_map(|(old, note)| Some(LaneNote { note: note?, ..*old }));
        phrase.notes = kept.collect();
        if has_grid {
            phrase.groove = self.0;
            keep_last_slides(&mut phrase.notes);
        }
        phrase.sort();
        phrase.notes.dedup_by_key(|note| (note.note.start, note.note.midi, note.note.slide));
        phrase.crowded_out += notes.len() - phrase.notes.len();
        if is_voice
            && let Some(last) = phrase.notes.last_mut()
            && let Some(step) = self.0.grid.step()
        {
            end_within_bar(&mut last.note, phrase.meter.bar(), step.min(LONGEST_OVERHANG), self.0.strength);
        }
        if !phrase.is_drums {
            phrase.split_at_bar_one();
        }
        Ok(phrase.into())
    }
}

/// Of slides that now start together, the last says where the pitch ends up.
fn keep_last_slides(notes: &mut Vec<LaneNote>) {
    let mut taken = HashSet::new();
    notes.reverse();
    notes.retain(|LaneNote { note, .. }| !note.slide || taken.insert((note.start.0.to_bits(), note.color)));
    notes.reverse();
}

/// An eager first note may be nearer to the line before bar 1, where it would put the whole take a bar later.
fn start_on_downbeat(first: &mut Note, strength: Share) {
    let early = -first.start;
    if Beats(0.0) < early && early < SLIGHTLY_EARLY && first.end() > early {
        let delay = early * strength.get();
        first.start += delay;
        first.length = first.length - delay;
    }
}

/// A singer lets go of the last note late, and FL Studio would give its tail a whole bar of the loop.
fn end_within_bar(last: &mut Note, bar: Beats, longest_overhang: Beats, strength: Share) {
    let overhang = Beats(last.end().0.rem_euclid(bar.0));
    if overhang <= longest_overhang && overhang * 2.0 <= last.length {
        last.length = last.length - overhang * strength.get();
    }
}

/// Moves every note up or down. Drums stay.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Transpose {
    /// Whole semitones, -48 to 48.
    semitones: Semitones,
}

impl Kernel for Transpose {
    const ID: &'static str = "transpose@1";

    fn run(&self, inputs: &[PortValue], _: &mut Context<'_>) -> Result<PortValue> {
        if inputs[0].phrase().is_drums {
            return Ok(inputs[0].clone());
        }
        let mut phrase = copy_of(inputs);
        phrase.transpose(self.semitones.get());
        Ok(phrase.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::InputDigest;

    #[test]
    fn a_result_that_was_saved_when_keys_had_no_flats_is_still_found() {
        let notes = InputDigest::of_text("");
        let saved = |key: &str| notes.clone().with_settings(&serde_json::json!({ "key": key }));
        for key in ["A# minor", "off"] {
            let step = Tune { key: key.parse().unwrap(), ..Tune::default() };
            assert!(notes.clone().with_settings(&step.digested()) == saved(key), "{key}");
        }
    }
}
