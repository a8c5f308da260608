//! The settings of the lane on show or, before its first take, of the one to come.

use eframe::egui::{Align, Button, DragValue, Label, Response, RichText, Ui};
use humroll_dsp::Seconds;
use humroll_score::{
    Auto, Bpm, DrumRouting, Grid, Key, KeyChoice, NoteNumber, Pickup, Placement, Ranged, Scale, Share, Sound,
    Timing, Tuning,
};
use humroll_sketch::{Engine, Lane, Semitones, Settings};

use crate::{
    app::App,
    commands::Command,
    fields::{
        self, HALF_WIDTH, WIDTH, WIDTH_BESIDE_BOX, auto_switch, capitalised, choice, number, percentage,
    },
    panel_state::Sheet,
    roll::SHORTEST_TAKE,
    theme::ROW_HEIGHT,
    widgets::{focus_menu, menu},
};

const GRIDS: &[&str] = &["off", "1/4", "1/8", "1/16", "1/32", "1/4T", "1/8T", "1/16T"];
const SHORTEST: &[&str] = &["off", "1/32", "1/16", "1/8", "1/4"];
const METERS: &[&str] = &["4/4", "3/4", "2/4", "5/4", "6/8", "7/8", "12/8"];
const NAME_WIDTH: f32 = 88.0;

/// What the rows show, and what the user changes in them.
struct Form {
    lane: Option<Lane>,
    now: Settings,
    change: Settings,
    /// A MIDI file is in beats already, and has nothing doubtful in it.
    is_sung: bool,
    sound: Option<Sound>,
    /// Drums have no pitch and no length, so the settings for those are left out.
    is_drums: bool,
}

pub(super) fn settings(ui: &mut Ui, app: &mut App) {
    let lane = app.lane().cloned();
    let is_sung = lane.as_ref().is_none_or(|lane| lane.recording.is_some());
    let mut form = Form {
        lane,
        now: app.settings(),
        change: Settings::default(),
        is_sung,
        sound: app.sound(),
        is_drums: app.is_on_drums(),
    };
    ui.spacing_mut().item_spacing = [4.0, 5.0].into();
    form.presets(ui, app);
    if form.is_drums {
        form.drums(ui, app);
    } else {
        form.pitch(ui, app);
    }
    form.time(ui, app);
    form.grid(ui, std::mem::take(&mut app.controls.focuses_grid));
    form.take(ui);
    let is_typing = std::mem::take(&mut app.controls.is_typing_name);
    app.change(form.change, is_typing || ui.input(|input| input.pointer.any_down()));
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(3.0);
    ui.label(RichText::new(title.to_uppercase()).size(10.5).weak().extra_letter_spacing(1.0));
}

fn row(ui: &mut Ui, name: &str, hint: &str, enabled: bool, field: impl FnOnce(&mut Ui, &str)) {
    ui.horizontal(|ui| {
        let label = ui.add(Label::new(name));
        ui.add_space((NAME_WIDTH - label.rect.width()).max(0.0));
        label.on_hover_text(hint);
        ui.add_enabled_ui(enabled, |ui| field(ui, name));
    });
}

fn small_button(ui: &mut Ui, text: &str, width: f32, is_on: bool) -> Response {
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add_sized([width, ROW_HEIGHT], Button::new(RichText::new(text).size(13.0)).selected(is_on))
}

