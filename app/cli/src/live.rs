//! `humroll live`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use humroll_audio::{LiveEngine, LiveVoice, MonoFile};
use humroll_dsp::live::LiveSettings;
use humroll_score::{Key, KeyChoice, Share, Sound};
use humroll_session::{LivePreferences, Session};
use humroll_sketch::Settings;

use crate::{
    Failure,
    kit_options::KitOptions,
    live_microphone::Playing,
    live_output::{LiveFormat, PlayedNotes},
    terminal::{print, warn_of},
};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Engine {
    /// One voice
    Notes,
    /// Beatbox
    Drums,
}

#[derive(Args)]
pub(crate) struct Live {
    /// An audio file, which is heard as fast as possible and never ahead of each note, and plays nothing [default: the microphone]
    file: Option<PathBuf>,

    /// The form of the result
    #[arg(long, value_enum, ignore_case = true, default_value = "table")]
    format: LiveFormat,

    /// Play only the notes of a key such as "F minor", and follow the singer's tuning [default: every semitone]
    #[arg(long)]
    key: Option<Key>,

    /// 0 to 1: at 0 notes come soonest, and at 1 fewest are wrong [default: 0.5]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    steadiness: Option<Share>,

    /// What to listen for [default: notes, or drums with --teach or --kit]
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<Engine>,

    #[command(flatten)]
    kit: KitOptions,

    #[command(flatten)]
    playing: Playing,
}

impl Live {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        if self.kit.teaches() && self.engine == Some(Engine::Notes) {
            return Err(Failure::Usage("--teach and --kit are for drums. Use --engine drums.".to_owned()));
        }
        if let Some(file) = &self.file {
            return self.hear_file(file, session);
        }
        if !self.kit.teach.is_empty() {
            let message =
                "--teach is for a file. For the microphone, teach your sounds in the window, and use --kit.";
            return Err(Failure::Usage(message.to_owned()));
        }
        let settings = Settings {
            key: self.key.map(KeyChoice::Given),
            sound: self.is_drums().then_some(Sound::Drums),
            ..Settings::default()
        };
        let usual = LivePreferences::default();
        let steadiness = self.steadiness.unwrap_or(usual.steadiness);
        let live = LivePreferences { steadiness, in_key: self.key.is_some(), ..usual };
        session.prefer(|preferences| preferences.kit = self.kit.kit)?;
        self.playing.run(session, settings, live, self.format)
    }

    fn is_drums(&self) -> bool {
        self.engine == Some(Engine::Drums) || self.kit.teaches()
    }

    fn hear_file(&self, path: &Path, session: &Session) -> Result<(), Failure> {
        let file = MonoFile::open(path)?;
        let mut engine = if self.is_drums() {
            LiveEngine::new(file.rate(), &LiveVoice::Drums(&self.kit.live_kit(session.home())?))
        } else {
            LiveEngine::new(file.rate(), &LiveVoice::Notes(self.settings()))
        };
        let mut notes = PlayedNotes::default();
        let mut text = self.format.header().to_owned();
        let mut write =
            |time, event| text.extend(notes.follow(time, event).map(|note| self.format.row(&note)));
        let warnings = file.read(|block| engine.push(block, &mut write))?;
        engine.finish(&mut write);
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
