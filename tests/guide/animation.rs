//! The README's animation: a hum, a fix and a send in the real window, and then what the simulated FL holds.

use humroll_dsp::synth;

use super::quiet_room;
use crate::{
    in_time::open_beside_fl,
    support::{
        FlNote, RATE, ROOT, Run,
        desktop::{Desktop, SEND_BUTTON},
    },
};

/// The window at its smallest, in pixels.
const WIDTH: i64 = 900;
const HEIGHT: i64 = 560;
/// Every frame has it, so that none passes for a real FL Studio.
const DISCLAIMER: &str = "Synthesised voice, simulated FL Studio";
const LEAD: i64 = 5;
/// The recording is shown in at most so many frames, which together last this many hundredths of a second.
const MOST_SUNG_FRAMES: usize = 24;
const SUNG_DURATION: usize = 450;

/// The arguments with which ImageMagick puts the frames together.
#[derive(Default)]
struct Frames(Vec<String>);

impl Frames {
    /// `duration` is in hundredths of a second.
    fn add(&mut self, file: &str, caption: &str, duration: usize) {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        self.0.extend(words(&format!("( {file} +repage -background #000000 -gravity south -splice 0x44")));
        self.0
            .extend(words("-font Helvetica -gravity southwest -fill #ffb03b -pointsize 20 -annotate +16+9"));
        self.0.push(caption.to_owned());
        self.0.extend(words("-gravity southeast -fill #a0a7b6 -pointsize 15 -annotate +16+12"));
        self.0.push(DISCLAIMER.to_owned());
        self.0.extend(words(&format!("-set delay {duration} )")));
    }

    fn add_window(&mut self, desktop: &Desktop, caption: &str, duration: usize) {
        let file = format!("frame-{}.miff", self.0.len());
        desktop.capture(&file);
        self.add(&file, caption, duration);
    }
}

/// The simulator has no window, so its notes are drawn as a plain diagram.
fn draw_notes(desktop: &Desktop, notes: &[FlNote], file: &str) {
    const LEFT: i64 = 66;
    const TOP: i64 = 150;
    const ROW: i64 = 24;
    const TICKS_PER_PIXEL: i64 = 2;
    const BAR_TICKS: i64 = 384;
    let highest = notes.iter().map(|note| note[2]).max().unwrap();
    let mut convert = desktop.command("convert");
    convert.args([
        "-size",
        &format!("{WIDTH}x{HEIGHT}"),
        "xc:#191c23",
        "-font",
        "Helvetica",
        "-fill",
        "#333845",
    ]);
    for x in (0..=4).map(|bar| LEFT + bar * BAR_TICKS / TICKS_PER_PIXEL) {
        convert.args(["-draw", &format!("line {x},{} {x},{}", TOP - ROW, HEIGHT - 90)]);
    }
    for &[_, _, midi, time, length] in notes {
        let [left, right] = [time, time + length].map(|tick| LEFT + tick / TICKS_PER_PIXEL);
        let top = TOP + ROW * (highest - midi);
        convert.args([
            "-fill",
            "#a0a7b6",
            "-draw",
            &format!("rectangle {left},{top} {},{}", right - 2, top + ROW - 2),
        ]);
    }
    let title =
        format!("{} notes in Lead, Pattern 1, as the simulated FL Studio now holds them", notes.len());
    convert.args(["-fill", "#eceef3", "-pointsize", "22", "-annotate", &format!("+{LEFT}+84"), &title, file]);
    Run::of(&mut convert).succeeds();
}

#[test]
#[ignore = "scripts/draw-guide runs it"]
fn from_a_hum_to_fl() {
    let (desktop, _hiss) = quiet_room();
    let _humroll = open_beside_fl(&desktop, &[&format!("channel={LEAD}")], "exec humroll");
    let mut frames = Frames::default();
    desktop.sandbox.write_audio("voice.wav", &synth::demo(RATE));
    desktop.resize(WIDTH, HEIGHT);
    desktop.click("Lead");
    frames.add_window(&desktop, "1. Press Hum, and sing", 120);

    desktop.click("Hum");
    desktop.find("Stop");
    let mut singer = desktop.start_playing("voice.wav");
    let mut sung = Vec::new();
    while singer.status().is_none() {
        sung.push(format!("sung-{}.miff", sung.len()));
        desktop.capture(sung.last().unwrap());
    }
    let shown = sung.iter().step_by(sung.len().div_ceil(MOST_SUNG_FRAMES));
    let duration = SUNG_DURATION / shown.len();
    shown.for_each(|file| frames.add(file, "1. Press Hum, and sing", duration));

    desktop.click("Stop");
    desktop.find(SEND_BUTTON);
    frames.add_window(&desktop, "2. It is in key, and on the grid", 200);
    desktop.press("Left");
    frames.add_window(&desktop, "3. Change any note", 70);
    for _ in 0..3 {
        desktop.press("shift+Up");
        frames.add_window(&desktop, "3. Change any note", 40);
    }
    desktop.send(SEND_BUTTON);
    frames.add_window(&desktop, "4. Send it to FL's piano roll", 200);

    let mut notes = desktop.sandbox.notes_in_fl();
    notes.retain(|note| note[1] == LEAD);
    assert_eq!(notes.len(), synth::demo_tones().len());
    draw_notes(&desktop, &notes, "fl.miff");
    frames.add("fl.miff", "4. Send it to FL's piano roll", 250);

    let mut convert = desktop.command("convert");
    convert.args(frames.0).args(["+gravity", "+dither", "+remap", "-loop", "0", "-layers", "optimize"]);
    Run::of(convert.arg(format!("{ROOT}/docs/guide/pictures/hum-to-fl.gif"))).succeeds();
}
