//! A lane: an output of the graph, as evaluated.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use humroll_dsp::{FRAME_PERIOD, Pitch, Seconds};
use humroll_score::{
    Auto, Beats, Bpm, Instrument, Key, MidiFile, Note, Pickup, PitchCurve, Share, Sound, TempoSource,
};
use serde_json::Value;

use crate::{
    DrumLane, Engine, LaneNote, LaneTake, NoteId, Phrase, Script, Settings, Song, Trouble,
    phrase::{MOST_EMPTY_BARS, SLIGHTLY_EARLY},
    text::digest,
};

/// The spacing of the points of a note's pitch curve.
const BEND_STEP: Seconds = Seconds(0.02);

/// The notes of one part, with the settings that made them and their destination in FL Studio.
#[derive(Clone)]
pub struct Lane {
    /// Its name in the document.
    pub id: String,
    /// Its name for people.
    pub name: String,
    /// The settings in force.
    pub settings: Settings,
    /// What it shares with the other lanes.
    pub song: Song,
    /// What its last step gives, counted from the take's first full bar. [`Lane::shown`] has the notes' places.
    pub phrase: Arc<Phrase>,
    /// Its rows, if it is a drum lane.
    pub drums: Option<DrumLane>,
    /// The audio file of the take in use.
    pub recording: Option<PathBuf>,
    /// Whether its notes come from a take, and not from a program or a script.
    pub has_take: bool,
    /// How many takes it has.
    pub take_count: usize,
    /// Which of them is the main take, from 0. That is used wherever no other is.
    pub take_index: usize,
    /// All of them, oldest first.
    pub takes: Vec<LaneTake>,
    /// Its scripted steps, in the order in which they run.
    pub steps: Vec<LaneStep>,
    /// The take, the model and the scripts that it has to do without.
    pub troubles: Vec<Trouble>,
}

/// A node of a lane that runs a script.
#[derive(Clone, Debug)]
pub struct LaneStep {
    /// The node's name.
    pub node: String,
    /// What it runs.
    pub script: Script,
    /// The value of each of its params, by name.
    pub values: Value,
    /// Whether its input passes through.
    pub bypass: bool,
    /// Without one, it can be neither bypassed nor removed.
    pub has_input: bool,
    /// Whether it follows another such step, with which it can change places.
    pub can_move_up: bool,
    /// Why it has left its input as it was.
    pub fault: Option<String>,
}

impl Lane {
    /// A note that is less early than this was meant for the downbeat, not as a pickup.
    pub const SLIGHTLY_EARLY: Beats = SLIGHTLY_EARLY;

    /// Whether it was added without a take, so that its notes are all drawn.
    pub fn is_drawn(&self) -> bool {
        // A program's own input has no step for hand edits, which is the one that holds this setting.
        let takes_edits = self.settings.slides.is_some();
        self.phrase.engine == Phrase::INPUT_ENGINE && self.phrase.detected_count == 0 && takes_edits
    }

    /// What plays it: the kit if it is a drum lane, and never otherwise.
    pub fn sound(&self) -> Sound {
        match self.drums {
            Some(_) => Sound::Drums,
            None => self.settings.sound.filter(|&sound| sound != Sound::Drums).unwrap_or_default(),
        }
    }

    /// The preset for what is in it: drums, chords or a melody.
    pub fn heard_preset(&self) -> Sound {
        match self.drums {
            Some(_) => Sound::Drums,
            None if self.phrase.engine == "basic-pitch" || self.phrase.why_no_chords.is_some() => {
                Sound::Chords
            }
            None => Sound::Lead,
        }
    }

    /// Whether it is still called by its number, as in "Lane 2".
    pub fn is_unnamed(&self) -> bool {
        self.name.strip_prefix("Lane ").is_some_and(|number| number.parse::<u32>().is_ok())
    }

