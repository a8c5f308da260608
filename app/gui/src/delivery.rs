//! Sending a lane to FL Studio, taking a send back, and knowing which lanes FL has.

use std::sync::Arc;

use humroll_error::{Error, ErrorCode};
use humroll_fl::{Sent, TakenBack, channel_of_row};
use humroll_operations::{LaneCountReplaced, LaneSend, LaneSent, LaneStandings, LaneTakeBack, SongSend};
use humroll_session::View;
use humroll_sketch::Lane;

use crate::{app::App, notices::Notices, panel_state::Sheet, tasks::Kind};

/// FL cannot be reached for one of these reasons until the producer has gone through the guide.
const NOT_SET_UP: [ErrorCode; 3] = [ErrorCode::NoFolder, ErrorCode::NotInstalled, ErrorCode::Outdated];

/// Whether every lane would be sent as it would have been before, and to the same place.
fn sends_alike(old: &View, new: &View) -> bool {
    let is_alike = |(old, new): (&Lane, &Lane)| {
        old.id == new.id && Arc::ptr_eq(&old.phrase, &new.phrase) && old.settings == new.settings
    };
    old.folder == new.folder
        && old.project() == new.project()
        && old.lanes.len() == new.lanes.len()
        && old.lanes.iter().zip(&new.lanes).all(is_alike)
}

fn is_as_shown(sent: &Sent) -> bool {
    sent.confirmed && sent.warnings.is_empty() && sent.changed_in_fl == 0
}

/// The lane's name, and where it went unless that says so.
fn placed(LaneSent { name, sent, .. }: &LaneSent) -> String {
    match &sent.channel {
        _ if sent.drum_channels.len() > 1 => format!("{name} in {} channels", sent.drum_channels.len()),
        Some(channel) if channel.name != *name => format!("{name} in {}", channel.name),
        _ => name.clone(),
    }
}

impl App {
    /// Compares the lanes with their last sends again, if anything has changed.
    pub(crate) fn follow_standings(&mut self) {
        if self.view.project().is_none() {
            self.delivery.standings = Default::default();
            self.delivery.compared = None;
        } else if !self.tasks.is_running(Kind::Standings)
            && !self.delivery.compared.as_ref().is_some_and(|compared| sends_alike(compared, &self.view))
        {
            self.delivery.compared = Some(self.view.clone());
            self.tasks.submit(Kind::Standings, LaneStandings {}, |app, found| app.delivery.standings = found);
        }
    }

    pub(crate) fn send(&mut self, lane: Option<String>) {
        self.submit_send(LaneSend { lane, ..LaneSend::default() });
    }

    pub(crate) fn send_selection(&mut self, lane: &Lane) {
        let ids = lane.shown().notes.iter().map(|note| note.id);
        let notes = Some(ids.filter(|id| self.editor.selected.contains(id)).collect());
        self.submit_send(LaneSend { lane: Some(lane.id.clone()), notes, ..LaneSend::default() });
    }

    pub(crate) fn send_all(&mut self) {
        self.notices.clear();
        self.delivery.sending = self.tasks.attempt(Kind::Fl, SongSend::default(), |app, outcome| {
            app.delivery.compared = None;
            let changed = outcome.iter().flat_map(|all| &all.lanes).filter(|it| it.sent.checkpoint.is_some());
            app.delivery.sent_together = changed.map(|it| it.lane.clone()).collect();
            match outcome {
                Ok(all) if all.lanes.iter().all(|lane| is_as_shown(&lane.sent)) => {
                    let names = Vec::from_iter(all.lanes.iter().map(placed));
                    app.notices.confirm(format!("In FL Studio now: {}.", names.join(", ")));
                }
                Ok(all) => app.notices.warn(all.to_string()),
                Err(error) if error.code == ErrorCode::NoChannel => app.notices.fail(error.message),
                Err(error) => app.show_unsent(error),
            }
        });
    }