impl Form {
    fn presets(&mut self, ui: &mut Ui, app: &mut App) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for sound in Sound::PRESETS {
                let is_drums = sound == Sound::Drums;
                let width = match sound {
                    Sound::EightOhEight => 30.0,
                    Sound::Lead | Sound::Bass => 35.0,
                    _ => 47.0,
                };
                // Written notes cannot be heard again as something else.
                let is_possible = self.is_sung || is_drums == self.is_drums;
                let button = ui.add_enabled_ui(is_possible, |ui| {
                    small_button(ui, sound.name(), width, self.sound == Some(sound))
                });
                let hint = match sound {
                    Sound::Drums => "Hear beatbox or a drum loop as kick, snare and hats",
                    Sound::EightOhEight => "A bass an octave down, whose glides become slide notes",
                    _ => "Set the range, octave and sound for this kind of part",
                };
                if button.inner.on_hover_text(hint).clicked() {
                    app.controls.leave_drums();
                    self.change =
                        self.lane.as_ref().map_or_else(|| Settings::preset(sound), |lane| lane.preset(sound));
                    if !self.is_sung {
                        self.change.lowest = None;
                        self.change.highest = None;
                        self.change.transpose = None;
                    }
                    let is_ours = |name: &String| {
                        name.starts_with("Lane ") || Sound::PRESETS.iter().any(|it| it.name() == name)
                    };
                    self.change.name =
                        self.now.name.as_ref().is_none_or(is_ours).then(|| sound.name().to_owned());
                }
            }
        });
    }

    fn drums(&mut self, ui: &mut Ui, app: &mut App) {
        heading(ui, "Drums");
        if self.is_sung {
            row(ui, "Kit", "The sounds that you have taught", true, |ui, name| kit(ui, name, app));
            row(ui, "", "", true, |ui, _| app.button(ui, Command::Sheet(Sheet::Teach), [WIDTH, ROW_HEIGHT]));
        }
        let hint = "Each row to a channel of its own, or all to one drum instrument, on the notes of its map";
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

    fn pitch(&mut self, ui: &mut Ui, app: &mut App) {
        let Self { lane, now, change, is_sung, .. } = self;
        heading(ui, "Pitch");
        row(ui, "Key", "The key in which you sang. A chosen key holds every note", true, |ui, _| {
            let tuning = lane.as_ref().map(|lane| lane.phrase.tuning).unwrap_or_default();
            change.key = key(ui, now.key.unwrap_or_default(), &tuning);
        });
        row(ui, "", "", true, |ui, _| {
            for (command, text) in [(Command::RootTone, "Hear root"), (Command::KeyFromFl, "From FL")] {
                app.control(ui, command, |ui| small_button(ui, text, HALF_WIDTH, false));
            }
        });
        row(ui, "Transpose", "Semitones up or down", true, |ui, name| {
            change.transpose = transpose(ui, name, now.transpose.unwrap_or_default()).or(change.transpose);
        });
        if *is_sung {
            slides(ui, now, change);
        }
    }

    fn time(&mut self, ui: &mut Ui, app: &mut App) {
        let Self { lane, now, change, is_sung, .. } = self;
        let placement = lane.as_ref().map(|lane| lane.phrase.placement.clone()).unwrap_or_default();
        let setting = now.bpm.unwrap_or_default();
        let fl_tempo = app.view.project().map(|fl| fl.tempo);
        let expected = now.project_bpm.filter(|_| lane.is_none());
        let bpm = setting.given().or(expected).unwrap_or(placement.bpm());
        let timing = match now.timing.unwrap_or_default() {
            Timing::Auto if now.project_bpm.is_some() && placement.is_steady() => Timing::Keep,
            timing if timing.fits(setting) => Timing::Fit,
            _ => Timing::Keep,
        };
        heading(ui, "Time");
        row(ui, "Tempo", "The tempo at which you sing", *is_sung, |ui, name| {
            change.bpm = tempo(ui, name, setting, bpm)
        });
        row(ui, "", "", *is_sung, |ui, _| {
            app.control(ui, Command::Tap, |ui| small_button(ui, "Tap", 32.0, false));
            for (name, hint, width, tempo, timing) in [
                ("Half", "Half the tempo", 34.0, Bpm::checked(bpm.0 / 2.0), timing),
                ("Double", "Twice the tempo", 50.0, Bpm::checked(bpm.0 * 2.0), timing),
                (
                    "FL's",
                    "FL Studio's tempo, so that the notes keep your timing there",
                    32.0,
                    fl_tempo,
                    Timing::Keep,
                ),
            ] {
                let button = ui
                    .add_enabled_ui(tempo.is_some(), |ui| small_button(ui, name, width, tempo == Some(bpm)));
                if button.inner.on_hover_text(hint).clicked() {
                    change.bpm = tempo.map(Auto::Given);
                    change.timing = Some(timing);
                }
            }
        });
        let hint = "Keep: the notes sound when you sang them. Fit: your beats become FL's beats, even where you \
                    sped up or slowed down";
        row(ui, "Timing", hint, *is_sung, |ui, label| {
            let name = |timing| {
                if timing == Timing::Fit { "Fit to FL's tempo" } else { "Keep my timing" }.to_owned()
            };
            let options = [Timing::Keep, Timing::Fit].into_iter().map(|timing| (timing, name(timing)));
            if let Some(timing) = menu(ui, label, WIDTH, name(timing), timing, options) {
                // In FL, notes keep their timing only at FL's tempo. To fit, they need the singer's own.
                let bpm =
                    if timing == Timing::Keep { fl_tempo.map(Auto::Given) } else { Some(Auto::Inferred) };
                change.bpm = bpm;
                change.timing = Some(timing);
            }
        });
        row(ui, "Signature", "The time signature", *is_sung, |ui, name| {
            change.meter = choice(ui, name, now.meter.unwrap_or_default(), METERS);
        });
    }

    fn grid(&mut self, ui: &mut Ui, takes_focus: bool) {
        let Self { now, change, .. } = self;
        let grid = now.grid.unwrap_or_default();
        heading(ui, "Quantise");
        row(ui, "Grid", "Notes snap to this value. T is for triplets", true, |ui, name| {
            if takes_focus {
                ui.scroll_to_cursor(Some(Align::Center));
                focus_menu(ui, name);
            }
            change.grid = choice(ui, name, grid, GRIDS);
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
            "How late every second line of the grid is",
            grid != Grid::OFF && !grid.is_triplet(),
            |ui, name| {
                change.swing = percentage(ui, name, now.swing.unwrap_or_default().get());
            },
        );
    }

    fn take(&mut self, ui: &mut Ui) {
        let Self { lane, now, change, is_sung: true, is_drums, .. } = self else { return };
        if *is_drums {
            if let Some(lane) = lane {
                heading(ui, "Take");
                recording(ui, lane, now, change);
            }
            return;
        }
        heading(ui, "Take");
        row(ui, "Shortest note", "Much shorter notes join a neighbour, or go", true, |ui, name| {
            change.shortest = choice(ui, name, now.shortest.unwrap_or_default(), SHORTEST);
        });
        row(ui, "Confidence", "The least confidence that a note needs to stay", true, |ui, name| {
            change.least_confidence = percentage(ui, name, now.least_confidence.unwrap_or_default().get());
        });
        row(ui, "Range", "Notes sung lower or higher are left out", true, |ui, _| {
            let [lowest, highest] =
                [(now.lowest, 0), (now.highest, 127)].map(|(it, end)| it.map_or(end, NoteNumber::get));
            change.lowest = fields::note(ui, "Lowest note", lowest, 0..=highest).or(change.lowest);
            change.highest = fields::note(ui, "Highest note", highest, lowest..=127).or(change.highest);
        });
        if let Some(lane) = lane {
            recording(ui, lane, now, change);
        }
        row(ui, "", "", true, |ui, _| {
            let mut bends = now.bends == Some(true);
            let hint = "On the wheel in a .mid, and as fine pitch in FL Studio";
            change.bends =
                ui.checkbox(&mut bends, "Pitch bends").on_hover_text(hint).changed().then_some(bends);
        });
    }
}

fn slides(ui: &mut Ui, now: &Settings, change: &mut Settings) {
    let mut is_on = now.slides == Some(true);
    ui.horizontal(|ui| {
        let hint = "Sung glides, falls and wide bends become FL Studio's slide notes";
        let switch = ui.checkbox(&mut is_on, "Slides").on_hover_text(hint);
        if switch.changed() {
            change.slides = Some(is_on);
        }
        ui.add_space((NAME_WIDTH - switch.rect.width()).max(0.0));
        let amount = now.slide_amount.unwrap_or(Share::HALF).get();
        let slider = ui.add_enabled_ui(is_on, |ui| percentage(ui, "Slide amount", amount));
        slider.response.on_hover_text("Higher takes quicker glides, then scoops, and at last vibrato");
        change.slide_amount = slider.inner;
    });
}

/// The rows that need a recording to be there already.
fn recording(ui: &mut Ui, lane: &Lane, now: &Settings, change: &mut Settings) {
    let phrase = &lane.phrase;
    let has_chords = lane.phrase.engine == "basic-pitch";
    row(ui, "Bar 1", "When the first bar starts in the take", true, |ui, name| {
        change.bar_one = bar_one(ui, name, now.bar_one.unwrap_or_default(), &phrase.placement);
    });
    if let Some(pickup) = lane.pickup() {
        row(ui, "Pickup", "Where the notes before the first full bar go", true, |ui, label| {
            let name = |pickup| match pickup {
                Pickup::Bar => "In an extra bar".to_owned(),
                Pickup::Loop => "At the loop's end".to_owned(),
                Pickup::Mute => "Muted".to_owned(),
            };
            let options = [Pickup::Bar, Pickup::Loop, Pickup::Mute].map(|it| (it, name(it)));
            change.pickup = menu(ui, label, WIDTH, name(pickup), pickup, options.into_iter());
        });
    }
    row(ui, "Trim", "The part of the take that is used", true, |ui, _| {
        let length = phrase.pitch_track.as_ref().map_or(0.0, |analysis| analysis.duration().0);
        let start = now.trim_start.unwrap_or_default().0;
        let end = now.trim_end.map_or(length, |end| end.0);
        let mut seconds = |name, mut time: f64, range| {
            let field = DragValue::new(&mut time)
                .range(range)
                .clamp_existing_to_range(false)
                .speed(0.01)
                .fixed_decimals(2);
            number(ui, name, HALF_WIDTH, field.suffix(" s")).changed().then_some(Seconds(time))
        };
        change.trim_start = seconds("Trim start", start, 0.0..=(end - SHORTEST_TAKE.0).max(0.0));
        change.trim_end =
            seconds("Trim end", end, start + SHORTEST_TAKE.0..=length.max(start + SHORTEST_TAKE.0));
    });
    row(ui, "Hears", "One voice, with pYIN; chords, with Basic Pitch; or drums", true, |ui, name| {
        change.engine =
            engine(ui, name, now.engine.unwrap_or_default(), lane.phrase.engine).or(change.engine);
    });
    if has_chords {
        row(ui, "Sensitivity", "Higher finds more notes", true, |ui, name| {
            change.sensitivity = percentage(ui, name, now.sensitivity.unwrap_or(Share::HALF).get());
        });
        row(ui, "Split above", "How sure a new attack must be to cut a note in two", true, |ui, name| {
            change.split_threshold = percentage(ui, name, now.split_threshold.unwrap_or(Share::HALF).get());
        });
    }
}

fn kit(ui: &mut Ui, name: &str, app: &mut App) {
    const UNTAUGHT: &str = "Untaught";
    let now = app.kit().map(str::to_owned);
    let kits = app.kits.iter().map(|kit| (Some(kit.name.clone()), kit.name.clone()));
    let options = [(None, UNTAUGHT.to_owned())].into_iter().chain(kits);
    if let Some(kit) = menu(ui, name, WIDTH - 32.0, app.kit().unwrap_or(UNTAUGHT), now, options) {
        app.use_kit(kit);
    }
    app.icon_button(ui, Command::Sheet(Sheet::Kits));
}

fn tempo(ui: &mut Ui, name: &str, setting: Auto<Bpm>, mut bpm: Bpm) -> Option<Auto<Bpm>> {
    let field =
        DragValue::new(&mut bpm.0).range(Bpm::MIN.0..=Bpm::MAX.0).speed(0.25).max_decimals(3).suffix(" BPM");
    let field = field.custom_formatter(|bpm, _| ((bpm * 1000.0).round() / 1000.0).to_string());
    let typed = number(ui, name, WIDTH_BESIDE_BOX, field).changed().then_some(Auto::Given(bpm));
    auto_switch(ui, name, setting, bpm).or(typed)
}

fn engine(ui: &mut Ui, label: &str, now: Engine, in_use: &str) -> Option<Engine> {
    let name = |engine| match engine {
        Engine::Pyin => "One voice",
        Engine::BasicPitch => "Chords",
        Engine::Drums => "Drums",
        _ if now != Engine::Auto => "Auto",
        _ if in_use == "basic-pitch" => "Auto: chords",
        _ if in_use == "drums" => "Auto: drums",
        _ => "Auto: one voice",
    };
    let options =
        [Engine::Auto, Engine::Pyin, Engine::BasicPitch, Engine::Drums].map(|it| (it, name(it).to_owned()));
    menu(ui, label, WIDTH, name(now).to_owned(), now, options.into_iter())
}

fn bar_one(ui: &mut Ui, name: &str, setting: Auto<Seconds>, placement: &Placement) -> Option<Auto<Seconds>> {
    let mut time = setting.given().unwrap_or(placement.bar_one());
    let field = DragValue::new(&mut time.0).speed(0.005).fixed_decimals(3).suffix(" s");
    let typed =
        number(ui, name, WIDTH_BESIDE_BOX, field).changed().then(|| Seconds::checked(time.0)).flatten();
    auto_switch(ui, name, setting, time).or(typed.map(Auto::Given))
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

fn key(ui: &mut Ui, now: KeyChoice, tuning: &Tuning) -> Option<KeyChoice> {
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
        return menu(ui, "Key", WIDTH, shown, now, options);
    };
    let root = menu(ui, "Key", 56.0, key.root_name().to_owned(), now, options);
    let scales = Scale::ALL
        .iter()
        .map(|&scale| (KeyChoice::Given(Key::new(key.root().into(), scale)), scale.to_string()));
    root.or(menu(ui, "Scale", WIDTH - 60.0, key.scale().to_string(), now, scales))
}
