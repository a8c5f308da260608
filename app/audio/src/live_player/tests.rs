use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use humroll_dsp::live::LiveKit;
use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{Pitch, SampleRate};

use super::*;
use crate::clock::StreamClock;

const RATE: SampleRate = SampleRate(48_000);
const BLOCK: usize = 128;
/// It only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

/// A channel with a bound has its room from the start.
impl LiveSink for SyncSender<LiveEvent> {
    fn play(&mut self, event: LiveEvent) {
        self.try_send(event).unwrap();
    }
}

/// A player whose input's callback is the test's own thread.
struct Rig {
    player: LivePlayer<SyncSender<LiveEvent>>,
    tap: Tap,
    clock: Arc<StreamClock>,
    played: Receiver<LiveEvent>,
}

impl Rig {
    fn new(voice: &LiveVoice<'_>, channel: Option<usize>) -> Self {
        Self::with_room_for(10_000, voice, channel)
    }

    /// Its sink panics at one more than so many `events`.
    fn with_room_for(events: usize, voice: &LiveVoice<'_>, channel: Option<usize>) -> Self {
        let clock = Arc::new(StreamClock::new(RATE));
        let format = InputFormat { rate: RATE, channels: 2, channel, clock: Arc::clone(&clock) };
        let (sink, played) = mpsc::sync_channel(events);
        let (player, tap) = LivePlayer::start(format, voice, sink).unwrap();
        Self { player, tap, clock, played }
    }

    fn hear(&mut self, stereo: &[f32]) {
        for block in stereo.chunks(2 * BLOCK) {
            self.clock.count(block.len() / 2, Instant::now());
            self.tap.push(block);
        }
    }
}

fn sung(pitches: &[f32]) -> Vec<f32> {
    let tone = |(index, &pitch)| Tone::new(Seconds(0.2 + 0.6 * index as f64), Seconds(0.4), Pitch(pitch));
    synth::hum(&Vec::from_iter(pitches.iter().enumerate().map(tone)), RATE)
}

fn stereo(left: &[f32], right: &[f32]) -> Vec<f32> {
    left.iter().zip(right).flat_map(|(&left, &right)| [left, right]).collect()
}

/// Up to the middle of a note.
fn held_note() -> Vec<f32> {
    let mono = &sung(&[57.3])[..RATE.samples(Seconds(0.5)).0 as usize];
    stereo(mono, mono)
}

/// Note-ons as MIDI numbers, and note-offs as their negatives.
fn notes(events: impl Iterator<Item = LiveEvent>) -> Vec<i32> {
    let signed = |event| match event {
        LiveEvent::NoteOn { pitch, .. } => Some(i32::from(pitch)),
        LiveEvent::NoteOff { pitch } => Some(-i32::from(pitch)),
        LiveEvent::Bend { .. } => None,
    };
    events.filter_map(signed).collect()
}

#[test]
fn the_chosen_input_is_played_and_reported_without_allocating() {
    let mut rig = Rig::new(&LiveVoice::Notes(LiveSettings::default()), Some(1));
    let sound = stereo(&sung(&[70.0, 72.0]), &sung(&[57.0, 60.0]));
    rig.player.set(LiveSettings { bend: true, ..LiveSettings::default() });
    assert_eq!(allocation_counter::measure(|| rig.hear(&sound)).count_total, 0);
    assert_eq!(notes(rig.played.try_iter()), [57, -57, 60, -60]);
    let reports = Vec::from_iter(rig.player.reports());
    assert_eq!(notes(reports.iter().map(|report| report.event)), [57, -57, 60, -60]);
    assert_eq!(Vec::from_iter(reports.iter().map(|it| it.delay.is_some())), [true, false, true, false]);
}

#[test]
fn drums_of_mixed_inputs_are_played_without_allocating() {
    let mut rig = Rig::new(&LiveVoice::Drums(&LiveKit::default()), None);
    let mono = synth::beatbox(&synth::groove("k...k...k...", 120.0, Seconds(0.3)), RATE);
    let sound = stereo(&mono, &mono);
    assert_eq!(allocation_counter::measure(|| rig.hear(&sound)).count_total, 0);
    assert_eq!(notes(rig.played.try_iter()), [36, -36].repeat(3));
}

#[test]
fn a_note_ends_once_when_the_sound_stops_arriving() {
    let mut rig = Rig::new(&LiveVoice::Notes(LiveSettings::default()), None);
    rig.hear(&held_note());
    assert_eq!(notes(rig.played.try_iter()), [57]);
    assert_eq!(notes(rig.played.recv_timeout(PATIENCE).into_iter()), [-57]);
    rig.hear(&vec![0.0; RATE.0 as usize]);
    assert_eq!(notes(rig.played.try_iter()), [0; 0]);
}

#[test]
fn a_stop_ends_the_note_and_centres_the_bend() {
    let mut rig = Rig::new(&LiveVoice::Notes(LiveSettings { bend: true, ..LiveSettings::default() }), None);
    rig.hear(&held_note());
    assert!(rig.player.stop().is_some());
    let events = Vec::from_iter(rig.played.try_iter());
    assert_eq!(notes(events.iter().copied()), [57, -57]);
    let bend =
        |event: &LiveEvent| if let LiveEvent::Bend { semitones } = *event { Some(semitones) } else { None };
    let bends = Vec::from_iter(events.iter().filter_map(bend));
    assert!(bends.len() > 1 && bends.last() == Some(&0.0), "{bends:?}");
}

#[test]
fn a_panic_stops_the_player_and_drops_its_sink_but_spares_the_callback() {
    let mut rig = Rig::with_room_for(1, &LiveVoice::Notes(LiveSettings::default()), None);
    let mono = sung(&[57.0, 60.0]);
    rig.hear(&stereo(&mono, &mono));
    assert_eq!(notes(rig.played.iter()), [57]);
    assert!(rig.player.stop().is_none());
}