    /// Reads the roll, and then asks.
    pub(crate) fn offer_to_replace(&mut self, lane: String) {
        self.notices.clear();
        self.tasks.submit(Kind::Fl, LaneCountReplaced { lane: Some(lane.clone()) }, |app, count| {
            app.open_sheet(Sheet::Replace);
            app.delivery.replacing = Some((lane, count));
        });
    }

    pub(crate) fn replace_everything(&mut self) {
        self.sheets.open = None;
        if let Some((lane, count)) = self.delivery.replacing.take() {
            self.submit_send(LaneSend {
                lane: Some(lane),
                replace: true,
                agreed: Some(count),
                ..LaneSend::default()
            });
        }
    }

    fn submit_send(&mut self, operation: LaneSend) {
        self.notices.clear();
        self.delivery.sent_together.clear();
        self.delivery.sending = self.tasks.attempt(Kind::Fl, operation, |app, outcome| {
            app.delivery.compared = None;
            match outcome {
                Ok(sent) => app.show_sent(&sent),
                Err(error) => app.show_unsent(error),
            }
        });
    }

    fn show_sent(&mut self, sent: &Sent) {
        let report = if is_as_shown(sent) { Notices::confirm } else { Notices::warn };
        report(&mut self.notices, sent.to_string());
    }

    fn row_without_channel(&self) -> Option<&str> {
        let channels = &self.view.project()?.channels;
        let rows = self.rows_sent_apart()?;
        Some(&rows.into_iter().find(|row| channel_of_row(row, channels).is_none())?.name)
    }

    fn show_unsent(&mut self, error: Error) {
        if NOT_SET_UP.contains(&error.code) {
            self.open_sheet(Sheet::Connect);
        } else if let Some(row) = self.row_without_channel().filter(|_| error.code == ErrorCode::NoChannel) {
            self.notices.fail(format!(
                "Nothing was sent, since {row} has no channel in FL Studio. Choose one in the list beside its name, or \
                 send all rows to one channel, under Into FL."
            ));
        } else if !error.is_cancellation() {
            self.notices.fail(match self.delivery.sending.progress().stage.trim_end_matches('.') {
                "" => error.message,
                stage => format!("Stopped at \"{stage}\". {error}"),
            });
        }
    }

    pub(crate) fn take_back(&mut self, lane: Option<String>) {
        self.notices.clear();
        self.tasks.submit(Kind::Fl, LaneTakeBack { lane: lane.clone() }, move |app, back| {
            app.delivery.sent_together.retain(|it| Some(it) != lane.as_ref());
            app.show_taken_back(&[back]);
        });
    }

    /// The lanes that Take all back would act on.
    pub(crate) fn lanes_sent_together(&self) -> Vec<String> {
        let is_in_fl = |id: &&String| self.delivery.standings.lanes.get(*id).is_some_and(|it| it.sends > 0);
        self.delivery.sent_together.iter().filter(is_in_fl).cloned().collect()
    }

    pub(crate) fn take_all_back(&mut self) {
        self.notices.clear();
        self.delivery.sent_together = self.lanes_sent_together();
        self.take_next_back(Vec::new());
    }

    /// The last sent goes first. After a failure the rest stay listed, so the command goes on from there.
    fn take_next_back(&mut self, mut done: Vec<TakenBack>) {
        let Some(lane) = self.delivery.sent_together.last().cloned() else {
            return self.show_taken_back(&done);
        };
        self.tasks.submit(Kind::Fl, LaneTakeBack { lane: Some(lane) }, |app, back| {
            app.delivery.sent_together.pop();
            app.delivery.compared = None;
            done.push(back);
            app.take_next_back(done);
        });
    }

    fn show_taken_back(&mut self, all: &[TakenBack]) {
        self.delivery.compared = None;
        let is_sure = all.iter().all(|back| back.confirmed && back.warnings.is_empty());
        let report = if is_sure { Notices::confirm } else { Notices::warn };
        report(&mut self.notices, Vec::from_iter(all.iter().map(ToString::to_string)).join(" "));
    }
}
