//! Onsets, as peaks of the spectral flux: how steeply the bands of the spectrum rise.

use crate::partials::Stft;
use crate::{SampleRate, Seconds};

pub(super) const RATE: SampleRate = SampleRate(22_050);
const WINDOW: usize = 1024;
const HOP: usize = 128;

/// The time between two values of the onset strength.
pub(super) const PERIOD: Seconds = Seconds(HOP as f64 / RATE.0 as f64);

/// An attack shows as it enters the window, this long before it reaches the middle.
const LEAD: Seconds = Seconds(0.004);

/// Bands are a third of an octave wide, where the bins allow. Each is compared with itself so many frames ago.
const BAND_RATIO: f32 = 1.26;
const LOOK_BACK: usize = 3;

/// A band counts from 50 dB below the loudest so far. So gain does not matter, and neither does hiss.
const FLOOR: f32 = 1e-5;

/// Two onsets are at least this many frames apart, and each stands out from this many on either side.
const SPACING: usize = 7;
const SURROUNDINGS: usize = 24;

/// An onset's bands rise by at least this, on average, above the usual.
const LEAST_RISE_DB: f32 = 1.0;

/// A note that is cut short splashes into other bands too, but a window later it is 25 dB down.
const RELEASED: f32 = 0.003;

/// An attack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Onset {
    /// When it starts.
    pub time: Seconds,
    /// The decibels by which the spectrum's bands rise, on average.
    pub strength: f32,
}

pub(super) struct OnsetStrength {
    stft: Stft,
    edges: Vec<usize>,
    /// The bands' powers in the latest frames, the oldest first.
    recent: [Vec<f32>; LOOK_BACK + 1],
    loudest: f32,
    strengths: Vec<f32>,
    powers: Vec<f32>,
}

impl OnsetStrength {
    pub(super) fn new() -> Self {
        let next = |&bin: &usize| Some((bin + 2).max((bin as f32 * BAND_RATIO) as usize));
        let edges: Vec<usize> =
            std::iter::successors(Some(2), next).take_while(|&it| it <= WINDOW / 2).collect();
        let recent = std::array::from_fn(|_| vec![0.0; edges.len() - 1]);
        Self {
            stft: Stft::new(WINDOW, HOP),
            edges,
            recent,
            loudest: 1e-9,
            strengths: Vec::new(),
            powers: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        self.stft.push(samples, |spectrum| {
            self.recent.rotate_left(1);
            let [before, .., now] = &mut self.recent;
            for (power, edges) in now.iter_mut().zip(self.edges.windows(2)) {
                *power = spectrum[edges[0]..edges[1]].iter().map(|bin| bin.norm_sqr()).sum();
            }
            self.loudest = now.iter().copied().fold(self.loudest, f32::max);
            self.powers.push(now.iter().sum());
            let floor = FLOOR * self.loudest;
            let rise_db =
                |(now, before): (&f32, &f32)| 10.0 * ((now + floor) / (before + floor)).max(1.0).log10();
            self.strengths.push(now.iter().zip(&*before).map(rise_db).sum::<f32>() / now.len() as f32);
        });
    }

    /// For each frame, how far its rise is above the mean of its surroundings.
    pub(super) fn finish(self) -> Vec<f32> {
        let above_usual = |(frame, rise): (usize, &f32)| {
            let around = near(&self.strengths, frame, SURROUNDINGS);
            let before = self.powers[frame.saturating_sub(LOOK_BACK)];
            let is_release = self.powers.get(frame + WINDOW / HOP).is_some_and(|&it| it < RELEASED * before);
            if is_release { 0.0 } else { (rise - around.iter().sum::<f32>() / around.len() as f32).max(0.0) }
        };
        self.strengths.iter().enumerate().map(above_usual).collect()
    }
}

pub(super) fn pick(strengths: &[f32]) -> Vec<Onset> {
    let mut onsets: Vec<Onset> = Vec::new();
    for (frame, &strength) in strengths.iter().enumerate() {
        let time = time_of(frame);
        let is_apart = onsets.last().is_none_or(|last| time - last.time > PERIOD * SPACING as f64);
        if strength >= LEAST_RISE_DB
            && is_apart
            && near(strengths, frame, SPACING).iter().all(|&it| it <= strength)
        {
            onsets.push(Onset { time, strength });
        }
    }
    onsets
}

pub(super) fn time_of(frame: usize) -> Seconds {
    if frame < LOOK_BACK { Seconds(0.0) } else { PERIOD * frame as f64 + LEAD }
}

fn near(values: &[f32], index: usize, reach: usize) -> &[f32] {
    &values[index.saturating_sub(reach)..(index + reach + 1).min(values.len())]
}
