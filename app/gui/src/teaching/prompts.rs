//! Asking for one drum after another within one recording, and noting which stretch holds which.

use std::ops::Range;

use humroll_dsp::{FRAME_PERIOD, Frame, Seconds};
use humroll_sketch::TaughtPart;

use super::onsets::onsets;

pub(crate) const HITS_WANTED: usize = 5;
/// After the last hit wanted. It is longer for a slow producer, so that one hit more is not taken for the next drum.
const PAUSE_WHEN_DONE: Range<Seconds> = Seconds(0.8)..Seconds(2.0);
const PAUSE_IN_GAPS: f64 = 1.5;
/// After too few hits, or none, the next drum is asked for all the same.
const PAUSE_WHEN_SHORT: Seconds = Seconds(2.5);
const PAUSE_WHEN_SILENT: Seconds = Seconds(6.0);
/// A noisy room may leave no pause.
const LONGEST_PART: Seconds = Seconds(15.0);
/// The click of a mouse, which the microphone hears, has died away by then.
const CLICK_FRAMES: usize = 30;

/// One drum's stretch of the recording.
struct Part {
    frames: Range<usize>,
    hit_count: usize,
}

pub(crate) struct Prompts {
    /// The names of the rows, in the order in which they are asked for.
    rows: Vec<String>,
    /// One for each row that has had its turn, and one for the row whose turn it is.
    parts: Vec<Part>,
}

impl Prompts {
    pub(crate) fn new(rows: Vec<String>) -> Self {
        let mut prompts = Self { rows, parts: Vec::new() };
        prompts.start_part(CLICK_FRAMES);
        prompts
    }

    fn start_part(&mut self, frame: usize) {
        self.parts.push(Part { frames: frame..frame, hit_count: 0 });
    }

    /// The row whose turn it is, until all have had theirs.
    pub(crate) fn current(&self) -> Option<&str> {
        self.rows.get(self.parts.len() - 1).map(String::as_str)
    }

    pub(crate) fn is_at_first(&self) -> bool {
        self.parts.len() == 1
    }

    /// How many hits `row` has had, once its turn has come.
    pub(crate) fn hit_count(&self, row: &str) -> Option<usize> {
        self.rows.iter().zip(&self.parts).find(|(name, _)| *name == row).map(|(_, part)| part.hit_count)
    }

    /// Takes in the recording so far, and goes on to the next row at a pause.
    pub(crate) fn follow(&mut self, frames: &[Frame]) {
        let is_asking = self.current().is_some();
        let Some(part) = self.parts.last_mut().filter(|_| is_asking) else { return };
        let onsets = onsets(frames, part.frames.start);
        part.hit_count = onsets.len();
        part.frames.end = frames.len().max(part.frames.start);
        let pause = match onsets[..] {
            [] => PAUSE_WHEN_SILENT,
            [first, .., last] if onsets.len() >= HITS_WANTED => {
                let mean_gap = duration(first..last) / (onsets.len() - 1) as f64;
                (mean_gap * PAUSE_IN_GAPS).max(PAUSE_WHEN_DONE.start).min(PAUSE_WHEN_DONE.end)
            }
            _ => PAUSE_WHEN_SHORT,
        };
        let quiet_since = onsets.last().copied().unwrap_or(part.frames.start);
        if duration(quiet_since..frames.len()) >= pause || duration(part.frames.clone()) >= LONGEST_PART {
            self.start_part(frames.len());
        }
    }

    /// Drops what this row has had, and goes on to the next.
    pub(crate) fn skip(&mut self, frames: &[Frame]) {
        self.parts.last_mut().into_iter().for_each(|part| part.hit_count = 0);
        self.start_part(frames.len() + CLICK_FRAMES);
    }

    /// Drops what this row has had, and asks for it again.
    pub(crate) fn restart(&mut self, frames: &[Frame]) {
        self.parts.pop();
        self.start_part(frames.len() + CLICK_FRAMES);
    }

