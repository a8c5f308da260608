//! What users download or install, tried away from the checkout. `scripts/test-release` builds it first.

mod linux;
mod soak;
mod windows;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::support::{ROOT, Run, Sandbox, TUNE, chords::CHORDS};

/// Unpacks a system's archive in the sandbox, and returns its folder.
fn unpack(sandbox: &Sandbox, system: &str) -> PathBuf {
    let name = format!("humroll-{}-{system}-x86_64", env!("CARGO_PKG_VERSION"));
    let (tool, [unpack, into], ending) =
        if system == "linux" { ("tar", ["-xf", "-C"], "tar.gz") } else { ("unzip", ["-q", "-d"], "zip") };
    let archive = Path::new(ROOT).join(format!("target/dist/{name}.{ending}"));
    let downloads = sandbox.path("My downloads");
    fs::create_dir(&downloads).unwrap();
    Run::of(Command::new(tool).arg(unpack).arg(archive).arg(into).arg(&downloads)).succeeds();
    downloads.join(name)
}

/// `humroll` gives a command that starts the program.
fn hears_a_hum_and_chords(sandbox: &Sandbox, humroll: impl Fn() -> Command) {
    let pitches = |file: &str, engine: &str| {
        let mut command = humroll();
        command.args(["transcribe", file, "--format", "csv", "--engine", engine]);
        Vec::from_iter(Run::of(&mut command).exits(0, &[engine]).rows().iter().map(|row| row[2] as i64))
    };
    sandbox.hum("hum.wav", 0.3);
    sandbox.strum("chords.wav");
    assert_eq!(pitches("hum.wav", "pyin"), TUNE.map(|(_, midi)| midi));
    let mut chords = pitches("chords.wav", "basic-pitch");
    chords.chunks_mut(3).for_each(<[_]>::sort_unstable);
    assert_eq!(chords, CHORDS.map(|(_, keys)| keys).concat());
}
