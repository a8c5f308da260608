use std::{fs, path::Path};

use humroll_score::MidiFile;
use midly::{MidiMessage, Smf, TrackEventKind};
use serde_json::{Value, json};

use crate::support::{
    RATE, Run, Sandbox, TUNE,
    chords::{CHORDS, pluck, silence},
};

fn with_chords() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.install_models();
    sandbox.strum("chords.wav");
    sandbox
}

fn transcribe(sandbox: &Sandbox, file: &str, options: &[&str]) -> Run {
    sandbox.humroll(&[&["transcribe", file, "--format", "csv"], options].concat()).succeeds()
}

/// Onsets to the half second, and MIDI numbers.
fn struck(run: &Run) -> Vec<(f64, i64)> {
    let mut notes: Vec<_> =
        run.rows().iter().map(|row| ((2.0 * row[0]).round() / 2.0, row[2] as i64)).collect();
    notes.sort_by(|a, b| a.partial_cmp(b).unwrap());
    notes
}

fn played() -> Vec<(f64, i64)> {
    CHORDS.iter().flat_map(|&(start, keys)| keys.map(|key| (start, key))).collect()
}

#[test]
fn chords_that_are_widened_by_a_delay_keep_their_notes() {
    let sandbox = with_chords();
    // In the sum, these cancel the fundamentals of A3, C4 and E4 in turn.
    for milliseconds in [11.36, 17.2, 13.65] {
        let widening = format!("pan=stereo|c0=c0|c1=c0,adelay=0|{milliseconds}");
        let arguments = ["-y", "-i", "chords.wav", "-af", &widening, "wide.wav"];
        Run::of(sandbox.command("ffmpeg").args(arguments)).succeeds();
        assert_eq!(struck(&transcribe(&sandbox, "wide.wav", &[])), played(), "{milliseconds} ms");
    }
}

#[test]
fn chords_are_heard_without_choosing_anything_and_a_hum_is_still_one_voice() {
    let sandbox = with_chords();
    let run = transcribe(&sandbox, "chords.wav", &[]).exits(0, &["(basic-pitch)", "A minor"]);
    assert_eq!(struck(&run), played());
    assert!(
        run.rows()
            .iter()
            .all(|row| (row[0].fract() - 0.5).abs() < 0.025 && (row[1] - row[0] - 0.9).abs() < 0.12)
    );

    sandbox.hum("hum.wav", 0.5);
    assert_eq!(transcribe(&sandbox, "hum.wav", &[]).exits(0, &["(pyin)"]).rows().len(), TUNE.len());
    transcribe(&sandbox, "hum.wav", &["--engine", "basic-pitch"]).exits(0, &["(basic-pitch)"]);
    transcribe(&sandbox, "chords.wav", &["--engine", "pyin"]).exits(0, &["(pyin)"]);
}

#[test]
fn neither_the_threads_nor_a_poor_recording_change_the_chords() {
    let sandbox = with_chords();
    let with_threads = |count| transcribe(&sandbox, "chords.wav", &["--threads", count]).stdout;
    assert_eq!(with_threads("1"), with_threads("3"));

    let (samples, _) = humroll_audio::decode_file(&sandbox.path("chords.wav")).unwrap();
    for (gain, offset) in [(0.002, 0.0), (1.0, 0.3), (0.02, 0.3)] {
        sandbox.write_audio("poor.wav", &Vec::from_iter(samples.iter().map(|sample| gain * sample + offset)));
        assert_eq!(struck(&transcribe(&sandbox, "poor.wav", &[])), played(), "{gain} {offset}");
    }
}

