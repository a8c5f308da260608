//! `cargo xtask bench`: speed beside the peers in the same run, the wait after Stop, and memory.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use humroll_audio::FileAnalysis;
use humroll_dsp::{ANALYSIS_RATE, SampleRate, Seconds, Tracker, synth};
use humroll_score::Grid;
use humroll_sketch::{Models, Settings, Sketch, Take};
use serde_json::Value;

use crate::peers::{self, output_of};
use crate::{corpus, effects, paths};

const RUNS: usize = 21;
const PEER_RUNS: usize = 5;
const FRESH_BASIC_PITCH: &str = "import sys; from basic_pitch.inference import predict
for note in predict(sys.argv[1])[2]: print(note[:3])";
/// A minute that gives no more notes than this was not really transcribed.
const FEWEST_NOTES: usize = 50;
const RATE: SampleRate = SampleRate(44_100);
const MINUTE: Seconds = Seconds(60.0);

/// What one run of the benchmarks shares.
struct Bench<'a> {
    corpus: &'a Path,
    python: &'a Path,
    humroll: PathBuf,
    scratch: tempfile::TempDir,
}

pub(crate) fn run(corpus: &Path, python: &Path) -> Result<()> {
    let bench = Bench { corpus, python, humroll: build_humroll()?, scratch: tempfile::tempdir()? };
    bench.one_voice()?;
    bench.over_a_backing()?;
    bench.drums()?;
    bench.chords()
}

