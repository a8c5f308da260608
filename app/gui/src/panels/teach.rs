//! The sheet on which the producer teaches their sounds.

use eframe::egui::{Align, Label, Layout, RichText, Role, Sense, Stroke, TextEdit, Ui, Vec2, WidgetInfo};
use humroll_score::DrumRow;
use humroll_session::MicrophoneState;
use lucide_icons::Icon;

use crate::{
    app::App,
    dialogs::{self, Answer},
    drums::counted_hits,
    tasks::Kind,
    teaching::HITS_WANTED,
    theme::{Palette, ROW_HEIGHT},
    widgets::{self, named, shortened},
};

const NAME_WIDTH: f32 = 130.0;
const DOT_SIZE: f32 = 18.0;
/// Of the words above the rows, which would otherwise move them as they change.
const PROMPT_HEIGHT: f32 = 58.0;

pub(super) fn teach(ui: &mut Ui, app: &mut App) {
    let rows = app.teachable_rows();
    let palette = Palette::of(ui);
    ui.spacing_mut().item_spacing.y = 4.0;
    ui.vertical(|ui| {
        ui.set_min_height(PROMPT_HEIGHT);
        prompt(ui, app);
    });
    for name in &rows {
        widgets::row_from_left(ui, 28.0, |ui| row(ui, app, name));
    }
    ui.add_space(4.0);
    let teaching = &app.sheets.teaching;
    teaching.success.iter().for_each(|success| _ = ui.colored_label(palette.good, success));
    teaching.troubles.iter().for_each(|trouble| _ = ui.colored_label(palette.alert, trouble));
    if let MicrophoneState::Open(status) = &app.listening.microphone
        && let Some(advice) = status.advice.filter(|_| teaching.prompts.is_some())
    {
        ui.colored_label(palette.accent_ink, advice);
    }
    ui.separator();
    widgets::row_from_right(ui, widgets::PRIMARY_HEIGHT, |ui| {
        if app.sheets.teaching.prompts.is_some() {
            recording_buttons(ui, app)
        } else {
            buttons(ui, app, rows)
        }
    });
}

fn prompt(ui: &mut Ui, app: &App) {
    let palette = Palette::of(ui);
    match app.sheets.teaching.prompts.as_ref().and_then(|prompts| prompts.current()) {
        Some(row) => {
            let words = format!("{}, five times", shortened(row, 24));
            ui.label(RichText::new(words).size(26.0).color(palette.accent_ink));
            ui.label(RichText::new("Leave a gap after each. Then wait for the next drum.").weak());
        }
        None => {
            let words = "Make each sound five times, as you would in a beat, when its name lights up. \
                         It takes about five seconds a drum. Nothing changes until the last is done.";
            ui.label(RichText::new(words).weak());
        }
    }
}

fn row(ui: &mut Ui, app: &mut App, name: &str) {
    let palette = Palette::of(ui);
    let teaching = &app.sheets.teaching;
    let prompts = teaching.prompts.as_ref();
    let is_current = prompts.is_some_and(|prompts| prompts.current() == Some(name));
    let counted = prompts.and_then(|prompts| prompts.hit_count(name));
    let learned = teaching.learned.get(name).copied();
    let kit = app.kits.iter().find(|kit| kit.name == teaching.kit.trim());
    // A kit knows the four standard drums by their usual names, whatever this lane calls them.
    let standard =
        app.drums().and_then(|drums| DrumRow::named(&drums.rows, name)).filter(|row| row.drum().is_some());
    let name_in_kit = standard.map_or_else(|| name.to_owned(), |row| DrumRow::of_note(row.note).name);
    let was_taught = kit.is_some_and(|kit| kit.taught.contains(&name_in_kit));
    let (state, colour) = match (counted, learned) {
        _ if is_current => ("Listening…".to_owned(), palette.accent_ink),
        (Some(0), _) => ("Left as it was".to_owned(), palette.muted),
        (Some(count), _) => (counted_hits(count), palette.text),
        (None, Some(count)) => (format!("Learned from {}", counted_hits(count)), palette.good),
        (None, None) if was_taught => ("Taught earlier".to_owned(), palette.muted),
        (None, None) => ("Not taught".to_owned(), palette.muted),
    };
    let is_idle = prompts.is_none() && !app.tasks.is_running(Kind::Teach);

    let text =
        RichText::new(name).size(15.0).color(if is_current { palette.accent_ink } else { palette.text });
    let label =
        ui.allocate_ui([NAME_WIDTH, ROW_HEIGHT].into(), |ui| ui.add(Label::new(text).truncate())).inner;
    ui.add_space((NAME_WIDTH - label.rect.width()).max(0.0));
    dots(ui, counted.or(learned).unwrap_or(0), is_current);
    let words = ui.label(RichText::new(&state).color(colour));
    words.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name}: {state}")));
    if is_idle {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| row_buttons(ui, app, name));
    }
}

