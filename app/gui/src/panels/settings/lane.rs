//! The Lane tab: the preset, the octave, slides or drums, and quantising.

use eframe::egui::{Align, DragValue, RichText, Ui};
use humroll_score::{DrumRouting, Grid, Share, Sound};
use humroll_sketch::{Lane, Semitones, Settings};

use super::{Form, NAME_WIDTH, row, small_button};
use crate::{
    app::App,
    commands::Command,
    fields::{WIDTH, choice, number, percentage},
    panel_state::Sheet,
    theme::ROW_HEIGHT,
    widgets::{caption, focus_menu, menu},
};

const GRIDS: &[&str] = &["off", "1/4", "1/8", "1/16", "1/32", "1/4T", "1/8T", "1/16T"];
const PRESETS_IN_A_ROW: usize = 3;
const PRESET_WIDTH: f32 = 81.0;

/// Returns what the user has changed.
pub(crate) fn lane(ui: &mut Ui, app: &mut App) -> Settings {
    let mut form = Form::of(app);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = ui.spacing().item_spacing.x;
        for presets in Sound::PRESETS.chunks(PRESETS_IN_A_ROW) {
            ui.horizontal(|ui| presets.iter().for_each(|&sound| form.preset(ui, app, sound)));
        }
    });
    ui.add_space(4.0);
    if form.is_drums {
        form.drums(ui, app);
    } else {
        form.pitch(ui);
    }
    form.grid(ui, std::mem::take(&mut app.controls.focuses_grid));
    form.change
}

/// The preset that is lit: the one chosen, or else the nearest to the lane's sound or to what was heard in it.
fn lit_preset(sound: Option<Sound>, lane: Option<&Lane>) -> Sound {
    match sound {
        Some(Sound::Keys | Sound::Pad) => Sound::Chords,
        Some(Sound::Pluck) => Sound::Lead,
        Some(preset) => preset,
        None => lane.map_or(Sound::Lead, Lane::heard_preset),
    }
}

fn preset_hint(sound: Sound) -> &'static str {
    match sound {
        Sound::Drums => "Turn beatbox or a drum loop into kick, snare and hats",
        Sound::EightOhEight => "An octave under your voice, with your glides as slide notes",
        Sound::Bass => "An octave under your voice",
        Sound::Chords => "For a guitar, a piano or a sample: no note is too low or too high",
        Sound::Whistle => "For whistling, which is moved down an octave",
        _ => "A melody, at the pitch that you sing",
    }
}

impl Form {
    fn preset(&mut self, ui: &mut Ui, app: &mut App, sound: Sound) {
        // Written notes cannot be heard again as something else.
        let is_empty = self.lane.as_ref().is_some_and(|lane| lane.is_drawn() && lane.phrase.notes.is_empty());
        let is_possible = self.is_sung || is_empty || (sound == Sound::Drums) == self.is_drums;
        let is_lit = lit_preset(app.sound(), self.lane.as_ref()) == sound;
        let button =
            ui.add_enabled_ui(is_possible, |ui| small_button(ui, sound.name(), PRESET_WIDTH, is_lit));
        if !button.inner.on_hover_text(preset_hint(sound)).clicked() {
            return;
        }
        app.controls.leave_drums();
        self.change = self.lane.as_ref().map_or_else(|| Settings::preset(sound), |lane| lane.preset(sound));
        if !self.is_sung {
            self.change.lowest = None;
            self.change.highest = None;
            self.change.transpose = None;
        }
        let is_presets = |name: &String| Sound::PRESETS.iter().any(|it| it.name() == name);
        let is_ours =
            self.now.name.as_ref().is_none_or(is_presets) || self.lane.as_ref().is_some_and(Lane::is_unnamed);
        self.change.name = is_ours.then(|| sound.name().to_owned());
    }

