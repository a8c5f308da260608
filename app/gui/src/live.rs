//! Switching Live on and off, having it follow the lane on show, and keeping what it remembers.

use humroll_operations::{LiveKeep, LivePorts, LiveSet, LiveStart, LiveStop};
use humroll_session::LivePlan;
use humroll_sketch::Settings;

use crate::{app::App, tasks::Kind};

/// What the window remembers of Live.
#[derive(Default)]
pub(crate) struct LiveBar {
    /// What the session was last told to play.
    pub(crate) plan: LivePlan,
    /// The system's MIDI ports, as last listed.
    pub(crate) ports: Vec<String>,
}

impl App {
    pub(crate) fn is_live(&self) -> bool {
        self.listening.live.is_some()
    }

    fn live_plan(&self) -> LivePlan {
        match self.lane() {
            Some(lane) => LivePlan { lane: Some(lane.id.clone()), settings: Settings::default() },
            None => LivePlan { lane: None, settings: self.settings() },
        }
    }

    pub(crate) fn toggle_live(&mut self) {
        if self.is_live() {
            // The meter goes back to the usual buffer.
            self.tasks.submit(Kind::Live, LiveStop {}, |app, _| app.open_microphone());
        } else if !self.tasks.is_running(Kind::Live) {
            self.live.plan = self.live_plan();
            let LivePlan { lane, settings } = self.live.plan.clone();
            self.tasks.submit(Kind::Live, LiveStart { lane, settings, listener: None }, |_, _| {});
        }
    }

    /// One change at a time, so that an earlier one cannot overtake a later.
    pub(crate) fn follow_live(&mut self) {
        if !self.is_live() || self.tasks.is_running(Kind::Live) {
            return;
        }
        let plan = self.live_plan();
        if plan != self.live.plan {
            self.live.plan = plan.clone();
            // If the lane has gone or Live has stopped meanwhile, the next frame knows.
            self.tasks.attempt(Kind::Live, LiveSet { lane: plan.lane, settings: plan.settings }, |_, _| {});
        }
    }

    pub(crate) fn list_live_ports(&mut self) {
        // Where there is no MIDI at all, choosing a port says so.
        self.tasks.attempt(Kind::Other, LivePorts {}, |app, listed| {
            app.live.ports = listed.map(|listed| listed.ports).unwrap_or_default();
        });
    }

    pub(crate) fn keep_live(&mut self) {
        self.notices.clear();
        // There were no clicks to sing to.
        let settings = match self.lane() {
            Some(lane) => self.controls.for_next_take(&self.view, lane, false),
            None => self.controls.of_new_lane(&self.view, false),
        };
        let lane = self.lane().map(|lane| lane.id.clone());
        self.tasks.submit(Kind::Keep, LiveKeep { lane, settings }, Self::show_new_take);
    }
}
