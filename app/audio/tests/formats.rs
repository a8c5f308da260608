//! Every ordinary format, as FFmpeg writes and reads it.
#![cfg(test)]

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use humroll_audio::{FileAnalysis, analyse_file, decode_file, write_wav};
use humroll_dsp::{SampleRate, SungNote, synth};

const RATE: SampleRate = SampleRate(44_100);

/// FFmpeg's options for each. A pipe leaves the length unknown.
const FORMATS: [&str; 50] = [
    "-f wav -c pcm_u8",
    "-f wav -c pcm_s16le -write_bext 1 -metadata title=odd",
    "-f wav -c pcm_s24le -ar 192000 -ac 2",
    "-f wav -c pcm_s32le -rf64 always",
    "-f wav -c pcm_f32le -ac 6",
    "-f wav -c pcm_f64le",
    "-f wav -c pcm_alaw -ar 8000",
    "-f wav -c pcm_mulaw -ar 8000",
    "-f wav -c adpcm_ima_wav",
    "-f wav -c adpcm_ms -ac 2",
    "-f wav -",
    "-f aiff",
    "-f aiff -c pcm_s24be -ac 2",
    "-f aiff -c pcm_f32be",
    "-f caf",
    "-f caf -c alac",
    "-f flac",
    "-f flac -ar 96000 -ac 2 -",
    "-f mp3 -b:a 128k -ac 2",
    "-f mp3 -q:a 4",
    "-f mp3 -q:a 4 -id3v2_version 3 -write_id3v1 1 -metadata title=哼唱",
    "-f mp3 -ar 22050",
    "-f mp3 -ar 8000 -b:a 24k",
    "-f ogg -c libvorbis",
    "-f ogg -c flac",
    "-f ipod -c aac",
    "-f ipod -c aac -ar 16000",
    "-f ipod -c aac -ar 48000 -ac 2 -movflags faststart",
    "-f ipod -c alac",
    "-f ogg -c libopus",
    "-f ogg -c libopus -ac 2 -b:a 128k",
    "-f ogg -c libopus -ar 16000 -b:a 20k -application voip",
    "-f webm -c libopus",
    "-f webm -c libopus -ac 2 -",
    "-f webm -c libvorbis",
    "-f mp4 -c libopus",
    "-f ipod -c aac -ac 6",
    "-f mp4 -c aac -ac 8",
    "-f mp4 -c aac -af aformat=channel_layouts=quad",
    "-f mp4 -c aac -profile:a aac_main",
    "-f 3gp -c aac",
    "-f mov -c aac -ac 6",
    "-f ipod -c aac -ar 96000",
    "-f mov -c pcm_s24be -ac 2",
    "-f mov -c pcm_s24be -ar 96000",
    "-f mov -c pcm_s24le",
    "-f mov -c pcm_s32be",
    "-f mov -c pcm_f32be",
    "-f mov -c pcm_f32le",
    "-f mov -c pcm_f64be",
];

fn ffmpeg<'a>(input: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    let output =
        command.args(["-nostdin", "-v", "error", "-y", "-i"]).arg(input).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The demo hum, in one format.
fn encoded(options: &str) -> Vec<u8> {
    encoded_samples(&synth::demo(RATE), options)
}

fn encoded_samples(samples: &[f32], options: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [original, file] = ["original.wav", "encoded"].map(|name| folder.path().join(name));
    write_wav(&original, samples, RATE).unwrap();
    if options.ends_with('-') {
        return ffmpeg(&original, options.split(' '));
    }
    ffmpeg(&original, options.split(' ').chain(file.to_str()));
    fs::read(file).unwrap()
}

/// The same, with a picture.
fn filmed(options: &str) -> Vec<u8> {
    encoded(&format!("-f lavfi -i color=size=64x64:rate=5:duration=3 -pix_fmt yuv420p {options}"))
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let place = bytes.windows(old.len()).rposition(|found| found == old).unwrap();
    [&bytes[..place], new, &bytes[place + old.len()..]].concat()
}

