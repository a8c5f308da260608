//! The last few seconds that the meter heard, which show before the first take that the microphone works.

use eframe::egui::{Align2, FontId, Rect, Stroke, Ui, pos2, remap, vec2};
use humroll_dsp::Pitch;
use humroll_score::NoteNumber;

use crate::theme::Palette;

const SECONDS: f64 = 3.0;
/// Fewer pitched readings than this are a noise, and not a voice.
const FEWEST_READINGS: usize = 4;
/// How far the picture reaches above and below the mean pitch.
const SEMITONES: f32 = 7.0;

/// Each reading, with its time by the window's clock.
#[derive(Default)]
pub(crate) struct PitchTrace(Vec<(f64, Option<Pitch>)>);

impl PitchTrace {
    /// Takes in a reading, and draws the curve. Returns false if there is none to draw.
    pub(crate) fn show(&mut self, ui: &Ui, rect: Rect, pitch: Option<Pitch>) -> bool {
        let now = ui.input(|input| input.time);
        let colour = Palette::of(ui).curve;
        self.0.retain(|(time, _)| now - time < SECONDS);
        self.0.push((now, pitch));
        let sung: Vec<f32> = self.0.iter().filter_map(|(_, pitch)| Some(pitch.as_ref()?.0)).collect();
        let Some(&last) = sung.last().filter(|_| sung.len() >= FEWEST_READINGS) else { return false };
        let middle = sung.iter().sum::<f32>() / sung.len() as f32;
        let point = |time: f64, pitch: f32| {
            let x = remap((time - now) as f32, -SECONDS as f32..=0.0, rect.x_range());
            rect.clamp(pos2(x, remap(pitch - middle, SEMITONES..=-SEMITONES, rect.y_range())))
        };
        for run in self.0.split(|(_, pitch)| pitch.is_none()) {
            let points = run.iter().filter_map(|&(time, pitch)| Some(point(time, pitch?.0)));
            ui.painter().line(points.collect(), Stroke::new(2.0, colour));
        }
        let place = point(now, last) + vec2(10.0, 0.0);
        let name = NoteNumber::nearest(Pitch(last));
        ui.painter().text(place, Align2::LEFT_CENTER, name, FontId::proportional(20.0), colour);
        true
    }
}
