//! Rewrites a WAV's header in the one form that Symphonia accepts.
//!
//! Recorders write RF64, wrong outer lengths, 12 and 20-bit depths, padded format chunks and no length at
//! all. The samples behind such headers are ordinary.

use std::io::{self, BufRead, Read};

use crate::limits::MOST_CHANNELS;

const PCM: u16 = 1;
/// PCM, float, A-law and mu-law.
const UNCOMPRESSED: [u16; 4] = [PCM, 3, 6, 7];
const EXTENSIBLE: u16 = 0xfffe;
/// Microsoft's and IMA's.
const ADPCM: [u16; 2] = [2, 0x11];
/// MP3, and modes 1 and 2 of Ogg Vorbis, each also with padding. FL Studio's own samples are of these.
const WHOLE_FILES: [u16; 5] = [0x55, 0x674f, 0x6750, 0x676f, 0x6770];

/// Symphonia gives each channel a loudspeaker, and knows of so many.
const LOUDSPEAKERS: usize = 26;

/// Programs that write to a pipe state 0, or a length of at least this.
const ABSURD_LENGTH: u64 = 0x7fff_0000;

pub(super) struct WaveHeader {
    /// The format tag.
    pub(super) encoding: u16,
    /// For the samples to follow.
    pub(super) plain: Vec<u8>,
    /// The length of the samples, where it is stated.
    pub(super) sound_bytes: Option<u64>,
    /// The length of one sample of every channel, unless they are compressed.
    pub(super) frame_bytes: Option<u64>,
    /// Whether 24-bit samples lie in the low bytes of 32, as ALSA's recorder leaves them.
    pub(super) is_low_aligned: bool,
    /// How many channels there are, if `plain` passes their samples off as those of one.
    pub(super) hidden_channels: Option<usize>,
}

impl WaveHeader {
    /// Reads from the first chunk up to the samples.
    pub(super) fn read(file: &mut impl BufRead) -> io::Result<Self> {
        let mut format = Vec::new();
        let mut long_length = None;
        let length = loop {
            let [name, length] = [word(file)?, word(file)?];
            let length = u64::from(u32::from_le_bytes(length));
            if &name == b"data" {
                break length;
            }
            let mut chunk = file.by_ref().take(length);
            let mut start = Vec::new();
            chunk.by_ref().take(256).read_to_end(&mut start)?;
            io::copy(&mut chunk, &mut io::sink())?;
            match &name {
                b"fmt " => format = start,
                b"ds64" => long_length = start.as_chunks().0.get(1).copied().map(u64::from_le_bytes),
                _ if !name.iter().all(u8::is_ascii) || name[0] == 0 => {
                    return Err(broken("its chunks are lost"));
                }
                _ => {}
            }
            // Not every writer pads a chunk of odd length.
            if length % 2 == 1 && file.fill_buf()?.first().is_some_and(|byte| !byte.is_ascii_alphabetic()) {
                file.consume(1);
            }
        };
        let stated = Some(length).filter(|length| (1..ABSURD_LENGTH).contains(length));
        let sound_bytes = stated.or(long_length.filter(|&length| length > 0 && length < u64::MAX));
        Self::new(format, sound_bytes)
    }

    /// Whether a file of another format stands in place of the samples.
    pub(super) fn wraps_a_file(&self) -> bool {
        WHOLE_FILES.contains(&self.encoding)
    }

    pub(super) fn has_known_samples(&self) -> bool {
        UNCOMPRESSED.contains(&self.encoding) || ADPCM.contains(&self.encoding)
    }

    fn new(mut format: Vec<u8>, sound_bytes: Option<u64>) -> io::Result<Self> {
        let fields: Vec<u16> = format.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        let [tag, channels @ (1..), _, _, _, _, block_bytes, bits, ..] = fields[..] else {
            return Err(broken("it does not describe its sound"));
        };
        let encoding = if tag == EXTENSIBLE { fields.get(12).copied().unwrap_or(tag) } else { tag };
        let width = Some(block_bytes / channels).filter(|width| (bits.div_ceil(8)..=8).contains(width));
        let width = width.unwrap_or(bits.div_ceil(8).min(16));
        let is_uncompressed = UNCOMPRESSED.contains(&encoding);
        let hidden_channels = Some(usize::from(channels))
            .filter(|count| is_uncompressed && (LOUDSPEAKERS + 1..=MOST_CHANNELS).contains(count));
        if is_uncompressed {
            let shown = if hidden_channels.is_some() { 1 } else { channels };
            let kind = [encoding, shown].map(u16::to_le_bytes);
            let sizes = [shown.saturating_mul(width), 8 * width, 0].map(u16::to_le_bytes);
            format = [kind.as_flattened(), &format[4..12], sizes.as_flattened()].concat();
        }

        let data_length = sound_bytes.and_then(|length| length.try_into().ok()).unwrap_or(u32::MAX);
        let lengths = [format.len() as u32, data_length].map(u32::to_le_bytes);
        Ok(Self {
            encoding,
            plain: [&b"RIFF\xff\xff\xff\xffWAVEfmt "[..], &lengths[0], &format, b"data", &lengths[1]]
                .concat(),
            sound_bytes,
            frame_bytes: is_uncompressed.then_some(u64::from(channels) * u64::from(width.max(1))),
            is_low_aligned: (tag, bits, width) == (PCM, 24, 4),
            hidden_channels,
        })
    }
}

fn word(file: &mut impl Read) -> io::Result<[u8; 4]> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn broken(detail: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, detail)
}
