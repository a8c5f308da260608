use serde_json::Value;

use crate::support::Desk;

#[test]
fn a_chosen_folder_serves_later_installs_and_the_uninstall() {
    let desk = Desk::new();
    let script = desk.path("My FL/FL Studio/Settings/Piano roll scripts/humroll.pyscript");
    desk.humroll(&["fl", "install", "--dir", "My FL"]).exits(0, &["warning", "My FL had no FL Studio"]);
    assert!(script.is_file());
    desk.humroll(&["fl", "uninstall"]).succeeds();
    assert!(!script.exists());
    let again = desk.humroll(&["fl", "install"]).succeeds();
    assert!(again.stdout.contains("Restart FL Studio") && again.stderr.is_empty(), "{again:?}");
    assert!(script.is_file());
}

#[test]
fn the_doctor_passes_a_working_link_and_fails_a_broken_one() {
    let desk = Desk::new();
    assert!(!desk.in_fl(&[], "humroll fl doctor").succeeds().stdout.contains("FAIL"));
    let broken = desk.in_fl(&["port=none"], "humroll fl doctor").exits(1, &[]);
    assert!(broken.stdout.contains("FAIL  MIDI port"), "{broken:#?}");
}

#[test]
fn help_describes_an_operation_and_corrects_a_wrong_name() {
    let desk = Desk::new();
    let json = desk.humroll(&["help", "lane_send", "--json"]).succeeds().stdout;
    let described: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(described["arguments"]["properties"]["replace"]["type"], "boolean");
    desk.humroll(&["help", "lane_snd"]).exits(2, &["lane_send"]);
}

#[test]
fn a_mistyped_command_is_corrected() {
    let desk = Desk::new();
    desk.humroll(&["transcibe", "hum.wav"]).exits(2, &["'transcribe'"]);
    desk.humroll(&["sned"]).exits(2, &["'send'"]);
    // A file of that name is meant for the window.
    desk.hum("sned", 0.0);
    desk.humroll(&["sned"]).exits(1, &["no display"]);
}
