//! Calibrating a speaker whose delay is known.
//!
//! A busy computer leaves gaps in the sound, after which no one delay is right for every click. So a run is made
//! again if the sound server has logged a gap in it, and never because of what it measured.

use std::fs;

use humroll_dsp::Seconds;
use serde_json::Value;

use super::setting;
use crate::support::{desktop::Desktop, wait_for};

/// In seconds, as are the others. It is four times `CLICK_TOLERANCE`, so a take that ignores it fails.
const SPEAKER_DELAY: f64 = 0.12;
/// The virtual room itself is heard about 0.01 s before it is due to be played.
const DELAY_TOLERANCE: f64 = 0.03;
const CLICK_TOLERANCE: f64 = 0.03;
/// PulseAudio's reports of a new stream's latency are up to 0.03 s out, until they have settled this far.
const SETTLED: f64 = 0.008;
/// The limit only keeps a broken test from hanging.
const MOST_RUNS: usize = 30;

/// The metronome's, at its default of 120 BPM.
const BEAT: f64 = 0.5;
const CLICK_LEVEL: f32 = 0.05;

/// Calibrates until two runs without a gap agree, and returns the delay that has been saved.
fn calibrate(desktop: &Desktop) -> f64 {
    let mut delays = Vec::new();
    for _ in 0..MOST_RUNS {
        let is_gapless = desktop.is_gapless(|| {
            desktop.click("Calibrate");
            desktop.find("Listening for the clicks…");
            desktop.find("Calibrate");
        });
        if is_gapless {
            desktop.find("Calibrated: *");
            let preferences = fs::read(desktop.sandbox.path("home/preferences.json")).unwrap();
            delays.push(serde_json::from_slice::<Value>(&preferences).unwrap()["delay"].as_f64().unwrap());
            if let [.., before, last] = delays[..]
                && (last - before).abs() <= SETTLED
            {
                return last;
            }
        }
    }
    panic!("of {MOST_RUNS} calibrations, those without a gap found {delays:?}");
}

/// Records a count-in and a bar until a take has no gap, and returns that take's number.
fn record_clicks(desktop: &Desktop) -> usize {
    let record = |take: usize| {
        desktop.click("Hum");
        desktop.find("Stop");
        desktop.play_silence(9.0 * BEAT);
        desktop.click("Stop");
        wait_for("the take", || {
            (desktop.sandbox.document().matches("bar_one = ").count() == take).then_some(())
        });
    };
    (1..=MOST_RUNS).find(|&take| desktop.is_gapless(|| record(take))).expect("every take had a gap")
}

#[test]
fn after_calibrating_the_metronomes_clicks_lie_on_the_takes_beats_and_are_not_notes() {
    let desktop = Desktop::with_late_speaker(SPEAKER_DELAY);
    let sandbox = &desktop.sandbox;
    let _humroll = desktop.open(&mut sandbox.command("humroll"));
    desktop.press("ctrl+comma");
    let delay = calibrate(&desktop);
    assert!((delay - SPEAKER_DELAY).abs() < DELAY_TOLERANCE, "it found {delay} s");
    desktop.click("Close");

    desktop.click("Metronome");
    let number = record_clicks(&desktop);
    let take = sandbox.sketch().join(format!("takes/take-{number}.wav"));
    let bar_one = setting(&sandbox.document(), "bar_one");
    let (cleaned, _) = humroll_audio::decode_file(&take).unwrap();
    assert!(cleaned.iter().all(|sample| sample.abs() < CLICK_LEVEL), "the clicks are taken out");
    let as_recorded = take.with_file_name(format!("take-{number}-with-speakers.wav"));
    let (samples, rate) = humroll_audio::decode_file(&as_recorded).unwrap();
    for beat in -4..4 {
        let due = bar_one + f64::from(beat) * BEAT;
        let from = rate.samples(Seconds(due - BEAT / 2.0)).0 as usize;
        let heard = from + samples[from..].iter().position(|sample| sample.abs() > CLICK_LEVEL).unwrap();
        let late = heard as f64 / f64::from(rate.0) - due;
        assert!(late.abs() < CLICK_TOLERANCE, "beat {beat} is {late} s late, with a delay of {delay} s");
    }
    assert!(sandbox.humroll(&["transcribe", take.to_str().unwrap(), "--format", "csv"]).rows().is_empty());
}
