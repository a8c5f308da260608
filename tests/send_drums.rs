//! `humroll send` and `humroll take-back` with beatbox.

use humroll_dsp::{Seconds, synth};

use crate::support::{BPM, RATE, Sandbox, steps_of};

const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.cck.c.s.c.";
const SEND: &str = "humroll send beat.wav --engine drums --bpm 140 --bar-one 0.5 --grid 1/16";
const PRODUCERS_CLAP: [i64; 5] = [1, 1, 60, 96, 0];

fn with_beatbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_audio("beat.wav", &synth::beatbox(&synth::groove(GROOVE, BPM, Seconds(0.5)), RATE));
    sandbox
}

#[test]
fn beatbox_becomes_steps_and_another_process_takes_them_back() {
    let sandbox = with_beatbox();
    let switches = ["note=1:1:60:96:0", "hotkey=denied"];
    let run = sandbox.in_fl(&switches, &format!("{SEND}; {SEND}")).succeeds();
    assert!(run.stdout.starts_with("17 hits in Kick, Hat and Snare, Pattern 1.\n"), "{run:#?}");
    let mut meant = [steps_of(GROOVE), vec![PRODUCERS_CLAP]].concat();
    meant.sort_unstable();
    assert_eq!(sandbox.notes_in_fl(), meant);

    let run = sandbox.in_fl(&switches, &format!("{SEND}; humroll take-back")).succeeds();
    assert!(run.stdout.ends_with("Took 17 hits back from Kick, Hat and Snare, Pattern 1.\n"), "{run:#?}");
    assert_eq!(sandbox.notes_in_fl(), [PRODUCERS_CLAP]);
}

#[test]
fn a_row_without_a_channel_is_named_and_can_be_given_one() {
    let sandbox = with_beatbox();
    let no_snare = ["channel-name=3:808"];
    sandbox.in_fl(&no_snare, SEND).exits(1, &["Nothing was sent", "\"Snare\"", "--row"]);
    assert!(sandbox.notes_in_fl().is_empty());
    let run = sandbox.in_fl(&no_snare, &format!("{SEND} --row snare=1")).succeeds();
    assert!(run.stdout.starts_with("17 hits in Kick, Clap and Hat"), "{run:#?}");
}

#[test]
fn a_channel_that_is_named_gets_all_rows_on_general_midis_notes() {
    let sandbox = with_beatbox();
    sandbox.in_fl(&[], &format!("{SEND} --channel 7")).succeeds();
    let first_beats = [(36, 0), (42, 48), (38, 96)].map(|(midi, tick)| [1, 7, midi, tick, 0]);
    assert_eq!(sandbox.notes_in_fl()[..3], first_beats);
}
