//! Ctrl+Alt+Y on Windows.

use std::ptr;

use windows_sys::{
    Win32::{
        Foundation::HWND,
        System::Threading::{AttachThreadInput, GetCurrentThreadId},
        UI::{
            Input::KeyboardAndMouse::{
                GetAsyncKeyState, INPUT, INPUT_0, INPUT_KEYBOARD, IsWindowEnabled, KEYBD_EVENT_FLAGS,
                KEYBDINPUT, KEYEVENTF_KEYUP, MAPVK_VK_TO_VSC, MapVirtualKeyW, SendInput, VIRTUAL_KEY,
                VK_CONTROL, VK_LWIN, VK_MENU, VK_RWIN, VK_SHIFT, VK_Y,
            },
            WindowsAndMessaging::{
                FindWindowW, GetForegroundWindow, GetWindowThreadProcessId, IsIconic, SW_RESTORE,
                SetForegroundWindow, ShowWindowAsync,
            },
        },
    },
    w,
};

use super::{Keyboard, focus_lost, no_hotkey, wait_for_focus};
use crate::error::Result;

const CHORD: [VIRTUAL_KEY; 3] = [VK_CONTROL, VK_MENU, VK_Y];

pub(super) fn keyboard(fl_process: u32) -> Result<Box<dyn Keyboard>> {
    // SAFETY: the class name is a static wide string that ends in a null, and the title may be null.
    let fl = unsafe { FindWindowW(w!("TFruityLoopsMainForm"), ptr::null()) };
    if process_of(fl) != fl_process {
        return Err(no_hotkey("FL Studio has no window here"));
    }
    Ok(Box::new(Windows { fl, fl_process, previous: None }))
}

struct Windows {
    fl: HWND,
    fl_process: u32,
    previous: Option<HWND>,
}

impl Windows {
    /// A detached piano roll is a window of its own, so any window of FL's process counts.
    fn fl_is_in_front(&self) -> bool {
        process_of(foreground()) == self.fl_process
    }
}

impl Keyboard for Windows {
    fn raise(&mut self) -> Result<()> {
        if self.fl_is_in_front() {
            return Ok(());
        }
        self.previous = Some(foreground());
        activate(self.fl);
        wait_for_focus(|| Ok(self.fl_is_in_front()))
    }

    fn press(&mut self) -> Result<()> {
        let presses = CHORD.iter().map(|&key| key_event(key, 0));
        let releases = CHORD.iter().rev().map(|&key| key_event(key, KEYEVENTF_KEYUP));
        let events: Vec<INPUT> = presses.chain(releases).collect();

        // SAFETY: it takes any number for a key.
        if [VK_SHIFT, VK_LWIN, VK_RWIN].iter().any(|&key| unsafe { GetAsyncKeyState(key.into()) } < 0) {
            return Err(no_hotkey("another key is held down"));
        }
        // SAFETY: Windows validates window handles, and answers 0 for one that has closed.
        if unsafe { IsWindowEnabled(self.fl) } == 0 {
            return Err(no_hotkey("FL Studio has a dialog open"));
        }
        if !self.fl_is_in_front() {
            return Err(focus_lost());
        }
        // SAFETY: the pointer, the count and the size describe `events`, which outlives the call.
        let sent = unsafe { SendInput(events.len() as u32, events.as_ptr(), size_of::<INPUT>() as i32) };
        if sent as usize == events.len() {
            Ok(())
        } else {
            Err(no_hotkey("Windows blocked the key; do not run FL Studio as administrator"))
        }
    }

    fn give_back(&mut self) {
        if let Some(previous) = self.previous.take()
            && self.fl_is_in_front()
        {
            activate(previous);
        }
    }
}

fn foreground() -> HWND {
    // SAFETY: it has no preconditions.
    unsafe { GetForegroundWindow() }
}

/// 0 for a window that does not exist.
fn process_of(window: HWND) -> u32 {
    let mut process = 0;
    // SAFETY: Windows validates the handle, and `process` is writable.
    unsafe { GetWindowThreadProcessId(window, &mut process) };
    process
}

fn activate(window: HWND) {
    // SAFETY: Windows validates window handles, and the one other pointer may be null.
    unsafe {
        if IsIconic(window) != 0 {
            ShowWindowAsync(window, SW_RESTORE);
        }
        if SetForegroundWindow(window) == 0 {
            // Windows refuses a background process, as an agent's is, unless it shares the front window's input.
            let (ours, theirs) =
                (GetCurrentThreadId(), GetWindowThreadProcessId(foreground(), ptr::null_mut()));
            AttachThreadInput(ours, theirs, 1);
            SetForegroundWindow(window);
            AttachThreadInput(ours, theirs, 0);
        }
    }
}

fn key_event(key: VIRTUAL_KEY, flags: KEYBD_EVENT_FLAGS) -> INPUT {
    // SAFETY: it takes any number for a key.
    let scan_code = unsafe { MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) } as u16;
    let ki = KEYBDINPUT { wVk: key, wScan: scan_code, dwFlags: flags, time: 0, dwExtraInfo: 0 };
    INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
}
