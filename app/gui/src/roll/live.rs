//! The pitch curve of the take being recorded, drawing itself.

use eframe::egui::{Id, Stroke, Ui};
use humroll_dsp::{FRAME_PERIOD, Frame, Pitch, Seconds};
use humroll_score::{Beats, Bpm, Placement};
use humroll_session::Session;
use humroll_sketch::Viewport;

use super::surface::Surface;
use crate::theme;

const SHOWN: Seconds = Seconds(10.0);
/// The tracker may change its mind about this many of its latest frames.
const REVISABLE: usize = 50;

#[derive(Default)]
pub(crate) struct LiveCurve {
    frames: Vec<Frame>,
}

impl LiveCurve {
    pub(crate) fn follow(&mut self, session: &Session) {
        let first = self.frames.len().saturating_sub(REVISABLE);
        let latest = session.live_frames_since(first);
        if !latest.is_empty() {
            self.frames.splice(first.., latest);
        }
    }

    pub(crate) fn show(&self, ui: &Ui) {
        // At this tempo a beat is a second.
        let clock = Placement::new(Bpm(60.0), Seconds(0.0));
        let now = clock.beats(FRAME_PERIOD * self.frames.len() as f64);
        let end = (now + Beats(1.0)).max(clock.beats(SHOWN));
        let recent = &self.frames[self.frames.len().saturating_sub((SHOWN.0 / FRAME_PERIOD.0) as usize)..];
        let glide =
            |name: &str, pitch: f32| Pitch(ui.ctx().animate_value_with_time(Id::unique(name), pitch, 0.4));
        let (low, high) = range(recent);
        let viewport = Viewport::new(end - clock.beats(SHOWN), end, glide("low", low), glide("high", high));

        let surface = Surface::new(ui.max_rect(), viewport);
        let painter = ui.painter().with_clip_rect(surface.rect);
        let loudest = recent.iter().map(|frame| frame.peak).fold(0.3, f32::max);
        surface.paint_rows(&painter, None);
        surface.paint_lines(&painter, Beats(1.0), theme::RAISED);
        surface.paint_waveform(&painter, &self.frames, &clock, loudest);
        surface.paint_curve(&painter, &self.frames, &clock, 2.5, |pitch| pitch);
        painter.vline(surface.x_from_beats(now), surface.rect.y_range(), Stroke::new(1.5, theme::ALERT));
        surface.paint_edges(ui.painter(), Beats(1.0), |second| format!("{}:{:02}", second / 60, second % 60));
    }
}

/// The pitches to keep in view, in whole semitones and without the strays, so that the rows hold still.
fn range(frames: &[Frame]) -> (f32, f32) {
    let mut pitches: Vec<f32> = frames.iter().filter_map(|frame| Some(frame.pitch?.0)).collect();
    if pitches.len() < 10 {
        return (48.0, 67.0);
    }
    pitches.sort_by(f32::total_cmp);
    let strays = pitches.len() / 50;
    (pitches[strays].floor() - 1.0, pitches[pitches.len() - 1 - strays].ceil() + 1.0)
}
