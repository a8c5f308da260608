//! A drum lane goes to several channels as one send, and is updated and taken back as one.

use std::{
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use humroll_error::ErrorCode;
use humroll_relay::Role;
use humroll_score::{Beats, ChannelIndex, DrumRouting, DrumRow, Note, NoteNumber, PatternNumber};

use super::simulation::Simulation;
use crate::{Delivery, DrumMap, Replace, Source, Stage, SyncState};

const PROFILES: [&str; 5] = ["20.9", "21", "2024", "2025", "2026"];
/// The notes of the rows.
const KICK: i64 = 36;
const SNARE: i64 = 38;
const CLOSED: i64 = 42;
const OPEN: i64 = 46;

/// A row's note, a sixteenth, and a velocity in FL's 128ths.
type Hit = (i64, f64, u8);
/// Channel, MIDI number, time, length and velocity.
type Held = [i64; 5];

const BEAT: [Hit; 6] = [
    (KICK, 0.0, 120),
    (CLOSED, 2.0, 60),
    (SNARE, 4.0, 110),
    (OPEN, 6.0, 70),
    (KICK, 10.0, 90),
    (SNARE, 20.0, 100),
];
/// It is in Kick, Hat and Snare.
const BEAT_IN_FL: [Held; 6] = [
    [0, 60, 0, 0, 120],
    [0, 60, 240, 0, 90],
    [2, 60, 48, 0, 60],
    [2, 60, 144, 0, 70],
    [3, 60, 96, 0, 110],
    [3, 60, 480, 0, 100],
];
/// The first kick is softer, the second is a snare, and the open hat has gone.
const FIXED: [Hit; 5] =
    [(KICK, 0.0, 80), (CLOSED, 2.0, 60), (SNARE, 4.0, 110), (SNARE, 10.0, 90), (SNARE, 20.0, 100)];
const FIXED_IN_FL: [Held; 5] =
    [[0, 60, 0, 0, 80], [2, 60, 48, 0, 60], [3, 60, 96, 0, 110], [3, 60, 240, 0, 90], [3, 60, 480, 0, 100]];

/// A step in Kick, one in Clap, and a note between the steps of Hat.
const PRODUCER: [&str; 3] = ["note=2:0:60:192:0", "note=2:1:60:96:0", "note=2:2:64:300:10"];
const PRODUCERS: [Held; 3] = [[0, 60, 192, 0, 100], [1, 60, 96, 0, 100], [2, 64, 300, 10, 100]];

/// For Pattern 2, with each row in its own channel.
fn lane(hits: &[Hit]) -> Delivery {
    let note = |&(row, step, velocity): &Hit| {
        Note::new(Beats(step / 4.0), Beats(0.4), NoteNumber::saturating(row), f32::from(velocity) / 128.0)
    };
    Delivery {
        notes: hits.iter().map(note).collect(),
        channel: None,
        pattern: Some(PatternNumber(2)),
        source: Source::lane(Path::new("sketch"), "drums"),
        replace: Replace::EarlierSend,
        drums: Some(DrumMap { rows: DrumRow::standard().to_vec(), routing: DrumRouting::Rows }),
    }
}

/// The same, all for Keys.
fn kit(hits: &[Hit], routing: DrumRouting) -> Delivery {
    let drums = Some(DrumMap { rows: DrumRow::standard().to_vec(), routing });
    Delivery { channel: Some(ChannelIndex(7)), drums, ..lane(hits) }
}

/// Some hats are swung, so that Hat takes the piano roll, and a snare is late.
fn swung() -> Delivery {
    lane(&[(KICK, 0.0, 120), (CLOSED, 2.0, 60), (CLOSED, 3.25, 50), (SNARE, 15.5, 110)])
}

impl Simulation {
    fn held(&self) -> Vec<Held> {
        let held = |note: &serde_json::Value| {
            assert_eq!(note["pattern"], 2);
            let [channel, number, time, length] =
                ["channel", "number", "time", "length"].map(|field| note[field].as_i64().unwrap());
            [channel, number, time, length, (note["velocity"].as_f64().unwrap() * 128.0).round() as i64]
        };
        self.user("look")["notes"].as_array().unwrap().iter().map(held).collect()
    }

    #[track_caller]
    fn holds(&self, groups: &[&[Held]]) {
        let mut notes = self.held();
        let mut wanted = groups.concat();
        notes.sort_unstable();
        wanted.sort_unstable();
        assert_eq!(notes, wanted);
    }
}

#[test]
fn on_every_fl_steps_are_sent_updated_and_taken_back_without_a_key_press() {
    for profile in PROFILES {
        let fl = Simulation::of_profile(profile, &[&PRODUCER[..], &["user=away"]].concat());
        assert_eq!(fl.state_of(&lane(&BEAT)), SyncState::NotSent);
        let sent = fl.send(&lane(&BEAT)).unwrap();
        assert_eq!(sent.to_string(), "6 hits in Kick, Hat and Snare, Pattern 2.", "{profile}");
        fl.holds(&[&PRODUCERS, &BEAT_IN_FL]);
        let states = [&BEAT[..], &FIXED].map(|hits| fl.state_of(&lane(hits)));
        assert_eq!(states, [SyncState::Current, SyncState::Outdated(3)]);
        assert_eq!(fl.send(&lane(&BEAT)).unwrap().checkpoint, None);

        let said = fl.send(&lane(&FIXED)).unwrap().to_string();
        assert_eq!(said, "Updated 3 hits in Kick, Hat and Snare, Pattern 2.");
        fl.holds(&[&PRODUCERS, &FIXED_IN_FL]);

        fl.user("pattern=5");
        let said = fl.take_back(None).unwrap().to_string();
        assert_eq!(said, "Took 2 hits back from Kick, Hat and Snare, Pattern 2, and restored 3.");
        fl.holds(&[&PRODUCERS, &BEAT_IN_FL]);
        fl.take_back(Some(lane(&BEAT).source)).unwrap();
        fl.holds(&[&PRODUCERS]);
        assert_eq!(fl.count("key_presses"), 0);
        assert_eq!(
            (&fl.user("look")["current_pattern"], fl.state_of(&lane(&BEAT))),
            (&5.into(), SyncState::NotSent)
        );
    }
}

#[test]
fn the_producers_steps_and_their_changes_to_ours_stay() {
    for profile in ["20.9", "2026"] {
        // They have a tuned kick where the lane has its first.
        let fl = Simulation::of_profile(profile, &["note=2:0:55:0:0", "hotkey=denied"]);
        assert_eq!(fl.send(&lane(&BEAT)).unwrap().already_there, 1);
        fl.user("delete 2 3 0");
        fl.user("move 2 2 0 2 0");
        fl.user("note=2:3:60:288:0");
        fl.user("note=2:1:60:96:0");
        let theirs = [[0, 55, 0, 0, 100], [1, 60, 96, 0, 100], [2, 62, 48, 0, 60], [3, 60, 288, 0, 100]];

        assert_eq!(fl.send(&lane(&FIXED)).unwrap().changed_in_fl, 2);
        fl.holds(&[&theirs, &FIXED_IN_FL[3..]]);
        for _ in 0..2 {
            fl.take_back(None).unwrap();
        }
        fl.holds(&[&theirs]);
    }
}

/// The producer draws a note on the step of the second kick, where the step sequencer does not show it.
fn with_a_hidden_note(profile: &str) -> (Simulation, [Held; 1]) {
    let fl = Simulation::of_profile(profile, &[]);
    fl.send(&lane(&BEAT)).unwrap();
    fl.user("note=2:0:48:240:96");
    (fl, [[0, 48, 240, 96, 100]])
}

#[test]
fn a_note_drawn_on_one_of_our_steps_outlasts_that_step() {
    let (fl, drawn) = with_a_hidden_note("2026");
    fl.send(&lane(&FIXED)).unwrap();
    fl.holds(&[&drawn, &FIXED_IN_FL]);
    for _ in 0..2 {
        fl.take_back(None).unwrap();
    }
    fl.holds(&[&drawn]);
}

#[test]
fn where_such_a_note_cannot_be_ruled_out_the_steps_stay_and_that_is_said() {
    let (fl, drawn) = with_a_hidden_note("21");
    assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::Unsupported);
    let said = fl.send(&lane(&FIXED)).unwrap().to_string();
    assert!(said.contains("2 old hits in Kick could not be updated"), "{said}");
    fl.holds(&[&drawn, &BEAT_IN_FL, &FIXED_IN_FL[3..4]]);
    assert!(matches!(fl.state_of(&lane(&FIXED)), SyncState::Outdated(_)));
}

