//! How loud a recording is, over all of its channels.

use ebur128::{EbuR128, Mode};

use crate::SampleRate;

/// Levels beside full scale. Silence has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loudness {
    /// Of the largest sample.
    pub peak_db: Option<f64>,
    /// Of the root mean square.
    pub rms_db: Option<f64>,
    /// Integrated loudness by EBU R 128, which needs 0.4 s of sound.
    pub lufs: Option<f64>,
}

/// Measures the [`Loudness`] of a stream.
pub struct LoudnessMeter {
    rate: SampleRate,
    weighted: Option<EbuR128>,
    peak: f32,
    energy: f64,
    count: usize,
}

impl LoudnessMeter {
    /// A meter at the start of a stream.
    pub fn new(rate: SampleRate) -> Self {
        Self { rate, weighted: None, peak: 0.0, energy: 0.0, count: 0 }
    }

    /// Takes the next samples, which must be finite.
    pub fn push(&mut self, interleaved: &[f32], channels: usize) {
        self.peak = interleaved.iter().fold(self.peak, |peak, sample| peak.max(sample.abs()));
        self.energy += interleaved.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>();
        self.count += interleaved.len();
        if self.weighted.is_none() {
            self.weighted = EbuR128::new(channels as u32, self.rate.0, Mode::I).ok();
        }
        if let Some(meter) = self.weighted.as_mut().filter(|meter| meter.channels() as usize == channels) {
            meter.add_frames_f32(interleaved).expect("the block has the meter's channels");
        }
    }

    /// Ends the stream.
    pub fn finish(self) -> Loudness {
        let finite = |level: f64| level.is_finite().then_some(level);
        Loudness {
            peak_db: finite(20.0 * f64::from(self.peak).log10()),
            rms_db: finite(10.0 * (self.energy / self.count as f64).log10()),
            lufs: self.weighted.and_then(|meter| finite(meter.loudness_global().ok()?)),
        }
    }
}
