//! The parts of a drum and bass version of a song.

use humroll_dsp::{Seconds, SungNote};

use super::drums::DrumVoice;
use crate::{Beats, Bpm, Grid, Key, Note, NoteNumber, quantize_note};

/// The sub's octave starts here, just below the General MIDI kick, so that both fit in one roll.
const LOWEST_BASS: u8 = 24;
const BASS_VELOCITY: f32 = 0.8;
/// A melody that comes in less than this before a beat begins on that beat.
const ANTICIPATION: Beats = Beats(0.125);

/// The keynote, struck with each kick and held to the next, or to `end`.
pub fn sub_bass(drums: &[Note], key: Key, end: Beats) -> Vec<Note> {
    let kicks = drums.iter().filter(|hit| hit.midi == DrumVoice::Kick.general_midi()).map(|hit| hit.start);
    let midi = NoteNumber::saturating((LOWEST_BASS + key.root()).into());
    let note = |(start, until): (Beats, Beats)| Note::new(start, until - start, midi, BASS_VELOCITY);
    kicks.clone().zip(kicks.skip(1).chain([end])).map(note).collect()
}

/// The opening of a song, to be laid on another tempo.
pub struct Opening<'a> {
    /// The song's tempo, if it has a pulse.
    pub tempo: Option<Bpm>,
    /// The times of its beats.
    pub beats: &'a [Seconds],
    /// The new tempo.
    pub target: Bpm,
    /// Where the new version ends.
    pub end: Beats,
}

impl Opening<'_> {
    /// The melody in the song's own beats, counted in the half or double time that is nearest to the target, from
    /// the beat on which it begins.
    pub fn on_the_beat(&self, melody: &[SungNote]) -> Vec<Note> {
        let Some(first) = melody.first().map(|note| note.onset) else { return Vec::new() };
        let nearest_multiple = |tempo: Bpm| Bpm(tempo.0 * (self.target.0 / tempo.0).log2().round().exp2());
        let counted = self.tempo.map_or(self.target, nearest_multiple);
        let begun = self.beats.iter().rfind(|&&beat| counted.beats(beat - first) < ANTICIPATION);
        let origin = begun.copied().unwrap_or(first);
        let quantized = |sung: &SungNote| {
            let start = counted.beats(sung.onset - origin).max(Beats(0.0));
            let length = counted.beats(sung.offset - sung.onset);
            quantize_note(
                Note::new(start, length, NoteNumber::nearest(sung.pitch), sung.velocity),
                Grid::SIXTEENTH,
            )
        };
        let within = melody.iter().map(quantized).filter(|note| note.start < self.end);
        within.map(|note| Note { length: note.length.min(self.end - note.start), ..note }).collect()
    }
}
