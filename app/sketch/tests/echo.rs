//! Takes whose microphone heard humroll's other lanes from the speakers.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::{
    fs,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use humroll_audio::{Metronome, Sequence, analyse_file, decode_channel, write_wav};
use humroll_dsp::{
    Pitch, SampleRate, Seconds,
    synth::{self, Tone},
};
use humroll_score::{Beats, Bpm, Instrument, Meter, Note, NoteNumber, Placement, Sound};
use humroll_sketch::{Engine, Lane, Models, Settings, Sketch, Take};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: humroll_sketch::MeteredAllocator = humroll_sketch::MeteredAllocator;

const RATE: SampleRate = SampleRate(16_000);
const BEATS: u8 = 16;
const BPM: Bpm = Bpm(synth::DEMO_BPM);
/// Each bar's root, and the third above it.
const CHORDS: [(u8, u8); 4] = [(57, 3), (53, 4), (48, 4), (55, 4)];

/// The microphone hears the speakers at each of these delays, with this gain.
const ROOM: [(Seconds, f32); 5] = [
    (Seconds(0.03), 1.0),
    (Seconds(0.041), -0.4),
    (Seconds(0.067), 0.25),
    (Seconds(0.103), -0.15),
    (Seconds(0.171), 0.07),
];

type Lanes = Vec<(Note, Instrument)>;

fn go_on(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn placement() -> Placement {
    Placement::new(BPM, Seconds(0.0))
}

/// Every so many eighths, the `pitches` for that eighth and its bar's chord.
fn lane(sound: Sound, eighths: u8, pitches: fn(u8, (u8, u8)) -> Vec<u8>) -> Lanes {
    let notes_at = |eighth: u8| {
        let start = Beats(f64::from(eighth) / 2.0);
        let length = Beats(0.45 * f64::from(eighths));
        let note = move |midi: u8| {
            (Note::new(start, length, NoteNumber::saturating(midi.into()), 0.8), sound.into())
        };
        pitches(eighth, CHORDS[usize::from(eighth / 8)]).into_iter().map(note)
    };
    (0..2 * BEATS).step_by(eighths.into()).flat_map(notes_at).collect()
}

fn chords(sound: Sound, eighths: u8) -> Lanes {
    lane(sound, eighths, |_, (root, third)| vec![root, root + third, root + 7])
}

fn bass(sound: Sound) -> Lanes {
    lane(sound, 1, |_, (root, _)| vec![root - 24])
}

fn drums() -> Lanes {
    lane(Sound::Drums, 1, |eighth, _| vec![[36, 42, 38, 42][usize::from(eighth % 4)]])
}

/// The notes of the demo's hum, so many semitones higher.
fn doubling(sound: Sound, shift: f32) -> Lanes {
    let note = |tone: &Tone| {
        let midi = NoteNumber::nearest(Pitch(tone.pitch.0 + shift));
        (Note::new(BPM.beats(tone.onset), BPM.beats(tone.length), midi, 0.8), sound.into())
    };
    synth::demo_tones().iter().map(note).collect()
}

fn demo_pitches() -> Vec<u8> {
    synth::demo_tones().iter().map(|tone| tone.pitch.0.round() as u8).collect()
}

fn level(samples: &[f32]) -> f32 {
    (samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32).sqrt()
}

/// The lanes and the metronome as the output gets them, at 44.1 kHz.
fn played(lanes: &Lanes) -> Vec<u8> {
    let end = Beats(BEATS.into());
    let mut sequence = Sequence::new(placement(), Beats(0.0)..end, lanes.clone());
    sequence.metronome = Some(Metronome { meter: Meter::default(), until: end });
    sequence.to_wav()
}

/// The same in the room, `gain` times as loud as the demo's hum.
fn from_speakers(lanes: &Lanes, gain: f32) -> Vec<f32> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, played(lanes)).unwrap();
    let played = decode_channel(file.path(), 0, RATE).unwrap();

    let mut heard = vec![0.0; played.len()];
    for (delay, reflected) in ROOM {
        let later = &mut heard[RATE.samples(delay).0 as usize..];
        later.iter_mut().zip(&played).for_each(|(heard, played)| *heard += reflected * played);
    }
    let scale = gain * level(&synth::demo(RATE)) / level(&heard);
    heard.into_iter().map(|sample| scale * sample).collect()
}

fn mixed(mut speakers: Vec<f32>, voice: &[f32]) -> Vec<f32> {
    speakers.resize(speakers.len().max(voice.len()), 0.0);
    speakers.iter_mut().zip(voice).for_each(|(sum, voice)| *sum += voice);
    speakers
}

/// A sketch with the recording of `samples`, beside which the speakers played `reference`.
fn interrupted(samples: &[f32], reference: &[u8]) -> (TempDir, Sketch, PathBuf) {
    let home = tempfile::tempdir().unwrap();
    let sketch = Sketch::create(&home.path().join("idea"), &Models::only_in(home.path())).unwrap();
    let path = sketch.new_recording().unwrap();
    write_wav(&path, samples, RATE).unwrap();
    fs::write(Take::reference_of(&path), reference).unwrap();
    (home, sketch, path)
}

