//! `cargo xtask bench`: speed beside the peers in the same run, the wait after Stop, and memory.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use humroll_audio::FileAnalysis;
use humroll_dsp::{ANALYSIS_RATE, SampleRate, Seconds, Tracker, synth};
use humroll_score::Grid;
use humroll_sketch::{Settings, Sketch, Take};
use serde_json::Value;

const RUNS: usize = 21;
const PEERS: [&str; 2] = ["swift-f0", "librosa-pyin"];
const RATE: SampleRate = SampleRate(44_100);
const MINUTE: Seconds = Seconds(60.0);

pub(crate) fn run(corpus: &Path, python: &Path) -> Result<()> {
    let (humroll, scratch) = (build_humroll()?, tempfile::tempdir()?);
    let singing = singing(corpus)?;
    let (minute, hour) = (scratch.path().join("minute.wav"), scratch.path().join("hour.wav"));
    write_looped(&minute, &singing, MINUTE)?;

    let ours = median(|| time_transcribing(on_one_core(&humroll), &minute))?;
    println!("A minute of 44.1 kHz WAV, whole process, one core: {:.1} ms", ours.0 * 1e3);
    let script = corpus.join("../tools/peers.py");
    for peer in PEERS {
        if !python.exists() || !script.exists() {
            println!("  {peer} was not timed: that needs {} and {}", python.display(), script.display());
            continue;
        }
        let report = output_of(on_one_core(python).arg(&script).arg(peer).arg(scratch.path()).arg(&minute))?;
        let theirs = time_spent(&report).with_context(|| format!("peers.py gave no time: {report}"))?;
        println!(
            "  {peer}, warm: {:.0} ms; humroll is {:.1} times as fast",
            theirs.0 * 1e3,
            theirs.0 / ours.0
        );
    }

    println!("Stop to saved, quantised notes, one-minute take: {:.1} ms", time_stopping(&singing)?.0 * 1e3);

    write_looped(&hour, &singing, MINUTE * 60.0)?;
    let (one_core, all_cores) =
        (time_transcribing(on_one_core(&humroll), &hour)?, time_transcribing(Command::new(&humroll), &hour)?);
    let cores = thread::available_parallelism()?;
    println!("An hour: {:.2} s on one core, {:.2} s on {cores}", one_core.0, all_cores.0);
    println!("An hour, peak memory: {:.0} MB", peak_bytes(&humroll, &hour)? / 1e6);
    Ok(())
}

/// Samples at [`RATE`].
fn singing(corpus: &Path) -> Result<Vec<f32>> {
    let path = corpus.join("lyrics/vocadito_1.flac");
    if !path.exists() {
        println!("There is no {}, so the audio is the synthesised demo.", path.display());
        return Ok(synth::demo(RATE));
    }
    let (samples, rate) = humroll_audio::decode_file(&path)?;
    ensure!(rate == RATE, "{} is not at 44.1 kHz", path.display());
    Ok(samples)
}

fn write_looped(path: &Path, samples: &[f32], length: Seconds) -> Result<()> {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: RATE.0,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(path, format)?;
    for sample in samples.iter().cycle().take(RATE.samples(length).0 as usize) {
        wav.write_sample((sample * 32767.0) as i16)?;
    }
    Ok(wav.finalize()?)
}

fn build_humroll() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(crate::workspace());
    cargo.args(["build", "--release", "--package", "humroll", "--message-format", "json-render-diagnostics"]);
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    output_of(&mut cargo)?.lines().rev().find_map(executable).context("cargo built no executable")
}

fn median(mut time: impl FnMut() -> Result<Seconds>) -> Result<Seconds> {
    let mut times = (0..RUNS).map(|_| time()).collect::<Result<Vec<_>>>()?;
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(times[RUNS / 2])
}

fn time_transcribing(mut humroll: Command, audio: &Path) -> Result<Seconds> {
    let start = Instant::now();
    let csv = output_of(humroll.arg("transcribe").arg(audio).args(["--format", "csv"]))?;
    ensure!(csv.lines().count() > 50, "humroll found too few notes:\n{csv}");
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
    let mut settings = Settings::default();
    settings.grid = Some(Grid::SIXTEENTH);
    median(|| {
        let folder = tempfile::tempdir()?;
        let mut sketch = Sketch::create(folder.path())?;
        let path = sketch.new_recording().context("a saved sketch has a place for recordings")?;
        humroll_audio::write_wav(&path, &take, ANALYSIS_RATE)?;
        let mut tracker = Tracker::new();
        tracker.push(&take);

        let start = Instant::now();
        let heard = FileAnalysis { analysis: tracker.finish(), warnings: Vec::new() };
        let lane = sketch.add_take(&Take::recorded(&path, heard), None, &settings)?;
        ensure!(lane.accepted().len() > 50, "the take has too few notes");
        Ok(Seconds(start.elapsed().as_secs_f64()))
    })
}

/// The kernel's high-water mark, last read when the notes are waiting in a full pipe.
fn peak_bytes(humroll: &Path, audio: &Path) -> Result<f64> {
    let mut command = Command::new(humroll);
    command.arg("transcribe").arg(audio).args(["--format", "csv"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    std::io::Read::read_exact(child.stdout.as_mut().context("stdout is piped")?, &mut [0])?;
    thread::sleep(Duration::from_millis(50));
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    ensure!(child.wait_with_output()?.status.success(), "humroll failed on an hour of audio");
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(1024.0 * kibibytes.context("the kernel gave no peak")?.trim().parse::<f64>()?)
}

/// Reads "PEER: 60.0 s of audio in 12.345 s, ...".
fn time_spent(report: &str) -> Option<Seconds> {
    report.split_once(" of audio in ")?.1.split_once(" s")?.0.parse().ok().map(Seconds)
}

fn on_one_core(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", "0"]).arg(program);
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
