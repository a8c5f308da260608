//! The sheet of keys and gestures.

use eframe::egui::{Align, Layout, RichText, ScrollArea, Ui};

use crate::{app::App, commands::MENUS, roll::GESTURES, theme::Palette};

const COLUMNS: usize = 3;

pub(super) fn shortcuts(ui: &mut Ui, _: &mut App) {
    let mouse = ("Mouse", Vec::from_iter(GESTURES.iter().map(|&(what, how)| (what, how.to_owned()))));
    let keyed = MENUS.iter().map(|&(title, groups)| {
        (
            title,
            groups.iter().copied().flatten().filter_map(|it| Some((it.label, it.shortcut(ui)?))).collect(),
        )
    });
    let sections: Vec<(&str, Vec<(&str, String)>)> = [mouse].into_iter().chain(keyed).collect();
    let height = ui.content_rect().height() - 130.0;
    ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing = [28.0, 0.0].into();
        ui.spacing_mut().interact_size.y = 16.0;
        ui.columns(COLUMNS, |columns| {
            for (title, rows) in sections {
                let by_height =
                    |a: &&mut Ui, b: &&mut Ui| a.min_rect().height().total_cmp(&b.min_rect().height());
                let ui = columns.iter_mut().min_by(by_height).expect("there are columns");
                ui.label(RichText::new(title).color(Palette::of(ui).accent_ink));
                for (what, how) in rows {
                    ui.horizontal(|ui| {
                        ui.label(RichText::new(what).small());
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                            ui.label(RichText::new(how).small().weak())
                        });
                    });
                }
                ui.add_space(10.0);
            }
        });
    });
}
