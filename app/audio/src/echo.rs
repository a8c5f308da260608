//! Takes out of a recording's file what its microphone heard from the speakers.

use std::path::Path;

use humroll_dsp::{EchoCanceller, Resampler};

use crate::decode::Decoder;
use crate::wav::{GrowingWav, unwritable};
use crate::{AudioError, Progress};

/// Writes the recording at `path` to `cleaned` without the echo of `reference`, and says whether it had any.
///
/// The two files start at the same moment, and may differ in rate and in length.
pub fn cancel_echo(
    path: &Path,
    reference: &Path,
    cleaned: &Path,
    progress: Progress<'_>,
) -> Result<bool, AudioError> {
    let mut microphone = Decoder::open(path)?;
    let mut reference = Decoder::open(reference)?;
    let rate = microphone.rate();
    let mut resampler = Resampler::new(reference.rate(), rate);
    let mut canceller = EchoCanceller::new(rate);
    let mut wav = GrowingWav::create(cleaned, rate)?;

    let mut played = Vec::new();
    let mut has_reference_ended = false;
    let mut done = Vec::new();
    while let Some(block) = microphone.next_block()? {
        while played.len() < block.mono.len() && !has_reference_ended {
            match reference.next_block()? {
                Some(block) => resampler.push(block.mono, |resampled| played.extend_from_slice(resampled)),
                None => has_reference_ended = true,
            }
        }
        played.resize(played.len().max(block.mono.len()), 0.0);
        let (now, later) = played.split_at(block.mono.len());
        canceller.push(block.mono, now, |samples| done.extend_from_slice(samples));
        played = later.to_vec();

        if !done.is_empty() {
            wav.append(&std::mem::take(&mut done)).map_err(|cause| unwritable(cleaned, cause))?;
            if progress(microphone.share_done()).is_break() {
                return Err(microphone.cancelled());
            }
        }
    }
    microphone.check_was_read_to_its_end()?;
    let has_echo = canceller.finish(|samples| done.extend_from_slice(samples));
    wav.append(&done).and_then(|()| wav.flush()).map_err(|cause| unwritable(cleaned, cause))?;
    Ok(has_echo)
}
