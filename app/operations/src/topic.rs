//! The groups in which operations are listed.

use serde::Serialize;

/// What an operation is about. `humroll mcp --tools` takes its snake_case name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The link to FL Studio itself.
    Fl,
    /// Going back in FL.
    Checkpoint,
    /// FL's playback.
    Transport,
    /// FL's arrangements.
    Arrangement,
    /// FL's patterns.
    Pattern,
    /// FL's channel rack.
    Channel,
    /// FL's windows.
    Ui,
    /// The generators.
    Gen,
    /// FL's mixer.
    Mixer,
    /// FL's plugins.
    Plugin,
    /// FL's Playlist.
    Playlist,
    /// Recording automation in FL.
    Automation,
    /// FL's project.
    Project,
    /// FL's piano roll.
    PianoRoll,
    /// The sketch's lanes and takes, as the window shows them.
    Sketch,
    /// The model for chords.
    Models,
    /// The switches for agents.
    Agents,
    /// Finding and calling other operations.
    Tool,
    /// Transcribing for an agent.
    Voice,
    /// Measuring and cutting audio files.
    Audio,
    /// The line protocol: the sketch's documents and kernels.
    Creation,
}

serde_plain::derive_display_from_serialize!(Topic);

impl Topic {
    /// Whether its operations need the sketch, and not FL Studio.
    pub(crate) fn is_about_the_sketch(self) -> bool {
        matches!(self, Self::Creation | Self::Sketch)
    }
}
