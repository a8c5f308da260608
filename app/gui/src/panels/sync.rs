//! Words and marks for whether FL Studio has a lane's notes, and whether a send can go through by itself.

use eframe::egui::{Color32, Role, Ui, WidgetInfo};
use humroll_fl::{SyncState, counted_notes};
use humroll_sketch::Lane;
use lucide_icons::Icon;

use crate::{app::App, theme::Palette, widgets};

const LONGEST_CHANNEL_NAME: usize = 14;

/// What the Send button would do.
pub(super) fn send_label(app: &App) -> String {
    let Some(fl) = app.view.project() else { return "Send to FL".to_owned() };
    let index = app.settings().channel.or(fl.selected_channel);
    let channel = fl.channels.iter().find(|channel| Some(channel.index) == index);
    let channel = widgets::shortened(channel.map_or("FL", |channel| &channel.name), LONGEST_CHANNEL_NAME);
    match app.lane().map(|lane| app.delivery.standing(lane).state).unwrap_or_default() {
        SyncState::NotSent => format!("Send to {channel}"),
        SyncState::Outdated(count) if fl.can_read => format!("Update {} in {channel}", counted_notes(count)),
        SyncState::Outdated(count) => format!("Add {} to {channel}", counted_notes(count)),
        SyncState::Current | SyncState::Unconfirmed | SyncState::SentEarlier => {
            format!("Send again to {channel}")
        }
    }
}

/// The mark on a lane's tab. A lane that was never sent has none.
pub(super) fn mark(ui: &mut Ui, app: &App, lane: &Lane) {
    let palette = Palette::of(ui);
    let (icon, colour, words) = match app.delivery.standing(lane).state {
        SyncState::NotSent => return,
        SyncState::Current => (Icon::CircleCheck, palette.good, "in FL Studio, as last sent".to_owned()),
        SyncState::Outdated(count) => (
            Icon::CircleArrowUp,
            palette.accent_ink,
            format!("{} changed since it was sent", counted_notes(count)),
        ),
        SyncState::Unconfirmed => {
            (Icon::CircleDashed, palette.accent_ink, "sent, but FL Studio could not confirm it".to_owned())
        }
        SyncState::SentEarlier => {
            (Icon::CircleDashed, palette.muted, "sent before FL Studio opened this project".to_owned())
        }
    };
    let words = format!("{}: {words}", lane.name);
    let mark = ui.label(widgets::glyph(icon).size(13.0).color(colour));
    mark.widget_info(|| WidgetInfo::labeled(Role::Label, true, &words));
    mark.on_hover_text(words);
}

/// The badge in the top bar. It is green only if a send would need nothing of the producer.
pub(super) fn link_badge(app: &App, palette: &Palette) -> (String, Color32) {
    match &app.view.fl {
        Some(Ok(fl)) if fl.needs_user => (format!("FL Studio: {}, needs you", fl.tempo), palette.accent_ink),
        Some(Ok(fl)) if fl.is_meter_guessed => (format!("FL Studio: {}", fl.tempo), palette.good),
        Some(Ok(fl)) => (format!("FL Studio: {}, {}", fl.tempo, fl.meter), palette.good),
        Some(Err(_)) => ("Connect FL Studio".to_owned(), palette.muted),
        None => ("Looking for FL Studio".to_owned(), palette.muted),
    }
}
