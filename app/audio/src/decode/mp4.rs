//! Finds what each track of an MP4, MOV or 3GP file holds, and where it starts.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use humroll_dsp::Seconds;

/// Tracks are described within the first few boxes of each level. A fragmented file has thousands more.
const MOST_BOXES: usize = 64;
const HEAD_BYTES: u64 = 8;
/// With the flags that follow it.
const VERSION_BYTES: u64 = 4;
/// From the start of an `elst` box's content.
const FIRST_EDIT_AT: u64 = 8;
/// From the start of a `hdlr` box's content.
const HANDLER_TYPE_AT: u64 = 8;
/// From the start of a `stsd` box's content.
const ENTRY_COUNT_AT: u64 = 4;
const FIRST_ENTRY_AT: u64 = 8;
const FIRST_CODEC_AT: u64 = 12;
/// From the start of a sound's sample entry, after its head.
const SOUND_VERSION_AT: u64 = 8;
/// Where its boxes start, in versions 0 and 1.
const SOUND_BOXES_AT: [u64; 2] = [28, 44];

/// QuickTime's samples of 24 bits and more. They are big-endian unless an `enda` box says otherwise.
const WIDE_PCM: [&FourCc; 4] = [b"in24", b"in32", b"fl32", b"fl64"];

/// Four characters that name a box or a codec.
pub(super) type FourCc = [u8; 4];

/// A track's `stsd` box.
pub(super) struct SampleDescription {
    pub(super) is_sound: bool,
    pub(super) codec: FourCc,
    /// Whether it is [`WIDE_PCM`] in that order of bytes, which Symphonia does not notice.
    pub(super) is_big_endian: bool,
    content_at: u64,
}

impl SampleDescription {
    /// Places in the file, and the bytes there that would make it describe one codec that nobody knows.
    pub(super) fn blanked(&self) -> [(u64, Vec<u8>); 2] {
        [
            (self.content_at + ENTRY_COUNT_AT, 1_u32.to_be_bytes().to_vec()),
            (self.content_at + FIRST_CODEC_AT, b"none".to_vec()),
        ]
    }
}

/// One for each track. A file of another format has none.
pub(super) fn sample_descriptions(file: &mut File, length: u64) -> Vec<SampleDescription> {
    let tracks = tracks(file, length);
    let describe = |track: Range<u64>| {
        let media = descend(file, track, &[b"mdia"])?;
        let handler = descend(file, media.clone(), &[b"hdlr"])?;
        let content = descend(file, media, &[b"minf", b"stbl", b"stsd"])?;
        let content_at = content.start;
        let codec = bytes_at(file, content_at + FIRST_CODEC_AT)?;
        let entries = content_at + FIRST_ENTRY_AT..content.end;
        Some(SampleDescription {
            is_sound: &bytes_at(file, handler.start + HANDLER_TYPE_AT)? == b"soun",
            codec,
            is_big_endian: WIDE_PCM.contains(&&codec)
                && little_endian_flag(file, entries, &codec).unwrap_or(0) == 0,
            content_at,
        })
    };
    tracks.into_iter().filter_map(describe).collect()
}

/// The content of the `enda` box of that `codec`'s entry.
fn little_endian_flag(file: &mut File, entries: Range<u64>, codec: &FourCc) -> Option<u16> {
    let entry = descend(file, entries, &[codec])?;
    let version = bytes_at(file, entry.start + SOUND_VERSION_AT).map(u16::from_be_bytes)?;
    let boxes = entry.start + SOUND_BOXES_AT.get(usize::from(version))?..entry.end;
    let flag = descend(file, boxes, &[b"wave", b"enda"])?;
    bytes_at(file, flag.start).map(u16::from_be_bytes)
}

/// Where a track's edit list has it start, if that is after its first sample.
pub(super) fn first_edit(file: &mut File, length: u64, track_id: u32) -> Option<Seconds> {
    let mut tracks = tracks(file, length).into_iter();
    let track = tracks.find(|track| field_after_dates(file, track.clone(), &[b"tkhd"]) == Some(track_id))?;
    let per_second = field_after_dates(file, track.clone(), &[b"mdia", b"mdhd"])?;
    let list = descend(file, track, &[b"edts", b"elst"])?;
    let width = number_width(file, list.start)?;
    // An edit is a duration, a start and a rate. A start of -1 is a pause, which only the first is likely to be.
    let edit_bytes = 2 * width + 4;
    let edits = (list.start + FIRST_EDIT_AT..list.end).step_by(edit_bytes as usize).take(2);
    let start_of = |edit: u64| match width {
        4 => bytes_at(file, edit + width).map(i32::from_be_bytes).map(i64::from),
        _ => bytes_at(file, edit + width).map(i64::from_be_bytes),
    };
    let start = edits.map_while(start_of).find(|&start| start != -1)?;
    (start > 0 && per_second > 0).then(|| Seconds(start as f64 / f64::from(per_second)))
}

fn tracks(file: &mut File, length: u64) -> Vec<Range<u64>> {
    descend(file, 0..length, &[b"moov"]).map(|movie| boxes_named(file, movie, b"trak")).unwrap_or_default()
}

/// The bytes of a date or a duration, by the version with which a box's content starts.
fn number_width(file: &mut File, content_at: u64) -> Option<u64> {
    bytes_at(file, content_at).map(|[version]| if version == 0 { 4 } else { 8 })
}

/// The track's id in a `tkhd` box, and its time scale in a `mdhd` box.
fn field_after_dates(file: &mut File, track: Range<u64>, path: &[&FourCc]) -> Option<u32> {
    let content_at = descend(file, track, path)?.start;
    let dates_bytes = 2 * number_width(file, content_at)?;
    bytes_at(file, content_at + VERSION_BYTES + dates_bytes).map(u32::from_be_bytes)
}

/// The content of the box that `path` leads to.
fn descend(file: &mut File, within: Range<u64>, path: &[&FourCc]) -> Option<Range<u64>> {
    path.iter().try_fold(within, |within, name| boxes_named(file, within, name).into_iter().next())
}

fn boxes_named(file: &mut File, mut within: Range<u64>, wanted: &FourCc) -> Vec<Range<u64>> {
    let next_box = || {
        let start = within.start;
        let name: FourCc = bytes_at(file, start + 4).filter(|_| !within.is_empty())?;
        let (head, length) = match u32::from_be_bytes(bytes_at(file, start)?) {
            0 => (HEAD_BYTES, within.end - start),
            1 => (2 * HEAD_BYTES, u64::from_be_bytes(bytes_at(file, start + HEAD_BYTES)?)),
            length => (HEAD_BYTES, length.into()),
        };
        within.start = start.checked_add(length).filter(|&end| length >= head && end <= within.end)?;
        Some((name, start + head..within.start))
    };
    let boxes = std::iter::from_fn(next_box).take(MOST_BOXES);
    boxes.filter(|(name, _)| name == wanted).map(|(_, content)| content).collect()
}

fn bytes_at<const COUNT: usize>(file: &mut File, place: u64) -> Option<[u8; COUNT]> {
    let mut bytes = [0; COUNT];
    file.seek(SeekFrom::Start(place)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
}
