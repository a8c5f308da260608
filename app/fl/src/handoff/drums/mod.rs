//! Sending a drum lane, whose rows can each have a channel.

mod channel_names;
mod fpc;
mod routing;
mod rows;

use humroll_error::Result;
use humroll_link::errors;
use humroll_score::DrumRouting;

pub use channel_names::channel_of_row;
pub(super) use channel_names::names_a_drum;
pub(crate) use routing::kit_note;
pub(super) use routing::{Rack, parts_of};
pub use rows::deliver_rows;

use super::{Delivery, DrumMap, RollCount, Sent, part::Part, parts};
use crate::{
    progress::Stage,
    project::{Selection, read_channels},
    transaction::Transaction,
};

/// How a drum lane was dealt with.
pub(super) enum Outcome {
    Sent(Sent),
    /// It is for one channel, and this FL can only be given it unread, as a melody is. Nothing has been written.
    AsNotes(Delivery),
}

pub(super) fn send(fl: &mut Transaction<'_>, delivery: &Delivery, map: &DrumMap) -> Result<Outcome> {
    fl.report_stage(Stage::Connecting)?;
    let is_for_one_channel = map.routing != DrumRouting::Rows;
    let as_notes = || {
        let notes = routing::on_kit_notes(&delivery.notes, map)?;
        Ok(Outcome::AsNotes(Delivery { notes, drums: None, ..delivery.clone() }))
    };
    if is_for_one_channel && fl.hello().is_err_and(|why| errors::means_no_link(&why)) {
        return as_notes();
    }
    let parts = read_parts(fl, delivery, map)?;
    parts::send(fl, &parts, delivery.replace.agreed_digest())?.map(Outcome::Sent).map_or_else(as_notes, Ok)
}

pub(super) fn count(fl: &mut Transaction<'_>, delivery: &Delivery, map: &DrumMap) -> Result<RollCount> {
    let parts = read_parts(fl, delivery, map)?;
    parts::count(fl, &parts)
}

fn read_parts(fl: &mut Transaction<'_>, delivery: &Delivery, map: &DrumMap) -> Result<Vec<Part>> {
    let selection = Selection::read(fl)?;
    let rack = Rack {
        channels: &read_channels(fl, &selection)?,
        selected: selection.channel,
        current_pattern: selection.pattern,
        load: &fl.hello()?.project_load_id(),
    };
    parts_of(delivery, map, &rack, &fl.resources.ledger)
}
