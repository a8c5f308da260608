//! Tells spill, the notes that a microphone has picked up from the speakers, from those that were sung along.
//!
//! A synthesiser is exactly in tune and in time. No throat is that for long, even in unison with it.

mod spectrum;

use self::spectrum::{PowerMeter, Shares};
use crate::{Frame, Hit, Pitch, SampleRate, Seconds, SungNote};

/// How much later than the devices say the microphone may hear a note, with the room's reverberation.
const LONGEST_DELAY: Seconds = Seconds(0.4);

/// A note is suspect if, with its neighbours up to this far away, played notes have this share of the power, and the
/// notes' own harmonics under this share. One sung note can be exactly in tune, but a phrase is not.
const NEIGHBOURHOOD: Seconds = Seconds(0.5);
const LEAST_PLAYED_POWER: f32 = 0.5;
const MOST_OWN_POWER: f32 = 0.2;

/// A note whose own harmonics have this share of the power is sung, whatever its neighbours are.
const SURE_OWN_POWER: f32 = 0.5;

/// An exact singer with headphones is suspect too. So a suspect note is spill only if its neighbourhood also has this
/// share of power that must be the speakers'.
const LEAST_SPEAKERS_POWER: f32 = 0.1;

/// Or if nobody sings: suspect notes and spill have this share of the take's notes by their time, and spill alone this.
const LEAST_SUSPECT_TIME: f64 = 0.9;
const LEAST_SPILL_TIME: f64 = 0.5;

/// Beside singing, a note is spill if it has under this share, and this share of its curve is within so many
/// semitones of a played pitch, in any octave.
const TRACE_OF_OWN_POWER: f32 = 0.1;
const LEAST_EXACT_FRAMES: f32 = 0.6;
const PITCH_TOLERANCE: f32 = 0.03;

/// A kick drum's ring is heard as a note that is lower than this, and less sure than this.
const HIGHEST_KICK: Pitch = Pitch(36.0);
const SUREST_KICK: f32 = 0.35;

/// Hits are spill if there are this many, and this share of them lie this near to played notes, at one delay.
const FEWEST_HITS: usize = 8;
const LEAST_EXACT_HITS: f32 = 0.9;
const TIME_TOLERANCE: Seconds = Seconds(0.005);

/// The delays that are tried start this far before the one that the devices give, and go in these steps.
const EARLIEST: Seconds = Seconds(0.1);
const DELAY_STEP: Seconds = Seconds(0.001);

/// A note that came from the speakers during a take, in that take's time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayedNote {
    /// When it started.
    pub onset: Seconds,
    /// When it ended.
    pub offset: Seconds,
    /// Its exact pitch. A drum has none.
    pub pitch: Option<Pitch>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Verdict {
    Sung,
    Suspect,
    Spill,
}

/// Takes a take's samples, and finds which of its notes are nobody's voice.
pub struct SpillDetector<'a> {
    notes: &'a [SungNote],
    played: &'a [PlayedNote],
    meter: PowerMeter<'a>,
}

impl<'a> SpillDetector<'a> {
    /// The rate at which it takes its samples.
    pub const RATE: SampleRate = spectrum::RATE;

    /// For the `notes` of one voice, in order, that were heard while the speakers `played` those.
    pub fn new(notes: &'a [SungNote], played: &'a [PlayedNote]) -> Self {
        Self { notes, played, meter: PowerMeter::new(notes, played) }
    }

    /// Takes the next samples, which must be finite.
    pub fn push(&mut self, mono: &[f32]) {
        self.meter.push(mono);
    }

