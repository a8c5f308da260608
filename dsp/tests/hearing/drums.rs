//! Synthesised beatbox, through the drum engine.

use humroll_dsp::synth::{self, Stroke, Tone, beatbox, groove};
use humroll_dsp::{
    ANALYSIS_RATE, Drum, Hit, HitDetector, Pitch, SampleRate, Seconds, Timbre, Tracker, assign_rows,
    is_beatbox,
};

const RATE: SampleRate = SampleRate(44_100);
const START: Seconds = Seconds(0.3);
const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.c.k.k.s.o.";

/// The four drums and one row of the producer's own, with the letter of each.
const ROWS: [Option<Drum>; 5] =
    [Some(Drum::Kick), Some(Drum::Snare), Some(Drum::ClosedHat), Some(Drum::OpenHat), None];
const LETTERS: &str = "kscor";

fn hits_in(samples: &[f32], rate: SampleRate) -> Vec<Hit> {
    let mut detector = HitDetector::new(rate);
    detector.push(samples);
    detector.finish()
}

fn hits_of(steps: &str) -> Vec<Hit> {
    hits_in(&beatbox(&groove(steps, 97.0, START), RATE), RATE)
}

fn row(letter: char) -> usize {
    LETTERS.find(letter).expect("the letter has a row")
}

/// A letter for each hit.
fn heard(hits: &[Hit], taught: &[(Timbre, usize)], set: &[(usize, char)]) -> String {
    let set: Vec<(usize, usize)> = set.iter().map(|&(hit, letter)| (hit, row(letter))).collect();
    assign_rows(hits, &ROWS, taught, &set).iter().map(|it| &LETTERS[it.row..=it.row]).collect()
}

/// Five of each sound, for the row that it is paired with.
fn taught(sounds: &[(char, char)]) -> Vec<(Timbre, usize)> {
    let examples = |&(sound, letter): &(char, char)| {
        hits_of(&format!("{sound}...").repeat(5)).into_iter().map(move |hit| (hit.timbre, row(letter)))
    };
    sounds.iter().flat_map(examples).collect()
}

fn assert_heard(steps: &str, bpm: f64, start: Seconds, rate: SampleRate) {
    let mut strokes = groove(steps, bpm, start);
    let hits = hits_in(&beatbox(&strokes, rate), rate);
    assert_eq!(heard(&hits, &[], &[]), steps.replace(['.', 'b'], ""), "at {bpm} BPM and {rate:?}");
    strokes.retain(|stroke| stroke.drum.is_some());
    for (hit, stroke) in hits.iter().zip(strokes) {
        assert!((hit.onset - stroke.onset).0.abs() <= 0.004, "{hit:?} for {stroke:?} at {rate:?}");
    }
    assert!(hits.iter().all(|hit| hit.onset < hit.offset));
    assert!(hits.is_sorted_by(|a, b| a.offset <= b.onset));
}

#[test]
fn each_hit_has_its_drum_and_is_placed_within_four_milliseconds_at_any_rate() {
    for rate in [16_000, 22_050, 44_100, 48_000, 96_000] {
        assert_heard(GROOVE, 97.0, START, SampleRate(rate));
    }
}

#[test]
fn sixteenths_at_174_bpm_stay_apart() {
    assert_heard("kcccsccckckcsccckkccsscckcccsccc", 174.0, Seconds(0.0), RATE);
}

#[test]
fn a_take_need_not_have_every_drum() {
    for bar in
        ["k", "s", "c", "o", "k...", "s...", "c.", "o...", "k...s...", "k.c.", "k.c.s.c.", "k.o.", "c.c.c.o."]
    {
        let times = if bar.len() == 1 { 1 } else { 6 };
        for bpm in [80.0, 120.0] {
            assert_heard(&bar.repeat(times), bpm, START, RATE);
        }
    }
}

#[test]
fn breaths_are_no_hits() {
    assert_heard("k.c.s.b...k.c.s.b...k.k.s.b...", 97.0, START, RATE);
    assert_eq!(hits_of("b.......b......."), []);
}

