//! The thread that plays FL's notes. It runs from the first note that is wanted until there has been none for a while,
//! since FL is asked twice a second meanwhile whether it is armed to record.

use std::{
    mem,
    sync::Arc,
    thread::{self, Thread},
    time::{Duration, Instant},
};

use humroll_error::Error;
use humroll_fl::live::{Key, LiveOutput, Routing};
use humroll_threads::StopSignal;
use parking_lot::{Condvar, Mutex};

use super::{
    follower::{Follower, Stroke},
    part::{FlPlayback, routing_of},
};
use crate::{
    session::{Session, WeakSession},
    view::View,
};

const LONGEST_SILENCE: Duration = Duration::from_secs(20);
/// If FL has not answered by then, the built-in synth starts, and FL takes over when it does.
const CONNECTING: Duration = Duration::from_secs(1);
const BETWEEN_ATTEMPTS: Duration = Duration::from_secs(2);
/// The speaker has no position once it has rendered the end, which is heard later.
const LONGEST_OUTPUT_DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(2);
const IDLE_TICK: Duration = Duration::from_millis(100);

/// The session's way to that thread.
#[derive(Default)]
pub(crate) struct FlPlayer {
    state: Mutex<State>,
    connected: Condvar,
}

#[derive(Default)]
struct State {
    /// The thread, and when it was last needed.
    running: Option<(Thread, Instant)>,
    /// The id of the lane that was last played or touched.
    shown_lane: String,
    /// Whether the thread has yet to say in the view how its first attempt went.
    is_connecting: bool,
    touch: Option<Touch>,
}

struct Touch {
    key: Key,
    velocity: f32,
    length: Duration,
}

impl FlPlayer {
    /// Starts the thread if Hear it in FL is on, or wakes it.
    pub(crate) fn wake(self: &Arc<Self>, session: &Session, shown_lane: &str) {
        if !is_wanted(&session.view()) {
            return;
        }
        let mut state = self.state.lock();
        shown_lane.clone_into(&mut state.shown_lane);
        let thread = state.running.take().map(|(thread, _)| thread).unwrap_or_else(|| {
            state.is_connecting = true;
            let player = Arc::clone(self);
            let weak = session.downgrade();
            session.spawn("notes in FL", move |stop| Running::default().run(&player, &weak, &stop))
        });
        thread.unpark();
        state.running = Some((thread, Instant::now()));
    }

    /// Waits a moment for the view to say whether FL takes notes.
    pub(crate) fn wait_until_connected(&self) {
        let mut state = self.state.lock();
        self.connected.wait_while_for(&mut state, |state| state.is_connecting, CONNECTING);
        // Only the first note waits for an FL that is slow.
        state.is_connecting = false;
    }

    /// Sounds a note, in place of the last one touched.
    pub(crate) fn touch(&self, key: Key, velocity: f32, length: Duration) {
        let mut state = self.state.lock();
        state.touch = Some(Touch { key, velocity, length });
        state.running.iter().for_each(|(thread, _)| thread.unpark());
    }
}

fn is_wanted(view: &View) -> bool {
    view.preferences.hear_in_fl && view.project().is_some()
}

#[derive(Default)]
struct Running {
    /// The outcome of the last attempt to reach FL, and its time.
    output: Option<(Result<LiveOutput, Error>, Instant)>,
    following: Option<Following>,
    /// With its end.
    touched: Option<(Key, Instant)>,
    /// What the view's sentence was last worked out from.
    reported: Option<(Arc<View>, String, Option<Error>)>,
}

struct Following {
    follower: Follower,
    /// Tells this playback from the next.
    started: Instant,
    /// When the speaker last had a position.
    last_reading: Instant,
}

