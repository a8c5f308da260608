//! The one list of commands, behind every menu, button, key, tooltip and the sheet of shortcuts.

mod list;
mod run;

use eframe::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Popup};
pub(crate) use list::{Command, Entry, MENUS, Switch};

use crate::roll::NoteCommand;

impl Entry {
    pub(crate) fn shortcut(&self, context: &Context) -> Option<String> {
        let &(modifiers, key) = self.keys.first()?;
        let spelled = context.format_shortcut(&KeyboardShortcut::new(modifiers, key));
        let is_punctuation = key.symbol_or_name().len() == 1;
        Some(if is_punctuation { spelled.replace(key.name(), key.symbol_or_name()) } else { spelled })
    }

    pub(crate) fn tooltip(&self, context: &Context) -> String {
        self.shortcut(context).map_or_else(|| self.hint.to_owned(), |keys| format!("{} ({keys})", self.hint))
    }
}

fn entries() -> impl Iterator<Item = &'static Entry> {
    MENUS.iter().flat_map(|(_, groups)| groups.iter().copied().flatten())
}

impl Command {
    pub(crate) fn entry(self) -> &'static Entry {
        entries().find(|entry| entry.command == self).expect("every command is in a menu")
    }

    /// The commands whose keys were pressed in this frame.
    pub(crate) fn pressed(context: &Context) -> Vec<Self> {
        if context.text_edit_focused() || Popup::is_any_open(context) {
            return Vec::new();
        }
        let is_on_control = context.memory(|memory| memory.focused().is_some());
        let command_of = |event: &Event| {
            let (modifiers, key, repeat) = match *event {
                Event::Key { key, modifiers, pressed: true, repeat, .. } => (modifiers, key, repeat),
                Event::Copy => (Modifiers::COMMAND, Key::C, false),
                Event::Cut => (Modifiers::COMMAND, Key::X, false),
                Event::Paste(_) => (Modifiers::COMMAND, Key::V, false),
                _ => return None,
            };
            let works_control = matches!(key, Key::Space | Key::Enter | Key::ArrowLeft | Key::ArrowRight);
            if is_on_control && works_control && modifiers.is_none() {
                return None;
            }
            let is_it = |&(wanted, bound): &(Modifiers, Key)| bound == key && modifiers.matches_exact(wanted);
            let bound = entries().find(|entry| entry.keys.iter().any(is_it));
            bound.map(|entry| entry.command).filter(|command| !repeat || command.repeats())
        };
        context.input(|input| input.events.iter().filter_map(command_of).collect())
    }

    fn repeats(self) -> bool {
        use NoteCommand::{Nudge, Select, Shift, Stretch, Velocity, Zoom};
        matches!(
            self,
            Self::Undo
                | Self::Redo
                | Self::Note(Shift(_) | Nudge(_) | Stretch(_) | Velocity(_) | Select(_) | Zoom(_))
        )
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_key_or_label_is_used_twice_and_fls_hotkey_stays_free() {
        let mut keys = HashSet::from([(Modifiers::COMMAND | Modifiers::ALT, Key::Y)]);
        let mut labels = HashSet::new();
        for entry in entries() {
            assert!(
                labels.insert(entry.label) && entry.keys.iter().all(|&key| keys.insert(key)),
                "{}",
                entry.label
            );
        }
    }
}
