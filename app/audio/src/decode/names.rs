//! The names that people know for the formats and codecs that cannot be decoded.

use symphonia::core::codecs::audio::{AudioCodecId, well_known as codec};

use super::mp4::FourCc;

/// Where a mark stands among a file's first bytes, the mark, and the format that it shows.
const OTHER_FORMATS: [(usize, &[u8], &str); 23] = [
    (0, b"RIFX", "big-endian WAV"),
    (0, b"riff.\x91", "Wave64"),
    (0, b"#!AMR", "AMR"),
    (0, b"\x30\x26\xb2\x75", "Windows Media"),
    (0, b"wvpk", "WavPack"),
    (0, b"MAC ", "Monkey's Audio"),
    (0, b".snd", "Sun AU"),
    (0, b"DSD ", "DSD"),
    (0, b"TTA1", "True Audio"),
    (0, b"MPCK", "Musepack"),
    (0, b"\x0b\x77", "Dolby Digital"),
    (0, b"\x7f\xfe\x80\x01", "DTS"),
    // A sync word of eleven bits, and then the length of a frame.
    (0, b"\x56\xe0", "AAC in LATM"),
    (0, b"\x56\xe1", "AAC in LATM"),
    (0, b"\x56\xe2", "AAC in LATM"),
    // Any other MP2 is decoded. FFmpeg writes mono at 384 kbit/s, which the standard forbids.
    (0, b"\xff\xfd\xe0", "mono MP2 at 384 kbit/s"),
    (0, b"\0\0\x01\xba", "MPEG video"),
    (0, b"FLV\x01", "Flash Video"),
    (0, b".RMF", "RealMedia"),
    (0, b"#!SILK", "SILK"),
    (1, b"#!SILK", "SILK"),
    (8, b"AVI ", "AVI"),
    (28, b"Speex   ", "Speex"),
];

/// By a file's first bytes.
pub(super) fn of_format(start: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    OTHER_FORMATS.iter().find(|(at, mark, _)| has(*at, mark)).map(|&(.., name)| name)
}

pub(super) fn of_codec(id: AudioCodecId) -> Option<&'static str> {
    Some(match id {
        codec::CODEC_ID_AC3 => "Dolby Digital",
        codec::CODEC_ID_EAC3 => "Dolby Digital Plus",
        codec::CODEC_ID_AC4 => "Dolby AC-4",
        codec::CODEC_ID_TRUEHD => "Dolby TrueHD",
        codec::CODEC_ID_DCA => "DTS",
        codec::CODEC_ID_MP1 => "MP1",
        codec::CODEC_ID_SPEEX => "Speex",
        codec::CODEC_ID_MUSEPACK => "Musepack",
        codec::CODEC_ID_WMA => "Windows Media",
        codec::CODEC_ID_WAVPACK => "WavPack",
        codec::CODEC_ID_TTA => "True Audio",
        codec::CODEC_ID_ADPCM_IMA_QT => "QuickTime IMA ADPCM",
        _ => return None,
    })
}

pub(super) fn of_mp4_codec(codec: FourCc) -> String {
    let name = match &codec {
        b"samr" => "AMR",
        b"sawb" => "AMR-WB",
        b"ac-3" => "Dolby Digital",
        b"ec-3" => "Dolby Digital Plus",
        b"ac-4" => "Dolby AC-4",
        [b'd', b't', b's', _] => "DTS",
        b"apac" => "Apple Positional Audio",
        b"ima4" => "QuickTime IMA ADPCM",
        b"enca" | b"drms" | b"aavd" => "copy-protected sound",
        _ => return format!("the MP4 codec \"{}\"", codec.escape_ascii()),
    };
    name.to_owned()
}

pub(super) fn of_wave_codec(tag: u16) -> String {
    let name = match tag {
        0x0020 => "Yamaha ADPCM",
        0x0022 => "TrueSpeech",
        0x0031 => "GSM",
        0x0045 | 0x0064 => "G.726",
        0x0057 | 0x0058 | 0x7a21 | 0x7a22 => "AMR",
        0x0065 | 0x028f => "G.722",
        0x00ff | 0x1600 | 0x1610 => "AAC inside WAV",
        0x0160..=0x0163 => "Windows Media",
        0x0092 | 0x2000 => "Dolby Digital",
        0x2001 => "DTS",
        0x566f => "Vorbis without its Ogg pages",
        0x6751 | 0x6771 => "Vorbis without its codebooks",
        _ => return format!("the WAV codec {tag:#06x}"),
    };
    name.to_owned()
}
