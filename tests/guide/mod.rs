//! The tasks of the guide, done as its pages say in the real window, and the picture of each.
//!
//! `scripts/draw-guide` runs them. The voice is synthesised, and FL Studio is the simulated one.

mod animation;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    thread,
    time::Duration,
};

use humroll_dsp::{
    Pitch, Seconds,
    synth::{self, Tone},
};

use crate::{
    in_time::{hum_along, open_beside_fl},
    support::{
        BPM, RATE, ROOT, Run,
        desktop::{ChildGuard, Desktop, SEND_BUTTON},
    },
};

const SIXTEENTH: f64 = 15.0 / BPM;
/// Drawn in software, the screen can be this far behind the labels that the steps wait for.
const DRAWING_LAG: Duration = Duration::from_secs(2);
const BAR_ONE: f64 = 0.2;
const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.cck.c.s.o.";
/// The sixteenth on which each note starts, how many it lasts, and what is hummed.
const BASSLINE: [(u8, u8, u8); 8] =
    [(0, 3, 57), (4, 2, 57), (7, 2, 60), (10, 4, 57), (16, 3, 53), (20, 2, 53), (23, 2, 55), (26, 4, 52)];

fn tone((start, length, midi): (u8, u8, u8)) -> Tone {
    let [start, length] = [start, length].map(|it| f64::from(it) * SIXTEENTH);
    Tone::new(Seconds(BAR_ONE + start), Seconds(length), Pitch(midi.into()))
}

/// White, from -1 to 1, and the same in every run.
fn noise(index: u32) -> f32 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(index) as i64 as f32 / i64::MAX as f32
}

/// A virtual microphone gives pure silence, of which humroll warns. A real one always has some hiss.
fn quiet_room() -> (Desktop, ChildGuard) {
    const SECONDS: usize = 300;
    const LEVEL: f32 = 2e-4;
    let desktop = Desktop::with_microphone();
    let second = Vec::from_iter((0..RATE.0).map(|index| LEVEL * noise(index)));
    desktop.sandbox.write_audio("hiss.wav", &second.repeat(SECONDS));
    let hiss = desktop.start_playing("hiss.wav");
    (desktop, hiss)
}

impl Desktop {
    /// Saves the window as a picture of the guide, in few enough colours to be small.
    fn draw(&self, name: &str) {
        thread::sleep(DRAWING_LAG);
        self.capture("window.png");
        let mut convert = self.command("convert");
        convert.args(["window.png", "+dither", "-colors", "255", "-strip"]);
        Run::of(convert.arg(format!("PNG8:{ROOT}/docs/guide/pictures/{name}.png"))).succeeds();
    }

    fn open_alone(&self) -> ChildGuard {
        self.open(&mut self.sandbox.command("humroll"))
    }

    /// Records `samples` as a take.
    fn perform(&self, samples: &[f32]) {
        self.sandbox.write_audio("voice.wav", samples);
        self.click("Hum");
        self.find("Stop");
        self.play("voice.wav");
        self.click("Stop");
        self.find(SEND_BUTTON);
    }