    /// Its sound, at its volume.
    pub fn instrument(&self) -> Instrument {
        Instrument { sound: self.sound(), volume: self.settings.volume.unwrap_or(Share::ALL) }
    }

    /// The settings that make it this kind of part. They turn a drum lane into one of notes, and the reverse.
    pub fn preset(&self, sound: Sound) -> Settings {
        let mut preset = Settings::preset(sound);
        if self.settings.engine.is_none() {
            return if sound == Sound::Drums {
                Settings { sound: Some(sound), ..Settings::default() }
            } else {
                preset.for_midi()
            };
        }
        // A program may have left out the step that makes slides.
        preset.slides = self.settings.slides.and(preset.slides);
        if self.drums.is_some() && sound != Sound::Drums {
            preset.engine = Some(Engine::of_preset(sound));
        }
        preset
    }

    /// The hits of a drum lane that were in another row in `earlier`.
    pub fn hits_moved_since(&self, earlier: &Self) -> Vec<NoteId> {
        if self.drums.is_none() || earlier.drums.is_none() {
            return Vec::new();
        }
        let rows: HashMap<_, _> = earlier.shown().notes.iter().map(|it| (it.id, it.note.midi)).collect();
        let has_moved = |it: &&LaneNote| rows.get(&it.id).is_some_and(|&row| row != it.note.midi);
        self.shown().notes.iter().filter(has_moved).map(|it| it.id).collect()
    }

    /// The key of the notes as they stand, after transposition.
    pub fn key(&self) -> Option<Key> {
        self.phrase.key()
    }

    /// Where its tempo comes from.
    pub fn tempo_source(&self) -> TempoSource {
        let Settings { bpm, tempo_map, project_bpm, .. } = &self.settings;
        let placement = &self.phrase.placement;
        match self.phrase.tempo_source {
            Some(source) => source,
            None if *bpm != Some(Auto::Inferred) || tempo_map.is_some() => TempoSource::Given,
            None if placement.is_steady() && *project_bpm == Some(placement.bpm()) => TempoSource::Project,
            None => TempoSource::Notes,
        }
    }

    /// From 0 to 1, how well its recording bears its tempo out, up to half or double.
    pub fn tempo_confidence(&self) -> Option<f64> {
        self.phrase.tempo_confidence.filter(|_| self.recording.is_some())
    }

    /// From 0 to 1, how well its recording bears its key out.
    pub fn key_confidence(&self) -> Option<f64> {
        self.phrase.key_confidence.filter(|_| self.recording.is_some())
    }

    /// Its notes as they are drawn, played and delivered: with room made for a pickup.
    pub fn shown(&self) -> &Phrase {
        self.phrase.laid_out()
    }

    /// Its notes that are not muted, where they are shown. None starts before 0.
    pub fn unmuted(&self) -> impl Iterator<Item = &LaneNote> {
        self.shown().notes.iter().filter(|note| !note.muted)
    }

    /// Whether any of those is a slide note.
    pub fn has_slides(&self) -> bool {
        self.unmuted().any(|it| it.note.slide)
    }

    /// The notes that Send and Export deliver: the unmuted ones, exactly as they are shown. They have their pitch
    /// curves if the lane's settings ask for bends.
    pub fn output_notes(&self) -> Vec<Note> {
        // Their slides are their bends.
        let slid: HashSet<NoteId> = self.phrase.slid.iter().map(|slid| slid.held).collect();
        let with_curve = |it: &LaneNote| {
            let curve = if it.note.slide || slid.contains(&it.id) { None } else { self.curve_of(it) };
            Note { curve: curve.map(Arc::new), ..it.note.clone() }
        };
        self.unmuted().map(with_curve).collect()
    }

    /// What has become of the notes before the take's first full bar, if it has any.
    pub fn pickup(&self) -> Option<Pickup> {
        (self.phrase.pickup_count() > 0 || self.phrase.pickup_bars() > 0).then_some(self.phrase.pickup)
    }

