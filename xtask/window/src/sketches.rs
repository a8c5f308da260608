//! Times large sketches: opening many lanes, and changing one that has many hand edits.

use std::{path::Path, thread, time::Instant};

use anyhow::{Result, ensure};
use humroll_dsp::{SampleRate, Seconds, synth};
use humroll_operations::{LaneSet, NotesEdit, Operations, SketchOpen, SketchUndo};
use humroll_score::{Beats, Grid, Note, NoteNumber, Share};
use humroll_session::{Job, Session};
use humroll_sketch::{NoteChange, NoteEdits, Settings, Take};

use super::{SCREEN_PERIOD, Window, report};

const LANES: usize = 50;
/// What microphones usually give.
const RECORDED_RATE: SampleRate = SampleRate(48_000);
const OPENINGS: usize = 9;
const HAND_EDITS: usize = 5_000;
const CHANGES: u16 = 40;

/// From asking for the sketch to the end of the first frame that has its lanes. Each has a file of its own.
pub(super) fn opening(home: &Path) -> Result<()> {
    let path = home.with_extension("wav");
    let minute = RECORDED_RATE.samples(Seconds(60.0)).0 as usize;
    let samples = Vec::from_iter(synth::demo(RECORDED_RATE).into_iter().cycle().take(minute));
    humroll_audio::write_wav(&path, &samples, RECORDED_RATE)?;
    let take = Take::read(&path, &mut |_| std::ops::ControlFlow::Continue(()))?;
    let settings = Settings { grid: Some(Grid::SIXTEENTH), ..Settings::default() };
    let maker = Session::headless(home);
    for _ in 0..LANES {
        maker.with_saved_sketch(|sketch| Ok(sketch.add_take(&take, None, &settings)?))?;
    }
    let folder = maker.view().folder.clone().unwrap_or_default();
    maker.close();
    drop(maker);

    let mut times = Vec::new();
    for _ in 0..OPENINGS {
        let mut window = Window::open(home);
        window.frame(Vec::new());
        let asked = Instant::now();
        let opened = window.session.call(SketchOpen { path: folder.clone() }, &Job::default())?;
        window.frame(Vec::new());
        times.push(Seconds(asked.elapsed().as_secs_f64()));
        ensure!(opened.lanes.len() == LANES && opened.warnings.is_empty(), "{:?}", opened.warnings);
        window.session.close();
    }
    report(&format!("Opening a sketch of {LANES} one-minute lanes"), times);
    Ok(())
}

/// From asking for a change to the end of the first frame that has it, saved.
pub(super) fn changing(home: &Path) -> Result<()> {
    let mut window = Window::with_take(home, Seconds(600.0))?;
    let session = window.session.clone();
    let job = Job::default();
    let lane = session.view().lanes[0].clone();
    let raised =
        |id, note: &Note| NoteChange { id, to: Note { midi: note.midi.transposed(1), ..note.clone() } };
    let change = Vec::from_iter(lane.shown().notes.iter().take(HAND_EDITS).map(|it| raised(it.id, &it.note)));
    let drawn = HAND_EDITS - change.len();
    let note = |index: usize| {
        let start = lane.bars().end * (index as f64 / drawn as f64);
        Note::new(start, Beats(0.25), NoteNumber::saturating(55 + (index * 5 % 14) as i64), 0.7)
    };
    println!("A change in a lane with {} changed and {drawn} drawn notes", change.len());
    let edits = NoteEdits { add: (0..drawn).map(note).collect(), change, ..NoteEdits::default() };
    session.call(NotesEdit { lane: None, edits, gesture: None }, &job)?;

    let mut time = |what: &str, change: &dyn Fn(u16) -> Result<()>| {
        let mut times = Vec::new();
        for step in 0..CHANGES {
            window.frame(Vec::new());
            thread::sleep(SCREEN_PERIOD);
            let revision = session.current_version().revision();
            let asked = Instant::now();
            change(step)?;
            window.frame(Vec::new());
            times.push(Seconds(asked.elapsed().as_secs_f64()));
            ensure!(session.current_version().revision() > revision, "{what} has changed nothing");
        }
        report(what, times);
        Ok(())
    };
    time("  a note", &|step| {
        let view = session.view();
        let notes = &view.lanes[0].shown().notes;
        let moved = &notes[notes.len() * usize::from(step) / usize::from(CHANGES)];
        let edits = NoteEdits { change: vec![raised(moved.id, &moved.note)], ..NoteEdits::default() };
        Ok(session.call(NotesEdit { lane: None, edits, gesture: None }, &job).map(drop)?)
    })?;
    time("  undo", &|_| Ok(session.call(SketchUndo {}, &job).map(drop)?))?;
    time("  a setting", &|step| {
        let swing = Share::try_from(f64::from(step + 1) / f64::from(CHANGES)).ok();
        let settings = Settings { swing, ..Settings::default() };
        Ok(session.call(LaneSet { lane: None, settings, gesture: None }, &job).map(drop)?)
    })
}
