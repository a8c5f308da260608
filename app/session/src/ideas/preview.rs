//! What the library shows of a sketch without opening it.

use base64::{Engine, prelude::BASE64_STANDARD};
use humroll_score::{Beats, Bpm, Key, Note};
use humroll_sketch::{Colour, Lane, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The picture is of the first bars. It ends sooner where they hold more notes than it could show.
const MOST_BARS: f64 = 8.0;
const MOST_NOTES: usize = 200;
/// In semitones. A narrow tune is not stretched to the picture's height.
const NARROWEST_RANGE: f64 = 12.0;
/// The share of the height that drums get under other notes.
const DRUMS_HEIGHT: f64 = 0.2;
const FULL: f64 = u8::MAX as f64;

/// What a sketch holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    /// Its key, if that is known.
    pub key: Option<Key>,
    /// Its tempo.
    pub bpm: Bpm,
    /// Its lanes, oldest first.
    pub lanes: Vec<PreviewLane>,
    /// Its first notes in Base64, four bytes each: left, right, height, and the number of a colour.
    picture: String,
}

/// A lane of a sketch that is not open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PreviewLane {
    /// Its name in the document.
    pub id: String,
    /// Its name for people.
    pub name: String,
}

/// A note of a picture, whose sides run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureNote {
    /// Where it starts.
    pub left: f32,
    /// Where it ends.
    pub right: f32,
    /// 0 is the lowest.
    pub height: f32,
    /// Its lane's.
    pub colour: Colour,
}

impl Preview {
    pub(super) fn of(sketch: &Version) -> Self {
        let lanes = sketch.lanes();
        let song = sketch.song();
        let picture = BASE64_STANDARD.encode(picture(&lanes, song.meter.bar()).as_flattened());
        let lanes = lanes.into_iter().map(|Lane { id, name, .. }| PreviewLane { id, name }).collect();
        Self { key: song.key, bpm: song.bpm, lanes, picture }
    }

    /// Its first notes.
    pub fn picture(&self) -> Vec<PictureNote> {
        let bytes = BASE64_STANDARD.decode(&self.picture).unwrap_or_default();
        let note = |&[left, right, height, colour]: &[u8; 4]| {
            let [left, right, height] = [left, right, height].map(|byte| f32::from(byte) / FULL as f32);
            PictureNote { left, right, height, colour: Colour::ALL[usize::from(colour) % Colour::ALL.len()] }
        };
        bytes.as_chunks().0.iter().map(note).collect()
    }
}

fn picture(lanes: &[Lane], bar: Beats) -> Vec<[u8; 4]> {
    let mut notes: Vec<(&Note, &Lane)> = Vec::new();
    for lane in lanes {
        notes.extend(lane.unmuted().filter(|it| !it.note.slide).take(MOST_NOTES).map(|it| (&it.note, lane)));
    }
    notes.sort_by(|a, b| a.0.start.0.total_cmp(&b.0.start.0));
    let start = bar * notes.first().map_or(0.0, |(first, _)| (first.start.0 / bar.0).floor());
    notes.retain(|(note, _)| note.start < start + bar * MOST_BARS);
    notes.truncate(MOST_NOTES);
    let end =
        notes.iter().map(|(note, _)| note.end()).fold(start + bar, Beats::max).min(start + bar * MOST_BARS);

    let [pitched, drums] = [false, true].map(|is_drums| {
        let own = notes.iter().filter(|(_, lane)| lane.drums.is_some() == is_drums);
        let pitches = own.map(|(note, _)| f64::from(note.midi.get()));
        pitches.clone().reduce(f64::min).zip(pitches.reduce(f64::max))
    });
    let drums_top = if pitched.is_some() { DRUMS_HEIGHT } else { 1.0 };
    let pitched_bottom = if drums.is_some() { 1.5 * DRUMS_HEIGHT } else { 0.0 };
    let drawn = |&(note, lane): &(&Note, &Lane)| {
        let (range, bottom, top) =
            if lane.drums.is_some() { (drums, 0.0, drums_top) } else { (pitched, pitched_bottom, 1.0) };
        let (low, high) = range.unwrap_or_default();
        let level =
            0.5 + (f64::from(note.midi.get()) - low.midpoint(high)) / (high - low).max(NARROWEST_RANGE);
        let [left, right] = [note.start, note.end()].map(|position| (position - start).0 / (end - start).0);
        let [left, right, height] =
            [left, right, bottom + level * (top - bottom)].map(|it| (it * FULL).round() as u8);
        [left, right, height, lane.settings.colour.unwrap_or_default() as u8]
    };
    notes.iter().map(drawn).collect()
}