    /// Asks for the row before again.
    pub(crate) fn go_back(&mut self, frames: &[Frame]) {
        self.parts.pop();
        self.restart(frames);
    }

    /// The stretches that have hits.
    pub(crate) fn parts(&self) -> Vec<TaughtPart> {
        let with_hits = self.rows.iter().zip(&self.parts).filter(|(_, part)| part.hit_count > 0);
        let taught = |(row, Part { frames, .. }): (&String, &Part)| TaughtPart {
            row: row.clone(),
            from: duration(0..frames.start),
            to: Some(duration(0..frames.end)),
        };
        with_hits.map(taught).collect()
    }
}

fn duration(frames: Range<usize>) -> Seconds {
    FRAME_PERIOD * frames.len() as f64
}

#[cfg(test)]
mod tests {
    use humroll_dsp::{ANALYSIS_RATE, Tracker, synth};

    use super::*;

    /// A letter is a quarter of a second.
    fn recording(steps: &str) -> Vec<Frame> {
        let mut samples = synth::beatbox(&synth::groove(steps, 60.0, Seconds(0.0)), ANALYSIS_RATE);
        samples.resize(steps.len() * ANALYSIS_RATE.0 as usize / 4, 0.0);
        let mut tracker = Tracker::new();
        tracker.push(&samples);
        tracker.frames_since(0).collect()
    }

    fn kick_and_snare() -> Prompts {
        Prompts::new(vec!["Kick".to_owned(), "Snare".to_owned()])
    }

    fn follow(prompts: &mut Prompts, frames: &[Frame], span: Range<usize>) {
        span.step_by(3).for_each(|end| prompts.follow(&frames[..end.min(frames.len())]));
    }

    /// Each part's row, and the steps that lie in it, without the rests.
    fn sorted(prompts: &Prompts, steps: &str) -> Vec<String> {
        let letters = |part: &TaughtPart| {
            let is_in = |step: usize| (part.from..part.to.unwrap()).contains(&Seconds(step as f64 / 4.0));
            let within = steps.chars().enumerate().filter(|&(step, it)| it != '.' && is_in(step));
            format!("{} {}", part.row, String::from_iter(within.map(|(_, it)| it)))
        };
        prompts.parts().iter().map(letters).collect()
    }

    #[test]
    fn each_drum_gets_its_own_hits_however_many_and_however_slow() {
        for (steps, expected) in [
            ("...k.k.k.k.k......s.s.s.s.s.....", vec!["Kick kkkkk", "Snare sssss"]),
            ("...k...k...k...k...k...k........o.o.o.o.o.....", vec!["Kick kkkkkk", "Snare ooooo"]),
            ("...k.k.k............c.c.c.c.c.....", vec!["Kick kkk", "Snare ccccc"]),
            ("............................s.s.s.s.s.....", vec!["Snare sssss"]),
            (&".".repeat(52), vec![]),
        ] {
            let frames = recording(steps);
            let mut prompts = kick_and_snare();
            follow(&mut prompts, &frames, 0..frames.len());
            assert_eq!(sorted(&prompts, steps), expected);
            assert_eq!(prompts.current(), None, "{steps}");
        }
    }

    #[test]
    fn what_came_before_a_restart_a_step_back_or_a_skip_is_left_out() {
        let steps = "...c.c.r..o.o.o.o.o......s.r..k.k.k.k.k......c.c.r......";
        let frames = recording(steps);
        let mut prompts = kick_and_snare();
        let actions: [fn(&mut Prompts, &[Frame]); 3] = [Prompts::restart, Prompts::go_back, Prompts::skip];
        let mut now = 0;
        // Each `r` is the mouse.
        for ((step, _), action) in steps.match_indices('r').zip(actions) {
            follow(&mut prompts, &frames, now..25 * step);
            now = 25 * step;
            action(&mut prompts, &frames[..now]);
        }
        follow(&mut prompts, &frames, now..frames.len());
        assert_eq!(sorted(&prompts, steps), ["Kick kkkkk"]);
        assert_eq!(prompts.current(), None);
    }
}