#[test]
fn the_vowel_after_a_hit_is_no_hit() {
    let strokes = groove(&"k...s...".repeat(3), 97.0, START);
    let vowel = |stroke: &Stroke| Tone::new(stroke.onset + Seconds(0.06), Seconds(0.15), Pitch(48.0));
    let mut samples = beatbox(&strokes, RATE);
    let vowels = synth::hum(&strokes.iter().map(vowel).collect::<Vec<_>>(), RATE);
    samples.iter_mut().zip(vowels).for_each(|(sample, vowel)| *sample += 0.5 * vowel);
    assert_eq!(hits_in(&samples, RATE).len(), strokes.len());
}

#[test]
fn silence_noise_and_damage_have_no_hits() {
    let mut rng = fastrand::Rng::with_seed(0);
    let noise: Vec<f32> = (0..200_000).map(|_| 0.01 * (rng.f32() - 0.5)).collect();
    for samples in [&[][..], &[0.5], &[0.0; 50_000], &[f32::NAN; 50_000], &noise] {
        assert_eq!(hits_in(samples, RATE), []);
    }
    assert_eq!(hits_in(&noise[..50], SampleRate(1)), []);
    assert_eq!(assign_rows(&[], &ROWS, &[], &[(0, 0)]), []);
}

#[test]
fn an_accent_has_the_higher_velocity_whatever_the_gain() {
    let velocities = |gain: f32| -> Vec<f32> {
        let gains = [1.0, 1.0, 1.0, 0.4, 0.4, 1.0].into_iter().cycle();
        let strokes = groove(&"k.c.".repeat(6), 97.0, START).into_iter().zip(gains);
        let strokes: Vec<Stroke> = strokes.map(|(stroke, accent)| stroke.with_gain(gain * accent)).collect();
        hits_in(&beatbox(&strokes, RATE), RATE).iter().map(|hit| hit.velocity).collect()
    };
    let loud = velocities(1.0);
    let [kick, hat, _, soft_hat, soft_kick, ..] = loud[..] else { panic!("{loud:?}") };
    assert!(soft_kick < 0.8 * kick && soft_hat < 0.8 * hat && hat > soft_kick, "{loud:?}");
    let quiet = velocities(0.03);
    assert!(
        loud.len() == quiet.len() && loud.iter().zip(&quiet).all(|(a, b)| (a - b).abs() < 0.02),
        "{quiet:?}"
    );
}

#[test]
fn a_long_take_loses_no_hit_between_passages_and_blocks_do_not_matter() {
    const LOW_RATE: SampleRate = SampleRate(16_000);
    // Hits fall on the very edges of the passages, at 90 and 178 seconds.
    let strokes = groove(&"k.c.s.c.".repeat(190), 120.0, Seconds(0.25));
    let samples = beatbox(&strokes, LOW_RATE);
    let whole = hits_in(&samples, LOW_RATE);
    assert_eq!(heard(&whole, &[], &[]), "kcsc".repeat(190));
    assert!(whole.iter().zip(strokes).all(|(hit, stroke)| (hit.onset - stroke.onset).0.abs() <= 0.004));
    let mut detector = HitDetector::new(LOW_RATE);
    samples.chunks(333).for_each(|block| detector.push(block));
    assert!(detector.finish() == whole);
}

#[test]
fn like_hits_follow_a_correction_and_no_others_do() {
    let hits = hits_of(GROOVE);
    for (hit, from) in [(0, 'k'), (1, 'c'), (2, 's'), (7, 'o')] {
        for to in LETTERS.chars() {
            let expected = GROOVE.replace('.', "").replace(from, &to.to_string());
            assert_eq!(heard(&hits, &[], &[(hit, to)]), expected, "{from} to {to}");
        }
    }
}

