//! The settings of the lane on show or, before the first take, of the one to come.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use eframe::egui::{self, Button, ComboBox, DragValue, Id, Response, RichText, Slider, Ui};
use humroll_dsp::Seconds;
use humroll_score::{
    Auto, Bpm, Grid, Key, KeyChoice, NoteNumber, Placement, Ranged, Scale, Share, Timing, Tuning,
};
use humroll_sketch::{Engine, Semitones, Settings};

use crate::app::App;

const FIELD_WIDTH: f32 = 160.0;
const GRIDS: &[&str] = &["off", "1/4", "1/8", "1/16", "1/32", "1/4T", "1/8T", "1/16T"];
const SHORTEST: &[&str] = &["off", "1/32", "1/16", "1/8", "1/4"];
const TIMING_HINT: &str = "Keep: the notes sound when you sang them. Fit: your beats become FL's beats, \
    even where you sped up or slowed down";
const METERS: &[&str] = &["4/4", "3/4", "2/4", "5/4", "6/8", "7/8", "12/8"];

pub(super) fn settings(ui: &mut Ui, app: &mut App) {
    let lane = app.lane();
    let placement = &lane.as_ref().map(|lane| lane.phrase.placement.clone()).unwrap_or_default();
    let tuning = lane.as_ref().map(|lane| lane.phrase.tuning).unwrap_or_default();
    let (has_lane, fl_tempo) = (lane.is_some(), app.view.project().map(|fl| fl.tempo));
    let has_chords = lane.as_ref().is_some_and(|lane| lane.phrase.engine == "basic-pitch");
    // A MIDI file is in beats already, and has nothing doubtful in it.
    let sung = lane.is_none_or(|lane| lane.phrase.analysis.is_some());
    let now = app.settings();
    let mut change = Settings::default();

    egui::Grid::new("settings").num_columns(2).spacing([10.0, 8.0]).min_col_width(78.0).show(ui, |ui| {
        row(
            ui,
            "Hears",
            "One voice, with pYIN, or chords, with Basic Pitch",
            sung && has_lane,
            |ui, label| {
                change.engine = engine(ui, label, now.engine.unwrap_or_default(), has_chords);
            },
        );
        if has_chords {
            row(ui, "Sensitivity", "Higher finds more notes", true, |ui, label| {
                change.sensitivity = percentage(ui, label, now.sensitivity.unwrap_or(Share::HALF).get());
            });
            row(
                ui,
                "Split above",
                "How sure a new attack must be to cut a note in two",
                true,
                |ui, label| {
                    change.split_threshold =
                        percentage(ui, label, now.split_threshold.unwrap_or(Share::HALF).get());
                },
            );
        }
        row(ui, "Tempo", "The tempo at which you sang", sung, |ui, label| {
            change.bpm = tempo(ui, label, now.bpm.unwrap_or_default(), placement);
        });
        let fits = now.timing.unwrap_or_default().fits(now.bpm.unwrap_or_default());
        let in_force = if fits { Timing::Fit } else { Timing::Keep };
        row(ui, "", "", sung, |ui, _| {
            if let Some((bpm, timing)) = tempo_shortcuts(ui, &now, placement, fl_tempo, in_force) {
                (change.bpm, change.timing) = (Some(Auto::Given(bpm)), Some(timing));
            }
        });
        row(ui, "Timing", TIMING_HINT, sung, |ui, label| {
            if let Some(timing) = timing(ui, label, in_force) {
                // In FL, notes keep their timing only at FL's tempo. To fit, they need the singer's own.
                let bpm =
                    if timing == Timing::Keep { fl_tempo.map(Auto::Given) } else { Some(Auto::Inferred) };
                (change.bpm, change.timing) = (bpm, Some(timing));
            }
        });
        row(ui, "Bar 1", "When the first bar starts in the take", sung && has_lane, |ui, label| {
            change.bar_one = bar_one(ui, label, now.bar_one.unwrap_or_default(), placement);
        });
        row(ui, "Time", "The time signature", sung, |ui, label| {
            change.meter = choice(ui, label, now.meter.unwrap_or_default(), METERS);
        });
        row(ui, "Key", "The key in which you sang. A chosen key holds every note", true, |ui, label| {
            change.key = key(ui, label, now.key.unwrap_or_default(), &tuning);
        });
        let grid = now.grid.unwrap_or_default();
        row(ui, "Grid", "Notes snap to this value. T is for triplets", true, |ui, label| {
            change.grid = choice(ui, label, grid, GRIDS);
        });
        row(
            ui,
            "Strength",
            "How much of the way to the grid the notes move",
            grid != Grid::OFF,
            |ui, label| {
                change.strength = percentage(ui, label, now.strength.unwrap_or(Share::ALL).get());
            },
        );
        let can_swing = grid != Grid::OFF && !grid.is_triplet();
        row(ui, "Swing", "How late every second line of the grid is", can_swing, |ui, label| {
            change.swing = percentage(ui, label, now.swing.unwrap_or_default().get());
        });
        row(ui, "Transpose", "Semitones up or down", true, |ui, label| {
            change.transpose = transpose(ui, label, now.transpose.unwrap_or_default());
        });
        row(ui, "Shortest note", "Much shorter notes join a neighbour, or go", sung, |ui, label| {
            change.shortest = choice(ui, label, now.shortest.unwrap_or_default(), SHORTEST);
        });
        row(ui, "Confidence", "The least confidence that a note needs to stay", sung, |ui, label| {
            change.least_confidence = percentage(ui, label, now.least_confidence.unwrap_or_default().get());
        });
        row(ui, "Range", "Lower and higher notes are left out", sung && has_lane, |ui, label| {
            let [lowest, highest] =
                [(now.lowest, 0), (now.highest, 127)].map(|(it, end)| it.map_or(end, NoteNumber::get));
            change.lowest = note(ui, label, lowest, 0..=highest);
            change.highest = note(ui, label, highest, lowest..=127);
        });
        row(ui, "", "", sung, |ui, _| {
            let mut bends = now.bends.unwrap_or_default();
            let hint = "Keep the bends: on the wheel in a .mid, and as fine pitch in FL Studio";
            change.bends =
                ui.checkbox(&mut bends, "Pitch bends").on_hover_text(hint).changed().then_some(bends);
        });
    });
    app.change(change, ui.input(|input| input.pointer.any_down()));
}

