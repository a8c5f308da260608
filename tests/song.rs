//! A whole song idea, sent and exported by the built program.

use std::{fs, ops::ControlFlow};

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};
use humroll_operations::{LaneAdd, LaneSet, Operations, TakeImport, TakeUse};
use humroll_score::{Beats, Bpm, MidiSong, Note, NoteNumber, Sound};
use humroll_session::{Job, Session};
use humroll_sketch::{RecordedOver, Settings, Take};
use serde_json::{Value, json};

use crate::support::{FlNote, RATE, Sandbox, steps_of};

const SKETCH: &str = "home/sketches/*";
const TICKS_PER_BEAT: i64 = 96;
/// The simulated FL's channels.
const KICK: i64 = 0;
const BASS: i64 = 4;
const LEAD: i64 = 5;
const KEYS: i64 = 7;

/// The beat of each note, and its MIDI number. All is two bars long.
type Line = [(i64, i64)];
const GROOVE: &str = "k.c.s.c.k.k.s.c.k.c.s.cck.c.....";
const HUMMED_BASS: &Line = &[(0, 57), (2, 52), (4, 53), (6, 55)];
/// Two passes of a loop. The first has the better first bar, and the second the better second.
const PASSES: [&Line; 2] =
    [&[(0, 69), (1, 72), (3, 71), (4, 62), (6, 60)], &[(0, 64), (2, 65), (4, 69), (5, 67), (7, 64)]];
const MELODY: &Line = &[(0, 69), (1, 72), (3, 71), (4, 69), (5, 67), (7, 64)];
const CHORDS: &Line = &[(0, 57), (0, 60), (0, 64), (4, 57), (4, 60), (4, 65)];

/// The preset's settings, for a take that starts with bar 1.
fn sung_at(bpm: f64, preset: Sound) -> Settings {
    settings(json!({ "bpm": bpm, "bar_one": 0.25, "grid": "1/16" })).or(&Settings::preset(preset))
}

fn settings(json: Value) -> Settings {
    serde_json::from_value(json).unwrap()
}

fn hummed(line: &Line, bpm: f64) -> Vec<f32> {
    let beat = Seconds(60.0 / bpm);
    let tone = |&(at, midi): &(i64, i64)| {
        Tone::new(Seconds(0.25) + beat * at as f64, beat * 0.75, Pitch(midi as f32))
    };
    synth::hum(&Vec::from_iter(line.iter().map(tone)), RATE)
}

/// Beatbox, a bass, a melody from two passes, and drawn chords. Each was sung at another tempo, and none has a channel.
fn four_lanes(sandbox: &Sandbox) -> Session {
    let session = Session::headless(&sandbox.path("home"));
    let job = Job::default();
    sandbox.write_audio("Beat.wav", &synth::beatbox(&synth::groove(GROOVE, 100.0, Seconds(0.25)), RATE));
    sandbox.write_audio("Low.wav", &hummed(HUMMED_BASS, 90.0));
    for (file, settings) in
        [("Beat.wav", sung_at(100.0, Sound::Drums)), ("Low.wav", sung_at(90.0, Sound::Bass))]
    {
        session
            .call(TakeImport { path: sandbox.path(file), settings, ..TakeImport::default() }, &job)
            .unwrap();
    }

    let second_pass = PASSES[1].iter().map(|&(beat, midi)| (beat + 8, midi));
    sandbox.write_audio(
        "loop.wav",
        &hummed(&Vec::from_iter(PASSES[0].iter().copied().chain(second_pass)), 120.0),
    );
    let take = Take::read(&sandbox.path("loop.wav"), &mut |_| ControlFlow::Continue(())).unwrap();
    let over = RecordedOver { looped: Some(Beats(0.0)..Beats(8.0)), bars: None };
    let melody = Settings { name: Some("Melody".to_owned()), ..sung_at(120.0, Sound::Lead) };
    let melody =
        session.with_sketch(|sketch| sketch.add_recording(&take, None, &melody, None, &over)).unwrap();
    assert_eq!((melody.take_count, melody.take_index), (2, 1));
    session.call(TakeUse { lane: None, take: 0, span: Beats(0.0)..Beats(4.0) }, &job).unwrap();

    let note = |&(beat, midi): &(i64, i64)| {
        Note::new(Beats(beat as f64), Beats(4.0), NoteNumber::saturating(midi), 0.7)
    };
    let chords = LaneAdd {
        notes: CHORDS.iter().map(note).collect(),
        settings: settings(json!({ "name": "Chords" })),
        ..LaneAdd::default()
    };
    session.call(chords, &job).unwrap();
    session
}

/// Pattern, channel, MIDI number and time, in order.
fn starts(notes: impl IntoIterator<Item = FlNote>) -> Vec<[i64; 4]> {
    let mut starts = Vec::from_iter(
        notes.into_iter().map(|[pattern, channel, midi, time, _]| [pattern, channel, midi, time]),
    );
    starts.sort_unstable();
    starts
}

fn in_channel(line: &Line, channel: i64, semitones: i64) -> Vec<FlNote> {
    line.iter().map(|&(beat, midi)| [1, channel, midi + semitones, beat * TICKS_PER_BEAT, 0]).collect()
}

