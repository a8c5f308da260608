//! The Take tab: how the recording is turned into notes. What is seldom needed is folded away.

use eframe::egui::{CollapsingHeader, DragValue, RichText, Ui};
use humroll_dsp::Seconds;
use humroll_score::{Auto, Bpm, Key, KeyChoice, NoteNumber, Pickup, Placement, Ranged, Scale, Share, Timing};
use humroll_sketch::{Engine, Lane, Settings};

use super::{Form, row, small_button};
use crate::{
    app::App,
    commands::Command,
    fields::{self, HALF_WIDTH, WIDTH, WIDTH_BESIDE_BOX, auto_switch, choice, number, percentage},
    roll::SHORTEST_TAKE,
    widgets::menu,
};

const SHORTEST: &[&str] = &["off", "1/32", "1/16", "1/8", "1/4"];

/// Returns what the user has changed.
pub(crate) fn take(ui: &mut Ui, app: &mut App) -> Settings {
    let mut form = Form::of(app);
    if !form.is_sung {
        ui.weak("These notes were not recorded, so there is nothing to set here.");
        return form.change;
    }
    if let Some(lane) = form.lane.as_ref().filter(|lane| lane.is_comped()) {
        let main = &lane.takes[lane.take_index].name;
        ui.label(
            RichText::new(format!("The tempo, bar 1 and trim are those of {main} alone.")).small().weak(),
        );
    }
    form.time(ui, app);
    form.notes(ui);
    if form.lane.is_some() || !form.is_drums {
        let more = CollapsingHeader::new(RichText::new("More settings").weak());
        more.show_unindented(ui, |ui| form.more(ui));
    }
    form.change
}

impl Form {
    fn time(&mut self, ui: &mut Ui, app: &mut App) {
        let Self { lane, now, change, .. } = self;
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
        row(ui, "Sung tempo", "The tempo at which you sang this take", true, |ui, name| {
            change.bpm = tempo(ui, name, setting, bpm)
        });
        row(ui, "", "", true, |ui, _| {
            app.control(ui, Command::Tap, |ui| small_button(ui, "Tap", 32.0, false));
            for (name, hint, width, tempo, timing) in [
                ("Half", "If your four bars came out as eight", 34.0, Bpm::checked(bpm.0 / 2.0), timing),
                ("Double", "If your four bars came out as two", 50.0, Bpm::checked(bpm.0 * 2.0), timing),
                ("FL's", "You sang at FL Studio's tempo", 32.0, fl_tempo, Timing::Keep),
            ] {
                let button = ui
                    .add_enabled_ui(tempo.is_some(), |ui| small_button(ui, name, width, tempo == Some(bpm)));
                if button.inner.on_hover_text(hint).clicked() {
                    change.bpm = tempo.map(Auto::Given);
                    change.timing = Some(timing);
                }
            }
        });
        let hint = "Follow my beat: your beats land on the grid, even where you sped up or slowed down.\n\
                    Fixed tempo: the grid is steady, and each note stays where you sang it";
        row(ui, "Timing", hint, true, |ui, label| {
            let name =
                |timing| if timing == Timing::Fit { "Follow my beat" } else { "Fixed tempo" }.to_owned();
            let options = [Timing::Fit, Timing::Keep].into_iter().map(|timing| (timing, name(timing)));
            if let Some(timing) = menu(ui, label, WIDTH, name(timing), timing, options) {
                // In FL, notes keep their timing only at FL's tempo. To fit, they need the singer's own.
                let bpm =
                    if timing == Timing::Keep { fl_tempo.map(Auto::Given) } else { Some(Auto::Inferred) };
                change.bpm = bpm;
                change.timing = Some(timing);
            }
        });
    }

