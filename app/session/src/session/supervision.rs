//! Holding agents' calls to the switches, in whichever process those are changed.

use std::{mem, thread, time::Duration};

use humroll_error::Result;
use humroll_relay::Request;
use serde::{Deserialize, Serialize};

use super::Session;
use crate::{
    agents::{Admission, AgentGate, Caller, Client, Endpoint, Switches},
    job::Job,
};

/// How soon a running call learns that another process has saved the switches.
const CALL_POLL: Duration = Duration::from_millis(20);
const BETWEEN_ANNOUNCEMENTS: Duration = Duration::from_secs(1);

/// A client is still connected. The answer is any window's switches.
#[derive(Serialize, Deserialize)]
struct Presence(Client);

impl Request for Presence {
    const NAME: &'static str = "Presence";
    const WAITS_FOR_WINDOW: bool = true;
    type Response = Option<Switches>;

    fn is_repeatable(&self) -> bool {
        true
    }
}

/// The switches of a window that does not own the link. The answer is the owner's clients.
#[derive(Serialize, Deserialize)]
struct Announcement(Switches);

impl Request for Announcement {
    const NAME: &'static str = "Announcement";
    type Response = Vec<Client>;

    fn is_repeatable(&self) -> bool {
        true
    }
}

impl Session {
    /// Lets agents in unless the producer has ever switched them off, as a command line that opens a transport asks.
    pub fn expect_agents(&self) {
        self.with_gate(AgentGate::expect_agents);
    }

    /// Tells the window where agents are served over HTTP, or why they are not.
    pub fn set_endpoint(&self, endpoint: Option<Result<Endpoint, String>>) {
        self.with_gate(|gate| gate.set_endpoint(endpoint));
    }

    /// Sets the window's switches, and cancels the calls that they forbid.
    pub fn switch_agents(&self, enabled: Option<bool>, read_only: Option<bool>) -> Result<()> {
        self.with_gate(|gate| gate.switch(enabled, read_only))
    }

    /// Says that an agent is connected. Repeat it every second or so.
    pub fn announce(&self, client: &Client) {
        if self.saves() {
            return self.meet(client);
        }
        // Whatever keeps it from being heard comes up again with its next call.
        let here = || Ok(self.meet_as_owner(client));
        self.ask_owner(&Presence(client.clone()), here, &Job::default()).ok();
    }

    /// `client`, as one whose call this process has taken.
    pub fn caller(&self, client: &Client) -> Caller {
        Caller::new(client, self.home())
    }

    /// Counts `client` as connected, here and at the link's owner, which answers with any window's switches.
    pub fn meet(&self, client: &Client) {
        let should_ask_owner = self.with_gate(|gate| {
            gate.meet(client);
            gate.should_ask_owner()
        });
        if should_ask_owner {
            let window_switches = self.window_switches_elsewhere(client);
            self.with_gate(|gate| gate.follow(window_switches));
        }
    }

    /// The switches of a window in another process, if one is open.
    pub(super) fn window_switches_elsewhere(&self, client: &Client) -> Option<Switches> {
        self.fl().relay().ask_other(&Presence(client.clone())).flatten()
    }

    /// Counts the client of a relayed call as connected to this process, which owns the link.
    pub fn meet_relayed(&self, caller: &Caller) {
        self.meet_as_owner(&caller.client);
    }

    fn meet_as_owner(&self, client: &Client) -> Option<Switches> {
        self.with_gate(|gate| {
            gate.meet(client);
            // Whatever window this process followed has gone, or it would own the link.
            gate.follow(None);
            gate.window_switches()
        })
    }

    /// Does `work` if the switches allow it, and cancels `job` if they come to forbid it. The window lists the
    /// call, and whether `verified` finds proof in its result.
    pub fn supervise<T>(
        &self,
        caller: &Caller,
        call: Admission,
        job: &Job,
        work: impl FnOnce() -> Result<T>,
        verified: fn(&T) -> Option<bool>,
    ) -> Result<T> {
        job.attribute_to(caller.client.name());
        let admitted: Result<_> = self.with_gate(|gate| {
            let number = gate.admit(caller, call, job)?;
            Ok((number, mem::replace(&mut gate.is_supervised, true)))
        });
        let (number, was_supervised) = admitted?;
        if !was_supervised {
            self.start_checking_calls();
        }
        if !caller.client.is_polling {
            self.note_activity();
        }
        let outcome = work();
        self.with_gate(|gate| gate.release(number, outcome, verified))
    }

    pub(super) fn answer_about_agents(&self) {
        self.answer(|session, Presence(client), _| Ok(session.meet_as_owner(&client)));
        self.answer(|session, Announcement(switches), _| Ok(session.with_gate(|gate| gate.hear(switches))));
    }

    /// From now until no call is running, those that the switches come to forbid are cancelled.
    fn start_checking_calls(&self) {
        let session = self.downgrade();
        let check = move |_| {
            thread::sleep(CALL_POLL);
            while session.upgrade().is_some_and(|session| session.check_calls()) {
                thread::sleep(CALL_POLL);
            }
        };
        if self.threads().spawn("supervisor", check).is_err() {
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

    /// For a window. It gets the link only between calls, so until then the owner has to be told its switches.
    pub(super) fn keep_announcing_switches(&self) {
        let session = self.downgrade();
        let announcer = self.spawn("announcer", move |stop| {
            while session.upgrade().map(|session| session.announce_switches()).is_some()
                && stop.sleep(BETWEEN_ANNOUNCEMENTS)
            {}
        });
        self.with_gate(|gate| gate.set_announcer(announcer));
    }

    fn announce_switches(&self) {
        let switches = self.with_gate(|gate| {
            gate.enforce();
            gate.announcement()
        });
        let clients = switches.and_then(|it| self.fl().relay().ask_other(&Announcement(it)));
        self.with_gate(|gate| clients.iter().flatten().for_each(|client| gate.meet(client)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_a_mistake_keeps_agents_out_and_is_named() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("agents.json"), "{\"enabled\": true,}").unwrap();
        let view = Session::interactive(home.path()).view();
        let said = &view.settings_faults[0].message;
        assert!(said.contains("agents.json") && said.contains("trailing comma") && !view.agents.enabled);
    }
}
