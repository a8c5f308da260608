//! Live while it is on: it keeps the live player in step with the microphone, the lane and the destination.

use std::{
    path::Path,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use humroll_audio::{Buffering, LastMinute, LivePlayer, LiveReport, LiveVoice, Microphone, seconds_between};
use humroll_dsp::{
    Seconds,
    live::{LiveEvent, LiveKit},
};
use humroll_error::{Error, Result};
use humroll_fl::FlStudio;

use super::{
    KitSource, LivePlan, LiveView, Route, Shown,
    delay::RecentDelays,
    outlet::{Outlet, Sink, transposed},
};
use crate::view::View;

/// The rest between two tries at a microphone or a destination that has failed.
const BETWEEN_TRIES: Duration = Duration::from_secs(2);
/// A microphone that has lost sound this often gets twice the buffer, at most so many times.
const OVERRUNS_BORNE: usize = 3;
const MOST_DOUBLINGS: u32 = 3;

/// Is told each note-on and note-off soon after it has gone out, with its time since Live started.
pub type LiveListener = Box<dyn FnMut(Seconds, LiveEvent) + Send>;

/// What Live needs of the session.
pub(crate) struct Surroundings<'a> {
    pub(crate) view: &'a Arc<View>,
    pub(crate) fl: &'a FlStudio,
    pub(crate) home: &'a Path,
    /// Examples of drums are being recorded, and must not have drums played over them.
    pub(crate) is_teaching: bool,
    /// The microphone, which is opened if need be.
    pub(crate) microphone: &'a dyn Fn(Buffering) -> Result<Arc<Microphone>>,
    pub(crate) kit: &'a dyn Fn(&KitSource) -> Result<LiveKit>,
}

struct Playing {
    player: LivePlayer<Sink>,
    outlet: Outlet,
    route: Route,
    microphone: Weak<Microphone>,
    /// Since Live started.
    began: Seconds,
}

/// What failed, so that it is not tried again at once.
struct Failure {
    error: Error,
    when: Instant,
    /// Without one, it was the microphone.
    route: Option<Route>,
}

pub(crate) struct Running {
    plan: LivePlan,
    /// The plan's route, and the view that it was found in. Guessing the channels of drums takes a while.
    routed: Option<(Arc<View>, Result<Route>)>,
    listener: Option<LiveListener>,
    started: Instant,
    last_minute: Arc<LastMinute>,
    doublings: u32,
    playing: Option<Playing>,
    /// What was last played, while nothing is.
    idle: Option<(Outlet, Sink)>,
    failure: Option<Failure>,
    delays: RecentDelays,
    view: LiveView,
}

impl Running {
    pub(crate) fn new(plan: LivePlan, listener: Option<LiveListener>) -> Self {
        Self {
            plan,
            routed: None,
            listener,
            started: Instant::now(),
            last_minute: Arc::default(),
            doublings: 0,
            playing: None,
            idle: None,
            failure: None,
            delays: RecentDelays::default(),
            view: LiveView::default(),
        }
    }

    pub(crate) fn set_plan(&mut self, plan: LivePlan) {
        self.plan = plan;
        self.routed = None;
    }

    fn route(&mut self, view: &Arc<View>) -> Result<Route> {
        self.routed.take_if(|(known, _)| !Arc::ptr_eq(known, view));
        self.routed.get_or_insert_with(|| (Arc::clone(view), Route::of(view, &self.plan))).1.clone()
    }

    pub(crate) fn shown(&self) -> Shown {
        let output_delay = self.playing.as_ref().map(|playing| playing.outlet.delay()).unwrap_or_default();
        let delay = self.delays.median().map(|delay| delay + output_delay);
        let view = LiveView { delay, remembered: self.last_minute.length(), ..self.view.clone() };
        Shown { view, last_minute: Arc::clone(&self.last_minute), buffering: self.buffering() }
    }

    /// Why the microphone cannot be used, if that is the trouble.
    pub(crate) fn microphone_failure(&self) -> Option<Error> {
        self.failure.as_ref().filter(|failure| failure.route.is_none()).map(|failure| failure.error.clone())
    }

    fn buffering(&self) -> Buffering {
        Buffering::Least { doublings: self.doublings }
    }