    fn notes(&mut self, ui: &mut Ui) {
        let Self { lane, now, change, is_drums, .. } = self;
        if let Some(lane) = lane {
            row(
                ui,
                "Listen for",
                "What is in the recording: one voice, chords or drums",
                true,
                |ui, name| {
                    change.engine = engine(ui, name, now.engine.unwrap_or_default(), lane.phrase.engine);
                },
            );
        }
        if !*is_drums {
            row(ui, "Shortest note", "Much shorter notes join a neighbour, or go", true, |ui, name| {
                change.shortest = choice(ui, name, WIDTH, now.shortest.unwrap_or_default(), SHORTEST);
            });
            let hint = "Higher removes more of the notes that humroll is unsure of";
            row(ui, "Clean up", hint, true, |ui, name| {
                change.least_confidence =
                    percentage(ui, name, now.least_confidence.unwrap_or_default().get());
            });
        }
        if lane.as_ref().is_some_and(|lane| lane.phrase.engine == "basic-pitch") {
            row(ui, "Sensitivity", "Higher finds more notes", true, |ui, name| {
                change.sensitivity = percentage(ui, name, now.sensitivity.unwrap_or(Share::HALF).get());
            });
            row(
                ui,
                "Join repeats",
                "Higher joins more repeated notes into one long note",
                true,
                |ui, name| {
                    change.split_threshold =
                        percentage(ui, name, now.split_threshold.unwrap_or(Share::HALF).get());
                },
            );
        }
        if let Some(pickup) = lane.as_ref().and_then(Lane::pickup) {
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
    }

    fn more(&mut self, ui: &mut Ui) {
        let Self { lane, now, change, is_drums, .. } = self;
        if let Some(lane) = lane {
            let hint =
                "When the first bar starts in the recording. Dragging the flag in the ruler sets it too";
            row(ui, "Bar 1", hint, true, |ui, name| {
                change.bar_one = bar_one(ui, name, now.bar_one.unwrap_or_default(), &lane.phrase.placement);
            });
            row(ui, "Trim", "The part of the recording that is used", true, |ui, _| {
                trim(ui, lane, now, change)
            });
        }
        if *is_drums {
            return;
        }
        if let Some(lane) = lane {
            row(
                ui,
                "Sung key",
                "The key in which you sang this take. One that you choose holds every note",
                true,
                |ui, name| {
                    change.key = sung_key(ui, name, lane, now.key.unwrap_or_default());
                },
            );
        }
        row(ui, "Range", "Notes sung lower or higher are left out", true, |ui, _| {
            let [lowest, highest] =
                [(now.lowest, 0), (now.highest, 127)].map(|(it, end)| it.map_or(end, NoteNumber::get));
            change.lowest = fields::note(ui, "Lowest note", lowest, 0..=highest);
            change.highest = fields::note(ui, "Highest note", highest, lowest..=127);
        });
        row(ui, "", "", true, |ui, _| {
            let mut bends = now.bends == Some(true);
            let hint = "Keep how sharp or flat you sang: as fine pitch in FL Studio, and on the pitch wheel in a .mid";
            change.bends =
                ui.checkbox(&mut bends, "Pitch bends").on_hover_text(hint).changed().then_some(bends);
        });
    }
}

fn sung_key(ui: &mut Ui, name: &str, lane: &Lane, now: KeyChoice) -> Option<KeyChoice> {
    let scale = lane.song.key.map_or(Scale::MINOR, Key::scale);
    let keys = (0..12).map(|root| KeyChoice::Given(Key::new(root, scale)));
    let words = |choice| match choice {
        KeyChoice::Given(key) => fields::key_name(key),
        mode => fields::capitalised(&mode.to_string()),
    };
    let options = [KeyChoice::Auto, KeyChoice::Off].into_iter().chain(keys).map(|it| (it, words(it)));
    menu(ui, name, WIDTH, words(now), now, options)
}

fn trim(ui: &mut Ui, lane: &Lane, now: &Settings, change: &mut Settings) {
    let length = lane.phrase.pitch_track.as_ref().map_or(0.0, |analysis| analysis.duration().0);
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
    change.trim_end = seconds("Trim end", end, start + SHORTEST_TAKE.0..=length.max(start + SHORTEST_TAKE.0));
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