/// A WAV file with another file in place of its samples.
fn in_wav(tag: u16, file: &[u8]) -> Vec<u8> {
    let length = file.len() as u32;
    let format = [&tag.to_le_bytes()[..], b"\x01\0", &RATE.0.to_le_bytes(), b"\x80\x3e\0\0\x01\0\x10\0"];
    let head = [&b"RIFF"[..], &(length + 36).to_le_bytes(), b"WAVEfmt \x10\0\0\0", &format.concat()];
    [&head.concat()[..], b"data", &length.to_le_bytes(), file].concat()
}

/// Its name says nothing true.
fn analyse(bytes: &[u8]) -> Result<FileAnalysis, String> {
    let file = tempfile::NamedTempFile::with_suffix(".mp3").unwrap();
    fs::write(file.path(), bytes).unwrap();
    analyse_file(file.path(), &mut |_| ControlFlow::Continue(())).map_err(|error| error.to_string())
}

fn original_notes() -> Vec<SungNote> {
    analyse(&encoded("-f wav -c pcm_f32le")).unwrap().analysis.notes()
}

fn are_alike(notes: &[SungNote], others: &[SungNote], seconds: f64) -> bool {
    let is_alike = |(a, b): (&SungNote, &SungNote)| {
        (a.onset - b.onset).0.abs() <= seconds
            && (a.offset - b.offset).0.abs() <= seconds
            && (a.pitch.0 - b.pitch.0).abs() < 0.05
    };
    notes.len() == others.len() && notes.iter().zip(others).all(is_alike)
}

/// What is wrong with the demo hum in `bytes`, if it is not heard whole and within so many seconds.
fn fault_in(bytes: &[u8], original: &[SungNote], seconds: f64) -> Option<String> {
    match analyse(bytes) {
        Ok(heard) if heard.warnings.is_empty() && are_alike(&heard.analysis.notes(), original, seconds) => {
            None
        }
        Ok(heard) => Some(format!("{:?} {:?}", heard.warnings, heard.analysis.notes())),
        Err(error) => Some(error),
    }
}

#[test]
fn mp2_is_heard_whole_though_it_does_not_state_its_delay() {
    assert_eq!(fault_in(&encoded("-f mp2 -ac 2"), &original_notes(), 0.025), None);
}

#[test]
fn the_same_hum_gives_the_same_notes_in_every_format() {
    let original = original_notes();
    assert_eq!(original.len(), synth::demo_tones().len());
    let fault = |options: &str| Some((options.to_owned(), fault_in(&encoded(options), &original, 0.015)?));
    let faults = Vec::from_iter(FORMATS.into_iter().filter_map(fault));
    assert!(faults.is_empty(), "{faults:#?}\n{original:?}");
}

#[test]
fn the_sound_of_a_video_is_heard() {
    let original = original_notes();
    for options in [
        "-f mp4 -c:v libx264",
        "-f mp4 -c:v libx265 -tag:v hvc1",
        "-f mp4 -c:v libx265 -movflags faststart -ac 2",
        "-f mov -c:v libx265 -tag:v hvc1 -timecode 00:00:00:00",
        "-f mov -c:v libx264 -c:a pcm_s16le",
        "-f mp4 -c:v libx264 -map 1 -map 0 -map 0 -c:a:0 ac3 -c:a:1 aac",
        "-f matroska -c:v libx265 -c:a libopus",
    ] {
        assert_eq!(fault_in(&filmed(options), &original, 0.015), None, "{options}");
    }
    // Fragments state no delay.
    let fragmented = filmed("-f mp4 -c:v libx265 -movflags frag_keyframe+empty_moov");
    assert_eq!(analyse(&fragmented).unwrap().analysis.notes().len(), original.len());
}

/// FFmpeg cannot encode HE-AAC, so this is a core at half the rate that announces it, and has no upper band.
#[test]
fn he_aac_is_heard() {
    let original = original_notes();
    let core = encoded("-f ipod -c aac -ar 22050");
    for version in [b"\x2b\x8a\x08\0\0", b"\xeb\x8a\x08\0\0"] {
        assert_eq!(fault_in(&replaced(&core, b"\x13\x88\x56\xe5\0", version), &original, 0.035), None);
    }
}

