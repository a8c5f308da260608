use fastrand::Rng;
use humroll_dsp::{FRAME_PERIOD, Seconds};

use super::*;

const IN_F_MINOR: [u8; 22] =
    [53, 56, 58, 60, 53, 61, 60, 58, 56, 55, 53, 60, 63, 65, 63, 61, 60, 58, 56, 58, 55, 53];

fn sung(pitch: f32, seconds: f64) -> SungNote {
    let onset = Seconds(0.0);
    let offset = Seconds(seconds);
    SungNote { onset, offset, pitch: Pitch(pitch), velocity: 0.8, confidence: 0.9 }
}

fn read_fully(pitches: &[f32], choice: &str) -> (Tuning, Vec<PitchEstimate>) {
    let notes: Vec<SungNote> = pitches.iter().map(|&pitch| sung(pitch, 0.35)).collect();
    Tuning::read(&notes, &[], choice.parse().unwrap())
}

fn read(pitches: &[f32], choice: &str) -> (Tuning, Vec<u8>) {
    let (tuning, estimates) = read_fully(pitches, choice);
    (tuning, estimates.iter().map(|estimate| estimate.note.get()).collect())
}

fn sing(tune: &[u8], mut error: impl FnMut(f32) -> f32) -> Vec<f32> {
    let share_done = |index: usize| index as f32 / (tune.len() - 1) as f32;
    tune.iter().enumerate().map(|(index, &note)| f32::from(note) + error(share_done(index))).collect()
}

/// Roughly normal.
fn scatter(random: &mut Rng, deviation: f32) -> f32 {
    (0..4).map(|_| random.f32() - 0.5).sum::<f32>() * 3.0_f32.sqrt() * deviation
}

/// A walk up and down the scale, from its root and back to it.
fn melody(key: Key, random: &mut Rng) -> Vec<u8> {
    let notes: Vec<u8> = (48..84).filter(|&note| key.contains(NoteNumber::saturating(note.into()))).collect();
    let home = notes.iter().position(|&note| note == 60 + key.root()).unwrap();
    let mut place = home;
    let mut step = |_| {
        let moved = place as isize + [-4, -2, -1, -1, -1, 0, 0, 1, 1, 1, 2, 4][random.usize(..12)];
        place = moved.clamp(home as isize - 3, home as isize + 5).min(notes.len() as isize - 1) as usize;
        notes[place]
    };
    [vec![notes[home]], (0..30).map(&mut step).collect(), vec![notes[home]]].concat()
}

#[test]
fn a_flat_singer_gets_the_notes_that_were_meant() {
    let (tuning, notes) =
        read(&[52.7, 55.55, 57.75, 59.4, 52.65, 60.6, 59.7, 57.45, 55.7, 54.6, 52.7], "auto");
    assert_eq!(notes, IN_F_MINOR[..11]);
    assert_eq!(tuning.key(), "F minor".parse().ok());
    assert!((tuning.offset() + 0.37).abs() < 0.05 && tuning.drift().abs() < 0.1, "{tuning:?}");
}

#[test]
fn a_singer_who_sinks_by_a_semitone_stays_in_key() {
    for choice in ["auto", "F minor"] {
        let (tuning, notes) = read(&sing(&IN_F_MINOR, |done| 0.4 - 1.1 * done), choice);
        assert_eq!(notes, IN_F_MINOR);
        assert!((-1.1..-0.6).contains(&tuning.drift()), "{tuning:?}");
    }
}

#[test]
fn a_change_of_key_is_no_drift() {
    let tune = [IN_F_MINOR, IN_F_MINOR, IN_F_MINOR.map(|note| note + 1)].concat();
    let random = &mut Rng::with_seed(0);
    assert_eq!(read(&sing(&tune, |_| scatter(random, 0.12)), "auto").1, tune);
}

