//! The tools for FL Studio.

mod automation;
mod channels;
mod checkpoints;
mod connection;
mod effects;
mod equalizer;
mod generators;
mod introspection;
mod levels;
mod mix_check;
mod mixer;
mod overview;
mod parts;
mod patterns;
mod piano_roll;
mod playlist;
mod plugins;
mod project;
mod recording_options;
mod roll_add;
mod roll_copy;
mod roll_edits;
mod roll_range;
mod roll_read;
mod routing;
mod self_test;
mod steps;
mod swing;
mod transport;
mod values;
mod windows;

pub(crate) use checkpoints::{Applied, all_or_nothing};
pub(crate) use piano_roll::{Added, Destination, add_in_beats, policy_of};
pub(crate) use transport::{Tempo, set_tempo};
pub(crate) use values::Written;

use crate::{operation::Operation, table::TableRef};

pub(crate) fn operations(table: TableRef) -> Vec<Operation> {
    let files = [
        overview::operations(),
        connection::operations(),
        introspection::operations(),
        self_test::operations(table),
        checkpoints::operations(table),
        transport::operations(),
        recording_options::operations(),
        patterns::operations(),
        channels::operations(),
        steps::operations(),
        swing::operations(),
        mixer::operations(),
        levels::operations(),
        mix_check::operations(),
        routing::operations(),
        effects::operations(),
        equalizer::operations(),
        plugins::operations(),
        playlist::operations(),
        automation::operations(),
        project::operations(),
        windows::operations(),
        roll_read::operations(),
        roll_add::operations(),
        piano_roll::operations(),
        roll_edits::operations(),
        roll_copy::operations(),
        generators::operations(),
        parts::operations(),
    ];
    files.into_iter().flatten().collect()
}
