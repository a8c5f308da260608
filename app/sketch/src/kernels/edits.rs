//! The kernel that lays hand edits over detected notes, and makes slides of the glides that they leave alone.
//!
//! An edit names a region in the take rather than a note, so it outlives any change of settings.

use std::{collections::HashSet, ops::Not};

use humroll_dsp::{Pitch, Seconds, SungNote};
use humroll_score::{Beats, Note, NoteNumber, Share, slides::find_glides};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Context, Kernel, PortValue};
use crate::{LaneNote, NoteId, Phrase, error::Result, results::Glides};

// Stored numbers are rounded to so many parts of a unit, so that the document is readable.
const TIME_PARTS: f64 = 1e6;
const VELOCITY_PARTS: f64 = 1e4;
/// Coarser than the stored seconds at any tempo, so a note put on a beat comes back exactly there.
const RESTORED_BEAT_PARTS: f64 = 1e5;

/// Far beyond any take, and far short of what would overflow a position.
const FURTHEST: Seconds = Seconds(1e7);

/// A region in a take: a span of time and, in a chord, a band of pitch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    from: Seconds,
    to: Seconds,
    band: Option<[f64; 2]>,
    /// Whether it is of a slide note, and not of the note under that.
    #[serde(default, skip_serializing_if = "Not::not")]
    slide: bool,
}

impl Claim {
    /// None for a note that is from no take.
    pub(crate) fn of(note: &Note, one_voice: bool) -> Option<Self> {
        let origin = note.sung()?;
        let middle = f64::from(origin.pitch.0);
        let band = (!one_voice).then_some([middle - 0.5, middle + 0.5]);
        let [from, to] = [origin.onset, origin.offset].map(rounded_seconds);
        Some(Self { from, to, band, slide: note.slide })
    }

    pub(crate) fn id(&self) -> NoteId {
        let pitch = self.band.map(|[low, high]| Pitch(low.midpoint(high) as f32));
        NoteId::detected(self.from, pitch).of_slide(self.slide)
    }

    /// This region, divided in the proportions of the lengths of `pieces`.
    pub(crate) fn shared_among(self, pieces: &[Note]) -> impl Iterator<Item = Self> {
        let total: f64 = pieces.iter().map(|piece| piece.length.0).sum();
        let time = move |beats: f64| rounded_seconds(self.from + (self.to - self.from) * (beats / total));
        pieces.iter().scan(0.0, move |done, piece| {
            let from = time(*done);
            *done += piece.length.0;
            Some(Self { from, to: time(*done), ..self })
        })
    }

    pub(crate) fn covers(&self, heard: &SungNote, is_slide: bool) -> bool {
        let shared = self.to.min(heard.offset) - self.from.max(heard.onset);
        let shorter = (self.to - self.from).min(heard.offset - heard.onset);
        self.slide == is_slide
            && shared > shorter / 2.0
            && self.band.is_none_or(|[low, high]| (low..high).contains(&heard.pitch.0.into()))
    }
}

/// A note that stands in for what was detected at a region. It is kept in the take's seconds and before
/// transposition, so that it follows both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Changed {
    pub(crate) claim: Claim,
    onset: Seconds,
    offset: Seconds,
    /// Whether its start and length were left alone, and so are still those of the detected note, on any grid.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) keeps_time: bool,
    pub(crate) midi: i16,
    velocity: f64,
    #[serde(default, skip_serializing_if = "Not::not")]
    slide: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    porta: bool,
    #[serde(default, skip_serializing_if = "Note::is_usual_color")]
    color: u8,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) muted: bool,
}

impl Changed {
    pub(crate) fn new(claim: Claim, note: &Note, muted: bool, phrase: &Phrase) -> Self {
        let [onset, offset] =
            [note.start, note.end()].map(|at| rounded_seconds(phrase.placement.seconds(at)));
        Self {
            claim,
            onset,
            offset,
            keeps_time: false,
            midi: untransposed(note, phrase),
            velocity: rounded(note.velocity.into(), VELOCITY_PARTS),
            slide: note.slide,
            porta: note.porta,
            color: note.color,
            muted,
        }
    }

    fn note(&self, phrase: &Phrase) -> Note {
        let [start, end] = [self.onset, self.offset]
            .map(|at| Beats(rounded(phrase.placement.beats(at).0, RESTORED_BEAT_PARTS)));
        let Self { midi, velocity, slide, porta, color, .. } = *self;
        Note {
            slide,
            porta,
            color,
            ..Note::new(start, end - start, transposed(midi, phrase), velocity as f32)
        }
    }
}