#[test]
fn chords_that_are_not_at_a440_keep_their_keys_and_times_and_show_their_tuning() {
    let sandbox = with_chords();
    // Far enough into the file that a change of speed would show.
    let delay = 10.0;
    for tuning in [-0.45, -0.3, 0.45] {
        let mut samples = silence(15);
        for (start, key) in played() {
            pluck(&mut samples, delay + start, 0.9, |_| key as f64 + tuning);
        }
        sandbox.write_audio("detuned.wav", &samples);
        let run = transcribe(&sandbox, "detuned.wav", &[]).exits(0, &["(basic-pitch)", "A minor"]);
        let without_delay = struck(&run).into_iter().map(|(start, key)| (start - delay, key));
        assert_eq!(Vec::from_iter(without_delay), played(), "{tuning}");
        for row in run.rows() {
            let [onset, offset, key, measured, ..] = row[..] else { panic!("{row:?}") };
            assert!((onset.fract() - 0.5).abs() < 0.025 && (offset - onset - 0.9).abs() < 0.12, "{row:?}");
            assert!((measured - key - tuning).abs() < 0.12, "{tuning}: {row:?}");
        }
    }
}

#[test]
fn a_held_chord_lasts_until_it_is_let_go() {
    let sandbox = with_chords();
    let mut samples = silence(8);
    for key in [57.0, 64.0] {
        pluck(&mut samples, 0.5, 6.0, |_| key);
    }
    sandbox.write_audio("held.wav", &samples);
    let rows = transcribe(&sandbox, "held.wav", &["--engine", "basic-pitch"]).rows();
    assert!(rows.len() == 2 && rows.iter().all(|row| (row[1] - 6.5).abs() < 0.08), "{rows:?}");
}

#[test]
fn notes_of_a_line_can_end_as_the_next_starts_though_they_still_ring() {
    let sandbox = with_chords();
    let keys = [60, 64, 67, 72, 69, 65, 62, 59];
    let (held, release_time_constant) = (0.2, 0.08);
    let rate = f64::from(RATE.0);
    let mut samples = silence(3);
    for (place, key) in (0..).zip(keys) {
        let start = 0.3 + held * f64::from(place);
        let mut note = silence(3);
        pluck(&mut note, start, 0.8, |_| f64::from(key));
        for (index, (sum, own)) in (0..).zip(samples.iter_mut().zip(note)) {
            let since_release = (f64::from(index) / rate - start - held).max(0.0);
            *sum += own * (-since_release / release_time_constant).exp() as f32;
        }
    }
    sandbox.write_audio("line.wav", &samples);
    let rows = transcribe(&sandbox, "line.wav", &["--engine", "basic-pitch"]).rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[2] as i32)), keys);
    // By a threshold on its activation, each would last twice as long as it was held.
    let on_time = rows.iter().filter(|row| (row[1] - row[0] - held).abs() < 0.05).count();
    assert!(on_time >= 3, "{rows:?}");
}

#[test]
fn the_settings_for_chords_shape_the_notes() {
    let sandbox = with_chords();
    let within: Vec<_> = played().into_iter().filter(|(_, key)| (57..=62).contains(key)).collect();
    assert_eq!(struck(&transcribe(&sandbox, "chords.wav", &["--lowest", "A4", "--highest", "62"])), within);
    for decoder in ["humroll", "upstream"] {
        let count = |it| {
            transcribe(&sandbox, "chords.wav", &["--decoder", decoder, "--sensitivity", it]).rows().len()
        };
        assert!(count("0") < count("1"), "{decoder}");
    }
    sandbox.humroll(&["transcribe", "chords.wav", "--lowest", "70", "--highest", "60"]).exits(2, &["Swap"]);
    sandbox.humroll(&["transcribe", "chords.wav", "--sensitivity", "50"]).exits(2, &["--sensitivity"]);
}

#[test]
fn silence_and_a_few_samples_have_no_chords() {
    let sandbox = with_chords();
    for samples in [silence(3), vec![0.5], vec![0.1; 300]] {
        sandbox.write_audio("little.wav", &samples);
        for decoder in ["humroll", "upstream"] {
            let run = transcribe(&sandbox, "little.wav", &["--engine", "basic-pitch", "--decoder", decoder]);
            assert!(run.exits(0, &["No notes"]).rows().is_empty());
        }
    }
}

