//! What decides whether, and where, the hotkey is pressed on Windows. It calls no system function, so it is
//! tested everywhere.

use humroll_error::Result;

use super::no_hotkey;

/// What Windows tells of a process's integrity level.
#[derive(Clone, Copy)]
pub(super) enum Integrity {
    Level(u32),
    /// It runs with more rights, or as another user.
    Denied,
    Unknown,
}

/// Windows drops keys that are meant for a process of a higher level, and reports them as sent.
pub(super) fn check_reach(ours: Integrity, fl: Integrity) -> Result<()> {
    let is_above = match (ours, fl) {
        (Integrity::Level(ours), Integrity::Level(fl)) => fl > ours,
        (_, fl) => matches!(fl, Integrity::Denied),
    };
    if is_above {
        return Err(no_hotkey(
            "FL Studio runs as administrator, and humroll does not; start FL without that",
        ));
    }
    Ok(())
}

/// A window that stands on its own, of the class that FL gives to the Playlist and to the piano roll.
pub(super) struct Editor {
    pub(super) process: u32,
    pub(super) is_visible: bool,
    pub(super) title: String,
}

impl Editor {
    pub(super) fn is_roll_of(&self, fl_process: u32) -> bool {
        self.process == fl_process && self.is_visible && self.title.starts_with("Piano roll")
    }
}

#[cfg(test)]
mod tests {
    use super::{Integrity::*, *};

    const MEDIUM: Integrity = Level(0x2000);
    const HIGH: Integrity = Level(0x3000);

    #[test]
    fn no_key_is_pressed_for_an_fl_with_more_rights() {
        for fl in [HIGH, Denied] {
            assert!(check_reach(MEDIUM, fl).unwrap_err().message.contains("administrator"));
        }
        for (ours, fl) in [(MEDIUM, MEDIUM), (HIGH, HIGH), (HIGH, MEDIUM), (MEDIUM, Unknown), (Unknown, HIGH)]
        {
            assert_eq!(check_reach(ours, fl), Ok(()));
        }
    }

    #[test]
    fn only_a_piano_roll_that_this_fl_shows_is_raised() {
        let is_roll = |process, is_visible, title: &str| {
            Editor { process, is_visible, title: title.into() }.is_roll_of(7)
        };
        assert!(is_roll(7, true, "Piano roll -"));
        assert!(!is_roll(7, true, "Playlist - Arrangement"));
        assert!(!is_roll(7, false, "Piano roll -"));
        assert!(!is_roll(8, true, "Piano roll -"));
    }
}
