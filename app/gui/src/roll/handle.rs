//! What can be dragged on the ruler: the flag of bar 1, and the take's ends.

use eframe::egui::{Rect, vec2};
use humroll_dsp::Seconds;
use humroll_score::{Auto, Beats, Ranged};
use humroll_sketch::{Lane, Settings};

use super::{pointer::Pointer, surface::Surface};

const FLAG_WIDTH: f32 = 18.0;
const GRIP_WIDTH: f32 = 8.0;
/// A handle can be grabbed from this many points beside it.
const GRAB_MARGIN: f32 = 3.0;
/// Within this many points, the flag goes to the start of a note as it was sung.
const SNAP_DISTANCE: f32 = 7.0;
/// Trimming leaves at least this much.
pub(crate) const SHORTEST_TAKE: Seconds = Seconds(0.1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handle {
    BarOne,
    TrimStart,
    TrimEnd,
}

/// The whole of a lane's recording, and the part in use.
pub(super) fn take_spans(lane: &Lane) -> Option<[std::ops::Range<Seconds>; 2]> {
    let whole = Seconds(0.0)..lane.phrase.pitch_track.as_ref()?.duration();
    Some([whole.clone(), lane.phrase.trim.clone().unwrap_or(whole)])
}

impl Handle {
    pub(super) const ALL: [Self; 3] = [Self::BarOne, Self::TrimStart, Self::TrimEnd];

    pub(super) fn position(self, lane: &Lane) -> Option<Beats> {
        let [_, used] = take_spans(lane)?;
        Some(match self {
            Self::BarOne => lane.shown().downbeat,
            Self::TrimStart => lane.shown().placement.beats(used.start),
            Self::TrimEnd => lane.shown().placement.beats(used.end),
        })
    }

    /// An end of the take that is out of view waits at the edge.
    pub(super) fn rect(self, position: Beats, surface: &Surface) -> Rect {
        let x = surface.x_from_beats(position);
        let strip = surface.take_strip();
        let grip = |left: f32| {
            let left = left.clamp(strip.left(), (strip.right() - GRIP_WIDTH).max(strip.left()));
            Rect::from_x_y_ranges(left..=left + GRIP_WIDTH, strip.y_range())
        };
        match self {
            Self::BarOne => Rect::from_x_y_ranges(x..=x + FLAG_WIDTH, surface.ruler().y_range().shrink(2.0)),
            Self::TrimStart => grip(x),
            Self::TrimEnd => grip(x - GRIP_WIDTH),
        }
    }

    /// The one under the pointer, and its position.
    pub(super) fn under(pointer: &Pointer<'_>) -> Option<(Self, Beats)> {
        Self::ALL.into_iter().find_map(|handle| {
            let position = handle.position(pointer.lane)?;
            let rect = handle.rect(position, pointer.surface).expand2(vec2(GRAB_MARGIN, 0.0));
            (rect.height() > 0.0 && rect.contains(pointer.at)).then_some((handle, position))
        })
    }

    /// Where the pointer has taken it.
    pub(super) fn follow(self, pointer: &Pointer<'_>) -> Beats {
        let &Pointer { surface, lane, .. } = pointer;
        let placement = &pointer.lane.shown().placement;
        let Some(now) = self.position(lane) else { return Beats(0.0) };
        let Some([_, used]) = take_spans(lane) else { return Beats(0.0) };
        let rect = self.rect(now, surface);
        if rect.x_range().expand(GRAB_MARGIN).contains(pointer.at.x) && self != Self::BarOne {
            return now;
        }
        let x = pointer.at.x - if self == Self::BarOne { FLAG_WIDTH / 2.0 } else { 0.0 };
        let onsets = lane.phrase.notes.iter().filter_map(|note| Some(note.note.sung()?.onset));
        let targets = onsets.chain([used.start]).map(|time| placement.beats(time)).chain([now]);
        let distance = |position: &Beats| (surface.x_from_beats(*position) - x).abs();
        let nearest = targets.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest
            .filter(|it| distance(it) <= SNAP_DISTANCE && !pointer.modifiers.alt)
            .unwrap_or(surface.beats_from_x(x))
    }

    /// The change that puts it at `position`, unless it is there.
    pub(super) fn setting(self, position: Beats, lane: &Lane) -> Option<Settings> {
        let [whole, used] = take_spans(lane).filter(|_| self.position(lane) != Some(position))?;
        let time = lane.shown().placement.seconds(position).rounded_to_millisecond();
        let mut change = Settings::default();
        match self {
            Self::BarOne => change.bar_one = Some(Auto::Given(Seconds::checked(time.0)?)),
            Self::TrimStart => change.trim_start = Some(time.min(used.end - SHORTEST_TAKE).max(whole.start)),
            Self::TrimEnd => change.trim_end = Some(time.min(whole.end).max(used.start + SHORTEST_TAKE)),
        }
        Some(change)
    }
}
