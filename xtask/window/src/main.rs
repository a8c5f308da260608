//! Times the whole window on a real session, up to the triangles that it would hand to the graphics card.
//! `scripts/bench-window` runs it with a virtual microphone.

mod library;
mod sketches;

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, ensure};
use egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Ui, pos2, vec2};
use humroll_audio::seconds_between;
use humroll_dsp::{FRAME_PERIOD, SampleRate, Seconds, synth};
use humroll_operations::{NotesEdit, Operations, TakeImport};
use humroll_score::{Beats, Grid, Note, NoteNumber};
use humroll_session::{Job, LiveTake, Session};
use humroll_sketch::{NoteEdits, Settings};

const RATE: SampleRate = SampleRate(22_050);
const NOTES: usize = 10_000;
const SCREEN_PERIOD: Duration = Duration::from_micros(16_667);
const SCREEN: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1180.0, 720.0));
const KNOB_RADIUS: f32 = 10.0;

/// Each gets a folder of its own. Arguments choose among them by name.
type Part = (&'static str, fn(&Path) -> Result<()>);
const PARTS: [Part; 6] = [
    ("frames", frames),
    ("slider", slider),
    ("opening", sketches::opening),
    ("changing", sketches::changing),
    ("library", library::opening),
    ("live", live),
];

fn main() -> Result<()> {
    let home = tempfile::tempdir()?;
    let wanted = Vec::from_iter(std::env::args().skip(1));
    let names = PARTS.map(|(name, _)| name);
    ensure!(wanted.iter().all(|name| names.contains(&name.as_str())), "the parts are {}", names.join(", "));
    let mut parts =
        PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name));
    parts.try_for_each(|(name, run)| run(&home.path().join(name)))
}

struct Window {
    session: Session,
    context: Context,
    draw: Box<dyn FnMut(&mut Ui)>,
    opened: Instant,
}

impl Window {
    fn open(home: &Path) -> Self {
        let session = Session::interactive(home);
        let context = Context::default();
        let draw = Box::new(humroll_gui::without_display(&context, session.clone()));
        Self { session, context, draw, opened: Instant::now() }
    }

    fn with_take(home: &Path, length: Seconds) -> Result<Self> {
        let window = Self::open(home);
        let path = home.with_extension("wav");
        let mut settings = Settings::default();
        let samples = synth::demo(RATE).into_iter().cycle().take(RATE.samples(length).0 as usize);
        humroll_audio::write_wav(&path, &Vec::from_iter(samples), RATE)?;
        settings.grid = Some(Grid::SIXTEENTH);
        window.session.call(TakeImport { path, settings, ..TakeImport::default() }, &Job::default())?;
        Ok(window)
    }

    /// Builds a frame, and returns how long that took.
    fn frame(&mut self, events: Vec<Event>) -> Seconds {
        let started = Instant::now();
        let screen_rect = Some(SCREEN);
        let time = Some(self.opened.elapsed().as_secs_f64());
        let mut output = self
            .context
            .run_ui(RawInput { events, screen_rect, time, ..RawInput::default() }, &mut self.draw);
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        Seconds(started.elapsed().as_secs_f64())
    }

    /// Asks the accessibility tree, which is off while frames are timed.
    fn left_end_of(&mut self, slider: &str) -> Option<Pos2> {
        self.context.enable_accesskit();
        let input = RawInput { screen_rect: Some(SCREEN), ..RawInput::default() };
        let mut output = self.context.run_ui(input, &mut self.draw);
        output.textures_delta.clear();
        self.context.disable_accesskit();
        let nodes = output.platform_output.accesskit_update?.nodes;
        let bounds = nodes.iter().find(|(_, node)| node.label() == Some(slider))?.1.bounds()?;
        Some(pos2(bounds.x0 as f32 + KNOB_RADIUS, bounds.y0.midpoint(bounds.y1) as f32))
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.frame(vec![event(true), event(false)]);
    }
}

fn report(what: &str, mut times: Vec<Seconds>) {
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [median, most] = [50, 99].map(|percent| times[(times.len() - 1) * percent / 100].0 * 1e3);
    println!("{what}: median {median:.1} ms, 99 % within {most:.1} ms");
}

fn frames(home: &Path) -> Result<()> {
    let mut window = Window::with_take(home, Seconds(600.0))?;
    let lane = window.session.view().lanes[0].clone();
    let missing = NOTES - lane.phrase.notes.len();
    let mut edits = NoteEdits::default();
    let note = |index: usize| {
        Note::new(
            lane.bars().end * (index as f64 / missing as f64),
            Beats(0.25),
            NoteNumber::saturating(55 + (index * 5 % 14) as i64),
            0.7,
        )
    };
    edits.add.extend((0..missing).map(note));
    window.session.call(NotesEdit { lane: None, edits, gesture: None }, &Job::default())?;

    window.frame(Vec::new());
    println!("A frame with {NOTES} notes and a ten-minute take");
    let zoom = |key, times| vec![(Modifiers::NONE, key); times];
    for (view, keys) in [
        ("  as it opens", Vec::new()),
        ("  zoomed in, with every note labelled", zoom(Key::PageUp, 2)),
        ("  all in view", zoom(Key::PageDown, 9)),
        ("  all in view and selected", vec![(Modifiers::COMMAND, Key::A)]),
    ] {
        keys.into_iter().for_each(|(modifiers, key)| window.press(modifiers, key));
        report(view, (0..500).map(|_| window.frame(Vec::new())).collect());
    }
    Ok(())
}

/// From a move of the pointer to the end of the first frame that has the new notes, which are saved by then.
fn slider(home: &Path) -> Result<()> {
    let mut window = Window::with_take(home, Seconds(60.0))?;
    let swing = |window: &Window| window.session.view().lanes[0].settings.swing;
    // The fonts, and so the layout, arrive a frame late.
    window.frame(Vec::new());
    window.frame(Vec::new());
    let start = window.left_end_of("Swing").context("there is no Swing slider")?;
    let press = Event::PointerButton {
        pos: start,
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Modifiers::NONE,
    };
    for events in [vec![Event::PointerMoved(start)], vec![press]] {
        window.frame(events);
    }
    let mut times = Vec::new();
    for step in 0..300_u16 {
        thread::sleep(SCREEN_PERIOD);
        let before = swing(&window);
        let moved = Instant::now();
        window.frame(vec![Event::PointerMoved(start + vec2(10.0 + f32::from(step % 14) * 5.0, 0.0))]);
        while swing(&window) == before {
            ensure!(moved.elapsed() < Duration::from_secs(5), "the Swing slider does not follow the pointer");
            thread::yield_now();
        }
        window.frame(Vec::new());
        times.push(Seconds(moved.elapsed().as_secs_f64()));
    }
    report("From a slider to its result, on a one-minute take", times);
    Ok(())
}

/// The age of the newest point of the curve, when a frame that has it is ready.
fn live(home: &Path) -> Result<()> {
    let mut window = Window::open(home);
    let mut take = LiveTake::default();
    let mut ages = Vec::new();
    window.frame(Vec::new());
    window.press(Modifiers::NONE, Key::R);
    for _ in 0..1200 {
        thread::sleep(SCREEN_PERIOD);
        window.session.follow_take(&mut take);
        window.frame(Vec::new());
        if let Some(started) = take.started.filter(|_| take.frames.len() > 200) {
            ages.push(
                seconds_between(started, Instant::now()) - FRAME_PERIOD * (take.frames.len() - 1) as f64,
            );
        }
    }
    take.notes.first().context("the microphone heard no notes; run scripts/bench-window")?;
    report("The live curve behind the voice", ages);
    Ok(())
}