#[test]
fn force_takes_such_steps_back() {
    let fl = Simulation::of_profile("20.9", &[]);
    fl.send(&lane(&BEAT)).unwrap();
    fl.user("note=2:4:36:5:24");
    assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::Unsupported);
    fl.humroll(Role::Command).take_back(None, true, &mut |_| (), &AtomicBool::new(false)).unwrap();
    fl.holds(&[&[[4, 36, 5, 24, 100]]]);
}

#[test]
fn hits_between_sixteenths_go_to_the_piano_roll_and_add_no_bar() {
    let fl = Simulation::start(&PRODUCER);
    assert!(fl.send(&swung()).unwrap().confirmed);
    let arrived = [[0, 60, 0, 0, 120], [2, 60, 48, 0, 60], [2, 60, 78, 24, 50], [3, 60, 372, 12, 110]];
    fl.holds(&[&PRODUCERS, &arrived]);
    assert_eq!(fl.state_of(&swung()), SyncState::Current);

    fl.send(&lane(&BEAT)).unwrap();
    fl.holds(&[&PRODUCERS, &BEAT_IN_FL]);
    fl.take_back(None).unwrap();
    fl.holds(&[&PRODUCERS, &arrived]);
    fl.take_back(None).unwrap();
    fl.holds(&[&PRODUCERS]);
}

