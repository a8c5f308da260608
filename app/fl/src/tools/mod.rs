//! What can be asked of FL Studio by name. Each tool is defined once, beside the function that it runs.

mod automation;
mod channels;
mod checkpoints;
mod connection;
mod equalizer;
mod generators;
mod mixer;
mod patterns;
mod piano_roll;
mod playlist;
mod plugins;
mod project;
mod roll_edits;
mod self_test;
mod shapes;
mod solo;
mod steps;
mod tool;
mod transport;
mod windows;

use std::sync::LazyLock;

pub use tool::{Effect, Tool};

static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let groups = [
        connection::tools,
        self_test::tools,
        checkpoints::tools,
        transport::tools,
        patterns::tools,
        channels::tools,
        steps::tools,
        mixer::tools,
        equalizer::tools,
        plugins::tools,
        playlist::tools,
        automation::tools,
        project::tools,
        windows::tools,
        piano_roll::tools,
        roll_edits::tools,
        generators::tools,
    ];
    groups.into_iter().flat_map(|tools| tools()).collect()
});
