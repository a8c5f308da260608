//! The speaker's callback, listened to.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::Instant;

use humroll_dsp::{ANALYSIS_RATE, Pitch, SampleRate, Seconds, SungNote, Tracker, synth};
use humroll_score::{Beats, Bpm, Meter, Note, NoteNumber, Placement, Sound};

use super::speaker::Callback;
use super::{Metronome, Sequence, Speaker, TakeAudio};
use crate::tracker::ResamplingTracker;

const RATE: SampleRate = SampleRate(48_000);

struct Room {
    speaker: Speaker,
    callback: Callback,
    heard: Vec<f32>,
}

impl Room {
    fn new() -> Self {
        let (speaker, callback) = Speaker::with_callback(RATE, 2);
        Self { speaker, callback, heard: Vec::new() }
    }

    fn playing(sequence: Sequence) -> Self {
        let mut room = Self::new();
        let from = sequence.span.start;
        room.speaker.play(sequence, from);
        room
    }

    /// Every test thereby shows that the callback neither allocates nor frees.
    fn listen(&mut self, seconds: f64) {
        for _ in 0..(seconds * 100.0) as usize {
            let mut block = [0.0_f32; 2 * 480];
            let heap = allocation_counter::measure(|| self.callback.fill(&mut block, Instant::now()));
            assert_eq!((heap.count_total, heap.count_current), (0, 0));
            self.heard.extend(block.iter().step_by(2));
        }
    }

    fn notes(&self) -> Vec<SungNote> {
        let mut tracker = ResamplingTracker::new(RATE);
        tracker.push(&self.heard);
        tracker.finish().notes()
    }

    fn pitches(&self) -> Vec<f32> {
        self.notes().iter().map(|note| note.pitch.0.round()).collect()
    }

    /// The root mean square of what was heard in a span of seconds.
    fn level(&self, span: Range<f64>) -> f32 {
        let [start, end] = [span.start, span.end].map(|time| RATE.samples(Seconds(time)).0 as usize);
        (self.heard[start..end].iter().map(|it| it * it).sum::<f32>() / (end - start) as f32).sqrt()
    }

    /// A click is a corner in the wave, which a low note has nowhere else.
    fn sharpest_corner(&self) -> f32 {
        self.heard.windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).abs()).fold(0.0, f32::max)
    }
}

/// A note on each beat of a bar, at 120 BPM.
fn tune(pitches: &[i64], sound: Sound) -> Sequence {
    let note = |(beat, &midi): (u8, &i64)| {
        let start = Beats(beat.into());
        let midi = NoteNumber::saturating(midi);
        (Note::new(start, Beats(0.8), midi, 0.8), sound)
    };
    Sequence::new(Placement::default(), Beats(0.0)..Beats(4.0), (0..).zip(pitches).map(note).collect())
}

fn voice(pitch: f32) -> Arc<TakeAudio> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let tone = synth::Tone::new(Seconds(1.0), Seconds(2.5), Pitch(pitch));
    crate::write_wav(file.path(), &synth::hum(&[tone], RATE), RATE).unwrap();
    Arc::new(TakeAudio::read(file.path(), 0.4, &mut |_| ControlFlow::Continue(())).unwrap())
}

#[test]
fn each_sound_plays_its_notes_in_tune_and_in_time_and_then_stops() {
    for (sound, pitches) in
        Sound::ALL.into_iter().zip([[69, 72, 60], [36, 43, 41], [60, 64, 55], [84, 88, 81]])
    {
        let mut room = Room::playing(tune(&pitches, sound));
        room.listen(2.2);
        assert_eq!((room.notes().len(), room.speaker.position()), (3, None), "{sound:?}");
        for ((beat, note), midi) in (0..).zip(room.notes()).zip(pitches) {
            assert!((note.pitch.0 - midi as f32).abs() < 0.05, "{sound:?}: {note:?}");
            assert!((note.onset.0 - f64::from(beat) / 2.0).abs() < 0.03, "{sound:?}: {note:?}");
        }
    }
}

#[test]
fn the_lowest_bass_is_heard_on_a_speaker_that_plays_nothing_below_300_hertz() {
    let mut room = Room::playing(tune(&[28], Sound::Bass));
    room.listen(0.4);
    let step = std::f32::consts::TAU * 300.0 / RATE.0 as f32;
    let high_pass = |low: &mut f32, sample: f32| {
        *low += step * (sample - *low);
        Some(sample - *low)
    };
    let small = room.heard.iter().copied().scan(0.0, high_pass).scan(0.0, high_pass);
    let decibels = 10.0 * (small.map(|it| it * it).sum::<f32>() / room.heard.len() as f32).log10();
    assert!(decibels > -33.0, "{decibels}");
}

