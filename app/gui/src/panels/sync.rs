//! Words and marks for whether FL Studio has a lane's notes, and whether a send can go through by itself.

use eframe::egui::{Color32, Role, Ui, WidgetInfo};
use humroll_fl::{Channel, Project, SyncState, channel_of_row, counted_notes};
use humroll_score::ChannelIndex;
use humroll_sketch::Lane;
use lucide_icons::Icon;

use crate::{app::App, drums::counted_hits, theme::Palette, widgets};

const LONGEST_CHANNEL_NAME: usize = 14;

/// What the Send button would do.
pub(super) fn send_label(app: &App) -> String {
    let Some(fl) = app.view.project() else { return "Send to FL".to_owned() };
    let channel = match destinations(app, fl)[..] {
        [] => "FL".to_owned(),
        [only] => widgets::shortened(&only.name, LONGEST_CHANNEL_NAME),
        ref several => format!("{} channels", several.len()),
    };
    let channel = match app.settings().bar.filter(|bar| bar.get() > 1) {
        Some(bar) => format!("{channel}, bar {bar}"),
        None => channel,
    };
    let counted = counter(app.lane());
    match app.lane().map(|lane| app.delivery.standing(lane).state).unwrap_or_default() {
        SyncState::NotSent => format!("Send to {channel}"),
        SyncState::Outdated(count) if fl.can_read => format!("Update {} in {channel}", counted(count)),
        SyncState::Outdated(count) => format!("Add {} to {channel}", counted(count)),
        SyncState::Current | SyncState::Unconfirmed | SyncState::SentEarlier => {
            format!("Send again to {channel}")
        }
    }
}

/// The channels that the lane's notes would go to.
fn destinations<'a>(app: &App, fl: &'a Project) -> Vec<&'a Channel> {
    let chosen: Vec<ChannelIndex> = match app.rows_sent_apart() {
        Some(rows) => rows.iter().filter_map(|row| Some(channel_of_row(row, &fl.channels)?.index)).collect(),
        None => app.view.channel_of(&app.settings()).or(fl.selected_channel).into_iter().collect(),
    };
    fl.channels.iter().filter(|channel| chosen.contains(&channel.index)).collect()
}

fn counter(lane: Option<&Lane>) -> fn(usize) -> String {
    if lane.is_some_and(|lane| lane.drums.is_some()) { counted_hits } else { counted_notes }
}

/// The mark on a lane's row. A lane that was never sent has none.
pub(super) fn mark(ui: &mut Ui, app: &App, lane: &Lane) {
    let palette = Palette::of(ui);
    let (icon, colour, words) = match app.delivery.standing(lane).state {
        SyncState::NotSent => return,
        SyncState::Current => (Icon::CircleCheck, palette.good, "in FL Studio, as last sent".to_owned()),
        SyncState::Outdated(count) => (
            Icon::CircleArrowUp,
            palette.accent_ink,
            format!("{} changed since it was sent", counter(Some(lane))(count)),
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
        Some(Ok(fl)) if fl.needs_user => {
            (format!("FL Studio: {}, run the script", fl.tempo), palette.accent_ink)
        }
        Some(Ok(fl)) if fl.is_meter_guessed => (format!("FL Studio: {}", fl.tempo), palette.good),
        Some(Ok(fl)) => (format!("FL Studio: {}, {}", fl.tempo, fl.meter), palette.good),
        Some(Err(_)) => ("Connect FL Studio".to_owned(), palette.muted),
        None => ("Looking for FL Studio".to_owned(), palette.muted),
    }
}
