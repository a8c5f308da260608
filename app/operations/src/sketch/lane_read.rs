//! Reading a lane's notes, with their key and chords.

use humroll_error::Result;
use humroll_notation::{Bars, NoteRange, Pitches, RollNote};
use humroll_score::{Beats, MAX_NOTES};
use humroll_session::{Job, Session};
use humroll_sketch::Lane;

use crate::{
    declare::{arguments, results},
    excerpt::{Excerpt, NoteFormat, PAGE_BYTES, Readable, Request, USUAL_PPQ},
    operation::{Operation, reads},
    report::{LaneReport, NoteReport},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([reads(
        "lane_read",
        read,
        "Reads a lane of the sketch: what the producer hummed, with their corrections, its key and each bar's \
         chord. Give format \"notation\", unless you need the notes' ids or seconds.",
    )])
}

arguments! {
    struct Read {
        /// A lane's id or name. Without one, the newest.
        lane: Option<String>,
        #[serde(default)]
        format: NoteFormat,
        bars: Option<Bars>,
        pitches: Option<Pitches>,
        /// A result's next_offset, for the next page.
        #[serde(default)]
        offset: usize,
        /// Notes on a page. Left out, what fits in 40 KB.
        #[schemars(range(min = 1, max = MAX_NOTES))]
        limit: Option<usize>,
    }
}

results! {
    struct Page {
        #[serde(flatten)]
        lane: LaneReport,
        #[serde(flatten)]
        excerpt: Excerpt,
        /// In order, unless they are given as notation.
        #[serde(skip_serializing_if = "Option::is_none")]
        notes: Option<Vec<NoteReport>>,
    }
}

fn read(
    Read { lane, format, bars, pitches, offset, limit }: Read,
    session: &Session,
    _: &Job,
) -> Result<Page> {
    let lane = session.current_version().lane(lane.as_deref())?;
    let report = LaneReport::of(&lane);
    let room = PAGE_BYTES.saturating_sub(serde_json::to_vec(&report).map_or(0, |json| json.len()));
    let request = Request { range: NoteRange { bars, pitches }, format, offset, limit, room };
    let (excerpt, notes) = readable(&lane, format).page(&request)?;
    Ok(Page { lane: report, excerpt, notes })
}

fn readable(lane: &Lane, format: NoteFormat) -> Readable<NoteReport> {
    let both = lane.shown().notes.iter().zip(NoteReport::all_of(lane)).map(|(it, report)| {
        let mut note = RollNote::from(it.note.clone());
        note.details.muted = it.muted;
        (note, report)
    });
    // Notation starts at bar 1. Only a muted pickup can lie before that.
    let can_be_given = |(it, _): &(RollNote, _)| {
        format == NoteFormat::Json || !it.details.muted || it.note.start >= Beats(0.0)
    };
    Readable {
        notes: both.filter(can_be_given).collect(),
        meter: lane.phrase.meter,
        ppq: USUAL_PPQ,
        key: lane.key(),
    }
}