#[test]
fn a_clear_accidental_survives_a_guessed_key_but_not_a_given_one() {
    let sung = [60.0, 62.0, 64.0, 65.0, 67.0, 68.1, 69.0, 71.0, 72.0, 67.0, 64.0, 60.0];
    assert_eq!(read(&sung, "auto").1[5], 68);
    assert_eq!(read(&sung, "C major").1[5], 69);

    let random = &mut Rng::with_seed(0);
    for accidental in [54, 57, 59, 62, 64] {
        let mut tune = IN_F_MINOR;
        tune[7] = accidental;
        assert_eq!(read(&sing(&tune, |_| 0.3 + scatter(random, 0.08)), "auto").1, tune);
    }
}

#[test]
fn every_kind_of_scale_is_read_about_as_well_as_by_knowing_the_offset() {
    let random = &mut Rng::with_seed(0);
    for &scale in Scale::ALL {
        for deviation in [0.1, 0.2, 0.3] {
            let mut wrong = 0;
            let mut wrong_by_rounding = 0;
            for root in (0..96).map(|take| take % 12) {
                let tune = melody(Key::new(root, scale), random);
                let offset = 0.5 * random.f32() - 0.25;
                let sung = sing(&tune, |_| offset + scatter(random, deviation));
                let rounded: Vec<u8> = sung.iter().map(|pitch| (pitch - offset).round() as u8).collect();
                let mistakes = |notes: &[u8]| notes.iter().zip(&tune).filter(|(a, b)| a != b).count();
                wrong += mistakes(&read(&sung, "auto").1);
                wrong_by_rounding += mistakes(&rounded);
            }
            // A loose singer's chromatic line can pass for a tune in a key. Any other is helped by its key.
            let allowed = match (scale.to_string().as_str(), deviation) {
                (_, ..0.15) => 0,
                ("chromatic", _) => 2 * wrong_by_rounding + 80,
                ("major" | "minor" | "dorian" | "mixolydian" | "minor pentatonic", 0.25..) => {
                    wrong_by_rounding
                }
                _ => wrong_by_rounding + 32,
            };
            assert!(
                wrong <= allowed,
                "{scale} at {deviation}: {wrong} of 3,072 wrong, {wrong_by_rounding} by rounding"
            );
        }
    }
}

#[test]
fn a_mode_is_named_and_its_relatives_are_offered() {
    let key = |name: &str| name.parse::<Key>().unwrap();
    let evenly = |pitches: &[u8]| tune(&Vec::from_iter(pitches.iter().map(|&midi| (midi, 1.0))));
    let named = |pitches: &[u8]| Tuning::read(&evenly(pitches), &[], KeyChoice::Auto).0;
    assert_eq!(
        named(&[57, 60, 64, 68, 69, 68, 65, 64, 62, 60, 59, 56, 57, 64, 65, 68, 69].repeat(2)).key(),
        Some(key("A harmonic minor"))
    );
    assert_eq!(named(&Vec::from_iter((55..80).chain((55..80).rev()))).key(), Some(key("G chromatic")));

    let pentatonic = named(&[57, 60, 62, 64, 67, 64, 62, 60, 57]);
    assert_eq!(pentatonic.key(), Some(key("A minor")));
    assert!(pentatonic.runner_up_keys().any(|other| other == key("C major")), "{pentatonic:?}");
    assert_eq!(read(&[57.0, 60.0], "A minor").0.runner_up_keys().count(), 0);
}

#[test]
fn a_note_between_two_of_the_key_is_uncertain() {
    let mut sung = sing(&IN_F_MINOR, |_| 0.0);
    sung[15] = 60.5;
    let (_, estimates) = read_fully(&sung, "auto");
    assert!(estimates[15].pitch_probability < 0.8 && estimates[3].pitch_probability > 0.95, "{estimates:#?}");
}

#[test]
fn a_note_between_two_is_the_one_that_the_tune_keeps_using() {
    // The second and the flat third of F minor, with 55.5 half way between them.
    for usual in [55.0, 56.0] {
        let sung = [53.0, usual, 58.0, 60.0, usual, 58.0, 55.5, 53.0, 48.0, usual, 58.0, usual, 53.0];
        assert_eq!(f32::from(read(&sung, "F minor").1[6]), usual);
    }
}

