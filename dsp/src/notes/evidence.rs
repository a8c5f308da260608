//! What each frame says for and against a note.

use crate::frame::Timbre;
use crate::{Frame, Pitch};

#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    pub(super) pitch: Option<Pitch>,
    pub(super) pitch_weight: f32,
    pub(super) level_db: f32,
    pub(super) rest_cost: f32,
    pub(super) onset_cost: f32,
}

impl Evidence {
    pub(super) fn weigh(frames: &[Frame], timbres: &[Timbre]) -> Vec<Self> {
        let levels: Vec<f32> =
            timbres.iter().map(|it| 10.0 * (it.bands.iter().sum::<f32>() + 1e-14).log10()).collect();
        let mut voiced: Vec<f32> =
            frames.iter().zip(&levels).filter_map(|(f, &l)| f.pitch.map(|_| l)).collect();
        voiced.sort_by(f32::total_cmp);
        let loud = voiced.get(voiced.len() * 9 / 10).copied().unwrap_or(0.0);
        let weigh = |i: usize| {
            let near = levels[i.saturating_sub(10)..levels.len().min(i + 11)]
                .iter()
                .copied()
                .fold(f32::MIN, f32::max);
            let sounding = frames[i].pitch.is_some() && levels[i] > (loud - 30.0).max(near - 12.0);
            Self {
                pitch: frames[i].pitch,
                pitch_weight: if sounding { 1.0 - timbres[i].aperiodicity } else { 0.0 },
                level_db: levels[i] - loud,
                rest_cost: if sounding { 1.5 } else { -1.5 },
                onset_cost: 4.0,
            }
        };
        (0..frames.len()).map(weigh).collect()
    }
}
