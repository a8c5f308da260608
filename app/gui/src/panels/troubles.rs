//! What a lane has to do without, such as its take or a script, and the remedies.

use eframe::egui::{Button, Ui};
use humroll_error::ErrorCode;
use humroll_operations::SketchOpen;
use humroll_sketch::{Lane, Trouble};
use lucide_icons::Icon;

use crate::{
    app::{ActiveLane, App},
    commands::Command,
    tasks::Kind,
    theme::Palette,
    widgets::{self, named, shortened},
};

/// The rest appear as these are mended, and the roll keeps its room.
const MOST_SHOWN: usize = 2;
const LONGEST_MESSAGE: usize = 400;

impl App {
    fn open_again(&mut self) {
        let Some(path) = self.view.folder.clone() else { return };
        self.notices.clear();
        self.tasks.submit(Kind::Load, SketchOpen { path }, |app, opened| app.warn_of_sketch(opened.warnings));
    }
}

/// For a lane's row. It leads to the lane, where the remedies are.
pub(super) fn mark(ui: &mut Ui, app: &mut App, lane: &Lane) {
    let Some(first) = lane.troubles.first() else { return };
    let sign = widgets::glyph(Icon::TriangleAlert).size(14.0).color(Palette::of(ui).alert);
    ui.spacing_mut().button_padding.x = 4.0;
    let button =
        named(ui.add(Button::new(sign).frame_when_inactive(false)), &format!("Trouble in {}", lane.name));
    if button.on_hover_text(shortened(&first.message, LONGEST_MESSAGE)).clicked() {
        app.active_lane = ActiveLane::Lane(lane.id.clone());
    }
}

pub(super) fn remedies(ui: &mut Ui, app: &mut App, lane: &Lane) {
    // The offer of the download speaks of missing chords, until it is turned down.
    let offered =
        lane.phrase.why_no_chords.as_ref().filter(|_| app.declined_chords.as_ref() != Some(&lane.id));
    let is_unexplained = |trouble: &&Trouble| offered.is_none_or(|cause| cause.code != trouble.code);
    for (place, trouble) in lane.troubles.iter().filter(is_unexplained).take(MOST_SHOWN).enumerate() {
        let text = shortened(&trouble.message, LONGEST_MESSAGE);
        widgets::banner(
            ui,
            &format!("trouble {place}"),
            Icon::TriangleAlert,
            Palette::of(ui).alert,
            &text,
            |ui| {
                if ui.button("Open again").on_hover_text("Look for the sketch's files again").clicked() {
                    app.open_again();
                }
                if trouble.code == ErrorCode::TakeChanged {
                    app.button(ui, Command::HearAgain, [0.0, 0.0]);
                }
            },
        );
    }
}
