//! Recording over a loop, humroll's or FL's, and punching in.

use std::ops::ControlFlow::Continue;

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};
use humroll_score::Note;
use humroll_sketch::{Lane, Models, Sketch};

use super::{hum_along, open_beside_fl, send};
use crate::support::{BPM, RATE, TUNE, desktop::Desktop, wait_for};

/// Hums a note every `period`.
fn write_hum(desktop: &Desktop, pitches: &[u8], period: Seconds) {
    let tone =
        |(index, &midi): (u8, &u8)| Tone::new(period * f64::from(index), period * 0.6, Pitch(midi.into()));
    desktop.sandbox.write_audio("hum.wav", &synth::hum(&Vec::from_iter((0..).zip(pitches).map(tone)), RATE));
}

/// The lane as it is saved, once it has so many takes.
fn saved_lane(desktop: &Desktop, least_takes: usize) -> Lane {
    let folder = desktop.sandbox.sketch();
    wait_for("the takes", || {
        let lane = Sketch::read(&folder, &Models::only_in(&folder), &mut |_| Continue(())).ok()?.lane(None);
        lane.ok().filter(|lane| lane.take_count >= least_takes)
    })
}

/// A sound server that is kept waiting breaks a note in two.
fn pitches(notes: impl Iterator<Item = Note>) -> Vec<u8> {
    let mut pitches = Vec::from_iter(notes.map(|note| note.midi.get()));
    pitches.dedup();
    pitches
}

#[test]
fn killing_humroll_during_loop_recording_loses_no_pass() {
    // A note on every beat, for three and a half passes of one bar. They start anywhere in it.
    const SUNG: [u8; 14] = [48, 50, 52, 53, 55, 57, 59, 60, 62, 64, 65, 67, 69, 71];
    const BEAT: Seconds = Seconds(0.5);
    let desktop = Desktop::with_microphone();
    write_hum(&desktop, &SUNG, BEAT);
    let mut humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    desktop.click("Loop recording");
    desktop.click("1 bar");
    desktop.click("Hum");
    desktop.find("Pass *");
    desktop.play("hum.wav");
    desktop.play_silence(1.0);
    humroll.kill();
    drop(humroll);
    assert!(!desktop.sandbox.document().contains("[outputs"), "nothing was kept before the kill");

    let _humroll = desktop.open(&mut desktop.sandbox.command("humroll"));
    let lane = saved_lane(&desktop, 4);
    let passes = Vec::from_iter(lane.takes.iter().map(|take| pitches(take.notes())));
    assert_eq!(passes.concat(), SUNG, "{passes:?}");
    // A note that is sung at the loop's end may fall to either side of it.
    assert!(passes[1..3].iter().all(|pass| (3..=5).contains(&pass.len())), "{passes:?}");
    assert!(lane.takes.iter().flat_map(|take| take.notes()).all(|note| (0.0..=4.0).contains(&note.start.0)));
    let original = desktop.sandbox.sketch().join("takes/take-1-with-speakers.wav");
    assert!(original.exists(), "the clicks were taken out");
    desktop.click("Take lanes");
    desktop.find("Take 4: *");
}

#[test]
fn two_rounds_of_fls_pattern_are_two_takes_and_a_bar_of_each_is_sent() {
    const BAR_ONE: f64 = 0.2;
    const FIRST: [i64; 4] = [53, 56, 60, 58];
    const SECOND: [i64; 4] = [65, 63, 61, 60];
    let desktop = Desktop::with_microphone();
    let tone = |(half_bar, midi): (u8, i64)| {
        Tone::new(Seconds(BAR_ONE + f64::from(half_bar) * 120.0 / BPM), Seconds(0.4), Pitch(midi as f32))
    };
    let tones = Vec::from_iter((0..).zip(FIRST.into_iter().chain(SECOND)).map(tone));
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    hum_along(&desktop, &synth::hum(&tones, RATE), BAR_ONE, &[]);
    desktop.press("r");

    let row = desktop.find("Take 1: not used");
    let (middle, y) = row.centre();
    desktop.drag((middle, y), (row.left + 2, y));
    desktop.find("Take 1: used 1:01:00 to 2:01:00");
    let meant = [(0, FIRST[0]), (192, FIRST[1]), (384, SECOND[2]), (576, SECOND[3])];
    assert_eq!(send(&desktop), meant, "{}", desktop.sandbox.document());
}

#[test]
fn a_punch_in_replaces_one_bar_and_stops_by_itself_and_the_earlier_take_can_be_listened_to() {
    const PUNCHED: u8 = 65;
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("first 140 bpm.wav", 0.02);
    // It lasts through the count-in and the bar, whenever those start.
    write_hum(&desktop, &[PUNCHED; 20], Seconds(0.4));
    let _humroll = desktop.open(desktop.sandbox.command("humroll").arg("first 140 bpm.wav"));
    desktop.see("the notes", |screen| (screen.notes().len() == TUNE.len()).then_some(()));
    desktop.press("Right shift+r");
    desktop.play("hum.wav");

    let notes = saved_lane(&desktop, 2).output_notes();
    let (first_bar, rest) = notes.split_at(notes.partition_point(|note| note.start.0 < 4.0));
    assert_eq!(pitches(first_bar.iter().cloned()), [PUNCHED], "{}", desktop.sandbox.document());
    let rest = rest.iter().map(|note| (note.start.0 as i64, i64::from(note.midi.get())));
    assert_eq!(Vec::from_iter(rest), TUNE[3..]);

    desktop.press("l");
    let recorder = desktop.record("output.wav");
    desktop.click("Listen to Take 1");
    desktop.play_silence(5.0);
    drop(recorder);
    let heard = desktop.sandbox.humroll(&["transcribe", "output.wav", "--format", "csv"]).rows();
    let mut heard = Vec::from_iter(heard.iter().map(|note| note[2] as i64));
    heard.dedup();
    assert_eq!(heard, TUNE.map(|(_, midi)| midi));
}

#[test]
fn a_punch_in_along_to_fl_stops_by_itself_and_without_singing_changes_nothing() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("first 140 bpm.wav", 0.02);
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll 'first 140 bpm.wav'");
    desktop.see("the notes", |screen| (screen.notes().len() == TUNE.len()).then_some(()));
    desktop.press("h Right shift+r");
    desktop.find("No notes were heard, so the lane is as it was*");
    assert_eq!(pitches(saved_lane(&desktop, 2).output_notes().into_iter()), TUNE.map(|(_, midi)| midi as u8));
}

#[test]
fn lanes_from_the_speakers_give_no_notes_to_a_take_in_which_nobody_sings() {
    let desktop = Desktop::with_microphone();
    desktop.sandbox.hum("first 140 bpm.wav", 0.02);
    let _humroll = desktop.open(desktop.sandbox.command("humroll").arg("first 140 bpm.wav"));
    desktop.see("the notes", |screen| (screen.notes().len() == TUNE.len()).then_some(()));
    desktop.press("F7");
    desktop.click("Add Fm*");
    desktop.click("Add the bassline");
    desktop.find("Lane Bass");
    desktop.press("ctrl+t");
    desktop.click("Loop recording");
    desktop.click("2 bars");
    desktop.click("Hum");
    desktop.find("Pass 2*");
    desktop.press("r");

    desktop.find("No notes: *");
    assert_eq!(desktop.see("the lane", |screen| Some(screen.notes().len())), 0);
    assert!(desktop.sandbox.sketch().join("takes/take-4-with-speakers.wav").exists());
}