    /// Takes in what has been played, and makes what is playing what should be.
    pub(crate) fn follow(&mut self, around: &Surroundings<'_>) {
        self.take_reports();
        self.failure.take_if(|failure| failure.when.elapsed() >= BETWEEN_TRIES);
        self.view.trouble = match self.keep_playing(around) {
            Ok(()) => self.playing.as_ref().and_then(|playing| playing.outlet.trouble()),
            Err(error) => {
                self.stop_playing();
                Some(error)
            }
        };
        self.view.warning = self.playing.as_ref().and_then(|playing| playing.outlet.warning());
    }

    fn keep_playing(&mut self, around: &Surroundings<'_>) -> Result<()> {
        let route = self.route(around.view);
        self.view.destination = route.as_ref().map(|route| route.name.clone()).unwrap_or_default();
        let microphone = self.listen(around)?;
        let route = route?;
        let is_current = |playing: &Playing| {
            route.continues(&playing.route)
                && playing.microphone.ptr_eq(&Arc::downgrade(&microphone))
                && !playing.outlet.is_lost()
                && !playing.player.has_stopped()
        };
        if around.is_teaching || !self.playing.as_ref().is_some_and(is_current) {
            self.stop_playing();
        }
        if let Some(playing) = &mut self.playing {
            playing.outlet.set_instrument(route.instrument);
            playing.player.set(self.plan.tracker_settings(around.view));
        } else if let Some(failure) = self.failure.as_ref().filter(|it| it.route.as_ref() == Some(&route)) {
            return Err(failure.error.clone());
        } else if !around.is_teaching {
            let started = self.start_playing(around, &microphone, &route);
            self.playing = Some(started.inspect_err(|error| self.fail(error, Some(route)))?);
        }
        Ok(())
    }

    fn listen(&mut self, around: &Surroundings<'_>) -> Result<Arc<Microphone>> {
        if let Some(error) = self.microphone_failure() {
            return Err(error);
        }
        let microphone = (around.microphone)(self.buffering()).inspect_err(|error| self.fail(error, None))?;
        microphone.remember_in(&self.last_minute);
        // Under a take it keeps its buffer, and its count.
        if microphone.buffering() == self.buffering() && microphone.status().overruns >= OVERRUNS_BORNE {
            self.doublings = (self.doublings + 1).min(MOST_DOUBLINGS);
        }
        Ok(microphone)
    }

    fn fail(&mut self, error: &Error, route: Option<Route>) {
        self.failure = Some(Failure { error: error.clone(), when: Instant::now(), route });
    }

    fn start_playing(
        &mut self,
        around: &Surroundings<'_>,
        microphone: &Arc<Microphone>,
        route: &Route,
    ) -> Result<Playing> {
        let kit = route.kit.as_ref().map(around.kit).transpose()?;
        let voice = match &kit {
            Some(kit) => LiveVoice::Drums(kit),
            None => LiveVoice::Notes(self.plan.tracker_settings(around.view)),
        };
        let (mut outlet, sink) = Outlet::open(route, self.idle.take(), around.fl, around.home)?;
        outlet.set_instrument(route.instrument);
        Ok(Playing {
            player: microphone.play_live(&voice, sink)?,
            outlet,
            route: route.clone(),
            microphone: Arc::downgrade(microphone),
            began: seconds_between(self.started, Instant::now()),
        })
    }

    fn stop_playing(&mut self) {
        let sink = self.playing.as_mut().and_then(|playing| playing.player.stop());
        self.take_reports();
        if let Some(playing) = self.playing.take() {
            self.idle = sink.map(|sink| (playing.outlet, sink));
        }
        self.view.note = None;
    }

    fn take_reports(&mut self) {
        let Some(Playing { player, route, began, .. }) = &mut self.playing else { return };
        for LiveReport { time, mut event, delay } in player.reports() {
            delay.into_iter().for_each(|delay| self.delays.push(delay));
            match &mut event {
                LiveEvent::NoteOn { pitch, onset, .. } => {
                    *pitch = self.view.note.insert(transposed(*pitch, route.transposition)).get();
                    *onset += *began;
                }
                LiveEvent::NoteOff { pitch } => {
                    *pitch = transposed(*pitch, route.transposition).get();
                    self.view.note.take_if(|note| note.get() == *pitch);
                }
                LiveEvent::Bend { .. } => {}
            }
            self.listener.iter_mut().for_each(|listener| listener(*began + time, event));
        }
    }
}

/// The listener hears of the last note's end too.
impl Drop for Running {
    fn drop(&mut self) {
        self.stop_playing();
    }
}