    fn send(&self, button: &str) {
        self.click(button);
        self.see("the confirmation", |screen| screen.shows_confirmation().then_some(()));
    }
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn the_first_start_and_a_first_melody() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = desktop.open_alone();
    desktop.find("Guide me");
    desktop.draw("install");
    desktop.click("Guide me");
    desktop.find("Install");
    desktop.draw("connect-fl");
    desktop.click("Close");
    desktop.click("Lead");
    desktop.perform(&synth::demo(RATE));
    desktop.draw("first-melody");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn connecting_and_sending() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &["channel=5"], "exec humroll");
    desktop.click("FL Studio: *");
    desktop.find("Install the scripts: done");
    desktop.click("Close");
    desktop.click("Lead");
    desktop.click("Try the demo hum");
    desktop.send(SEND_BUTTON);
    desktop.draw("send");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn humming_along() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.click("Bass");
    hum_along(&desktop, &synth::hum(&BASSLINE.map(tone), RATE), BAR_ONE, &[]);
    desktop.draw("hum-along");
    desktop.click("Stop");
    desktop.send(SEND_BUTTON);
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn beatbox() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.click("Drums");
    desktop.perform(&synth::beatbox(&synth::groove(GROOVE, BPM, Seconds(BAR_ONE)), RATE));
    desktop.draw("beatbox");
    desktop.send(SEND_BUTTON);
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn live() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.sandbox.write_audio("voice.wav", &synth::hum(&BASSLINE.map(tone), RATE));
    desktop.sandbox.write_audio("held.wav", &synth::hum(&[tone((0, 100, 57))], RATE));
    desktop.click("Bass");
    desktop.click("Live");
    desktop.find("Keep that");
    desktop.play("voice.wav");
    desktop.click("Keep that");
    desktop.find(SEND_BUTTON);
    let _singer = desktop.start_playing("held.wav");
    desktop.find("Playing *");
    desktop.draw("live");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn slides() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    let glide = |note| tone(note).slurred(Seconds(0.25));
    let line =
        [tone((0, 6, 50)), glide((6, 6, 57)), tone((14, 2, 53)), tone((18, 6, 55)), glide((24, 6, 48))];
    desktop.click("808");
    desktop.perform(&synth::hum(&line, RATE));
    desktop.find("Slide to *");
    desktop.draw("slides");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn a_sample() {
    let (desktop, _hiss) = quiet_room();
    desktop.sandbox.install_models();
    desktop.sandbox.strum("Guitar.wav");
    let _humroll = desktop.open_alone();
    desktop.drop_file("Guitar.wav");
    desktop.find(SEND_BUTTON);
    desktop.click("Take settings");
    desktop.click("Double");
    desktop.find("Sensitivity");
    desktop.draw("samples");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn no_microphone() {
    let desktop = Desktop::without_microphone();
    let _humroll = desktop.open_alone();
    desktop.click("Try the demo hum");
    desktop.find(SEND_BUTTON);
    desktop.find("Try again");
    desktop.draw("troubleshooting");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn song_idea_takes() {
    const ROUNDS: [[u8; 8]; 3] = [
        [57, 60, 64, 62, 60, 59, 57, 57],
        [57, 59, 60, 64, 65, 64, 62, 60],
        [64, 62, 60, 62, 64, 67, 64, 57],
    ];
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &["channel=5"], "exec humroll");
    let tones = (0..).zip(ROUNDS.concat()).map(|(beat, midi)| tone((4 * beat, 3, midi)));
    desktop.click("Lead");
    hum_along(&desktop, &synth::hum(&Vec::from_iter(tones), RATE), BAR_ONE, &[]);
    desktop.click("Stop");
    let row = desktop.find("Take 1: not used");
    desktop.drag(row.centre(), (row.left + 2, row.centre().1));
    desktop.find("Take 1: used *");
    desktop.draw("takes");
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn song_idea_arrangement_and_library() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &[], "exec humroll");
    desktop.sandbox.write_audio("Bass.wav", &synth::hum(&BASSLINE.map(tone), RATE));
    desktop
        .sandbox
        .write_audio("Drums.wav", &synth::beatbox(&synth::groove(GROOVE, BPM, Seconds(BAR_ONE)), RATE));
    for (file, name) in [("Bass.wav", "Bus stop bassline"), ("Drums.wav", "Kitchen beat")] {
        desktop.drop_file(file);
        desktop.find(SEND_BUTTON);
        desktop.fill("Sketch name", name);
        desktop.press("ctrl+n");
    }
    desktop.click("Lead");
    desktop.click("Try the demo hum");
    desktop.find(SEND_BUTTON);
    desktop.fill("Sketch name", "Tuesday hook");
    desktop.click("Arrange");
    desktop.click("Add A*");
    desktop.click("Add the bassline");
    desktop.find("Lane Bass");
    desktop.click("Lane Chords");
    desktop.find("Send to Keys");
    desktop.draw("arrange");
    desktop.send("Send all");

    desktop.click("Library…");
    desktop.click("Star Tuesday hook");
    desktop.find("Picture of Bus stop bassline, notes: *");
    desktop.draw("library");
}
