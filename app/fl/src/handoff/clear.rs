//! Emptying a pattern roll by roll. FL's own call for that saves no notes, and may open a dialog that blocks scripts.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{Flag, call};
use humroll_score::{ChannelIndex, PatternNumber};

use super::{Roll, Target, read::DESELECT};
use crate::{
    notes::ReplacePolicy,
    project::Selection,
    roll_script::require_receipts,
    transaction::{Change, Transaction, Verification},
};

/// What emptying a pattern did.
pub struct Cleared {
    /// The channels that had notes.
    pub channels: Vec<ChannelIndex>,
    /// The count of the pattern's notes.
    pub change: Change<Option<usize>>,
}

/// Removes every note of `pattern`, after saving it in the checkpoint.
pub fn clear_pattern(fl: &mut Transaction<'_>, pattern: PatternNumber) -> Result<Cleared> {
    require_receipts(&fl.hello()?)?;
    if is_untouched(fl, pattern)? {
        return Ok(Cleared { channels: Vec::new(), change: Change::new(Some(0), Some(0), true) });
    }
    fl.preserving_view(|fl| {
        fl.go_to_pattern(pattern)?;
        // Each roll takes FL half a second to open, so those that surely have notes come first.
        let mut rolls = Vec::new();
        for channel in Selection::read(fl)?.channels() {
            let has_steps = fl.steps_on(channel, pattern, 0)?.contains(&true);
            rolls.push((Target::of(fl, Some(channel), Some(pattern))?, has_steps));
        }
        rolls.sort_by_key(|(_, has_steps)| !has_steps);
        clear_rolls(fl, &rolls)
    })
}

/// A selection anywhere in the pattern fails the first roll that has notes, so nothing has been removed by then.
fn clear_rolls(fl: &mut Transaction<'_>, rolls: &[(Target, bool)]) -> Result<Cleared> {
    let mut channels = Vec::new();
    let mut count = 0;
    let mut verified = true;
    if let Some((first, _)) = rolls.first() {
        let mut roll = Roll::unopened(fl, first.clone());
        for (target, has_steps) in rolls {
            roll.go_to(target)?;
            let seen = roll.read_visible()?;
            if seen.notes.is_empty() && *has_steps {
                let message = format!("{} has notes that do not show. {DESELECT}", target.channel.name);
                return Err(Error::new(ErrorCode::Selection, message));
            }
            if seen.notes.is_empty() {
                continue;
            }
            channels.push(target.channel.index);
            count += seen.notes.len();
            let before = roll.snapshot_for(seen, &[], ReplacePolicy::Everything)?;
            let empty = before.baseline.contents.edited(Vec::new());
            verified &= roll.write(&before, &empty, None)? == Verification::ReadBack;
            if is_untouched(roll.fl, target.pattern.number)? {
                break;
            }
        }
    }
    channels.sort();
    Ok(Cleared { channels, change: Change::new(Some(count), verified.then_some(0), verified) })
}

fn is_untouched(fl: &mut Transaction<'_>, pattern: PatternNumber) -> Result<bool> {
    fl.read_one(call!("patterns.isPatternDefault", pattern)).map(Flag::is_set)
}
