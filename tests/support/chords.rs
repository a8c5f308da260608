//! Plucked strings, and the model that hears them.

use std::{f64::consts::TAU, fs, path::Path, sync::Once};

use super::{PROGRAM, RATE, ROOT, Run, Sandbox};

/// When each chord is struck, in seconds, and its MIDI numbers. They are in A minor.
pub(crate) const CHORDS: [(f64, [i64; 3]); 4] =
    [(0.5, [57, 60, 64]), (1.5, [53, 62, 69]), (2.5, [55, 59, 64]), (3.5, [57, 60, 64])];

/// Adds a note, whose pitch is a function of its age.
pub(crate) fn pluck(samples: &mut [f32], start: f64, length: f64, midi: impl Fn(f64) -> f64) {
    let rate = f64::from(RATE.0);
    let mut phase = 0.0;
    for (index, sample) in
        samples[(start * rate) as usize..][..(length * rate) as usize].iter_mut().enumerate()
    {
        let age = index as f64 / rate;
        phase += TAU * 440.0 * ((midi(age) - 69.0) / 12.0).exp2() / rate;
        let partial = |number: f64| (number * phase).sin() * (-0.7 * number * age).exp() / number.powf(1.5);
        let gate = (age / 0.003).min((length - age) / 0.02).min(1.0);
        *sample += (0.12 * gate * (1..=8).map(f64::from).map(partial).sum::<f64>()) as f32;
    }
}

pub(crate) fn silence(seconds: usize) -> Vec<f32> {
    vec![0.0; seconds * RATE.0 as usize]
}

impl Sandbox {
    pub(crate) fn strum(&self, name: &str) {
        let mut samples = silence(5);
        for (start, keys) in CHORDS {
            keys.into_iter().for_each(|key| pluck(&mut samples, start, 0.9, |_| key as f64));
        }
        self.write_audio(name, &samples);
    }

    /// Puts the real model and runtime in humroll's own folder. They are fetched once for all tests.
    pub(crate) fn install_models(&self) {
        static FETCH: Once = Once::new();
        let shared = Path::new(ROOT).join("target/models");
        FETCH.call_once(|| {
            Run::of(self.command(PROGRAM).env("HUMROLL_MODELS", &shared).args(["models", "fetch"]))
                .succeeds();
        });
        fs::create_dir_all(self.path("home")).unwrap();
        std::os::unix::fs::symlink(shared, self.path("home/models")).unwrap();
    }
}
