//! The Arrange tab: chords, a bassline and a harmony for a melody, each heard before it is added.

use eframe::egui::{Align, Atom, Button, Label, Layout, RichText, Ui, vec2};
use humroll_operations::PartAdd;
use humroll_score::arrange::{BassStyle, Interval};
use humroll_sketch::{Lane, Part};
use lucide_icons::Icon;

use crate::{
    app::App,
    arranging::REGISTERS,
    audition::Auditioned,
    tasks::Kind,
    theme::{Palette, ROW_HEIGHT},
    widgets::{self, named, shortened},
};

const ADD_WIDTH: f32 = 68.0;
const HALF_WIDTH: f32 = widgets::SIDE_WIDTH / 2.0 - 2.0;
const MOST_LETTERS: usize = 200;

const CHORD_LENGTHS: [(f64, &str); 3] = [(0.5, "Two a bar"), (1.0, "One a bar"), (2.0, "Every two bars")];
const BASS_STYLES: [(BassStyle, &str); 6] = [
    (BassStyle::Root, "Held roots"),
    (BassStyle::Eighths, "Eighths"),
    (BassStyle::Octaves, "Octaves"),
    (BassStyle::Walking, "Walking"),
    (BassStyle::Groove, "Groove"),
    (BassStyle::Offbeat, "Offbeats"),
];
const INTERVALS: [(Interval, &str); 4] = [
    (Interval::ThirdAbove, "A third above"),
    (Interval::SixthAbove, "A sixth above"),
    (Interval::ThirdBelow, "A third below"),
    (Interval::SixthBelow, "A sixth below"),
];

pub(super) fn arrange(ui: &mut Ui, app: &mut App) {
    let Some(melody) = app.melody_lane() else {
        ui.label(
            RichText::new("Hum a melody first. Then find chords, a bassline and a harmony for it here.")
                .weak(),
        );
        return;
    };
    app.keep_offer_fresh(&melody);
    chords(ui, app, &melody);

    ui.add_space(4.0);
    ui.label(widgets::caption("Bassline"));
    let has_chords = melody.chord_lane(&app.view.lanes).is_some();
    let bass = ui.add_enabled_ui(has_chords, |ui| {
        ui.horizontal(|ui| {
            choose(ui, "Bass style", HALF_WIDTH, &mut app.arranging.bass_style, &BASS_STYLES);
            choose(ui, "Bass register", HALF_WIDTH, &mut app.arranging.bass_register, &REGISTERS);
        });
        let part = app.planned(&melody, app.arranging.bass());
        offer(ui, app, part, "the bassline", if has_chords { "Hear it" } else { "Add chords first" });
    });
    bass.response.on_disabled_hover_text("A bassline follows the chords, so add those first");

    ui.add_space(4.0);
    ui.label(widgets::caption("Harmony"));
    choose(ui, "Harmony interval", widgets::SIDE_WIDTH, &mut app.arranging.interval, &INTERVALS);
    let part = app.planned(&melody, Part::Harmony(app.arranging.interval));
    offer(ui, app, part, "the harmony", "Hear it");
}

fn chords(ui: &mut Ui, app: &mut App, melody: &Lane) {
    ui.add(Label::new(widgets::caption(&format!("Chords for {}", melody.name))).truncate());
    ui.horizontal(|ui| {
        choose(ui, "Chord length", HALF_WIDTH, &mut app.arranging.bars_per_chord, &CHORD_LENGTHS);
        ui.checkbox(&mut app.arranging.sevenths, "Sevenths")
            .on_hover_text("Chords of four notes, such as Am7");
    });
    match app.arranging.offer.clone() {
        Some(Ok(offered)) => {
            for progression in offered.progressions {
                let names = progression.chords.iter().map(|placed| placed.chord.name_in(offered.key));
                let names = shortened(&Vec::from_iter(names).join("  "), MOST_LETTERS);
                let part = app.planned(melody, Part::Chords(progression.chords));
                offer(ui, app, part, &names.replace("  ", " "), &names);
            }
        }
        Some(Err(cause)) => _ = ui.colored_label(Palette::of(ui).alert, cause),
        None => {}
    }
}

/// A wide button that shows `text` and plays `part`, and one that adds it. A screen reader calls the part `name`.
fn offer(ui: &mut Ui, app: &mut App, part: PartAdd, name: &str, text: &str) {
    widgets::row_from_right(ui, ROW_HEIGHT, |ui| {
        let lane = part.part.lane_name();
        let (verb, hint) = match part.replace {
            None => ("Add", format!("Put it in a new lane, {lane}")),
            Some(_) => (
                "Replace",
                format!("Replace the notes of the lane {lane}. To keep both, rename that lane first"),
            ),
        };
        let add = Button::new(verb).min_size(vec2(ADD_WIDTH, ROW_HEIGHT));
        let add = named(ui.add_enabled(!app.tasks.is_running(Kind::Arrange), add), &format!("Add {name}"));
        if add.on_hover_text(hint).clicked() {
            app.add_part(part.clone());
        }
        let what = Auditioned::Part(part);
        let is_heard = app.is_auditioning(&what);
        let icon = widgets::glyph(if is_heard { Icon::Square } else { Icon::Play }).size(13.0);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let play = Button::new((icon, text, Atom::grow())).selected(is_heard).truncate();
            let play =
                named(ui.add(play.min_size(vec2(ui.available_width(), ROW_HEIGHT))), &format!("Play {name}"));
            if play.on_hover_text(format!("Hear {name} with the song")).clicked() {
                app.toggle_audition(what);
            }
        });
    });
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, name: &str, width: f32, value: &mut T, options: &[(T, &str)]) {
    let shown = options.iter().find(|(option, _)| option == value).map_or("", |(_, word)| word);
    let options = options.iter().map(|&(option, word)| (option, word.to_owned()));
    *value = widgets::menu(ui, name, width, shown, *value, options).unwrap_or(*value);
}
