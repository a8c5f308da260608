//! How much of the sound during each note is at the harmonics of played notes, and how much at its own.
//!
//! A pitch curve cannot tell that where several notes are played, since it then follows their common period.

use super::{LONGEST_DELAY, PlayedNote};
use crate::partials::{PartialFinder, Stft};
use crate::{Hertz, SampleRate, Samples, Seconds, SungNote};

pub(super) const RATE: SampleRate = SampleRate(11_025);

/// 93 ms, so that most windows lie within one note.
const WINDOW: usize = 1024;
const HOP: usize = WINDOW / 4;

/// Below this band a kick rings. Its top is above a whistle.
const BAND: [Hertz; 2] = [Hertz(130.0), Hertz(4000.0)];

/// A window hears a note from this long before its centre reaches it, with some error in the devices' clocks.
const LOOK_AHEAD: Seconds = Seconds(0.1);

/// A partial is a played note's if it is this near to one of its harmonics.
const PLAYED_TOLERANCE: Hertz = Hertz(1.5);

/// It may be the heard note's if it is within this share, 70 cents, of one of that note's harmonics.
const HEARD_TOLERANCE: f32 = 0.04;

/// Beyond so many harmonics, most partials are that near to one by chance.
const OWN_HARMONICS: f32 = 8.0;

/// A heard note that is lower than this is a bass, or a chord's common period, and no voice.
const LOWEST_VOICE: Hertz = Hertz(78.0);

/// The power of some of the partials during a note, as a share of that of all.
#[derive(Clone, Copy, Default)]
pub(super) struct Shares {
    /// Those of played notes.
    pub(super) played: f32,
    /// Those of played notes that no voice on the heard note could have given.
    pub(super) speakers: f32,
    /// Those of the heard note that no played note has.
    pub(super) own: f32,
}

#[derive(Clone, Copy, Default)]
struct Powers {
    played: f32,
    speakers: f32,
    own: f32,
    all: f32,
}

pub(super) struct PowerMeter<'a> {
    stft: Stft,
    finder: PartialFinder,
    /// The centre of the next window.
    centre: Samples,
    notes: &'a [SungNote],
    /// One for each of those.
    powers: Vec<Powers>,
    /// The played notes that have not begun, the latest first.
    coming: Vec<PlayedNote>,
    audible: Vec<PlayedNote>,
}

impl<'a> PowerMeter<'a> {
    pub(super) fn new(notes: &'a [SungNote], played: &[PlayedNote]) -> Self {
        let mut coming = played.to_vec();
        coming.sort_by(|a, b| b.onset.0.total_cmp(&a.onset.0));
        Self {
            stft: Stft::new(WINDOW, HOP),
            finder: PartialFinder::new(RATE, WINDOW, BAND),
            centre: Samples(0),
            notes,
            powers: vec![Powers::default(); notes.len()],
            coming,
            audible: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, mono: &[f32]) {
        self.stft.push(mono, |spectrum| {
            let now = RATE.seconds(self.centre);
            self.centre += Samples(HOP as u64);
            while let Some(begun) = self.coming.pop_if(|it| it.onset < now + LOOK_AHEAD) {
                self.audible.push(begun);
            }
            self.audible.retain(|it| now < it.offset + LONGEST_DELAY);

            let index = self.notes.partition_point(|note| note.offset <= now);
            let Some(note) = self.notes.get(index).filter(|note| note.onset <= now) else { return };
            let played = Vec::from_iter(self.audible.iter().filter_map(|it| it.pitch).map(Hertz::from));
            let heard = Hertz::from(note.pitch);
            let powers = &mut self.powers[index];
            for partial in self.finder.find(spectrum) {
                let power = partial.amplitude.powi(2);
                let harmonic = harmonic_number(partial.frequency, heard);
                powers.all += power;
                if played.iter().any(|&fundamental| is_played(partial.frequency, fundamental)) {
                    powers.played += power;
                    if heard.0 < LOWEST_VOICE.0 || harmonic.is_none() {
                        powers.speakers += power;
                    }
                } else if harmonic.is_some_and(|number| number <= OWN_HARMONICS) {
                    powers.own += power;
                }
            }
        });
    }

    /// Those of each note, unless it has no partial.
    pub(super) fn finish(self) -> Vec<Option<Shares>> {
        let shares = |Powers { played, speakers, own, all }| {
            (all > 0.0).then(|| Shares { played: played / all, speakers: speakers / all, own: own / all })
        };
        self.powers.into_iter().map(shares).collect()
    }
}

fn is_played(partial: Hertz, fundamental: Hertz) -> bool {
    let number = (partial.0 / fundamental.0).round();
    (partial.0 - number * fundamental.0).abs() < PLAYED_TOLERANCE.0
}

fn harmonic_number(partial: Hertz, heard: Hertz) -> Option<f32> {
    let ratio = partial.0 / heard.0;
    let number = ratio.round().max(1.0);
    ((ratio / number - 1.0).abs() < HEARD_TOLERANCE).then_some(number)
}
