//! A voice over a backing, in a hall and among its echoes; and notes that should show as doubtful.

use humroll_dsp::{ANALYSIS_RATE, Analysis, Pitch, Seconds, Tracker, synth};

use crate::voice::{AAH, HUM, analyse, mix, noise, notes, silence, steady, voice};

/// What [`synth::demo`] hums.
const DEMO: [i32; 14] = [57, 60, 64, 62, 60, 62, 57, 60, 64, 67, 64, 62, 59, 57];

/// Below this a note shows as doubtful.
const SURE: f32 = 0.35;

const PLUCKED: &[f64] = &[1.0, 0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.08];

/// Plucked chords with a bass, of the same power as `lead` less so many decibels.
fn backing(lead: &[f32], below_db: f32) -> Vec<f32> {
    const CHORDS: [[f64; 4]; 3] =
        [[45.0, 57.0, 60.0, 64.0], [41.0, 53.0, 57.0, 60.0], [43.0, 55.0, 59.0, 62.0]];
    let chord = |pitches: &[f64; 4]| {
        let strings = pitches.map(|pitch| voice(0.45, PLUCKED, |time| (pitch, (-time / 0.4).exp())));
        strings.iter().fold(silence(0.45), |sum, string| mix(&sum, string)).repeat(2)
    };
    let played: Vec<f32> = CHORDS.iter().flat_map(chord).cycle().take(lead.len()).collect();
    let energy = |samples: &[f32]| samples.iter().map(|it| it * it).sum::<f32>();
    let gain = (energy(lead) / energy(&played)).sqrt() * 10.0_f32.powf(-below_db / 20.0);
    played.iter().map(|sample| gain * sample).collect()
}

/// `dry` and some silence, with a copy added at each of these delays, in samples, and gains.
fn with_reflections(dry: &[f32], reflections: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
    let mut wet = [dry, &silence(1.5)].concat();
    for (delay, gain) in reflections {
        wet[delay..].iter_mut().zip(dry).for_each(|(sum, sample)| *sum += gain * sample);
    }
    wet
}

fn pitches(analysis: &Analysis) -> Vec<i32> {
    assert!(!analysis.has_chords());
    analysis.notes().iter().map(|note| note.pitch.0.round() as i32).collect()
}

#[test]
fn a_voice_over_a_bass_alone_has_its_own_notes_though_they_lie_on_its_harmonics() {
    let hum = synth::demo(ANALYSIS_RATE);
    for root in [21.0, 24.0, 28.0, 31.0] {
        let note = |pitch: f64| voice(0.3, PLUCKED, |time| (pitch, 0.6 * (-time / 0.5).exp()));
        let bass =
            Vec::from_iter([root, root, root + 2.0].map(note).concat().into_iter().cycle().take(hum.len()));
        assert_eq!(pitches(&analyse(&mix(&hum, &bass))), DEMO, "over {root}");
    }
}

#[test]
fn a_voice_over_chords_is_one_voice_with_its_own_notes() {
    let hum = synth::demo(ANALYSIS_RATE);
    for below_db in [12.0, 6.0] {
        assert_eq!(pitches(&analyse(&mix(&hum, &backing(&hum, below_db)))), DEMO, "{below_db} dB down");
    }
}

#[test]
fn the_chords_alone_are_chords_and_the_voice_alone_is_left_to_pyin() {
    let hum = synth::demo(ANALYSIS_RATE);
    assert!(analyse(&backing(&hum, 0.0)).has_chords());
    assert!(!analyse(&hum).is_accompanied());
}

#[test]
fn chords_that_are_far_too_faint_to_be_heard_are_no_chords() {
    assert!(!analyse(&backing(&synth::demo(ANALYSIS_RATE), 130.0)).has_chords());
}

