//! The network's input for each candidate. Levels are relative, so the recording's gain does not matter.
//!
//! An instrument's partials hold still and a voice's never do, so most features compare a harmonic with itself
//! at other times. The network was trained with these scales, so changing one means training it again.

use arrayvec::ArrayVec;

use super::network::DILATIONS;
use super::salience::Candidate;
use super::spectrum::{BINS, Bins, Spectrum, nearest_bin};
use crate::inference::conv::WIDTH;
use crate::inference::graph::{Graph, INPUT_VECTORS};
use crate::inference::{larger, squash};
use crate::pitch::{MAX_CANDIDATES, Power, TopCandidates};

/// The harmonics whose level is shown, and the fewer that are described further.
pub(super) const HARMONICS: usize = 16;
const DESCRIBED: usize = 10;
const COMPARED: usize = 8;
const ECHOED: usize = 6;

/// Levels are shown down to this far below the loud level.
const FLOOR_DB: f32 = -75.0;

/// A harmonic is compared with itself this many frames before and after.
const CHANGE_FRAMES: usize = 2;

/// A peak is compared with the bins this far to either side, where a steady tone's has nearly ended.
const SKIRT_BINS: usize = 3;

/// An echo or a tail is weaker than what its bin held before. That peak is forgotten at 10 dB a second.
const PEAK_DECAY_DB: f32 = 0.2;

/// The bins at which the envelope of the whole frame is shown: 125, 500, 1,500 and 3,500 Hz.
const ENVELOPE_BINS: [usize; 4] = [16, 64, 192, 448];

/// In semitones: about the least movement of a voice between two frames.
const LEAST_MOVEMENT: f32 = 0.03;

type Row = ArrayVec<f32, { INPUT_VECTORS * WIDTH }>;

/// One frame of an excerpt.
pub(super) struct Frame {
    pub(super) spectrum: Spectrum,
    pub(super) candidates: [Candidate; MAX_CANDIDATES],
    pub(super) pyin: TopCandidates,
    pub(super) aperiodicity: f32,
}

/// What a frame is compared with.
struct Context<'a> {
    loud_dbfs: f32,
    before: &'a Bins,
    after: &'a Bins,
    /// Each bin's mean over the excerpt, without its pauses.
    usual: &'a Bins,
    earlier_peak: &'a Bins,
}

pub(super) fn graph(frames: &[Frame], pauses: &[bool], loud_dbfs: f32) -> Graph {
    let floor = loud_dbfs + FLOOR_DB;
    let mut usual = [0.0; BINS];
    let sounding = frames.iter().zip(pauses).filter(|&(_, &is_paused)| !is_paused);
    let count = sounding.clone().count();
    for (frame, _) in sounding {
        for (mean, level) in usual.iter_mut().zip(&frame.spectrum.level_db) {
            *mean += larger(*level, floor) / count as f32;
        }
    }
    let links: Vec<_> = DILATIONS.iter().map(|&dilation| links(frames, dilation)).collect();
    let pitch = |index: u16| {
        frames[usize::from(index) / MAX_CANDIDATES].candidates[usize::from(index) % MAX_CANDIDATES].pitch
    };

    let mut features = [(); INPUT_VECTORS].map(|()| Vec::with_capacity(frames.len() * MAX_CANDIDATES));
    let mut earlier_peak = [floor; BINS];
    for (index, frame) in frames.iter().enumerate() {
        let before = &frames[index.saturating_sub(CHANGE_FRAMES)].spectrum.level_db;
        let after = &frames[(index + CHANGE_FRAMES).min(frames.len() - 1)].spectrum.level_db;
        for (peak, level) in earlier_peak.iter_mut().zip(before) {
            *peak = larger(*level, *peak - PEAK_DECAY_DB);
        }
        let context = Context { loud_dbfs, before, after, usual: &usual, earlier_peak: &earlier_peak };
        for (rank, candidate) in frame.candidates.iter().enumerate() {
            let mut row = Row::new();
            context.describe_harmonics(&frame.spectrum, candidate, &mut row);
            context.describe_whole(frame, candidate, &mut row);
            for linked in links.iter().flat_map(|links| links[index * MAX_CANDIDATES + rank]) {
                let step = pitch(linked).0 - candidate.pitch.0;
                row.extend([squash(step), 0.6 * squash(step.abs() / (4.0 * LEAST_MOVEMENT)) - 1.0]);
            }
            debug_assert!(row.is_full());
            features.iter_mut().zip(row.as_chunks().0).for_each(|(part, vector)| part.push(*vector));
        }
    }
    Graph { per_frame: MAX_CANDIDATES, features, links }
}

