//! Colours and type, for a dark and a light theme, and the window's sizes.

use std::sync::Arc;

use eframe::egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak, IconData,
    Stroke, Style, TextStyle, Theme, Vec2, style::HandleShape, vec2,
};
use humroll_sketch::{Colour, Lane};

pub(crate) const USUAL_SIZE: Vec2 = vec2(1180.0, 720.0);
pub(crate) const SMALLEST_SIZE: Vec2 = vec2(900.0, 560.0);
pub(crate) const COMPACT_SIZE: Vec2 = vec2(480.0, 250.0);
/// Of a field, a list or an ordinary button.
pub(crate) const ROW_HEIGHT: f32 = 26.0;

pub(crate) struct Palette {
    pub(crate) canvas: Color32,
    pub(crate) panel: Color32,
    pub(crate) raised: Color32,
    pub(crate) line: Color32,
    pub(crate) text: Color32,
    pub(crate) muted: Color32,
    pub(crate) accent: Color32,
    /// The accent, where it is text or a thin line.
    pub(crate) accent_ink: Color32,
    pub(crate) on_accent: Color32,
    pub(crate) alert: Color32,
    /// Of the Stop button, under `on_accent`.
    pub(crate) recording: Color32,
    pub(crate) good: Color32,
    pub(crate) curve: Color32,
    pub(crate) proposed: Color32,
    pub(crate) row_in_key: Color32,
    pub(crate) row_root: Color32,
    pub(crate) white_key: Color32,
    pub(crate) black_key: Color32,
    /// The unlit steps of odd and of even beats.
    pub(crate) steps: [Color32; 2],
    /// In the order of [`Colour::ALL`].
    lanes: [Color32; 6],
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const DARK: Palette = Palette {
    canvas: rgb(0x111318),
    panel: rgb(0x191c23),
    raised: rgb(0x272b35),
    line: rgb(0x333845),
    text: rgb(0xeceef3),
    muted: rgb(0xa0a7b6),
    accent: rgb(0xffb03b),
    accent_ink: rgb(0xffb03b),
    on_accent: rgb(0x1d1302),
    alert: rgb(0xf4535c),
    recording: rgb(0xff6670),
    good: rgb(0x56d394),
    curve: rgb(0x86cfff),
    proposed: rgb(0xb99cff),
    row_in_key: rgb(0x1a1d25),
    row_root: rgb(0x222630),
    white_key: rgb(0xaeb4c1),
    black_key: rgb(0x15171d),
    steps: [rgb(0x2f3441), rgb(0x3f2e35)],
    lanes: [rgb(0xffb03b), rgb(0x45d6c4), rgb(0xff8fb3), rgb(0xb4df5a), rgb(0x86a8ff), rgb(0xc3c9d6)],
};

const LIGHT: Palette = Palette {
    canvas: rgb(0xeceef2),
    panel: rgb(0xf7f8fa),
    raised: rgb(0xe2e5eb),
    line: rgb(0xcbd0da),
    text: rgb(0x1a1d25),
    muted: rgb(0x596072),
    accent: rgb(0xffb03b),
    accent_ink: rgb(0x9c5a00),
    on_accent: rgb(0x1d1302),
    alert: rgb(0xd22f3c),
    recording: rgb(0xff6670),
    good: rgb(0x14844d),
    curve: rgb(0x0b6cc4),
    proposed: rgb(0x6f42e0),
    row_in_key: rgb(0xf9fafc),
    row_root: rgb(0xffffff),
    white_key: rgb(0xffffff),
    black_key: rgb(0x454b5a),
    steps: [rgb(0xccd1dc), rgb(0xe0c9cd)],
    lanes: [rgb(0xf29a12), rgb(0x1fb5a3), rgb(0xf06e9b), rgb(0x86b822), rgb(0x6690f5), rgb(0x939bad)],
};

impl Palette {
    pub(crate) fn of(context: &Context) -> &'static Self {
        if context.theme() == Theme::Dark { &DARK } else { &LIGHT }
    }

    pub(crate) fn shade(&self, colour: Colour) -> Color32 {
        self.lanes[colour as usize]
    }

    pub(crate) fn lane(&self, lane: &Lane) -> Color32 {
        self.shade(lane.settings.colour.unwrap_or_default())
    }

    /// The ground of a message in `colour`.
    pub(crate) fn tinted(&self, colour: Color32) -> Color32 {
        self.panel.lerp_to_gamma(colour, 0.12)
    }

    fn apply_to(&self, style: &mut Style) {
        for (role, size) in [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 12.0)] {
            style.text_styles.insert(role, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(24.0));
        style.spacing.item_spacing = vec2(8.0, 8.0);
        style.spacing.button_padding = vec2(10.0, 4.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.spacing.slider_rail_height = 5.0;
        style.spacing.icon_width = 16.0;
        style.spacing.combo_height = 420.0;
        style.spacing.scroll.dormant_handle_opacity = 0.3;
        style.spacing.scroll.floating_allocated_width = 8.0;
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = self.panel;
        visuals.window_fill = self.panel;
        visuals.window_stroke = Stroke::new(1.0, self.line);
        visuals.extreme_bg_color = self.canvas;
        visuals.weak_text_color = Some(self.muted);
        visuals.selection.bg_fill = self.panel.lerp_to_gamma(self.accent, 0.3);
        visuals.selection.stroke = Stroke::new(1.0, self.accent_ink);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = HandleShape::Rect { aspect_ratio: 0.45 };
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.raised);
        widgets.noninteractive.fg_stroke.color = self.text;
        for (state, fill) in [
            (&mut widgets.inactive, self.raised),
            (&mut widgets.hovered, self.line),
            (&mut widgets.active, self.line),
            (&mut widgets.open, self.line),
        ] {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.fg_stroke.color = self.text;
            state.corner_radius = CornerRadius::same(6);
        }
    }
}

pub(crate) fn install(context: &Context) {
    context.style_mut_of(Theme::Dark, |style| DARK.apply_to(style));
    context.style_mut_of(Theme::Light, |style| LIGHT.apply_to(style));
    // The icons are characters for private use, so they can stand in any text.
    let mut fonts = FontDefinitions::default();
    let icons = FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)
        .tweak(FontTweak { y_offset_factor: 0.11, ..FontTweak::default() });
    fonts.font_data.insert("icons".to_owned(), Arc::new(icons));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(1, "icons".to_owned());
    context.set_fonts(fonts);
}

/// Three notes on a dark tile.
pub(crate) fn icon() -> IconData {
    eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")).unwrap_or_default()
}