impl Bench<'_> {
    fn one_voice(&self) -> Result<()> {
        let singing = singing(self.corpus)?;
        let minute = self.looped(&singing, RATE, MINUTE)?;
        let ours = median(|| time(transcribing(on_one_core(&self.humroll), &minute, "auto")))?;
        println!("A minute of 44.1 kHz WAV, whole process, one core: {:.1} ms", ours.0 * 1e3);
        if self.has_peers() {
            self.compare_with_swift_f0(&minute, ours)?;
            compare("librosa-pyin, warm", self.warm_on_one_core("librosa-pyin", &minute)?, ours);
        }
        println!(
            "Stop to saved, quantised notes, one-minute take: {:.1} ms",
            time_stopping(&singing)?.0 * 1e3
        );
        self.an_hour(&singing, RATE, "auto")
    }

    fn over_a_backing(&self) -> Result<()> {
        if !self.corpus.exists() {
            println!("A voice over a backing was not timed: that needs {}", self.corpus.display());
            return Ok(());
        }
        let minute = self.looped(&karaoke(self.corpus)?, RATE, MINUTE)?;
        let ours = median(|| time(transcribing(on_one_core(&self.humroll), &minute, "auto")))?;
        println!("A minute of singing over a backing, whole process, one core: {:.1} ms", ours.0 * 1e3);
        if self.has_peers() {
            self.compare_with_swift_f0(&minute, ours)?;
        }
        Ok(())
    }

    fn compare_with_swift_f0(&self, audio: &Path, ours: Seconds) -> Result<()> {
        compare("swift-f0, warm", median_of(PEER_RUNS, || self.warm_on_one_core("swift-f0", audio))?, ours);
        Ok(())
    }

    fn warm_on_one_core(&self, peer: &str, audio: &Path) -> Result<Seconds> {
        peers::run(on_one_core(self.python), self.corpus, peer, self.scratch.path(), &[audio])
    }

    fn drums(&self) -> Result<()> {
        let beatbox = beatbox(self.corpus)?;
        let minute = self.looped(&beatbox, RATE, MINUTE)?;
        for engine in ["drums", "auto"] {
            let ours = median(|| time(transcribing(on_one_core(&self.humroll), &minute, engine)))?;
            println!(
                "A minute of beatbox, --engine {engine}, whole process, one core: {:.1} ms",
                ours.0 * 1e3
            );
        }
        self.an_hour(&beatbox, RATE, "drums")
    }

    fn chords(&self) -> Result<()> {
        crate::chords::fetched_models()?;
        let path = self.corpus.join("piano/mz_545_3_ENSTDkCl.flac");
        if !path.exists() {
            println!("Chords were not timed: that needs {}", path.display());
            return Ok(());
        }
        let (piano, rate) = humroll_audio::decode_file(&path)?;
        let minute = self.looped(&piano, rate, MINUTE)?;
        // On all cores, as the package's runtime moves its threads off a core that taskset gives it.
        let ours = median(|| time(transcribing(Command::new(&self.humroll), &minute, "auto")))?;
        println!("A minute of piano, whole process, all cores: {:.0} ms", ours.0 * 1e3);
        if self.has_peers() {
            let python = || Command::new(self.python);
            let warm = || peers::run(python(), self.corpus, "basic-pitch", self.scratch.path(), &[&minute]);
            compare("basic-pitch, warm", median_of(PEER_RUNS, warm)?, ours);
            let fresh = || {
                let mut python = python();
                python.args(["-c", FRESH_BASIC_PITCH]).arg(&minute);
                time(python)
            };
            compare("basic-pitch, fresh process", median_of(PEER_RUNS, fresh)?, ours);
        }
        self.an_hour(&piano, rate, "basic-pitch")
    }

    fn an_hour(&self, samples: &[f32], rate: SampleRate, engine: &str) -> Result<()> {
        let hour = self.looped(samples, rate, MINUTE * 60.0)?;
        let start = Instant::now();
        let megabytes = peak_bytes(transcribing(Command::new(&self.humroll), &hour, engine))? / 1e6;
        let seconds = start.elapsed().as_secs_f64();
        let cores = thread::available_parallelism()?;
        println!("An hour of it: {seconds:.1} s on {cores} cores, with at most {megabytes:.0} MB");
        Ok(())
    }

    fn has_peers(&self) -> bool {
        let found = self.python.exists() && self.corpus.exists();
        if !found {
            println!(
                "  No peer was timed: that needs {} and {}",
                self.python.display(),
                self.corpus.display()
            );
        }
        found
    }

    fn looped(&self, samples: &[f32], rate: SampleRate, length: Seconds) -> Result<PathBuf> {
        let path = self.scratch.path().join("looped.wav");
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: rate.0,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut wav = hound::WavWriter::create(&path, format)?;
        for sample in samples.iter().cycle().take(rate.samples(length).0 as usize) {
            wav.write_sample((sample * f32::from(i16::MAX)) as i16)?;
        }
        wav.finalize()?;
        Ok(path)
    }
}

fn compare(peer: &str, theirs: Seconds, ours: Seconds) {
    println!("  {peer}: {:.0} ms; humroll is {:.1} times as fast", theirs.0 * 1e3, theirs.0 / ours.0);
}

fn singing(corpus: &Path) -> Result<Vec<f32>> {
    recording(&corpus.join("lyrics/vocadito_1.flac"), || synth::demo(RATE))
}

/// The first clips of `karaoke`, one after another, each over its backing.
fn karaoke(corpus: &Path) -> Result<Vec<f32>> {
    const CLIPS: usize = 10;
    const BACKING_BELOW_DB: f32 = 6.0;
    let mut samples = Vec::new();
    for path in corpus::recordings(corpus, "karaoke")?.iter().take(CLIPS) {
        let mut voice = humroll_audio::decode_channel(path, 1, RATE)?;
        effects::mix_in(&mut voice, &humroll_audio::decode_channel(path, 0, RATE)?, BACKING_BELOW_DB);
        samples.extend(voice);
    }
    Ok(samples)
}

/// The corpus's busiest improvisation, with five hits a second.
fn beatbox(corpus: &Path) -> Result<Vec<f32>> {
    let groove = || synth::beatbox(&synth::groove("k.c.s.c.k.k.s.o.", 140.0, Seconds(0.0)), RATE);
    recording(&corpus.join("beatbox/p22-improv.flac"), groove)
}

