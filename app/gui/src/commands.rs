//! The one list of commands, behind every button and key.

use eframe::egui::{Button, Context, Event, Key, KeyboardShortcut, Modifiers, Ui};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Hum,
    New,
    Open,
    Demo,
    Undo,
    Redo,
    Export,
    Send,
    RemoveTake,
    Fit,
    SelectAll,
    Delete,
    /// Move the selected notes by semitones.
    Shift(i8),
    /// Move the selected notes by grid steps.
    Nudge(i8),
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Ctrl+Alt+Y stays free: in FL Studio it reruns the last script.
const KEYS: &[(Command, Modifiers, Key)] = &[
    (Command::Hum, Modifiers::NONE, Key::R),
    (Command::New, Modifiers::COMMAND, Key::N),
    (Command::Open, Modifiers::COMMAND, Key::O),
    (Command::Undo, Modifiers::COMMAND, Key::Z),
    (Command::Redo, COMMAND_SHIFT, Key::Z),
    (Command::Redo, Modifiers::COMMAND, Key::Y),
    (Command::Export, Modifiers::COMMAND, Key::E),
    (Command::Send, Modifiers::COMMAND, Key::Enter),
    (Command::Fit, Modifiers::NONE, Key::F),
    (Command::SelectAll, Modifiers::COMMAND, Key::A),
    (Command::Delete, Modifiers::NONE, Key::Delete),
    (Command::Delete, Modifiers::NONE, Key::Backspace),
    (Command::Shift(1), Modifiers::SHIFT, Key::ArrowUp),
    (Command::Shift(-1), Modifiers::SHIFT, Key::ArrowDown),
    (Command::Shift(12), Modifiers::COMMAND, Key::ArrowUp),
    (Command::Shift(-12), Modifiers::COMMAND, Key::ArrowDown),
    (Command::Nudge(-1), Modifiers::SHIFT, Key::ArrowLeft),
    (Command::Nudge(1), Modifiers::SHIFT, Key::ArrowRight),
];

impl Command {
    /// Its label, and what it does.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Hum => ("Hum", "Start or stop recording"),
            Self::New => ("New", "Start an empty sketch. This one is saved"),
            Self::Open => ("Open…", "Open an audio file, a MIDI file or a sketch"),
            Self::Demo => ("Try the demo hum", "Transcribe a synthesised hum"),
            Self::Undo => ("Undo", "Take back the last change"),
            Self::Redo => ("Redo", "Make the last undone change again"),
            Self::Export => ("Export .mid…", "Save the notes as a MIDI file, at this tempo"),
            Self::Send => ("Send", "Put the notes in FL Studio's piano roll"),
            Self::RemoveTake => ("Remove take", "Remove this take from the sketch. Undo brings it back"),
            Self::Fit => ("Fit", "Bring the notes into view"),
            Self::SelectAll => ("Select all", "Select every note"),
            Self::Delete => ("Delete", "Delete the selected notes"),
            Self::Shift(_) => ("Transpose", "Move the selected notes up or down"),
            Self::Nudge(_) => ("Nudge", "Move the selected notes by one step"),
        }
    }

    pub(crate) fn tooltip(self, context: &Context) -> String {
        match KEYS.iter().find(|(command, ..)| *command == self) {
            Some(&(_, modifiers, key)) => {
                format!(
                    "{} ({})",
                    self.words().1,
                    context.format_shortcut(&KeyboardShortcut::new(modifiers, key))
                )
            }
            None => self.words().1.to_owned(),
        }
    }

    /// Shows its button, and returns whether that was clicked.
    pub(crate) fn button(self, ui: &mut Ui, enabled: bool) -> bool {
        self.styled(ui, enabled, Button::new(self.words().0))
    }

    pub(crate) fn styled(self, ui: &mut Ui, enabled: bool, button: Button<'_>) -> bool {
        ui.add_enabled(enabled, button).on_hover_text(self.tooltip(ui.ctx())).clicked()
    }

    /// The commands whose keys were pressed in this frame.
    pub(crate) fn pressed(context: &Context) -> Vec<Self> {
        if context.text_edit_focused() {
            return Vec::new();
        }
        let command_of = |event: &Event| {
            let &Event::Key { key, modifiers, pressed: true, repeat, .. } = event else { return None };
            let bound =
                KEYS.iter().find(|&&(_, wanted, bound)| bound == key && modifiers.matches_exact(wanted));
            bound.map(|&(command, ..)| command).filter(|command| !repeat || command.repeats())
        };
        context.input(|input| input.events.iter().filter_map(command_of).collect())
    }

    fn repeats(self) -> bool {
        matches!(self, Self::Undo | Self::Redo | Self::Shift(_) | Self::Nudge(_))
    }
}
