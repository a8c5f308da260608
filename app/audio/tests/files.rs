//! Good and bad files, from their bytes to their notes.
#![cfg(test)]

use std::{collections::VecDeque, fs, io::Write, ops::ControlFlow, path::Path};

use humroll_audio::{AudioError, FileAnalysis, analyse_file, write_wav};
use humroll_dsp::{
    Pitch, SampleRate, Seconds,
    synth::{self, Tone},
};
use humroll_error::ErrorCode;

const RATE: SampleRate = SampleRate(22_050);
const PCM: u16 = 1;
const FLOAT: u16 = 3;

fn tones() -> [Tone; 3] {
    [(0.2, 57.0), (0.6, 57.0), (1.0, 64.0)]
        .map(|(at, pitch)| Tone::new(Seconds(at), Seconds(0.4), Pitch(pitch)))
}

/// A WAV header, by hand, so that it can say what no writer would.
fn header(encoding: u16, channels: u16, rate: u32, bits: u16, data_bytes: u32) -> Vec<u8> {
    let frame_bytes = channels * bits / 8;
    [
        &b"RIFF"[..],
        &data_bytes.saturating_add(36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0",
        &encoding.to_le_bytes(),
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(frame_bytes)).to_le_bytes(),
        &frame_bytes.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &data_bytes.to_le_bytes(),
    ]
    .concat()
}

/// The tones, with each sample turned into one for every channel.
fn wav<const CHANNELS: usize>(rate: SampleRate, spread: impl FnMut(f32) -> [f32; CHANNELS]) -> Vec<u8> {
    let samples = synth::hum(&tones(), rate).into_iter().flat_map(spread);
    let data: Vec<u8> = samples.flat_map(f32::to_le_bytes).collect();
    [header(FLOAT, CHANNELS as u16, rate.0, 32, data.len() as u32), data].concat()
}

fn analyse(path: &Path) -> Result<FileAnalysis, AudioError> {
    analyse_file(path, &mut |_| ControlFlow::Continue(()))
}

/// The name promises the wrong format, and is not ASCII.
const NAME: &str = "哼唱 idée №1.mp3";

fn analyse_bytes(bytes: &[u8]) -> Result<FileAnalysis, AudioError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(NAME), bytes).unwrap();
    analyse(&folder.path().join(NAME))
}

#[track_caller]
fn check_notes(heard: &FileAnalysis, tones: &[Tone]) {
    let notes = heard.analysis.notes();
    assert_eq!(notes.len(), tones.len(), "{notes:#?}");
    for (note, tone) in notes.iter().zip(tones) {
        assert!((note.onset - tone.onset).0.abs() < 0.021, "{note:?}");
        assert!((note.pitch.0 - tone.pitch.0).abs() < 0.05, "{note:?}");
    }
}

#[track_caller]
fn check_unharmed(bytes: &[u8]) {
    let heard = analyse_bytes(bytes).unwrap();
    check_notes(&heard, &tones());
    assert_eq!(heard.warnings, [""; 0]);
}

#[track_caller]
fn check_refusal(outcome: Result<FileAnalysis, AudioError>, code: ErrorCode) {
    let error = outcome.map(|heard| heard.warnings).unwrap_err();
    let sentence = error.to_string();
    assert_eq!(error.code(), code, "{sentence}");
    assert!(sentence.contains(NAME) && sentence.contains("; ") && sentence.ends_with('.'), "{sentence}");
}

#[test]
fn every_rate_gives_the_same_notes() {
    for rate in [8_000, 11_025, 16_000, 44_100, 48_000, 192_000, 384_000] {
        check_unharmed(&wav(SampleRate(rate), |sample| [sample]));
    }
}