/// A note that was never in the take. It is kept in beats, and before transposition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Drawn {
    pub(crate) id: u32,
    start: Beats,
    length: Beats,
    pub(crate) midi: i16,
    velocity: f64,
    #[serde(default, skip_serializing_if = "Not::not")]
    slide: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    porta: bool,
    #[serde(default, skip_serializing_if = "Note::is_usual_color")]
    color: u8,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) muted: bool,
}

impl Drawn {
    pub(crate) fn new(id: u32, note: &Note, muted: bool, phrase: &Phrase) -> Self {
        let [start, length] = [note.start, note.length].map(|beats| Beats(rounded(beats.0, TIME_PARTS)));
        Self {
            id,
            start,
            length,
            midi: untransposed(note, phrase),
            velocity: rounded(note.velocity.into(), VELOCITY_PARTS),
            slide: note.slide,
            porta: note.porta,
            color: note.color,
            muted,
        }
    }

    fn note(&self, phrase: &Phrase) -> Note {
        let Self { start, length, midi, velocity, slide, porta, color, .. } = *self;
        Note { slide, porta, color, ..Note::new(start, length, transposed(midi, phrase), velocity as f32) }
    }
}

/// Lays the producer's hand edits over the notes, and can make slides of what was sung as a glide.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Edits {
    /// Notes that stand in for what was detected at a region in the take.
    pub(crate) changed: Vec<Changed>,
    /// Places in the take whose notes are left out.
    pub(crate) deleted: Vec<Claim>,
    /// Notes that were never in the take.
    pub(crate) drawn: Vec<Drawn>,
    /// Places in the take whose notes are neither played nor delivered.
    pub(crate) muted: Vec<Claim>,
    /// Extra bars before bar 1 that stay although their pickup has been edited away.
    pickup_bars: u16,
    /// Whether one voice's glides, falls and wide bends become slide notes.
    slides: bool,
    /// From 0 to 1: higher takes quicker and narrower glides, then scoops, and at last vibrato.
    slide_amount: Share,
}

impl Default for Edits {
    fn default() -> Self {
        Self {
            changed: Vec::new(),
            deleted: Vec::new(),
            drawn: Vec::new(),
            muted: Vec::new(),
            pickup_bars: 0,
            slides: false,
            slide_amount: Share::HALF,
        }
    }
}

/// All the settings that finding glides depends on.
#[derive(Default, Serialize)]
struct GlideSettings {
    amount: Share,
}

impl Edits {
    pub(crate) const DRAWN: &str = "drawn";
    pub(crate) const LISTS: [&str; 4] = ["changed", "deleted", Self::DRAWN, "muted"];
    pub(crate) const PICKUP_BARS: &str = "pickup_bars";

    /// The glides among the `detected` notes, if they are wanted and can be found.
    fn glides(&self, detected: &Phrase, context: &mut Context<'_>) -> Option<Glides> {
        let is_wanted = self.slides && detected.one_voice && !detected.is_drums;
        let curve = detected.pitch_track.as_ref().filter(|_| is_wanted)?.frames();
        let sung = detected.sung_notes();
        let amount = self.slide_amount;
        let find = || Glides(find_glides(curve, &sung, amount));
        Some(context.inferred(detected, &sung, &GlideSettings { amount }, find))
    }
}

impl Kernel for Edits {
    const ID: &'static str = "edits@1";

    fn brief_settings(&self) -> Value {
        let Self { pickup_bars, slides, slide_amount, .. } = *self;
        serde_json::json!(Self { pickup_bars, slides, slide_amount, ..Self::default() })
    }

    fn check(&self) -> Result<(), String> {
        let in_range = |time: Seconds| time.0.abs() < FURTHEST.0;
        let is_valid = |edit: &Changed| {
            in_range(edit.onset)
                && in_range(edit.offset)
                && edit.onset < edit.offset
                && (0.0..=1.0).contains(&edit.velocity)
                && edit.color < Note::COLORS
        };
        if let Some(index) = self.changed.iter().position(|edit| !is_valid(edit)) {
            return Err(format!(
                "changed[{index}] must end after it starts, with a velocity from 0 to 1 and a color from 0 to 15"
            ));
        }
        let mut ids = HashSet::new();
        self.drawn.iter().enumerate().try_for_each(|(index, drawn)| {
            let unique = if ids.insert(drawn.id) { Ok(()) } else { Err("needs an id of its own") };
            unique
                .and(drawn.note(&Phrase::default()).check())
                .map_err(|fault| format!("drawn[{index}] {fault}"))
        })
    }

    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        let detected = inputs[0].phrase();
        let is_kept = |edit: &&Changed| detected.keeps(edit.claim.from, edit.claim.to);
        let changed: Vec<&Changed> = self.changed.iter().filter(is_kept).collect();
        let replacement =
            |edit: &&Changed| LaneNote::by_hand(edit.claim.id(), edit.note(detected), edit.muted);
        let mut edited: Vec<LaneNote> = changed.iter().map(replacement).collect();

