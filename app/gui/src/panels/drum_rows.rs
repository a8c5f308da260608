//! The headers of a step grid: each row's name and its channel in FL Studio, and adding a row.

use eframe::egui::{
    Align, Align2, Atom, Button, FontId, Key, Layout, Popup, PopupCloseBehavior, Rect, Response, RichText,
    TextEdit, Ui, UiBuilder, Vec2, vec2,
};
use humroll_fl::{Project, channel_of_row};
use humroll_score::{DrumRouting, DrumRow};
use humroll_sketch::{Lane, RowChange, RowChannel};
use lucide_icons::Icon;

use crate::{
    app::App,
    roll::Headers,
    theme::{Palette, ROW_HEIGHT},
    widgets::{self, named, shortened},
};

const NAME_WIDTH: f32 = 96.0;
const CHANNEL_WIDTH: f32 = 104.0;
const MARGIN: f32 = 4.0;
const POPUP_WIDTH: f32 = 190.0;
const SUGGESTED_ROWS: [&str; 5] = ["Clap", "Rim", "Shaker", "Tom", "Crash"];

/// FL's project, if each row goes to a channel of its own and there is room to say which.
fn project_of_rows(app: &App) -> Option<&Project> {
    let are_apart = app.drums()?.routing == DrumRouting::Rows;
    app.view.project().filter(|_| are_apart && app.full_size.is_none())
}

pub(crate) fn headers_width(app: &App) -> f32 {
    NAME_WIDTH + 2.0 * MARGIN + if project_of_rows(app).is_some() { CHANNEL_WIDTH + MARGIN } else { 0.0 }
}

pub(crate) fn headers(ui: &mut Ui, app: &mut App, lane: &Lane, headers: &Headers) {
    let Some(drums) = &lane.drums else { return };
    let project = project_of_rows(app).cloned();
    if let Some((_, first)) = headers.rows.first().filter(|_| project.is_some()) {
        let corner = first.right_top() - vec2(CHANNEL_WIDTH - MARGIN, 0.0);
        let font = FontId::proportional(11.5);
        ui.painter().text(corner, Align2::LEFT_BOTTOM, "Channel in FL", font, Palette::of(ui).muted);
    }
    for &(note, place) in &headers.rows {
        let ui = &mut child(ui, note.get().into(), place);
        let Some(row) = drums.row(note) else {
            ui.colored_label(Palette::of(ui).proposed, DrumRow::of_note(note).name);
            continue;
        };
        name(ui, app, row);
        project.iter().for_each(|project| channel(ui, app, lane, row, project));
    }
    if drums.rows.len() < DrumRow::MOST && headers.below.height() >= ROW_HEIGHT {
        let place = headers.below.with_max_y(headers.below.top() + ROW_HEIGHT + 2.0 * MARGIN);
        add(&mut child(ui, -1, place), app, &drums.rows);
    }
}

fn child(ui: &mut Ui, id: i32, place: Rect) -> Ui {
    let builder = UiBuilder::new().id_salt(("header", id)).max_rect(place.shrink2(vec2(MARGIN, 0.0)));
    let mut ui = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
    ui.spacing_mut().item_spacing = Vec2::splat(MARGIN);
    ui.spacing_mut().button_padding = vec2(6.0, 0.0);
    ui.spacing_mut().interact_size.y = ROW_HEIGHT.min(place.height() - 1.0);
    ui
}

fn header_button(ui: &mut Ui, text: RichText, label: &str) -> Response {
    let size = vec2(NAME_WIDTH, ui.spacing().interact_size.y);
    let button =
        Button::new((text.size(13.0), Atom::grow())).frame_when_inactive(false).truncate().min_size(size);
    named(ui.allocate_ui(size, |ui| ui.add(button)).inner, label)
}

