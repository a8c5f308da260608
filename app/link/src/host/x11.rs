//! Ctrl+Alt+Y for an FL that runs under Wine on X11.

use std::{env, iter};

use humroll_error::{Error, Result};
use x11rb::{
    CURRENT_TIME, NONE,
    connection::Connection,
    protocol::{
        xproto::{
            Atom, AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask, GrabMode,
            GrabStatus, InputFocus, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, Keysym, StackMode, Window,
        },
        xtest::ConnectionExt as _,
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use super::{Keyboard, focus_lost, is_fl_program, no_hotkey, wait_for_focus};

/// Left Control, left Alt and Y, each with its place on a PC keyboard, for layouts that lack it.
const CHORD: [(Keysym, Keycode); 3] = [(0xFFE3, 37), (0xFFE9, 64), (0x79, 29)];

/// X11 counts a property's length in 32-bit words.
const MAX_TEXT_WORDS: u32 = 256;
const MAX_WINDOWS: u32 = 4096;

type XResult<T> = Result<T, Box<dyn std::error::Error>>;

pub(super) fn keyboard(_fl_process: u32) -> Result<Box<dyn Keyboard>> {
    // XWayland names a focused window even while a native Wayland one has the keys.
    if env::var_os("WAYLAND_DISPLAY").is_some_and(|display| !display.is_empty()) {
        return Err(no_hotkey("Wayland lets no program press keys in another"));
    }
    Ok(Box::new(X11::connect(None)?))
}

pub(crate) struct X11 {
    server: RustConnection,
    root: Window,
    previous: Option<Window>,
}

impl X11 {
    pub(crate) fn connect(display: Option<&str>) -> Result<Self> {
        let (server, screen) = x11rb::connect(display).map_err(|cause| failed(cause.into()))?;
        let root = server.setup().roots[screen].root;
        Ok(Self { server, root, previous: None })
    }

    fn atom(&self, name: &str) -> XResult<Atom> {
        Ok(self.server.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    /// Empty if the window lacks the property, or has closed.
    fn text(&self, window: Window, property: AtomEnum) -> String {
        let cookie = self.server.get_property(false, window, property, AtomEnum::ANY, 0, MAX_TEXT_WORDS);
        let value = cookie.ok().and_then(|cookie| cookie.reply().ok()).map(|reply| reply.value);
        String::from_utf8_lossy(&value.unwrap_or_default()).into_owned()
    }

    /// Wine names a window's class after its program. A title proves nothing: a browser can have FL's.
    fn is_fl(&self, window: Window) -> bool {
        self.text(window, AtomEnum::WM_CLASS).split('\0').any(is_fl_program)
    }

    /// The program's window that has the keyboard, or that holds the part which has it.
    fn focused(&self) -> XResult<Option<Window>> {
        let focus = self.server.get_input_focus()?.reply()?.focus;
        let parent = |&window: &Window| Some(self.server.query_tree(window).ok()?.reply().ok()?.parent);
        let mut lineage = iter::successors(Some(focus), parent).take_while(|&w| w != NONE && w != self.root);
        Ok(lineage.find(|&window| !self.text(window, AtomEnum::WM_CLASS).is_empty()))
    }

    fn fl_has_focus(&self) -> XResult<bool> {
        Ok(self.focused()?.is_some_and(|window| self.is_fl(window)))
    }

    /// The window manager's windows; `None` without one.
    fn managed(&self) -> XResult<Option<Vec<Window>>> {
        let list = self.atom("_NET_CLIENT_LIST")?;
        let reply =
            self.server.get_property(false, self.root, list, AtomEnum::WINDOW, 0, MAX_WINDOWS)?.reply()?;
        Ok(reply.value32().map(Iterator::collect))
    }

    fn main_window(&self) -> XResult<Option<Window>> {
        let windows = match self.managed()? {
            Some(windows) => windows,
            None => self.server.query_tree(self.root)?.reply()?.children,
        };
        let titled = |&window: &Window| self.text(window, AtomEnum::WM_NAME).contains("FL Studio");
        Ok(windows.into_iter().filter(|&window| self.is_fl(window)).max_by_key(titled))
    }

    fn activate(&self, window: Window) -> XResult<()> {
        if self.managed()?.is_some() {
            // Focus-stealing prevention exempts requests made on the user's behalf.
            const FROM_A_PAGER: u32 = 2;
            let data = [FROM_A_PAGER, CURRENT_TIME, 0, 0, 0];
            let request = ClientMessageEvent::new(32, window, self.atom("_NET_ACTIVE_WINDOW")?, data);
            let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
            self.server.send_event(false, self.root, to_manager, request)?;
        } else {
            self.server.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
            self.server.set_input_focus(InputFocus::PARENT, window, CURRENT_TIME)?;
        }
        Ok(self.server.sync()?)
    }

    /// A menu or a screen lock takes the keys without moving the focus, and a held key changes the chord.
    fn keys_are_free(&self) -> XResult<bool> {
        let grab =
            self.server.grab_keyboard(false, self.root, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC);
        let granted = grab?.reply()?.status == GrabStatus::SUCCESS;
        self.server.ungrab_keyboard(CURRENT_TIME)?;
        Ok(granted && self.server.query_keymap()?.reply()?.keys == [0; 32])
    }

    fn chord(&self) -> XResult<[Keycode; 3]> {
        let first = self.server.setup().min_keycode;
        let last = self.server.setup().max_keycode;
        let map = self.server.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        Ok(CHORD.map(|(symbol, usual)| {
            let mut keys = (first..=last).zip(map.keysyms.chunks(map.keysyms_per_keycode.max(1).into()));
            keys.find(|(_, symbols)| symbols.first() == Some(&symbol)).map_or(usual, |(code, _)| code)
        }))
    }

    fn press_if_fl_gets_it(&self) -> XResult<bool> {
        if !(self.fl_has_focus()? && self.keys_are_free()?) {
            return Ok(false);
        }
        let chord = self.chord()?;
        let presses = chord.iter().map(|&key| (KEY_PRESS_EVENT, key));
        for (event, key) in presses.chain(chord.iter().rev().map(|&key| (KEY_RELEASE_EVENT, key))) {
            self.server.xtest_fake_input(event, key, CURRENT_TIME, NONE, 0, 0, 0)?;
        }
        Ok(true)
    }

    /// With the server grabbed, no other program can move the focus between the check and the press.
    fn press_atomically(&self) -> XResult<bool> {
        self.server.grab_server()?;
        let pressed = self.press_if_fl_gets_it();
        self.server.ungrab_server()?;
        self.server.sync()?;
        pressed
    }
}

impl Keyboard for X11 {
    fn raise(&mut self) -> Result<()> {
        if self.fl_has_focus().map_err(failed)? {
            return Ok(());
        }
        let fl =
            self.main_window().map_err(failed)?.ok_or_else(|| no_hotkey("FL Studio has no window here"))?;
        self.previous = self.focused().map_err(failed)?;
        self.activate(fl).map_err(failed)?;
        wait_for_focus(|| self.fl_has_focus().map_err(failed))
    }

    fn press(&mut self) -> Result<()> {
        if self.press_atomically().map_err(failed)? { Ok(()) } else { Err(focus_lost()) }
    }

    fn restore_focus(&mut self) {
        if let Some(previous) = self.previous.take()
            && self.fl_has_focus().unwrap_or(false)
        {
            self.activate(previous).ok();
        }
    }
}

fn failed(cause: Box<dyn std::error::Error>) -> Error {
    no_hotkey(&format!("the X11 display failed ({cause})"))
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
