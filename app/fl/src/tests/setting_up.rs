use std::fs;

use humroll_error::ErrorCode;
use humroll_link::{
    FlFolder, Setup,
    install::{install, uninstall},
};
use humroll_relay::Role;

use super::simulation::Simulation;
use crate::FlStudio;

#[test]
fn uninstalling_takes_out_all_that_is_ours_and_nothing_else() {
    let mut fl = Simulation::start(&[]);
    fl.humroll(Role::Command).project().unwrap();
    fl.quit();
    fs::write(fl.folder.roll_folder().join("Theirs.pyscript"), "").unwrap();

    assert_eq!(uninstall(&fl.folder).unwrap().scripts.len(), 2);
    assert!(!fl.folder.controller_folder().exists());
    let left: Vec<_> =
        fs::read_dir(fl.folder.roll_folder()).unwrap().map(|e| e.unwrap().file_name()).collect();
    assert_eq!(left, ["Theirs.pyscript"]);
    assert!(uninstall(&fl.folder).unwrap().to_string().contains("were not installed"));
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let refusal = install(&FlFolder::at(file.path()).unwrap()).unwrap_err();
    assert_eq!(refusal.code, ErrorCode::Io);
    assert!(refusal.message.contains(file.path().to_str().unwrap()), "{refusal}");
}

#[test]
fn choices_are_remembered_in_the_home_folder() {
    let fl = Simulation::start(&[]);
    let setup = Setup { forced_folder: None, ..fl.setup() };
    let earlier = FlStudio::with(setup.clone(), Role::Command);
    earlier.install(Some(fl.folder.path())).unwrap();
    earlier.choose_port("Loopback (A)").unwrap();

    let checks = FlStudio::with(setup, Role::Command).doctor();
    assert_eq!(checks[0].detail, fl.folder.path().to_str().unwrap());
    assert_eq!(checks[3].detail, "\"Loopback (A)\" is open.");
}

#[test]
fn the_doctor_passes_a_working_fl_without_touching_it() {
    let fl = Simulation::start(&[]);
    let checks = fl.humroll(Role::Command).doctor();
    assert_eq!(checks.iter().filter(|check| check.ok).count(), 8, "{checks:#?}");
    assert_eq!((fl.count("edits"), fl.count("key_presses")), (0, 0));
}

#[test]
fn the_doctor_names_the_stage_that_fails() {
    let failing = |fl: &Simulation| -> Vec<String> {
        fl.humroll(Role::Command)
            .doctor()
            .into_iter()
            .filter(|check| !check.ok)
            .map(|check| check.name)
            .collect()
    };
    for (switch, stage) in [
        ("port=none", "MIDI port"),
        ("controller=unassigned", "Controller script"),
        ("files=refused", "Piano-roll script"),
        ("hotkey=unarmed", "Piano-roll script"),
        ("hotkey=denied", "Hotkey"),
    ] {
        assert_eq!(failing(&Simulation::start(&[switch])), [stage]);
    }
    let mut fl = Simulation::start(&[]);
    fl.quit();
    assert_eq!(failing(&fl), ["FL Studio"]);
    uninstall(&fl.folder).unwrap();
    assert_eq!(failing(&fl), ["Scripts"]);
}