#[test]
fn bad_wiring_and_bad_levels_do_no_harm() {
    check_unharmed(&wav(RATE, |sample| [sample * 0.001]));
    check_unharmed(&wav(RATE, |sample| [sample + 0.4]));
    check_unharmed(&wav(RATE, |sample| [0.0, sample]));
    check_unharmed(&wav(RATE, |sample| [sample, -sample]));
    check_unharmed(&wav(RATE, |sample| [0.4 + sample, 0.4 - sample]));
    check_unharmed(&wav(RATE, |sample| [0.0, sample, f32::NAN, -sample]));
    check_unharmed(&wav(RATE, |sample| [(8.0 * sample).clamp(-1.0, 1.0)]));
}

#[test]
fn a_voice_that_is_widened_by_a_delay_keeps_its_notes() {
    // In the sum, each delay cancels the odd harmonics of one of the pitches.
    for (periods, hertz) in [(1.5, 220.0), (3.5, 220.0), (2.5, 329.6), (4.5, 329.6)] {
        let delay = RATE.samples(Seconds(periods / hertz)).0 as usize;
        for (first, late_gain) in [(0, 1.0), (1, 1.0), (1, 0.7)] {
            let mut delay_line = VecDeque::from(vec![0.0; delay]);
            check_unharmed(&wav(RATE, |sample| {
                delay_line.push_back(sample);
                let mut channels = [late_gain * delay_line.pop_front().unwrap(); 2];
                channels[first] = sample;
                channels
            }));
        }
    }
}

#[test]
fn one_singer_among_as_many_channels_as_the_limit_is_heard() {
    fn on_the_last<const CHANNELS: usize>(sample: f32) -> [f32; CHANNELS] {
        std::array::from_fn(|channel| if channel + 1 == CHANNELS { sample } else { 0.0 })
    }
    check_unharmed(&wav(RATE, on_the_last::<26>));
    check_unharmed(&wav(RATE, on_the_last::<27>));
    check_unharmed(&wav(RATE, on_the_last::<32>));
}

#[test]
fn scattered_nan_samples_do_no_harm() {
    let mut bad = (0..).map(|n| (n % 3000 == 0).then(|| [f32::NAN, f32::INFINITY, f32::MIN][n / 3000 % 3]));
    check_unharmed(&wav(RATE, |sample| [bad.next().flatten().unwrap_or(sample)]));
}

#[test]
fn a_wav_written_to_a_pipe_is_read_to_its_end() {
    for stated_bytes in [u32::MAX, 0x7fff_f000] {
        let samples = &wav(RATE, |sample| [sample])[44..];
        check_unharmed(&[&header(FLOAT, 1, RATE.0, 32, stated_bytes), samples].concat());
    }
}

#[test]
fn a_cut_off_file_gives_what_it_holds_with_a_warning() {
    let heard = analyse_bytes(&wav(RATE, |sample| [sample])[..44 + 4 * RATE.0 as usize + 1]).unwrap();
    check_notes(&heard, &tones()[..2]);
    assert_eq!(heard.analysis.duration(), Seconds(1.0));
    assert!(matches!(&heard.warnings[..], [it] if it.contains("cut off or damaged after 1.0 s")));
}

#[test]
fn a_cut_off_aiff_does_too() {
    let samples = synth::hum(&tones(), RATE);
    let count = samples.len() as u32;
    let rate_as_80_bits = b"\x40\x0d\xac\x44\0\0\0\0\0\0";
    let first_second =
        samples[..RATE.0 as usize].iter().flat_map(|it| ((it * 32_767.0) as i16).to_be_bytes());
    let aiff = [
        &b"FORM"[..],
        &(46 + 2 * count).to_be_bytes(),
        b"AIFFCOMM\0\0\0\x12\0\x01",
        &count.to_be_bytes(),
        &16_u16.to_be_bytes(),
        rate_as_80_bits,
        b"SSND",
        &(8 + 2 * count).to_be_bytes(),
        &[0; 8],
        &first_second.collect::<Vec<_>>(),
    ];
    let heard = analyse_bytes(&aiff.concat()).unwrap();
    check_notes(&heard, &tones()[..2]);
    assert!(matches!(&heard.warnings[..], [it] if it.contains("cut off or damaged after 1.0 s")));
}

