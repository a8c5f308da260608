//! The Note FX tab: a lane's scripted steps with their knobs; and what a program has paused or pinned.

use eframe::egui::{Align, DragValue, Frame, Label, Layout, RichText, Slider, SliderClamping, Ui};
use humroll_operations::{LaneSteps, Pause, Unpin};
use humroll_session::Job;
use humroll_sketch::{Gesture, Lane, LaneStep, Param, StepChange, Unit};
use lucide_icons::Icon;
use serde_json::Value;

use crate::{
    app::App,
    commands::Command,
    fields::{capitalised, number},
    panel_state::{KnobChange, Tab},
    tasks::Kind,
    theme::{Palette, ROW_HEIGHT},
    units,
    widgets::{self, icon_button, named, shortened},
};

const NAME_WIDTH: f32 = 72.0;
const FIELD_WIDTH: f32 = 160.0;
const NUMBER_WIDTH: f32 = 78.0;
/// A 64th note is 0.0625 beats.
const NOTE_VALUE_DECIMALS: f64 = 4.0;

impl App {
    /// A new step, as from an agent, brings up its tab.
    pub(crate) fn follow_steps(&mut self) {
        let now = self.lane().map(|lane| (lane.id.clone(), lane.steps.len()));
        if now
            .as_ref()
            .zip(self.steps.seen.as_ref())
            .is_some_and(|(now, seen)| now.0 == seen.0 && now.1 > seen.1)
        {
            self.chosen_tab = Tab::NoteFx;
        }
        self.steps.seen = now;
    }

    fn change_steps(&mut self, lane: &Lane, change: StepChange, gesture: Option<Gesture>) -> Job {
        self.tasks.submit(Kind::Step, LaneSteps { lane: Some(lane.id.clone()), change, gesture }, |_, _| {})
    }

    fn set_knob(&mut self, lane: &Lane, knob: (String, String), value: Value) {
        // If the last change has not started yet, it need not.
        let superseded =
            self.steps.last_change.take().filter(|last| last.knob == knob && last.gesture.is_some());
        let gesture = superseded.inspect(|last| last.job.cancel()).and_then(|last| last.gesture);
        let gesture = gesture.or_else(|| Some(self.tasks.new_gesture()));
        let change = StepChange::Set { node: knob.0.clone(), member: knob.1.clone(), value: value.clone() };
        self.steps.last_change =
            Some(KnobChange { knob, value, job: self.change_steps(lane, change, gesture), gesture });
    }
}

pub(super) fn steps(ui: &mut Ui, app: &mut App) {
    let Some(lane) = app.lane().cloned() else { return };
    let view = app.view.clone();
    let offered = view.steps_on_offer.iter().map(|script| script.declaration());
    let offered = offered.map(|kernel| (Some(&kernel.id), shortened(&kernel.title, 32)));
    let invitation = "Add an effect";
    if let Some(Some(kernel)) = widgets::menu(ui, invitation, widgets::SIDE_WIDTH, invitation, None, offered)
    {
        app.change_steps(&lane, StepChange::Add(kernel.clone()), None);
    }
    if lane.steps.is_empty() {
        ui.weak("Effects change the notes, from the top down. What you hummed stays as it is underneath.");
    }
    if !lane.steps.is_empty() {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            for command in [false, true].map(|new_lane| Command::Flatten { new_lane }) {
                app.control(ui, command, |ui| ui.button(command.entry().label));
            }
        });
    }
    for (place, step) in lane.steps.iter().enumerate() {
        let frame = Frame::new().stroke((1.0, Palette::of(ui).line)).corner_radius(6).inner_margin(6);
        ui.push_id(&step.node, |ui| frame.show(ui, |ui| card(ui, app, &lane, place)));
    }
    if !ui.input(|input| input.pointer.any_down()) {
        app.steps.last_change.iter_mut().for_each(|last| last.gesture = None);
    }
}

/// Says what a program has paused or pinned, since those notes follow no setting meanwhile.
pub(super) fn frozen(ui: &mut Ui, app: &mut App) {
    let colour = Palette::of(ui).accent_ink;
    if app.view.is_paused {
        widgets::banner(ui, "paused", Icon::Pause, colour, "Another program has frozen the notes.", |ui| {
            if ui.button("Resume").clicked() {
                app.tasks.post(Pause { paused: false });
            }
        });
    }
    if !app.view.pinned.is_empty() {
        let pinned = shortened(&app.view.pinned.join(", "), 60);
        let text = format!("Another program has pinned some notes, so changes do not reach them ({pinned}).");
        widgets::banner(ui, "pinned", Icon::Pin, colour, &text, |ui| {
            if ui.button("Unpin").clicked() {
                app.tasks.post(Unpin::default());
            }
        });
    }
}