#[test]
fn where_piano_rolls_cannot_be_read_they_are_shifted_steps_or_nothing_is_sent() {
    for profile in ["20.9", "21"] {
        let fl = Simulation::of_profile(profile, &["ppq=960"]);
        let roll = lane(&[(KICK, 0.0, 120), (SNARE, 4.0, 90), (SNARE, 4.5, 90)]);
        assert_eq!(fl.send(&roll).unwrap_err().code, ErrorCode::Unsupported);
        fl.holds(&[]);
        assert!(fl.send(&swung()).unwrap().confirmed);
        fl.holds(&[&[[0, 60, 0, 0, 120], [2, 60, 480, 0, 60], [2, 60, 780, 0, 50], [3, 60, 3720, 0, 110]]]);
        fl.take_back(None).unwrap();
        fl.holds(&[]);
    }
}

#[test]
fn a_row_without_a_channel_stops_the_send_before_anything_is_written() {
    let fl = Simulation::start(&["channel-name=3:808"]);
    let error = fl.send(&lane(&BEAT)).unwrap_err();
    assert!(error.code == ErrorCode::NoChannel && error.message.contains("\"Snare\""), "{error}");
    assert_eq!(fl.count("edits"), 0);
    assert_eq!(fl.send(&lane(&BEAT[..2])).unwrap().added, 2);
}

