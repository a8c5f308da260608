//! The song's tempo, time signature and key, in the transport bar.

use eframe::egui::{DragValue, Popup, PopupCloseBehavior, Ui};
use humroll_score::{Auto, Bpm, Key, KeyChoice, Ranged, Scale};
use humroll_sketch::SongChange;
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::Command,
    fields::{self, capitalised, key_name, scale_name},
    theme::ROW_HEIGHT,
    widgets::{self, menu},
};

const METERS: &[&str] = &["4/4", "3/4", "2/4", "5/4", "6/8", "7/8", "12/8"];
const TEMPO_WIDTH: f32 = 66.0;
const METER_WIDTH: f32 = 54.0;
const KEY_WIDTH: f32 = 120.0;
const ROOT_WIDTH: f32 = 46.0;
const MORE_SIZE: [f32; 2] = [220.0, ROW_HEIGHT];
const MORE: [Command; 6] = [
    Command::TapSong,
    Command::TempoFromFl,
    Command::KeyFromFl,
    Command::RootTone,
    Command::TransposeSong(1),
    Command::TransposeSong(-1),
];

pub(super) fn song(ui: &mut Ui, app: &mut App) {
    ui.spacing_mut().button_padding.x = 4.0;
    let bpm = tempo(ui, app.song_tempo()).map(Auto::Given);
    let meter = fields::choice(ui, "Signature", METER_WIDTH, app.view.song.meter, METERS);
    let key = key(ui, app);
    let is_dragging = ui.input(|input| input.pointer.any_down());
    app.change_song(SongChange { bpm, meter, key, transpose: None }, is_dragging);

    let label = "Song options";
    let button = widgets::icon_button(ui, Icon::EllipsisVertical, label, None).on_hover_text(label);
    // It stays open for taps.
    let popup =
        Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| MORE.into_iter().for_each(|command| app.button(ui, command, MORE_SIZE)));
}

fn tempo(ui: &mut Ui, mut bpm: Bpm) -> Option<Bpm> {
    let field = DragValue::new(&mut bpm.0).range(Bpm::MIN.0..=Bpm::MAX.0).clamp_existing_to_range(false);
    let field = field.speed(0.25).custom_formatter(|bpm, _| ((bpm * 10.0).round() / 10.0).to_string());
    let response = fields::number(ui, "Song tempo", TEMPO_WIDTH, field.suffix(" BPM"));
    let is_changed = response.on_hover_text("The tempo at which all the lanes play").changed();
    is_changed.then(|| Bpm::checked(bpm.0))?
}

fn key(ui: &mut Ui, app: &App) -> Option<KeyChoice> {
    let song = app.view.song;
    let given = song.key.filter(|_| matches!(song.recording_key, KeyChoice::Given(_)));
    let now = given.map_or(song.recording_key, KeyChoice::Given);
    let scale = song.key.map_or(Scale::MINOR, Key::scale);
    let roots = (0..12).map(|root| Key::new(root, scale));
    let roots = roots.map(|key| (KeyChoice::Given(key), key.root_name().to_owned()));
    let modes = [KeyChoice::Auto, KeyChoice::Off].map(|mode| (mode, capitalised(&mode.to_string())));
    let heard_in = app.view.lanes.iter().find(|lane| lane.key() == song.key);
    let runners_up = heard_in.into_iter().flat_map(|lane| lane.runner_up_keys());
    let runners_up = runners_up.map(|key| (KeyChoice::Given(key), format!("Or {}", key_name(key))));
    let options = modes.into_iter().chain(runners_up).chain(roots);
    let Some(key) = given else {
        let shown = song.key.map_or_else(|| format!("Key: {now}"), key_name);
        return menu(ui, "Key", KEY_WIDTH, shown, now, options);
    };
    let root = menu(ui, "Key", ROOT_WIDTH, key.root_name().to_owned(), now, options);
    let scales = Scale::ALL
        .iter()
        .map(|&scale| (KeyChoice::Given(Key::new(key.root().into(), scale)), scale_name(scale)));
    let width = KEY_WIDTH - ROOT_WIDTH - ui.spacing().item_spacing.x;
    root.or(menu(ui, "Scale", width, scale_name(key.scale()), now, scales))
}