#[test]
fn a_loop_does_not_drag() {
    let mut sequence = tune(&[60], Sound::Lead);
    sequence.placement = Placement::new(Bpm(493.0), Seconds(0.0));
    sequence.looped = true;
    let mut room = Room::playing(sequence);
    room.listen(19.3);
    let last_round = 39.0 * 4.0 * 60.0 / 493.0;
    let silent = RATE.samples(Seconds(last_round - 0.1)).0 as usize;
    let struck = silent + room.heard[silent..].iter().position(|it| it.abs() > 1e-3).unwrap();
    assert!((struck as f64 / f64::from(RATE.0) - last_round).abs() < 0.002);
}

#[test]
fn a_change_is_heard_at_once_and_a_note_that_it_leaves_alone_is_not_struck_again() {
    let mut steady = Room::playing(tune(&[60, 62], Sound::Lead));
    let mut changed = Room::playing(tune(&[60, 62], Sound::Lead));
    steady.listen(0.5);
    for _ in 0..50 {
        changed.speaker.replace(tune(&[60, 65], Sound::Lead));
        changed.listen(0.01);
    }
    assert!(steady.heard == changed.heard);
    changed.listen(0.2);
    changed.speaker.replace(tune(&[60, 70], Sound::Lead));
    changed.listen(0.4);
    assert_eq!(changed.pitches(), [60.0, 65.0, 70.0]);
}

#[test]
fn no_change_clicks() {
    let voices = [voice(45.0), voice(50.0)];
    let sequence = |variant: usize| {
        let mut sequence = tune(&[45 + variant as i64 % 5; 4], Sound::Whistle);
        sequence.placement =
            Placement::new(Bpm(100.0 + variant as f64), Seconds(1.1 + 0.013 * variant as f64));
        sequence.voice = Some((Arc::clone(&voices[variant / 3 % 2]), Seconds(0.0)..Seconds(9.0)));
        sequence.blend = [0.5, 0.0, 1.0, 0.2][variant % 4];
        sequence.looped = true;
        sequence
    };
    let mut calm = Room::playing(sequence(0));
    calm.listen(2.0);
    let mut busy = Room::playing(sequence(0));
    for variant in 1..60 {
        busy.listen(0.05);
        match variant % 20 {
            18 => busy.speaker.stop(),
            19 => busy.speaker.play(sequence(variant), Beats(0.4)),
            _ => busy.speaker.replace(sequence(variant)),
        }
    }
    assert!(
        busy.sharpest_corner() < 2.0 * calm.sharpest_corner(),
        "{} {}",
        busy.sharpest_corner(),
        calm.sharpest_corner()
    );
}

#[test]
fn the_blend_goes_from_the_trimmed_voice_to_the_notes() {
    for (blend, pitch, onset, offset) in [(0.0, 57.0, 0.5, 1.5), (1.0, 72.0, 0.0, 0.4)] {
        let mut sequence = tune(&[72], Sound::Lead);
        sequence.placement = Placement::new(Bpm(120.0), Seconds(0.5));
        sequence.blend = blend;
        sequence.voice = Some((voice(57.0), Seconds(0.0)..Seconds(2.0)));
        let mut room = Room::playing(sequence);
        room.listen(2.2);
        let note = *room.notes().last().unwrap();
        assert_eq!(note.pitch.0.round(), pitch);
        assert!((note.onset.0 - onset).abs() < 0.04 && (note.offset.0 - offset).abs() < 0.08, "{note:?}");
    }
}

#[test]
fn the_voice_of_a_pickup_is_heard_at_the_end_of_the_loop() {
    let mut sequence = tune(&[], Sound::Lead);
    // The tone fills the bar before bar 1.
    sequence.placement = Placement::new(Bpm(120.0), Seconds(3.5));
    sequence.blend = 0.0;
    sequence.voice = Some((voice(57.0), Seconds(0.0)..Seconds(9.0)));
    sequence.wrapped = Some(Beats(3.0)..Beats(4.0));
    let mut room = Room::playing(sequence);
    room.listen(2.2);
    let note = *room.notes().last().unwrap();
    assert_eq!(note.pitch.0.round(), 57.0);
    assert!((note.onset.0 - 1.5).abs() < 0.04 && (note.offset.0 - 2.0).abs() < 0.08, "{note:?}");
}

