//! Recording to a beat, and listening, through a real sound server.

mod beatbox;
mod calibration;
mod hear_in_fl;
mod hum_fix_and_send;
mod looping;
mod outputs;
mod speakers;

use std::{fs, process::Stdio, thread, time::Duration};

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};

use crate::support::{
    BPM, RATE, ROOT, Run, TUNE,
    desktop::{ChildGuard, Desktop, SEND_BUTTON},
    wait_for,
};

const SIXTEENTH: f64 = 15.0 / BPM;

/// On a busy computer, PulseAudio misreports a new stream's latency by up to half a sixteenth for some seconds.
const MICROPHONE_SETTLING: Duration = Duration::from_secs(7);

/// It makes the pattern two bars long.
const DRUM: [i64; 5] = [1, 0, 36, 672, 24];

/// Starts the simulated FL on its bass channel, and in it the shell's `commands`, which open the window.
pub(crate) fn open_beside_fl(desktop: &Desktop, switches: &[&str], commands: &str) -> ChildGuard {
    // What calibration finds here: a virtual room is heard before it is due to be played.
    fs::create_dir_all(desktop.sandbox.path("home")).unwrap();
    fs::write(desktop.sandbox.path("home/preferences.json"), r#"{ "delay": -0.01 }"#).unwrap();
    let mut fl = desktop.sandbox.simulate(&[&["channel=4", "note=1:0:36:672:24"], switches].concat());
    fl.stdin(Stdio::piped()).stdout(Stdio::piped());
    let running = desktop.open(fl.args(["sh", "-c", &format!("echo $SIMULATED_FL_USER > user; {commands}")]));
    if switches.contains(&"hotkey=denied") {
        desktop.find("FL Studio: *");
    } else {
        desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
    }
    running
}

/// Starts a take along to FL, and sings `hum` so that its second `bar_one` falls on the start of the pattern.
/// FL's user takes `actions` meanwhile, each as SECONDS@ACTION.
fn perform_along(desktop: &Desktop, hum: &[f32], bar_one: f64, actions: &[String]) {
    fs::write(desktop.sandbox.path("hum.raw"), Vec::from_iter(hum.iter().flat_map(|it| it.to_le_bytes())))
        .unwrap();
    thread::sleep(MICROPHONE_SETTLING);
    desktop.press("h r");
    let user = fs::read_to_string(desktop.sandbox.path("user")).unwrap();
    let mut singer = desktop.sandbox.command("python3");
    singer.arg(format!("{ROOT}/tests/support/singer.py"));
    Run::of(singer.args(["hum.raw", &bar_one.to_string(), "8", user.trim()]).args(actions)).succeeds();
}

/// The same, until the window shows the notes that it hears.
pub(crate) fn hum_along(desktop: &Desktop, hum: &[f32], bar_one: f64, actions: &[String]) {
    perform_along(desktop, hum, bar_one, actions);
    desktop.see("the live notes", |screen| (!screen.notes().is_empty()).then_some(()));
}

/// Of the newest take.
fn setting(document: &str, name: &str) -> f64 {
    document
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(" = ")?.parse().ok())
        .unwrap()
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
        let early = if at == 0 { 0.02 } else { 0.0 };
        let late = if at == 28 { SIXTEENTH } else { 0.0 };
        let onset = Seconds(0.2 + at as f64 * SIXTEENTH - early);
        Tone::new(onset, Seconds(length as f64 * SIXTEENTH + early + late), Pitch(midi as f32))
    };
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.click("Bass");
    hum_along(&desktop, &synth::hum(&LINE.map(|note| tone(&note)), RATE), 0.2, &[]);
    desktop.press("r");
    desktop.click(SEND_BUTTON);

    let sent =
        wait_for("notes in FL", || Some(desktop.sandbox.notes_in_fl()).filter(|notes| notes.len() > 1));
    let starts = sent[1..].iter().map(|&[_, channel, midi, tick, _]| (channel, midi, tick));
    assert_eq!(
        Vec::from_iter(starts),
        LINE.map(|(at, _, midi)| (4, midi - 12, at * 24)),
        "{}",
        desktop.sandbox.document()
    );
    assert_eq!(sent[9][3] + sent[9][4], 768, "the pattern keeps its length");
    assert_eq!(desktop.sandbox.fl()["transport"]["playing"], false);

    desktop.see("the confirmation", |screen| screen.shows_confirmation().then_some(()));
    desktop.press("ctrl+shift+Return");
    wait_for("the send to be taken back", || (desktop.sandbox.notes_in_fl() == [DRUM]).then_some(()));
}

