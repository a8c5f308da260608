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
const FORMATS: [&str; 36] = [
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
    let folder = tempfile::tempdir().unwrap();
    let [original, file] = ["original.wav", "encoded"].map(|name| folder.path().join(name));
    write_wav(&original, &synth::demo(RATE), RATE).unwrap();
    if options.ends_with('-') {
        return ffmpeg(&original, options.split(' '));
    }
    ffmpeg(&original, options.split(' ').chain(file.to_str()));
    fs::read(file).unwrap()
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

#[test]
fn the_same_hum_gives_the_same_notes_in_every_format() {
    let original = original_notes();
    assert_eq!(original.len(), synth::demo_tones().len());
    let fault = |options: &str| match analyse(&encoded(options)) {
        Ok(heard) if heard.warnings.is_empty() && are_alike(&heard.analysis.notes(), &original, 0.015) => {
            None
        }
        Ok(heard) => Some(format!("{options}: {:?} {:?}", heard.warnings, heard.analysis.notes())),
        Err(error) => Some(format!("{options}: {error}")),
    };
    let faults = Vec::from_iter(FORMATS.into_iter().filter_map(fault));
    assert!(faults.is_empty(), "{faults:#?}\n{original:?}");
}

#[test]
fn streams_that_state_no_delay_keep_their_notes() {
    let bare = encoded("-f mp3 -q:a 4 -write_xing 0 -id3v2_version 0");
    for bytes in [[&[0; 700], &bare[..]].concat(), bare, encoded("-f adts")] {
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
    for (bytes, cause) in [
        (encoded("-f asf"), "Windows Media"),
        (encoded("-f w64"), "Wave64"),
        (encoded("-f wv"), "WavPack"),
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