#[test]
fn a_note_between_two_is_the_one_that_it_moves_towards_and_a_fall_says_nothing() {
    let read_ending_at = |end: f32| {
        let mut notes = tune(&[53, 58, 60, 58, 56, 53, 48, 53].map(|midi| (midi, 1.0)));
        notes[4].pitch = Pitch(55.45);
        let frame = |index: u32| {
            let time = FRAME_PERIOD * f64::from(index);
            let is_end = notes[4].offset - Seconds(0.1) < time && time < notes[4].offset;
            let note = notes.iter().find(|note| note.onset <= time && time < note.offset);
            Frame { pitch: note.map(|note| if is_end { Pitch(end) } else { note.pitch }), peak: 0.5 }
        };
        let curve = Vec::from_iter((0..320).map(frame));
        Tuning::read(&notes, &curve, "F minor".parse().unwrap()).1[4].note.get()
    };
    assert_eq!([55.0, 56.0].map(read_ending_at), [55, 56]);
    assert_eq!(read_ending_at(53.0), read_ending_at(55.45));
}

/// What the note at `index` is read as, when it lasts `seconds` and the others 0.3.
fn read_with_length(pitches: &[f32], choice: &str, index: usize, seconds: f64) -> u8 {
    let mut notes: Vec<SungNote> = pitches.iter().map(|&pitch| sung(pitch, 0.3)).collect();
    notes[index] = sung(pitches[index], seconds);
    Tuning::read(&notes, &[], choice.parse().unwrap()).1[index].note.get()
}

#[test]
fn a_loose_singers_held_note_is_drawn_to_the_tonic_from_further_below_than_a_quick_one() {
    let reach = |seconds| {
        let is_tonic = |&cents: &u8| {
            let sung =
                [64.3, 64.7, 67.3, 68.7, 72.0 - f32::from(cents) / 100.0, 74.3, 68.6, 67.3, 63.7, 60.2];
            read_with_length(&sung, "C major", 4, seconds) == 72
        };
        (0..100).take_while(is_tonic).count()
    };
    assert!(reach(1.0) > reach(0.1), "{} and {} cents", reach(1.0), reach(0.1));
}

#[test]
fn an_accidental_survives_at_any_length() {
    let sung = [60.1, 61.9, 64.2, 64.9, 67.1, 68.0, 68.8, 71.1, 71.9, 67.2, 63.9, 60.0];
    for seconds in [0.15, 0.3, 2.0] {
        assert_eq!(read_with_length(&sung, "auto", 5, seconds), 68, "{seconds} s");
    }
}

#[test]
fn a_synthesisers_quick_notes_stay_as_they_are_in_no_key() {
    let mut random = Rng::with_seed(0);
    for _ in 0..50 {
        let line: [u8; 8] = std::array::from_fn(|_| random.u8(24..36));
        let played =
            |&note: &u8| SungNote { confidence: 0.5, ..sung(f32::from(note) + 0.02 * random.f32(), 0.2) };
        let (_, estimates) = Tuning::read(&Vec::from_iter(line.iter().map(played)), &[], KeyChoice::Auto);
        assert_eq!(Vec::from_iter(estimates.iter().map(|it| it.note.get())), line);
    }
}

#[test]
fn a_given_key_holds_every_note_whatever_was_sung() {
    let random = &mut Rng::with_seed(0);
    let sung: Vec<f32> = (0..200).map(|_| 30.0 + 70.0 * random.f32()).collect();
    for key in ["C# minor pentatonic", "B major", "C blues"] {
        let (tuning, estimates) = read_fully(&sung, key);
        let key = tuning.key().unwrap();
        for (estimate, &pitch) in estimates.iter().zip(&sung) {
            assert!(key.contains(estimate.note) && key.contains(tuning.meant(Pitch(pitch))));
            assert!((Pitch::from(estimate.note).0 - pitch).abs() < 3.0);
        }
    }
}

