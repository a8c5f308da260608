//! Over the roll, the list of a lane's takes; and beside each take, its buttons and its menu.

use eframe::egui::{Button, Key, Popup, PopupCloseBehavior, Response, TextEdit, Ui, Vec2};
use humroll_operations::{TakeChoose, TakeRemove, TakeRename, TakeUse};
use humroll_sketch::Lane;
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::Command,
    theme::ROW_HEIGHT,
    widgets::{self, LONGEST_NAME, named},
};

const LIST_WIDTH: f32 = 116.0;
const MENU_WIDTH: f32 = 200.0;
const BUTTON_SIZE: f32 = 22.0;

/// For a row that runs from the right.
pub(super) fn take_list(ui: &mut Ui, app: &mut App, lane: &Lane) {
    app.icon_button(ui, Command::TakeLanes);
    let options = lane.takes.iter().enumerate().map(|(index, take)| (Some(index), take.name.clone()));
    let used_count = lane.takes.iter().filter(|take| !take.used.is_empty()).count();
    let now = Some(lane.take_index).filter(|_| !lane.is_comped());
    let shown = now.map_or_else(|| format!("{used_count} takes"), |index| lane.takes[index].name.clone());
    if let Some(take) = widgets::menu(ui, "Take", LIST_WIDTH, shown, now, options).flatten() {
        app.tasks.post(TakeChoose { lane: Some(lane.id.clone()), take });
    }
}

pub(super) fn take_buttons(ui: &mut Ui, app: &mut App, lane: &Lane, take: usize) {
    let name = &lane.takes[take].name;
    ui.spacing_mut().item_spacing.x = 0.0;
    let is_heard = app.session.output().heard_take() == Some(take);
    let listen = small_button(ui, Icon::Volume2, &format!("Listen to {name}"), is_heard);
    if listen.on_hover_text("Listen to this take alone. The lane stays as it is").clicked() {
        if is_heard { app.stop_playing() } else { app.listen_to_take(take) }
    }
    let more = small_button(ui, Icon::Ellipsis, &format!("Menu of {name}"), false);
    let popup = Popup::from_toggle_button_response(&more.on_hover_text("Rename, use or remove this take"));
    popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| menu(ui, app, lane, take));
}

fn small_button(ui: &mut Ui, icon: Icon, label: &str, is_on: bool) -> Response {
    ui.spacing_mut().button_padding = Vec2::ZERO;
    ui.spacing_mut().interact_size = Vec2::splat(BUTTON_SIZE);
    let button = Button::new(widgets::glyph(icon).size(13.0)).selected(is_on).frame_when_inactive(is_on);
    named(ui.add_sized([BUTTON_SIZE; 2], button), label)
}

fn menu(ui: &mut Ui, app: &mut App, lane: &Lane, take: usize) {
    let id = || Some(lane.id.clone());
    if let Some(name) = typed_name(ui, &lane.takes[take].name) {
        app.tasks.post(TakeRename { lane: id(), take, name });
    }
    let item = |ui: &mut Ui, label: &str, is_enabled: bool| {
        let button = ui.add_enabled(is_enabled, Button::new(label).min_size([MENU_WIDTH, ROW_HEIGHT].into()));
        if button.clicked() {
            ui.close();
        }
        button.clicked()
    };
    if item(ui, "Use for all bars", true) {
        app.tasks.post(TakeChoose { lane: id(), take });
    }
    if let (true, Some(span)) =
        (item(ui, "Use for the looped bars", app.marked_bars().is_some()), app.marked_bars())
    {
        app.tasks.post(TakeUse { lane: id(), take, span });
    }
    if item(ui, "Remove this take", true) {
        app.tasks.post(TakeRemove { lane: id(), take: Some(take) });
    }
}

/// A field for a take's name. Returns a new one once it has been typed, unless Escape ended that.
fn typed_name(ui: &mut Ui, now: &str) -> Option<String> {
    let typing = ui.scope_id().with("name");
    let mut name: String = ui.data(|data| data.get_temp(typing)).unwrap_or_else(|| now.to_owned());
    let field = TextEdit::singleline(&mut name).char_limit(LONGEST_NAME).desired_width(MENU_WIDTH - 8.0);
    let field = named(ui.add(field), "Take name");
    // A click beside the menu closes it in this frame, before the field can lose the keyboard.
    let is_done = field.lost_focus() || (field.has_focus() && field.clicked_elsewhere());
    let is_typing = field.has_focus() && !is_done;
    ui.data_mut(|data| {
        if is_typing { _ = data.insert_temp(typing, name.clone()) } else { data.remove::<String>(typing) }
    });
    if is_done && ui.input(|input| input.key_pressed(Key::Enter)) {
        ui.close();
    }
    let is_wanted = is_done && !ui.input(|input| input.key_pressed(Key::Escape));
    Some(name.trim().to_owned()).filter(|name| is_wanted && !name.is_empty() && name != now)
}
