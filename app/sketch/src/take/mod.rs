//! A take: one recording or imported file, which never changes.

mod echo;
mod pitch_track;
mod takes;
mod taught;

use std::{
    fs::{self, File},
    io::Read,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub(crate) use echo::{keep_original, original_of};
use humroll_audio::{Downmix, FileAnalysis, FileHits, Progress, analyse_file, detect_hits, stream_file};
use humroll_dsp::{Analysis, Hit, Pitch, SungNote, TuningEstimator, is_beatbox, may_be_beatbox};
use humroll_models::{Activations, BasicPitch, Models, Network};
use humroll_score::{Key, MidiPart, MidiSong};
pub(crate) use pitch_track::LATEST_NOTE_END;
pub use pitch_track::PitchTrack;
use serde::{Deserialize, Serialize};
use takes::FileStamp;
pub(crate) use takes::{Takes, sha256_of};
pub use taught::TaughtAudio;

use crate::{
    Engine, Settings,
    bytes::Bytes,
    error::{Result, SketchError},
};

/// A longer ending is part of a file's name, not its format.
const LONGEST_EXTENSION: usize = 5;

/// What every hit counts as having been sung at. A hit's id, the edits that claim it and the saved beat all follow
/// from what was sung, and none of them may change with its row.
const PITCH_OF_HITS: Pitch = Pitch(36.0);

/// A file, and what was found in it.
#[derive(Clone)]
pub struct Take {
    pub(crate) path: PathBuf,
    /// Of the file that was heard, once that is in a sketch's folder.
    pub(crate) sha256: Option<String>,
    pub(crate) content: TakeContent,
    warnings: Vec<String>,
    /// It stands in for a key that the file states.
    pub(crate) known_key: Option<Key>,
}

#[derive(Clone)]
pub(crate) enum TakeContent {
    Audio(PitchTrack, Arc<EngineCache>),
    Midi(Arc<Midi>),
    /// The file cannot be read, and the sketch has nothing saved of it.
    Unreadable,
}

/// Each engine runs at most once on a take, when it is first wanted. With saved results, that may be never.
#[derive(Default)]
pub(crate) struct EngineCache {
    analysis: OnceLock<Analysis>,
    voice: OnceLock<Vec<SungNote>>,
    chords: OnceLock<Activations>,
    hits: OnceLock<Vec<Hit>>,
}

/// A MIDI file, which is small enough to be saved whole among the results.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Bytes", try_from = "Bytes")]
pub(crate) struct Midi {
    pub(crate) song: MidiSong,
    bytes: Bytes,
}

impl TryFrom<Bytes> for Midi {
    type Error = humroll_score::MidiError;

    fn try_from(bytes: Bytes) -> Result<Self, Self::Error> {
        Ok(Self { song: MidiSong::parse(&bytes.0)?, bytes })
    }
}

impl From<Midi> for Bytes {
    fn from(midi: Midi) -> Self {
        midi.bytes
    }
}

/// What a sketch saves of a take, beside its notes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedTake {
    sha256: Option<String>,
    /// Of the file when it had that digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stamp: Option<FileStamp>,
    content: SavedContent,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SavedContent {
    Audio(PitchTrack),
    Midi(Midi),
}

impl Take {
    /// Reads an audio or MIDI file, telling them apart by content.
    pub fn read(path: &Path, progress: Progress<'_>) -> Result<Self, SketchError> {
        if !is_midi(path) {
            let analysed = analyse_file(path, progress)?;
            let hits = hits_if_beatbox_is_likely(path, &analysed.analysis, progress)?;
            return Ok(Self::of_audio(path, analysed, hits));
        }
        let bytes = Bytes(fs::read(path).map_err(SketchError::reading(path))?);
        let midi =
            Midi::try_from(bytes).map_err(|cause| SketchError::Midi { path: path.to_owned(), cause })?;
        Ok(Self::of(path, TakeContent::Midi(Arc::new(midi))))
    }

    /// The same, for a take that no engine but that for drums will hear. It is quicker, and has no pitch curve.
    pub fn read_as_drums(path: &Path, progress: Progress<'_>) -> Result<Self, SketchError> {
        if is_midi(path) {
            return Self::read(path, progress);
        }
        let FileHits { hits, frames, duration, warnings } = detect_hits(path, progress)?;
        let cache = EngineCache { hits: hits.into(), ..EngineCache::default() };
        let content = TakeContent::Audio(PitchTrack::of_drums(frames, duration), Arc::new(cache));
        Ok(Self { warnings, ..Self::of(path, content) })
    }

    /// The audio at `path`, which has been analysed already.
    pub fn recorded(path: &Path, analysed: FileAnalysis) -> Self {
        // A recording that cannot be read back still has the notes that were heard as it came.
        let hits = hits_if_beatbox_is_likely(path, &analysed.analysis, &mut |_| ControlFlow::Continue(()));
        Self::of_audio(path, analysed, hits.ok().flatten())
    }

    /// The same take, whose lane names this key unless its notes contradict it. No note is moved.
    #[must_use]
    pub fn known_to_be_in(self, key: Option<Key>) -> Self {
        Self { known_key: key, ..self }
    }

    fn of_audio(
        path: &Path,
        FileAnalysis { analysis, warnings }: FileAnalysis,
        hits: Option<Vec<Hit>>,
    ) -> Self {
        let pitch_track =
            PitchTrack::of(&analysis, hits.as_ref().is_some_and(|it| is_beatbox(&analysis, it)));
        let hits = hits.map(OnceLock::from).unwrap_or_default();
        let cache = EngineCache { analysis: analysis.into(), hits, ..EngineCache::default() };
        Self { warnings, ..Self::of(path, TakeContent::Audio(pitch_track, Arc::new(cache))) }
    }

    fn of(path: &Path, content: TakeContent) -> Self {
        Self { path: path.to_owned(), sha256: None, content, warnings: Vec::new(), known_key: None }
    }

    pub(crate) fn saved(&self) -> Option<SavedTake> {
        let content = match &self.content {
            TakeContent::Audio(pitch_track, _) => SavedContent::Audio(pitch_track.clone()),
            TakeContent::Midi(midi) => SavedContent::Midi(Midi::clone(midi)),
            TakeContent::Unreadable => return None,
        };
        let stamp = self.sha256.as_ref().and_then(|_| FileStamp::of(&self.path));
        Some(SavedTake { sha256: self.sha256.clone(), stamp, content })
    }

    /// Whether `engine` would have Basic Pitch transcribe it.
    pub fn calls_for_chords(&self, engine: Engine) -> bool {
        let TakeContent::Audio(pitch_track, _) = &self.content else { return false };
        let has_chords = pitch_track.has_chords() && !pitch_track.is_beatbox();
        engine == Engine::BasicPitch || (engine == Engine::Auto && has_chords)
    }

    /// Whether `engine` would hear it as drums.
    pub fn calls_for_drums(&self, engine: Engine) -> bool {
        let TakeContent::Audio(pitch_track, _) = &self.content else { return false };
        engine == Engine::Drums || (engine == Engine::Auto && pitch_track.is_beatbox())
    }

    /// The engine for it, if it was recorded with `settings`. A quick "du du du" is much like beatbox, so whoever has
    /// chosen a preset is believed.
    pub fn engine_for(&self, settings: &Settings) -> Option<Engine> {
        let is_guessed =
            settings.engine.unwrap_or_default() == Engine::Auto && self.calls_for_drums(Engine::Auto);
        settings.sound.filter(|_| is_guessed).map(Engine::of_preset).or(settings.engine)
    }

    /// What was performed, for what needs only the times: its hits if `engine` hears drums, or else its notes as one voice.
    pub fn performed_notes(
        &self,
        engine: Engine,
        progress: Progress<'_>,
    ) -> Result<Vec<SungNote>, SketchError> {
        match &self.content {
            TakeContent::Audio(_, cache) if !self.calls_for_drums(engine) => {
                self.monophonic_notes(cache, progress)
            }
            _ => self.hits(progress).map(sung_hits),
        }
    }

    /// Its drum hits. A MIDI file has none.
    pub(crate) fn hits(&self, progress: Progress<'_>) -> Result<&[Hit]> {
        let TakeContent::Audio(_, cache) = &self.content else { return Ok(&[]) };
        if let Some(hits) = cache.hits.get() {
            return Ok(hits);
        }
        self.check_can_be_read_again()?;
        self.check_file(progress)?;
        let found = detect_hits(&self.path, progress)?;
        Ok(cache.hits.get_or_init(|| found.hits))
    }

    fn check_can_be_read_again(&self) -> Result<()> {
        if self.path.exists() && !self.path.is_file() {
            return Err(SketchError::Piped { path: self.path.clone() });
        }
        Ok(())
    }

    /// Runs Basic Pitch's network over it, unless that has been done. Its clones share the result.
    pub fn listen_for_chords(&self, models: &Models, progress: Progress<'_>) -> Result<(), SketchError> {
        let TakeContent::Audio(pitch_track, cache) = &self.content else { return Ok(()) };
        self.activations(pitch_track, cache, models, progress).map(drop)
    }

    pub(crate) fn activations<'a>(
        &self,
        pitch_track: &PitchTrack,
        cache: &'a EngineCache,
        models: &Models,
        progress: Progress<'_>,
    ) -> Result<&'a Activations> {
        if let Some(activations) = cache.chords.get() {
            return Ok(activations);
        }
        self.check_can_be_read_again()?;
        let network = Network::load(models)?;
        self.check_file(progress)?;
        let mut basic_pitch = BasicPitch::new(&network, pitch_track.peak(), self.tuning(progress)?);
        let rate = basic_pitch.rate();
        stream_file(&self.path, rate, Downmix::Active, progress, |it| {
            basic_pitch.push(it).map_err(SketchError::from)
        })?;
        let activations = basic_pitch.finish()?;
        Ok(cache.chords.get_or_init(|| activations))
    }

    /// Semitones by which it is tuned above A440.
    fn tuning(&self, progress: Progress<'_>) -> Result<f32> {
        let mut estimator = TuningEstimator::new();
        // This is quick beside the network's pass, which is the one whose progress is shown.
        stream_file(
            &self.path,
            TuningEstimator::RATE,
            Downmix::Passive,
            &mut |share| progress(share.and(Some(0.0))),
            |it| {
                estimator.push(it);
                Ok::<_, SketchError>(())
            },
        )?;
        Ok(estimator.finish())
    }

    /// Its notes as one voice.
    pub(crate) fn monophonic_notes(
        &self,
        cache: &EngineCache,
        progress: Progress<'_>,
    ) -> Result<Vec<SungNote>> {
        let analysis = match cache.analysis.get() {
            Some(analysis) => analysis,
            None => {
                self.check_file(progress)?;
                let analysed = analyse_file(&self.path, progress)?;
                cache.analysis.get_or_init(|| analysed.analysis)
            }
        };
        Ok(cache.voice.get_or_init(|| analysis.notes()).clone())
    }

    /// Fails if its file has gone, or is another than the one that was heard.
    pub(crate) fn check_file(&self, progress: Progress<'_>) -> Result<()> {
        match &self.sha256 {
            Some(heard) if sha256_of(&self.path, progress)? != *heard => {
                Err(SketchError::TakeChanged { path: self.path.clone() })
            }
            _ => Ok(()),
        }
    }

    /// What was wrong with the file, short of making it useless.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it is a MIDI file, whose notes are in beats already.
    pub fn is_midi(&self) -> bool {
        matches!(self.content, TakeContent::Midi(_))
    }

    /// Whether `part` of a MIDI file gives a drum lane.
    pub(crate) fn plays_kit(&self, part: &MidiPart) -> bool {
        matches!(&self.content, TakeContent::Midi(midi) if midi.song.plays_kit(part))
    }

    /// Whether it names its own lanes, as a MIDI file does that has several parts or a named track.
    pub fn names_its_lanes(&self) -> bool {
        self.midi_parts().ok().flatten().is_some_and(|parts| parts[0].name.is_some())
    }

    /// What each of its lanes plays, if it is a MIDI file. There is one even if it has no notes.
    pub(crate) fn midi_parts(&self) -> Result<Option<Vec<MidiPart>>> {
        let TakeContent::Midi(midi) = &self.content else { return Ok(None) };
        let parts =
            midi.song.parts().map_err(|cause| SketchError::Midi { path: self.path.clone(), cause })?;
        Ok(Some(if parts.is_empty() { vec![MidiPart::default()] } else { parts }))
    }
}

