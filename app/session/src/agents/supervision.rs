//! Carrying a change of the switches to calls that are running, in whichever process.

use std::{thread, time::Duration};

use humroll_error::Result;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Client, Errand};
use crate::Session;

/// How soon a running call learns that another process has saved the switches.
const CALL_POLL: Duration = Duration::from_millis(20);
const BETWEEN_ANNOUNCEMENTS: Duration = Duration::from_secs(1);

impl Session {
    /// From now until no call is running, those that the switches come to forbid are cancelled.
    pub(super) fn supervise_calls(&self) {
        let session = self.downgrade();
        let supervise = move || {
            thread::sleep(CALL_POLL);
            while session.upgrade().is_some_and(|session| session.check_calls()) {
                thread::sleep(CALL_POLL);
            }
        };
        if thread::Builder::new().spawn(supervise).is_err() {
            self.with_gate(|gate| gate.is_supervised = false);
        }
    }

    /// Says whether any is running.
    fn check_calls(&self) -> bool {
        let caller = self.with_gate(|gate| {
            gate.enforce();
            let caller = gate.callers().next();
            gate.is_supervised = caller.is_some();
            caller
        });
        caller.inspect(|client| self.meet(client)).is_some()
    }

    /// Counts `client` as connected, here and at the link's owner, which answers with any window's switches.
    pub(super) fn meet(&self, client: &Client) {
        let wants_ruling = self.with_gate(|gate| {
            gate.meet(client);
            gate.wants_ruling()
        });
        if wants_ruling {
            let ruling = self.ask_owner(&Errand::Presence(client.clone())).flatten();
            self.with_gate(|gate| gate.follow(ruling));
        }
    }

    /// For a window. It gets the link only between calls, so until then the owner has to be told its switches.
    pub(crate) fn keep_announcing_switches(&self) {
        let session = self.downgrade();
        let announcer = thread::spawn(move || {
            while let Some(session) = session.upgrade() {
                session.announce_switches();
                drop(session);
                thread::park_timeout(BETWEEN_ANNOUNCEMENTS);
            }
        });
        self.with_gate(|gate| gate.set_announcer(announcer.thread().clone()));
    }

    fn announce_switches(&self) {
        let switches = self.with_gate(|gate| {
            gate.enforce();
            gate.announcement()
        });
        let clients: Option<Vec<Client>> = switches.and_then(|it| self.ask_owner(&Errand::Announcement(it)));
        self.with_gate(|gate| clients.iter().flatten().for_each(|client| gate.meet(client)));
    }

    /// `None` unless another process owns the link.
    fn ask_owner<T: DeserializeOwned>(&self, errand: &Errand) -> Option<T> {
        let answer = self.fl().errand_elsewhere(json!(errand))?;
        serde_json::from_value::<Result<T>>(answer).ok()?.ok()
    }
}
