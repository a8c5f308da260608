//! Colours, type and the few widgets that have a look of their own.

use eframe::egui::{
    Button, Color32, Context, CornerRadius, FontId, Frame, IconData, Margin, Response, RichText, Sense,
    Shadow, Stroke, TextStyle, Theme, Ui, Vec2, vec2,
};

pub(crate) const CANVAS: Color32 = Color32::from_rgb(0x11, 0x13, 0x18);
pub(crate) const PANEL: Color32 = Color32::from_rgb(0x19, 0x1c, 0x23);
pub(crate) const RAISED: Color32 = Color32::from_rgb(0x27, 0x2b, 0x35);
pub(crate) const LINE: Color32 = Color32::from_rgb(0x33, 0x38, 0x45);
pub(crate) const TEXT: Color32 = Color32::from_rgb(0xec, 0xee, 0xf3);
pub(crate) const MUTED: Color32 = Color32::from_rgb(0xa0, 0xa7, 0xb6);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(0xff, 0xb0, 0x3b);
pub(crate) const ON_ACCENT: Color32 = Color32::from_rgb(0x1d, 0x13, 0x02);
pub(crate) const ALERT: Color32 = Color32::from_rgb(0xf4, 0x53, 0x5c);
pub(crate) const GOOD: Color32 = Color32::from_rgb(0x56, 0xd3, 0x94);
pub(crate) const CURVE: Color32 = Color32::from_rgb(0x86, 0xcf, 0xff);
pub(crate) const PROPOSED: Color32 = Color32::from_rgb(0xb9, 0x9c, 0xff);
pub(crate) const WAVEFORM: Color32 = Color32::from_rgba_premultiplied(0x0e, 0x15, 0x1f, 0x20);
pub(crate) const ROW_IN_KEY: Color32 = Color32::from_rgb(0x1a, 0x1d, 0x25);
pub(crate) const ROW_ROOT: Color32 = Color32::from_rgb(0x22, 0x26, 0x30);

pub(crate) fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        for (role, size) in [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 12.0)] {
            style.text_styles.insert(role, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(24.0));
        style.spacing.item_spacing = vec2(8.0, 8.0);
        style.spacing.button_padding = vec2(10.0, 4.0);
        style.spacing.interact_size.y = 26.0;
        style.spacing.combo_height = 420.0;
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.extreme_bg_color = CANVAS;
        visuals.weak_text_color = Some(MUTED);
        visuals.selection.bg_fill = PANEL.lerp_to_gamma(ACCENT, 0.3);
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, RAISED);
        widgets.noninteractive.fg_stroke.color = TEXT;
        for (state, fill) in [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, LINE),
            (&mut widgets.active, LINE),
            (&mut widgets.open, LINE),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            state.corner_radius = CornerRadius::same(6);
        }
    });
}

/// The button for the main thing to do next.
pub(crate) fn primary(text: impl Into<String>) -> Button<'static> {
    Button::new(RichText::new(text).color(ON_ACCENT).size(15.0)).fill(ACCENT).min_size(vec2(96.0, 34.0))
}

/// A card that floats over the roll.
pub(crate) fn card(edge: Color32) -> Frame {
    let shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(110) };
    let frame = Frame::new().fill(PANEL).stroke(Stroke::new(1.0, edge)).shadow(shadow);
    frame.corner_radius(8).inner_margin(Margin::symmetric(14, 10))
}

pub(crate) fn bar(vertical_margin: i8) -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(16, vertical_margin))
}

/// A status light.
pub(crate) fn dot(ui: &mut Ui, colour: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(10.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 4.0, colour);
    response
}

/// Three notes on a dark tile.
pub(crate) fn icon() -> IconData {
    const SIDE: u32 = 64;
    let notes = [(8..26, 38..48), (24..40, 16..26), (38..56, 27..37)];
    let pixel = |index: u32| {
        let on_note =
            notes.iter().any(|(xs, ys)| xs.contains(&(index % SIDE)) && ys.contains(&(index / SIDE)));
        if on_note { ACCENT } else { PANEL }.to_array()
    };
    IconData { rgba: (0..SIDE * SIDE).flat_map(pixel).collect(), width: SIDE, height: SIDE }
}
