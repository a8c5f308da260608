//! Shows a cut-off MP4 or CAF as a whole one: its last chunk claims only the bytes that are there.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::io::MediaSource;

/// Sound comes within the first few chunks, and a fragmented MP4 needs no patching.
const MOST_CHUNKS: usize = 32;

pub(super) struct PatchedFile {
    file: File,
    length: u64,
    /// Where the false length stands, and the true one.
    patch: Option<(u64, Vec<u8>)>,
}

impl PatchedFile {
    pub(super) fn new(mut file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let patch = find_patch(&mut file, length);
        file.rewind().map(|()| Self { file, length, patch })
    }

    pub(super) fn was_cut_off(&self) -> bool {
        self.patch.is_some()
    }
}

fn find_patch(file: &mut File, length: u64) -> Option<(u64, Vec<u8>)> {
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
        let Some((place, bytes)) = &self.patch else { return self.file.read(buffer) };
        let start = self.file.stream_position()?;
        let count = self.file.read(buffer)?;
        for (place, &byte) in (*place..).zip(bytes) {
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