/// Samples at [`RATE`].
fn recording(path: &Path, synthesised: impl Fn() -> Vec<f32>) -> Result<Vec<f32>> {
    if !path.exists() {
        println!("There is no {}, so the audio is synthesised.", path.display());
        return Ok(synthesised());
    }
    let (samples, rate) = humroll_audio::decode_file(path)?;
    ensure!(rate == RATE, "{} is not at 44.1 kHz", path.display());
    Ok(samples)
}

fn build_humroll() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(paths::workspace());
    cargo.args(["build", "--release", "--workspace", "--bin", "humroll"]);
    cargo.args(["--message-format", "json-render-diagnostics"]);
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    output_of(&mut cargo)?.lines().rev().find_map(executable).context("cargo built no executable")
}

fn median(time: impl FnMut() -> Result<Seconds>) -> Result<Seconds> {
    median_of(RUNS, time)
}

fn median_of(runs: usize, mut time: impl FnMut() -> Result<Seconds>) -> Result<Seconds> {
    let mut times = (0..runs).map(|_| time()).collect::<Result<Vec<_>>>()?;
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(times[runs / 2])
}

fn transcribing(mut humroll: Command, audio: &Path, engine: &str) -> Command {
    humroll.env("HUMROLL_MODELS", paths::models());
    humroll.arg("transcribe").arg(audio).args(["--format", "csv", "--engine", engine]);
    humroll
}

/// Of a command that prints a line for each note.
fn time(mut command: Command) -> Result<Seconds> {
    let start = Instant::now();
    let notes = output_of(&mut command)?;
    ensure!(notes.lines().count() > FEWEST_NOTES, "{command:?} found too few notes:\n{notes}");
    Ok(Seconds(start.elapsed().as_secs_f64()))
}

/// The pitch is tracked during a take, so this is what is left: ending the analysis, finding the notes,
/// the key and the beat, and saving the sketch.
fn time_stopping(singing: &[f32]) -> Result<Seconds> {
    // Picking the nearest sample is a rough way to resample, but leaves the notes what they are.
    let picked = |index: u64| {
        singing[(index * u64::from(RATE.0) / u64::from(ANALYSIS_RATE.0)) as usize % singing.len()]
    };
    let take: Vec<f32> = (0..ANALYSIS_RATE.samples(MINUTE).0).map(picked).collect();
    let settings = Settings { grid: Some(Grid::SIXTEENTH), ..Settings::default() };
    median(|| {
        let folder = tempfile::tempdir()?;
        let mut sketch = Sketch::create(folder.path(), &Models::only_in(folder.path()))?;
        let path = sketch.new_recording().context("a saved sketch has a place for recordings")?;
        humroll_audio::write_wav(&path, &take, ANALYSIS_RATE)?;
        let mut tracker = Tracker::new();
        tracker.push(&take);

        let start = Instant::now();
        let heard = FileAnalysis { analysis: tracker.finish(), warnings: Vec::new() };
        let lane = sketch.add_take(&Take::recorded(&path, heard), None, &settings)?;
        ensure!(lane.output_notes().len() > FEWEST_NOTES, "the take has too few notes");
        Ok(Seconds(start.elapsed().as_secs_f64()))
    })
}

/// The kernel's high-water mark, last read when the notes are waiting in a full pipe.
fn peak_bytes(mut command: Command) -> Result<f64> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    std::io::Read::read_exact(child.stdout.as_mut().context("stdout is piped")?, &mut [0])?;
    thread::sleep(Duration::from_millis(50));
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    ensure!(child.wait_with_output()?.status.success(), "humroll failed on an hour of audio");
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(1024.0 * kibibytes.context("the kernel gave no peak")?.trim().parse::<f64>()?)
}

fn on_one_core(program: &Path) -> Command {
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", "0"]).arg(program);
    command
}
