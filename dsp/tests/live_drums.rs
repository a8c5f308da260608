//! Synthesised beatbox, through the live drum trigger.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its test")]

use humroll_dsp::live::{Candidate, DrumRecording, LiveDrums, LiveEvent, LiveKit};
use humroll_dsp::synth::{Stroke, beatbox, groove};
use humroll_dsp::{Drum, SampleRate, Samples, Seconds};

const RATE: SampleRate = SampleRate(44_100);
const START: Seconds = Seconds(0.3);
const BPM: f64 = 97.0;
const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.c.k.k.s.o.";

/// Each row's letter, and its note. The last is a row of the producer's own.
const ROWS: [(char, u8); 5] = [('k', 36), ('s', 38), ('c', 42), ('o', 46), ('r', 37)];

type Events = Vec<(Seconds, LiveEvent)>;

#[derive(Debug)]
struct Hit {
    letter: char,
    velocity: f32,
    emitted: Seconds,
}

/// Five of each sound, for the row that it is paired with.
fn taught(sounds: &[(char, char)]) -> LiveKit {
    let mut kit = LiveKit::default();
    for &(sound, row) in sounds {
        let strokes = groove(&format!("{sound}...").repeat(5), BPM, START);
        let mut recording = DrumRecording::new(RATE);
        recording.push(&beatbox(&strokes, RATE));
        let note = ROWS.iter().find(|it| it.0 == row).unwrap().1;
        let onsets = Vec::from_iter(strokes.iter().map(|stroke| stroke.onset));
        kit.teach(note, &recording.finish(), &onsets, &onsets);
    }
    kit
}

fn usual_kit() -> LiveKit {
    taught(&[('k', 'k'), ('s', 's'), ('c', 'c'), ('o', 'o')])
}

fn events<'a>(blocks: impl Iterator<Item = &'a [f32]>, rate: SampleRate, kit: &LiveKit) -> Events {
    let mut trigger = LiveDrums::new(rate, kit);
    let mut events = Vec::new();
    blocks.for_each(|block| trigger.push(block, &mut |time, event| events.push((time, event))));
    events
}

fn hits(samples: &[f32], rate: SampleRate, kit: &LiveKit) -> Vec<Hit> {
    let hit = |(emitted, event)| match event {
        LiveEvent::NoteOn { pitch, velocity, .. } => {
            Some(Hit { letter: ROWS.iter().find(|it| it.1 == pitch).unwrap().0, velocity, emitted })
        }
        _ => None,
    };
    events(samples.chunks(256), rate, kit).into_iter().filter_map(hit).collect()
}

fn heard(steps: &str, kit: &LiveKit) -> String {
    hits(&beatbox(&groove(steps, BPM, START), RATE), RATE, kit).iter().map(|hit| hit.letter).collect()
}

/// Whether a hat is open shows only after the moment at which it has to be played.
fn with_any_hat(letters: &str) -> String {
    letters.replace('o', "c").replace(['.', 'b'], "")
}

#[test]
fn taught_hits_come_within_25_milliseconds_at_any_rate_gain_and_tempo() {
    let kit = usual_kit();
    for (rate, gain, bpm) in
        [(44_100, 1.0, BPM), (48_000, 0.03, 140.0), (96_000, 0.3, 300.0), (22_050, 1.5, BPM)]
    {
        let rate = SampleRate(rate);
        let strokes = Vec::from_iter(groove(GROOVE, bpm, START).into_iter().map(|it| it.with_gain(gain)));
        let hits = hits(&beatbox(&strokes, rate), rate, &kit);
        let letters = String::from_iter(hits.iter().map(|hit| hit.letter));
        assert_eq!(with_any_hat(&letters), with_any_hat(GROOVE), "{rate:?}");
        for (hit, stroke) in hits.iter().zip(&strokes) {
            assert!((0.0..=0.025).contains(&(hit.emitted - stroke.onset).0), "{hit:?} for {stroke:?}");
        }
    }
}

#[test]
fn untaught_a_low_sound_is_a_kick_and_a_bright_one_a_hat() {
    assert_eq!(with_any_hat(&heard(GROOVE, &LiveKit::default())), with_any_hat(GROOVE));
}

#[test]
fn a_taught_sound_gets_its_row_whatever_most_people_mean_by_it() {
    assert_eq!(heard("k.s.c.s.k.c.", &taught(&[('k', 'k'), ('s', 'c'), ('c', 's')])), "kcscks");
    assert_eq!(heard("k.r.s.r.k.r.", &taught(&[('r', 'r')])), "krsrkr");
}

#[test]
fn a_hat_that_starts_like_another_takes_the_row_that_the_groove_has_given_it() {
    let steps = "k.c.s.c.k.c.s.o.".repeat(8);
    let last_bars = heard(&steps, &usual_kit()).split_off(32);
    assert_eq!(last_bars, "kcsckcso".repeat(4));
}

#[test]
fn the_next_hit_is_no_part_of_an_example() {
    let body_of_first = |steps: &str| {
        let strokes = groove(steps, BPM, START);
        let mut recording = DrumRecording::new(RATE);
        recording.push(&beatbox(&strokes, RATE));
        let candidates = recording.finish();
        *candidates[Candidate::of_hit(&candidates, START).unwrap()].body(Some(strokes[1].onset))
    };
    let [before_kick, before_snare] = ["ok", "os"].map(body_of_first);
    let difference: f32 = before_kick.iter().zip(before_snare).map(|(a, b)| (a - b).abs()).sum();
    assert!(difference < 0.2 * before_kick.len() as f32, "{difference}");
}

