//! What only the window asks of FL: to play along, and to give up a roll.

use std::{sync::atomic::AtomicBool, thread, time::Duration};

use humroll_relay::Role;
use humroll_score::{Beats, ChannelIndex, PatternNumber};

use super::simulation::Simulation;

#[test]
fn a_roll_is_pulled_with_the_key_that_it_snaps_to() {
    for (snap, key) in [("5:0,0,1,0,1,0,1,0,0,1,0,1", Some("F minor")), ("0:0,0,0,0,0,0,0,0,0,0,0,0", None)] {
        let fl = Simulation::start(&["note=2:4:41:96:48", "note=2:4:36:0:0", &format!("snap={snap}")]);
        let humroll = fl.humroll(Role::Window);
        let pulled = humroll
            .pull(Some(ChannelIndex(4)), Some(PatternNumber(2)), &mut |_| (), &AtomicBool::new(false))
            .unwrap();
        let notes = pulled.notes.iter().map(|note| (note.midi.get(), note.start.0, note.length.0));
        assert_eq!(Vec::from_iter(notes), [(36, 0.0, 0.25), (41, 1.0, 0.5)]);
        assert_eq!(pulled.key.map(|key| key.to_string()).as_deref(), key);
        assert_eq!(fl.user("look")["current_pattern"], 1);
    }
}

#[test]
fn two_readings_of_the_playhead_agree_on_when_the_pattern_started() {
    let fl = Simulation::start(&["note=1:0:60:6000:24"]);
    let humroll = fl.humroll(Role::Window);
    let resting = humroll.playhead(false).unwrap();
    assert_eq!((resting.is_playing, resting.position), (false, Beats(0.0)));

    let first = humroll.playhead(true).unwrap();
    thread::sleep(Duration::from_millis(300));
    let second = humroll.playhead(false).unwrap();
    assert_eq!((second.is_playing, second.pattern_length), (true, Some(Beats(64.0))));
    let passed = second.time.duration_since(first.time).unwrap().as_secs_f64();
    assert!((first.tempo.seconds(second.position - first.position).0 - passed).abs() < 0.04);
}
