//! Melodies to hum, and the notes that the tracker's events make.

use humroll_dsp::live::{BEND_RANGE, LiveEvent, LiveSettings, LiveTracker};
use humroll_dsp::synth::{self, Tone};
use humroll_dsp::{Pitch, SampleRate, Seconds};

pub(crate) const RATE: SampleRate = SampleRate(22_050);

pub(crate) type Events = Vec<(Seconds, LiveEvent)>;

#[derive(Debug)]
pub(crate) struct Played {
    pub(crate) pitch: u8,
    pub(crate) velocity: f32,
    pub(crate) onset: Seconds,
    pub(crate) emitted: Seconds,
    pub(crate) ended: Seconds,
    pub(crate) bends: Vec<f32>,
}

/// A syllable of this `length` at each of `pitches`, one every `interval` seconds.
pub(crate) fn melody(pitches: &[f32], interval: f64, length: f64) -> Vec<Tone> {
    let tone = |(&pitch, index): (&f32, u8)| {
        Tone::new(Seconds(0.3 + interval * f64::from(index)), Seconds(length), Pitch(pitch))
    };
    pitches.iter().zip(0..).map(tone).collect()
}

/// With the end of the input.
pub(crate) fn events(samples: &[f32], rate: SampleRate, settings: LiveSettings) -> Events {
    let mut events = Vec::new();
    let mut keep = |time, event| events.push((time, event));
    let mut tracker = LiveTracker::new(rate, settings);
    tracker.push(samples, &mut keep);
    tracker.finish(&mut keep);
    events
}

pub(crate) fn play(tones: &[Tone], settings: LiveSettings) -> Vec<Played> {
    notes(&events(&synth::hum(tones, RATE), RATE, settings))
}

pub(crate) fn pitches(notes: &[Played]) -> Vec<u8> {
    notes.iter().map(|note| note.pitch).collect()
}

/// Checks what holds for any input: one note at a time, each ended, and the wheel centred between them.
pub(crate) fn notes(events: &[(Seconds, LiveEvent)]) -> Vec<Played> {
    assert!(events.is_sorted_by(|a, b| a.0 <= b.0));
    let mut notes = Vec::new();
    let mut sounding: Option<Played> = None;
    let mut wheel = 0.0;
    for &(time, event) in events {
        match event {
            LiveEvent::NoteOn { pitch, velocity, onset } => {
                assert!(sounding.is_none() && wheel == 0.0, "{time:?} {event:?}");
                assert!(pitch < 128 && velocity > 0.0 && velocity <= 1.0, "{event:?}");
                assert!((Seconds(0.0)..=time).contains(&onset), "{time:?} {event:?}");
                sounding =
                    Some(Played { pitch, velocity, onset, emitted: time, ended: time, bends: Vec::new() });
            }
            LiveEvent::NoteOff { pitch } => {
                let note = sounding.take().expect("a note is sounding");
                assert_eq!(note.pitch, pitch);
                notes.push(Played { ended: time, ..note });
            }
            LiveEvent::Bend { semitones } => {
                assert!(semitones.abs() <= BEND_RANGE);
                wheel = semitones;
                match &mut sounding {
                    Some(note) => note.bends.push(semitones),
                    None => assert_eq!(semitones, 0.0),
                }
            }
        }
    }
    assert!(sounding.is_none() && wheel == 0.0, "left with {sounding:?}, bent by {wheel}");
    notes
}
