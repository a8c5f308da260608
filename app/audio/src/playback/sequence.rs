//! What is to be played.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use humroll_dsp::{SampleRate, Seconds};
use humroll_score::{Beats, Instrument, Meter, Note, Placement};

use crate::{AudioError, Downmix, Progress, stream_file};

/// Clicks on each count, and higher on the first of a bar.
#[derive(Clone, Copy, Debug)]
pub struct Metronome {
    /// The time signature.
    pub meter: Meter,
    /// It falls silent here.
    pub until: Beats,
}

/// Another take, which is heard in place of a sequence's voice for a while.
pub struct SplicedVoice {
    /// Where it is heard.
    pub span: Range<Beats>,
    /// Its sound.
    pub audio: Arc<TakeAudio>,
    /// Lays that on the bars.
    pub placement: Placement,
    /// The part of it that is used.
    pub used: Range<Seconds>,
}

/// Notes, a take and a metronome on one beat.
pub struct Sequence {
    /// Gives the tempo, and lays the voice on the bars.
    pub placement: Placement,
    /// What is played of it.
    pub span: Range<Beats>,
    /// Whether the span starts again at its end.
    pub looped: bool,
    /// A take, and the part of it that is used.
    pub voice: Option<(Arc<TakeAudio>, Range<Seconds>)>,
    /// The takes that replace it for some bars.
    pub spliced: Vec<SplicedVoice>,
    /// The end of a loop, where the voice is that of the pickup: one loop earlier, before bar 1.
    pub wrapped: Option<Range<Beats>>,
    /// From 0, for the voice alone, to 1, for the notes alone.
    pub blend: f32,
    /// The clicks.
    pub metronome: Option<Metronome>,
    /// In order of their starts.
    pub(super) notes: Vec<(Note, Instrument)>,
    longest: Beats,
}

impl Sequence {
    /// Only `notes`, once.
    pub fn new(placement: Placement, span: Range<Beats>, mut notes: Vec<(Note, Instrument)>) -> Self {
        notes.sort_by(|a, b| a.0.start.0.total_cmp(&b.0.start.0));
        let longest = notes.iter().map(|(note, _)| note.length).fold(Beats(0.0), Beats::max);
        Self {
            placement,
            span,
            looped: false,
            voice: None,
            spliced: Vec::new(),
            wrapped: None,
            blend: 1.0,
            metronome: None,
            notes,
            longest,
        }
    }

    /// The take that is heard at `position`, the moment of it, and whether that is within the part that is used.
    pub(super) fn voice_at(&self, position: Beats) -> Option<(&Arc<TakeAudio>, Seconds, bool)> {
        let (audio, time, used) = match self.spliced.iter().find(|it| it.span.contains(&position)) {
            Some(spliced) => (&spliced.audio, spliced.placement.seconds(position), &spliced.used),
            None => {
                let (audio, used) = self.voice.as_ref()?;
                let wrapped = self.wrapped.as_ref().filter(|span| span.contains(&position));
                (audio, self.placement.seconds(position - wrapped.map_or(Beats(0.0), |span| span.end)), used)
            }
        };
        Some((audio, time, used.contains(&time)))
    }

    /// Every take that it plays.
    pub(super) fn voices(&self) -> impl Iterator<Item = &Arc<TakeAudio>> {
        self.voice.iter().map(|(audio, _)| audio).chain(self.spliced.iter().map(|it| &it.audio))
    }

    /// How many notes start before `position`.
    pub(super) fn started_before(&self, position: Beats) -> usize {
        self.notes.partition_point(|(note, _)| note.start < position)
    }

    /// The indices of the notes that started before `position`, and go on past it.
    pub(super) fn held_at(&self, position: Beats) -> impl Iterator<Item = usize> {
        let may_reach = self.started_before(position - self.longest)..self.started_before(position);
        may_reach.filter(move |&index| self.notes[index].0.end() > position)
    }

    /// How many semitones above its key the note at `index` is at `position`.
    pub(super) fn bend_at(&self, index: usize, position: Beats) -> f32 {
        let (note, _) = &self.notes[index];
        let Some(curve) = &note.curve else { return 0.0 };
        curve.at(((position - note.start).0 / note.length.0) as f32)
    }
}

/// A take in memory, at a fidelity that is enough to judge notes by: a minute is 3 MB.
pub struct TakeAudio(Vec<i16>);

impl TakeAudio {
    const RATE: SampleRate = SampleRate(24_000);
    /// The peak at which a take is played, whatever its own, so that it blends with the notes.
    const PEAK: f32 = 0.5;
    /// A take quieter than this is not made louder still.
    const QUIETEST: f32 = 0.01;

    /// Decodes the file, whose largest sample is `peak`.
    pub fn read(path: &Path, peak: f32, progress: Progress<'_>) -> Result<Self, AudioError> {
        let mut samples = Vec::new();
        let gain = Self::PEAK / peak.max(Self::QUIETEST) * f32::from(i16::MAX);
        stream_file(path, Self::RATE, Downmix::Passive, progress, |block| {
            samples.extend(block.iter().map(|sample| (sample * gain) as i16));
            Ok::<_, AudioError>(())
        })?;
        Ok(Self(samples))
    }

    /// The sound at any moment, by a cubic through the four nearest samples.
    pub(super) fn at(&self, time: Seconds) -> f32 {
        let place = time.0 * f64::from(Self::RATE.0);
        let Some(&[a, b, c, d]) =
            self.0.get((place as usize).wrapping_sub(1)..).and_then(|it| it.first_chunk())
        else {
            return 0.0;
        };
        let [a, b, c, d] = [a, b, c, d].map(f32::from);
        let x = place.fract() as f32;
        let bend = 2.0 * a - 5.0 * b + 4.0 * c - d + x * (3.0 * (b - c) + d - a);
        (b + 0.5 * x * (c - a + x * bend)) / f32::from(i16::MAX)
    }
}
