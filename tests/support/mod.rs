//! What the tests share: a folder of their own, the program, and a tune to hum.

#[cfg(target_os = "linux")]
pub(crate) mod agent;
pub(crate) mod chords;
#[cfg(target_os = "linux")]
pub(crate) mod desktop;
#[cfg(target_os = "linux")]
pub(crate) mod screen;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use humroll_dsp::{
    Pitch, SampleRate, Seconds,
    synth::{self, Tone},
};
use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_humroll");
pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub(crate) const RATE: SampleRate = SampleRate(44_100);

/// The simulated FL's tempo.
pub(crate) const BPM: f64 = 140.0;
/// The beat on which each note of the tune starts, and its MIDI number.
pub(crate) const TUNE: [(i64, i64); 5] = [(0, 53), (1, 56), (2, 60), (4, 58), (5, 53)];
/// The length of each note, in beats.
const LENGTH: f64 = 0.75;

/// Pattern, channel, MIDI number, time and length.
pub(crate) type FlNote = [i64; 5];

/// The tune as it should land at 96 PPQ.
pub(crate) fn tune_in(pattern: i64, channel: i64) -> Vec<FlNote> {
    TUNE.iter().map(|&(beat, midi)| [pattern, channel, midi, beat * 96, (LENGTH * 96.0) as i64]).collect()
}

/// A `synth::groove` as steps of the simulated FL's Kick, Hat and Snare, in pattern 1.
pub(crate) fn steps_of(groove: &str) -> Vec<FlNote> {
    let step = |(sixteenth, letter): (i64, char)| {
        let channel = match letter {
            'k' => 0,
            'c' | 'o' => 2,
            's' => 3,
            _ => return None,
        };
        Some([1, channel, 60, 24 * sixteenth, 0])
    };
    (0..).zip(groove.chars()).filter_map(step).collect()
}

/// A folder in which the program sees no display, no microphone, no FL and none of the user's settings.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write_audio(&self, name: &str, samples: &[f32]) {
        humroll_audio::write_wav(&self.path(name), samples, RATE).unwrap();
    }

    /// Writes the tune, with bar 1 at `start` seconds.
    pub(crate) fn hum(&self, name: &str, start: f64) {
        let beat = 60.0 / BPM;
        let tone = |&(at, midi): &(i64, i64)| {
            Tone::new(Seconds(start + at as f64 * beat), Seconds(LENGTH * beat), Pitch(midi as f32))
        };
        self.write_audio(name, &synth::hum(&TUNE.iter().map(tone).collect::<Vec<_>>(), RATE));
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let others = env::var_os("PATH").unwrap();
        let folders = Path::new(PROGRAM).parent().map(Path::to_owned).into_iter();
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("PATH", env::join_paths(folders.chain(env::split_paths(&others))).unwrap());
        command.env("HUMROLL_HOME", self.path("home")).env("WINEPREFIX", self.path("wine"));
        command.env("XDG_RUNTIME_DIR", self.0.path()).env("XDG_CONFIG_HOME", self.path("config"));
        command.env("XDG_CACHE_HOME", self.path("cache"));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "PULSE_SERVER"] {
            command.env_remove(name);
        }
        command.env_remove("HUMROLL_FL_DIR").env_remove("HUMROLL_FL_SIM").env_remove("HUMROLL_MODELS");
        command
    }

    pub(crate) fn humroll(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(PROGRAM).args(arguments))
    }

    /// Runs what follows in a simulated FL, which keeps its state in `fl.json`.
    pub(crate) fn simulate(&self, switches: &[&str]) -> Command {
        let mut command = self.command(Path::new(ROOT).join("fl_scripts/simulate"));
        command.args(switches.iter().flat_map(|switch| ["--set", switch]));
        command.args(["--dump", "fl.json", "--"]);
        command
    }

    /// Runs shell commands in a simulated FL.
    pub(crate) fn in_fl(&self, switches: &[&str], script: &str) -> Run {
        Run::of(self.simulate(switches).args(["sh", "-ec", script]))
    }

    /// The folder of the one sketch that the window has made.
    pub(crate) fn sketch(&self) -> PathBuf {
        fs::read_dir(self.path("home/sketches")).unwrap().next().unwrap().unwrap().path()
    }

    pub(crate) fn document(&self) -> String {
        fs::read_to_string(self.sketch().join("sketch.toml")).unwrap()
    }

    pub(crate) fn fl(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("fl.json")).unwrap()).unwrap()
    }

    pub(crate) fn notes_in_fl(&self) -> Vec<FlNote> {
        let placed = |note: &Value| {
            ["pattern", "channel", "number", "time", "length"].map(|field| note[field].as_i64().unwrap())
        };
        self.fl()["notes"].as_array().unwrap().iter().map(placed).collect()
    }
}

/// A command that has ended.
#[derive(Debug)]
pub(crate) struct Run {
    status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub(crate) fn succeeds(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self
    }

    /// Checks the exit status, and that the message has each of `phrases`.
    #[track_caller]
    pub(crate) fn exits(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        assert!(phrases.iter().all(|phrase| self.stderr.contains(phrase)), "{phrases:?} in {self:#?}");
        assert!(!self.stderr.contains("panicked"), "{self:#?}");
        self
    }

    /// The numbers of a CSV result.
    pub(crate) fn rows(&self) -> Vec<Vec<f64>> {
        let mut lines = self.stdout.lines();
        assert_eq!(lines.next(), Some("onset_s,offset_s,midi,sung_midi,velocity,confidence"));
        lines.map(|line| line.split(',').map(|field| field.parse().unwrap()).collect()).collect()
    }
}

/// A recording of the corpus, which is no part of the project and may be absent. So a test that needs one is
/// ignored, and has a name that starts with `a_real_`, by which `scripts/test` runs it if the corpus is there.
pub(crate) fn corpus_file(name: &str) -> PathBuf {
    let file = Path::new(ROOT).join("../shared/corpus").join(name);
    assert!(file.is_file(), "this test needs {}", file.display());
    file
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        thread::sleep(Duration::from_millis(100));
    }
}