#[test]
fn silence_and_a_few_samples_succeed_with_no_notes() {
    for count in [0, 1, 9, 22_050] {
        let bytes = [header(PCM, 1, RATE.0, 16, 2 * count), vec![0; 2 * count as usize]].concat();
        if count == 0 {
            check_refusal(analyse_bytes(&bytes), ErrorCode::HeaderOnly);
        } else {
            let heard = analyse_bytes(&bytes).unwrap();
            assert_eq!((heard.analysis.notes(), heard.warnings), (vec![], vec![]));
        }
    }
}

#[test]
fn each_refusal_names_the_file_the_cause_and_a_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    check_refusal(analyse(&path), ErrorCode::FileNotFound);
    fs::create_dir(&path).unwrap();
    check_refusal(analyse(&path), ErrorCode::NotAFile);

    let with_sound = |header: Vec<u8>| analyse_bytes(&[header, vec![0; 6600]].concat());
    check_refusal(analyse_bytes(b""), ErrorCode::FileEmpty);
    check_refusal(analyse_bytes(b"la"), ErrorCode::NotAudio);
    check_refusal(analyse_bytes("la la la\n".repeat(999).as_bytes()), ErrorCode::NotAudio);
    check_refusal(with_sound(header(0x31, 1, 8000, 16, 6600)), ErrorCode::UnsupportedCodec);
    check_refusal(with_sound(header(PCM, 1, 0, 16, 6600)), ErrorCode::FileDamaged);
    check_refusal(with_sound(header(PCM, 1, 384_001, 16, 6600)), ErrorCode::RateTooHigh);
    check_refusal(with_sound(header(PCM, 33, 8000, 16, 6600)), ErrorCode::TooManyChannels);
    for length in [12, 20, 40, 44] {
        check_refusal(analyse_bytes(&header(PCM, 1, 8000, 16, 6600)[..length]), ErrorCode::HeaderOnly);
    }
}

#[test]
fn random_bytes_are_not_audio() {
    // Any long run of them has something that looks like the start of an MP3 frame.
    for seed in 0..20 {
        let mut bytes = vec![0; 300_000];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        check_refusal(analyse_bytes(&bytes), ErrorCode::NotAudio);
    }
}

#[test]
fn more_than_two_hours_is_refused_before_any_is_decoded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    let data_bytes = 7201 * 8000;
    let mut file = fs::File::create(&path).unwrap();
    file.write_all(&header(PCM, 1, 8000, 8, data_bytes)).unwrap();
    file.set_len(44 + u64::from(data_bytes)).unwrap();
    check_refusal(analyse_file(&path, &mut |_| panic!("decoding began")), ErrorCode::TooLong);
}

#[test]
fn progress_rises_and_can_cancel() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    write_wav(&path, &synth::demo(RATE), RATE).unwrap();

    let mut shares = Vec::new();
    let heard = analyse_file(&path, &mut |share| {
        shares.push(share.unwrap());
        ControlFlow::Continue(())
    });
    check_notes(&heard.unwrap(), &synth::demo_tones());
    assert!(shares.is_sorted() && shares[0] == 0.0 && shares[shares.len() - 1] > 0.85, "{shares:?}");

    let mut halfway =
        |share| if share > Some(0.5) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    check_refusal(analyse_file(&path, &mut halfway), ErrorCode::Cancelled);
}

#[test]
fn a_written_file_plays_from_the_centre() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_wav(file.path(), &[0.5], RATE).unwrap();
    let bytes = fs::read(file.path()).unwrap();
    let extensible = &bytes[20..22];
    let speaker_mask = &bytes[40..44];
    assert_eq!((extensible, speaker_mask), (&[0xfe, 0xff][..], &[4, 0, 0, 0][..]));
}

#[test]
fn writing_into_a_missing_folder_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let error = write_wav(&folder.path().join("gone/take.wav"), &[0.0], RATE).unwrap_err();
    assert_eq!(error.code(), ErrorCode::FileUnwritable);
}