#[test]
fn one_drum_played_for_a_long_time_stays_in_its_row_and_the_others_are_still_known() {
    let steps = "k.".repeat(150) + "s.c.k.s.";
    assert_eq!(with_any_hat(&heard(&steps, &usual_kit())), with_any_hat(&steps));
}

#[test]
fn a_softer_hit_has_less_velocity_and_a_hat_no_less_than_a_kick() {
    let mut strokes = groove("k.c.k.c.k.c.k.c.k.c.", BPM, START);
    strokes[8] = strokes[8].with_gain(0.4);
    let velocities =
        Vec::from_iter(hits(&beatbox(&strokes, RATE), RATE, &usual_kit()).iter().map(|it| it.velocity));
    assert!(velocities[..8].iter().all(|it| (0.68..0.88).contains(it)), "{velocities:?}");
    assert!((0.45..0.6).contains(&velocities[8]), "{velocities:?}");
}

#[test]
fn breaths_are_no_hits() {
    for kit in [LiveKit::default(), usual_kit()] {
        assert_eq!(heard("b...b...k.b...s.b...k.", &kit), "ksk");
    }
}

#[test]
fn drums_that_come_back_quietly_from_the_speakers_are_no_hits() {
    let steps = "k...s...c...k...s...";
    let dry = beatbox(&groove(steps, BPM, START), RATE);
    for delay in [0.07, 0.12, 0.2] {
        // The performer's own sounds are the hardest to tell from hits.
        let mut samples = dry.clone();
        let later = &mut samples[RATE.samples(Seconds(delay)).0 as usize..];
        later.iter_mut().zip(&dry).for_each(|(sum, echo)| *sum += 0.05 * echo);
        assert_eq!(hits(&samples, RATE, &usual_kit()).len(), 5, "{delay} s");
    }
}

#[test]
fn cutting_the_input_short_never_changes_what_had_been_emitted_at_any_block_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    let kits = [LiveKit::default(), usual_kit()];
    for case in 0..40 {
        let rate = SampleRate(*rng.choice(&[8000, 22_050, 44_100, 48_000]).unwrap());
        let steps = String::from_iter(
            (0..16).map(|_| rng.choice("kscorb..".as_bytes()).map(|&it| it as char).unwrap()),
        );
        let mut samples = beatbox(&groove(&format!("k{steps}"), 60.0 + 160.0 * rng.f64(), START), rate);
        samples.iter_mut().for_each(|sample| *sample += 1e-3 * (rng.f32() - 0.5));
        let kit = &kits[case % 2];
        let whole = events([&samples[..]].into_iter(), rate, kit);
        assert!(!whole.is_empty());

        // Half of the cuts fall on the very sample that brings an event.
        let at_event = rate.samples(rng.choice(&whole).unwrap().0).0 as usize;
        let cut = if rng.bool() { at_event } else { rng.usize(..samples.len()) };
        let block = 2_f32.powf(13.0 * rng.f32()) as usize;
        let end = rate.seconds(Samples(cut as u64));
        let expected = Events::from_iter(whole.into_iter().filter(|&(time, _)| time <= end));
        assert_eq!(events(samples[..cut].chunks(block), rate, kit), expected, "{steps} in blocks of {block}");
    }
}

#[test]
fn every_note_ends_before_the_next_or_at_the_finish_and_nothing_is_allocated() {
    let mut strokes = groove(&"kscr".repeat(20), 200.0, START);
    strokes.push(Stroke::new(Seconds(7.0), Drum::Kick));
    let mut samples = beatbox(&strokes, RATE);
    samples.truncate(RATE.samples(Seconds(7.04)).0 as usize);
    let mut trigger = LiveDrums::new(RATE, &taught(&[('k', 'k'), ('r', 'r')]));
    let mut held = None;
    let mut count = 0;
    let mut follow = |_, event| match event {
        LiveEvent::NoteOn { pitch, .. } => assert_eq!(held.replace(pitch), None),
        LiveEvent::NoteOff { pitch } => {
            assert_eq!(held.take(), Some(pitch));
            count += 1;
        }
        LiveEvent::Bend { .. } => panic!("a drum does not bend"),
    };
    let heap = allocation_counter::measure(|| {
        samples.chunks(100).for_each(|block| trigger.push(block, &mut follow));
        trigger.finish(&mut follow);
    });
    assert_eq!((heap.count_total, heap.count_current, held), (0, 0, None));
    assert!(count > strokes.len() / 2, "{count}");
}

#[test]
fn silence_an_offset_and_samples_that_are_no_numbers_neither_play_nor_deafen() {
    let second = RATE.0 as usize;
    assert!(hits(&vec![0.0; second], RATE, &usual_kit()).is_empty());
    let mut samples = beatbox(&groove("k.s.k.s.", BPM, Seconds(1.0)), RATE);
    samples[100..104].copy_from_slice(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]);
    samples.iter_mut().for_each(|sample| *sample += 0.1);
    let hits = hits(&samples, RATE, &usual_kit());
    assert_eq!(String::from_iter(hits.iter().map(|hit| hit.letter)), "ksks");
}