fn name(ui: &mut Ui, app: &mut App, row: &DrumRow) {
    let button = header_button(ui, RichText::new(&row.name), &format!("Row {}", row.name));
    let button = button.on_hover_text("Hear, rename or remove this row");
    if button.clicked() {
        app.sound_hit(row.note);
    }
    let popup =
        Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| {
        if let Some(name) = name_field(ui, "Row name", &row.name, false).filter(|name| *name != row.name) {
            app.change_rows(RowChange::Rename { note: row.note, name });
        }
        let remove =
            Button::new((widgets::glyph(Icon::Trash2), "Remove row")).min_size(vec2(POPUP_WIDTH, 0.0));
        let remove = named(ui.add_enabled(row.drum().is_none(), remove), "Remove row")
            .on_hover_text("Its beatboxed hits go back to the other rows. Undo brings it back")
            .on_disabled_hover_text("Every drum lane has this row");
        if remove.clicked() {
            app.change_rows(RowChange::Remove { note: row.note });
            ui.close();
        }
    });
}

/// Returns what was typed, when the field is left. Enter also closes its popup, and Escape drops it.
fn name_field(ui: &mut Ui, label: &str, now: &str, takes_focus: bool) -> Option<String> {
    let typing = ui.scope_id().with(label);
    let mut name: String = ui.data(|data| data.get_temp(typing)).unwrap_or_else(|| now.to_owned());
    let field =
        TextEdit::singleline(&mut name).hint_text("A name, then Enter").desired_width(POPUP_WIDTH - 8.0);
    let field = named(ui.add(field.char_limit(widgets::LONGEST_NAME)), label);
    // A popup is first laid out unseen, and then nothing in it can have the keyboard.
    let wanted = typing.with("focus");
    if takes_focus {
        ui.data_mut(|data| data.insert_temp(wanted, ()));
    } else if ui.data_mut(|data| data.remove_temp::<()>(wanted)).is_some() {
        field.request_focus();
    }
    let [is_entered, is_dropped] =
        [Key::Enter, Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(typing, name.clone()));
    } else {
        ui.data_mut(|data| data.remove::<String>(typing));
    }
    if field.lost_focus() && is_entered {
        ui.close();
    }
    Some(name).filter(|name| field.lost_focus() && !is_dropped && !name.trim().is_empty())
}

fn add(ui: &mut Ui, app: &mut App, rows: &[DrumRow]) {
    let text = RichText::new(format!("{} Add a row", char::from(Icon::Plus))).weak();
    let button =
        header_button(ui, text, "Add a row").on_hover_text("For a sound of your own, such as a clap");
    let popup =
        Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| {
        let mut name = name_field(ui, "New row's name", "", button.clicked());
        for free in SUGGESTED_ROWS.into_iter().filter(|name| !rows.iter().any(|row| row.is_named(name))) {
            if ui.add(Button::new(free).frame_when_inactive(false).min_size(vec2(POPUP_WIDTH, 0.0))).clicked()
            {
                name = Some(free.to_owned());
                ui.close();
            }
        }
        name.into_iter().for_each(|name| app.change_rows(RowChange::Add { name }));
    });
}

/// The channel that the row's hits will go to. A row that has hits and no channel stands out.
fn channel(ui: &mut Ui, app: &mut App, lane: &Lane, row: &DrumRow, project: &Project) {
    let palette = Palette::of(ui);
    let has_hits = lane.unmuted().any(|hit| hit.note.midi == row.note);
    let (shown, colour) = match channel_of_row(row, &project.channels) {
        Some(channel) => (channel.name.as_str(), if has_hits { palette.text } else { palette.muted }),
        None if has_hits => ("Choose…", palette.alert),
        None => ("None", palette.muted),
    };
    let unchosen = DrumRow { channel: None, ..row.clone() };
    let guess = channel_of_row(&unchosen, &project.channels).map_or("none fits", |channel| &channel.name);
    let channels = project.channels.iter().map(|channel| (Some(channel.index), channel.name.clone()));
    let options = [(None, format!("Automatic: {}", shortened(guess, 24)))].into_iter().chain(channels);
    let shown = RichText::new(shown).size(12.5).color(colour);
    let label = format!("Channel of {}", row.name);
    if let Some(channel) = widgets::menu(ui, &label, CHANNEL_WIDTH, shown, row.channel, options) {
        app.change_rows(RowChange::Channels(vec![RowChannel { note: row.note, channel }]));
    }
}
