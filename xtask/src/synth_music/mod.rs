//! Synthesises labelled music with the General MIDI instruments of Debian's soundfonts: [`pieces`] for the
//! note classifier to learn from, [`backing`]s for a singer, [`loops`] whose tempo and key are known, and
//! the sounds of [`drum_kits`].

pub(crate) mod backing;
pub(crate) mod drum_kits;
pub(crate) mod loops;
mod oscillator;
pub(crate) mod pieces;

use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use anyhow::{Context, Result};
use humroll_dsp::SampleRate;
use rustysynth::{SoundFont, Synthesizer, SynthesizerSettings};

pub(crate) const RATE: SampleRate = SampleRate(22_050);

/// Each soundfont's name, and the package that has it.
pub(crate) const SMALL: [&str; 2] = ["TimGM6mb", "timgm6mb-soundfont"];
pub(crate) const LARGE: [&str; 2] = ["FluidR3_GM", "fluid-soundfont-gm"];

const DRUM_CHANNEL: usize = 9;
const CONTROL_CHANGE: i32 = 0xb0;
const PROGRAM_CHANGE: i32 = 0xc0;
const PITCH_BEND: i32 = 0xe0;
const REVERB_SEND: i32 = 91;
const WHEEL_CENTRE: f32 = 8192.0;
const WHEEL_PER_SEMITONE: f32 = 4096.0;

pub(crate) struct SoundFontPlayer {
    font: Arc<SoundFont>,
    rate: SampleRate,
}

/// A note, in seconds.
#[derive(Clone, Copy)]
struct MidiNote {
    channel: usize,
    key: i32,
    start: f32,
    end: f32,
    velocity: f32,
}

/// The instrument on one channel.
struct Instrument {
    program: i32,
    semitones_sharp: f32,
    reverb: f32,
}

impl SoundFontPlayer {
    pub(crate) fn load([name, package]: [&str; 2]) -> Result<Self> {
        let path = format!("/usr/share/sounds/sf2/{name}.sf2");
        let file = File::open(&path).with_context(|| format!("cannot open {path}; install {package}"))?;
        Ok(Self { font: Arc::new(SoundFont::new(&mut BufReader::new(file))?), rate: RATE })
    }

    /// The same, playing at another rate than [`RATE`].
    pub(crate) fn at(self, rate: SampleRate) -> Self {
        Self { rate, ..self }
    }

    fn play(&self, instruments: &[Instrument], notes: &[MidiNote], seconds: f32) -> Vec<f32> {
        let settings = SynthesizerSettings::new(self.rate.0 as i32);
        let mut synth = Synthesizer::new(&self.font, &settings).expect("the settings are the defaults");
        for (channel, instrument) in (0..).zip(instruments) {
            let wheel = (WHEEL_CENTRE + WHEEL_PER_SEMITONE * instrument.semitones_sharp) as i32;
            synth.process_midi_message(channel, PROGRAM_CHANGE, instrument.program, 0);
            synth.process_midi_message(channel, PITCH_BEND, wheel & 0x7f, wheel >> 7);
            synth.process_midi_message(
                channel,
                CONTROL_CHANGE,
                REVERB_SEND,
                (127.0 * instrument.reverb) as i32,
            );
        }
        let sample = |time: f32| (time.clamp(0.0, seconds) * self.rate.0 as f32) as usize;
        let messages = |it: &MidiNote| {
            let velocity = (127.0 * it.velocity).clamp(1.0, 127.0) as i32;
            [(it.start, velocity), (it.end, 0)]
                .map(|(time, velocity)| (sample(time), velocity, it.channel, it.key))
        };
        let mut messages: Vec<_> =
            notes.iter().flat_map(messages).chain([(sample(seconds), 0, 0, 0)]).collect();
        messages.sort_unstable();

        let mut left = vec![0.0; sample(seconds)];
        let mut right = vec![0.0; sample(seconds)];
        let mut done = 0;
        for (at, velocity, channel, key) in messages {
            synth.render(&mut left[done..at], &mut right[done..at]);
            synth.note_on(channel as i32, key, velocity);
            done = at;
        }
        left.iter().zip(right).map(|(left, right)| left.midpoint(right)).collect()
    }

    /// Each note fades out within `fade` seconds of its end, however long the soundfont would let it ring.
    fn play_damped(
        &self,
        instruments: &[Instrument],
        notes: &[MidiNote],
        seconds: f32,
        fade: f32,
    ) -> Vec<f32> {
        let sample = |time: f32| (time * self.rate.0 as f32) as usize;
        let mut mix = vec![0.0; sample(seconds)];
        let fade_samples = sample(fade) as f32;
        for note in notes {
            let length = (note.end - note.start).max(0.0);
            let alone =
                self.play(instruments, &[MidiNote { start: 0.0, end: length, ..*note }], length + fade);
            for (index, (sum, own)) in mix[sample(note.start)..].iter_mut().zip(&alone).enumerate() {
                *sum += own * ((alone.len() - index) as f32 / fade_samples).min(1.0);
            }
        }
        mix
    }
}

/// A major or minor key.
#[derive(Clone, Copy)]
struct Tonality {
    root: i32,
    is_minor: bool,
}

impl Tonality {
    /// The MIDI number so many steps of the scale above the lowest keynote.
    fn key(self, step: i32) -> i32 {
        let scale = if self.is_minor { [0, 2, 3, 5, 7, 8, 10] } else { [0, 2, 4, 5, 7, 9, 11] };
        self.root + 12 * step.div_euclid(7) + scale[step.rem_euclid(7) as usize]
    }

    /// The first step, on or above `key`, that is `degree` in some octave.
    fn step_from(self, key: i32, degree: i32) -> i32 {
        (0..).map(|octave| degree % 7 + 7 * octave).find(|&step| self.key(step) >= key).unwrap_or(degree)
    }
}
