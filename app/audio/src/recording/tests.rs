use std::fs::File;

use humroll_dsp::synth;
use tempfile::NamedTempFile;

use super::*;

const RATE: SampleRate = SampleRate(44_100);

fn sound(mono: &[f32]) -> RecorderMessage {
    RecorderMessage::Sound { mono: mono.into(), began: Instant::now(), clipped: false, overruns: 0 }
}

fn demo_blocks() -> Vec<RecorderMessage> {
    synth::demo(RATE).chunks(500).map(sound).collect()
}

fn reopen(path: &Path) -> FileAnalysis {
    analyse_file(path, &mut |_| ControlFlow::Continue(())).unwrap()
}

fn recorder(file: &NamedTempFile) -> Recorder<impl Write + Seek> {
    Recorder::new(file.path(), GrowingWav::create(file.path(), RATE).unwrap(), RATE)
}

/// Records `inputs`, and checks that the file gives the same analysis.
#[track_caller]
fn run(
    recorder: Recorder<impl Write + Seek>,
    inputs: impl IntoIterator<Item = RecorderMessage>,
) -> FileAnalysis {
    let (sender, receiver) = mpsc::channel();
    inputs.into_iter().for_each(|input| sender.send(input).unwrap());
    drop(sender);
    let path = recorder.path.clone();
    let take = recorder.run(receiver).unwrap();
    assert!(take.analysis == reopen(&path).analysis);
    take
}

#[track_caller]
fn check_warning(take: &FileAnalysis, words: &str) {
    assert!(matches!(&take.warnings[..], [it] if it.contains(words)), "{:?}", take.warnings);
}

#[test]
fn a_take_equals_its_file() {
    let file = NamedTempFile::new().unwrap();
    let recording = Recording::start(file.path(), RATE, None).unwrap();
    demo_blocks().into_iter().for_each(|block| recording.input().send(block).unwrap());
    let take = recording.finish().unwrap();
    assert_eq!(take.analysis.notes().len(), synth::demo_tones().len());
    assert!(take == reopen(file.path()));
}

#[test]
fn a_dropped_take_is_on_disk_at_once() {
    let file = NamedTempFile::new().unwrap();
    let recording = Recording::start(file.path(), RATE, None).unwrap();
    recording.input().send(sound(&[0.1; 441])).unwrap();
    drop(recording);
    assert_eq!(reopen(file.path()).analysis.duration(), Seconds(0.01));
}

#[test]
fn the_file_and_the_curve_keep_up_with_the_sound() {
    let file = NamedTempFile::new().unwrap();
    let mut recorder = recorder(&file);
    for block in synth::demo(RATE)[..130_000].chunks(500) {
        recorder.process_block(block).unwrap();
    }
    let heard = RATE.seconds(Samples(130_000));
    let on_disk = reopen(file.path());
    assert!(heard - on_disk.analysis.duration() < Seconds(0.25) && on_disk.warnings.is_empty());

    let curve = &lock(&recorder.live).frames;
    assert!(curve.len() >= 288);
    assert_eq!(curve[..250], on_disk.analysis.frames()[..250]);
}

#[test]
fn notes_appear_as_they_are_sung_and_stay() {
    let file = NamedTempFile::new().unwrap();
    let mut copy = LiveTake::default();
    let mut recorder = recorder(&file);
    let tones = synth::demo_tones();
    for block in synth::demo(RATE).chunks(500) {
        recorder.process_block(block).unwrap();
        copy.follow(&lock(&recorder.live));
        let now = RATE.seconds(recorder.wav.len());
        let sung = tones.iter().filter(|tone| tone.onset + Seconds(0.3) < now).count();
        assert!(copy.notes.len() >= sung, "{} of {sung} at {now:?}", copy.notes.len());
    }
    let pitches = copy.notes.iter().map(|note| note.pitch.0.round());
    assert_eq!(Vec::from_iter(pitches), Vec::from_iter(tones.iter().map(|tone| tone.pitch.0)));
}

#[test]
fn a_take_stopped_at_once_can_be_opened_again() {
    let file = NamedTempFile::new().unwrap();
    assert_eq!(run(recorder(&file), []).warnings, [""; 0]);
}

#[test]
fn faults_of_the_input_are_warnings_and_the_take_is_kept() {
    let file = NamedTempFile::new().unwrap();
    let fault = |clipped, overruns| RecorderMessage::Sound {
        mono: [0.0].into(),
        began: Instant::now(),
        clipped,
        overruns,
    };
    for (fault, words) in
        [(fault(true, 0), "distort"), (fault(false, 1), "lost"), (RecorderMessage::Lost, "unplugged")]
    {
        let take = run(recorder(&file), demo_blocks().into_iter().chain([fault]));
        check_warning(&take, words);
        assert_eq!(take.analysis.notes().len(), synth::demo_tones().len());
    }
    check_warning(&run(recorder(&file), [sound(&[0.0; 20_000])]), "pure silence");
}

#[test]
fn a_take_stops_at_its_limit() {
    let file = NamedTempFile::new().unwrap();
    let take = run(Recorder { most_samples: RATE.samples(Seconds(2.0)), ..recorder(&file) }, demo_blocks());
    check_warning(&take, "limit");
    assert_eq!(take.analysis.duration(), Seconds(2.0));
}

/// A file that cannot grow beyond 2.3 s of sound.
struct SmallDisk(File);

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.stream_position()? > 400_000 {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for SmallDisk {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

#[test]
fn a_full_disk_keeps_what_was_written() {
    let file = NamedTempFile::new().unwrap();
    let wav = GrowingWav::new(io::BufWriter::new(SmallDisk(file.reopen().unwrap())), RATE).unwrap();
    let take = run(Recorder::new(file.path(), wav, RATE), demo_blocks());
    check_warning(&take, "disk space");
    assert!(take.analysis.duration() > Seconds(2.0));
}
