use serde_json::Value;

use crate::support::Sandbox;

#[test]
fn a_chosen_folder_serves_later_installs_and_the_uninstall() {
    let sandbox = Sandbox::new();
    let script = sandbox.path("My FL/FL Studio/Settings/Piano roll scripts/humroll.pyscript");
    sandbox.humroll(&["fl", "install", "--dir", "My FL"]).exits(0, &["warning", "My FL had no FL Studio"]);
    assert!(script.is_file());
    sandbox.humroll(&["fl", "uninstall"]).succeeds();
    assert!(!script.exists());
    let again = sandbox.humroll(&["fl", "install"]).succeeds();
    assert!(again.stdout.contains("Restart FL Studio") && again.stderr.is_empty(), "{again:?}");
    assert!(script.is_file());
}

#[test]
fn the_doctor_passes_a_working_link_and_fails_a_broken_one() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.in_fl(&[], "humroll fl doctor").succeeds().stdout.contains("FAIL"));
    let broken = sandbox.in_fl(&["port=none"], "humroll fl doctor").exits(1, &[]);
    assert!(broken.stdout.contains("FAIL  MIDI port"), "{broken:#?}");
}

#[test]
fn help_describes_an_operation_and_corrects_a_wrong_name() {
    let sandbox = Sandbox::new();
    let json = sandbox.humroll(&["help", "lane_send", "--json"]).succeeds().stdout;
    let described: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(described["arguments"]["properties"]["replace"]["type"], "boolean");
    sandbox.humroll(&["help", "lane_snd"]).exits(2, &["lane_send"]);
}

#[test]
fn a_mistyped_command_is_corrected() {
    let sandbox = Sandbox::new();
    sandbox.humroll(&["transcibe", "hum.wav"]).exits(2, &["'transcribe'"]);
    sandbox.humroll(&["sned"]).exits(2, &["'send'"]);
    // A file of that name is meant for the window.
    sandbox.hum("sned", 0.0);
    sandbox.humroll(&["sned"]).exits(1, &["no display"]);
}
