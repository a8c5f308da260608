//! Takes humroll's own lanes and clicks out of a recording, before it becomes a take.
//!
//! The file itself is cleaned, so that every engine hears the same, now and whenever the take is heard again.

use std::{
    fs,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use humroll_audio::{AudioError, FileAnalysis, Progress, analyse_file, cancel_echo};
use humroll_error::Error;

use super::Take;
use crate::error::{Result, SketchError};

/// Where the recording at `path` is kept as it was, from when it is cleaned until it has become a take.
pub(crate) fn original_of(path: &Path) -> PathBuf {
    path.with_extension("original")
}

/// Gives that copy, if there is one, a name after the file of its `take`.
pub(crate) fn keep_original(recording: &Path, take: &Path) {
    let stem = take.file_stem().unwrap_or_default().display();
    // Under its first name it is as safe, only harder to find.
    _ = fs::rename(original_of(recording), take.with_file_name(format!("{stem}-with-speakers.wav")));
}

impl Take {
    /// Where to record what the speakers play during the recording at `path`. It is removed once it has been used.
    pub fn reference_of(path: &Path) -> PathBuf {
        path.with_extension("played")
    }

    /// The recording at `path`, which has been `analysed` as it came, without what the speakers played meanwhile.
    pub fn recorded_beside_speakers(path: &Path, analysed: FileAnalysis) -> Self {
        let never_cancel = &mut |_| ControlFlow::Continue(());
        let FileAnalysis { analysis, mut warnings } = analysed;
        let has_changed = matches!(clean(path, &mut warnings, never_cancel), Ok(true));
        // A recording that cannot be read back still has the notes that were heard as it came.
        let cleaned = has_changed.then(|| analyse_file(path, never_cancel).ok()).flatten();
        Self::recorded(path, FileAnalysis { analysis: cleaned.map_or(analysis, |it| it.analysis), warnings })
    }

    /// The same for a recording that was interrupted.
    pub(crate) fn recovered(path: &Path, progress: Progress<'_>) -> Result<Self> {
        let mut warnings = Vec::new();
        clean(path, &mut warnings, progress)?;
        let mut take = Self::read(path, progress)?;
        take.warnings.extend(warnings);
        Ok(take)
    }
}

/// Says whether the file has changed. It fails only if it is cancelled: a take with echo is better than none.
fn clean(path: &Path, warnings: &mut Vec<String>, progress: Progress<'_>) -> Result<bool> {
    let reference = Take::reference_of(path);
    if !reference.exists() {
        return Ok(false);
    }
    let has_changed = match replace_if_it_has_echo(path, &reference, progress) {
        Ok(has_changed) => has_changed,
        Err(cancelled @ SketchError::Audio(AudioError::Cancelled { .. })) => return Err(cancelled),
        Err(error) => {
            let cause = Error::from(error).message;
            warnings.push(format!("The sound of the speakers could not be taken out of this take. {cause}"));
            false
        }
    };
    _ = fs::remove_file(reference);
    Ok(has_changed)
}

fn replace_if_it_has_echo(path: &Path, reference: &Path, progress: Progress<'_>) -> Result<bool> {
    let original = original_of(path);
    // An earlier try that was interrupted may have cleaned the file already.
    let is_copied = original.exists();
    let cleaned = humroll_files::draft_beside(path).map_err(SketchError::writing(path))?;
    if !cancel_echo(if is_copied { &original } else { path }, reference, cleaned.path(), progress)? {
        return Ok(false);
    }
    let replace = || {
        cleaned.as_file().sync_data()?;
        if !is_copied {
            humroll_files::create(&original, fs::File::open(path)?)?;
        }
        cleaned.persist(path)?;
        Ok(true)
    };
    replace().map_err(SketchError::writing(path))
}
