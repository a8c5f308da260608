//! Looking at an output, and at where its notes came from.

use std::ops::Range;

use base64::{Engine, prelude::BASE64_STANDARD};
use humroll_audio::Sequence;
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::{Beats, Bpm, Key, Meter, Placement, slides};
use humroll_session::{Job, Session};
use humroll_sketch::{DrumLane, Lane, NoteId, WireNote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;

use super::{conflict, picture::Picture};
use crate::{
    excerpt::Notated,
    operation::{Operation, reads},
    topic::Topic,
};

/// In base64 this still fits in a line of 16 MiB.
const LONGEST_SOUND: Seconds = Seconds(120.0);

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([
        reads(
            "read",
            read,
            "Gives an output of the sketch as a picture of its piano roll, or as notes, notation, MIDI or sound. It \
             needs no display.",
        ),
        reads(
            "trace",
            trace,
            "Follows a note of an output back through each node, to its place in the audio. Give `note` or \
             `index`.",
        ),
    ])
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct OutputReport {
    /// Its id.
    output: String,
    /// Its name for people.
    name: String,
    /// Muted notes are left out, here and in `notes`.
    note_count: usize,
    /// It differs whenever the notes do.
    digest: String,
    bpm: Bpm,
    meter: Meter,
    key: Option<Key>,
    /// Its rows, if it is a drum lane.
    #[serde(skip_serializing_if = "Option::is_none")]
    drums: Option<DrumLane>,
    /// In order of their starts, where they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<Vec<WireNote>>,
}

impl OutputReport {
    pub(super) fn of(lane: &Lane, with_notes: bool) -> Self {
        Self {
            output: lane.id.clone(),
            name: lane.name.clone(),
            note_count: lane.unmuted().count(),
            digest: lane.digest(),
            bpm: lane.phrase.placement.bpm(),
            meter: lane.phrase.meter,
            key: lane.key(),
            drums: lane.drums.clone(),
            notes: with_notes.then(|| lane.unmuted().map(Into::into).collect()),
        }
    }
}

#[serde_inline_default]
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Read {
    /// Its id or name. Without one, the newest.
    output: Option<String>,
    #[serde(default)]
    format: Format,
    /// The beat at which a picture, a sound or the notes start. Without this, the first bar that has notes.
    #[schemars(range(min = -100_000, max = 100_000))]
    from: Option<Beats>,
    /// The beat at which it ends.
    #[schemars(range(min = -100_000, max = 100_000))]
    to: Option<Beats>,
    /// A picture's, in pixels.
    #[serde_inline_default(960)]
    #[schemars(range(min = 64, max = 4096))]
    width: usize,
    /// A picture's, in pixels.
    #[serde_inline_default(400)]
    #[schemars(range(min = 64, max = 4096))]
    height: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    /// Bars across and MIDI numbers up. Notes that steps have made are teal, and the pitch as sung is white.
    #[default]
    Png,
    /// As `notes`, which `write` takes as they are.
    Notes,
    /// As `notation`, which is far shorter and which `write` takes too, with each bar's chord.
    Notation,
    /// As Export writes it.
    Midi,
    /// Played by the built-in synthesiser, for at most two minutes.
    Wav,
    /// A PNG of the whole window, as it is on screen.
    Screen,
}

#[derive(Serialize, JsonSchema)]
struct Reading {
    format: Format,
    #[serde(flatten)]
    output: Option<OutputReport>,
    #[serde(flatten)]
    notated: Option<Notated>,
    /// The type of `data`.
    #[serde(skip_serializing_if = "Option::is_none")]
    mime: Option<&'static str>,
    /// The file, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<usize>,
}

impl Read {
    fn span(&self, lane: &Lane) -> Result<Range<Beats>> {
        let bars = lane.bars();
        let span = self.from.unwrap_or(bars.start)..self.to.unwrap_or(bars.end);
        if span.is_empty() {
            Err(conflict("to", "The span is empty. Give a `to` that is after `from`."))
        } else {
            Ok(span)
        }
    }

    fn sound(&self, lane: &Lane) -> Result<Vec<u8>> {
        let bpm = lane.song.bpm;
        // A lane that is turned down can still be listened to, as a muted one can.
        let instrument = lane.sound().into();
        let written = Vec::from_iter(lane.unmuted().map(|it| it.note.clone()));
        let notes = slides::rendered(&written).into_iter().map(|note| (note, instrument)).collect();
        let sequence = Sequence::new(Placement::new(bpm, Seconds(0.0)), self.span(lane)?, notes);
        if sequence.duration() > LONGEST_SOUND {
            let beats = bpm.beats(LONGEST_SOUND).0.floor();
            let message =
                format!("A sound lasts at most two minutes. Give `from` and `to`, within {beats} beats.");
            return Err(Error::new(ErrorCode::TooLong, message).with("field", "to"));
        }
        Ok(sequence.to_wav())
    }
}

fn read(arguments: Read, session: &Session, _: &Job) -> Result<Reading> {
    let mut reading = Reading {
        format: arguments.format,
        output: None,
        notated: None,
        mime: None,
        data: None,
        width: None,
        height: None,
    };
    let mut as_png = |picture: Picture| {
        reading.width = Some(picture.width);
        reading.height = Some(picture.height);
        Some(("image/png", picture.to_png()))
    };
    let file = if arguments.format == Format::Screen {
        as_png(Picture::of_screenshot(&session.screen()?))
    } else {
        let lane = session.current_version().lane(arguments.output.as_deref())?;
        let span = arguments.from.unwrap_or(Beats(f64::MIN))..arguments.to.unwrap_or(Beats(f64::MAX));
        let spanned = || lane.unmuted().filter(|it| span.contains(&it.note.start));
        let notes = (arguments.format == Format::Notes).then(|| spanned().map(Into::into).collect());
        reading.notated = (arguments.format == Format::Notation).then(|| {
            Notated::of(spanned().map(|it| it.note.clone()).collect(), lane.phrase.meter, lane.key())
        });
        reading.output = Some(OutputReport { notes, ..OutputReport::of(&lane, false) });
        if arguments.format == Format::Midi && arguments.from.or(arguments.to).is_some() {
            return Err(conflict("format", "A MIDI file holds the whole lane. Leave out `from` and `to`."));
        }
        match arguments.format {
            Format::Png => {
                as_png(Picture::of_lane(&lane, &arguments.span(&lane)?, [arguments.width, arguments.height]))
            }
            Format::Midi => Some(("audio/midi", lane.to_midi())),
            Format::Wav => Some(("audio/wav", arguments.sound(&lane)?)),
            Format::Notes | Format::Notation | Format::Screen => None,
        }
    };
    (reading.mime, reading.data) = file.map(|(mime, bytes)| (mime, BASE64_STANDARD.encode(bytes))).unzip();
    Ok(reading)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Trace {
    /// Its id or name. Without one, the newest.
    output: Option<String>,
    /// The note's id, as `read` gives it.
    note: Option<NoteId>,
    /// Its place among the notes that `read` gives, from 0.
    index: Option<usize>,
}

fn trace(arguments: Trace, session: &Session, _: &Job) -> Result<humroll_sketch::Trace> {
    let running = session.current_version();
    let output = arguments.output.as_deref();
    let id = match (arguments.note, arguments.index) {
        (Some(id), None) => id,
        (None, Some(index)) => {
            let lane = running.lane(output)?;
            let message = || format!("The output has {} notes, which count from 0.", lane.unmuted().count());
            lane.unmuted().nth(index).ok_or_else(|| Error::new(ErrorCode::UnknownNote, message()))?.id
        }
        _ => {
            let error = conflict("note", "Give either a `note` by its id, or its `index`.");
            return Err(error.with("expected", "integer").with("fields", ["output", "note", "index"]));
        }
    };
    Ok(running.trace(output, id)?)
}
