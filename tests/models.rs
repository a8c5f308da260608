use std::{fs, process::Command};

use crate::support::{Run, Sandbox, TUNE};

const BY_HAND: [&str; 3] = ["nmp.onnx", "libonnxruntime", "home/models"];

fn installed(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path("home/models")).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// pip finds only the wheels in the sandbox's own folder.
fn offline(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command("humroll");
    command.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", sandbox.path(""));
    command
}

#[test]
fn the_first_use_of_chords_fetches_the_model_and_fetch_mends_a_damaged_one() {
    let sandbox = Sandbox::new();
    sandbox.strum("chords.wav");
    sandbox
        .humroll(&["transcribe", "chords.wav", "--engine", "basic-pitch"])
        .exits(0, &["Downloading", "12 notes"]);
    assert_eq!(installed(&sandbox), ["libonnxruntime.so.1.23.2", "nmp.onnx"]);
    let again = Run::of(offline(&sandbox).args(["models", "fetch"])).succeeds();
    assert_eq!((again.stdout.lines().count(), again.stderr.as_str()), (2, ""));

    for name in installed(&sandbox) {
        let path = sandbox.path("home/models").join(&name);
        let mut bytes = fs::read(&path).unwrap();
        let quarter = bytes.len() / 4;
        bytes[quarter..2 * quarter].fill(0);
        fs::write(path, bytes).unwrap();
        sandbox
            .humroll(&["transcribe", "chords.wav"])
            .exits(0, &["(pyin)", &format!("{name} is damaged"), "models fetch"]);
        sandbox.humroll(&["models", "fetch"]).succeeds();
        sandbox.humroll(&["transcribe", "chords.wav"]).exits(0, &["(basic-pitch)"]);
    }
}

#[test]
fn without_the_model_a_hum_needs_nothing_and_chords_fall_back_and_say_so() {
    let sandbox = Sandbox::new();
    sandbox.hum("hum.wav", 0.5);
    sandbox.strum("chords.wav");
    let hum = sandbox.humroll(&["transcribe", "hum.wav", "--format", "csv"]).succeeds();
    assert!(hum.rows().len() == TUNE.len() && !hum.stderr.contains("Basic Pitch"), "{hum:?}");
    sandbox.humroll(&["transcribe", "chords.wav"]).exits(0, &["(pyin)", "warning", "humroll models fetch"]);
    assert_eq!(installed(&sandbox), [""; 0]);
}

#[test]
fn offline_or_without_pip_the_error_says_which_files_to_put_where() {
    let sandbox = Sandbox::new();
    Run::of(offline(&sandbox).args(["models", "fetch"])).exits(1, &["could not download"]).exits(1, &BY_HAND);
    let mut without_pip = sandbox.command(env!("CARGO_BIN_EXE_humroll"));
    without_pip.env("PATH", sandbox.path("")).args(["models", "fetch"]);
    Run::of(&mut without_pip).exits(1, &["pip was not found"]).exits(1, &BY_HAND);
    assert_eq!(installed(&sandbox), [""; 0]);
}

#[test]
fn a_wheel_with_another_sum_is_not_installed() {
    let sandbox = Sandbox::new();
    let script = "import zipfile
with zipfile.ZipFile('basic_pitch-0.4.0-py3-none-any.whl', 'w') as wheel:
    wheel.writestr('basic_pitch-0.4.0.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: basic-pitch\\nVersion: 0.4.0')
    wheel.writestr('basic_pitch-0.4.0.dist-info/WHEEL', 'Wheel-Version: 1.0')
    wheel.writestr('basic_pitch/saved_models/icassp_2022/nmp.onnx', 'another model')";
    Run::of(sandbox.command("python3").args(["-c", script])).succeeds();
    Run::of(offline(&sandbox).args(["models", "fetch"])).exits(1, &["SHA-256", "not installed"]);
    assert_eq!(installed(&sandbox), [""; 0]);
}