    /// For each note, whether it is spill. `curve` is the whole take's.
    pub fn finish(self, curve: &[Frame]) -> Vec<bool> {
        let Self { notes, played, meter } = self;
        let shares = meter.finish();
        let verdict = |(note, own_shares): (&SungNote, &Option<Shares>)| {
            let own = own_shares.unwrap_or_default().own;
            let near = around(note, notes, &shares).unwrap_or_default();
            let is_suspect =
                own < SURE_OWN_POWER && near.own < MOST_OWN_POWER && near.played > LEAST_PLAYED_POWER;
            let pitches = Vec::from_iter(Frame::pitches_in(curve, note.onset..note.offset));
            let explains_it = |played: &PlayedNote| match played.pitch {
                Some(pitch) => own < TRACE_OF_OWN_POWER && stays_on(pitch, &pitches),
                None => note.pitch.0 < HIGHEST_KICK.0 && note.confidence < SUREST_KICK,
            };
            let mut audible =
                played.iter().filter(|it| it.onset < note.offset && note.onset < it.offset + LONGEST_DELAY);
            if (is_suspect && near.speakers > LEAST_SPEAKERS_POWER) || audible.any(explains_it) {
                Verdict::Spill
            } else if is_suspect {
                Verdict::Suspect
            } else {
                Verdict::Sung
            }
        };
        let verdicts = Vec::from_iter(notes.iter().zip(&shares).map(verdict));

        let seconds_from = |least: Verdict| -> f64 {
            let those = notes.iter().zip(&verdicts).filter(|&(_, &verdict)| verdict >= least);
            those.map(|(note, _)| (note.offset - note.onset).0).sum()
        };
        let [all, suspect, spill] = [Verdict::Sung, Verdict::Suspect, Verdict::Spill].map(seconds_from);
        let nobody_sings = suspect > LEAST_SUSPECT_TIME * all && spill > LEAST_SPILL_TIME * all;
        let least = if nobody_sings { Verdict::Suspect } else { Verdict::Spill };
        verdicts.into_iter().map(|verdict| verdict >= least).collect()
    }
}

/// The mean of the shares of `note` and its neighbours, by their lengths. `None` if none has a partial.
fn around(note: &SungNote, notes: &[SungNote], shares: &[Option<Shares>]) -> Option<Shares> {
    let first = notes.partition_point(|other| other.offset <= note.onset - NEIGHBOURHOOD);
    let end = notes.partition_point(|other| other.onset < note.offset + NEIGHBOURHOOD);
    let weighted = notes[first..end]
        .iter()
        .zip(&shares[first..end])
        .filter_map(|(note, &shares)| Some(((note.offset - note.onset).0 as f32, shares?)));
    let total: f32 = weighted.clone().map(|(length, _)| length).sum();
    let mean = |share: fn(Shares) -> f32| {
        weighted.clone().map(|(length, shares)| length * share(shares)).sum::<f32>() / total
    };
    (total > 0.0).then(|| Shares {
        played: mean(|it| it.played),
        speakers: mean(|it| it.speakers),
        own: mean(|it| it.own),
    })
}

fn stays_on(played: Pitch, pitches: &[Pitch]) -> bool {
    let is_exact = |pitch: &&Pitch| pitch.class_distance(played) < PITCH_TOLERANCE;
    pitches.iter().filter(is_exact).count() as f32 > LEAST_EXACT_FRAMES * pitches.len() as f32
}

/// Whether a take's `hits` are the starts of the `played` notes, and nobody's beatbox.
pub fn hits_are_spill(hits: &[Hit], played: &[PlayedNote]) -> bool {
    let mut onsets = Vec::from_iter(played.iter().map(|it| it.onset));
    onsets.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_played = |time: Seconds| {
        let next = onsets.partition_point(|&onset| onset < time - TIME_TOLERANCE);
        onsets.get(next).is_some_and(|&onset| onset <= time + TIME_TOLERANCE)
    };
    let fits = |delay: Seconds| {
        let exact = hits.iter().filter(|hit| is_played(hit.onset - delay)).count();
        exact as f32 >= LEAST_EXACT_HITS * hits.len() as f32
    };
    let delays = (0..).map(|step: u32| DELAY_STEP * f64::from(step) - EARLIEST);
    hits.len() >= FEWEST_HITS && delays.take_while(|&delay| delay <= LONGEST_DELAY).any(fits)
}
