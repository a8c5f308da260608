//! Which channels play in which pattern, as the step sequencer shows it.
//!
//! That needs neither the piano-roll script nor FL's focus, but it shows only notes that start on a step.

use std::collections::BTreeMap;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, Flag, call};
use humroll_score::{ChannelIndex, PatternNumber};

use crate::{control::Control, project::Selection, transaction::Transaction};

/// Most channels that play at all show it within so many steps, and need no further look.
const STEPS_AT_ONCE: i64 = 32;
/// FL takes about a second for so many.
const MOST_STEPS_READ: i64 = 40_000;
const MOST_PATTERNS_VISITED: usize = 24;

impl Transaction<'_> {
    /// The channels that have a note on a step, in as many of `patterns` as can soon be read.
    ///
    /// FL shows only the current pattern's steps. So it is taken to the others and back, if `may_move`.
    pub fn channels_in_patterns(
        &mut self,
        patterns: &[PatternNumber],
        may_move: bool,
    ) -> Result<BTreeMap<PatternNumber, Vec<ChannelIndex>>> {
        self.lock_writes()?;
        let position = Selection::read(self)?;
        let mut found = BTreeMap::new();
        let mut steps_left = MOST_STEPS_READ;
        let mut look = |fl: &mut Self, pattern| -> Result<()> {
            if steps_left > 0 {
                fl.go_to_pattern(pattern)?;
                let channels = fl.channels_with_steps(&position, pattern, &mut steps_left)?;
                found.extend(channels.map(|channels| (pattern, channels)));
            }
            Ok(())
        };
        if patterns.contains(&position.pattern) {
            look(self, position.pattern)?;
        }
        let others = Vec::from_iter(patterns.iter().filter(|&&pattern| pattern != position.pattern));
        if may_move && !others.is_empty() {
            let visit =
                |fl: &mut Self| others.iter().take(MOST_PATTERNS_VISITED).try_for_each(|&&it| look(fl, it));
            match self.preserving_view(visit) {
                // A dialog is open, or the producer is at work.
                Err(Error {
                    code: ErrorCode::Busy | ErrorCode::NotApplied | ErrorCode::PatternChanged,
                    ..
                }) => {}
                outcome => outcome?,
            }
        }
        Ok(found)
    }

    /// Of the current `pattern`. `None` if that would take more than `steps_left`.
    fn channels_with_steps(
        &mut self,
        position: &Selection,
        pattern: PatternNumber,
        steps_left: &mut i64,
    ) -> Result<Option<Vec<ChannelIndex>>> {
        let length: i64 = self.read_one(Control::PatternSteps(pattern).read())?;
        let mut silent = Vec::from_iter(position.channels());
        for first in (0..length).step_by(STEPS_AT_ONCE as usize) {
            self.check_cancel()?;
            let steps = first..length.min(first + STEPS_AT_ONCE);
            *steps_left -= (steps.end - steps.start) * silent.len() as i64;
            if *steps_left < 0 {
                return Ok(None);
            }
            let row = |channel| call!("channels.getGridBit", pattern, channel, EACH).over(steps.clone());
            let rows: Vec<Vec<Flag>> = self.read_all(&Vec::from_iter(silent.iter().map(row)))?;
            let mut has_step = rows.into_iter().map(|row| row.into_iter().any(Flag::is_set));
            silent.retain(|_| has_step.next() == Some(false));
        }
        Ok(Some(position.channels().filter(|channel| !silent.contains(channel)).collect()))
    }
}
