//! Reading checkpoints of format 1, which hold a whole piano roll from before a write, and one from after it.

use humroll_score::Ppq;
use serde::Deserialize;

use super::Saved;
use crate::notes::{AttributedNote, Edit, FlNote, RollId};

/// The records that format 2 does not have.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum RollRecord {
    Roll {
        #[serde(flatten)]
        id: RollId,
        ppq: Ppq,
        notes: Vec<FlNote>,
    },
    /// Only a write that was read back has one.
    RollLeft {
        #[serde(flatten)]
        id: RollId,
        notes: Vec<FlNote>,
    },
    UnknownRoll {
        notes: Vec<FlNote>,
    },
}

/// Gives the records of format 2 that mean the same. `parse` reads those that both formats have.
pub(super) fn migrate<'t>(lines: impl Iterator<Item = &'t str>, parse: impl Fn(&str) -> Saved) -> Vec<Saved> {
    let unowned = |notes: Vec<FlNote>| Vec::from_iter(notes.into_iter().map(AttributedNote::of_producer));
    let mut saved = Vec::new();
    // The indices of the edits whose outcome is not known yet.
    let mut open: Vec<usize> = Vec::new();
    for line in lines {
        match serde_json::from_str(line) {
            Ok(RollRecord::Roll { id, ppq, notes }) => {
                open.push(saved.len());
                saved.push(Saved::Edit(Edit::between(id, ppq, &unowned(notes), &[])));
            }
            Ok(RollRecord::RollLeft { id, notes }) => {
                let found = open.iter().rposition(|&index| saved[index].roll() == Some(id));
                if let Some(Saved::Edit(edit)) = found.map(|place| &mut saved[open.remove(place)]) {
                    *edit = Edit::between(id, edit.ppq, &edit.removed, &unowned(notes));
                }
            }
            Ok(RollRecord::UnknownRoll { notes }) => saved.push(Saved::Lost(format!(
                "The {} notes of a piano roll to which FL moved in mid-write; undo it in FL",
                notes.len()
            ))),
            Err(_) => saved.push(parse(line)),
        }
    }
    let unknown = open.iter().filter_map(|&index| saved[index].roll()).map(|RollId { pattern, channel }| {
        Saved::Lost(format!(
            "Any notes added to channel {channel} in pattern {pattern}, which this checkpoint cannot tell from \
             the producer's"
        ))
    });
    let unknown: Vec<Saved> = unknown.collect();
    [saved, unknown].concat()
}
