//! A lane on the roll: what is selected and held, and what the editor asks of the session.

use std::{collections::HashSet, ops::Range};

use eframe::egui::Pos2;
use humroll_score::{Beats, Note};
use humroll_session::Proposal;
use humroll_sketch::{Lane, NoteEdits, NoteId, Settings};

use super::{
    drag::Drag,
    edits,
    followers::Followers,
    rows::Rows,
    scroll_zoom::ScrollZoom,
    shown::{ShownNote, applied},
    slides,
    snap::{Snap, SnapGrid},
    surface::Surface,
    timeline::Timeline,
    tool::Tool,
};

/// What there is to show.
pub(crate) struct Scene<'a> {
    pub(crate) lane: &'a Lane,
    /// Those other than `lane` are shown behind it.
    pub(crate) ghosts: &'a [Lane],
    pub(crate) proposal: Option<&'a Proposal>,
    pub(crate) playhead: Option<Beats>,
    pub(crate) is_compact: bool,
    /// Whether the lane's slides will be sent as overlapping notes.
    pub(crate) is_for_vst: bool,
    /// The room that a step grid leaves at its left.
    pub(crate) headers_width: f32,
}

pub(crate) enum Request {
    /// Edits that follow each other with the same `undo_group` are one step of the history.
    Edit {
        edits: NoteEdits,
        undo_group: Option<u64>,
    },
    Set(Box<Settings>),
    Sound(Note),
    /// The cursor has moved.
    Seek,
    /// Text for the system's clipboard.
    Copied(String),
}

#[derive(Default)]
pub(crate) struct Editor {
    pub(crate) tool: Tool,
    pub(crate) snap: Snap,
    /// Where playing starts, and notes are pasted.
    pub(crate) cursor: Option<Beats>,
    pub(crate) looped: Option<Range<Beats>>,
    /// As it was last shown.
    pub(crate) timeline: Option<Timeline>,
    pub(super) scroll_zoom: ScrollZoom,
    /// Those of the last frame's lane.
    pub(super) rows: Rows,
    pub(crate) followers: Followers,
    /// The snap at the last frame's zoom.
    pub(super) grid: SnapGrid,
    pub(crate) selected: HashSet<NoteId>,
    pub(super) drag: Option<Drag>,
    pub(super) clipboard: Vec<Note>,
    /// A drawn note is as long as the last one touched.
    pub(super) last_length: Option<Beats>,
    pub(super) last_slide_length: Option<Beats>,
    pub(super) shows_properties: bool,
    pub(super) properties_at: Option<Pos2>,
    /// The number of the latest group of edits that are undone together.
    undo_group: u64,
    last_edit_time: Option<f64>,
    /// Edits that the session has not yet applied.
    pending: Vec<NoteEdits>,
    requests: Vec<Request>,
    /// The number of the last proposal that was brought into view.
    shown_proposal: Option<usize>,
    last_playhead: Option<Beats>,
}

impl Editor {
    /// Called when the session has caught up with every edit.
    pub(crate) fn clear_pending(&mut self) {
        self.pending.clear();
    }

    pub(crate) fn select_added(&mut self, added: Vec<NoteId>) {
        if !added.is_empty() && self.drag.is_none() {
            self.selected = added.into_iter().collect();
        }
    }

    pub(crate) fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    pub(crate) fn refit(&mut self) {
        self.scroll_zoom.refit();
    }

    pub(crate) fn forget_sketch(&mut self) {
        self.cursor = None;
        self.looped = None;
        self.scroll_zoom = ScrollZoom::default();
    }

    pub(super) fn keep_in_view(&mut self, scene: &Scene<'_>, surface: &Surface) {
        if let Some(proposal) = scene.proposal.filter(|proposal| self.shown_proposal != Some(proposal.number))
        {
            self.shown_proposal = Some(proposal.number);
            self.scroll_zoom.widen_for(&proposal.edits.add);
        }
        // The page turns as the playhead leaves it, and not once the user has looked elsewhere.
        let is_in_view = |position| (0.0..1.0).contains(&surface.viewport.x_from_beats(position));
        let was_in_view = std::mem::replace(&mut self.last_playhead, scene.playhead).is_none_or(is_in_view);
        if let Some(playhead) =
            scene.playhead.filter(|&it| was_in_view && !is_in_view(it) && self.drag.is_none())
        {
            self.scroll_zoom.reveal_time(playhead);
        }
    }

    pub(super) fn notes(&self, lane: &Lane) -> Vec<ShownNote> {
        self.pending.iter().fold(ShownNote::all_of(lane), applied)
    }

    pub(super) fn drawn_length(&self) -> Beats {
        if self.rows.are_drums() { self.grid.key_step() } else { self.last_length.unwrap_or(Beats(1.0)) }
    }

    pub(super) fn slide_length(&self) -> Beats {
        const EIGHTH_NOTE: Beats = Beats(0.5);
        self.last_slide_length.unwrap_or(EIGHTH_NOTE)
    }

    pub(super) fn is_selected(&self, shown: &ShownNote) -> bool {
        shown.id.is_some_and(|id| self.selected.contains(&id))
    }

    pub(super) fn selection(&self, notes: &[ShownNote]) -> Vec<ShownNote> {
        notes.iter().filter(|shown| self.is_selected(shown)).cloned().collect()
    }

    pub(super) fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    /// Commits edits that add or move some of `notes`. A step of a drum's row holds one hit, as in FL Studio, and
    /// slides go with their notes.
    pub(super) fn place(&mut self, edits: NoteEdits, notes: &[ShownNote]) {
        let complete = if self.rows.are_drums() { edits::without_doubles } else { slides::followed };
        self.commit(complete(edits, notes), None);
    }

    /// Edits whose `time` follows closely on the last one's, as from a wheel, are undone together.
    pub(super) fn commit(&mut self, edits: NoteEdits, time: Option<f64>) {
        const PAUSE_SECONDS: f64 = 0.8;
        if edits != NoteEdits::default() {
            let goes_on =
                time.zip(self.last_edit_time).is_some_and(|(time, last)| time - last < PAUSE_SECONDS);
            self.undo_group += u64::from(!goes_on);
            self.last_edit_time = time;
            edits.delete.iter().for_each(|id| _ = self.selected.remove(id));
            self.pending.push(edits.clone());
            self.request(Request::Edit { edits, undo_group: time.map(|_| self.undo_group) });
        }
    }
}