/// Hums a pickup and two rounds of the pattern, as one take. FL slows to 90 BPM in the first round, and is stopped in
/// the second. Returns the tick and the MIDI number that each note should have there.
fn hum_through_a_change_of_tempo(desktop: &Desktop) -> Vec<(i64, i64)> {
    const BEATS: [f64; 11] = [-1.0, 0.0, 1.5, 3.0, 4.0, 5.5, 7.0, 8.0, 9.5, 11.0, 13.0];
    const BAR_ONE: f64 = 0.7;
    const CHANGE: f64 = 3.5;
    let seconds = |beat: f64| beat.min(CHANGE) * 60.0 / BPM + (beat - CHANGE).max(0.0) * 60.0 / 90.0;
    let line = Vec::from_iter(BEATS.into_iter().zip([53, 56, 60, 58].into_iter().cycle()));
    let tone = |&(beat, midi): &(f64, i64)| {
        Tone::new(Seconds(BAR_ONE + seconds(beat)), Seconds(0.3), Pitch(midi as f32))
    };
    desktop.click("Loop recording");
    desktop.click("No loop");
    let actions = [format!("{}@tempo=90", seconds(CHANGE)), format!("{}@stop", seconds(10.5))];
    hum_along(desktop, &synth::hum(&Vec::from_iter(line.iter().map(tone)), RATE), BAR_ONE, &actions);

    let mut meant =
        Vec::from_iter(line.iter().map(|&(beat, midi)| ((beat.rem_euclid(16.0) * 96.0) as i64, midi)));
    meant.sort_unstable();
    meant
}

/// Sends the lane, and returns the tick and the MIDI number of each note that arrives.
fn send(desktop: &Desktop) -> Vec<(i64, i64)> {
    desktop.find(SEND_BUTTON);
    desktop.press("ctrl+Return");
    let sent =
        wait_for("notes in FL", || Some(desktop.sandbox.notes_in_fl()).filter(|notes| notes.len() > 1));
    let mut starts = Vec::from_iter(sent[1..].iter().map(|&[_, _, midi, tick, _]| (tick, midi)));
    starts.sort_unstable();
    starts
}

#[test]
fn a_take_hummed_along_follows_fl_through_a_change_of_tempo_a_loop_and_a_stop() {
    let desktop = Desktop::with_microphone();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    let meant = hum_through_a_change_of_tempo(&desktop);
    desktop.press("r");
    assert_eq!(send(&desktop), meant, "{}", desktop.sandbox.document());
}

#[test]
fn a_take_that_is_killed_comes_back_on_fls_changing_beat() {
    let desktop = Desktop::with_microphone();
    let _humroll = open_beside_fl(&desktop, &[], "sh -c 'echo $$ > pid; exec humroll'; exec humroll");
    let meant = hum_through_a_change_of_tempo(&desktop);
    desktop.play_silence(1.0);
    Run::of(desktop.sandbox.command("sh").args(["-c", "kill -9 $(cat pid)"])).succeeds();
    wait_for("the take to be recovered", || desktop.sandbox.document().contains("bar_one").then_some(()));
    desktop.focus();
    desktop.see("the link to FL", |screen| screen.shows_link().then_some(()));
    assert_eq!(send(&desktop), meant, "{}", desktop.sandbox.document());
}

#[test]
fn a_free_take_after_one_that_was_hummed_along_has_its_own_beat_and_its_own_pickup() {
    let desktop = Desktop::with_microphone();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    let tone = Tone::new(Seconds(0.2), Seconds(1.0), Pitch(57.0));
    hum_along(&desktop, &synth::hum(&[tone], RATE), 0.2, &[]);
    desktop.press("r");
    desktop.find(SEND_BUTTON);

    let meant = write_phrase_at_97_bpm(&desktop);
    desktop.press("h ctrl+p r");
    desktop.find("Stop");
    desktop.play_silence(0.5);
    desktop.play("hum.wav");
    desktop.play_silence(0.5);
    desktop.press("r");
    wait_for("the second take", || desktop.sandbox.document().contains("place-2").then_some(()));
    assert_eq!(send(&desktop), meant, "{}", desktop.sandbox.document());
    assert_eq!(desktop.sandbox.document().matches("pickup = ").count(), 1);
}