fn finished(path: &Path) -> Take {
    Take::recorded_beside_speakers(path, analyse_file(path, &mut go_on).unwrap())
}

fn pitches(lane: &Lane) -> Vec<u8> {
    lane.output_notes().iter().map(|note| note.midi.get()).collect()
}

/// The take of `samples`, which were recorded while `lanes` played, and the pitches of its lane.
fn recorded(samples: &[f32], lanes: &Lanes) -> (Take, Vec<u8>) {
    let (_home, mut sketch, path) = interrupted(samples, &played(lanes));
    let take = finished(&path);
    assert_eq!(take.warnings(), [""; 0]);
    let lane = sketch.add_take(&take, None, &Settings::default()).unwrap();
    (take, pitches(&lane))
}

fn files_beside(path: &Path) -> Vec<String> {
    let names = fs::read_dir(path.parent().unwrap()).unwrap().map(|it| it.unwrap().file_name());
    let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn lanes_that_play_while_nobody_sings_give_no_notes() {
    for (name, lanes) in [
        ("the metronome", Vec::new()),
        ("a lead", doubling(Sound::Lead, 0.0)),
        ("a low line", doubling(Sound::Bass, -24.0)),
        ("a line in the sound of chords", doubling(Sound::Chords, 0.0)),
        ("a whistle", doubling(Sound::Whistle, 24.0)),
        ("held chords", chords(Sound::Chords, 8)),
        ("stabs", chords(Sound::Keys, 1)),
        ("a pad and an 808", [chords(Sound::Pad, 8), bass(Sound::EightOhEight)].concat()),
        ("bass and drums", [bass(Sound::Bass), drums()].concat()),
        ("drums", drums()),
        (
            "a band",
            [chords(Sound::Chords, 4), bass(Sound::Bass), drums(), doubling(Sound::Lead, 12.0)].concat(),
        ),
    ] {
        let (take, pitches) = recorded(&from_speakers(&lanes, 0.5), &lanes);
        assert_eq!(pitches, [0; 0], "{name}");
        assert!(!take.calls_for_chords(Engine::Auto) && !take.calls_for_drums(Engine::Auto), "{name}");
    }
}

#[test]
fn a_hum_in_unison_with_a_lane_keeps_every_note_with_headphones_or_without() {
    let alone = doubling(Sound::Lead, 0.0);
    assert_eq!(recorded(&synth::demo(RATE), &alone).1, demo_pitches());
    let in_a_band = [alone.clone(), chords(Sound::Chords, 4), bass(Sound::Bass), drums()].concat();
    for lanes in [alone, in_a_band] {
        for gain in [0.0, 0.3] {
            let (_, mut pitches) = recorded(&mixed(from_speakers(&lanes, gain), &synth::demo(RATE)), &lanes);
            // A note that a lane doubles may be cut in two where that lane is struck again.
            pitches.dedup();
            assert_eq!(pitches, demo_pitches(), "{} notes at {gain}", lanes.len());
        }
    }
}

#[test]
fn a_singer_who_waits_for_the_second_half_gets_only_that() {
    const SUNG: [u8; 8] = [62, 64, 60, 57, 59, 62, 65, 64];
    let tone = |(beat, midi): (u8, u8)| {
        Tone::new(BPM.seconds(Beats(beat.into())), Seconds(0.45), Pitch(midi.into()))
    };
    let hum = synth::hum(&Vec::from_iter((BEATS / 2..).zip(SUNG).map(tone)), RATE);
    for lanes in [[bass(Sound::Bass), drums()].concat(), chords(Sound::Keys, 2)] {
        let (take, pitches) = recorded(&mixed(from_speakers(&lanes, 0.3), &hum), &lanes);
        assert_eq!(pitches, SUNG);
        assert!(!take.calls_for_chords(Engine::Auto));
    }
}

#[test]
fn chords_of_the_producers_own_are_still_heard_as_such() {
    let lanes = [chords(Sound::Chords, 8), drums()].concat();
    let own_chord = [59.0, 66.0, 74.0].map(|midi| Tone::new(Seconds(0.3), Seconds(8.0), Pitch(midi)));
    let hums = own_chord.map(|tone| synth::hum(&[tone], RATE));
    let (take, _) =
        recorded(&hums.iter().fold(from_speakers(&lanes, 0.5), |sum, hum| mixed(sum, hum)), &lanes);
    assert!(take.calls_for_chords(Engine::Auto));
}

#[test]
fn beatbox_in_time_with_a_drum_lane_gives_its_own_hits_and_no_others() {
    // On every other eighth of the lane's, and up to 15 ms early or late.
    let mut strokes = synth::groove(&"k...s...".repeat(8), BPM.0, Seconds(0.03));
    for (stroke, error) in strokes.iter_mut().zip([0.0, 0.012, -0.008, 0.004, -0.015].into_iter().cycle()) {
        stroke.onset += Seconds(error);
    }
    for lanes in [drums(), [drums(), bass(Sound::Bass), chords(Sound::Keys, 1)].concat()] {
        for gain in [0.0, 0.3] {
            let heard = mixed(from_speakers(&lanes, gain), &synth::beatbox(&strokes, RATE));
            let (take, hits) = recorded(&heard, &lanes);
            assert!(take.calls_for_drums(Engine::Auto));
            assert_eq!(hits.len(), strokes.len(), "{} notes at {gain}", lanes.len());
        }
    }
}

#[test]
fn a_take_that_is_heard_again_has_no_echo_either_and_the_recording_as_it_was_is_kept() {
    let lanes = chords(Sound::Keys, 2);
    let (_home, mut sketch, path) = interrupted(&from_speakers(&lanes, 0.5), &played(&lanes));
    let original = fs::read(&path).unwrap();
    sketch.add_take(&finished(&path), None, &Settings::default()).unwrap();
    assert_eq!(files_beside(&path), ["take-1-with-speakers.wav", "take-1.wav"]);
    assert!(fs::read(path.with_file_name("take-1-with-speakers.wav")).unwrap() == original);

    let again = sketch.current_version().read_take_again(None, &mut go_on).unwrap();
    sketch.hear_again(None, again, &mut go_on).unwrap();
    assert_eq!(pitches(&sketch.lane(None).unwrap()), [0; 0]);
}

#[test]
fn with_headphones_the_recording_stays_byte_for_byte() {
    let (_home, _sketch, path) = interrupted(&synth::demo(RATE), &played(&doubling(Sound::Lead, 0.0)));
    let original = fs::read(&path).unwrap();
    finished(&path);
    assert_eq!(files_beside(&path), ["recording-1.wav"]);
    assert!(fs::read(&path).unwrap() == original);
}

#[test]
fn a_recording_that_was_interrupted_is_cleaned_when_it_is_recovered_even_at_a_second_try() {
    let lanes = chords(Sound::Keys, 2);
    let mut heard = mixed(from_speakers(&lanes, 0.5), &synth::demo(RATE));
    // Long enough for its progress to be reported.
    heard.resize(RATE.samples(Seconds(30.0)).0 as usize, 0.0);
    let (_home, mut sketch, path) = interrupted(&heard, &played(&lanes));
    assert!(sketch.read_unfinished(&path, &mut |_| ControlFlow::Break(())).is_err());
    assert_eq!(files_beside(&path), ["recording-1.played", "recording-1.wav"]);

    let take = sketch.read_unfinished(&path, &mut go_on).unwrap();
    assert_eq!(pitches(&sketch.add_take(&take, None, &Settings::default()).unwrap()), demo_pitches());
    assert_eq!(files_beside(&path), ["take-1-with-speakers.wav", "take-1.wav"]);
}

#[test]
fn a_recording_that_was_cleaned_just_before_a_crash_is_not_cleaned_twice() {
    let lanes = chords(Sound::Keys, 2);
    let heard = mixed(from_speakers(&lanes, 0.5), &synth::demo(RATE));
    let (_home, sketch, path) = interrupted(&heard, &played(&lanes));
    let original = fs::read(&path).unwrap();
    finished(&path);
    let cleaned = fs::read(&path).unwrap();
    fs::write(Take::reference_of(&path), played(&lanes)).unwrap();
    sketch.read_unfinished(&path, &mut go_on).unwrap();
    assert!(
        fs::read(&path).unwrap() == cleaned && fs::read(path.with_extension("original")).unwrap() == original
    );
}

#[test]
fn a_sketch_that_is_only_read_keeps_its_recording_as_it_is() {
    let lanes = drums();
    let (home, sketch, path) = interrupted(&from_speakers(&lanes, 0.5), &played(&lanes));
    let reader = Sketch::read(sketch.folder().unwrap(), &Models::only_in(home.path()), &mut go_on).unwrap();
    reader.read_unfinished(&path, &mut go_on).unwrap();
    assert_eq!(files_beside(&path), ["recording-1.played", "recording-1.wav"]);
}

#[test]
fn a_recording_that_cannot_be_read_to_its_end_is_not_replaced() {
    let lanes = drums();
    let (_home, sketch, path) = interrupted(&from_speakers(&lanes, 0.5), &played(&lanes));
    let mut cut_off = fs::read(&path).unwrap();
    cut_off.truncate(cut_off.len() / 2);
    fs::write(&path, &cut_off).unwrap();
    let take = sketch.read_unfinished(&path, &mut go_on).unwrap();
    assert!(take.warnings().iter().any(|it| it.contains("cut off")), "{:?}", take.warnings());
    assert!(fs::read(&path).unwrap() == cut_off);
}

#[test]
fn a_take_whose_reference_is_damaged_is_kept_with_a_warning() {
    let (_home, mut sketch, path) = interrupted(&synth::demo(RATE), b"RIFF");
    let take = finished(&path);
    assert!(take.warnings()[0].contains("could not be taken out"), "{:?}", take.warnings());
    assert_eq!(pitches(&sketch.add_take(&take, None, &Settings::default()).unwrap()), demo_pitches());
    assert_eq!(files_beside(&path), ["take-1.wav"]);
}
