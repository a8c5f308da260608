//! Playing what is not in the sketch: another sketch, or a part that is on offer.

use std::ops::Range;

use humroll_audio::Sequence;
use humroll_dsp::Seconds;
use humroll_error::Result;
use humroll_score::{Beats, Instrument, Note, Placement};

use super::Session;
use crate::{job::Job, output::audible_notes, view::View};

impl Session {
    /// Plays the lanes of `song` and the `added` notes once through `span`, on the built-in synthesiser and in place
    /// of whatever is playing.
    pub fn audition(
        &self,
        song: &View,
        added: impl Iterator<Item = (Note, Instrument)>,
        span: Range<Beats>,
        job: &Job,
    ) -> Result<()> {
        self.input().refuse_while_recording()?;
        let notes = audible_notes(song, None).into_iter().chain(added).collect();
        let from = span.start;
        if !job.is_cancelled() {
            self.output()
                .play(Sequence::new(Placement::new(song.song.bpm, Seconds(0.0)), span, notes), from)?;
            // A stop may have overtaken it while the speaker opened.
            if job.is_cancelled() {
                self.output().stop();
            }
        }
        Ok(())
    }

    /// Whether the speaker plays something other than the sketch.
    pub fn is_auditioning(&self) -> bool {
        let state = self.output().state.lock();
        state.range.is_none()
            && state.speaker.as_ref().is_some_and(|(speaker, _)| speaker.position().is_some())
    }
}
