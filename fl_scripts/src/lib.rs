//! The two scripts that run inside FL Studio, with their blanks filled in.
//!
//! A `folder` is the script's own, as FL spells it, with its trailing separator.

use std::fmt::Write;

const CONTROLLER: &str = include_str!("../device_humroll.py");
const PIANO_ROLL: &str = include_str!("../humroll.pyscript");

/// What a job does to the roll.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action<'a> {
    /// Lists its notes.
    Read,
    /// Adds the notes that it lacks.
    Add(&'a [JobNote]),
    /// Removes its notes, then adds.
    Replace(&'a [JobNote]),
    /// Makes it hold exactly these notes.
    Set(&'a [Row]),
}

/// A note as FL holds it: number, time, length, velocity, pan, release, fcut, fres, pitchofs, color, group,
/// repeats, slide, porta and muted.
pub type Row = [f64; 15];

/// A note of a job. The script turns its quarter notes into the project's ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobNote {
    /// The MIDI number.
    pub number: u8,
    /// Where it starts, in quarter notes.
    pub start: f64,
    /// Where it ends, in quarter notes.
    pub end: f64,
    /// From 0 to 1.
    pub velocity: f32,
    /// From 0 to 1, with the centre at 0.5.
    pub pan: f32,
    /// In tens of cents.
    pub fine_pitch: i8,
}

/// One run of the piano-roll script. It holds only numbers, so no text of the user's can become code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job<'a> {
    /// Tells its receipt from any other.
    pub id: u64,
    /// What it does.
    pub action: Action<'a>,
    /// The digest that the roll must have to be changed.
    pub digest: Option<u32>,
    /// The length of the bars in which the notes were meant. They stretch if FL's bars prove to differ.
    pub bar: Option<f64>,
}

impl Job<'_> {
    /// The id, as a receipt spells it.
    pub fn name(&self) -> String {
        format!("{:016x}", self.id)
    }
}

/// Names this version of the controller script, and with it the protocol.
pub fn controller_hash() -> String {
    format!("{:08x}", crc32fast::hash(CONTROLLER.as_bytes()))
}

/// The controller script.
pub fn controller(folder: &str) -> String {
    let script = fill(CONTROLLER, "FOLDER", &quoted(folder));
    fill(&script, "SCRIPT_HASH", &quoted(&controller_hash()))
}

/// The piano-roll script without a job.
pub fn idle_piano_roll(folder: &str) -> String {
    fill(PIANO_ROLL, "FOLDER", &quoted(folder))
}

/// The piano-roll script with `job` baked in, until the Unix time `expires`.
pub fn armed_piano_roll(folder: &str, job: &Job<'_>, expires: u64) -> String {
    let in_beats =
        |n: &JobNote| format!("{} {} {} {} {} {}", n.number, n.start, n.end, n.velocity, n.pan, n.fine_pitch);
    let (action, notes): (u8, Vec<String>) = match job.action {
        Action::Read => (0, Vec::new()),
        Action::Add(notes) => (1, notes.iter().map(in_beats).collect()),
        Action::Replace(notes) => (2, notes.iter().map(in_beats).collect()),
        Action::Set(rows) => {
            (3, rows.iter().map(|row| row.map(|field| field.to_string()).join(" ")).collect())
        }
    };
    [
        ("JOB", quoted(&job.name())),
        ("ACTION", action.to_string()),
        ("EXPIRES", expires.to_string()),
        ("DIGEST", job.digest.map_or(-1, i64::from).to_string()),
        ("BAR", job.bar.unwrap_or(0.0).to_string()),
        ("NOTES", quoted(&notes.join(","))),
    ]
    .iter()
    .fold(idle_piano_roll(folder), |script, (name, value)| fill(&script, name, value))
}

/// Gives the module-level constant `name` another value.
fn fill(script: &str, name: &str, value: &str) -> String {
    let assignment = format!("\n{name} = ");
    let (before, rest) = script.split_once(&assignment).expect("the script assigns each blank");
    let (_, after) = rest.split_once('\n').expect("the script ends with a newline");
    [before, &assignment, value, "\n", after].concat()
}

/// A Python string literal in ASCII.
fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            ' '..='~' => literal.push(character),
            _ => write!(literal, "\\U{:08x}", u32::from(character)).expect("a String takes any text"),
        }
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_name_stays_one_ascii_literal() {
        let folder = "C:\\J\u{fc}rgen \"\u{1f3b9}\"\nJOB = 1\\";
        let literal = r#"FOLDER = "C:\\J\U000000fcrgen \"\U0001f3b9\"\U0000000aJOB = 1\\""#;
        for script in [controller(folder), idle_piano_roll(folder)] {
            assert!(script.is_ascii());
            assert!(script.lines().any(|line| line == literal));
        }
    }

    #[test]
    fn the_controller_starts_with_the_name_that_fl_lists() {
        assert_eq!(controller("/").lines().next(), Some("# name=humroll"));
    }

    #[test]
    fn a_job_fills_every_blank() {
        let note = JobNote { number: 60, start: 0.5, end: 1.25, velocity: 0.8, pan: 0.5, fine_pitch: 0 };
        let job = Job { id: 0xab, action: Action::Replace(&[note, note]), digest: Some(7), bar: Some(3.5) };
        let blanks = "JOB = \"00000000000000ab\"\nACTION = 2\nEXPIRES = 99\nDIGEST = 7\nBAR = 3.5\n\
                      NOTES = \"60 0.5 1.25 0.8 0.5 0,60 0.5 1.25 0.8 0.5 0\"\n";
        assert!(armed_piano_roll("/", &job, 99).contains(blanks));
    }
}
