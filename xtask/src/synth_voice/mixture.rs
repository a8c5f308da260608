//! A singer among other sounds: a backing, a hall, echoes, or several of them.

use humroll_dsp::{ANALYSIS_RATE, Seconds};

use super::recording::{LENGTH, Recording, STEP};
use super::{room, singer};
use crate::effects::{self, Echo, Hall};
use crate::metrics::Label;
use crate::rng::SeededRng;
use crate::synth_music::SoundFontPlayer;
use crate::synth_music::backing::Ensemble::{Band, Bass, Drums, Melody, Quartet};
use crate::synth_music::backing::{self, Ensemble};

/// A rest of this length has room for a cut that no sound crosses.
const LONG_REST: Seconds = Seconds(0.45);

/// A recording, and whether it has more in it than a singer in an ordinary room.
pub(crate) struct Mixed {
    pub(crate) recording: Recording,
    pub(crate) is_accompanied: bool,
}

/// The mixture of this number, which is always the same. Some have no singer, and some nothing else.
pub(crate) fn mix(players: &[SoundFontPlayer], number: u64) -> Mixed {
    let rng = &mut SeededRng::new(number);
    if rng.chance(0.13) {
        return without_singer(players, rng);
    }
    let is_clean = rng.chance(0.2);
    let mut recording = singer::sing(is_clean, None, rng);
    if rng.chance(0.3) {
        stop_or_start_midway(&mut recording, rng);
    }
    let has_backing = rng.chance(0.64);
    let has_hall = rng.chance(if has_backing { 0.15 } else { 0.42 });
    let has_echo = rng.chance(if has_backing { 0.1 } else { 0.35 });

    let mut samples = room::capture(recording.samples, is_clean, rng);
    if has_echo {
        Echo::random(rng).apply(&mut samples, ANALYSIS_RATE);
    }
    if has_hall {
        Hall::random(rng).apply(&mut samples, ANALYSIS_RATE, rng);
    }
    if has_backing {
        let ensemble = if rng.chance(0.8) { Band } else { *rng.pick(&[Melody, Bass, Quartet, Drums]) };
        let backing = play(players, ensemble, &recording.labels, rng);
        effects::mix_in(&mut samples, &backing, rng.up_to(30.0) - 5.0);
    }
    Mixed {
        recording: Recording { samples, ..recording },
        is_accompanied: has_backing || has_hall || has_echo,
    }
}

/// One instrument alone is not accompanied, and is better left to pYIN.
fn without_singer(players: &[SoundFontPlayer], rng: &mut SeededRng) -> Mixed {
    let ensemble = *rng.pick(&[Melody, Melody, Bass, Quartet, Band, Band, Band]);
    let samples = play(players, ensemble, &[], rng);
    let recording =
        Recording { samples, labels: Vec::new(), curve: Vec::new(), has_words: false, is_clean: false };
    Mixed { recording, is_accompanied: !matches!(ensemble, Melody | Bass) }
}

fn play(players: &[SoundFontPlayer], ensemble: Ensemble, sung: &[Label], rng: &mut SeededRng) -> Vec<f32> {
    let played = backing::perform(rng.pick(players), ensemble, sung, LENGTH.0 as f32, rng);
    room::capture(played, rng.chance(0.4), rng)
}

/// Silences all that is before or after one of the rests, as an intro or an interlude does.
fn stop_or_start_midway(recording: &mut Recording, rng: &mut SeededRng) {
    let rests = recording.labels.windows(2).filter(|pair| pair[1].onset - pair[0].offset > LONG_REST);
    let cuts: Vec<Seconds> = rests.map(|pair| pair[0].offset + LONG_REST * 0.3).collect();
    if cuts.is_empty() {
        return;
    }
    let cut = *rng.pick(&cuts);
    let keeps_start = rng.chance(0.5);
    recording.labels.retain(|label| (label.onset < cut) == keeps_start);
    let step = ANALYSIS_RATE.samples(cut).0 as usize / STEP;
    let silenced = if keeps_start { step..recording.curve.len() } else { 0..step };
    recording.samples[silenced.start * STEP..silenced.end * STEP].fill(0.0);
    recording.curve[silenced].fill(None);
}
