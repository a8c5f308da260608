//! Beatboxing along to FL, from the microphone to its step sequencer.

use humroll_dsp::{Seconds, synth};

use super::{DRUM, open_beside_fl, perform_along};
use crate::support::{
    BPM, RATE,
    desktop::{Desktop, SEND_BUTTON},
    steps_of, wait_for,
};

/// Two bars, as FL's pattern has: kick, snare, and closed and open hat.
const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.cck.c.....";
const BAR_ONE: f64 = 0.2;

#[test]
fn a_groove_beatboxed_along_to_fl_lands_in_kick_snare_and_hat_beside_the_producers_steps() {
    let desktop = Desktop::with_microphone();
    // The producer has steps in Kick, Clap and Hat, and humroll may press no key.
    let switches = ["note=1:0:60:336:0", "note=1:1:60:96:0", "note=1:2:60:744:0", "hotkey=denied"];
    let _humroll = open_beside_fl(&desktop, &switches, "exec humroll");
    let producers = vec![[1, 0, 60, 336, 0], DRUM, [1, 1, 60, 96, 0], [1, 2, 60, 744, 0]];
    let beatbox = synth::beatbox(&synth::groove(GROOVE, BPM, Seconds(BAR_ONE)), RATE);

    desktop.click("Drums");
    perform_along(&desktop, &beatbox, BAR_ONE, &[]);
    desktop.press("r");
    desktop.click(SEND_BUTTON);
    desktop.find("Send again to 3 channels");

    let mut meant = [producers.clone(), steps_of(GROOVE)].concat();
    meant.sort_by_key(|&[_, channel, _, tick, _]| (channel, tick));
    let sent =
        wait_for("steps in FL", || Some(desktop.sandbox.notes_in_fl()).filter(|it| it.len() >= meant.len()));
    assert_eq!(sent, meant, "{}", desktop.sandbox.document());

    desktop.press("ctrl+shift+Return");
    wait_for("the send to be taken back", || (desktop.sandbox.notes_in_fl() == producers).then_some(()));
}
