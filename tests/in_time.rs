//! Recording to a beat, and listening, through a real sound server.

use std::fs;

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};

use crate::support::{BPM, RATE, ROOT, Run, TUNE, desktop::Desktop, screenshot::Screenshot, wait_for};

const SIXTEENTH: f64 = 15.0 / BPM;

fn setting(document: &str, name: &str) -> f64 {
    document.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(" = ")?.parse().ok()).unwrap()
}

#[test]
fn a_bass_line_hummed_along_to_fl_lands_on_its_sixteenths_and_can_be_taken_back() {
    // The sixteenth on which each note starts, how many it lasts, and what is hummed.
    const LINE: [(i64, i64, i64); 9] = [
        (0, 2, 53),
        (3, 2, 53),
        (6, 3, 56),
        (10, 2, 58),
        (13, 2, 60),
        (17, 3, 58),
        (22, 2, 56),
        (25, 2, 51),
        (28, 4, 53),
    ];
    let desktop = Desktop::with_microphone();
    let tone = |&(at, length, midi): &(i64, i64, i64)| {
        // The first note is a little early, and the last is let go late.
        let (early, late) = (if at == 0 { 0.02 } else { 0.0 }, if at == 28 { SIXTEENTH } else { 0.0 });
        let onset = Seconds(0.2 + at as f64 * SIXTEENTH - early);
        Tone::new(onset, Seconds(length as f64 * SIXTEENTH + early + late), Pitch(midi as f32))
    };
    let hum = synth::hum(&LINE.map(|note| tone(&note)), RATE);
    fs::write(desktop.desk.path("hum.raw"), Vec::from_iter(hum.iter().flat_map(|it| it.to_le_bytes())))
        .unwrap();
    // What calibration finds here: a virtual room is heard before it is due to be played.
    fs::create_dir(desktop.desk.path("home")).unwrap();
    fs::write(desktop.desk.path("home/preferences.json"), r#"{ "delay": -0.01 }"#).unwrap();
    // A drum makes the pattern two bars long.
    let (drum, mut fl) = ([1, 0, 36, 672, 24], desktop.desk.simulate(&["channel=4", "note=1:0:36:672:24"]));
    let _humroll = desktop.open(fl.args(["sh", "-c", "echo $SIMULATED_FL_USER > user; exec humroll"]));
    desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));

    desktop.click(Screenshot::BASS_PRESET);
    desktop.press("h r");
    let user = fs::read_to_string(desktop.desk.path("user")).unwrap();
    let singer = format!("{ROOT}/tests/support/singer.py");
    Run::of(desktop.desk.command("python3").args([&singer, "hum.raw", "0.2", "8", user.trim()])).succeeds();
    desktop.see("the live notes", |screen| (!screen.notes().is_empty()).then_some(()));
    desktop.press("r");
    desktop.click(desktop.see("the Send button", Screenshot::send_button).centre());

    let sent = wait_for("notes in FL", || Some(desktop.desk.notes_in_fl()).filter(|notes| notes.len() > 1));
    let starts = sent[1..].iter().map(|&[_, channel, midi, tick, _]| (channel, midi, tick));
    assert_eq!(
        Vec::from_iter(starts),
        LINE.map(|(at, _, midi)| (4, midi - 12, at * 24)),
        "{}",
        desktop.desk.document()
    );
    assert_eq!(sent[9][3] + sent[9][4], 768, "the pattern keeps its length");
    assert_eq!(desktop.desk.fl()["transport"]["playing"], false);

    desktop.see("the confirmation", |screen| screen.shows_confirmation().then_some(()));
    desktop.press("ctrl+shift+Return");
    wait_for("the send to be taken back", || (desktop.desk.notes_in_fl() == [drum]).then_some(()));
}

