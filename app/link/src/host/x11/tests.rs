//! The real key press, on an X server of the test's own, with a window that stands in for FL's.

use std::{
    io::{BufRead, BufReader},
    iter,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use humroll_error::ErrorCode;
use tempfile::TempDir;
use x11rb::{
    COPY_DEPTH_FROM_PARENT, CURRENT_TIME,
    connection::Connection,
    protocol::{
        Event,
        xproto::{
            AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, GrabMode, InputFocus, KeyButMask,
            MapState, PropMode, Window, WindowClass,
        },
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use crate::host::{Keyboard, x11::X11};

const KEY_Y: u8 = 29;

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Unlike a kill, this lets the X server remove its socket.
        Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().ok();
        self.0.wait().ok();
    }
}

struct Desktop {
    server: RustConnection,
    display: String,
    _manager: Option<Process>,
    _xvfb: Process,
    _cache: TempDir,
}

impl Desktop {
    fn start(managed: bool) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]);
        let mut xvfb =
            Process(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("needs Xvfb"));
        let display =
            format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let server = x11rb::connect(Some(&display)).unwrap().0;
        let cache = tempfile::tempdir().unwrap();
        let manager = managed.then(|| {
            let mut openbox = Command::new("openbox");
            openbox.args(["--sm-disable", "--startup", "echo ready"]).env("DISPLAY", &display);
            openbox.env("XDG_CACHE_HOME", cache.path()).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut openbox = Process(openbox.spawn().expect("needs openbox"));
            let mut lines = BufReader::new(openbox.0.stdout.as_mut().unwrap()).lines();
            assert!(lines.any(|line| line.unwrap() == "ready"));
            openbox
        });
        Self { server, display, _manager: manager, _xvfb: xvfb, _cache: cache }
    }

    /// Opens a window and gives it the focus.
    fn open(&self, class: &str, title: &str) -> Window {
        let server = &self.server;
        let root = server.setup().roots[0].root;
        let window = server.generate_id().unwrap();
        let kind = WindowClass::INPUT_OUTPUT;
        let keys = CreateWindowAux::new().event_mask(EventMask::KEY_PRESS);
        server
            .create_window(COPY_DEPTH_FROM_PARENT, window, root, 0, 0, 600, 400, 0, kind, 0, &keys)
            .unwrap();
        for (property, text) in
            [(AtomEnum::WM_CLASS, &*format!("{class}\0{class}\0")), (AtomEnum::WM_NAME, title)]
        {
            server
                .change_property8(PropMode::REPLACE, window, property, AtomEnum::STRING, text.as_bytes())
                .unwrap();
        }
        server.map_window(window).unwrap();
        let attributes = || server.get_window_attributes(window).unwrap().reply().unwrap();
        wait_until(|| attributes().map_state == MapState::VIEWABLE);
        server.set_input_focus(InputFocus::PARENT, window, CURRENT_TIME).unwrap();
        wait_until(|| self.focus() == window);
        window
    }

    fn focus(&self) -> Window {
        self.server.get_input_focus().unwrap().reply().unwrap().focus
    }

    /// The window, key and modifiers of each press since the last look.
    fn presses(&self) -> Vec<(Window, u8, KeyButMask)> {
        self.server.sync().unwrap();
        let events = iter::from_fn(|| self.server.poll_for_event().unwrap());
        let press = |event| match event {
            Event::KeyPress(key) => Some((key.event, key.detail, key.state)),
            _ => None,
        };
        events.filter_map(press).collect()
    }

    fn keyboard(&self) -> X11 {
        X11::connect(Some(&self.display)).unwrap()
    }
}

#[test]
fn fl_alone_gets_the_hotkey_and_the_focus_comes_back() {
    for managed in [true, false] {
        let desktop = Desktop::start(managed);
        let fl = desktop.open("fl64.exe", "FL Studio 2026");
        desktop.open("browser", "FL Studio 2026 - a review");
        let humroll = desktop.open("humroll", "humroll");

        let mut keyboard = desktop.keyboard();
        keyboard.raise().unwrap();
        keyboard.press().unwrap();
        let presses = desktop.presses();
        assert_eq!(presses.iter().map(|&(window, ..)| window).collect::<Vec<_>>(), [fl; 3]);
        assert_eq!(presses[2], (fl, KEY_Y, KeyButMask::CONTROL | KeyButMask::MOD1));
        assert_eq!(desktop.server.query_keymap().unwrap().reply().unwrap().keys, [0; 32]);

        keyboard.restore_focus();
        wait_until(|| desktop.focus() == humroll);
    }
}

#[test]
fn nothing_is_pressed_once_another_window_has_the_keys() {
    let desktop = Desktop::start(true);
    desktop.open("browser", "FL Studio 2026 - a review");
    assert_eq!(desktop.keyboard().raise().unwrap_err().code, ErrorCode::NoHotkey);

    desktop.open("fl64.exe", "FL Studio 2026");
    let humroll = desktop.open("humroll", "humroll");
    let mut keyboard = desktop.keyboard();
    keyboard.raise().unwrap();

    let grab = desktop.server.grab_keyboard(false, humroll, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC);
    grab.unwrap().reply().unwrap();
    assert_eq!(keyboard.press().unwrap_err().code, ErrorCode::NoHotkey);
    desktop.server.ungrab_keyboard(CURRENT_TIME).unwrap();

    let chat = desktop.open("chat", "A message");
    assert_eq!(keyboard.press().unwrap_err().code, ErrorCode::NoHotkey);
    keyboard.restore_focus();
    assert_eq!((desktop.presses(), desktop.focus()), (Vec::new(), chat));
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