fn whole_song() -> Vec<FlNote> {
    [
        steps_of(GROOVE),
        in_channel(HUMMED_BASS, BASS, -12),
        in_channel(MELODY, LEAD, 0),
        in_channel(CHORDS, KEYS, 0),
    ]
    .concat()
}

#[test]
fn a_four_lane_idea_with_a_melody_from_two_passes_is_sent_at_once_and_each_lane_is_in_its_channel() {
    let sandbox = Sandbox::new();
    four_lanes(&sandbox);
    let document = sandbox.document();
    let producers = [1, LEAD, 96, 48, 24];
    let send = format!("humroll send {SKETCH} --all");
    let run = sandbox.in_fl(&["channel=6", "note=1:5:96:48:24"], &format!("{send}; {send}")).succeeds();

    assert_eq!(
        starts(sandbox.notes_in_fl()),
        starts(whole_song().into_iter().chain([producers])),
        "{document}"
    );
    for line in
        ["Low: 4 notes in Bass", "Melody: 6 notes in Lead", "Chords: 6 notes in Keys", "6 already there"]
    {
        assert!(run.stdout.contains(line), "{line} in {run:#?}");
    }
    assert_eq!(sandbox.document(), document);
}

#[test]
fn no_lane_is_sent_while_one_has_no_channel_and_each_keeps_its_pattern() {
    let sandbox = Sandbox::new();
    let session = four_lanes(&sandbox);
    let set = |json| {
        session.call(LaneSet { settings: settings(json), ..LaneSet::default() }, &Job::default()).unwrap()
    };
    let send = format!("humroll send {SKETCH} --all");
    set(json!({ "name": "Tuesday" }));
    sandbox.in_fl(&[], &send).exits(1, &["Nothing was sent", "\"Tuesday\""]);
    assert!(sandbox.notes_in_fl().is_empty());

    set(json!({ "channel": KEYS, "pattern": 3 }));
    sandbox.in_fl(&[], &format!("{send}; {send}")).succeeds();
    let in_its_pattern = |mut note: FlNote| {
        note[0] = if note[1] == KEYS { 3 } else { 1 };
        note
    };
    assert_eq!(starts(sandbox.notes_in_fl()), starts(whole_song().into_iter().map(in_its_pattern)));
    sandbox.in_fl(&[], &format!("{send} --channel 2")).exits(2, &["--all", "--channel"]);
}

#[test]
fn some_bars_are_added_to_what_was_sent_and_a_lane_lands_on_the_bar_that_is_chosen() {
    let sandbox = Sandbox::new();
    four_lanes(&sandbox);
    let send = format!("humroll send {SKETCH} --lane Melody");
    sandbox.in_fl(&[], &format!("{send} --only-bars 1; {send} --only-bars 2-9 --bar 3")).succeeds();
    let later = MELODY.iter().map(|&(beat, midi)| (if beat < 4 { beat } else { beat + 8 }, midi));
    assert_eq!(starts(sandbox.notes_in_fl()), starts(in_channel(&Vec::from_iter(later), LEAD, 0)));

    sandbox.in_fl(&[], &format!("{send} --only-bars 5")).exits(1, &["no notes in those bars"]);
    for wrong in ["--bar 0", "--only-bars 0", "--only-bars 3-2"] {
        sandbox.in_fl(&[], &format!("{send} {wrong}")).exits(2, &["invalid value"]);
    }
}

#[test]
fn the_song_is_exported_at_its_one_tempo_and_that_file_is_sent_as_the_sketch_is() {
    let sandbox = Sandbox::new();
    four_lanes(&sandbox);
    let sketch = sandbox.sketch().display().to_string();
    sandbox.humroll(&["export", &sketch, "-o", "song.mid"]).succeeds();
    let song = MidiSong::parse(&fs::read(sandbox.path("song.mid")).unwrap()).unwrap();
    let names = song.parts().unwrap().into_iter().filter_map(|part| part.name);
    assert_eq!(
        (Vec::from_iter(names).join(" "), song.bpm()),
        ("Beat Low Melody Chords".to_owned(), Bpm(100.0))
    );

    // A file has no presets, so "Low" goes by its name alone.
    sandbox.in_fl(&["channel-name=4:Low"], "humroll send song.mid --all").succeeds();
    assert_eq!(starts(sandbox.notes_in_fl()), starts(whole_song()));

    sandbox.humroll(&["export", &sketch, "-o", "song.wav"]).exits(2, &[".mid"]);
    sandbox.humroll(&["export", &sketch, "-o", "one.mid", "--lane", "Nope"]).exits(1, &["Nope", "Melody"]);
    sandbox.humroll(&["export", "Low.wav", "-o", "one.mid"]).exits(1, &["sketch"]);
    assert!(!sandbox.path("one.mid").exists());
}

#[test]
fn a_file_goes_to_fls_selected_channel_whatever_its_name() {
    let sandbox = Sandbox::new();
    sandbox.hum("Bass.wav", 0.0);
    sandbox.in_fl(&[], "humroll send Bass.wav").succeeds();
    let sent = sandbox.notes_in_fl();
    assert!(!sent.is_empty() && sent.iter().all(|note| note[1] == KICK), "{sent:?}");
}
