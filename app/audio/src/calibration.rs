//! Measuring the delay from the speaker to the microphone that the devices do not report.

use std::path::Path;
use std::thread;
use std::time::Duration;

use humroll_dsp::{SampleRate, Samples, Seconds};
use humroll_score::{Beats, Bpm, Meter, Placement};

use crate::{AudioError, Metronome, Microphone, Sequence, Speaker, decode_file, seconds_between};

/// Slow enough that a Bluetooth headset's click is not taken for the next one.
const TEMPO: Bpm = Bpm(90.0);
const CLICKS: u8 = 6;
/// Silence before the first click, while both streams settle. It is short of a beat, which would click too.
const LEAD_IN: Beats = Beats(0.9);
/// How long before it is due a click is looked for.
const EARLIEST: Seconds = Seconds(0.1);
/// This many clicks must give the same delay to within `AGREEMENT`, or something else was heard.
const QUORUM: usize = 4;
const AGREEMENT: Seconds = Seconds(0.008);
/// A click is at least this many times the mean level around it.
const LEAST_PROMINENCE: f32 = 8.0;
/// It starts where the level first comes within this factor of its peak.
const ONSET_BELOW_PEAK: f32 = 3.0;

/// Plays clicks on `output`, records them in the file `scratch`, and says how much later than due they arrived.
pub fn measure_delay(
    microphone: &Microphone,
    output: Option<&str>,
    scratch: &Path,
) -> Result<Seconds, AudioError> {
    let mut speaker = Speaker::open(output)?;
    let length = Beats(CLICKS.into());
    let recording = microphone.record(scratch)?;
    let mut clicks = Sequence::new(Placement::new(TEMPO, Seconds(0.0)), Beats(0.0)..length, Vec::new());
    clicks.metronome = Some(Metronome { meter: Meter::default(), until: length });
    speaker.play(clicks, -LEAD_IN);
    speaker.pending().wait()?;
    thread::sleep(Duration::from_secs_f64(TEMPO.seconds(length + Beats(1.0)).0));

    let started = recording.started().ok_or(AudioError::MicrophoneLost)?;
    let first_due = seconds_between(started, speaker.started()) + TEMPO.seconds(LEAD_IN);
    recording.finish()?;
    let (samples, rate) = decode_file(scratch)?;
    delay_in(&samples, rate, first_due).ok_or(AudioError::ClicksNotHeard)
}

fn delay_in(samples: &[f32], rate: SampleRate, first_due: Seconds) -> Option<Seconds> {
    let delay_of = |click: u8| {
        let due = first_due + TEMPO.seconds(Beats(click.into()));
        let [from, to] =
            [due, due + TEMPO.seconds(Beats(1.0))].map(|it| rate.samples(it - EARLIEST).0 as usize);
        let around = samples.get(from..to.min(samples.len()))?;
        // The differences, as a room's rumble and a voice are much lower than a click.
        let levels = || around.windows(2).map(|pair| (pair[1] - pair[0]).abs());
        let peak = levels().fold(0.0, f32::max);
        let mean = levels().sum::<f32>() / around.len() as f32;
        let onset = levels()
            .position(|level| level > peak / ONSET_BELOW_PEAK)
            .filter(|_| peak > LEAST_PROMINENCE * mean)?;
        Some(rate.seconds(Samples((from + onset) as u64)) - due)
    };
    let mut delays: Vec<Seconds> = (0..CLICKS).filter_map(delay_of).collect();
    delays.sort_by(|a, b| a.0.total_cmp(&b.0));
    delays.windows(QUORUM).find(|run| run[QUORUM - 1] - run[0] < AGREEMENT).map(|run| run[QUORUM / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: SampleRate = SampleRate(48_000);

    fn room(clicks_at: impl Iterator<Item = f64>) -> Vec<f32> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut samples: Vec<f32> = (0..6 * RATE.0).map(|_| 0.01 * (rng.f32() - 0.5)).collect();
        for time in clicks_at {
            let click = samples[RATE.samples(Seconds(time)).0 as usize..][..200].iter_mut();
            click.for_each(|sample| *sample += 0.3 * (rng.f32() - 0.5));
        }
        samples
    }

    #[test]
    fn the_delay_is_found_although_a_click_is_lost() {
        for delay in [-0.03, 0.012, 0.35] {
            let clicks =
                [0, 1, 3, 4, 5].into_iter().map(|click| 0.7 + delay + f64::from(click) * 60.0 / 90.0);
            let found = delay_in(&room(clicks), RATE, Seconds(0.7)).unwrap();
            assert!((found.0 - delay).abs() < 0.001, "{found:?} for {delay}");
        }
    }

    #[test]
    fn noise_and_knocks_out_of_time_give_no_delay() {
        assert_eq!(delay_in(&room([].into_iter()), RATE, Seconds(0.7)), None);
        assert_eq!(delay_in(&room([0.8, 1.5, 2.3, 2.75, 3.6, 4.4].into_iter()), RATE, Seconds(0.7)), None);
    }
}
