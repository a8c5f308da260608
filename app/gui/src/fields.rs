//! Fields for numbers, notes and choices. Each has a name for screen readers, and returns a new value if given one.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

use eframe::egui::{Button, DragValue, Response, Slider, Ui};
use humroll_score::{Auto, Key, NoteNumber, Scale};

use crate::{
    theme::ROW_HEIGHT,
    widgets::{menu, named},
};

pub(crate) const WIDTH: f32 = 160.0;
const GAP: f32 = 4.0;
pub(crate) const HALF_WIDTH: f32 = (WIDTH - GAP) / 2.0;
/// Of the Auto button, or of the number beside a slider.
const BOX_WIDTH: f32 = 54.0;
pub(crate) const WIDTH_BESIDE_BOX: f32 = WIDTH - GAP - BOX_WIDTH;

pub(crate) fn number(ui: &mut Ui, name: &str, width: f32, field: DragValue<'_>) -> Response {
    named(ui.add_sized([width, ROW_HEIGHT], field.update_while_editing(false)), name)
}

/// A button that hands a number over to inference, or pins it at what was inferred.
pub(crate) fn auto_switch<T: Copy>(
    ui: &mut Ui,
    name: &str,
    setting: Auto<T>,
    in_force: T,
) -> Option<Auto<T>> {
    let inferred = setting.given().is_none();
    let hint = format!("{name}: work it out from the notes");
    let button = named(ui.add_sized([BOX_WIDTH, ROW_HEIGHT], Button::new("Auto").selected(inferred)), &hint);
    button.on_hover_text(hint).clicked().then_some(if inferred {
        Auto::Given(in_force)
    } else {
        Auto::Inferred
    })
}

/// A MIDI number, by FL Studio's name for it.
pub(crate) fn note_field(midi: &mut u8) -> DragValue<'_> {
    let name = |number: f64| NoteNumber::saturating(number as i64).to_string();
    let named =
        move |text: &str| (0..128).map(f64::from).find(|&it| name(it).eq_ignore_ascii_case(text.trim()));
    let field = DragValue::new(midi).range(0..=127).speed(0.2).custom_formatter(move |it, _| name(it));
    field.custom_parser(move |text| named(text).or_else(|| text.trim().parse().ok()))
}

pub(crate) fn note(ui: &mut Ui, name: &str, mut midi: u8, range: RangeInclusive<u8>) -> Option<NoteNumber> {
    let changed = number(ui, name, HALF_WIDTH, note_field(&mut midi).range(range)).changed();
    changed.then(|| NoteNumber::saturating(midi.into()))
}

/// A slider for a number from 0 to 1.
pub(crate) fn percentage<T: TryFrom<f64>>(ui: &mut Ui, name: &str, share: f64) -> Option<T> {
    let mut percent = (share * 100.0).round();
    ui.spacing_mut().slider_width = WIDTH_BESIDE_BOX;
    let slider = named(ui.add(Slider::new(&mut percent, 0.0..=100.0).integer().show_value(false)), name);
    let field = DragValue::new(&mut percent).range(0..=100).max_decimals(0).suffix("%");
    let changed = number(ui, &format!("{name} in percent"), BOX_WIDTH, field).changed() || slider.changed();
    changed.then(|| (percent / 100.0).try_into().ok()).flatten()
}

pub(crate) fn choice<T: Copy + Display + FromStr + PartialEq>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    now: T,
    options: &[&str],
) -> Option<T> {
    let options = options.iter().filter_map(|text| Some((text.parse().ok()?, capitalised(text))));
    menu(ui, name, width, capitalised(&now.to_string()), now, options)
}

/// A scale of all twelve notes has no root worth naming.
pub(crate) fn key_name(key: Key) -> String {
    if key.scale().steps().len() == 12 { scale_name(key.scale()) } else { key.to_string() }
}

pub(crate) fn scale_name(scale: Scale) -> String {
    if scale.steps().len() == 12 { "all 12 notes".to_owned() } else { scale.to_string() }
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