#[test]
fn a_row_that_is_emptied_or_gets_another_channel_leaves_its_old_one() {
    let fl = Simulation::start(&["hotkey=denied"]);
    fl.send(&lane(&BEAT)).unwrap();
    let mut moved = lane(&[BEAT[0], BEAT[2]]);
    moved.drums.as_mut().unwrap().rows[1].channel = Some(ChannelIndex(1));
    assert!(matches!(fl.state_of(&moved), SyncState::Outdated(_)));
    fl.send(&moved).unwrap();
    fl.holds(&[&[BEAT_IN_FL[0], [1, 60, 96, 0, 110]]]);
    assert_eq!(fl.state_of(&moved), SyncState::Current);
    fl.take_back(None).unwrap();
    fl.holds(&[&BEAT_IN_FL]);
}

#[test]
fn rows_that_share_a_channel_and_a_step_give_it_the_louder_hit() {
    let fl = Simulation::start(&[]);
    fl.send(&lane(&[(CLOSED, 1.0, 0), (CLOSED, 2.0, 60), (OPEN, 2.0, 128)])).unwrap();
    fl.holds(&[&[[2, 60, 24, 0, 1], [2, 60, 48, 0, 127]]]);
}

#[test]
fn all_rows_can_go_to_one_channel_on_their_own_notes() {
    const CLAP: i64 = 39;
    let fl = Simulation::start(&["hotkey=denied"]);
    let hits = [(KICK, 0.0, 120), (CLAP, 4.0, 90)];
    for (routing, clap) in [(DrumRouting::GeneralMidi, 39), (DrumRouting::Fpc, 40)] {
        fl.send(&kit(&hits, routing)).unwrap();
        fl.holds(&[&[[7, 36, 0, 0, 120], [7, clap, 96, 0, 90]]]);
    }

    // A step shows one note, so drums that strike together take the piano roll.
    fl.user("hotkey=armed");
    fl.user("menu");
    fl.send(&kit(&[(KICK, 0.0, 120), (CLOSED, 0.0, 50)], DrumRouting::Fpc)).unwrap();
    fl.holds(&[&[[7, 36, 0, 0, 120], [7, 42, 0, 0, 50]]]);
    fl.take_back(None).unwrap();
    fl.holds(&[&[[7, 36, 0, 0, 120], [7, 40, 96, 0, 90]]]);
}

#[test]
fn a_kit_that_steps_cannot_hold_is_added_to_a_roll_that_cannot_be_read() {
    let fl = Simulation::of_profile("21", &[]);
    let sent = fl.send_while(&kit(&[(KICK, 0.0, 120), (CLOSED, 0.0, 50)], DrumRouting::GeneralMidi), drop);
    assert!(!sent.unwrap().confirmed);
    fl.holds(&[&[[7, 36, 0, 38, 120], [7, 42, 0, 38, 50]]]);
}

/// Sends, and has the user take `action` when the `nth` roll is about to be written.
fn send_with_mishap(fl: &Simulation, delivery: &Delivery, nth: usize, action: &str) -> humroll_error::Error {
    let mut writes = 0;
    let interfere = |stage| {
        writes += usize::from(stage == Stage::Writing);
        if stage == Stage::Writing && writes == nth {
            fl.user(action);
        }
    };
    fl.send_while(delivery, interfere).unwrap_err()
}

#[test]
fn when_one_channel_fails_the_others_are_put_back() {
    for profile in ["20.9", "2026"] {
        let fl = Simulation::of_profile(profile, &[&PRODUCER[..], &["hotkey=denied"]].concat());
        // Hat's steps come on, and do not take their velocities.
        let error = send_with_mishap(&fl, &lane(&BEAT), 2, "ignore=channels.setStepParameterByIndex");
        assert!(error.code == ErrorCode::NotApplied && error.message.contains("Nothing was sent"), "{error}");
        fl.holds(&[&PRODUCERS]);
        assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::NotFound);

        fl.user("ignore=");
        fl.send(&lane(&BEAT)).unwrap();
        send_with_mishap(&fl, &lane(&FIXED), 3, "reload-on=channels.setGridBit");
        fl.holds(&[&PRODUCERS, &BEAT_IN_FL]);
        fl.send(&lane(&FIXED)).unwrap();
        fl.holds(&[&PRODUCERS, &FIXED_IN_FL]);
    }
}