#[test]
fn three_voices_in_harmony_are_chords() {
    for keys in [[57.0, 64.0, 72.0], [60.0, 64.0, 67.0], [48.0, 55.0, 64.0]] {
        let [a, b, c] = keys.map(|key| {
            synth::hum(&[synth::Tone::new(Seconds(0.5), Seconds(2.0), Pitch(key))], ANALYSIS_RATE)
        });
        assert!(analyse(&mix(&mix(&a, &b), &c)).has_chords(), "{keys:?}");
    }
}

#[test]
fn a_long_intro_has_no_notes_and_does_not_hide_the_voice() {
    let hum = synth::demo(ANALYSIS_RATE);
    let intro = backing(&hum, 9.0).repeat(4);
    let analysis = analyse(&[intro, mix(&hum, &backing(&hum, 9.0))].concat());
    assert_eq!(pitches(&analysis), DEMO);
}

/// With so many seconds of a quiet room before and after.
fn left_running(samples: &[f32], seconds: f64) -> Vec<f32> {
    let padded = [&silence(seconds), samples, &silence(seconds)].concat();
    let room = noise(2.0 * seconds + samples.len() as f64 / f64::from(ANALYSIS_RATE.0), 0.001, 0.9);
    mix(&padded, &room)
}

#[test]
fn it_makes_no_difference_how_long_the_recorder_was_left_running() {
    let hum = synth::demo(ANALYSIS_RATE);
    let over_chords = mix(&hum, &backing(&hum, 6.0));
    for seconds in [4.5, 10.0, 53.0] {
        assert_eq!(pitches(&analyse(&left_running(&over_chords, seconds))), DEMO, "{seconds} s");
        assert!(analyse(&left_running(&backing(&hum, 0.0), seconds)).has_chords(), "{seconds} s");
    }
}

#[test]
fn one_phrase_leads_wherever_it_starts_after_an_intro() {
    const NOTES: usize = 4;
    let phrase = synth::hum(&synth::demo_tones()[..NOTES], ANALYSIS_RATE);
    for intro in [9.0, 10.5, 12.0] {
        let voice = [silence(intro), phrase.clone()].concat();
        let chords = backing(&phrase.repeat(voice.len().div_ceil(phrase.len())), 9.0);
        assert_eq!(pitches(&analyse(&mix(&voice, &chords[..voice.len()]))), DEMO[..NOTES], "after {intro} s");
    }
}

#[test]
fn a_voice_in_the_centre_is_told_from_a_louder_backing_at_the_sides() {
    let hum = synth::demo(ANALYSIS_RATE);
    let left_only = backing(&hum, -6.0);
    let mut tracker = Tracker::new();
    tracker.push_stereo(&mix(&hum, &left_only), &left_only);
    let right = |analysis: &Analysis| {
        let pairs = analysis.frames().iter().zip(analyse(&hum).frames().to_vec());
        pairs.filter_map(|(a, b)| a.pitch.zip(b.pitch)).filter(|(a, b)| (a.0 - b.0).abs() < 0.5).count()
    };
    let in_stereo = right(&tracker.finish());
    let in_mono = right(&analyse(&mix(&hum, &left_only)));
    assert!(in_stereo > in_mono + 50, "{in_stereo} frames against {in_mono}");
}

#[test]
fn echoes_are_no_notes() {
    // Every 360 ms, each 12 dB down.
    let echoes = (1..4).map(|repeat| (repeat * 5760, 0.25_f32.powi(repeat as i32)));
    assert_eq!(pitches(&analyse(&with_reflections(&synth::demo(ANALYSIS_RATE), echoes))), DEMO);
}

#[test]
fn echoes_that_fall_into_the_rests_are_no_notes_either() {
    const TUNE: [i32; 5] = [50, 53, 57, 55, 60];
    let note = |pitch: i32| {
        let tone = synth::Tone::new(Seconds(0.3), Seconds(0.35), Pitch(pitch as f32));
        synth::hum(&[tone], ANALYSIS_RATE)
    };
    let dry = TUNE.map(note).concat();
    // Every 430 ms.
    for feedback in [0.3_f32, 0.5] {
        let echoes = (1..4).map(|repeat| (repeat * 6880, feedback.powi(repeat as i32)));
        assert_eq!(pitches(&analyse(&with_reflections(&dry, echoes))), TUNE, "{feedback}");
    }
}

