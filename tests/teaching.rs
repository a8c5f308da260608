//! Teach my sounds, through the virtual microphone.

use std::fs::{self, File};

use humroll_dsp::{Seconds, synth};
use serde_json::Value;

use crate::support::{RATE, Run, desktop::Desktop};

/// A letter is a fifth of a second.
fn write_beatbox(desktop: &Desktop, name: &str, steps: &str) {
    desktop.sandbox.write_audio(name, &synth::beatbox(&synth::groove(steps, 75.0, Seconds(0.5)), RATE));
}

fn answer(desktop: &Desktop, row: &str, sound: char) {
    write_beatbox(desktop, "example.wav", &format!("{sound}.").repeat(5));
    desktop.find(&format!("{row}, five times"));
    desktop.play("example.wav");
}

#[test]
fn sounds_taught_by_the_prompts_sort_the_take_and_a_cancel_or_silence_changes_nothing() {
    let desktop = Desktop::with_microphone();
    write_beatbox(&desktop, "beat.wav", "k.c.r.c.k.k.r.s.k.c.r.c.k.k.r.s.");
    let mut humroll = desktop.open(desktop.sandbox.command("humroll").arg("beat.wav"));
    desktop.find("Take");
    desktop.click("Drums");
    desktop.find("Step grid");
    desktop.click("Teach my sounds…");
    let untaught = desktop.sandbox.document();

    desktop.click("Start");
    answer(&desktop, "Kick", 's');
    desktop.find("Snare, five times");
    desktop.click("Cancel");
    desktop.click("Teach Kick alone");
    desktop.find("No hits were heard*");
    assert_eq!(desktop.sandbox.document(), untaught);

    // This producer's snare is a click of the tongue, and their open hat is most people's snare.
    desktop.click("Start");
    for (row, sound) in [("Kick", 'k'), ("Snare", 'r'), ("Closed hat", 'c'), ("Open hat", 's')] {
        answer(&desktop, row, sound);
    }
    for row in ["Kick", "Snare", "Closed hat", "Open hat"] {
        desktop.find(&format!("{row}: Learned from 5 hits"));
    }
    desktop.click("Done");
    desktop.find("Step grid");
    humroll.kill();
    fs::write(desktop.sandbox.path("request"), "{\"op\": \"read\", \"format\": \"notes\"}\n").unwrap();
    let mut serve = desktop.sandbox.command("humroll");
    serve
        .arg("serve")
        .arg(desktop.sandbox.sketch())
        .stdin(File::open(desktop.sandbox.path("request")).unwrap());
    let reply: Value =
        serde_json::from_str(Run::of(&mut serve).succeeds().stdout.lines().last().unwrap()).unwrap();
    let rows = Vec::from_iter(
        reply["ok"]["notes"].as_array().unwrap().iter().map(|hit| hit["midi"].as_i64().unwrap()),
    );
    assert_eq!(rows, [36, 42, 38, 42, 36, 36, 38, 46].repeat(2));
}
