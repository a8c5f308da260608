use std::{fs, sync::atomic::AtomicBool};

use humroll_error::ErrorCode;
use humroll_link::{Link, Timeout, call};
use humroll_relay::Role;
use humroll_score::{Bpm, ChannelIndex, Meter, PatternNumber, Ppq};

use super::simulation::{Simulation, riff};

#[test]
fn the_project_reads_true_and_reading_changes_nothing() {
    let name = "\"\\n\" \u{431}\u{430}\u{441} \u{1f3b8}\t__import__('os')";
    let rename = format!("channel-name=1:{name}");
    let gaps = ["note=3:0:60:0:24", "note=998:0:60:0:24", "pattern-name=7:Chorus"];
    let settings = ["tempo=87.5", "ppq=960", "meter=6/8", "group=last-four", "channel=2", &rename];
    let fl = Simulation::start(&[&gaps[..], &settings].concat());
    let project = fl.humroll(Role::Window).project().unwrap();

    assert_eq!((project.tempo, project.ppq), (Bpm(87.5), Ppq(960)));
    assert_eq!(project.meter, Meter { numerator: 6, denominator: 8 });
    assert_eq!((project.channels.len(), project.channels[1].name.as_str()), (8, name));
    assert_eq!(
        project.patterns.iter().map(|pattern| pattern.number.0).collect::<Vec<_>>(),
        [1, 3, 7, 998, 999]
    );
    assert_eq!(project.patterns[2].name, "Chorus");
    assert_eq!(
        (project.selected_channel, project.current_pattern),
        (Some(ChannelIndex(2)), PatternNumber(1))
    );
    assert!(project.fl_version.contains("26.1.7"));
    assert_eq!((fl.count("edits"), fl.count("key_presses")), (0, 0));
}

#[test]
fn a_write_runs_once_through_torn_replies_and_lost_rings() {
    let fl = Simulation::start(&["torn-writes=2", "lost-midi=3"]);
    let link = Link::new(fl.setup(), &fl.folder);
    let connection = link.greet(Timeout::Brief, &AtomicBool::new(false)).unwrap();
    for pattern in 1..=20 {
        connection.run::<((),)>(&[call!("patterns.jumpToPattern", pattern)]).unwrap();
        assert_eq!(connection.run(&[call!("patterns.patternNumber")]), Ok((pattern,)));
    }
    assert_eq!(fl.count("edits"), 20);
}

#[test]
fn a_write_cut_off_by_a_reload_is_unknown_and_is_not_sent_again() {
    let fl = Simulation::start(&["reload-on=patterns.jumpToPattern"]);
    assert_eq!(fl.send(&riff()).unwrap_err().code, ErrorCode::LinkLost);
    assert_eq!(fl.count("edits"), 1);
    assert!(fl.send(&riff()).unwrap().confirmed);
}

#[test]
fn a_read_cut_off_by_a_reload_starts_again() {
    let fl = Simulation::start(&["reload-on=mixer.getCurrentTempo"]);
    assert_eq!(fl.humroll(Role::Window).project().unwrap().tempo, Bpm(140.0));
}

#[test]
fn with_two_copies_of_fl_neither_is_touched() {
    let fl = Simulation::start(&["copies=2"]);
    assert_eq!(fl.send(&riff()).unwrap_err().code, ErrorCode::TwoCopies);
    assert_eq!((fl.count("edits"), fl.count("key_presses")), (0, 0));
}

#[test]
fn a_busy_fl_says_so_and_works_afterwards() {
    for (profile, dialog) in [("2026", "open"), ("2026", "unforeseen"), ("2024", "unforeseen")] {
        let fl = Simulation::of_profile(profile, &[&format!("dialog={dialog}")]);
        assert_eq!(fl.send(&riff()).unwrap_err().code, ErrorCode::Busy);
        fl.user("dialog=none");
        assert!(fl.send(&riff()).unwrap().confirmed);
    }
}

#[test]
fn a_script_of_another_version_is_noticed_on_disk_and_in_fl() {
    let fl = Simulation::start(&[]);
    let humroll = fl.humroll(Role::Window);
    let current = fs::read_to_string(fl.folder.controller_script()).unwrap();
    let older = current.replace(&humroll_fl_scripts::controller_hash(), "older");
    fs::write(fl.folder.controller_script(), older).unwrap();
    assert!(humroll.project().unwrap_err().message.contains("Run `humroll fl install`"));

    fl.user("reload");
    fs::write(fl.folder.controller_script(), current).unwrap();
    assert!(humroll.project().unwrap_err().message.contains("Restart FL"));
    fl.user("reload");
    assert!(humroll.project().is_ok());
}