#[test]
fn notes_that_are_repeated_more_softly_stay() {
    let note = |pitch: f64, gain: f64| [voice(0.3, AAH, |_| (pitch, gain)), silence(0.1)].concat();
    let accented = [57.0, 60.0, 64.0].map(|pitch| [note(pitch, 1.0), note(pitch, 0.5)].concat()).concat();
    assert_eq!(pitches(&analyse(&accented)), [57, 57, 60, 60, 64, 64]);
    let fading = [1.0, 0.5, 0.25, 0.125].map(|gain| note(60.0, gain)).concat();
    assert_eq!(pitches(&analyse(&fading)), [60; 4]);
}

#[test]
fn the_tails_of_a_hall_are_no_notes() {
    // A reflection every 2.5 ms, which together are 6 dB down and fall by 60 dB in a second and a half.
    let mut random = fastrand::Rng::with_seed(0);
    let reflection = |delay: usize| {
        let sign = if random.bool() { 1.0 } else { -1.0 };
        (delay + random.usize(..40), sign * 0.076 * 10.0_f32.powf(-3.0 * delay as f32 / 24_000.0))
    };
    let hall = (160..20_000).step_by(40).map(reflection);
    let heard = pitches(&analyse(&with_reflections(&synth::demo(ANALYSIS_RATE), hall)));
    let mut sung = DEMO.iter();
    assert!(heard.iter().all(|pitch| sung.any(|it| it == pitch)), "{heard:?} has notes that were not sung");
    // A hall can cancel much of so steady a tone, which is then lost under the tail of the one before.
    assert!(heard.len() + 1 >= DEMO.len(), "{heard:?}");
}

#[test]
fn the_result_does_not_depend_on_the_blocks() {
    let hum = synth::demo(ANALYSIS_RATE).repeat(2);
    let samples = mix(&hum, &backing(&hum, 6.0));
    let mut tracker = Tracker::new();
    samples.chunks(331).for_each(|block| tracker.push(block));
    let analysis = tracker.finish();
    assert!(analysis.is_accompanied() && analysis == analyse(&samples));
}

#[test]
fn talk_before_a_hum_is_doubtful_and_the_hum_is_not() {
    // Short syllables whose pitch keeps falling or rising, between hisses.
    let syllable = |(pitch, slope): (f64, f64)| {
        [noise(0.04, 0.02, 0.0), voice(0.17, AAH, |time| (pitch + slope * time, 1.0))].concat()
    };
    let talk =
        [(55.0, 14.0), (58.0, -12.0), (54.0, -13.0), (53.0, 15.0), (52.0, -18.0)].map(syllable).concat();
    let hum = [57.0, 60.0].map(|pitch| [steady(0.5, HUM, pitch), silence(0.1)].concat()).concat();
    let heard = notes(&[talk, silence(0.6), hum].concat());
    let (spoken, sung) = heard.split_at(heard.len() - 2);
    assert!(spoken.len() >= 3 && spoken.iter().all(|note| note.confidence < SURE), "{spoken:#?}");
    assert!(sung.iter().all(|note| note.confidence > SURE), "{sung:#?}");
}

#[test]
fn a_soft_note_that_creeps_in_between_loud_ones_leaves_a_trace() {
    let loud = steady(0.6, HUM, 60.0);
    for gain in [0.3, 0.1, 0.05] {
        let soft = voice(0.5, HUM, |time| (67.0, gain * (std::f64::consts::TAU * time).sin()));
        let heard = notes(&[loud.clone(), silence(0.06), soft, silence(0.06), loud.clone()].concat());
        assert_eq!(
            Vec::from_iter(heard.iter().map(|note| note.pitch.0.round())),
            [60.0, 67.0, 60.0],
            "{gain}"
        );
    }
}