#[test]
fn he_aac_in_a_file_that_counts_at_twice_its_cores_rate_is_not_called_cut_off() {
    let mut file = encoded("-f ipod -c aac -ar 22050");
    // After each box's name: the time scale, the length, the delay, two lengths of packets, and the rate.
    for (name, offsets) in
        [(b"mdhd", &[16, 20][..]), (b"elst", &[16]), (b"stts", &[16, 24]), (b"mp4a", &[28])]
    {
        let start = file.windows(name.len()).rposition(|found| found == name).unwrap();
        for offset in offsets {
            let number = file[start + offset..].first_chunk_mut().unwrap();
            *number = (2 * u32::from_be_bytes(*number)).to_be_bytes();
        }
    }
    assert_eq!(fault_in(&file, &original_notes(), 0.015), None);
}

#[test]
fn vorbis_and_mp3_are_heard_inside_wav() {
    let original = original_notes();
    let vorbis = encoded("-f ogg -c libvorbis");
    for bytes in [in_wav(0x674f, &vorbis), in_wav(0x6770, &vorbis), in_wav(0x55, &encoded("-f mp3"))] {
        assert_eq!(fault_in(&bytes, &original, 0.015), None);
        let warnings = analyse(&bytes[..bytes.len() * 3 / 4]).unwrap().warnings;
        assert!(matches!(&warnings[..], [warning] if warning.contains("cut off")), "{warnings:?}");
    }
}

#[test]
fn joined_files_are_heard_in_full_and_in_time() {
    const UNTAGGED: &str = "-f mp3 -q:a 4 -write_xing 0";
    let original = original_notes();
    let hum = synth::demo(RATE);
    let before = |note: usize| RATE.samples(synth::demo_tones()[note].onset).0 as usize;
    let parts = [&hum[..before(2)], &hum[before(2)..before(5)], &hum[before(5)..]];
    let vorbis = "-f ogg -c libvorbis";
    for (formats, seconds) in [
        (["-f mp3"; 3], 0.015),
        (
            ["-f mp3 -write_id3v1 1 -metadata title=a", "-f mp3 -ar 22050 -ac 2", "-f mp3 -id3v2_version 0"],
            0.015,
        ),
        ([vorbis; 3], 0.015),
        (["-f ogg -c libvorbis -fflags bitexact"; 3], 0.015),
        (["-f ogg -c libopus"; 3], 0.015),
        ([vorbis, "-f ogg -c libopus -ac 2", "-f ogg -c libvorbis -ar 16000"], 0.015),
        // Without a LAME tag, each part keeps its delay and its padding.
        ([UNTAGGED, &format!("{UNTAGGED} -ar 48000 -ac 2"), UNTAGGED], 0.15),
        // Nor does raw AAC state them.
        (["-f adts"; 3], 0.15),
        (["-f adts", "-f adts -ar 48000", "-f adts -ar 48000 -ac 2"], 0.15),
        (["-f adts -ar 48000 -ac 2", "-f adts -write_id3v2 1 -metadata title=a", "-f adts -ar 32000"], 0.15),
    ] {
        let files = parts.iter().zip(formats).map(|(part, format)| encoded_samples(part, format));
        let joined = Vec::from_iter(files).concat();
        assert_eq!(fault_in(&joined, &original, seconds), None, "{formats:?}");
    }
}

#[test]
fn what_follows_a_raw_stream_is_not_taken_for_more_of_it() {
    let original = original_notes();
    let streams = [(encoded("-f mp3"), 0.015), (encoded("-f adts"), 0.045)];
    for seed in 0..10 {
        let mut picture = vec![0; 300_000];
        fastrand::Rng::with_seed(seed).fill(&mut picture);
        for (stream, seconds) in &streams {
            assert_eq!(fault_in(&[&stream[..], &picture].concat(), &original, *seconds), None, "{seed}");
        }
    }
}

#[test]
fn streams_that_state_no_delay_keep_their_notes() {
    let bare = encoded("-f mp3 -q:a 4 -write_xing 0 -id3v2_version 0");
    for bytes in [[&[0; 700], &bare[..]].concat(), bare, encoded("-f adts"), encoded("-f adts -ac 6")] {
        let heard = analyse(&bytes).unwrap();
        assert!(heard.warnings.is_empty() && are_alike(&heard.analysis.notes(), &original_notes(), 0.045));
    }
}