#[test]
fn set_hits_never_move() {
    let hits = hits_of(GROOVE);
    let set = [(0, 0), (4, 1), (5, 4), (99, 0), (8, 99)];
    let rows = assign_rows(&hits, &ROWS, &taught(&[('k', 'o')]), &set);
    for (hit, row) in &set[..3] {
        assert_eq!((rows[*hit].row, rows[*hit].probability), (*row, 1.0));
    }
    assert!(rows.iter().all(|it| (0.0..=1.0).contains(&it.probability)), "{rows:?}");
}

#[test]
fn examples_outweigh_what_most_people_mean() {
    let swapped = taught(&[('k', 's'), ('s', 'k'), ('c', 'o'), ('o', 'c')]);
    assert_eq!(heard(&hits_of(GROOVE), &swapped, &[]), "sokosskc".repeat(2));
}

#[test]
fn a_row_of_ones_own_is_filled_by_examples_or_by_one_correction() {
    let steps = "k.c.s.r.k.r.s.c.".repeat(2);
    let hits = hits_of(&steps);
    assert!(!heard(&hits, &[], &[]).contains('r'));
    let all = taught(&LETTERS.chars().map(|letter| (letter, letter)).collect::<Vec<_>>());
    for examples in [&all, &taught(&[('r', 'r')])] {
        assert_eq!(heard(&hits, examples, &[]), steps.replace('.', ""));
        assert_eq!(heard(&hits_of(GROOVE), examples, &[]), GROOVE.replace('.', ""));
    }
    let played = steps.replace('.', "");
    let followed = |(played, heard): (char, char)| if played == 'r' { played } else { heard };
    let expected: String = played.chars().zip(heard(&hits, &[], &[]).chars()).map(followed).collect();
    for (click, _) in played.match_indices('r') {
        assert_eq!(heard(&hits, &[], &[(click, 'r')]), expected);
    }
}

#[test]
fn an_untaught_fifth_sound_leaves_the_drums_in_their_rows() {
    for bar in ["k.c.s.r.k.r.s.c.", "k.c.s.c.k.r.s.o.", "k.c.c.r.", "k.c.s.c.k.c.s.r."] {
        let steps = bar.repeat(2);
        let played = steps.replace('.', "");
        let heard = heard(&hits_of(&steps), &[], &[]);
        let is_right = |(played, heard): (char, char)| played == 'r' || played == heard;
        assert!(heard.len() == played.len() && played.chars().zip(heard.chars()).all(is_right), "{heard}");
    }
}

#[test]
fn a_timbre_survives_as_text_and_other_text_teaches_nothing() {
    let hits = hits_of(GROOVE);
    assert_eq!(Timbre::from(String::from(hits[0].timbre.clone())), hits[0].timbre);
    let foreign = ["", "no timbre", "AAAAAAAAAAAAAAAA"].map(|text| (Timbre::from(text.to_owned()), row('r')));
    assert_eq!(heard(&hits, &foreign, &[]), GROOVE.replace('.', ""));
}

#[test]
fn beatbox_is_told_from_singing_and_from_a_knock() {
    let is_heard = |samples: &[f32]| {
        let mut tracker = Tracker::new();
        tracker.push(samples);
        is_beatbox(&tracker.finish(), &hits_in(samples, ANALYSIS_RATE))
    };
    let of = |steps: &str| beatbox(&groove(steps, 97.0, START), ANALYSIS_RATE);
    assert!(is_heard(&of(GROOVE)) && is_heard(&of("k...k...k...k...")));
    assert!(!is_heard(&of("k")) && !is_heard(&[0.0; 16_000]) && !is_heard(&[]));
    assert!(!is_heard(&synth::demo(ANALYSIS_RATE)));
    let staccato =
        |step: u8| Tone::new(START * f64::from(step + 1), Seconds(0.1), Pitch(55.0 + f32::from(step)));
    assert!(!is_heard(&synth::hum(&(0..8).map(staccato).collect::<Vec<_>>(), ANALYSIS_RATE)));
}
