//! `humroll live` on a file.

use std::fs;

use humroll_dsp::{Seconds, synth};

use crate::support::{BPM, RATE, Sandbox, TUNE, corpus_file};

const START: f64 = 0.4;

/// `onset_s`, `offset_s`, `midi`, `velocity` and `emitted_s`.
fn rows(sandbox: &Sandbox, arguments: &[&str]) -> Vec<[f64; 5]> {
    let run = sandbox.humroll(&[&["live", "--format", "csv"], arguments].concat()).succeeds();
    let mut lines = run.stdout.lines();
    assert_eq!(lines.next(), Some("onset_s,offset_s,midi,velocity,emitted_s"));
    let numbers = |line: &str| Vec::from_iter(line.split(',').map(|field| field.parse().unwrap()));
    lines.map(|line| numbers(line).try_into().unwrap()).collect()
}

#[test]
fn each_note_is_printed_with_when_it_went_out() {
    let sandbox = Sandbox::new();
    sandbox.hum("hum.wav", START);
    let notes = rows(&sandbox, &["hum.wav"]);
    assert_eq!(notes.len(), TUNE.len());
    for (&[onset, offset, midi, velocity, emitted], (beat, sung)) in notes.iter().zip(TUNE) {
        let sung_at = START + beat as f64 * 60.0 / BPM;
        assert_eq!(midi, sung as f64);
        assert!((onset - sung_at).abs() < 0.03 && (sung_at..sung_at + 0.08).contains(&emitted), "{notes:?}");
        assert!(emitted < offset && (0.5..=1.0).contains(&velocity), "{notes:?}");
    }

    let table = sandbox.humroll(&["live", "hum.wav"]).succeeds().stdout;
    assert!(table.lines().nth(3).unwrap().contains("  C5      60"), "{table}");
}

#[test]
fn a_key_leaves_only_its_own_notes() {
    let sandbox = Sandbox::new();
    sandbox.hum("hum.wav", START);
    let in_key =
        |key| Vec::from_iter(rows(&sandbox, &["hum.wav", "--key", key]).iter().map(|row| row[2] as i64));
    assert_eq!(in_key("F minor"), TUNE.map(|(_, midi)| midi));
    assert!(matches!(in_key("F major")[..], [53, 55 | 57, 60, 58, 53]));
}

#[test]
fn a_note_that_the_file_cuts_off_ends_with_it() {
    let sandbox = Sandbox::new();
    sandbox.write_audio("cut.wav", &synth::demo(RATE)[..RATE.samples(Seconds(0.6)).0 as usize]);
    assert!(matches!(rows(&sandbox, &["cut.wav"])[..], [[_, 0.6, 57.0, ..]]));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("words.wav"), "no audio").unwrap();
    sandbox.humroll(&["live", "words.wav"]).exits(1, &["words.wav"]);
    sandbox.humroll(&["live", "missing.wav"]).exits(1, &["missing.wav"]);
    sandbox.humroll(&["live", "words.wav", "--key", "H sharp"]).exits(2, &["--key"]);
    sandbox.humroll(&["live", "words.wav", "--steadiness", "2"]).exits(2, &["--steadiness"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_clarinet_is_played_in_time() {
    let labels = fs::read_to_string(corpus_file("solo/01-AchGottundHerr-clarinet.notes.csv")).unwrap();
    let numbers = |line: &str| Vec::from_iter(line.split(',').map(|field| field.parse::<f64>().unwrap()));
    let labels = Vec::from_iter(labels.lines().skip(1).map(numbers));
    let file = corpus_file("solo/01-AchGottundHerr-clarinet.flac");
    let notes = rows(&Sandbox::new(), &[file.to_str().unwrap()]);

    let is_played = |label: &&Vec<f64>| {
        notes.iter().any(|note| note[2] == label[2].round() && (-0.05..0.15).contains(&(note[4] - label[0])))
    };
    let f_measure =
        2.0 * labels.iter().filter(is_played).count() as f64 / (labels.len() + notes.len()) as f64;
    assert!(f_measure >= 0.85, "{f_measure}");
}
