//! The speaker's callback, listened to.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::{Duration, Instant};

use humroll_dsp::{ANALYSIS_RATE, Hertz, HitDetector, Pitch, SampleRate, Seconds, SungNote, Tracker, synth};
use humroll_score::{Beats, Bpm, Instrument, Meter, Note, NoteNumber, PitchCurve, Placement, Share, Sound};

use super::live_keys::WAITING_MESSAGES;
use super::mixer::Command;
use super::speaker::Callback;
use super::{LiveKeys, Metronome, Sequence, Speaker, SplicedVoice, TakeAudio};
use crate::clock::after;
use crate::recording::RecorderMessage::Sound as Captured;
use crate::tracker::ResamplingTracker;
use crate::{Recording, decode_file};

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

    fn live(sound: Sound) -> (Self, LiveKeys) {
        let mut room = Self::new();
        room.speaker.send(Command::LiveInstrument(sound.into()));
        let keys = room.callback.connect_keys();
        (room, keys)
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

    /// The pitch in a span of seconds, from the time between the first and the last rise through zero.
    fn pitch(&self, span: Range<f64>) -> f32 {
        let [start, end] = [span.start, span.end].map(|time| RATE.samples(Seconds(time)).0 as usize);
        let rises =
            Vec::from_iter((start..end).filter(|&it| self.heard[it] < 0.0 && self.heard[it + 1] >= 0.0));
        let period = (rises[rises.len() - 1] - rises[0]) as f32 / (rises.len() - 1) as f32;
        Pitch::from(Hertz(RATE.0 as f32 / period)).0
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
        (Note::new(start, Beats(0.8), midi, 0.8), sound.into())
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
    for sound in Sound::PITCHED {
        let pitches = match sound {
            Sound::Lead => [69, 72, 60],
            Sound::Bass | Sound::EightOhEight => [36, 43, 41],
            Sound::Whistle => [84, 88, 81],
            _ => [60, 64, 55],
        };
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
    for sound in [Sound::Bass, Sound::EightOhEight] {
        let mut room = Room::playing(tune(&[28], sound));
        room.listen(0.4);
        let step = std::f32::consts::TAU * 300.0 / RATE.0 as f32;
        let high_pass = |low: &mut f32, sample: f32| {
            *low += step * (sample - *low);
            Some(sample - *low)
        };
        let small = room.heard.iter().copied().scan(0.0, high_pass).scan(0.0, high_pass);
        let decibels = 10.0 * (small.map(|it| it * it).sum::<f32>() / room.heard.len() as f32).log10();
        assert!(decibels > -33.0, "{sound:?}: {decibels}");
    }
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
fn a_spliced_take_is_heard_in_place_of_the_voice_for_its_span() {
    let mut sequence = tune(&[], Sound::Lead);
    let placement = Placement::new(Bpm(120.0), Seconds(1.0));
    let used = Seconds(0.0)..Seconds(9.0);
    sequence.placement = placement.clone();
    sequence.blend = 0.0;
    sequence.voice = Some((voice(57.0), used.clone()));
    sequence.spliced =
        vec![SplicedVoice { span: Beats(1.0)..Beats(2.0), audio: voice(64.0), placement, used }];
    let mut room = Room::playing(sequence);
    room.listen(1.6);
    assert_eq!(Vec::from_iter(room.notes().iter().map(|note| note.pitch.0.round())), [57.0, 64.0, 57.0]);
}

#[test]
fn a_previewed_note_sounds_for_its_length_and_gives_way_to_the_next() {
    let mut room = Room::new();
    for midi in [69, 64] {
        room.speaker.preview(NoteNumber::saturating(midi), 0.8, Sound::Lead.into(), Seconds(0.6));
        room.listen(0.3);
    }
    room.listen(1.0);
    assert_eq!(room.pitches(), [69.0, 64.0]);
    assert!((room.notes()[1].offset.0 - 0.9).abs() < 0.08);
}

#[test]
fn a_stop_ends_a_previewed_note() {
    let mut room = Room::new();
    room.speaker.preview(NoteNumber::saturating(69), 0.8, Sound::Lead.into(), Seconds(1.6));
    room.listen(0.4);
    room.speaker.stop();
    room.listen(1.0);
    assert!(room.notes()[0].offset.0 < 0.6, "{:?}", room.notes());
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

#[test]
fn the_metronome_gives_no_drum_hits_alone_or_as_a_count_in_as_loud_as_the_beatbox() {
    let hits_in = |samples: &[f32]| {
        let mut detector = HitDetector::new(RATE);
        detector.push(samples);
        detector.finish()
    };
    for bpm in [71.0, 120.0, 173.0] {
        let (mut speaker, mut callback) = Speaker::with_callback(RATE, 1);
        let placement = Placement::new(Bpm(bpm), Seconds(0.0));
        let mut sequence = Sequence::new(placement, Beats(-9.0)..Beats(99.0), Vec::new());
        sequence.metronome = Some(Metronome { meter: Meter::default(), until: Beats(8.0) });
        speaker.play(sequence, Beats(-4.5));
        let mut heard = vec![0.0_f32; RATE.samples(Seconds(13.0 * 60.0 / bpm)).0 as usize];
        callback.fill(&mut heard, Instant::now());
        assert_eq!(hits_in(&heard), [], "{bpm} BPM");

        // A kick on each downbeat, and a snare between two clicks.
        let strokes = synth::groove("k.........s.....k.........s.....", bpm, Seconds(4.5 * 60.0 / bpm));
        heard.iter_mut().zip(synth::beatbox(&strokes, RATE)).for_each(|(sum, sample)| *sum += sample);
        let hits = hits_in(&heard);
        assert_eq!(hits.len(), strokes.len(), "{bpm} BPM: {hits:?}");
        assert!(hits.iter().zip(&strokes).all(|(hit, stroke)| (hit.onset - stroke.onset).0.abs() < 0.02));
    }
}

fn struck(midi: i64, velocity: f32) -> Room {
    let mut room = Room::new();
    room.speaker.preview(NoteNumber::saturating(midi), velocity, Sound::Drums.into(), Seconds(0.01));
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

#[test]
fn a_note_follows_its_curve_also_when_it_is_joined_late_or_the_sequence_changes() {
    let gliding = |notes_before: usize| {
        let mut note = Note::new(Beats(0.0), Beats(4.0), NoteNumber::saturating(57), 0.8);
        note.curve = PitchCurve::new([0.0, 0.0, 2.0, -2.0]).map(Arc::new);
        let earlier = Note::new(Beats(-2.0), Beats(1.0), NoteNumber::saturating(40), 0.8);
        let notes = std::iter::repeat_n(earlier, notes_before).chain([note]);
        let notes = notes.map(|note| (note, Sound::EightOhEight.into())).collect();
        Sequence::new(Placement::default(), Beats(0.0)..Beats(4.0), notes)
    };
    let mut room = Room::playing(gliding(3));
    room.listen(0.6);
    room.speaker.replace(gliding(0));
    room.listen(1.5);
    for (time, pitch) in [(0.25, 57.0), (0.75, 58.0), (1.125, 58.0), (1.375, 56.0), (1.75, 55.0)] {
        let heard = room.pitch(time - 0.02..time + 0.02);
        assert!((heard - pitch).abs() < 0.15, "{heard} at {time} s");
    }

    let mut late = Room::new();
    late.speaker.play(gliding(0), Beats(3.0));
    late.listen(0.2);
    assert!((late.pitch(0.05..0.15) - 55.0).abs() < 0.1);
}

#[test]
fn half_the_volume_is_12_decibels_down_and_a_held_note_follows_a_change_without_starting_again() {
    let at = |sound, volume| {
        let mut sequence = tune(&[38], sound);
        sequence.notes[0].0.velocity = 0.0;
        sequence.notes[0].1 = Instrument { sound, volume };
        sequence
    };
    for sound in [Sound::Lead, Sound::Drums] {
        let [full, half, silent] = [Share::ALL, Share::HALF, 0.0.try_into().unwrap()].map(|volume| {
            let mut room = Room::playing(at(sound, volume));
            room.listen(0.4);
            room.level(0.0..0.3)
        });
        assert!((half / full - 0.25).abs() < 0.01 && silent == 0.0, "{sound:?}: {full} {half} {silent}");
    }

    let mut steady = Room::playing(at(Sound::Lead, Share::HALF));
    steady.listen(0.4);
    let mut changed = Room::playing(at(Sound::Lead, Share::ALL));
    changed.listen(0.1);
    changed.speaker.replace(at(Sound::Lead, Share::HALF));
    changed.listen(0.3);
    let after_the_change = RATE.samples(Seconds(0.2)).0 as usize;
    assert!(steady.heard[after_the_change..] == changed.heard[after_the_change..]);
}

#[test]
fn a_live_note_sounds_in_the_next_block_bends_over_an_octave_and_ends() {
    let note = NoteNumber::saturating(45);
    let (mut room, mut keys) = Room::live(Sound::EightOhEight);
    let heap = allocation_counter::measure(|| keys.note_on(note, 0.8));
    assert_eq!(heap.count_total, 0);
    room.listen(0.3);
    keys.bend(14.0);
    keys.note_off(NoteNumber::saturating(46));
    room.listen(0.3);
    keys.note_off(note);
    room.listen(0.4);
    assert!(room.level(0.0..0.003) > 0.05);
    assert!((room.pitch(0.1..0.3) - 45.0).abs() < 0.05 && (room.pitch(0.35..0.6) - 59.0).abs() < 0.05);
    assert_eq!(room.level(0.9..1.0), 0.0);
}

#[test]
fn a_live_drum_rings_past_its_note_off() {
    let (mut room, mut keys) = Room::live(Sound::Drums);
    keys.note_on(NoteNumber::saturating(36), 0.8);
    keys.note_off(NoteNumber::saturating(36));
    room.listen(0.2);
    assert!(room.heard == struck(36, 0.8).heard);
}

#[test]
fn no_live_note_hangs_when_its_keys_are_dropped_or_its_note_off_finds_the_queue_full() {
    let note = NoteNumber::saturating(60);
    let overflow = |mut keys: LiveKeys| {
        (0..WAITING_MESSAGES).for_each(|_| keys.bend(1.0));
        keys.note_off(note);
        Some(keys)
    };
    let strike_twice = |mut keys: LiveKeys| {
        keys.note_on(note, 1.0);
        keys.note_off(note);
        Some(keys)
    };
    let faults: [&dyn Fn(LiveKeys) -> Option<LiveKeys>; 3] = [&|_| None, &overflow, &strike_twice];
    for (number, fault) in faults.into_iter().enumerate() {
        let (mut room, mut keys) = Room::live(Sound::Lead);
        keys.note_on(note, 0.8);
        room.listen(0.1);
        let _kept = fault(keys);
        room.listen(0.4);
        assert!(room.level(0.0..0.1) > 0.05 && room.level(0.4..0.5) == 0.0, "{number}");
    }
}

#[test]
fn a_tap_gets_every_sample_from_then_on_and_may_be_dropped_or_replaced() {
    let mut room = struck(46, 0.8);
    drop(room.speaker.tap());
    room.listen(0.1);
    let mut replaced = room.speaker.tap();
    let mut tap = room.speaker.tap();
    room.heard.clear();
    room.speaker.click();
    room.listen(0.1);
    assert!(room.level(0.0..0.1) > 0.0 && tap.read() == room.heard);
    assert_eq!(replaced.read(), [0.0; 0]);
}

#[test]
fn a_reference_starts_with_its_take_even_if_that_is_stopped_at_once() {
    // When the take started, beside the first sample that was played; the delay; and when the click is in the file.
    for (started, delay, expected) in [(-0.5, 0.0, 1.5), (0.5, 0.3, 0.5), (0.0, -0.2, 0.8), (0.0, 0.9, 1.5)] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("reference");
        let mut recording = Recording::start(&folder.path().join("take.wav"), RATE, None).unwrap();
        let (mut speaker, mut callback) = Speaker::with_callback(RATE, 1);
        recording.record_reference(speaker.tap(), path.clone(), Seconds(delay)).unwrap();

        let first_played = Instant::now() + Duration::from_secs(60);
        for second in [0.0, 1.0] {
            callback.fill(&mut vec![0.0_f32; RATE.0 as usize], after(first_played, Seconds(second)));
            speaker.click();
        }
        let began = after(first_played, Seconds(started));
        recording.input().send(Captured { mono: [0.0].into(), began, clipped: false, overruns: 0 }).unwrap();
        while recording.started().is_none() {
            std::thread::yield_now();
        }
        recording.finish().unwrap();

        let click = decode_file(&path).unwrap().0.iter().position(|&sample| sample != 0.0).unwrap();
        assert!(
            (click as f64 / f64::from(RATE.0) - expected).abs() < 0.001,
            "{click} for {started} and {delay}"
        );
    }
}
