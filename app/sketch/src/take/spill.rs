//! Leaves out of a recording what its microphone picked up from humroll's own lanes.

use std::{ops::ControlFlow, path::Path};

use humroll_audio::{AudioError, stream_file};
use humroll_dsp::{Analysis, PlayedNote, SpillDetector, SungNote, hits_are_spill};

use super::{Take, TakeContent};
use crate::Engine;

/// A take's chords are the speakers' if spill has this share of the time of its notes.
const LEAST_SPILL_OF_CHORDS: f64 = 0.9;

const SPILL_WAS_LEFT_OUT: &str =
    "The microphone picked up other lanes from the speakers. Their notes were left out of this take.";
const ONLY_SPILL: &str = "The microphone heard little but the other lanes, which were left out of this take. Sing \
    closer to it, or turn the speakers down. If those were your own notes, choose Redetect notes.";

impl Take {
    /// The same take, without the notes that its microphone picked up from the speakers as they `played` those.
    /// Only one voice can be told from them, so it says that they were left out only if `engine` hears one.
    #[must_use]
    pub fn without_spill(mut self, played: &[PlayedNote], engine: Engine) -> Self {
        let TakeContent::Audio(pitch_track, cache) = &mut self.content else { return self };
        let Some(analysis) = cache.analysis.get().filter(|_| !played.is_empty()) else { return self };
        // A recording that cannot be read back keeps all its notes.
        let Ok((spill, sung)) = spill_and_sung(&self.path, analysis, played) else { return self };

        let is_only_spill = if pitch_track.is_beatbox() {
            cache.hits.get().is_some_and(|hits| hits_are_spill(hits, played))
        } else {
            seconds(&spill) > LEAST_SPILL_OF_CHORDS * (seconds(&spill) + seconds(&sung))
        };
        cache.voice.get_or_init(|| sung);
        if is_only_spill {
            pitch_track.set_one_voice();
        }
        let is_one_voice = !self.calls_for_chords(engine) && !self.calls_for_drums(engine);
        if is_one_voice && (is_only_spill || !spill.is_empty()) {
            self.warnings.push(if is_only_spill { ONLY_SPILL } else { SPILL_WAS_LEFT_OUT }.to_owned());
        }
        self
    }
}

/// The notes of the recording at `path` as one voice, in two parts.
fn spill_and_sung(
    path: &Path,
    analysis: &Analysis,
    played: &[PlayedNote],
) -> Result<(Vec<SungNote>, Vec<SungNote>), AudioError> {
    let notes = analysis.notes();
    let mut detector = SpillDetector::new(&notes, played);
    stream_file(path, SpillDetector::RATE, &mut |_| ControlFlow::Continue(()), |samples| {
        detector.push(samples);
        Ok::<_, AudioError>(())
    })?;
    let is_spill = detector.finish(analysis.frames());
    let those = |wanted: bool| {
        notes
            .iter()
            .zip(&is_spill)
            .filter(|&(_, &is_spill)| is_spill == wanted)
            .map(|(&note, _)| note)
            .collect()
    };
    Ok((those(true), those(false)))
}

fn seconds(notes: &[SungNote]) -> f64 {
    notes.iter().map(|note| (note.offset - note.onset).0).sum()
}