#[test]
fn when_a_piano_roll_fails_the_steps_and_the_other_roll_are_put_back() {
    let fl = Simulation::start(&PRODUCER);
    let error = send_with_mishap(&fl, &swung(), 3, "note=2:2:70:7:7");
    assert!(error.code == ErrorCode::RollChanged && error.message.contains("Nothing was sent"), "{error}");
    fl.holds(&[&PRODUCERS, &[[2, 70, 7, 7, 100]]]);
}

#[test]
fn a_cancel_leaves_nothing_and_waits_for_nobody() {
    let fl = Simulation::start(&["hotkey=denied"]);
    let cancel = AtomicBool::new(false);
    let mut asked = 0;
    let mut at = |stage| {
        asked += usize::from(stage == Stage::WaitingForUser);
        match stage {
            // Both piano rolls are read, the kick is written, and then the producer gives up.
            Stage::WaitingForUser if asked <= 2 => _ = fl.user("menu"),
            Stage::WaitingForUser => cancel.store(true, Ordering::Relaxed),
            _ => {}
        }
    };
    let error = fl.humroll(Role::Command).send(&swung(), &mut at, &cancel).unwrap_err();
    assert!(error.code == ErrorCode::Cancelled && error.message.contains("taken back"), "{error}");
    fl.holds(&[]);
}

#[test]
fn what_cannot_be_put_back_at_once_is_named_and_can_be_taken_back() {
    let fl = Simulation::start(&[]);
    let error = send_with_mishap(&fl, &lane(&BEAT), 2, "dialog=open");
    assert!(error.code == ErrorCode::Interrupted && error.message.contains("Kick may have"), "{error}");
    fl.user("dialog=none");
    fl.take_back(None).unwrap();
    fl.holds(&[]);
}

#[test]
fn a_send_is_known_after_a_restart_and_not_in_another_project() {
    let fl = Simulation::start(&["user=attentive"]);
    fl.send(&lane(&BEAT)).unwrap();
    fl.user("restart");
    assert_eq!(fl.state_of(&lane(&BEAT)), SyncState::SentEarlier);
    fl.send_while(&lane(&FIXED), drop).unwrap();
    fl.holds(&[&FIXED_IN_FL]);

    for action in ["load-project", "note=2:3:60:480:0"] {
        fl.user(action);
    }
    assert_eq!(fl.take_back(None).unwrap_err().code, ErrorCode::ProjectChanged);
    fl.holds(&[&FIXED_IN_FL[4..]]);
}

#[test]
fn replacing_everything_clears_the_channels_of_the_rows_as_they_were_counted() {
    let fl = Simulation::start(&PRODUCER);
    let replacing = |as_counted| Delivery { replace: Replace::Everything { as_counted }, ..lane(&BEAT) };
    let count =
        fl.humroll(Role::Window).count_replaced(&replacing(None), &mut |_| (), &AtomicBool::new(false));
    let count = count.unwrap();
    assert_eq!((count.of_producer, &*count.place()), (2, "Kick, Hat and Snare, Pattern 2"));
    assert_eq!(fl.send(&replacing(Some(!count.digest))).unwrap_err().code, ErrorCode::RollChanged);
    assert_eq!(fl.send(&replacing(Some(count.digest))).unwrap().removed_of_producer, 2);
    fl.holds(&[&PRODUCERS[1..2], &BEAT_IN_FL]);
    fl.take_back(None).unwrap();
    fl.holds(&[&PRODUCERS]);
}