#[test]
fn after_calibrating_the_metronomes_clicks_lie_on_the_takes_beats_and_are_not_notes() {
    let desktop = Desktop::with_microphone();
    let _humroll = desktop.open(&mut desktop.desk.command("humroll"));
    desktop.press("ctrl+comma");
    desktop.click(desktop.see("the Calibrate button", Screenshot::calibrate_button));
    let preferences =
        wait_for("the calibration", || fs::read_to_string(desktop.desk.path("home/preferences.json")).ok());
    let delay = serde_json::from_str::<serde_json::Value>(&preferences).unwrap()["delay"].as_f64().unwrap();
    assert!(delay.abs() < 0.05, "the devices of this room report their delays, yet {delay} s were left");

    desktop.press("Escape");
    desktop.see("the Hum button", Screenshot::hum_button);
    desktop.press("ctrl+m r");
    desktop.see("the Stop button", Screenshot::stop_button);
    desktop.rest(4.5);
    desktop.press("r");
    let document = wait_for("the take", || Some(desktop.desk.document()).filter(|it| it.contains("bar_one")));
    let take = desktop.desk.sketch().join("takes/take-1.wav");
    let (samples, rate) = humroll_audio::decode_file(&take).unwrap();
    for beat in -4..4 {
        let due = setting(&document, "bar_one") + f64::from(beat) / 2.0;
        let from = rate.samples(Seconds(due - 0.1)).0 as usize;
        let heard = from + samples[from..].iter().position(|sample| sample.abs() > 0.05).unwrap();
        let late = heard as f64 / f64::from(rate.0) - due;
        assert!(late.abs() < 0.03, "beat {beat} is {late} s late");
    }
    assert!(
        desktop.desk.humroll(&["transcribe", take.to_str().unwrap(), "--format", "csv"]).rows().is_empty()
    );
}

/// With spotify/basic-pitch#147: a tone of 440 Hz is played as 69 too.
#[test]
fn space_plays_the_notes_as_they_stand_and_not_as_they_were_sung() {
    const PITCHES: [f32; 4] = [69.0, 64.3, 59.7, 62.0];
    let desktop = Desktop::with_microphone();
    let tones = (0_u8..)
        .zip(PITCHES)
        .map(|(beat, it)| Tone::new(Seconds(0.3 + 0.6 * f64::from(beat)), Seconds(0.45), Pitch(it)));
    desktop.desk.write_audio("hum.wav", &synth::hum(&Vec::from_iter(tones), RATE));
    let _humroll = desktop.open(desktop.desk.command("humroll").arg("hum.wav"));
    desktop.see("the notes", |screen| (screen.notes().len() == PITCHES.len()).then_some(()));
    desktop.press("l Left ctrl+Up");
    desktop.rest(1.5);

    let recorder = desktop.record("output.wav");
    desktop.press("space");
    desktop.rest(5.0);
    drop(recorder);
    let heard = desktop.desk.humroll(&["transcribe", "output.wav", "--format", "csv"]).rows();
    let mut cents = Vec::from_iter(heard.iter().map(|note| (note[3] * 10.0).round() * 10.0));
    // A sound server that is kept waiting breaks a note in two.
    cents.dedup();
    assert_eq!(cents, [6900.0, 6400.0, 6000.0, 7400.0], "{heard:?}");
}

#[test]
fn the_root_and_a_touched_note_sound() {
    let desktop = Desktop::with_microphone();
    let _humroll = desktop.open(&mut desktop.desk.command("humroll"));
    let recorder = desktop.record("output.wav");
    desktop.press("k");
    desktop.rest(2.5);
    desktop.desk.hum("hum.wav", 0.3);
    desktop.drop_file("hum.wav");
    let notes =
        desktop.see("the notes", |screen| Some(screen.notes()).filter(|notes| notes.len() == TUNE.len()));
    desktop.click(notes[2].centre());
    desktop.rest(1.5);
    drop(recorder);
    let heard = desktop.desk.humroll(&["transcribe", "output.wav", "--format", "csv"]).rows();
    let mut pitches = Vec::from_iter(heard.iter().map(|note| note[2] as i64));
    pitches.dedup();
    assert_eq!(pitches, [57, TUNE[2].1], "{heard:?}");
}

#[test]
fn without_an_output_play_says_so() {
    let desktop = Desktop::without_microphone();
    desktop.desk.hum("hum.wav", 0.3);
    let _humroll = desktop.open(desktop.desk.command("humroll").arg("hum.wav"));
    desktop.see("the notes", |screen| (!screen.notes().is_empty()).then_some(()));
    desktop.press("space");
    desktop.see("the failure", |screen| screen.shows_failure().then_some(()));
}