fn row(ui: &mut Ui, name: &str, hint: &str, enabled: bool, field: impl FnOnce(&mut Ui, Id)) {
    let label = ui.label(RichText::new(name).weak()).on_hover_text(hint);
    ui.add_enabled_ui(enabled, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.horizontal(|ui| field(ui, label.id));
    });
    ui.end_row();
}

fn number(ui: &mut Ui, label: Id, width: f32, field: DragValue<'_>) -> Response {
    ui.add_sized([width, 26.0], field.update_while_editing(false)).labelled_by(label)
}

/// A button that hands a number over to inference, or pins it at what was inferred.
fn auto_switch<T: Copy>(ui: &mut Ui, setting: Auto<T>, in_force: T, hint: &str) -> Option<Auto<T>> {
    let inferred = setting.given().is_none();
    let clicked =
        ui.add_sized([54.0, 26.0], Button::new("Auto").selected(inferred)).on_hover_text(hint).clicked();
    clicked.then_some(if inferred { Auto::Given(in_force) } else { Auto::Inferred })
}

fn tempo(ui: &mut Ui, label: Id, setting: Auto<Bpm>, placement: &Placement) -> Option<Auto<Bpm>> {
    let mut bpm = setting.given().unwrap_or(placement.bpm());
    let field =
        DragValue::new(&mut bpm.0).range(Bpm::MIN.0..=Bpm::MAX.0).speed(0.25).max_decimals(3).suffix(" BPM");
    let field = field.custom_formatter(|bpm, _| ((bpm * 1000.0).round() / 1000.0).to_string());
    let typed = number(ui, label, FIELD_WIDTH - 58.0, field).changed().then_some(Auto::Given(bpm));
    auto_switch(ui, setting, bpm, "Infer the tempo from the notes").or(typed)
}

fn tempo_shortcuts(
    ui: &mut Ui,
    now: &Settings,
    placement: &Placement,
    fl: Option<Bpm>,
    timing: Timing,
) -> Option<(Bpm, Timing)> {
    let bpm = now.bpm.and_then(Auto::given).unwrap_or(placement.bpm());
    let shortcuts = [
        ("Half", "Half the tempo", 48.0, Bpm::checked(bpm.0 / 2.0), timing),
        ("Double", "Twice the tempo", 50.0, Bpm::checked(bpm.0 * 2.0), timing),
        ("FL's", "FL Studio's tempo, so that the notes keep your timing there", 54.0, fl, Timing::Keep),
    ];
    ui.spacing_mut().button_padding.x = 2.0;
    let mut chosen = None;
    for (name, hint, width, tempo, timing) in shortcuts {
        let button = Button::new(RichText::new(name).small()).selected(tempo == Some(bpm));
        let response = ui.add_enabled_ui(tempo.is_some(), |ui| ui.add_sized([width, 26.0], button)).inner;
        if response.on_hover_text(hint).clicked() {
            chosen = tempo.map(|tempo| (tempo, timing));
        }
    }
    chosen
}

fn timing(ui: &mut Ui, label: Id, now: Timing) -> Option<Timing> {
    let name = |timing| if timing == Timing::Fit { "Fit to FL's tempo" } else { "Keep my timing" }.to_owned();
    let options = [Timing::Keep, Timing::Fit].into_iter().map(|timing| (timing, name(timing)));
    menu(ui, label, FIELD_WIDTH, name(now), now, options)
}

fn engine(ui: &mut Ui, label: Id, now: Engine, has_chords: bool) -> Option<Engine> {
    let name = |engine| match engine {
        Engine::Pyin => "One voice",
        Engine::BasicPitch => "Chords",
        _ if now != Engine::Auto => "Auto",
        _ if has_chords => "Auto: chords",
        _ => "Auto: one voice",
    };
    let options = [Engine::Auto, Engine::Pyin, Engine::BasicPitch].map(|it| (it, name(it).to_owned()));
    menu(ui, label, FIELD_WIDTH, name(now).to_owned(), now, options.into_iter())
}

