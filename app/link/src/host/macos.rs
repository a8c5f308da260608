//! Cmd+Option+Y on macOS, by way of System Events, which is the route known to reach FL.

use std::process::Command;

use humroll_error::{Error, Result};

use super::{Keyboard, focus_lost, no_hotkey, wait_for_focus};

const FRONT_PROCESS: &str = "(unix id of first process whose frontmost is true)";
/// The key's place, because the letter fails on layouts that are not Latin.
const KEY_CODE_Y: u8 = 16;

pub(super) fn keyboard(fl_process: u32) -> Result<Box<dyn Keyboard>> {
    if system_events("return UI elements enabled")? != "true" {
        return Err(not_permitted("macOS has not allowed it"));
    }
    Ok(Box::new(MacOs { fl_process, previous: None }))
}

struct MacOs {
    fl_process: u32,
    previous: Option<u32>,
}

impl Keyboard for MacOs {
    fn raise(&mut self) -> Result<()> {
        let front = front_process()?;
        if front == Some(self.fl_process) {
            return Ok(());
        }
        self.previous = front;
        activate(self.fl_process)?;
        wait_for_focus(|| Ok(front_process()? == Some(self.fl_process)))
    }

    fn press(&mut self) -> Result<()> {
        // One script does both, to leave the least time between the check and the press.
        let outcome = system_events(&format!(
            "if {FRONT_PROCESS} is not {} then return \"elsewhere\"\n\
             key code {KEY_CODE_Y} using {{command down, option down}}\n\
             return \"pressed\"",
            self.fl_process
        ))?;
        if outcome == "pressed" { Ok(()) } else { Err(focus_lost()) }
    }

    fn restore_focus(&mut self) {
        if let Some(previous) = self.previous.take()
            && front_process().is_ok_and(|front| front == Some(self.fl_process))
        {
            activate(previous).ok();
        }
    }
}

fn front_process() -> Result<Option<u32>> {
    Ok(system_events(&format!("return {FRONT_PROCESS}"))?.parse().ok())
}

fn activate(process: u32) -> Result<()> {
    system_events(&format!("set frontmost of (first process whose unix id is {process}) to true")).map(drop)
}

fn system_events(commands: &str) -> Result<String> {
    // Long enough to answer the prompt that macOS shows the first time.
    let script = format!(
        "with timeout of 30 seconds\ntell application \"System Events\"\n{commands}\nend tell\nend timeout"
    );
    let output = Command::new("/usr/bin/osascript").args(["-e", &script]).output();
    let output = output.map_err(|cause| no_hotkey(&format!("osascript did not start ({cause})")))?;
    if !output.status.success() {
        return Err(not_permitted(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn not_permitted(cause: &str) -> Error {
    no_hotkey(&format!(
        "{cause}; allow humroll, or the terminal that runs it, under Accessibility and Automation in \
         System Settings > Privacy & Security. If it shows as allowed there, that was for an earlier build: run \
         `tccutil reset All org.humroll.humroll` in Terminal, and allow it again"
    ))
}
