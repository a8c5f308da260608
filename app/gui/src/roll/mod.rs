//! The piano roll and the step grid: a lane's notes over its take, and a take while it is being recorded.

mod backdrop;
mod drag;
mod editor;
mod edits;
mod followers;
mod handle;
mod keys;
mod live;
mod live_loop;
mod mouse;
mod note_drag;
mod paint;
mod paint_slides;
mod pointer;
mod properties;
mod rows;
mod ruler;
mod scroll_zoom;
mod shown;
mod slides;
mod snap;
mod step_grid;
mod surface;
mod timeline;
mod tool;
mod velocities;

pub(crate) use editor::{Editor, Request, Scene};
use eframe::egui::{Role, Sense, Ui, WidgetInfo};
pub(crate) use followers::Followers;
pub(crate) use handle::SHORTEST_TAKE;
pub(crate) use keys::NoteCommand;
pub(crate) use live::live;
pub(crate) use mouse::GESTURES;
use rows::Rows;
use shown::applied;
pub(crate) use snap::Snap;
pub(crate) use surface::Headers;
use surface::Surface;
pub(crate) use timeline::Timeline;
pub(crate) use tool::Tool;

impl Editor {
    /// For a drum lane, returns the room that is left for the headers of its rows.
    pub(crate) fn show(&mut self, ui: &mut Ui, scene: &Scene<'_>) -> Option<Headers> {
        let lane = scene.lane;
        if !self.scroll_zoom.is_of(lane) {
            self.selected.clear();
            self.drag = None;
            self.shows_properties = false;
        }
        self.rows = Rows::of(lane, scene.proposal.map_or(&[], |proposal| &proposal.edits.add));
        self.followers.forget_unless_of(lane);
        let width = ui.max_rect().width() - scene.headers_width;
        let mut surface =
            Surface::new(ui, self.scroll_zoom.of(lane, width), self.rows.clone(), !scene.is_compact);
        if self.rows.are_drums() {
            surface.steps = Snap::steps(lane);
            surface.rect.min.x = surface.whole.left() + scene.headers_width;
        } else if lane.phrase.pitch_track.is_none() {
            // Without a recording, the notes get the waveform's room.
            surface.rect.min.y = surface.ruler().bottom();
        }
        let response = ui.interact(surface.whole, ui.scope_id().with("roll"), Sense::CLICK | Sense::DRAG);
        let name = if self.rows.are_drums() { "Step grid" } else { "Piano roll" };
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, name));
        self.scroll_zoom.navigate(ui, &response, &surface);
        self.keep_in_view(scene, &surface);
        surface.viewport = self.scroll_zoom.of(lane, width);
        self.timeline = Some(Timeline::of(&surface));
        self.grid = self.snap.grid(lane, &surface);

        let mut notes = self.follow_mouse(ui, &response, &surface, lane);
        self.show_properties(ui, &surface, lane, &notes);
        if let Some(drag) = &self.drag {
            let edits = slides::followed(drag.edits(), &notes);
            notes = applied(notes, &edits);
        }
        self.paint(ui, &surface, scene, &notes);
        self.scroll_zoom.page_buttons(ui, &surface, lane);
        surface.headers()
    }
}
