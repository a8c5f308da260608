//! Times the library with a thousand sketches.

use std::{
    fs,
    path::Path,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, ensure};
use egui::{Event, Key, Modifiers};
use humroll_dsp::Seconds;
use humroll_operations::{ChordsSuggest, IdeaLabel, IdeasList, Operations, PartAdd, SketchRead};
use humroll_score::{
    NoteNumber,
    arrange::{BassStyle, Interval},
};
use humroll_session::Job;
use humroll_sketch::Part;

use crate::{Window, report};

const SKETCHES: usize = 1_000;
const OPENINGS: usize = 30;
const PREVIEWS_PERIOD: Duration = Duration::from_secs(1);

pub(crate) fn opening(home: &Path) -> Result<()> {
    fill(home)?;
    let mut window = Window::open(home);
    // The fonts, and so the layout, arrive a frame late.
    window.frame(Vec::new());
    window.frame(Vec::new());
    wait_for_queue(&window)?;
    println!("The library with {SKETCHES} sketches of four lanes");

    let started = Instant::now();
    println!("  opened for the first time, without previews: {:.1} ms", open(&mut window)?.0 * 1e3);
    let mut looked = Instant::now();
    while looked.elapsed() < PREVIEWS_PERIOD || !has_all_previews(&window, &mut looked)? {
        window.frame(Vec::new());
        thread::sleep(crate::SCREEN_PERIOD);
    }
    println!("  all previews made, in the background: {:.0} s", started.elapsed().as_secs_f64());

    let mut times = Vec::new();
    for _ in 0..OPENINGS {
        window.press(Modifiers::NONE, Key::Escape);
        window.frame(Vec::new());
        ensure!(window.left_end_of("Search").is_none(), "the library has not closed");
        times.push(open(&mut window)?);
    }
    report("  opened", times);
    let search = window.frame(vec![Event::Text("m".to_owned())]);
    println!("  the first letter of a search: {:.1} ms", search.0 * 1e3);
    Ok(())
}

/// From the key to the end of the first frame that has the list as it is on disk.
fn open(window: &mut Window) -> Result<Seconds> {
    let pressed = Instant::now();
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::O);
    wait_for_queue(window)?;
    window.frame(Vec::new());
    let time = Seconds(pressed.elapsed().as_secs_f64());
    window.left_end_of("Search").context("the library has not opened")?;
    Ok(time)
}

/// Operations end in the order in which they were submitted.
fn wait_for_queue(window: &Window) -> Result<()> {
    let (done, ended) = mpsc::channel();
    window.session.submit(SketchRead {}, move |_| _ = done.send(()));
    Ok(ended.recv()?)
}

fn has_all_previews(window: &Window, looked: &mut Instant) -> Result<bool> {
    let ideas = window.session.call(IdeasList {}, &Job::default())?.ideas;
    *looked = Instant::now();
    ensure!(ideas.len() == SKETCHES, "{} sketches are listed", ideas.len());
    Ok(ideas.iter().all(|idea| idea.preview.is_some()))
}

/// Arranges a hum of twenty seconds, names it, and links its files into a folder for each other sketch.
fn fill(home: &Path) -> Result<()> {
    let session = Window::with_take(home, Seconds(20.0))?.session;
    let job = Job::default();
    let lane = Some(session.view().lanes[0].id.clone());
    let suggest = ChordsSuggest { lane: lane.clone(), chord_length: None, sevenths: true };
    let chords = session.call(suggest, &job)?.progressions.remove(0).chords;
    let bass = Part::Bass {
        style: BassStyle::Eighths,
        lowest: NoteNumber::saturating(33),
        on_kick: false,
        slides: false,
    };
    for part in [Part::Chords(chords), bass, Part::Harmony(Interval::ThirdAbove)] {
        session.call(PartAdd { lane: lane.clone(), part, replace: None }, &job)?;
    }
    let first =
        session.call(IdeaLabel { name: Some("An idea".to_owned()), ..IdeaLabel::default() }, &job)?.folder;
    session.close();
    (1..SKETCHES).try_for_each(|number| link_tree(&first, &first.with_file_name(number.to_string())))
}

fn link_tree(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let link = to.join(entry.file_name());
        match entry.file_type()?.is_dir() {
            true => link_tree(&entry.path(), &link)?,
            false => fs::hard_link(entry.path(), link)?,
        }
    }
    Ok(())
}
