//! What the piano-roll script says of a run.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::errors;
use humroll_score::{Key, Meter, NoteNumber, Ppq, Scale};
use serde::Deserialize;

use crate::notes::{FlNote, Multiset};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Idle,
    Started,
    Done,
    #[serde(rename = "changed")]
    DigestMismatch,
    Selection,
    Expired,
    Failed,
}

/// A piano roll, as the script saw it in one run.
#[derive(Debug, Deserialize)]
pub struct Receipt {
    pub(crate) job: String,
    pub(crate) state: State,
    /// The project's resolution.
    pub ppq: Ppq,
    meter: (u8, u8),
    /// The root that the roll snaps to, then for each note from C whether it is outside the scale.
    #[serde(default)]
    snap: Vec<i32>,
    pub(crate) digest: u32,
    /// The roll as a job that adds to it unread found it.
    pub(crate) before: Vec<FlNote>,
    /// The roll as the script read it, or as such a job left it.
    pub notes: Vec<FlNote>,
}

impl Receipt {
    pub(crate) fn done(self) -> Result<Self> {
        let (code, message) = match self.state {
            State::Done => return Ok(self),
            State::DigestMismatch => return Err(errors::roll_changed()),
            State::Selection => (
                ErrorCode::Selection,
                "Selected notes hide the rest of the piano roll from scripts, so nothing was written. \
                 Deselect them in FL Studio (Ctrl+D, or Cmd+D), and send again.",
            ),
            State::Expired => {
                (ErrorCode::Expired, "The job was too old when it ran, so nothing was written. Send again.")
            }
            State::Idle | State::Started | State::Failed => (
                ErrorCode::Interrupted,
                "humroll's script did not finish in FL Studio. Check the piano roll, and undo there if \
                 it has changed.",
            ),
        };
        Err(Error::new(code, message))
    }

    /// The project's time signature.
    pub fn meter(&self) -> Meter {
        Meter::checked(self.meter.0, self.meter.1).unwrap_or_default()
    }

    /// The key that the roll snaps to. One that snaps to every note has none.
    pub fn key(&self) -> Option<Key> {
        let (&root, outside) = self.snap.split_first().filter(|(_, it)| it.len() == 12 && it.contains(&1))?;
        let fits = |key: &Key| {
            (0..).zip(outside).all(|(note, &it)| key.contains(NoteNumber::saturating(note)) == (it == 0))
        };
        Scale::ALL.iter().map(|&scale| Key::new(root, scale)).find(fits)
    }

    /// The length of a bar.
    pub fn bar_ticks(&self) -> f64 {
        self.meter().bar().0 * f64::from(self.ppq.0)
    }

    /// Whether the roll has exactly these notes.
    pub(crate) fn holds(&self, notes: &[FlNote]) -> bool {
        Multiset::from_iter(notes) == Multiset::from_iter(&self.notes)
    }
}

#[cfg(test)]
mod tests {
    use humroll_mangle as mangle;
    use proptest::prelude::*;

    use super::*;

    const RECEIPT: &str = r#"{"job":"a","state":"done","ppq":96,"meter":[6,8],
        "snap":[9,0,1,0,1,0,0,1,0,1,0,1,0],"digest":1,"before":[],"notes":[[60,0,96,0.8,0.5,0,0,0,0,0,0,0,0,0,0]]}"#;

    #[test]
    fn no_receipt_makes_a_bar_of_nothing() {
        let bar =
            |from, to| serde_json::from_str(&RECEIPT.replace(from, to)).map(|it: Receipt| it.bar_ticks());
        assert_eq!(bar("[6,8]", "[6,8]").unwrap(), 288.0);
        assert_eq!(bar("[6,8]", "[0,0]").unwrap(), 384.0);
        assert!(bar(":96", ":0").is_err());
    }

    proptest! {
        #[test]
        fn with_any_damage_a_receipt_is_passed_over_or_can_be_used(body in mangle::bytes(&[RECEIPT])) {
            let Ok(receipt) = serde_json::from_slice::<Receipt>(&body) else { return Ok(()) };
            prop_assert!(receipt.bar_ticks().is_normal() && receipt.holds(&receipt.notes));
            prop_assert!(receipt.key().is_none_or(|key| key.root() < 12));
        }
    }
}
