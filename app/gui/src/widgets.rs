//! The few widgets that have a look of their own.

use eframe::egui::{
    Align, Align2, Button, Color32, ComboBox, FontId, Frame, Id, Label, Layout, Margin, Modal, Panel, Rect,
    Response, RichText, Role, Sense, Shadow, Stroke, TextStyle, TextWrapMode, Ui, UiBuilder, Vec2,
    WidgetInfo, WidgetText, style::WidgetVisuals, vec2,
};
use lucide_icons::Icon;

use crate::theme::Palette;

pub(crate) const PRIMARY_HEIGHT: f32 = 34.0;
/// Of what is in the left column.
pub(crate) const SIDE_WIDTH: f32 = 252.0;
/// Two lines of a message fit, so that the roll keeps its size as messages come and go.
pub(crate) const MESSAGE_HEIGHT: f32 = 30.0;
/// Above and below a message of several lines.
const MESSAGE_PADDING: f32 = 5.0;
/// With the gap after it.
const MESSAGE_SIGN_WIDTH: f32 = 24.0;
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

/// The title of a group of rows.
pub(crate) fn caption(title: &str) -> RichText {
    RichText::new(title.to_uppercase()).size(10.5).weak().extra_letter_spacing(1.0)
}

/// A sunken readout.
pub(crate) fn display(ui: &mut Ui, width: f32, text: RichText) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 30.0), Sense::hover());
    ui.painter().rect_filled(rect, 5.0, Palette::of(ui).canvas);
    let text = WidgetText::from(text).into_galley(ui, None, f32::INFINITY, TextStyle::Body);
    ui.painter().galley(rect.center() - text.size() / 2.0, text, Palette::of(ui).text);
    response
}

/// One of a row of tabs, which a screen reader calls `label`. A marked one has a dot.
pub(crate) fn tab(
    ui: &mut Ui,
    title: &str,
    label: &str,
    width: f32,
    is_shown: bool,
    is_marked: bool,
) -> Response {
    let palette = Palette::of(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(width, 28.0), Sense::click());
    let is_lit = is_shown || response.hovered() || response.has_focus();
    let colour = if is_lit { palette.text } else { palette.muted };
    let text =
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, title, FontId::proportional(13.5), colour);
    if is_marked {
        ui.painter().circle_filled(text.right_top() + vec2(4.0, 2.0), 2.5, palette.accent);
    }
    let (thickness, colour) = if is_shown { (2.0, palette.accent) } else { (1.0, palette.line) };
    ui.painter().rect_filled(rect.with_min_y(rect.bottom() - thickness), 0.0, colour);
    response.widget_info(|| WidgetInfo::selected(Role::Tab, ui.is_enabled(), is_shown, label));
    response
}

/// A line of words after a sign, with `buttons` from the right. Returns the sign.
pub(crate) fn message(
    ui: &mut Ui,
    icon: Icon,
    colour: Color32,
    text: &str,
    buttons: impl FnOnce(&mut Ui),
) -> Response {
    let row = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), MESSAGE_HEIGHT));
    let text_width = {
        let ui =
            &mut ui.new_child(UiBuilder::new().max_rect(row).layout(Layout::right_to_left(Align::Center)));
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.y = 2.0;
        ui.spacing_mut().interact_size.y = 24.0;
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Palette::of(ui).panel.lerp_to_gamma(colour, 0.28);
        buttons(ui);
        ui.available_width() - 4.0
    };
    let text = WidgetText::from(RichText::new(text).size(13.0));
    let text =
        text.into_galley(ui, Some(TextWrapMode::Wrap), text_width - MESSAGE_SIGN_WIDTH, TextStyle::Body);
    let height = MESSAGE_HEIGHT.max(text.size().y + 2.0 * MESSAGE_PADDING);
    let words =
        ui.allocate_ui_with_layout(vec2(text_width, height), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_height(height);
            let sign = ui.label(glyph(icon).color(colour));
            ui.add(Label::new(text).selectable(true));
            sign
        });
    words.inner
}

/// A [`message`] across the top of the roll, which moves down for it.
pub(crate) fn banner(
    ui: &mut Ui,
    id: &str,
    icon: Icon,
    colour: Color32,
    text: &str,
    buttons: impl FnOnce(&mut Ui),
) {
    let frame = bar(ui, 3).fill(Palette::of(ui).tinted(colour));
    Panel::top(id).frame(frame).show(ui, |ui| message(ui, icon, colour, text, buttons));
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
        let list =
            ComboBox::from_id_salt(name).width(width).truncate().icon(chevron).selected_text(shown.into());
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

fn chevron(ui: &Ui, rect: Rect, _: &WidgetVisuals, _: bool) {
    let points = [vec2(-4.0, -2.0), vec2(0.0, 2.0), vec2(4.0, -2.0)].map(|offset| rect.center() + offset);
    ui.painter().line(points.to_vec(), Stroke::new(1.4, Palette::of(ui).muted));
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
