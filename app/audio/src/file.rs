//! Analyses an audio file.

use std::ops::ControlFlow;
use std::path::Path;

use humroll_dsp::Analysis;

use crate::AudioError;
use crate::analyser::Analyser;
use crate::decode::Decoder;

/// What was heard in a file or a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct FileAnalysis {
    /// The pitch curve and the notes.
    pub analysis: Analysis,
    /// What was wrong but did not stop the analysis: a sentence each, with the cause and the remedy.
    pub warnings: Vec<String>,
}

/// Decodes and analyses a file, whose format is recognised by its content.
///
/// `progress` is called at the start and about once for each second of audio, with the share done, or
/// `None` if the file does not state its length. It cancels the work by returning `Break`.
pub fn analyse_file(
    path: &Path,
    progress: &mut dyn FnMut(Option<f32>) -> ControlFlow<()>,
) -> Result<FileAnalysis, AudioError> {
    let mut decoder = Decoder::open(path)?;
    let mut analyser = Analyser::new(decoder.rate());
    let mut next_report = 0.0;
    loop {
        if decoder.position().0 >= next_report {
            next_report = decoder.position().0 + 1.0;
            if progress(decoder.share_done()).is_break() {
                return Err(AudioError::Cancelled { path: path.to_owned() });
            }
        }
        match decoder.next_block()? {
            Some(mono) => analyser.push(mono),
            None => return Ok(FileAnalysis { analysis: analyser.finish(), warnings: decoder.finish()? }),
        }
    }
}
