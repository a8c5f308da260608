//! The settings as the window shows them: the lane's own, under changes that are still on their way.

use humroll_score::{Auto, Grid};
use humroll_session::{Job, View, operations::LaneSet};
use humroll_sketch::{Gesture, Lane, Settings};

use crate::tasks::{Kind, Tasks};

pub(crate) struct Controls {
    /// What the user has chosen in this window. A new take starts from it.
    chosen: Settings,
    /// Changes that the session has not yet applied.
    on_the_way: Settings,
    /// The slider or number being dragged, and its latest change.
    drag: Option<(Gesture, Job)>,
    gestures: u64,
}

impl Controls {
    pub(crate) fn new() -> Self {
        let mut chosen = Settings::default();
        chosen.grid = Some(Grid::SIXTEENTH);
        Self { chosen, on_the_way: Settings::default(), drag: None, gestures: 0 }
    }

    /// The settings of a new take: the user's, or else FL Studio's tempo and time signature.
    pub(crate) fn for_new_take(&self, view: &View) -> Settings {
        let mut settings = self.chosen.clone();
        // These belong to one take.
        (settings.bar_one, settings.engine, settings.lowest, settings.highest) = Default::default();
        settings.bpm = settings.bpm.or(view.project().map(|fl| Auto::Given(fl.tempo)));
        if view.lanes.is_empty() {
            settings.meter = settings.meter.or(view.project().map(|fl| fl.meter));
        } else {
            // The lanes share these, and undo may have changed them since they were chosen.
            (settings.key, settings.meter) = (None, None);
        }
        settings
    }

    pub(crate) fn shown(&mut self, view: &View, lane: Option<&Lane>, tasks: &Tasks) -> Settings {
        if !tasks.is_running(Kind::Setting) {
            self.on_the_way = Settings::default();
        }
        lane.map_or_else(|| self.for_new_take(view), |lane| self.on_the_way.or(&lane.settings))
    }

    /// Applies `change`. While `dragging`, changes add up to one undo step.
    pub(crate) fn apply(&mut self, change: Settings, dragging: bool, lane: Option<&Lane>, tasks: &mut Tasks) {
        if change != Settings::default() {
            self.chosen = change.or(&self.chosen);
            if let Some(lane) = lane {
                self.on_the_way = change.or(&self.on_the_way);
                let gesture = self.gesture();
                // Another engine may have to listen to the whole take.
                let kind = if change.engine.is_some() { Kind::Load } else { Kind::Setting };
                let operation =
                    LaneSet { lane: Some(lane.id.clone()), settings: change, gesture: Some(gesture) };
                self.drag = Some((gesture, tasks.submit(kind, operation, |_, _| {})));
            }
        }
        if !dragging {
            self.drag = None;
        }
    }

    fn gesture(&mut self) -> Gesture {
        if let Some((gesture, overtaken)) = &self.drag {
            // If it has not started yet, it need not: a slow disk then never makes a slider lag behind.
            overtaken.cancel();
            return *gesture;
        }
        self.gestures += 1;
        Gesture(self.gestures)
    }
}