fn card(ui: &mut Ui, app: &mut App, lane: &Lane, place: usize) {
    let LaneStep { node, script, bypass, has_input, can_move_up, fault, values, .. } = &lane.steps[place];
    let kernel = script.declaration();
    let below = lane.steps.get(place + 1).filter(|next| next.can_move_up);
    let bypassing =
        StepChange::Set { node: node.clone(), member: "bypass".to_owned(), value: (!bypass).into() };
    widgets::row_from_right(ui, 28.0, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (icon, verb, is_on, change) in [
            (Icon::X, "Remove", None, has_input.then(|| StepChange::Remove(node.clone()))),
            (Icon::Power, "Use", Some(!bypass), has_input.then_some(bypassing)),
            (Icon::ChevronDown, "Move down", None, below.map(|next| StepChange::MoveUp(next.node.clone()))),
            (Icon::ChevronUp, "Move up", None, can_move_up.then(|| StepChange::MoveUp(node.clone()))),
        ] {
            let button = ui.add_enabled_ui(change.is_some(), |ui| {
                icon_button(ui, icon, &format!("{verb} {node}"), is_on)
            });
            let hint = if is_on.is_some() { "Switch this effect on or off" } else { verb };
            if button.inner.on_hover_text(hint).clicked()
                && let Some(change) = change
            {
                app.change_steps(lane, change, None);
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let title = RichText::new(shortened(&kernel.title, 64));
            ui.add(Label::new(if *bypass { title.weak() } else { title }).truncate()).on_hover_text(
                shortened(if kernel.about.is_empty() { &kernel.id } else { &kernel.about }, 300),
            );
        });
    });
    fault.iter().for_each(|fault| _ = ui.label(RichText::new(fault).small().color(Palette::of(ui).alert)));
    for param in kernel.params.iter().filter(|_| !bypass) {
        let knob = (node.clone(), param.name.clone());
        let pending = app
            .steps
            .last_change
            .as_ref()
            .filter(|last| last.knob == knob && app.tasks.is_running(Kind::Step));
        let now = pending.map_or(&values[&param.name], |last| &last.value);
        if let Some(value) =
            row(ui, param, &format!("{node} {}", param.name), now).filter(|value| value != now)
        {
            app.set_knob(lane, knob, value);
        }
    }
}

fn row(ui: &mut Ui, param: &Param, name: &str, now: &Value) -> Option<Value> {
    let title =
        shortened(&param.label.clone().unwrap_or_else(|| capitalised(&param.name.replace('_', " "))), 64);
    let field = |ui: &mut Ui| {
        let label = Label::new(RichText::new(title).size(12.5).weak()).truncate();
        let label = ui.allocate_ui([NAME_WIDTH, ROW_HEIGHT].into(), |ui| ui.add(label)).inner;
        ui.add_space((NAME_WIDTH - label.rect.width()).max(0.0));
        if !param.about.is_empty() {
            label.on_hover_text(shortened(&param.about, 300));
        }
        match now {
            &Value::Bool(mut is_on) => {
                named(ui.checkbox(&mut is_on, ""), name).changed().then_some(is_on.into())
            }
            Value::String(word) => {
                let shown = |word: &String| capitalised(&shortened(word, 32));
                let options = param.choices.iter().map(|choice| (choice, shown(choice)));
                widgets::menu(ui, name, FIELD_WIDTH, shown(word), word, options)
                    .map(|word| word.as_str().into())
            }
            _ => slider(ui, param, name, now.as_f64()?),
        }
    };
    ui.horizontal(field).inner
}

fn slider(ui: &mut Ui, param: &Param, name: &str, mut value: f64) -> Option<Value> {
    let min = param.min?;
    let max = param.max?;
    let is_whole = !param.value.is_f64();
    // Enough decimals for about three significant digits of the range.
    let fewest = if param.unit == Some(Unit::Beats) { NOTE_VALUE_DECIMALS } else { 1.0 };
    let decimals = if is_whole { 0 } else { (2.5 - (max - min).log10()).clamp(fewest, 9.0) as usize };
    ui.spacing_mut().slider_width = FIELD_WIDTH - NUMBER_WIDTH - 4.0;
    let step = if is_whole { 1.0 } else { param.unit.map_or(0.0, |unit| units::slider_step(unit, min)) };
    let mut slid = value;
    let slider = Slider::new(&mut slid, min..=max).clamping(SliderClamping::Edits);
    let slider = named(ui.add(slider.max_decimals(decimals).step_by(step).show_value(false)), name);
    let field = DragValue::new(&mut value).range(min..=max).speed((max - min) / 200.0).max_decimals(decimals);
    let field = match param.unit {
        Some(unit) => units::in_unit(field, unit),
        None => field,
    };
    let typed = number(ui, &format!("{name} as a number"), NUMBER_WIDTH, field).changed().then_some(value);
    let value = slider.changed().then_some(slid).or(typed)?;
    param.accept(&if is_whole { value.round() } else { value }.into())
}
