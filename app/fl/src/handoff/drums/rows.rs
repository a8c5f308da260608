//! Delivering a tool's drums, each to a channel of its own.

use std::collections::BTreeMap;

use humroll_error::Result;
use humroll_score::{ChannelIndex, Note, NoteNumber, PatternNumber};

use super::routing::shortened;
use crate::{
    handoff::{
        Sent, Target,
        part::{Form, Part},
        parts, validate,
    },
    notes::{ReplacePolicy, STEP_PITCH, Source},
    transaction::Transaction,
};

/// Writes each channel's hits, as steps where those will do, once all have been read. A channel without hits only
/// loses what `policy` replaces. It leaves FL on `pattern`.
pub fn deliver_rows(
    fl: &mut Transaction<'_>,
    rows: &BTreeMap<ChannelIndex, Vec<Note>>,
    pattern: PatternNumber,
    policy: ReplacePolicy,
) -> Result<Sent> {
    validate(&Vec::from_iter(rows.values().flatten().cloned()))?;
    let midi = NoteNumber::saturating(STEP_PITCH);
    let mut parts = Vec::new();
    for (&channel, hits) in rows {
        let Target { channel, .. } = Target::of(fl, Some(channel), Some(pattern))?;
        let notes = shortened(hits).map(|hit| Note { midi, ..hit }).collect();
        parts.push(Part { channel, pattern, notes, form: Form::Row, source: Source::Tool, policy });
    }
    Ok(parts::send(fl, &parts, None)?.expect("only a kit can need another way"))
}