    fn drums(&mut self, ui: &mut Ui, app: &mut App) {
        if self.is_sung {
            row(ui, "Kit", "The sounds that you have taught", true, |ui, name| kit(ui, name, app));
            row(ui, "", "", true, |ui, _| app.button(ui, Command::Sheet(Sheet::Teach), [WIDTH, ROW_HEIGHT]));
        }
        let hint = "Send each drum to a channel of its own, or all of them to one drum plugin";
        row(ui, "Into FL", hint, true, |ui, label| {
            let name = |routing| match routing {
                DrumRouting::Rows => "A channel for each",
                DrumRouting::GeneralMidi => "All to General MIDI",
                DrumRouting::Fpc => "All to FPC",
            };
            let now = self.now.routing.unwrap_or_default();
            let options = [DrumRouting::Rows, DrumRouting::GeneralMidi, DrumRouting::Fpc];
            let options = options.into_iter().map(|it| (it, name(it).to_owned()));
            self.change.routing = menu(ui, label, WIDTH, name(now), now, options);
        });
    }

    fn pitch(&mut self, ui: &mut Ui) {
        let Self { now, change, is_sung, .. } = self;
        row(ui, "Transpose", "Move the whole lane up or down, in semitones", true, |ui, name| {
            change.transpose = transpose(ui, name, now.transpose.unwrap_or_default()).or(change.transpose);
        });
        if *is_sung {
            slides(ui, now, change);
        }
    }

    fn grid(&mut self, ui: &mut Ui, takes_focus: bool) {
        let Self { now, change, .. } = self;
        let grid = now.grid.unwrap_or_default();
        ui.add_space(2.0);
        ui.label(caption("Quantise"));
        row(ui, "Grid", "Notes snap to this value. T is for triplets", true, |ui, name| {
            if takes_focus {
                ui.scroll_to_cursor(Some(Align::Center));
                focus_menu(ui, name);
            }
            change.grid = choice(ui, name, WIDTH, grid, GRIDS);
        });
        row(
            ui,
            "Strength",
            "How much of the way to the grid the notes move",
            grid != Grid::OFF,
            |ui, name| {
                change.strength = percentage(ui, name, now.strength.unwrap_or(Share::ALL).get());
            },
        );
        row(
            ui,
            "Swing",
            "Delay every second step of the grid",
            grid != Grid::OFF && !grid.is_triplet(),
            |ui, name| {
                change.swing = percentage(ui, name, now.swing.unwrap_or_default().get());
            },
        );
    }
}

fn slides(ui: &mut Ui, now: &Settings, change: &mut Settings) {
    let mut is_on = now.slides == Some(true);
    ui.horizontal(|ui| {
        let hint = "Sung glides, falls and wide bends become FL Studio's slide notes";
        let switch = ui.checkbox(&mut is_on, RichText::new("Slides").weak()).on_hover_text(hint);
        if switch.changed() {
            change.slides = Some(is_on);
        }
        ui.add_space((NAME_WIDTH - switch.rect.width()).max(0.0));
        let amount = now.slide_amount.unwrap_or(Share::HALF).get();
        let slider = ui.add_enabled_ui(is_on, |ui| percentage(ui, "Slide amount", amount));
        slider
            .response
            .on_hover_text("Higher turns quicker glides into slides too, then scoops, and at last vibrato");
        change.slide_amount = slider.inner;
    });
}

fn kit(ui: &mut Ui, name: &str, app: &mut App) {
    const NO_KIT: &str = "Built-in";
    let now = app.kit().map(str::to_owned);
    let kits = app.kits.iter().map(|kit| (Some(kit.name.clone()), kit.name.clone()));
    let options = [(None, NO_KIT.to_owned())].into_iter().chain(kits);
    if let Some(kit) = menu(ui, name, WIDTH - 32.0, app.kit().unwrap_or(NO_KIT), now, options) {
        app.use_kit(kit);
    }
    app.icon_button(ui, Command::Sheet(Sheet::Kits));
}

fn transpose(ui: &mut Ui, name: &str, setting: Semitones) -> Option<Semitones> {
    let mut semitones = setting.get();
    number(
        ui,
        name,
        60.0,
        DragValue::new(&mut semitones).range(-Semitones::LIMIT..=Semitones::LIMIT).speed(0.1).suffix(" st"),
    );
    for (name, hint, step) in [("-12", "An octave down", -12), ("+12", "An octave up", 12)] {
        if small_button(ui, name, 46.0, false).on_hover_text(hint).clicked() {
            semitones += step;
        }
    }
    f64::from(semitones).try_into().ok().filter(|&new| new != setting)
}