    /// Where `note` would be shown if it were added, unless it needs another bar before the others.
    pub fn room_for(&self, note: Note) -> Note {
        self.phrase.room_for(note)
    }

    /// The whole bars that hold its notes: from bar 1, unless they start far into a song.
    pub fn bars(&self) -> Range<Beats> {
        let bar = self.phrase.meter.bar();
        let notes = &self.shown().notes;
        let first = notes.first().map_or(Beats(0.0), |first| first.note.start) + Self::SLIGHTLY_EARLY;
        let start = Some((first.0 / bar.0).floor()).filter(|&bars| bars >= MOST_EMPTY_BARS).unwrap_or(0.0);
        let last = notes.iter().map(|note| note.note.end()).fold(first, Beats::max) - Self::SLIGHTLY_EARLY;
        bar * start..bar * (last.0 / bar.0).ceil().max(start + 1.0)
    }

    fn curve_of(&self, note: &LaneNote) -> Option<PitchCurve> {
        // A note that was changed by hand is meant as it stands.
        if self.settings.bends != Some(true) || note.edited || self.phrase.is_drums {
            return None;
        }
        let origin = note.note.sung()?;
        let phrase = self.phrase.take_of(note.id);
        let frames = phrase.pitch_track.as_ref()?.frames();
        let measured = |time: Seconds| match &phrase.chords {
            Some(chords) => chords.pitch_near(origin.pitch, time),
            None => frames.get((time.0 / FRAME_PERIOD.0).round() as usize)?.pitch,
        };
        // Where the key has moved the note, its bend moves with it.
        let key = Pitch::from(note.note.midi).0;
        let sung = phrase.pitch_in_lane(origin.pitch).0;
        let centre = if (sung - key).abs() <= 0.5 { key } else { sung };
        let steps = ((origin.offset - origin.onset).0 / BEND_STEP.0).ceil() as u32;
        let held = (0..steps).scan(origin.pitch, |last, step| {
            *last = measured(origin.onset + BEND_STEP * f64::from(step)).unwrap_or(*last);
            Some(phrase.pitch_in_lane(*last).0 - centre)
        });
        PitchCurve::new(held)
    }

    /// The output notes as a MIDI file, at the song's tempo, and drums on channel 10.
    pub fn to_midi(&self) -> Vec<u8> {
        let Song { bpm, meter, .. } = self.song;
        MidiFile { bpm, meter, notes: self.output_notes(), is_drums: self.drums.is_some() }
            .to_bytes_with_tempo_changes(&self.name, &self.tempo_changes())
    }

    /// Those that its MIDI file states, while the song starts at that file's tempo. A singer's tempo is evened out, so a
    /// recording has none.
    pub fn tempo_changes(&self) -> Vec<(Beats, Bpm)> {
        if self.phrase.engine == Phrase::MIDI_ENGINE && self.phrase.placement.bpm() == self.song.bpm {
            self.phrase.placement.tempo_changes()
        } else {
            Vec::new()
        }
    }

    /// Sixteen hex digits that differ whenever its unmuted notes do.
    pub fn digest(&self) -> String {
        let numbers = |&Note { start, length, midi, velocity, slide, porta, color, .. }| {
            let flags = [u8::from(slide), u8::from(porta), color].map(f64::from);
            let unusual = flags.into_iter().filter(move |_| flags != [0.0; 3]);
            [start.0, length.0, midi.get().into(), velocity.into()].into_iter().chain(unusual)
        };
        digest(&Vec::from_iter(
            self.unmuted().flat_map(|note| numbers(&note.note)).flat_map(f64::to_le_bytes),
        ))
    }

    /// The other keys that the notes may well be in, after transposition.
    pub fn runner_up_keys(&self) -> impl Iterator<Item = Key> {
        self.phrase.tuning.runner_up_keys().map(|key| key.transposed(self.phrase.transposition))
    }
}
