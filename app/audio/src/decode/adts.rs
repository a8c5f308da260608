//! Finds where one raw AAC stream ends and the next begins.
//!
//! Symphonia takes every frame to be of the first one's rate, which would put a joined file's later notes out of tune.

use std::io::{Seek, SeekFrom};

use rusty_aac::AdtsHeader;
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes};
use symphonia::default::formats::AdtsReader;

/// Without the optional checksum.
const HEADER_BYTES: usize = 7;

/// A reader at the same frame as `format`, and the number of frames before another kind, if one follows.
pub(super) fn first_stream(
    format: Box<dyn FormatReader>,
) -> Result<(Box<dyn FormatReader>, Option<u64>), Error> {
    let mut bytes = format.into_inner();
    let mut frame_count = None;
    if bytes.is_seekable() {
        let start = bytes.pos();
        frame_count = count_frames_alike(&mut bytes);
        bytes.seek(SeekFrom::Start(start))?;
    }
    Ok((Box::new(AdtsReader::try_new(bytes, Default::default())?), frame_count))
}

/// `None` if they reach the end of the file.
fn count_frames_alike(bytes: &mut MediaSourceStream<'_>) -> Option<u64> {
    let kind = |header: &AdtsHeader| (header.sample_rate, header.channels);
    let mut first = None;
    let mut count = 0;
    loop {
        let mut start = [0; HEADER_BYTES];
        bytes.read_buf_exact(&mut start).ok()?;
        match rusty_aac::parse_adts(&start) {
            Ok(header) if *first.get_or_insert(kind(&header)) == kind(&header) => {
                bytes.ignore_bytes(header.frame_length.saturating_sub(HEADER_BYTES) as u64).ok()?;
                count += 1;
            }
            _ => return Some(count).filter(|&count| count > 0),
        }
    }
}
