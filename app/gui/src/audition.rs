//! Hearing something that is not in the sketch: an idea in the library, or a part on offer.

use std::{path::PathBuf, time::Duration};

use humroll_error::Error;
use humroll_operations::{IdeaPlay, PartAdd, PartPlay, Playing};
use humroll_session::Job;

use crate::{app::App, panel_state::Sheet, tasks::Kind};

/// The speaker does not wake the window when it comes to the end.
const WATCH_PERIOD: Duration = Duration::from_millis(100);

#[derive(Clone, PartialEq)]
pub(crate) enum Auditioned {
    Idea(PathBuf),
    Part(PartAdd),
}

/// What is being heard, and the job that starts it.
pub(crate) struct Audition(Auditioned, Job);

impl App {
    pub(crate) fn is_auditioning(&self, what: &Auditioned) -> bool {
        self.audition.as_ref().is_some_and(|Audition(heard, _)| heard == what)
    }

    /// Plays `what` in place of whatever is playing, or stops it.
    pub(crate) fn toggle_audition(&mut self, what: Auditioned) {
        let was_heard = self.is_auditioning(&what);
        self.stop_audition();
        if was_heard {
            return;
        }
        let job = match what.clone() {
            Auditioned::Idea(folder) => {
                let report = |app: &mut Self, played: Result<Playing, Error>| {
                    let failure = played.err().filter(|error| !error.is_cancellation());
                    app.library.outcome = failure.map(|error| Err(error.message));
                };
                self.tasks.attempt(Kind::Audition, IdeaPlay { folder }, report)
            }
            Auditioned::Part(part) => self.tasks.submit(Kind::Audition, PartPlay(part), |_, _| {}),
        };
        self.audition = Some(Audition(what, job));
    }

    pub(crate) fn stop_audition(&mut self) {
        if let Some(Audition(_, job)) = self.audition.take() {
            job.cancel();
            self.stop_playing();
        }
    }

    /// Notices when it has ended, and ends an idea's when the library closes.
    pub(crate) fn follow_audition(&mut self) {
        let Some(Audition(heard, _)) = &self.audition else { return };
        let has_ended = !self.tasks.is_running(Kind::Audition) && !self.session.is_auditioning();
        if has_ended || self.is_take_in_progress() {
            self.audition = None;
        } else if matches!(heard, Auditioned::Idea(_)) && self.sheets.open != Some(Sheet::Library) {
            self.stop_audition();
        } else {
            self.context.request_repaint_after(WATCH_PERIOD);
        }
    }
}
