//! Shows an MP4 or CAF file without what would make Symphonia refuse its sound.
//!
//! The last chunk of a cut-off file claims only the bytes that are there. A video track names no codec, since
//! Symphonia gives up on a whole file over a picture's description, as it does over that of most H.265.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::io::MediaSource;

use super::mp4::{self, FourCc};

/// Sound comes within the first few chunks, and a fragmented MP4 needs no patching.
const MOST_CHUNKS: usize = 32;

pub(super) struct PatchedFile {
    file: File,
    length: u64,
    /// Places in the file, and the bytes that are shown there.
    patches: Vec<(u64, Vec<u8>)>,
    pub(super) is_cut_off: bool,
    /// That of an MP4's first track of sound.
    pub(super) mp4_codec: Option<FourCc>,
    pub(super) has_big_endian_pcm: bool,
}

impl PatchedFile {
    pub(super) fn new(mut file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let true_length = find_false_length(&mut file, length);
        let is_cut_off = true_length.is_some();
        let tracks = mp4::sample_descriptions(&mut file, length);
        let mp4_codec = tracks.iter().find(|track| track.is_sound).map(|track| track.codec);
        let has_big_endian_pcm = tracks.iter().any(|track| track.is_big_endian);
        let blanked = tracks.iter().filter(|track| !track.is_sound).flat_map(|track| track.blanked());
        let patches = blanked.chain(true_length).collect();
        file.rewind().map(|()| Self { file, length, patches, is_cut_off, mp4_codec, has_big_endian_pcm })
    }
}

/// Where it stands, and the true one.
fn find_false_length(file: &mut File, length: u64) -> Option<(u64, Vec<u8>)> {
    let mut head_at = |place: u64| {
        let mut head = [0; 16];
        file.seek(SeekFrom::Start(place)).and_then(|_| file.read_exact(&mut head)).ok().map(|()| head)
    };
    let start = head_at(0)?;
    let is_caf = start.starts_with(b"caff");
    let mut place = if is_caf { 8 } else { (&start[4..8] == b"ftyp").then_some(0)? };
    for _ in 0..MOST_CHUNKS {
        let head = head_at(place)?;
        // Where the head has the length, and how much of the head that leaves out.
        let (field, uncounted) = match head {
            _ if is_caf => (4..12, 12),
            [0, 0, 0, 1, ..] => (8..16, 0),
            _ => (0..4, 0),
        };
        let stated = head[field.clone()].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let held = length - place - uncounted;
        if stated > held {
            let patch = (place + field.start as u64, held.to_be_bytes()[8 - field.len()..].to_vec());
            let is_sound = head.starts_with(b"data") || &head[4..8] == b"mdat";
            // A CAF says that its length is unknown with -1.
            return (is_sound && stated != u64::MAX).then_some(patch);
        }
        place += stated + uncounted;
    }
    None
}

impl Read for PatchedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.patches.is_empty() {
            return self.file.read(buffer);
        }
        let start = self.file.stream_position()?;
        let count = self.file.read(buffer)?;
        for (place, &byte) in self.patches.iter().flat_map(|(place, bytes)| (*place..).zip(bytes)) {
            if (start..start + count as u64).contains(&place) {
                buffer[(place - start) as usize] = byte;
            }
        }
        Ok(count)
    }
}

impl Seek for PatchedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

impl MediaSource for PatchedFile {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