/// Most singing is ruled out without a second pass over the file, which a pipe does not allow.
fn hits_if_beatbox_is_likely(
    path: &Path,
    analysis: &Analysis,
    progress: Progress<'_>,
) -> Result<Option<Vec<Hit>>> {
    if !may_be_beatbox(analysis) || !path.is_file() {
        return Ok(None);
    }
    // This is quick beside the pitch tracker's pass, whose progress has been shown.
    Ok(Some(detect_hits(path, &mut |share| progress(share.and(Some(1.0))))?.hits))
}

/// `hits` as notes that were sung, all at one pitch.
pub(crate) fn sung_hits(hits: &[Hit]) -> Vec<SungNote> {
    let sung = |&Hit { onset, offset, velocity, confidence, .. }: &Hit| SungNote {
        onset,
        offset,
        pitch: PITCH_OF_HITS,
        velocity,
        confidence,
    };
    hits.iter().map(sung).collect()
}

/// The ending for a copy of the file at `path`.
pub(crate) fn plain_extension(path: &Path) -> &str {
    let is_plain =
        |text: &&str| text.len() <= LONGEST_EXTENSION && text.bytes().all(|b| b.is_ascii_alphanumeric());
    path.extension().and_then(|extension| extension.to_str()).filter(is_plain).unwrap_or("bin")
}

fn is_midi(path: &Path) -> bool {
    let mut start = Vec::new();
    // A pipe can be read only once.
    path.is_file()
        && File::open(path)
            .and_then(|file| file.take(MidiSong::SIGNATURE_BYTES as u64).read_to_end(&mut start))
            .is_ok()
        && MidiSong::starts(&start)
}