/// A note by FL Studio's name for it.
fn note(ui: &mut Ui, label: Id, mut midi: u8, range: RangeInclusive<u8>) -> Option<NoteNumber> {
    let name = |number: f64| NoteNumber::saturating(number as i64).to_string();
    let named =
        move |text: &str| (0..128).map(f64::from).find(|&it| name(it).eq_ignore_ascii_case(text.trim()));
    let field = DragValue::new(&mut midi).range(range).speed(0.2).custom_formatter(move |it, _| name(it));
    let field = field.custom_parser(move |text| named(text).or_else(|| text.trim().parse().ok()));
    number(ui, label, FIELD_WIDTH / 2.0 - 2.0, field).changed().then(|| NoteNumber::saturating(midi.into()))
}

/// A slider for a number from 0 to 1.
fn percentage<T: TryFrom<f64>>(ui: &mut Ui, label: Id, share: f64) -> Option<T> {
    let mut percent = (share * 100.0).round();
    ui.spacing_mut().slider_width = FIELD_WIDTH - 62.0;
    let slider = ui.add(Slider::new(&mut percent, 0.0..=100.0).integer().suffix("%")).labelled_by(label);
    slider.changed().then(|| (percent / 100.0).try_into().ok()).flatten()
}

fn bar_one(ui: &mut Ui, label: Id, setting: Auto<Seconds>, placement: &Placement) -> Option<Auto<Seconds>> {
    let mut time = setting.given().unwrap_or(placement.bar_one());
    let field = DragValue::new(&mut time.0).speed(0.005).fixed_decimals(3).suffix(" s");
    let typed =
        number(ui, label, FIELD_WIDTH - 58.0, field).changed().then(|| Seconds::checked(time.0)).flatten();
    auto_switch(ui, setting, time, "Infer bar 1 from the notes").or(typed.map(Auto::Given))
}

fn transpose(ui: &mut Ui, label: Id, setting: Semitones) -> Option<Semitones> {
    let mut semitones = setting.get();
    let field = DragValue::new(&mut semitones).range(-Semitones::LIMIT..=Semitones::LIMIT).speed(0.1);
    number(ui, label, 52.0, field);
    for (name, hint, step) in [("-12", "An octave down", -12), ("+12", "An octave up", 12)] {
        if ui.add_sized([50.0, 26.0], Button::new(name)).on_hover_text(hint).clicked() {
            semitones += step;
        }
    }
    f64::from(semitones).try_into().ok().filter(|&new| new != setting)
}

fn choice<T: Copy + Display + FromStr + PartialEq>(
    ui: &mut Ui,
    label: Id,
    now: T,
    options: &[&str],
) -> Option<T> {
    let options = options.iter().filter_map(|text| Some((text.parse().ok()?, capitalised(text))));
    menu(ui, label, FIELD_WIDTH, capitalised(&now.to_string()), now, options)
}

fn key(ui: &mut Ui, label: Id, now: KeyChoice, tuning: &Tuning) -> Option<KeyChoice> {
    let heard = tuning.key();
    let given = if let KeyChoice::Given(key) = now { Some(key) } else { None };
    let scale = given.or(heard).map_or(Scale::MINOR, Key::scale);
    let roots = (0..12)
        .map(|root| Key::new(root, scale))
        .map(|key| (KeyChoice::Given(key), key.root_name().to_owned()));
    let modes = [KeyChoice::Auto, KeyChoice::Off].map(|mode| (mode, capitalised(&mode.to_string())));
    let runners_up = tuning.runner_up_keys().map(|key| (KeyChoice::Given(key), format!("Or {key}")));
    let options = modes.into_iter().chain(runners_up).chain(roots);
    let Some(key) = given else {
        let shown = heard.map_or_else(|| capitalised(&now.to_string()), |key| format!("Auto: {key}"));
        return menu(ui, label, FIELD_WIDTH, shown, now, options);
    };
    let root = menu(ui, label, 56.0, key.root_name().to_owned(), now, options);
    let scales = Scale::ALL
        .iter()
        .map(|&scale| (KeyChoice::Given(Key::new(key.root().into(), scale)), scale.to_string()));
    let scale =
        ui.push_id("scale", |ui| menu(ui, label, FIELD_WIDTH - 60.0, key.scale().to_string(), now, scales));
    root.or(scale.inner)
}

/// A drop-down list. Returns the option picked, if it is not `now`.
pub(super) fn menu<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: Id,
    width: f32,
    shown: String,
    now: T,
    options: impl Iterator<Item = (T, String)>,
) -> Option<T> {
    let mut picked = now;
    ui.allocate_ui([width, 26.0].into(), |ui| {
        let list =
            ComboBox::from_id_salt(label).width(width).truncate().selected_text(shown).show_ui(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (option, name) in options {
                    ui.selectable_value(&mut picked, option, name);
                }
            });
        list.response.labelled_by(label);
    });
    (picked != now).then_some(picked)
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
