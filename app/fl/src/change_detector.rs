//! Noticing that the project has changed, at the cost of one exchange with FL. Reading it takes six or more.

use std::{process, time::SystemTime};

use humroll_error::Result;
use humroll_link::{EACH, call};
use humroll_score::PatternNumber;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    owner::LinkResources,
    project::{FIRST_API_WITH_EMPTY_PATTERNS, LAST_PATTERN, Project},
};

/// How many patterns after the last one in use are watched too.
const PATTERN_MARGIN: i64 = 32;

/// Watches the project for the process that owns the link. It never claims the link itself.
pub struct ChangeDetector {
    fingerprint: Box<dyn Fn(Extent) -> Option<Fingerprint> + Send>,
    last: Option<Fingerprint>,
}

/// The part of the project that is polled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Extent {
    channel_count: i64,
    last_pattern: PatternNumber,
}

/// Values that are quick to read, and that change when the project does.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    owner_process: u32,
    load: String,
    /// A run of the piano-roll script arms the hotkey, and tells the time signature.
    roll_script_ran: Option<SystemTime>,
    last_delivery: Option<SystemTime>,
    /// Not asked on macOS, where that starts a program.
    may_press_keys: Option<bool>,
    values: Value,
}

impl ChangeDetector {
    pub(crate) fn new(fingerprint: impl Fn(Extent) -> Option<Fingerprint> + Send + 'static) -> Self {
        Self { fingerprint: Box::new(fingerprint), last: None }
    }

    /// Whether the project, last read as `known`, should be read again. That is so after a change since the last
    /// call, and whenever this cannot tell. It is also so while another process owns the link, which a window gets
    /// only by asking for the project.
    pub fn sees_change(&mut self, known: &Project) -> bool {
        let last_in_use = known.patterns.last().map_or(known.current_pattern, |pattern| pattern.number);
        let extent = Extent {
            channel_count: known.channels.len() as i64,
            last_pattern: LAST_PATTERN.min(PatternNumber(last_in_use.0 + PATTERN_MARGIN)),
        };
        let fingerprint =
            (self.fingerprint)(extent).filter(|fingerprint| fingerprint.owner_process == process::id());
        let has_changed = fingerprint.is_none() || fingerprint != self.last;
        self.last = fingerprint;
        has_changed
    }
}

/// `None` where the script has to be greeted first.
pub(crate) fn fingerprint(resources: &LinkResources, extent: &Extent) -> Result<Option<Fingerprint>> {
    resources.setup.host.find_fl()?;
    let Some(connection) = resources.link.resume() else { return Ok(None) };
    let patterns = 1..extent.last_pattern.0 + 1;
    let mut calls = vec![
        call!("mixer.getCurrentTempo"),
        call!("general.getRecPPQ"),
        call!("general.getRecPPB"),
        // An empty pattern is one bar long, which is all that this script sees of the denominator.
        call!("patterns.getPatternLength", LAST_PATTERN),
        // Most edits change one of these two.
        call!("general.getUndoHistoryCount"),
        call!("general.getUndoHistoryLast"),
        call!("channels.selectedChannel"),
        call!("channels.channelCount"),
        call!("channels.getChannelName", EACH).over(0..extent.channel_count),
        call!("patterns.patternNumber"),
        call!("patterns.getPatternName", EACH).over(patterns.clone()),
    ];
    if connection.hello.api >= FIRST_API_WITH_EMPTY_PATTERNS {
        calls.push(call!("patterns.isPatternDefault", EACH).over(patterns));
    }
    Ok(Some(Fingerprint {
        owner_process: process::id(),
        load: connection.hello.project_load_id(),
        roll_script_ran: resources.folder.receipt().metadata().and_then(|receipt| receipt.modified()).ok(),
        last_delivery: resources.ledger.modified(),
        may_press_keys: (!cfg!(target_os = "macos")).then(|| resources.setup.host.keyboard().is_ok()),
        values: connection.read_briefly(&calls)?,
    }))
}
