//! Polling FL for events.

use humroll_error::Result;
use humroll_link::{EACH, Timeout, call};
use serde_json::{Value, json};

use crate::{
    control::Control,
    events::{Event, EventLog, Transport},
    project::Selection,
    transaction::Transaction,
};

impl Transaction<'_> {
    /// Polls FL, and gives the events after `cursor`, and the transport unless a project is loading.
    pub fn events_since(&mut self, cursor: u64) -> Result<(Vec<Event>, Option<Transport>)> {
        let mut log = self.resources.event_log.lock();
        poll(self, &mut log)?;
        Ok((log.since(cursor), log.transport()))
    }

    /// Once somebody watches, a write is noted even if the next one undoes it before they poll.
    pub fn poll_if_watched(&mut self) {
        let mut log = self.resources.event_log.lock();
        if log.has_started() {
            // Whoever watches meets the same failure.
            poll(self, &mut log).ok();
        }
    }
}

fn poll(fl: &mut Transaction<'_>, log: &mut EventLog) -> Result<()> {
    let hello = fl.greet(Timeout::Brief)?;
    let earlier = log.note_greeting(&hello);
    if !hello.loading {
        let was_refreshed = earlier.is_some_and(|earlier| earlier.refreshes != hello.refreshes);
        log.note_state(Transport::read(fl)?, fingerprint(fl)?, was_refreshed.then_some(hello.refresh_flags));
    }
    Ok(())
}

/// Values that are quick to read, and that most edits change.
fn fingerprint(fl: &mut Transaction<'_>) -> Result<Value> {
    let position = Selection::read(fl)?;
    let last_track: i64 = fl.read_one(call!("mixer.getTrackInfo"))?;
    let channels = 0..position.channel_count;
    let tracks = 0..last_track + 1;
    let values: Value = fl.read(&[
        call!("general.getUndoHistoryCount"),
        call!("general.getUndoHistoryLast"),
        call!("general.getChangedFlag"),
        Control::Tempo.read(),
        Control::PatternName(position.pattern).read(),
        call!("channels.getChannelName", EACH).over(channels.clone()),
        call!("channels.getChannelVolume", EACH, 0).over(channels),
        call!("mixer.getTrackVolume", EACH, 0).over(tracks.clone()),
        call!("mixer.isTrackMuted", EACH).over(tracks),
    ])?;
    Ok(json!([position.pattern, position.channel, values]))
}
