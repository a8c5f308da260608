//! The line under the roll: messages if there are any, and otherwise the lane in a few words, with its offers.

use eframe::egui::{Align, Button, Label, Layout, Popup, RichText, Ui};
use humroll_session::MicrophoneState;
use humroll_sketch::Lane;
use lucide_icons::Icon;

use crate::{
    app::App, commands::Command, fields::capitalised, roll::NoteCommand, tasks::Kind, theme::Palette, widgets,
};

/// Each has a button here for as long as it is available.
const OFFERS: &[Command] = &[Command::Note(NoteCommand::RemoveDoubtful), Command::MoveToSongKey];

pub(crate) fn status(ui: &mut Ui, app: &mut App) {
    let jobs = app.tasks.cancellable().chain(&app.view.recording_agent);
    let has_messages = app.notices.show(ui, jobs);
    // A passing message takes the line's place, so that the roll keeps its size.
    let has_offer = || OFFERS.iter().any(|&offer| app.can(offer));
    let stays = app.can(Command::MoveToSongKey) || (app.notices.has_lasting() && has_offer());
    if (!has_messages || stays) && app.full_size.is_none() {
        widgets::bar(ui, 0)
            .show(ui, |ui| widgets::row_from_right(ui, widgets::MESSAGE_HEIGHT, |ui| line(ui, app)));
    }
}

fn line(ui: &mut Ui, app: &mut App) {
    ui.set_min_height(widgets::MESSAGE_HEIGHT);
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().interact_size.y = 22.0;
    ui.spacing_mut().button_padding = [8.0, 1.0].into();
    if let Some(lane) = app.lane().filter(|_| !app.is_take_in_progress()) {
        details(ui, lane);
    }
    for &offer in OFFERS {
        if app.can(offer) {
            app.control(ui, offer, |ui| ui.button(RichText::new(offer.entry().label).small()));
        }
    }
    let words = words(app, Palette::of(ui)).size(13.0);
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(words).truncate()));
}

fn words(app: &App, palette: &Palette) -> RichText {
    if let MicrophoneState::Open(status) = &app.listening.microphone
        && let Some(advice) = status.advice
        // Between takes, a quiet microphone matters less than the lane.
        && (app.lane().is_none() || app.is_take_in_progress() || app.is_live())
    {
        return RichText::new(format!("Microphone: {advice}")).color(palette.accent_ink);
    }
    let words = match app.lane() {
        _ if app.tasks.is_running(Kind::Keep) || app.tasks.is_running(Kind::Stop) => {
            "Listening to what you sang…".to_owned()
        }
        _ if app.is_take_in_progress() => "Recording. Press Stop when you are done.".to_owned(),
        Some(lane) => match app.editor.followers.sentence(lane) {
            Some(sentence) => return RichText::new(sentence).color(palette.curve),
            None => lane.headline(),
        },
        None if app.is_live() => "Nothing is saved until you press Keep that or Hum.".to_owned(),
        None => "Takes are saved as you record them.".to_owned(),
    };
    RichText::new(words).weak()
}

/// A button that lists all that was done to the take.
fn details(ui: &mut Ui, lane: &Lane) {
    let text = RichText::new(format!("{} Details", char::from(Icon::Info))).small().weak();
    let button = widgets::named(ui.add(Button::new(text).frame_when_inactive(false)), "Details");
    Popup::menu(&button.on_hover_text("What humroll heard, and what it did with that")).show(|ui| {
        ui.set_max_width(360.0);
        lane.remarks().iter().for_each(|remark| _ = ui.label(capitalised(remark)));
    });
}