/// Writes `hum.wav`, and returns the tick and the MIDI number that each of its notes should have in FL.
fn write_phrase_at_97_bpm(desktop: &Desktop) -> Vec<(i64, i64)> {
    const BEATS: [f64; 12] = [0.0, 1.0, 1.5, 2.0, 3.0, 4.0, 4.75, 5.0, 6.0, 8.0, 8.5, 9.0];
    let line = Vec::from_iter(BEATS.into_iter().zip([53, 56, 60].into_iter().cycle()));
    let tone = |&(beat, midi): &(f64, i64)| {
        Tone::new(Seconds(0.4 + beat * 60.0 / 97.0), Seconds(0.14), Pitch(midi as f32))
    };
    desktop.sandbox.write_audio("hum.wav", &synth::hum(&Vec::from_iter(line.iter().map(tone)), RATE));
    line.iter().map(|&(beat, midi)| ((beat * 96.0) as i64, midi)).collect()
}

#[test]
fn with_fl_linked_a_dropped_file_at_its_own_tempo_keeps_its_rhythm() {
    let desktop = Desktop::without_microphone();
    let meant = write_phrase_at_97_bpm(&desktop);
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.drop_file("hum.wav");
    assert_eq!(send(&desktop), meant);
    assert_eq!(setting(&desktop.sandbox.document(), "project_bpm"), BPM);
}

/// With spotify/basic-pitch#147: a tone of 440 Hz is played as 69 too.
#[test]
fn space_plays_the_notes_as_they_stand_and_not_as_they_were_sung() {
    const PITCHES: [f32; 4] = [69.0, 64.3, 59.7, 62.0];
    let desktop = Desktop::with_microphone();
    let tones = (0_u8..)
        .zip(PITCHES)
        .map(|(beat, it)| Tone::new(Seconds(0.3 + 0.6 * f64::from(beat)), Seconds(0.45), Pitch(it)));
    desktop.sandbox.write_audio("hum.wav", &synth::hum(&Vec::from_iter(tones), RATE));
    let _humroll = desktop.open(desktop.sandbox.command("humroll").arg("hum.wav"));
    desktop.find(&format!("{} notes*", PITCHES.len()));
    desktop.press("l Left ctrl+Up");
    desktop.play_silence(1.5);

    let recorder = desktop.record("output.wav");
    desktop.press("space");
    desktop.play_silence(5.0);
    drop(recorder);
    let heard = desktop.sandbox.humroll(&["transcribe", "output.wav", "--format", "csv"]).rows();
    let mut cents = Vec::from_iter(heard.iter().map(|note| (note[3] * 10.0).round() * 10.0));
    // A sound server that is kept waiting breaks a note in two.
    cents.dedup();
    assert_eq!(cents, [6900.0, 6400.0, 6000.0, 7400.0], "{heard:?}");
}

#[test]
fn the_root_and_a_touched_note_sound() {
    let desktop = Desktop::with_microphone();
    let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    let recorder = desktop.record("output.wav");
    desktop.press("k");
    desktop.play_silence(2.5);
    desktop.sandbox.hum("hum.wav", 0.3);
    desktop.drop_file("hum.wav");
    let notes =
        desktop.see("the notes", |screen| Some(screen.notes()).filter(|notes| notes.len() == TUNE.len()));
    desktop.click_at(notes[2].centre());
    desktop.play_silence(1.5);
    drop(recorder);
    let heard = desktop.sandbox.humroll(&["transcribe", "output.wav", "--format", "csv"]).rows();
    let mut pitches = Vec::from_iter(heard.iter().map(|note| note[2] as i64));
    pitches.dedup();
    assert_eq!(pitches, [57, TUNE[2].1], "{heard:?}");
}

#[test]
fn without_an_output_play_says_so() {
    let desktop = Desktop::without_microphone();
    desktop.sandbox.hum("hum.wav", 0.3);
    let _humroll = desktop.open(desktop.sandbox.command("humroll").arg("hum.wav"));
    desktop.see("the notes", |screen| (!screen.notes().is_empty()).then_some(()));
    desktop.press("space");
    desktop.see("the failure", |screen| screen.shows_failure().then_some(()));
}
