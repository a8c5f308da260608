//! Ctrl+Alt+Y on Windows.

use std::{
    io, iter,
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    process, ptr, thread,
    time::Duration,
};

use humroll_error::Result;
use windows_sys::{
    Win32::{
        Foundation::HWND,
        Security::{
            GetSidSubAuthority, GetSidSubAuthorityCount, GetTokenInformation, TOKEN_MANDATORY_LABEL,
            TOKEN_QUERY, TokenIntegrityLevel,
        },
        System::Threading::{
            AttachThreadInput, GetCurrentThreadId, OpenProcess, OpenProcessToken,
            PROCESS_QUERY_LIMITED_INFORMATION,
        },
        UI::{
            Input::KeyboardAndMouse::{
                GetAsyncKeyState, INPUT, INPUT_0, INPUT_KEYBOARD, IsWindowEnabled, KEYBD_EVENT_FLAGS,
                KEYBDINPUT, KEYEVENTF_KEYUP, MAPVK_VK_TO_VSC, MapVirtualKeyW, SendInput, VIRTUAL_KEY,
                VK_CONTROL, VK_LWIN, VK_MENU, VK_RWIN, VK_SHIFT, VK_Y,
            },
            WindowsAndMessaging::{
                FindWindowExW, FindWindowW, GetForegroundWindow, GetWindowTextW, GetWindowThreadProcessId,
                IsIconic, IsWindowVisible, SW_RESTORE, SetForegroundWindow, ShowWindowAsync,
            },
        },
    },
    w,
};

use super::{
    Keyboard, focus_lost, no_hotkey, wait_for_focus,
    windows_rules::{Editor, Integrity, check_reach},
};

const CHORD: [VIRTUAL_KEY; 3] = [VK_CONTROL, VK_MENU, VK_Y];
/// A key can arrive before a window that has just come to the front takes it.
const FOCUS_LAG: Duration = Duration::from_millis(350);
/// The search could go round for ever while windows change their order.
const MAX_EDITORS: usize = 64;

pub(super) fn keyboard(fl_process: u32) -> Result<Box<dyn Keyboard>> {
    // SAFETY: the class name is a static wide string that ends in a null, and the title may be null.
    let fl = unsafe { FindWindowW(w!("TFruityLoopsMainForm"), ptr::null()) };
    if process_of(fl) != fl_process {
        return Err(no_hotkey("FL Studio has no window here"));
    }
    check_reach(integrity_of(process::id()), integrity_of(fl_process))?;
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

    fn detached_roll(&self) -> Option<HWND> {
        let next_editor = |&after: &HWND| {
            // SAFETY: Windows validates the handle, the class name ends in a null, and the rest may be null.
            let next = unsafe { FindWindowExW(ptr::null_mut(), after, w!("TEventEditForm"), ptr::null()) };
            (!next.is_null()).then_some(next)
        };
        let editors = iter::successors(next_editor(&ptr::null_mut()), next_editor);
        editors.take(MAX_EDITORS).find(|&window| describe(window).is_roll_of(self.fl_process))
    }

    /// It can lie behind the Playlist, which would get the key, although FL counts it as focused.
    fn raise_detached_roll(&self) -> Result<()> {
        if let Some(roll) = self.detached_roll().filter(|&roll| roll != foreground()) {
            activate(roll);
            wait_for_focus(|| Ok(foreground() == roll))?;
            thread::sleep(FOCUS_LAG);
        }
        Ok(())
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

        // SAFETY: Windows validates window handles, and answers 0 for one that has closed.
        if unsafe { IsWindowEnabled(self.fl) } == 0 {
            return Err(no_hotkey("FL Studio has a dialog open"));
        }
        if self.fl_is_in_front() {
            self.raise_detached_roll()?;
        }
        // SAFETY: it takes any number for a key.
        if [VK_SHIFT, VK_LWIN, VK_RWIN].iter().any(|&key| unsafe { GetAsyncKeyState(key.into()) } < 0) {
            return Err(no_hotkey("another key is held down"));
        }
        if !self.fl_is_in_front() {
            return Err(focus_lost());
        }
        // SAFETY: the pointer, the count and the size describe `events`, which outlives the call.
        let sent = unsafe { SendInput(events.len() as u32, events.as_ptr(), size_of::<INPUT>() as i32) };
        if sent as usize == events.len() {
            Ok(())
        } else {
            Err(no_hotkey("another program has blocked the keyboard"))
        }
    }

    fn restore_focus(&mut self) {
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

fn describe(window: HWND) -> Editor {
    let mut title = [0; 64];
    // SAFETY: Windows validates the handle, and writes no more than the length given.
    let length = unsafe { GetWindowTextW(window, title.as_mut_ptr(), title.len() as i32) };
    Editor {
        process: process_of(window),
        // SAFETY: Windows validates the handle.
        is_visible: unsafe { IsWindowVisible(window) } != 0,
        title: String::from_utf16_lossy(&title[..length.max(0) as usize]),
    }
}

fn integrity_of(process: u32) -> Integrity {
    match integrity_level(process) {
        Ok(level) => Integrity::Level(level),
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Integrity::Denied,
        Err(_) => Integrity::Unknown,
    }
}

fn integrity_level(process: u32) -> io::Result<u32> {
    let succeeded = |is_ok: bool| if is_ok { Ok(()) } else { Err(io::Error::last_os_error()) };
    // SAFETY: each handle is owned only once it has been opened. `label` is aligned for the structure, and has room
    // for it and for the longest SID, which Windows puts after it. A level's SID has the level as its last part.
    unsafe {
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process);
        succeeded(!process.is_null())?;
        let process = OwnedHandle::from_raw_handle(process);
        let mut token = ptr::null_mut();
        succeeded(OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token) != 0)?;
        let token = OwnedHandle::from_raw_handle(token);

        let mut label = [0_u64; 16];
        let size = size_of_val(&label) as u32;
        let label = label.as_mut_ptr();
        succeeded(
            GetTokenInformation(token.as_raw_handle(), TokenIntegrityLevel, label.cast(), size, &mut 0) != 0,
        )?;
        let sid = (*label.cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
        let last_part = (*GetSidSubAuthorityCount(sid)).checked_sub(1).ok_or(io::ErrorKind::InvalidData)?;
        Ok(*GetSidSubAuthority(sid, last_part.into()))
    }
}

fn activate(window: HWND) {
    // SAFETY: Windows validates window handles, and the one other pointer may be null.
    unsafe {
        if IsIconic(window) != 0 {
            ShowWindowAsync(window, SW_RESTORE);
        }
        if SetForegroundWindow(window) == 0 {
            // Windows refuses a background process, as an agent's is, unless it shares the front window's input.
            let ours = GetCurrentThreadId();
            let theirs = GetWindowThreadProcessId(foreground(), ptr::null_mut());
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
