//! Where each note ends.
//!
//! A key's activation outlasts a piano's key by a tenth of a second, as the string dies away, and a wind's breath not at
//! all. So no threshold finds both ends. A classifier gives each frame near the threshold's end its hazard: the
//! probability that a note ends there, if it has lasted so far.

use std::{
    ops::{Range, RangeInclusive},
    sync::LazyLock,
};

use humroll_dsp::{Pitch, Seconds};
use rayon::prelude::*;

use super::{
    candidates::LAG,
    classifier::Classifier,
    decoding::{SHORTEST, Span},
    point::{Output, Point},
};
use crate::{
    Activations,
    activations::{Frame, KEYS, pitch_of},
};

/// The end is sought within so many frames of the threshold's.
const REACH: usize = 40;

/// The search stops once the note is this unlikely to have lasted.
const LEAST_SURVIVAL: f32 = 0.01;

/// An end is near enough within this many frames, which is 65 ms, or this share of the note's length.
const LEAST_TOLERANCE: f32 = 5.6;
const TOLERANCE_SHARE: f32 = 0.26;

/// The frames, from the possible end, over which its own key's note and contour are averaged, and its onsets.
const OWN_SPANS: [Range<isize>; 8] = [-12..-6, -6..-3, -3..-1, -1..1, 1..3, 3..6, 6..12, 12..24];
const ONSET_SPANS: [Range<isize>; 3] = [-6..-2, -2..2, 2..6];
const ATTACK: Range<isize> = 0..8;

/// Semitones to the keys that share its partials.
const RELATED_KEYS: [isize; 3] = [-12, 12, 19];
const RELATED_SPANS: [Range<isize>; 2] = [-6..0, 0..6];

/// A note often ends as the next of its line starts. These are the semitones within which, and the frames in which,
/// the starts of other notes are looked for.
const NEIGHBOURHOODS: [usize; 3] = [5, 12, KEYS];
const START_SPANS: [Range<isize>; 5] = [-24..-6, -6..-2, -2..2, 2..6, 6..12];

/// In frames: the classifier is told a note's age up to the first, and the time to its key's next up to the second.
const OLDEST: usize = 150;
const FURTHEST_REPEAT: usize = 16;

/// The seven are the strength of its attack and of its whole, by note and contour; its age; its repeat; and its height.
const FEATURE_COUNT: usize = 2 * OWN_SPANS.len()
    + ONSET_SPANS.len()
    + RELATED_KEYS.len() * RELATED_SPANS.len()
    + NEIGHBOURHOODS.len() * START_SPANS.len()
    + 7;

static HAZARD: LazyLock<Classifier<FEATURE_COUNT>> =
    LazyLock::new(|| Classifier::built_in(include_bytes!("ends.safetensors")));

/// Moves the end of each of `spans`, which are in order of their starts, to where it most likely is.
pub(super) fn refine(take: &Activations, spans: &mut [Span]) {
    let ends: Vec<usize> = EndSearch::all(take, spans).par_iter().map(EndSearch::likeliest_end).collect();
    spans.iter_mut().zip(ends).for_each(|(span, end)| span.frames.end = end);
}

/// The search for one note's end.
pub struct EndSearch<'a> {
    take: &'a Activations,
    /// The take's notes, in order of their starts.
    spans: &'a [Span],
    span: &'a Span,
    /// The frame at which its key is next struck.
    repeat: Option<usize>,
    strengths: [f32; 4],
}