/// For each candidate, the nearest in pitch of the frames `dilation` before and after.
fn links(frames: &[Frame], dilation: usize) -> Vec<[u16; 2]> {
    let nearest = |frame: usize, own: &Candidate| {
        let distances = frames[frame].candidates.map(|other| (other.pitch.0 - own.pitch.0).abs());
        let rank =
            (0..MAX_CANDIDATES).fold(0, |best, it| if distances[it] < distances[best] { it } else { best });
        (frame * MAX_CANDIDATES + rank) as u16
    };
    let of_frame = |(index, frame): (usize, &Frame)| {
        let sides = [index.saturating_sub(dilation), (index + dilation).min(frames.len() - 1)];
        frame.candidates.map(|own| sides.map(|side| nearest(side, &own)))
    };
    frames.iter().enumerate().flat_map(of_frame).collect()
}

impl Context<'_> {
    fn describe_harmonics(&self, spectrum: &Spectrum, candidate: &Candidate, row: &mut Row) {
        let position = |multiple: f32| multiple * candidate.fundamental;
        let level_at = |multiple: f32| self.level(&spectrum.level_db, nearest_bin(position(multiple)));
        for number in 1..=HARMONICS {
            let multiple = number as f32;
            let bin = nearest_bin(position(multiple));
            let own = level_at(multiple);
            let above = |other: &Bins| own - self.level(other, bin);
            row.extend([scaled(own), (own - self.relative(spectrum.envelope_db(bin))) / 8.0]);
            if number <= DESCRIBED {
                let skirts = [bin.saturating_sub(SKIRT_BINS), bin + SKIRT_BINS];
                let [lower, upper] = skirts.map(|bin| self.level(&spectrum.level_db, bin));
                let peak = spectrum.peak_near(position(multiple));
                row.extend([
                    squash(above(self.before) / 6.0),
                    squash(above(self.after) / 6.0),
                    squash((own - lower.midpoint(upper)) / 8.0),
                    peak.map_or(1.0, |peak| (peak - position(multiple)).abs().sqrt() * 1.5 - 1.0),
                ]);
            }
            if number <= COMPARED {
                row.extend([(own - level_at(multiple - 0.5)) / 15.0, above(self.usual) / 12.0]);
            }
            if number <= ECHOED {
                row.push(above(self.earlier_peak) / 12.0);
            }
        }
        // These are loud if the candidate is another's third harmonic.
        row.extend([2.0 / 3.0, 4.0 / 3.0].map(|multiple| scaled(level_at(multiple))));
    }

    fn describe_whole(&self, frame: &Frame, candidate: &Candidate, row: &mut Row) {
        let frame_db = (Power::new(frame.spectrum.power).decibels() - self.loud_dbfs).max(FLOOR_DB);
        // Salience grows as the root of a magnitude, so its fourth power is a power.
        let salience_db = 2.0 * Power::new(candidate.salience.powi(2)).decibels() - self.loud_dbfs;
        let [is_first, is_second] = frame.pyin.near(candidate.pitch).map(f32::from);
        row.extend([
            candidate.pitch.0 / 12.0 - 5.0,
            3.0 * candidate.salience / (frame.candidates[0].salience + f32::MIN_POSITIVE) - 2.0,
            salience_db.max(FLOOR_DB) / 15.0,
            2.0 * is_first,
            2.0 * is_second,
            3.0 * frame.aperiodicity.sqrt() - 1.5,
            frame_db / 10.0 + 1.0,
            1.0,
        ]);
        row.extend(ENVELOPE_BINS.map(|bin| scaled(self.relative(frame.spectrum.envelope_db(bin)))));
    }

    fn level(&self, levels_db: &Bins, bin: usize) -> f32 {
        self.relative(levels_db.get(bin))
    }

    /// Beside the loud level. Beyond the spectrum there is silence.
    fn relative(&self, level_db: Option<&f32>) -> f32 {
        level_db.map_or(FLOOR_DB, |level| larger(level - self.loud_dbfs, FLOOR_DB))
    }
}

fn scaled(level_db: f32) -> f32 {
    level_db / 15.0 + 2.4
}
