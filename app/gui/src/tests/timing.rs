//! The settings that decide where notes fall in the bar.

use eframe::egui::{Key, Modifiers, PointerButton, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use humroll_dsp::{
    Hertz, Pitch, Seconds,
    synth::{self, Tone},
};
use humroll_operations::{LaneExport, Operations};
use humroll_score::{Bpm, MidiFile};
use humroll_session::Job;

use super::user::{RATE, TUNE, User};

fn starts(user: &User) -> Vec<f64> {
    user.notes().iter().map(|note| note.start.0).collect()
}

#[test]
fn double_and_half_rename_the_beat_and_keep_following_it() {
    let mut user = User::with_demo();
    let before = starts(&user);
    user.click("Take settings");
    user.click("Double");
    assert_eq!(starts(&user), Vec::from_iter(before.iter().map(|start| 2.0 * start)));
    user.reads_in_details("Fitted to 200 BPM");
    user.click("Half");
    assert_eq!(starts(&user), before);

    user.choose("Timing", "Fixed tempo");
    user.reads_in_details("100 BPM");
    user.choose("Timing", "Follow my beat");
    user.reads_in_details("Fitted to 100 BPM");
}

#[test]
fn the_swing_slider_delays_the_off_beats() {
    let mut user = User::with_demo();
    user.choose("Grid", "1/8");
    assert_eq!(starts(&user)[1..3], [1.0, 1.5]);
    user.window.get_by_role_and_label(Role::Slider, "Swing").click();
    user.wait_until_idle();
    assert!(starts(&user)[1] == 1.0 && (1.55..1.67).contains(&starts(&user)[2]), "{:?}", starts(&user));
}

#[test]
fn a_note_whose_pitch_was_fixed_stays_on_the_grid_when_the_beat_changes() {
    let mut user = User::with_demo();
    user.click("Take settings");
    let retimed = |user: &mut User| {
        user.choose("Timing", "Fixed tempo");
        user.fill(Role::SpinButton, "Sung tempo", "93");
        user.rows()
    };
    let mut expected = retimed(&mut user);
    (0..2).for_each(|_| user.press(Modifiers::COMMAND, Key::Z));

    let (rect, _) = user.find(&user.notes()[2]);
    user.drag(PointerButton::Primary, rect.center(), rect.center());
    (0..2).for_each(|_| user.press(Modifiers::SHIFT, Key::ArrowUp));
    expected[2].2 += 2;
    assert_eq!(retimed(&mut user), expected);
}

fn open_wav(user: &mut User, tones: &[Tone]) {
    let path = user.home.path().join("phrase.wav");
    humroll_audio::write_wav(&path, &synth::hum(tones, RATE), RATE).unwrap();
    user.app_mut().open(vec![path]);
    user.wait_until_idle();
    user.open_take_settings();
}

fn exported(user: &User) -> MidiFile {
    let path = user.home.path().join("out.mid");
    user.session
        .call(LaneExport { lane: None, path: path.clone(), ..Default::default() }, &Job::default())
        .unwrap();
    MidiFile::parse(&std::fs::read(path).unwrap()).unwrap()
}

fn at_tempo(bpm: f64, bar_one: f64, beats: &[f64]) -> Vec<Tone> {
    let tone = |(step, beat): (u8, &f64)| {
        Tone::new(
            Seconds(bar_one + beat * 60.0 / bpm),
            Seconds(24.0 / bpm),
            Pitch(f32::from(55 + step % 3 * 2)),
        )
    };
    (0..).zip(beats).map(tone).collect()
}

/// spotify/basic-pitch#40
#[test]
fn quarter_notes_at_75_bpm_are_exported_on_consecutive_beats_of_that_tempo() {
    let mut user = User::new();
    let beats = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    open_wav(&mut user, &at_tempo(75.0, 0.4, &beats));
    user.fill(Role::SpinButton, "Sung tempo", "75");
    let file = exported(&user);
    assert_eq!(
        (file.bpm, Vec::from_iter(file.notes.iter().map(|note| note.start.0))),
        (Bpm(75.0), beats.to_vec())
    );
}

/// spotify/basic-pitch#147. That it also plays at that pitch is tested through the real output.
#[test]
fn a_tone_of_440_hertz_has_the_same_row_label_and_export() {
    let mut user = User::new();
    open_wav(&mut user, &[Tone::new(Seconds(0.2), Seconds(1.0), Hertz(440.0).into()).with_vibrato(0.0)]);
    let row = user.window.get_by_label("A5 at 1:01:00").rect();
    let beside = row.right_center() + vec2(60.0, 0.0);
    user.drag(PointerButton::Primary, beside, beside);
    assert_eq!(Vec::from_iter(exported(&user).notes.iter().map(|note| note.midi.get())), [69, 69]);
}

/// DamRsn/NeuralNote#106
#[test]
fn without_fl_a_dropped_file_takes_a_tempo_and_a_bar_one_and_is_quantised() {
    let mut user = User::new();
    open_wav(&mut user, &at_tempo(100.0, 0.7, &[0.53, 0.96, 2.04, 2.73, 4.0]));
    user.fill(Role::SpinButton, "Sung tempo", "100");
    user.fill(Role::SpinButton, "Bar 1", "0.7");
    assert_eq!(starts(&user), [0.5, 1.0, 2.0, 2.75, 4.0]);
}

/// openutau/OpenUtau#2043
#[test]
fn a_note_at_three_seconds_lies_one_second_into_a_take_whose_first_two_are_trimmed() {
    let mut user = User::new();
    open_wav(
        &mut user,
        &[(0.5, 62.0), (3.0, 57.0)].map(|(at, pitch)| Tone::new(Seconds(at), Seconds(0.5), Pitch(pitch))),
    );
    for (field, text) in [("Sung tempo", "60"), ("Trim start", "2"), ("Bar 1", "2")] {
        user.fill(Role::SpinButton, field, text);
    }
    user.key(Key::F);
    let (note, second) = user.find(&user.notes()[0]);
    let start = user.window.get_by_label("Start of the take").rect();
    assert!((note.left() - start.left() - second).abs() < 1.0);
    let phrase = &user.lane().phrase;
    assert_eq!(phrase.placement.seconds(user.notes()[0].start), Seconds(3.0), "it is over its waveform");
    assert_eq!(Vec::from_iter(exported(&user).notes.iter().map(|note| note.start.0)), [1.0]);
}

/// Each note that Send would deliver is drawn at its beat, and no other is drawn unmuted.
#[track_caller]
fn starts_on_screen(user: &User) -> Vec<f64> {
    let delivered = user.lane().output_notes();
    for note in &delivered {
        user.window.get_by_label_contains(&user.label_of(note));
    }
    let drawn = user
        .window
        .query_all_by_label_contains(" at ")
        .filter(|it| it.accesskit_node().role() == Role::GraphicsObject)
        .count();
    assert_eq!(drawn - user.window.query_all_by_label_contains("0, muted").count(), delivered.len());
    delivered.iter().map(|note| note.start.0).collect()
}

#[test]
fn each_place_for_a_pickup_is_drawn_as_it_is_delivered() {
    let mut user = User::with_tune();
    user.open_take_settings();
    assert!(user.window.query_by_label("Pickup").is_none());
    user.fill(Role::SpinButton, "Bar 1", "1.25");
    user.key(Key::F);
    let sung = TUNE.map(|(start, ..)| start - 1.5);
    assert_eq!(starts_on_screen(&user), sung.map(|start| start + 4.0));
    let flag = user.window.get_by_label("Bar 1 flag").rect();
    assert!(
        (flag.left() - user.find(&user.notes()[1]).0.left()).abs() < 2.0,
        "the flag marks the first full bar"
    );

    user.choose("Pickup", "Muted");
    assert_eq!(starts_on_screen(&user), sung[1..]);

    user.choose("Pickup", "At the loop's end");
    assert_eq!(starts_on_screen(&user), [0.0, 1.5, 2.5, 3.5]);
}
