//! Recording over a loop, punching in, and what the window keeps of a lane's takes.

use std::ops::Range;

use humroll_operations::{NewLane, PlaybackStart, RecordStart};
use humroll_score::Beats;
use humroll_sketch::Lane;

use crate::{app::App, tasks::Kind};

const NO_BARS_MARKED: &str =
    "First mark the bars to sing again: right-drag the ruler, or select some of their notes. Then punch in.";
const NOTHING_HEARD: &str = "No notes were heard, so the lane is as it was. Sing closer to the microphone.";

#[derive(Default)]
pub(crate) struct TakeLanes {
    pub(crate) is_open: bool,
    /// Whether the latest recording was over a loop, or a punch-in.
    is_awaited: bool,
}

impl App {
    /// The loop on the ruler. Nothing is recorded before bar 1.
    pub(crate) fn marked_bars(&self) -> Option<Range<Beats>> {
        self.editor
            .looped
            .as_ref()
            .map(|span| span.start.max(Beats(0.0))..span.end)
            .filter(|it| !it.is_empty())
    }

    /// Whether Hum would make a take of each pass.
    pub(crate) fn records_loop(&self) -> bool {
        self.preferences.loop_recording && (self.marked_bars().is_some() || self.hums_along())
    }

    pub(crate) fn start_recording(&mut self) {
        self.record(self.marked_bars().filter(|_| self.preferences.loop_recording), false);
    }

    pub(crate) fn punch_in(&mut self) {
        match self.bars_to_punch() {
            Some(bars) => self.record(Some(bars), true),
            None => self.notices.warn(NO_BARS_MARKED),
        }
    }

    /// The bars in which the selected notes start, unless others are marked. Loop recording leaves its loop marked.
    pub(crate) fn bars_to_punch(&self) -> Option<Range<Beats>> {
        let selected = self.lane().and_then(|lane| self.bars_of_selection(lane));
        let Some(marked) = self.marked_bars() else { return selected };
        Some(selected.filter(|it| marked.start <= it.start && it.end <= marked.end).unwrap_or(marked))
    }

    fn bars_of_selection(&self, lane: &Lane) -> Option<Range<Beats>> {
        let bar = lane.phrase.meter.bar();
        let selected = lane.unmuted().filter(|it| self.editor.selected.contains(&it.id));
        let mut bars = selected.map(|it| ((it.note.start + Lane::EARLY_AT_JOIN).0 / bar.0).floor());
        let first = bars.next()?;
        Some(bar * first..bar * (bars.last().unwrap_or(first) + 1.0))
    }

    fn record(&mut self, span: Option<Range<Beats>>, punch: bool) {
        self.notices.clear();
        self.forget_live_take();
        let has_click_track = self.has_click_track() || span.is_some();
        let settings = match self.lane() {
            Some(lane) => self.controls.for_next_take(&self.view, lane, has_click_track),
            None => self.controls.of_new_lane(&self.view, has_click_track),
        };
        self.take_lanes.is_awaited = punch || self.records_loop();
        let lane = self.lane().map(|it| it.id.clone());
        self.tasks.submit(Kind::Record, RecordStart { lane, settings, span, punch }, |_, _| {});
    }

    /// After a loop or a punch-in there is something to choose, so the takes are shown.
    pub(crate) fn show_recorded(&mut self, added: NewLane) {
        if std::mem::take(&mut self.take_lanes.is_awaited) && added.lane.take_count > 1 {
            self.take_lanes.is_open = true;
            // The window's own view may not have the take yet.
            let view = self.session.view();
            let newest = view.lanes.iter().find(|it| it.id == added.lane.lane).and_then(|it| it.takes.last());
            if newest.is_some_and(|take| take.notes().next().is_none()) {
                self.notices.warn(NOTHING_HEARD);
            }
        }
        self.show_new_take(added);
    }

    pub(crate) fn shows_take_lanes(&self) -> bool {
        self.take_lanes.is_open
            && self.full_size.is_none()
            && self.lane().is_some()
            && !self.is_take_in_progress()
    }

    /// Plays one take in place of the lane, from where the song is.
    pub(crate) fn listen_to_take(&mut self, take: usize) {
        let (lane, span) = self.playback_range.clone();
        let from = self.playhead.or(self.editor.cursor);
        self.tasks.post(PlaybackStart { lane, span, from, take: Some(take) });
    }
}