#[test]
fn a_checkpoint_of_steps_is_restored_on_any_fl() {
    for profile in ["20.9", "2026"] {
        let fl = Simulation::of_profile(profile, &PRODUCER);
        let first = fl.send(&lane(&BEAT)).unwrap().checkpoint.unwrap();
        fl.send(&lane(&FIXED)).unwrap();
        let restore = fl
            .humroll(Role::Command)
            .transaction(&mut |_| (), &AtomicBool::new(false), |fl| fl.restore(first, false));
        assert_eq!(restore.unwrap().not_restored, [""; 0]);
        fl.holds(&[&PRODUCERS]);
    }
}

#[test]
fn a_step_is_a_sixteenth_in_any_time_signature_and_a_short_pattern_is_mentioned() {
    let fl = Simulation::start(&["meter=6/8", "hotkey=denied"]);
    let shorten = |fl: &mut crate::transaction::Transaction<'_>| {
        fl.set(crate::control::Control::PatternSteps(PatternNumber(2)), 16_i64)
    };
    fl.humroll(Role::Command).transaction(&mut |_| (), &AtomicBool::new(false), shorten).unwrap();
    let sent = fl.send(&lane(&BEAT)).unwrap();
    assert_eq!(
        sent.warnings,
        ["The pattern is fixed at 16 steps, so later hits will not play. Lengthen it."]
    );
    fl.holds(&[&BEAT_IN_FL]);
    fl.take_back(None).unwrap();
    fl.holds(&[]);
}

#[test]
fn through_lost_messages_and_reloads_a_send_does_what_it_says() {
    for (profile, seed) in [("20.9", 1), ("2024", 2), ("2026", 3)] {
        let chaos = format!("chaos={seed}");
        let fl = Simulation::of_profile(profile, &[&PRODUCER[..], &[&chaos, "chaos-scale=4"]].concat());
        for (hits, in_fl) in
            [(&BEAT[..], &BEAT_IN_FL[..]), (&FIXED, &FIXED_IN_FL)].into_iter().cycle().take(4)
        {
            let before = fl.held();
            match fl.send(&lane(hits)) {
                Ok(sent) if sent.warnings.is_empty() => fl.holds(&[&PRODUCERS, in_fl]),
                Err(error) if error.code != ErrorCode::Interrupted => fl.holds(&[&before]),
                _ => assert!(PRODUCERS.iter().all(|note| fl.held().contains(note))),
            }
        }
    }
}

#[test]
fn swung_hits_are_updated_after_a_restart_and_cost_a_new_project_no_key_press() {
    let fl = Simulation::start(&["user=attentive"]);
    fl.send(&swung()).unwrap();
    fl.restart();
    fl.send_while(&lane(&BEAT), drop).unwrap();
    fl.holds(&[&BEAT_IN_FL]);

    fl.send(&swung()).unwrap();
    fl.user("load-project");
    let key_presses = fl.count("key_presses");
    fl.send(&lane(&BEAT)).unwrap();
    fl.holds(&[&BEAT_IN_FL]);
    assert_eq!(fl.count("key_presses"), key_presses);
}

#[test]
fn a_send_that_was_undone_in_fl_is_sent_whole_again() {
    let fl = Simulation::start(&["hotkey=denied"]);
    fl.send(&lane(&BEAT)).unwrap();
    while !fl.held().is_empty() {
        fl.user("undo");
    }
    assert_eq!(fl.send(&lane(&BEAT)).unwrap().added, BEAT.len());
    fl.holds(&[&BEAT_IN_FL]);
}

#[test]
fn two_lanes_share_the_channels_and_each_takes_back_its_own() {
    let fl = Simulation::of_profile("20.9", &[]);
    let other = Delivery {
        source: Source::lane(Path::new("sketch"), "other"),
        ..lane(&[BEAT[0], (CLOSED, 9.0, 40)])
    };
    fl.send(&lane(&BEAT)).unwrap();
    fl.send(&other).unwrap();
    fl.take_back(Some(lane(&BEAT).source)).unwrap();
    fl.holds(&[&[BEAT_IN_FL[0], [2, 60, 216, 0, 40]]]);
    assert_eq!(fl.state_of(&other), SyncState::Current);
}