#[test]
fn a_cut_off_file_of_any_format_gives_what_it_holds_with_a_warning() {
    let original = original_notes();
    let is_salvaged = |options: &&str| {
        let whole = encoded(options);
        analyse(&whole[..whole.len() * 3 / 4]).is_ok_and(|heard| {
            matches!(&heard.warnings[..], [warning] if warning.contains("cut off"))
                && are_alike(&heard.analysis.notes()[..3], &original[..3], 0.015)
        })
    };
    let formats = ["-f wav -rf64 always", "-f wav -c adpcm_ms", "-f aiff", "-f caf", "-f flac", "-f mp3"];
    let others =
        ["-f ogg -c libvorbis", "-f ogg -c libopus", "-f webm -c libopus", "-f ipod -movflags faststart"];
    assert_eq!(Vec::from_iter(formats.into_iter().chain(others).filter(|it| !is_salvaged(it))), [""; 0]);
}

#[test]
fn a_refusal_names_the_real_cause() {
    let memo = encoded("-f ipod");
    let amr = replaced(&encoded("-f 3gp -c aac"), b"mp4a", b"samr");
    // In AAC's configuration: xHE-AAC in place of AAC-LC.
    let usac = replaced(&memo, b"\x12\x08\x56\xe5\0", b"\xf9\x48\x20\0\0");
    for (bytes, cause) in [
        (amr, "(AMR)"),
        ([&b"#!AMR\n"[..], &[0x3c; 3200]].concat(), "(AMR)"),
        (usac, "(xHE-AAC)"),
        (encoded("-f mp4 -c ac3"), "(Dolby Digital)"),
        (encoded("-f ac3"), "(Dolby Digital)"),
        (encoded("-f matroska -c eac3"), "(Dolby Digital Plus)"),
        (encoded("-f ogg -c libspeex -ar 16000"), "(Speex)"),
        (encoded("-f wav -c libgsm_ms -ar 8000"), "(GSM)"),
        (encoded("-f wav -c libvorbis"), "(Vorbis without its Ogg pages)"),
        (encoded("-f ogg -c libopus -ac 6"), "(surround Opus)"),
        (encoded("-f avi -c ac3"), "(AVI)"),
        (filmed("-f mp4 -c:v libx264 -an"), "no track of sound"),
        (encoded("-f asf"), "Windows Media"),
        (encoded("-f w64"), "Wave64"),
        (encoded("-f wv"), "WavPack"),
        (encoded("-f mpeg"), "MPEG video"),
        (encoded("-f mp2"), "mono MP2"),
        (encoded("-c:a aac -f latm"), "AAC in LATM"),
        (memo[..memo.len() / 2].to_vec(), "cut off"),
    ] {
        let refusal = analyse(&bytes).map(|heard| heard.warnings).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
#[ignore = "scripts/test runs it if the corpus is at ../shared"]
fn a_real_file_of_another_program_has_the_length_that_ffmpeg_gives_it() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let fault = |path: &Path| {
        let name = path.file_name()?.to_str()?;
        let has_odd_depth =
            ["-5bit", "-36bit", "-45bit", "-53bit", "RF64-64-bit"].iter().any(|it| name.contains(it));
        match decode_file(path).map_err(|error| error.to_string()) {
            Ok((ours, _)) => {
                let theirs = ffmpeg(path, "-vn -af pan=mono|c0=c0 -f u8 -".split(' ')).len();
                (ours.len() != theirs).then(|| format!("{name}: {} samples, not {theirs}", ours.len()))
            }
            Err(error) if name.ends_with("-be.wav") && error.contains("big-endian") => None,
            Err(error) if has_odd_depth && error.contains("bit depth") => None,
            Err(error) => Some(error),
        }
    };
    let paths =
        Vec::from_iter(fs::read_dir(shared.join("corpus/formats")).unwrap().map(|it| it.unwrap().path()));
    let faults = Vec::from_iter(paths.iter().filter_map(|path| fault(path)));
    assert!(paths.len() >= 54 && faults.is_empty(), "{faults:#?}");
}