        let claims =
            ClaimIndex::new(changed.iter().map(|edit| edit.claim).chain(self.deleted.iter().copied()));
        let muted = ClaimIndex::new(self.muted.iter().copied());
        let mut phrase = Phrase::clone(detected);
        phrase.notes.retain_mut(|note| {
            let Some(origin) = note.note.sung() else { return true };
            note.muted |= muted.covering(origin, note.note.slide).next().is_some();
            let mut is_claimed = false;
            for index in claims.covering(origin, note.note.slide) {
                is_claimed = true;
                if let Some(replacement) = edited.get_mut(index) {
                    replacement.note.origin.clone_from(&note.note.origin);
                    let Changed { keeps_time, claim, .. } = *changed[index];
                    if keeps_time && Claim::of(&note.note, detected.one_voice) == Some(claim) {
                        replacement.note.start = note.note.start;
                        replacement.note.length = note.note.length;
                    }
                }
            }
            !is_claimed
        });

        // An edited note takes sung slides only while it is still one whole sung note, with no slides edited by hand.
        let is_fixed = |(edit, it): &(&&Changed, &LaneNote)| {
            Claim::of(&it.note, detected.one_voice) != Some(edit.claim)
                || it.note.sung().is_some_and(|origin| claims.covering(origin, true).next().is_some())
        };
        let fixed: HashSet<NoteId> =
            changed.iter().zip(&edited).filter(is_fixed).map(|(_, it)| it.id).collect();

        let drawn = |it: &Drawn| LaneNote::by_hand(NoteId::drawn(it.id), it.note(detected), it.muted);
        phrase.notes.extend(edited.into_iter().chain(self.drawn.iter().map(drawn)));
        phrase.least_pickup_bars = phrase.least_pickup_bars.max(self.pickup_bars.into());
        phrase.sort();
        if let Some(Glides(glides)) = self.glides(detected, context) {
            let heard = detected.notes.iter().filter(|it| it.note.origin.is_some());
            phrase.join_glides(&glides, &Vec::from_iter(heard.map(|it| it.id)), &fixed);
        }
        Ok(phrase.into())
    }
}

/// Claims in order of their starts, so that a search looks only at those that can overlap.
struct ClaimIndex(Vec<IndexedClaim>);

struct IndexedClaim {
    claim: Claim,
    /// Among the claims as they were given.
    index: usize,
    /// The furthest end of this claim and those before it.
    reach: Seconds,
}

impl ClaimIndex {
    fn new(claims: impl Iterator<Item = Claim>) -> Self {
        let mut sorted = Vec::from_iter(claims.enumerate().map(|(index, claim)| IndexedClaim {
            claim,
            index,
            reach: claim.to,
        }));
        sorted.sort_by(|a, b| a.claim.from.0.total_cmp(&b.claim.from.0));
        for later in 1..sorted.len() {
            sorted[later].reach = sorted[later].reach.max(sorted[later - 1].reach);
        }
        Self(sorted)
    }

    fn covering(&self, heard: SungNote, is_slide: bool) -> impl Iterator<Item = usize> {
        let started = &self.0[..self.0.partition_point(|it| it.claim.from < heard.offset)];
        let overlapping = started.iter().rev().take_while(move |it| it.reach > heard.onset);
        overlapping.filter(move |it| it.claim.covers(&heard, is_slide)).map(|it| it.index)
    }
}

fn untransposed(note: &Note, phrase: &Phrase) -> i16 {
    (i32::from(note.midi.get()) - phrase.transposition) as i16
}

fn transposed(midi: i16, phrase: &Phrase) -> NoteNumber {
    NoteNumber::MIN.transposed(i32::from(midi) + phrase.transposition)
}

/// Rounds to `1 / parts`. Adding zero turns -0 into 0.
fn rounded(number: f64, parts: f64) -> f64 {
    (number * parts).round() / parts + 0.0
}

pub(super) fn rounded_seconds(time: Seconds) -> Seconds {
    Seconds(rounded(time.0, TIME_PARTS))
}
