//! Which of the sketch's notes FL plays.

use std::{ops::Range, sync::Arc, time::Instant};

use humroll_error::Result;
use humroll_fl::{
    DrumMap,
    live::{Key, Routing},
};
use humroll_score::{Beats, DrumRouting, Note, Placement};
use humroll_sketch::Lane;

use crate::view::View;

/// Where `lane` sounds in FL, or why it cannot. `None` if it is meant for the built-in synth.
///
/// A lane without a channel takes FL's selected one only while it `is_shown`, or all such lanes would share that.
pub(crate) fn routing_of(view: &View, lane: &Lane, is_shown: bool) -> Option<Result<Routing>> {
    let project = view.project().filter(|_| view.preferences.hear_in_fl)?;
    let drums = lane.drums.as_ref().map(|drums| DrumMap { rows: drums.rows.clone(), routing: drums.routing });
    let has_rows = drums.as_ref().is_some_and(|drums| drums.routing == DrumRouting::Rows);
    let channel = view.channel_of(&lane.settings);
    let has_destination = is_shown || has_rows || channel.is_some();
    has_destination.then(|| Routing::in_project(project, channel, drums.as_ref()))
}

#[derive(Clone, Copy)]
pub(super) struct RoutedNote {
    pub(super) key: Key,
    pub(super) start: Beats,
    pub(super) end: Beats,
    pub(super) velocity: f32,
    /// A hit that is over its start would only come late.
    pub(super) is_hit: bool,
}

/// FL's share of what is being played, on the same beat as the speaker's.
pub(crate) struct FlPart {
    pub(super) placement: Placement,
    pub(super) span: Range<Beats>,
    pub(super) looped: bool,
    /// In order of their starts.
    pub(super) notes: Vec<RoutedNote>,
}

impl FlPart {
    /// Each note comes with its place in FL, and whether it is a drum's.
    pub(crate) fn new(
        placement: Placement,
        span: Range<Beats>,
        looped: bool,
        notes: &[(Note, Key, bool)],
    ) -> Self {
        let routed = |&(ref note, key, is_hit): &(Note, Key, bool)| RoutedNote {
            key,
            start: note.start,
            end: note.end(),
            velocity: note.velocity,
            is_hit,
        };
        let mut notes = Vec::from_iter(notes.iter().map(routed));
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        Self { placement, span, looped, notes }
    }
}

/// One playback, for FL to follow.
#[derive(Clone)]
pub(crate) struct FlPlayback {
    pub(crate) part: Arc<FlPart>,
    pub(crate) from: Beats,
    /// When that position left the speaker.
    pub(crate) started: Instant,
}
