//! The few widgets that have a look of their own.

use eframe::egui::{
    Align, Button, Color32, ComboBox, Frame, Id, Layout, Margin, Modal, Response, RichText, Role, Sense,
    Shadow, Stroke, Ui, Vec2, WidgetInfo, vec2,
};
use lucide_icons::Icon;

use crate::theme::Palette;

pub(crate) const PRIMARY_HEIGHT: f32 = 34.0;
pub(crate) const DOT_WIDTH: f32 = 10.0;
/// In letters, for a row of drums or a kit.
pub(crate) const LONGEST_NAME: usize = 60;

/// The button for the main thing to do next.
pub(crate) fn primary(ui: &Ui, text: impl Into<String>) -> Button<'static> {
    let palette = Palette::of(ui);
    let text = RichText::new(text).color(palette.on_accent).size(15.0);
    Button::new(text).fill(palette.accent).min_size(vec2(96.0, PRIMARY_HEIGHT))
}

pub(crate) fn glyph(icon: Icon) -> RichText {
    RichText::new(char::from(icon)).size(16.0)
}

/// A square button that shows only an icon. A switch says whether it `is_on`.
pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, label: &str, is_on: Option<bool>) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding, Vec2::ZERO);
    let is_lit = is_on == Some(true);
    let button = Button::new(glyph(icon)).selected(is_lit).frame_when_inactive(is_lit);
    let response = ui.add_sized([28.0, 28.0], button);
    ui.spacing_mut().button_padding = padding;
    response.widget_info(|| match is_on {
        Some(is_on) => WidgetInfo::selected(Role::Button, ui.is_enabled(), is_on, label),
        None => WidgetInfo::labeled(Role::Button, ui.is_enabled(), label),
    });
    response
}

/// A card that floats over the roll.
pub(crate) fn card(ui: &Ui, edge: Color32) -> Frame {
    let darkness = if ui.visuals().dark_mode { 110 } else { 36 };
    let shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(darkness) };
    let frame = Frame::new().fill(Palette::of(ui).panel).stroke(Stroke::new(1.0, edge)).shadow(shadow);
    frame.corner_radius(8).inner_margin(Margin::symmetric(14, 10))
}

pub(crate) fn bar(ui: &Ui, vertical_margin: i8) -> Frame {
    Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(14, vertical_margin))
}

/// A row as wide as `ui`, whose widgets are centred in its `height`.
pub(crate) fn row_from_left(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), height);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), contents);
}

pub(crate) fn row_from_right(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), height);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents);
}

/// A sheet in front of the whole window. Returns whether it should close.
pub(crate) fn sheet(ui: &Ui, title: &str, width: f32, body: impl FnOnce(&mut Ui)) -> bool {
    let frame = card(ui, Palette::of(ui).line).inner_margin(20);
    let shown = Modal::new(Id::unique(title)).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width);
        let heading = ui.horizontal(|ui| {
            ui.heading(title);
            let close = |ui: &mut Ui| icon_button(ui, Icon::X, "Close", None).clicked();
            ui.with_layout(Layout::right_to_left(Align::Center), close).inner
        });
        body(ui);
        heading.inner
    });
    shown.inner || shown.should_close()
}

/// A status light.
pub(crate) fn dot(ui: &mut Ui, colour: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(DOT_WIDTH), Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.0, colour);
    response
}

/// A drop-down list, which a screen reader calls `name`. Returns the option picked, if it is not `now`.
pub(crate) fn menu<T: Clone + PartialEq>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    shown: impl Into<RichText>,
    now: T,
    options: impl Iterator<Item = (T, String)>,
) -> Option<T> {
    let mut picked = now.clone();
    ui.allocate_ui([width, ui.spacing().interact_size.y].into(), |ui| {
        let list = ComboBox::from_id_salt(name).width(width).truncate().selected_text(shown.into());
        let list = list.show_ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (option, name) in options {
                ui.selectable_value(&mut picked, option, name);
            }
        });
        if ui.data_mut(|data| data.remove_temp::<()>(Id::unique(name))).is_some() {
            list.response.request_focus();
        }
        named(list.response, name);
    });
    (picked != now).then_some(picked)
}

/// Gives the keyboard to the list called `name`, when that is next shown.
pub(crate) fn focus_menu(ui: &Ui, name: &str) {
    ui.data_mut(|data| data.insert_temp(Id::unique(name), ()));
}

/// Gives a screen reader the name of a field that shows only its value.
pub(crate) fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// A user's name for something, on one line and short enough for a button.
pub(crate) fn shortened(name: &str, most_letters: usize) -> String {
    let mut letters = name.chars().filter(|letter| !letter.is_control());
    let start: String = letters.by_ref().take(most_letters).collect();
    if letters.next().is_some() { start + "…" } else { start }
}
