//! The tempo and key that a file's spectrum shows, or those that it states unless that contradicts them.

use std::path::Path;

use humroll_audio::FileMusicAnalysis;
use humroll_dsp::{Harmony, MusicAnalysis, Seconds};
use humroll_error::Result;
use humroll_score::{Beats, Bpm, Key, StatedKey, tempo_confidence};
use humroll_session::Job;

/// A pulse is often heard at these multiples of the beat.
const PULSE_RATIOS: [f64; 7] = [1.0, 0.5, 2.0, 2.0 / 3.0, 1.5, 0.75, 4.0 / 3.0];

/// The share to which it must be one of them.
const PULSE_TOLERANCE: f64 = 0.02;

pub(super) struct Spectrum {
    pub(super) file: FileMusicAnalysis,
    pub(super) bpm: Option<Bpm>,
    pub(super) bpm_confidence: f64,
    /// The likeliest first, each with its fit.
    pub(super) keys: Vec<(Key, f32)>,
}

impl Spectrum {
    pub(super) fn of(job: &Job, path: &Path) -> Result<Self> {
        let mut file =
            humroll_audio::analyse_music(path, &mut job.analysing("Surveying the file.".to_owned()))?;
        let stated = humroll_audio::stated_by(path, file.music.duration);
        let keys = keys_of(&file.music.harmony, stated.key);
        let heard = file.music.beat.map(|beat| Bpm((600.0 / beat.0).round() / 10.0));
        let ratio_to = |bpm: Bpm| {
            let is_near =
                |ratio: &f64| heard.is_none_or(|it| (it.0 / bpm.0 / ratio - 1.0).abs() < PULSE_TOLERANCE);
            PULSE_RATIOS.into_iter().find(is_near).map(|ratio| (bpm, ratio))
        };
        let believed = stated.bpm.and_then(ratio_to);
        if let Some((bpm, _)) = believed.filter(|&(_, ratio)| ratio != 1.0) {
            file.music.beats = steady_beats(&file.music, bpm);
        }
        let bpm = believed.map(|(bpm, _)| bpm).or(heard);
        let attacks = Vec::from_iter(file.music.onsets.iter().map(|onset| onset.time));
        let bpm_confidence = bpm.map_or(0.0, |bpm| tempo_confidence(&attacks, bpm));
        Ok(Self { file, bpm, bpm_confidence, keys })
    }
}

fn keys_of(harmony: &Harmony, stated: Option<StatedKey>) -> Vec<(Key, f32)> {
    let heard = Key::likeliest(harmony);
    let believed =
        heard.first().and_then(|&(best, fit)| Some((stated?.borne_out_by(&harmony.chroma, best)?, fit)));
    believed.map_or(heard, |key| vec![key])
}

/// Beats at `bpm`, from the first that was heard to the end.
fn steady_beats(music: &MusicAnalysis, bpm: Bpm) -> Vec<Seconds> {
    let first = music.beats.first().copied().unwrap_or_default();
    let beats = (0_u32..).map(|count| first + bpm.seconds(Beats(count.into())));
    beats.take_while(|&time| time < music.duration).collect()
}