#[test]
fn a_previewed_note_sounds_for_its_length_and_gives_way_to_the_next() {
    let mut room = Room::new();
    for midi in [69, 64] {
        room.speaker.preview(NoteNumber::saturating(midi), 0.8, Sound::Lead, Seconds(0.6));
        room.listen(0.3);
    }
    room.listen(1.0);
    assert_eq!(room.pitches(), [69.0, 64.0]);
    assert!((room.notes()[1].offset.0 - 0.9).abs() < 0.08);
}

#[test]
fn the_metronome_counts_and_a_microphone_that_hears_it_finds_only_the_hum() {
    let (mut speaker, mut callback) = Speaker::with_callback(ANALYSIS_RATE, 1);
    let hum = synth::demo(ANALYSIS_RATE);
    let placement = Placement::new(Bpm(synth::DEMO_BPM), Seconds(0.0));
    let mut sequence = Sequence::new(placement, Beats(-9.0)..Beats(99.0), Vec::new());
    sequence.metronome = Some(Metronome { meter: Meter::default(), until: Beats(15.0) });
    speaker.play(sequence, Beats(-4.5));
    let count_in = ANALYSIS_RATE.samples(Seconds(2.4)).0 as usize;
    let mut heard = vec![0.0_f32; count_in + hum.len()];
    callback.fill(&mut heard, Instant::now());
    let silences = heard.chunk_by(|a, b| (*a == 0.0) == (*b == 0.0)).filter(|run| run.len() > 2000);
    assert_eq!(silences.count(), 4 + 15 + 1);

    heard[count_in..].iter_mut().zip(hum).for_each(|(click, hum)| *click += 2.0 * hum);
    let mut tracker = Tracker::new();
    tracker.push(&heard);
    let pitches = tracker.finish().notes().into_iter().map(|note| note.pitch.0.round());
    assert_eq!(Vec::from_iter(pitches), Vec::from_iter(synth::demo_tones().iter().map(|tone| tone.pitch.0)));
}

fn struck(midi: i64, velocity: f32) -> Room {
    let mut room = Room::new();
    room.speaker.preview(NoteNumber::saturating(midi), velocity, Sound::Drums, Seconds(0.01));
    room.listen(0.2);
    room
}

#[test]
fn every_note_is_a_drum_that_sounds_at_once_follows_its_velocity_and_dies_away() {
    for midi in 0..128 {
        let [soft, mut loud] = [0.2, 1.0].map(|velocity| struck(midi, velocity));
        assert!(loud.level(0.0..0.01) > 0.08, "{midi}: {}", loud.level(0.0..0.01));
        assert!(soft.level(0.0..0.1) < 0.6 * loud.level(0.0..0.1), "{midi}");
        loud.listen(4.0);
        assert_eq!(loud.level(4.0..4.1), 0.0, "{midi}");
    }
}

#[test]
fn from_the_kick_to_the_hat_each_drum_is_brighter_than_the_last() {
    let zero_crossings =
        |midi| struck(midi, 0.8).heard[..2400].windows(2).filter(|it| it[0] * it[1] < 0.0).count();
    let [kick, tom, clap, hat] = [36, 47, 39, 42].map(zero_crossings);
    assert!(kick < tom && 2 * tom < clap && 2 * clap < hat, "{kick} {tom} {clap} {hat}");
    assert!((4 * kick..hat).contains(&zero_crossings(38)));
}

#[test]
fn a_closed_hat_chokes_an_open_one_and_a_rim_does_not() {
    let ringing_after = |second| {
        let mut sequence = tune(&[46, second], Sound::Drums);
        sequence.placement = Placement::new(Bpm(600.0), Seconds(0.0));
        let mut room = Room::playing(sequence);
        room.listen(0.35);
        room.level(0.25..0.3)
    };
    assert!(ringing_after(37) > 0.01 && ringing_after(42) < 0.0005);
}

#[test]
fn hits_come_on_time_round_a_loop_and_a_change_strikes_none_again() {
    let beat = || {
        let mut sequence = tune(&[42, 37, 42, 37], Sound::Drums);
        sequence.looped = true;
        sequence
    };
    let mut steady = Room::playing(beat());
    let mut changed = Room::playing(beat());
    steady.listen(4.0);
    for _ in 0..400 {
        changed.speaker.replace(beat());
        changed.listen(0.01);
    }
    assert!(steady.heard == changed.heard);
    for onset in (1..8).map(|count| f64::from(count) / 2.0) {
        assert_eq!(steady.level(onset - 0.2..onset - 0.002), 0.0, "{onset}");
        assert!(steady.level(onset..onset + 0.005) > 0.05, "{onset}");
    }
}
