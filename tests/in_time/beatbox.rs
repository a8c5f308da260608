//! Beatboxing along to FL, from the microphone to its step sequencer.

use std::{fs, ops::ControlFlow::Continue};

use humroll_dsp::{Seconds, synth};
use humroll_sketch::{Models, Sketch};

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

#[test]
fn beatbox_over_a_drum_lane_on_the_speakers_has_its_own_hits() {
    const STROKES: usize = 12;
    let desktop = Desktop::with_quiet_speaker(0.3);
    let write = |name, steps: String, bpm| {
        desktop
            .sandbox
            .write_audio(name, &synth::beatbox(&synth::groove(&steps, bpm, Seconds(BAR_ONE)), RATE));
    };
    write("beat 140 bpm.wav", "k.c.s.c.".repeat(16), BPM);
    write("beatbox.wav", "k...s...".repeat(STROKES / 2), 97.0);
    fs::create_dir_all(desktop.sandbox.path("home")).unwrap();
    fs::write(desktop.sandbox.path("home/preferences.json"), r#"{ "metronome": true, "backing": true }"#)
        .unwrap();
    let _humroll = desktop.open(desktop.sandbox.command("humroll").arg("beat 140 bpm.wav"));
    desktop.find(SEND_BUTTON);
    desktop.press("ctrl+t");
    desktop.click("Drums");
    desktop.press("r");
    desktop.find("Stop");
    desktop.play_silence(3.0);
    desktop.play("beatbox.wav");
    desktop.play_silence(1.0);
    desktop.press("r");

    let folder = desktop.sandbox.sketch();
    let hits = wait_for("the second lane", || {
        let sketch = Sketch::read(&folder, &Models::only_in(&folder), &mut |_| Continue(())).ok()?;
        Some(sketch.lanes().get(1).filter(|lane| lane.has_take)?.output_notes().len())
    });
    // The lane had about fifty meanwhile. A sound server that is kept waiting clicks, which can add a hit.
    assert!((STROKES..=STROKES + 3).contains(&hits), "{hits} hits");
    assert!(folder.join("takes/take-2-with-speakers.wav").exists());
}
