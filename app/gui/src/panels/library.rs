//! The sheet that lists the producer's sketches.

use eframe::egui::{
    Align, Align2, Button, Id, Key, Label, Layout, Popup, Rect, Response, RichText, Role, ScrollArea, Sense,
    TextEdit, Ui, UiBuilder, Vec2, WidgetInfo, lerp,
    text::{CCursor, CCursorRange},
    vec2,
};
use humroll_session::ideas::{self, Idea, Preview};
use lucide_icons::Icon;

use crate::{
    app::App,
    audition::Auditioned,
    dates::Moment,
    library::details,
    theme::{Palette, ROW_HEIGHT},
    widgets::{self, icon_button, named, shortened},
};

const IDEA_HEIGHT: f32 = 54.0;
const PICTURE_SIZE: Vec2 = vec2(168.0, 44.0);
const NOTE_HEIGHT: f32 = 2.5;
const DATE_WIDTH: f32 = 116.0;
/// Of the window's height: the sheet's title, the search, the last line and the margins.
const AROUND_LIST: f32 = 210.0;

pub(super) fn library(ui: &mut Ui, app: &mut App) {
    search(ui, app);
    let height = (ui.content_rect().height() - AROUND_LIST).max(IDEA_HEIGHT);
    let count = app.library.found().len();
    let list = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        list.show_rows(ui, IDEA_HEIGHT, count, |ui, rows| {
            let shown =
                Vec::from_iter(app.library.found().into_iter().take(rows.end).skip(rows.start).cloned());
            app.library.in_view = shown.iter().map(|idea| idea.folder.clone()).collect();
            shown.iter().for_each(|idea| row(ui, app, idea));
        });
    });
    let palette = Palette::of(ui);
    let (text, colour) = match (&app.library.outcome, app.library.ideas().len()) {
        (Some(Ok(done)), _) => (done.clone(), palette.good),
        (Some(Err(cause)), _) => (cause.clone(), palette.alert),
        (None, 0) => {
            ("Nothing here yet. Whatever you hum is saved here by itself.".to_owned(), palette.muted)
        }
        (None, _) if count == 0 => ("No sketch matches. Try fewer words.".to_owned(), palette.muted),
        (None, 1) => ("1 sketch".to_owned(), palette.muted),
        (None, all) if count == all => (format!("{all} sketches"), palette.muted),
        (None, all) => (format!("{count} of {all} sketches"), palette.muted),
    };
    ui.label(RichText::new(text).size(13.0).color(colour));
}

fn search(ui: &mut Ui, app: &mut App) {
    widgets::row_from_right(ui, ROW_HEIGHT, |ui| {
        let library = &mut app.library;
        let starred = Button::new((widgets::glyph(Icon::Star), "Starred")).selected(library.only_starred);
        library.only_starred ^=
            named(ui.add(starred), "Starred").on_hover_text("Show only starred sketches").clicked();
        let field =
            TextEdit::singleline(&mut library.search).hint_text("Search by name, lane, key, tempo or day");
        let field = named(
            ui.add_sized([ui.available_width(), ROW_HEIGHT], field.align(Align2::LEFT_CENTER)),
            "Search",
        );
        if std::mem::take(&mut library.focuses_search) {
            field.request_focus();
        }
        if field.changed() {
            library.outcome = None;
        }
    });
}

/// A click anywhere but on its buttons opens the sketch.
fn row(ui: &mut Ui, app: &mut App, idea: &Idea) {
    let palette = Palette::of(ui);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), IDEA_HEIGHT));
    let whole = ui.interact(rect, Id::unique(&idea.folder), Sense::click());
    whole.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Open {}", idea.name)));
    if app.view.folder.as_ref() == Some(&idea.folder) {
        ui.painter().rect_filled(rect, 6.0, palette.tinted(palette.accent));
    } else if whole.contains_pointer() || whole.has_focus() {
        ui.painter().rect_filled(rect, 6.0, palette.raised);
    }
    let inside = UiBuilder::new().id_salt(&idea.folder).max_rect(rect.shrink2(vec2(6.0, 0.0)));
    let ui = &mut ui.new_child(inside.layout(Layout::left_to_right(Align::Center)));
    play_button(ui, app, idea);
    picture(ui, idea);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let more = icon_button(ui, Icon::Ellipsis, &format!("More for {}", idea.name), None);
        Popup::menu(&more).show(|ui| menu(ui, app, idea));
        Popup::context_menu(&whole).show(|ui| menu(ui, app, idea));
        if icon_button(ui, Icon::Star, &format!("Star {}", idea.name), Some(idea.starred)).clicked() {
            app.star_idea(idea);
        }
        let date = RichText::new(Moment::at(idea.changed).said(Moment::now())).small().weak();
        ui.add_sized([DATE_WIDTH, ROW_HEIGHT], Label::new(date));
        let words = ui.available_rect_before_wrap().shrink2(vec2(4.0, 8.0));
        name_and_details(
            &mut ui.new_child(UiBuilder::new().max_rect(words).layout(Layout::top_down(Align::Min))),
            app,
            idea,
        );
    });
    if whole.clicked() {
        app.sheets.open = None;
        app.open(vec![idea.folder.clone()]);
    }
}

