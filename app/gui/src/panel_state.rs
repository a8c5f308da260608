//! What the sheets and the panels remember from one frame to the next.

use std::sync::Arc;

use humroll_fl::{Check, RollCount, SyncStatus};
use humroll_operations::Standings;
use humroll_session::{Job, View};
use humroll_sketch::{Gesture, Lane};
use serde_json::Value;

use crate::{client_setup::ClientSetup, teaching::Teaching};

/// A modal dialog inside the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sheet {
    Connect,
    Agents,
    Audio,
    Shortcuts,
    Replace,
    Teach,
    Kits,
    Library,
}

/// A page of the left column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Tab {
    #[default]
    Lane,
    Take,
    NoteFx,
    Arrange,
}

impl Tab {
    pub(crate) const ALL: [Self; 4] = [Self::Lane, Self::Take, Self::NoteFx, Self::Arrange];
}

/// The sheet that is open, and what it holds.
#[derive(Default)]
pub(crate) struct Sheets {
    pub(crate) open: Option<Sheet>,
    pub(crate) guide: Guide,
    pub(crate) copied: Option<ClientSetup>,
    pub(crate) audio: AudioSheet,
    pub(crate) teaching: Teaching,
    pub(crate) kits: KitsSheet,
}

/// The sheet that connects FL Studio.
#[derive(Default)]
pub(crate) struct Guide {
    pub(crate) checks: Vec<Check>,
    /// When to check again, by the window's clock.
    pub(crate) next_check: f64,
    /// Why installing failed.
    pub(crate) failure: Option<String>,
}

#[derive(Default)]
pub(crate) struct AudioSheet {
    /// The id and the name of each microphone, and of each output.
    pub(crate) devices: Vec<(String, String)>,
    pub(crate) outputs: Vec<(String, String)>,
    /// What the calibration found, or why it or the listing failed.
    pub(crate) outcome: Option<Result<String, String>>,
}

#[derive(Default)]
pub(crate) struct KitsSheet {
    /// What the lane's sounds are to be kept as.
    pub(crate) name: String,
    /// The kit that the producer is being asked about.
    pub(crate) forgetting: Option<String>,
    /// What was last done, or why it failed.
    pub(crate) outcome: Option<Result<String, String>>,
    /// About kits that cannot be read.
    pub(crate) warnings: Vec<String>,
}

#[derive(Default)]
pub(crate) struct StepsPanel {
    /// The lane that was last on show, and how many steps it had.
    pub(crate) seen: Option<(String, usize)>,
    /// The knob that was last turned, by its node and its name.
    pub(crate) last_change: Option<KnobChange>,
}

pub(crate) struct KnobChange {
    pub(crate) knob: (String, String),
    pub(crate) value: Value,
    pub(crate) job: Job,
    /// While the knob is held, its changes add up to one undo step.
    pub(crate) gesture: Option<Gesture>,
}

/// What has been sent to FL Studio, and what is being sent.
#[derive(Default)]
pub(crate) struct SendState {
    pub(crate) sending: Job,
    pub(crate) standings: Standings,
    /// The view that those were last asked for in.
    pub(crate) compared: Option<Arc<View>>,
    /// The ids of the lanes that Send all has changed in FL, in that order, while nothing has been sent since.
    pub(crate) sent_together: Vec<String>,
    /// The lane that the producer is being asked to replace everything with, and what that would remove.
    pub(crate) replacing: Option<(String, RollCount)>,
}

impl SendState {
    pub(crate) fn standing(&self, lane: &Lane) -> SyncStatus {
        self.standings.lanes.get(&lane.id).copied().unwrap_or_default()
    }
}
