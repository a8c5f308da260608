//! The options that give the live drum trigger its examples.

use std::{ops::ControlFlow, path::Path};

use clap::Args;
use humroll_dsp::live::LiveKit;
use humroll_operations::TaughtFile;
use humroll_sketch::{KitStore, SketchError, TaughtAudio, TaughtPart};

use crate::note_options::taught_file;

#[derive(Args)]
pub(crate) struct KitOptions {
    /// For drums in a file: learn DRUM from a FILE of that sound alone. DRUM is kick, snare, clhat, ophat, or a name for a row of your own
    #[arg(long, value_name = "DRUM=FILE", value_parser = taught_file)]
    pub(crate) teach: Vec<TaughtFile>,

    /// For drums: use a kit that you have taught in the window
    #[arg(long, value_name = "NAME")]
    pub(crate) kit: Option<String>,
}

impl KitOptions {
    /// Whether sounds are given to learn from.
    pub(crate) fn teaches(&self) -> bool {
        self.kit.is_some() || !self.teach.is_empty()
    }

    /// The kit that is kept in `home`, with the taught files in place of their rows' examples.
    pub(crate) fn live_kit(&self, home: &Path) -> Result<LiveKit, SketchError> {
        let progress = &mut |_| ControlFlow::Continue(());
        let kept = self.kit.as_ref().map(|name| KitStore::in_home(home).load(name, progress)).transpose()?;
        let read =
            |file: &TaughtFile| Ok((TaughtAudio::read(&file.path, progress)?, TaughtPart::whole(&file.row)));
        let parts = self.teach.iter().map(read).collect::<Result<Vec<_>, SketchError>>()?;
        kept.unwrap_or_default().taught(&parts)?.for_live(progress)
    }
}
