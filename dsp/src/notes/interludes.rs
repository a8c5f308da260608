//! Leaves out what a backing's lead plays while the singer rests, as in an intro.
//!
//! Such a note is at most a little like a voice. So is a soft one of the singer's, but that has surer ones around it.

use std::ops::Range;

use super::describe::SungNote;
use crate::voice::VoiceEvidence;

/// A note stays, if only as doubtful, from this mean logit of a voice on: odds of two to one.
const LEAST_MEAN_LOGIT: f32 = 0.7;

/// It also stays if anything is certainly sung within so many frames of it, two seconds. An instrument that doubles
/// the singer hides the voice for a note or two.
const NEARBY_FRAMES: usize = 200;

/// `voice` has each frame of the take.
pub(super) fn remove(notes: &mut Vec<SungNote>, voice: &[VoiceEvidence]) {
    notes.retain(|note| may_be_sung(note.frames(), voice));
}

fn may_be_sung(frames: Range<usize>, voice: &[VoiceEvidence]) -> bool {
    let within = |frames: Range<usize>| voice.iter().take(frames.end).skip(frames.start);
    let logits: f32 = within(frames.clone()).map(|it| it.logit).sum();
    let nearby = frames.start.saturating_sub(NEARBY_FRAMES)..frames.end + NEARBY_FRAMES;
    logits >= LEAST_MEAN_LOGIT * frames.len() as f32 || within(nearby).any(VoiceEvidence::is_certain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_that_is_hardly_a_voice_stays_only_beside_certain_singing() {
        let mut voice = [VoiceEvidence::NONE; 1000];
        for (frames, logit) in
            [(0..30, 0.0), (200..230, 1.0), (600..630, 0.0), (700..730, 5.0), (970..1000, 0.0)]
        {
            voice[frames].iter_mut().for_each(|frame| frame.logit = logit);
        }
        let stays = [0, 200, 600, 700, 970].map(|start| may_be_sung(start..start + 30, &voice));
        assert_eq!(stays, [false, true, true, true, false]);
    }
}
