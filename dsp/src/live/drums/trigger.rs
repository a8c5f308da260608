//! The drum trigger: samples in, note-ons and note-offs out.

use std::sync::Arc;

use super::features::{self, BODY_FRAMES};
use super::kit::LiveKit;
use super::levels::Levels;
use super::networks::{BUILT_IN, LiveDrumNetworks, Point};
use super::rows::{self, Rows, Sound};
use super::spectrogram::{ATTACK_FRAMES, FrameIndex, Spectrogram, time_of};
use crate::live::LiveEvent;
use crate::{SampleRate, Samples, Seconds};

/// A candidate is a hit if the network is this sure.
const LEAST_PROBABILITY: f32 = 0.5;
/// In frames, 60 ms: no mouth makes hits that are closer.
pub(super) const SHORTEST_GAP: FrameIndex = 30;
/// In frames, 50 ms: how long a hit's note is held. It ends before the next can start.
const NOTE_LENGTH: FrameIndex = 25;

/// A hit that has been played, and whose body is still to be heard.
struct Struck {
    start: FrameIndex,
    /// In decibels above the usual hit.
    level: f32,
    attack: Point,
}

/// Plays a drum for each hit of a beatboxer, 20 ms after it starts.
///
/// A hit is a note-on whose pitch is its row's note, and a note-off 50 ms later. What has been emitted depends neither
/// on later samples nor on the size of the blocks. After `new`, it neither allocates nor locks.
pub struct LiveDrums {
    rate: SampleRate,
    read: Samples,
    networks: Arc<LiveDrumNetworks>,
    spectrogram: Spectrogram,
    levels: Levels,
    rows: Rows,
    last_start: Option<FrameIndex>,
    unlearnt: Option<Struck>,
    /// The note that is on, and the count of frames at which it ends.
    held: Option<(u8, FrameIndex)>,
}

impl LiveDrums {
    /// For samples at `rate`. A drum that `kit` has no examples of is expected to sound as most people make it.
    pub fn new(rate: SampleRate, kit: &LiveKit) -> Self {
        Self::with_networks(rate, kit, Arc::clone(&BUILT_IN))
    }

    /// The same with other weights, for cross-validation.
    pub fn with_networks(rate: SampleRate, kit: &LiveKit, networks: Arc<LiveDrumNetworks>) -> Self {
        let rows = Rows::new(kit, &networks);
        Self {
            rate,
            read: Samples(0),
            networks,
            spectrogram: Spectrogram::new(rate),
            levels: Levels::new(rows.count(), rows::usual_level(kit)),
            rows,
            last_start: None,
            unlearnt: None,
            held: None,
        }
    }

    /// Takes in the next samples. `emit` gets each event, with how much of the input had been read by then.
    pub fn push(&mut self, samples: &[f32], emit: &mut impl FnMut(Seconds, LiveEvent)) {
        self.process(samples, emit);
    }

    /// Ends the note that is on. Pushing may go on.
    pub fn finish(&mut self, emit: &mut impl FnMut(Seconds, LiveEvent)) {
        if let Some((pitch, _)) = self.held.take() {
            emit(self.now(), LiveEvent::NoteOff { pitch });
        }
    }

    fn now(&self) -> Seconds {
        self.rate.seconds(self.read)
    }

    /// It is not generic, so that it is compiled in this crate, which is optimised in every profile.
    fn process(&mut self, samples: &[f32], emit: &mut dyn FnMut(Seconds, LiveEvent)) {
        for &sample in samples {
            self.read += Samples(1);
            if !self.spectrogram.push(sample) {
                continue;
            }
            let count = self.spectrogram.count();
            if let Some((pitch, _)) = self.held.take_if(|(_, end)| *end <= count) {
                emit(self.now(), LiveEvent::NoteOff { pitch });
            }
            if let Some(start) = self.spectrogram.candidate().filter(|&start| self.is_hit(start)) {
                self.learn_until(start);
                let note_on = self.strike(start);
                emit(self.now(), note_on);
            } else if self
                .unlearnt
                .as_ref()
                .is_some_and(|hit| hit.start + BODY_FRAMES + ATTACK_FRAMES <= count)
            {
                // Only now is it known that no other hit starts within its body.
                self.learn_until(count);
            }
        }
    }

    fn is_hit(&self, start: FrameIndex) -> bool {
        let gap = self.last_start.map_or(FrameIndex::MAX, |last| start - last);
        gap >= SHORTEST_GAP
            && self.levels.is_loud_enough(features::level(&self.spectrogram, start), gap)
            && self.networks.probability(&features::onset(&self.spectrogram, start)) >= LEAST_PROBABILITY
    }

    fn strike(&mut self, start: FrameIndex) -> LiveEvent {
        let level = features::level(&self.spectrogram, start);
        let relative_level = self.levels.add(level);
        let attack = self.networks.attack.of(&features::attack(&self.spectrogram, start), relative_level);
        self.rows.expect(self.last_start.map(|last| time_of(start - last)));
        let row = self.rows.likeliest(&attack);
        let pitch = self.rows.note(row);
        self.last_start = Some(start);
        self.unlearnt = Some(Struck { start, level: relative_level, attack });
        self.held = Some((pitch, self.spectrogram.count() + NOTE_LENGTH));
        LiveEvent::NoteOn { pitch, velocity: self.levels.velocity(row, level), onset: time_of(start) }
    }

    /// Learns from the last hit, whose body ends at `end` at the latest.
    fn learn_until(&mut self, end: FrameIndex) {
        if let Some(Struck { start, level, attack }) = self.unlearnt.take() {
            let body = self.networks.body.of(&features::body(&self.spectrogram, start, end), level);
            self.rows.learn(&Sound { attack, body });
        }
    }
}