fn play_button(ui: &mut Ui, app: &mut App, idea: &Idea) {
    let what = Auditioned::Idea(idea.folder.clone());
    let is_heard = app.is_auditioning(&what);
    let icon = if is_heard { Icon::Square } else { Icon::Play };
    let button = |ui: &mut Ui| icon_button(ui, icon, &format!("Play {}", idea.name), Some(is_heard));
    if ui
        .add_enabled_ui(idea.fault.is_none(), button)
        .inner
        .on_hover_text("Hear it without opening it")
        .clicked()
    {
        app.toggle_audition(what);
    }
}

fn picture(ui: &mut Ui, idea: &Idea) {
    let palette = Palette::of(ui);
    let (rect, response) = ui.allocate_exact_size(PICTURE_SIZE, Sense::hover());
    ui.painter().rect_filled(rect, 4.0, palette.canvas);
    let notes = idea.preview.as_ref().map(Preview::picture).unwrap_or_default();
    let area = rect.shrink(5.0);
    for note in &notes {
        let [left, right] = [note.left, note.right].map(|share| lerp(area.x_range(), share));
        let middle = lerp(area.bottom()..=area.top(), note.height);
        let rows = middle - NOTE_HEIGHT / 2.0..=middle + NOTE_HEIGHT / 2.0;
        // A gap keeps repeated notes apart.
        let block = Rect::from_x_y_ranges(left..=(right - 0.7).max(left + 1.0), rows);
        ui.painter().rect_filled(block, 0.0, palette.shade(note.colour));
    }
    let label = || format!("Picture of {}, notes: {}", idea.name, notes.len());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, label()));
}

fn name_and_details(ui: &mut Ui, app: &mut App, idea: &Idea) {
    ui.spacing_mut().item_spacing.y = 3.0;
    match app.library.renaming.as_mut().filter(|(folder, _)| *folder == idea.folder) {
        Some((_, name)) => {
            let field = TextEdit::singleline(name).char_limit(ideas::Label::LONGEST_NAME);
            let field = named(ui.add(field), "New name");
            // Only now, since the click that has chosen Rename would take the keyboard away again.
            if !field.has_focus() && !field.lost_focus() {
                field.request_focus();
                select_all(ui, field.id, name);
            }
            if let Some((folder, name)) = app.library.renaming.take_if(|_| field.lost_focus())
                && is_confirmed(&field)
            {
                app.rename_idea(Some(folder), name);
            }
        }
        None => _ = ui.add(Label::new(RichText::new(&idea.name).size(15.0)).truncate()),
    }
    let colour = if idea.fault.is_some() { Palette::of(ui).alert } else { Palette::of(ui).muted };
    ui.add(Label::new(RichText::new(details(idea)).small().color(colour)).truncate());
}

/// Has typing replace the `text` of a field.
pub(super) fn select_all(ui: &Ui, field: Id, text: &str) {
    let mut state = TextEdit::load_state(ui, field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui, field);
}

/// Whether a field that has lost the keyboard is to keep what was typed.
pub(super) fn is_confirmed(field: &Response) -> bool {
    !field.ctx.input(|input| input.key_pressed(Key::Escape))
}

fn menu(ui: &mut Ui, app: &mut App, idea: &Idea) {
    ui.set_min_width(220.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    let item = |ui: &mut Ui, icon: Icon, text: &str| {
        named(ui.add(Button::new((widgets::glyph(icon).size(14.0), text))), text).clicked()
    };
    let folder = idea.folder.clone();
    if item(ui, Icon::Pencil, "Rename") {
        app.library.renaming = Some((folder, idea.name.clone()));
    } else if item(ui, Icon::CopyPlus, "Duplicate") {
        app.duplicate_idea(folder);
    } else if item(ui, Icon::FolderOutput, "Save a copy…") {
        app.offer_to_save_copy(folder);
    } else if item(ui, Icon::Trash2, "Move to the trash") {
        app.delete_idea(folder);
    }
    let lanes = idea.preview.as_ref().map_or(&[][..], |preview| &preview.lanes);
    if !lanes.is_empty() {
        ui.separator();
        ui.label(RichText::new("Copy a lane into the open sketch").small().weak());
        ScrollArea::vertical().max_height(8.0 * ROW_HEIGHT).show(ui, |ui| {
            for lane in lanes {
                if item(ui, Icon::Import, &format!("Copy {}", shortened(&lane.name, 28))) {
                    app.copy_lane(idea.folder.clone(), lane.id.clone());
                }
            }
        });
    }
}

/// The latest sketches by name, for a page or a menu.
pub(super) fn recent(ui: &mut Ui, app: &mut App, most: usize) {
    ui.spacing_mut().item_spacing.y = 4.0;
    for Idea { name, folder, changed, .. } in Vec::from_iter(app.library.ideas().take(most).cloned()) {
        // Sketches of one morning have one name until they are given their own.
        let date = RichText::new(Moment::at(changed).said(Moment::now())).small().weak();
        if ui.add(Button::new((shortened(&name, 48), date)).gap(10.0).frame_when_inactive(false)).clicked() {
            app.open(vec![folder]);
        }
    }
}
