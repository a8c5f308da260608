//! Random loops of drums, bass, chords and a tune, and how often their tempo and key are found.

use humroll_dsp::MusicAnalyzer;
use humroll_score::{Key, Scale};
use rayon::prelude::*;

use super::{DRUM_CHANNEL, Instrument, MidiNote, SoundFontPlayer, Tonality};
use crate::metrics::mean;
use crate::rng::SeededRng;

/// The degree of each bar's chord.
const MAJOR_PROGRESSIONS: [[i32; 4]; 6] =
    [[0, 4, 5, 3], [0, 3, 4, 0], [0, 5, 3, 4], [0, 5, 1, 4], [0, 3, 0, 4], [0, 2, 3, 4]];
const MINOR_PROGRESSIONS: [[i32; 4]; 6] =
    [[0, 5, 2, 6], [0, 3, 4, 0], [0, 6, 5, 6], [0, 3, 5, 4], [0, 0, 5, 6], [0, 2, 6, 3]];

/// A bar in sixteenths. Each kit has a kick, a snare and a hat.
const KITS: [[&str; 3]; 6] = [
    ["x...x...x...x...", "....x.......x...", "..x...x...x...x."],
    ["x.......x.x.....", "....x.......x...", "x.x.x.x.x.x.x.x."],
    ["x.........x.....", "....x..x....x...", "x.x.x.x.x.x.x.x."],
    ["x.....x....x....", "........x.......", "xxxxxxxxxxxxxxxx"],
    ["x...x...x...x...", "...x..x....x..x.", "x.x.x.x.x.x.x.x."],
    ["", "", ""],
];
const DRUM_KEYS: [i32; 3] = [36, 38, 42];
const FIGURES: [&str; 5] =
    ["x...............", "x...x...x...x...", "x..x..x.x..x..x.", "..x...x...x...x.", "x.x.x.x.x.x.x.x."];

/// The shares of so many loops whose tempo is found within 2 %, up to half or double, and whose key is right.
pub(crate) fn shares_right(player: &SoundFontPlayer, count: u64) -> [f64; 2] {
    let outcome = |number| {
        let (samples, bpm, key) = perform(player, number);
        let mut analyzer = MusicAnalyzer::new();
        analyzer.push(&samples);
        let music = analyzer.finish();
        let ratio = music.beat.map_or(0.0, |beat| 60.0 / beat.0 / f64::from(bpm));
        [
            [0.5, 1.0, 2.0].iter().any(|multiple| (ratio / multiple - 1.0).abs() <= 0.02),
            Key::likeliest(&music.harmony).first().is_some_and(|&(found, _)| found == key),
        ]
    };
    let outcomes: Vec<[bool; 2]> = (0..count).into_par_iter().map(outcome).collect();
    [0, 1].map(|which| mean(outcomes.iter().map(|outcome| outcome[which].into())))
}

fn perform(player: &SoundFontPlayer, number: u64) -> (Vec<f32>, f32, Key) {
    let rng = &mut SeededRng::new(number);
    let bpm = rng.uniform(70.0, 175.0);
    let tonality = Tonality { root: rng.uniform(0.0, 12.0) as i32, is_minor: rng.chance(0.5) };
    let chords = rng.pick(if tonality.is_minor { &MINOR_PROGRESSIONS } else { &MAJOR_PROGRESSIONS });
    let kit = rng.pick(&KITS);
    let [bass, comping, tune] = [(); 3].map(|()| *rng.pick(&FIGURES));
    let sixteenth = 60.0 / 4.0 / bpm;
    let mut notes = Vec::new();
    for (bar, &chord) in chords.iter().enumerate() {
        let mut part = |channel, figure: &str, keys: &mut dyn FnMut() -> Vec<i32>| {
            for (place, _) in figure.match_indices('x') {
                let start = (16 * bar + place) as f32 * sixteenth;
                let length = figure[place + 1..].find('x').map_or(16 - place, |rest| rest + 1);
                let end = start + 0.9 * length as f32 * sixteenth;
                notes.extend(keys().into_iter().map(|key| MidiNote {
                    channel,
                    key,
                    start,
                    end,
                    velocity: 0.7,
                }));
            }
        };
        let above = |key, rise| tonality.key(tonality.step_from(key, chord + rise));
        part(0, bass, &mut || vec![above(31, 0)]);
        part(1, comping, &mut || [0, 2, 4].map(|rise| above(55, rise)).to_vec());
        part(2, tune, &mut || vec![above(69, *rng.pick(&[0, 0, 1, 2, 2, 3, 4, 4, 5]))]);
        for (figure, key) in kit.iter().zip(DRUM_KEYS) {
            part(DRUM_CHANNEL, figure, &mut || vec![key]);
        }
    }
    let semitones_sharp = rng.normal(0.08);
    let reverb = rng.up_to(0.8);
    let instruments = [[32, 33, 38, 39], [0, 4, 25, 89], [11, 73, 80, 81]].map(|programs| Instrument {
        program: *rng.pick(&programs),
        semitones_sharp,
        reverb,
    });
    let key = Key::new(tonality.root, if tonality.is_minor { Scale::MINOR } else { Scale::MAJOR });
    (player.play(&instruments, &notes, 64.0 * sixteenth), bpm, key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nine_in_ten_loops_give_their_tempo_and_key() -> anyhow::Result<()> {
        let [tempo, key] = shares_right(&SoundFontPlayer::load(crate::synth_music::SMALL)?, 60);
        assert!(tempo >= 0.9 && key >= 0.9, "tempo {tempo:.2}, key {key:.2}");
        Ok(())
    }
}