#[test]
fn off_rounds_plainly_and_so_does_one_note() {
    let (tuning, notes) = read(&[59.4, 59.6, 61.45], "off");
    assert_eq!((tuning, notes), (Tuning::default(), vec![59, 60, 61]));
    assert_eq!([59.55, 60.45].map(|pitch| read(&[pitch], "auto").1[0]), [60, 60]);
    assert_eq!(read(&[], "auto"), (Tuning::default(), vec![]));
}

#[test]
fn a_stored_tuning_and_its_readings_come_back_exactly() {
    let sung = |(beat, pitch): (u8, f32)| SungNote {
        onset: humroll_dsp::Seconds(beat.into()),
        offset: humroll_dsp::Seconds(f64::from(beat) + 0.8),
        pitch: Pitch(pitch),
        velocity: 0.8,
        confidence: 0.9,
    };
    let notes = Vec::from_iter((0..).zip([57.3, 60.21, 64.37, 62.1, 57.26]).map(sung));
    let given = Scale::ALL.iter().map(|&scale| KeyChoice::Given(Key::new(11, scale)));
    for choice in given.chain([KeyChoice::Auto, KeyChoice::Off]) {
        let read = Tuning::read(&notes, &[], choice);
        let stored = serde_json::to_string(&read).unwrap();
        assert_eq!(serde_json::from_str::<(Tuning, Vec<PitchEstimate>)>(&stored).unwrap(), read);
    }
}

/// Notes one after the other, each with its MIDI number and its beats.
fn tune(notes: &[(u8, f64)]) -> Vec<SungNote> {
    let mut time = Seconds(0.0);
    let next = |&(midi, beats): &(u8, f64)| {
        let onset = time;
        time += Seconds(0.4 * beats);
        SungNote { onset, offset: time - Seconds(0.05), ..sung(midi.into(), 0.0) }
    };
    notes.iter().map(next).collect()
}

#[test]
fn the_same_notes_are_in_the_key_on_which_they_dwell() {
    let pitches = [64, 60, 57, 64, 67, 69, 62, 60, 57, 69, 67, 64];
    let dwelling_on = |long: [u8; 2]| {
        let notes = tune(&pitches.map(|midi| (midi, if long.contains(&midi) { 2.0 } else { 1.0 })));
        Tuning::read(&notes, &[], KeyChoice::Auto).0.key().unwrap().to_string()
    };
    assert_eq!([dwelling_on([60, 67]), dwelling_on([57, 69])], ["C major", "A minor"]);
}

#[test]
fn too_few_different_notes_have_no_key() {
    for (tuning, _) in [read(&[57.0], "auto"), read(&[57.0, 60.0, 69.0, 57.0], "auto")] {
        assert!(
            tuning.key().is_none()
                && tuning.runner_up_keys().count() == 0
                && tuning.likeliest_key().is_some()
        );
    }
    assert_eq!(read(&[57.0], "A minor").0.key(), "A minor".parse().ok());
}

#[test]
fn a_stated_key_is_believed_unless_the_notes_are_in_another() {
    let notes = tune(&[60, 62, 64, 65, 67, 69, 71, 72, 67, 64, 60].map(|midi| (midi, 1.0)));
    let named = |choice: &str, stated: &str| {
        let (tuning, meant) = Tuning::read(&notes, &[], choice.parse().unwrap());
        tuning
            .with_stated(stated.parse().unwrap(), &notes, &meant)
            .key()
            .map(|key| key.to_string())
            .unwrap_or_default()
    };
    let stated = ["Am", "A", "F major", "C minor", "F# major"].map(|stated| named("auto", stated));
    assert_eq!(stated, ["A minor", "A minor", "F major", "C major", "C major"]);
    assert_eq!([named("C major", "Am"), named("off", "Am")], ["C major", ""]);
}
