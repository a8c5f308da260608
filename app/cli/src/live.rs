//! `humroll live`.

use std::path::PathBuf;

use clap::Args;
use humroll_audio::MonoFile;
use humroll_dsp::live::{LiveSettings, LiveTracker};
use humroll_score::{Key, Share};

use crate::{
    Failure,
    live_output::{LiveFormat, PlayedNotes},
    terminal::{print, warn_of},
};

#[derive(Args)]
pub(crate) struct Live {
    /// An audio file, which is heard as fast as possible and never ahead of each note
    file: PathBuf,

    /// The form of the result
    #[arg(long, value_enum, ignore_case = true, default_value = "table")]
    format: LiveFormat,

    /// Play only the notes of a key such as "F minor", and follow the singer's tuning [default: every semitone]
    #[arg(long)]
    key: Option<Key>,

    /// 0 to 1: at 0 notes come soonest, and at 1 fewest are wrong [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    steadiness: Option<Share>,
}

impl Live {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let file = MonoFile::open(&self.file)?;
        let mut tracker = LiveTracker::new(file.rate(), self.settings());
        let mut notes = PlayedNotes::default();
        let mut text = self.format.header().to_owned();
        let mut write =
            |time, event| text.extend(notes.follow(time, event).map(|note| self.format.row(&note)));
        let warnings = file.read(|block| tracker.push(block, &mut write))?;
        tracker.finish(&mut write);
        warn_of(&warnings);
        Ok(print(text)?)
    }

    fn settings(&self) -> LiveSettings {
        let usual = LiveSettings::default();
        LiveSettings {
            steadiness: self.steadiness.map_or(usual.steadiness, |share| share.get() as f32),
            key: self.key.map(Key::pitch_classes),
            ..usual
        }
    }
}
