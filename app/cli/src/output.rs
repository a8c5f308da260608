//! The forms in which `transcribe` writes notes.

use std::{fmt::Write, path::Path};

use clap::ValueEnum;
use humroll_operations::{LaneNotes, NoteReport};
use humroll_sketch::{DrumLane, Lane};
use serde::Serialize;

const CSV_HEADER: &str = "onset_s,offset_s,midi,sung_midi,velocity,confidence";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// Columns for reading, with notes named as FL Studio names them
    Table,
    /// onset_s,offset_s,midi,sung_midi,velocity,confidence; and with slides, slide
    Csv,
    /// One line for each file, with the engine, key and tempo
    Json,
    /// A standard MIDI file
    Mid,
}

/// What was found in one file.
#[derive(Serialize)]
pub(crate) struct Transcript {
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) read: LaneNotes,
    pub(crate) warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) lane: Lane,
}

impl Format {
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_ascii_lowercase();
        let named =
            |format: &Self| extension == format.extension() || (extension == "midi" && *format == Self::Mid);
        Self::value_variants().iter().copied().find(named)
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Table => "txt",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Mid => "mid",
        }
    }

    pub(crate) fn render(self, transcript: &Transcript) -> Vec<u8> {
        let notes = &transcript.read.notes;
        match self {
            Self::Table => match &transcript.lane.drums {
                Some(drums) => rows("  onset_s  offset_s  midi  velocity  confidence  drum", notes, |hit| {
                    hit_row(hit, drums)
                }),
                None => {
                    rows("  onset_s  offset_s  note  midi  sung_midi  velocity  confidence", notes, table_row)
                }
            },
            Self::Csv if transcript.lane.settings.slides == Some(true) || transcript.lane.has_slides() => {
                let row = |note: &NoteReport| format!("{},{}", csv_row(note), u8::from(note.slide));
                rows(&format!("{CSV_HEADER},slide"), notes, row)
            }
            Self::Csv => rows(CSV_HEADER, notes, csv_row),
            Self::Json => format!("{}\n", serde_json::json!(transcript)).into_bytes(),
            Self::Mid => transcript.lane.to_midi(),
        }
    }
}

fn rows(header: &str, notes: &[NoteReport], row: impl Fn(&NoteReport) -> String) -> Vec<u8> {
    let mut text = format!("{header}\n");
    for note in notes {
        writeln!(text, "{}", row(note)).expect("a string takes any text");
    }
    text.into_bytes()
}

fn table_row(
    &NoteReport { onset_s, offset_s, midi, sung_midi, velocity, confidence, doubtful, slide, .. }: &NoteReport,
) -> String {
    let onset = onset_s.0;
    let offset = offset_s.0;
    let number = midi.get();
    let measures = format!("{sung_midi:10.2} {velocity:9.2} {confidence:11.2}");
    let remark = match () {
        () if slide => "  slide",
        () if doubtful => "  doubtful",
        () => "",
    };
    format!("{onset:9.3} {offset:9.3}  {midi:<4} {number:5} {measures}{remark}")
}

fn hit_row(
    &NoteReport { onset_s, offset_s, midi, velocity, confidence, doubtful, .. }: &NoteReport,
    drums: &DrumLane,
) -> String {
    let onset = onset_s.0;
    let offset = offset_s.0;
    let number = midi.get();
    let drum = drums.row(midi).map_or("", |row| &row.name);
    let remark = if doubtful { "  doubtful" } else { "" };
    format!("{onset:9.3} {offset:9.3} {number:5} {velocity:9.2} {confidence:11.2}  {drum}{remark}")
}

fn csv_row(
    &NoteReport { onset_s, offset_s, midi, sung_midi, velocity, confidence, .. }: &NoteReport,
) -> String {
    let onset = onset_s.0;
    let offset = offset_s.0;
    let number = midi.get();
    format!("{onset:.4},{offset:.4},{number},{sung_midi:.3},{velocity:.3},{confidence:.3}")
}