#[test]
fn a_rooms_noise_before_and_after_the_chords_has_no_notes_and_soft_chords_have_theirs() {
    const WAIT: f64 = 20.0;
    const SOFT_FROM: f64 = 2.5;
    let sandbox = with_chords();
    let mut samples = silence(35);
    for (start, key) in played() {
        pluck(&mut samples, WAIT + start, 0.9, |_| key as f64);
    }
    // By 24 dB.
    samples[((WAIT + SOFT_FROM) * f64::from(RATE.0)) as usize..]
        .iter_mut()
        .for_each(|sample| *sample /= 16.0);
    let mut random = fastrand::Rng::with_seed(0);
    let mut rumble = 0.0;
    for sample in &mut samples {
        rumble = 0.95 * rumble + 0.0005 * (random.f32() - 0.5);
        *sample += rumble;
    }
    sandbox.write_audio("room.wav", &samples);
    let meant = Vec::from_iter(played().into_iter().map(|(start, key)| (WAIT + start, key)));
    assert_eq!(struck(&transcribe(&sandbox, "room.wav", &[])), meant);
}

#[test]
fn a_run_of_sixteenths_at_150_bpm_keeps_every_note() {
    let sandbox = with_chords();
    let keys = [60, 62, 64, 65, 67, 69, 71, 72, 71, 69, 67, 65];
    let mut samples = silence(2);
    for (place, key) in (0..).zip(keys) {
        pluck(&mut samples, 0.3 + 0.1 * f64::from(place), 0.1, |_| f64::from(key));
    }
    sandbox.write_audio("run.wav", &samples);
    let rows = transcribe(&sandbox, "run.wav", &["--engine", "basic-pitch"]).rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row[2] as i32)), keys);
}

#[test]
fn the_last_onset_of_nine_minutes_is_as_exact_as_the_first() {
    let sandbox = with_chords();
    let mut samples = silence(540);
    (0..540).for_each(|second| pluck(&mut samples, f64::from(second) + 0.25, 0.4, |_| 60.0));
    sandbox.write_audio("long.wav", &samples);
    for engine in ["basic-pitch", "pyin"] {
        let rows = transcribe(&sandbox, "long.wav", &["--engine", engine]).rows();
        assert_eq!(rows.len(), 540, "{engine}");
        for (second, row) in (0..).zip(rows) {
            assert!((row[0] - f64::from(second) - 0.25).abs() < 0.025, "{engine}: {row:?}");
        }
    }
}

/// The wheel, in semitones, at the end of each note and at the end of the file.
fn wheel_at_ends(file: &[u8]) -> Vec<f32> {
    let mut wheel = 0.0;
    let mut ends = Vec::new();
    for event in &Smf::parse(file).unwrap().tracks[0] {
        match event.kind {
            TrackEventKind::Midi { message: MidiMessage::PitchBend { bend }, .. } => {
                wheel = 2.0 * bend.as_f32()
            }
            TrackEventKind::Midi { message: MidiMessage::NoteOff { .. }, .. } => ends.push(wheel),
            _ => {}
        }
    }
    [ends, vec![wheel]].concat()
}

#[test]
fn bends_are_written_only_when_asked_for_and_return_to_the_centre() {
    let sandbox = with_chords();
    let mut samples = silence(3);
    pluck(&mut samples, 0.2, 1.0, |age| 60.0 + (age - 0.1).clamp(0.0, 0.33));
    pluck(&mut samples, 1.8, 0.8, |_| 64.0);
    sandbox.write_audio("bend.wav", &samples);
    for engine in ["basic-pitch", "pyin"] {
        let written = |options: &[&str]| {
            let command = ["transcribe", "bend.wav", "-o", "bend.mid", "--key", "off", "--engine", engine];
            sandbox.humroll(&[&command, options].concat()).succeeds();
            fs::read(sandbox.path("bend.mid")).unwrap()
        };
        let plain = written(&[]);
        let bent = written(&["--bends"]);
        assert_eq!(MidiFile::parse(&plain).unwrap(), MidiFile::parse(&bent).unwrap());
        assert_eq!(wheel_at_ends(&plain), [0.0; 3]);
        let wheel = wheel_at_ends(&bent);
        assert!(
            (wheel[0] - 0.33).abs() < 0.12 && wheel[1].abs() < 0.08 && wheel[2] == 0.0,
            "{engine}: {wheel:?}"
        );

        let send = format!("humroll send bend.wav --key off --engine {engine}");
        for (option, tens_of_cents) in [("", 0..=0), ("--bends", 2..=4)] {
            sandbox.in_fl(&[], &format!("{send} {option}")).succeeds();
            let dump: Value = serde_json::from_slice(&fs::read(sandbox.path("fl.json")).unwrap()).unwrap();
            let fine = [0, 1].map(|index| dump["notes"][index]["pitchofs"].as_i64().unwrap());
            assert!(tens_of_cents.contains(&fine[0]) && fine[1] == 0, "{engine} {option}: {fine:?}");
        }
    }
}