impl<'a> EndSearch<'a> {
    /// One for each of `spans`, which are in order of their starts.
    pub fn all(take: &'a Activations, spans: &'a [Span]) -> Vec<Self> {
        let mut next_starts = [None; KEYS];
        let search = |span: &'a Span| {
            let start = Point { frame: span.frames.start, key: span.key };
            let whole = 0..span.frames.len() as isize;
            let strengths = [Frame::note as Output, Frame::contour]
                .map(|output| [ATTACK, whole.clone()].map(|frames| start.mean(take, output, 0, frames)));
            let strengths = std::array::from_fn(|index| strengths.as_flattened()[index]);
            Self { take, spans, span, repeat: next_starts[span.key].replace(start.frame), strengths }
        };
        let mut searches: Vec<Self> = spans.iter().rev().map(search).collect();
        searches.reverse();
        searches
    }

    /// When the note starts.
    pub fn onset(&self) -> Seconds {
        self.time_of(self.span.frames.start)
    }

    /// Its key's pitch.
    pub fn pitch(&self) -> Pitch {
        pitch_of(self.span.key)
    }

    /// When a note that ends at `frame` would end.
    pub fn time_of(&self, frame: usize) -> Seconds {
        self.take.time_of(frame) - LAG
    }

    /// The frames at which it may end. There is at least one.
    pub fn frames(&self) -> RangeInclusive<usize> {
        let Range { start, end } = self.span.frames;
        let last = (end + REACH).min(self.repeat.unwrap_or(self.take.frames.len()));
        end.saturating_sub(REACH).max(start + SHORTEST).min(last)..=last
    }

    /// What the network says around `frame`, and which other notes start there.
    pub fn features(&self, frame: usize) -> [f32; FEATURE_COUNT] {
        let Self { take, span, .. } = *self;
        let point = Point { frame, key: span.key };
        let own = [Frame::note as Output, Frame::contour]
            .map(|output| OWN_SPANS.map(|frames| point.mean(take, output, 0, frames)));
        let onsets = ONSET_SPANS.map(|frames| point.mean(take, Frame::onset, 0, frames));
        let related = RELATED_KEYS
            .map(|interval| RELATED_SPANS.map(|frames| point.mean(take, Frame::contour, interval, frames)));
        let starts = START_SPANS.map(|frames| {
            let nearest = self.nearest_start(frame, frames);
            NEIGHBOURHOODS.map(|reach| f32::from(nearest.is_some_and(|interval| interval <= reach)))
        });
        let age = ((frame - span.frames.start).min(OLDEST) as f32).ln() / (OLDEST as f32).ln();
        let to_repeat = self.repeat.map_or(FURTHEST_REPEAT, |repeat| FURTHEST_REPEAT.min(repeat - frame));
        let timing = [age, to_repeat as f32 / FURTHEST_REPEAT as f32];
        let height = [span.key as f32 / KEYS as f32];

        let groups = [
            own.as_flattened(),
            &onsets,
            related.as_flattened(),
            starts.as_flattened(),
            &self.strengths,
            &timing,
            &height,
        ];
        let mut all = groups.into_iter().flatten();
        std::array::from_fn(|_| *all.next().expect("FEATURE_COUNT counts them"))
    }

    /// Semitones to the nearest other key that is struck in these frames from `frame`, and not with this note.
    fn nearest_start(&self, frame: usize, frames: Range<isize>) -> Option<usize> {
        let from = frame.saturating_add_signed(frames.start).max(self.span.frames.start + SHORTEST);
        let to = frame.saturating_add_signed(frames.end);
        let later = &self.spans[self.spans.partition_point(|other| other.frames.start < from)..];
        let within = later.iter().take_while(|other| other.frames.start < to);
        within.map(|other| other.key.abs_diff(self.span.key)).filter(|&interval| interval > 0).min()
    }

    /// The frame that is likeliest to be near the end. A median could fall between two likely ends, and be near neither.
    fn likeliest_end(&self) -> usize {
        let ends = self.probabilities();
        let nearness = |frame: usize, end: usize| {
            let tolerance = LEAST_TOLERANCE.max(TOLERANCE_SHARE * (end - self.span.frames.start) as f32);
            (1.0 - (frame.abs_diff(end) as f32 / tolerance).powi(2)).max(0.0)
        };
        let expected =
            |frame: usize| ends.iter().map(|&(end, share)| share * nearness(frame, end)).sum::<f32>();
        let scored = ends.iter().map(|&(frame, _)| (frame, expected(frame)));
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(self.span.frames.end, |(frame, _)| frame)
    }

    /// Each frame at which it may end, with the probability that it does.
    fn probabilities(&self) -> Vec<(usize, f32)> {
        let last = *self.frames().end();
        let mut survival = 1.0;
        let mut ends = Vec::new();
        for frame in self.frames() {
            let hazard = if frame == last { 1.0 } else { HAZARD.probability(&self.features(frame)) };
            ends.push((frame, survival * hazard));
            survival *= 1.0 - hazard;
            if survival < LEAST_SURVIVAL {
                break;
            }
        }
        ends
    }
}