fn dots(ui: &mut Ui, count: usize, is_current: bool) {
    let palette = Palette::of(ui);
    let (rect, _) = ui.allocate_exact_size([DOT_SIZE * HITS_WANTED as f32, DOT_SIZE].into(), Sense::hover());
    let colour = if is_current { palette.accent } else { palette.good };
    for place in 0..HITS_WANTED {
        let centre = rect.left_center() + Vec2::X * DOT_SIZE * (place as f32 + 0.5);
        let edge = Stroke::new(1.0, if is_current { palette.accent_ink } else { palette.line });
        ui.painter().circle(centre, 6.0, if place < count { colour } else { palette.canvas }, edge);
    }
}

fn row_buttons(ui: &mut Ui, app: &mut App, name: &str) {
    ui.spacing_mut().item_spacing.x = 2.0;
    let file = widgets::icon_button(ui, Icon::FolderOpen, &format!("Teach {name} from a file"), None);
    if file.on_hover_text("Teach it from a recording of this sound alone").clicked() {
        let name = name.to_owned();
        app.tasks.show_dialog(dialogs::examples_to_open, move |app, answer| match answer {
            Answer::Chosen(paths) => app.teach_from_files(&name, paths),
            Answer::NoDialog => app.sheets.teaching.troubles = vec![dialogs::MISSING.to_owned()],
            Answer::Cancelled => {}
        });
    }
    let alone = widgets::icon_button(ui, Icon::Mic, &format!("Teach {name} alone"), None);
    if alone.on_hover_text("Record only this sound, in place of what it was taught").clicked() {
        app.start_teaching(vec![name.to_owned()]);
    }
}

fn buttons(ui: &mut Ui, app: &mut App, rows: Vec<String>) {
    if app.tasks.is_running(Kind::Teach) {
        ui.disable();
    }
    let start = if app.sheets.teaching.learned.is_empty() {
        ui.add(widgets::primary(ui, "Start"))
    } else {
        if ui.add(widgets::primary(ui, "Done")).clicked() {
            app.sheets.open = None;
        }
        ui.button("Start again")
    };
    if start.clicked() {
        app.start_teaching(rows);
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.label(RichText::new("Kit").weak());
        let field = TextEdit::singleline(&mut app.sheets.teaching.kit).char_limit(widgets::LONGEST_NAME);
        let field = named(ui.add(field.desired_width(170.0)), "Kit name");
        if field.on_hover_text("It is kept for later sketches. A new name makes another kit").changed() {
            app.sheets.teaching.learned.clear();
        }
    });
}

fn recording_buttons(ui: &mut Ui, app: &mut App) {
    if ui.button("Cancel").clicked() {
        app.cancel_teaching();
    }
    let Some(prompts) = &mut app.sheets.teaching.prompts else { return };
    let frames = &app.live_take.frames;
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        if ui.add_enabled_ui(!prompts.is_at_first(), |ui| ui.button("Back")).inner.clicked() {
            prompts.go_back(frames);
        }
        if ui.button("Redo this drum").clicked() {
            prompts.restart(frames);
        }
        if ui.button("Skip this drum").clicked() {
            prompts.skip(frames);
        }
    });
}