impl Running {
    fn run(mut self, player: &FlPlayer, session: &WeakSession, stop: &StopSignal) {
        while let Some(session) = session.upgrade().filter(|_| !stop.is_set()) {
            if !self.is_needed(&session, &player.state.lock()) {
                self = Self::default();
                session.show(|view| {
                    view.fl_takes_notes = false;
                    view.why_not_in_fl = None;
                });
                // Only now may another thread start, or this could overwrite what that one shows.
                let mut state = player.state.lock();
                if !self.is_needed(&session, &state) {
                    *state = State::default();
                    return;
                }
            }
            let mut state = player.state.lock();
            let touch = state.touch.take();
            let shown_lane = state.shown_lane.clone();
            drop(state);

            self.connect(&session);
            self.report(&session, shown_lane);
            if mem::take(&mut player.state.lock().is_connecting) {
                player.connected.notify_all();
            }
            self.play(&session, touch);
            drop(session);
            if self.following.is_some() || self.touched.is_some() {
                // On Windows, only a sleep is as exact as this.
                thread::sleep(TICK);
            } else {
                stop.sleep(IDLE_TICK);
            }
        }
    }

    fn is_needed(&self, session: &Session, state: &State) -> bool {
        let was_woken = state.running.as_ref().is_some_and(|(_, woken)| woken.elapsed() < LONGEST_SILENCE);
        is_wanted(&session.view()) && (was_woken || self.following.is_some())
    }

    fn connect(&mut self, session: &Session) {
        let is_due =
            |(output, tried): &(Result<_, _>, Instant)| output.is_err() && tried.elapsed() > BETWEEN_ATTEMPTS;
        if self.output.as_ref().is_none_or(is_due) {
            self.output = Some((session.fl().preview_output(Routing::SILENT), Instant::now()));
        }
    }

    /// Has the view say whether FL takes notes. The playback follows that.
    fn report(&mut self, session: &Session, shown_lane: String) {
        let trouble = self.output.as_ref().and_then(|(output, _)| match output {
            Ok(output) => output.status().trouble(),
            Err(failure) => Some(failure.clone()),
        });
        let view = session.view();
        let is_known = |(known, lane, cause): &(Arc<View>, String, Option<Error>)| {
            Arc::ptr_eq(known, &view) && *lane == shown_lane && *cause == trouble
        };
        if self.reported.as_ref().is_some_and(is_known) {
            return;
        }
        let takes_notes = trouble.is_none();
        let why_not = match &trouble {
            Some(cause) => Some(format!("You hear the built-in synth. {cause}")),
            None => view.lanes.iter().filter(|lane| view.is_audible(lane)).find_map(|lane| {
                let cause = routing_of(&view, lane, lane.id == shown_lane)?.err()?;
                Some(format!("You hear {} on the built-in synth. {cause}", lane.name))
            }),
        };
        if view.fl_takes_notes != takes_notes || view.why_not_in_fl != why_not {
            session.show(|view| {
                view.fl_takes_notes = takes_notes;
                view.why_not_in_fl = why_not;
            });
        }
        self.reported = Some((view, shown_lane, trouble));
    }

    fn play(&mut self, session: &Session, touch: Option<Touch>) {
        let mut output = self.output.as_mut().and_then(|(output, _)| output.as_mut().ok());
        let play = &mut |stroke| match (&mut output, stroke) {
            (Some(output), Stroke::Press(key, velocity)) => output.press(key, velocity),
            (Some(output), Stroke::Release(key)) => output.release(key),
            (None, _) => {}
        };

        let (playback, position) = session.output().fl_playback();
        let now = Instant::now();
        let is_over = |following: &mut Following| {
            playback.as_ref().is_none_or(|playback| playback.started != following.started)
                || now - following.last_reading > LONGEST_OUTPUT_DELAY && position.is_none()
        };
        if let Some(mut following) = self.following.take_if(is_over) {
            following.follower.stop(play);
        }
        if let Some(FlPlayback { part, from, started }) = playback {
            if position.is_some() {
                let follower = self.following.take().map(|following| following.follower);
                let follower = follower.unwrap_or_else(|| Follower::new(Arc::clone(&part), from, started));
                self.following = Some(Following { follower, started, last_reading: now });
            }
            if let Some(Following { follower, .. }) = &mut self.following {
                follower.follow(&part);
                follower.advance(now, position, play);
            }
        }

        if let Some((key, _)) = self.touched.take_if(|(_, end)| touch.is_some() || *end <= now) {
            play(Stroke::Release(key));
        }
        if let Some(Touch { key, velocity, length }) = touch {
            play(Stroke::Press(key, velocity));
            self.touched = Some((key, now + length));
        }
    }
}
