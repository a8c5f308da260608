//! New notes on their way to a roll, whether from a lane or from a tool.

use humroll_error::Result;
use humroll_fl_scripts::JobNote;
use humroll_score::{ChannelIndex, Meter, PatternNumber};

use super::Sent;
use crate::notes::{ReplacePolicy, Source};

/// Notes to write, where they go, and what they take the place of.
pub struct WriteRequest<'o> {
    /// Gives the notes for a given time signature, which only the piano-roll script knows for certain.
    pub notes_for_meter: &'o dyn Fn(Meter) -> Result<Vec<JobNote>>,
    /// Whether the notes were meant in bars, so that their positions depend on the length of one.
    pub is_in_bars: bool,
    /// Without one, FL's selected channel.
    pub channel: Option<ChannelIndex>,
    /// Without one, FL's current pattern.
    pub pattern: Option<PatternNumber>,
    /// Who will own the notes.
    pub source: Source,
    /// Which notes they take the place of.
    pub policy: ReplacePolicy,
    /// The roll as the producer agreed to have it replaced.
    pub agreed_digest: Option<u32>,
}

impl WriteRequest<'_> {
    /// The lane, if this is a send that can be taken back.
    pub(super) fn sender(&self) -> Option<Source> {
        Some(self.source).filter(|&source| source != Source::Tool)
    }
}

/// What came of it.
pub struct Delivered {
    /// What to tell the user.
    pub sent: Sent,
    /// How many notes the roll held before and after, where FL can tell.
    pub counts: Option<(usize, usize)>,
}
