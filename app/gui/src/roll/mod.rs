//! The piano roll: a lane's notes over its take, and a take while it is being recorded.

mod backdrop;
mod drag;
mod editor;
mod edits;
mod handle;
mod keys;
mod live;
mod mouse;
mod note_drag;
mod paint;
mod pointer;
mod properties;
mod ruler;
mod scroll_zoom;
mod shown;
mod snap;
mod surface;
mod tool;
mod velocities;

pub(crate) use editor::{Editor, Request, Scene};
use eframe::egui::{Role, Sense, Ui, WidgetInfo};
pub(crate) use handle::SHORTEST_TAKE;
pub(crate) use keys::NoteCommand;
pub(crate) use live::live;
pub(crate) use mouse::GESTURES;
use shown::applied;
pub(crate) use snap::Snap;
use surface::Surface;
pub(crate) use tool::Tool;

impl Editor {
    pub(crate) fn show(&mut self, ui: &mut Ui, scene: &Scene<'_>) {
        let lane = scene.lane;
        if !self.scroll_zoom.is_of(lane) {
            self.selected.clear();
            self.drag = None;
            self.shows_properties = false;
        }
        let mut surface = Surface::new(ui, self.scroll_zoom.of(lane), !scene.is_compact);
        let response = ui.interact(surface.whole, ui.scope_id().with("roll"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Piano roll"));
        self.scroll_zoom.navigate(ui, &response, &surface);
        self.keep_in_view(scene, &surface);
        surface.viewport = self.scroll_zoom.of(lane);
        self.grid = self.snap.grid(lane, &surface);

        let mut notes = self.follow_mouse(ui, &response, &surface, lane);
        self.show_properties(ui, &surface, &notes);
        if let Some(drag) = &self.drag {
            notes = applied(notes, &drag.edits());
        }
        self.paint(ui, &surface, scene, &notes);
    }
}