#[test]
fn chords_reach_fl_on_the_grid() {
    let sandbox = with_chords();
    sandbox.in_fl(&[], "humroll send chords.wav --bpm 120 --bar-one 0.5 --grid 1/8 --channel 4").succeeds();
    let mut notes = sandbox.notes_in_fl();
    notes.sort_by_key(|&[_, _, key, time, _]| (time, key));
    let expected = played().into_iter().map(|(start, key)| [1, 4, key, ((start - 0.5) * 192.0) as i64, 192]);
    assert_eq!(notes, Vec::from_iter(expected));
}

/// The replies of `humroll serve` to `requests`.
fn serve(sandbox: &Sandbox, sketch: &Path, requests: &[Value]) -> Vec<Value> {
    fs::write(
        sandbox.path("requests"),
        String::from_iter(requests.iter().map(|request| format!("{request}\n"))),
    )
    .unwrap();
    let requests = fs::File::open(sandbox.path("requests")).unwrap();
    let run = Run::of(sandbox.command("humroll").arg("serve").arg(sketch).stdin(requests)).succeeds();
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn saved_chords_and_their_bends_need_no_model_and_no_change_trades_them_for_one_voice() {
    let sandbox = with_chords();
    let set = |table: &str, name, member, text| json!({ "op": "compose", "edits": [{ table: name, "member": member, "text": text }] });
    let reads = [json!({ "op": "read", "format": "notes" }), json!({ "op": "read", "format": "midi" })];
    let bends = set("output", "lane-1", "bends", "true");
    let made = serve(&sandbox, &sandbox.path("chords.wav"), &[&[bends], &reads[..]].concat()).split_off(1);
    assert_eq!(made[0]["ok"]["notes"].as_array().unwrap().len(), played().len());

    fs::remove_file(sandbox.path("home/models")).unwrap();
    let changes = [
        set("node", "transcribe-1", "sensitivity", "0.9"),
        json!({ "op": "hear_again" }),
        set("node", "transcribe-1", "engine", "'pyin'"),
        set("node", "transcribe-1", "engine", "'auto'"),
    ];
    let replies = serve(&sandbox, &sandbox.sketch(), &changes);
    let codes = Vec::from_iter(replies.iter().map(|reply| reply["error"]["code"].as_str()));
    assert_eq!(codes, [Some("model_missing"), Some("model_missing"), None, None]);
    assert_eq!(serve(&sandbox, &sandbox.sketch(), &reads), made);
}

#[test]
fn chords_that_were_never_saved_wait_for_the_model_and_say_so() {
    let sandbox = with_chords();
    serve(&sandbox, &sandbox.path("chords.wav"), &[]);
    fs::remove_dir_all(sandbox.sketch().join("results")).unwrap();
    fs::remove_file(sandbox.path("home/models")).unwrap();
    let notes_and_troubles = || {
        let requests = [json!({ "op": "read", "format": "notes" }), json!({ "op": "graph" })];
        let mut replies = serve(&sandbox, &sandbox.sketch(), &requests);
        (
            replies[0]["ok"]["notes"].as_array().unwrap().len(),
            replies[1]["ok"]["outputs"][0]["troubles"].take(),
        )
    };
    for _ in 0..2 {
        let (count, troubles) = notes_and_troubles();
        assert!(count < played().len() && troubles[0]["code"] == "model_missing", "{count} {troubles}");
    }
    sandbox.install_models();
    assert_eq!(notes_and_troubles(), (played().len(), json!([])));
}
