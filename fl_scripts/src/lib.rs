//! The two scripts that run inside FL Studio, with their blanks filled in.
//!
//! A `folder` is the script's own, as FL spells it, with its trailing separator.

use std::fmt::Write;

const CONTROLLER: &str = include_str!("../device_humroll.py");
const PIANO_ROLL: &str = include_str!("../humroll.pyscript");

/// What a job does to the roll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action<'a> {
    /// Lists its notes.
    Read,
    /// Adds the notes that it lacks, for a roll that has not been read.
    Add {
        /// The notes.
        notes: &'a [JobNote],
        /// The length of the bars in which they were meant. They stretch if FL's bars prove to differ.
        bar: Option<f64>,
        /// Whether the roll is known to have notes, so that it is hidden if it shows none.
        expects_notes: bool,
        /// Whether to add nothing if a receipt can be left, since the roll can then be read first.
        adds_only_if_unreadable: bool,
    },
    /// Removes and adds notes, in a roll that is exactly as it was read.
    Edit {
        /// Of the roll as it was read.
        digest: u32,
        /// Places in the list of notes that was read.
        remove: &'a [usize],
        /// The notes to add.
        add: &'a [RawNote],
    },
}

/// A note as FL holds it: number, time, length, velocity, pan, release, fcut, fres, pitchofs, color, group,
/// repeats, slide, porta and muted.
pub type RawNote = [f64; 15];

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
    /// The colour group, from 0 to 15.
    pub color: u8,
    /// Whether it is a slide note.
    pub slide: bool,
    /// Whether it glides from the note before.
    pub porta: bool,
    /// Few notes have any, and a job is shorter without.
    pub details: Option<JobDetails>,
}

/// What else FL can keep of a note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobDetails {
    /// The release velocity, from 0 to 1.
    pub release: f64,
    /// The filter's cutoff, from 0 to 1.
    pub cutoff: f64,
    /// The filter's resonance, from 0 to 1.
    pub resonance: f64,
    /// The group that it moves with, or 0.
    pub group: u16,
    /// FL's note-repeat setting.
    pub repeats: u8,
    /// Whether it is silent.
    pub muted: bool,
    /// Whether it is a step of the step sequencer, which has no length.
    pub is_step: bool,
}

/// One run of the piano-roll script. It holds only numbers, so no text of the user's can become code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job<'a> {
    /// Tells its receipt from any other.
    pub id: u64,
    /// What it does.
    pub action: Action<'a>,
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
        |&JobNote { number, start, end, velocity, pan, fine_pitch, color, slide, porta, details }| {
            let [slide, porta] = [slide, porta].map(u8::from);
            let row = format!("{number} {start} {end} {velocity} {pan} {fine_pitch} {color} {slide} {porta}");
            let Some(JobDetails { release, cutoff, resonance, group, repeats, muted, is_step }) = details
            else {
                return row;
            };
            let [muted, is_step] = [muted, is_step].map(u8::from);
            format!("{row} {release} {cutoff} {resonance} {group} {repeats} {muted} {is_step}")
        };
    let exactly = |row: &RawNote| joined(row, " ");
    let mut blanks = vec![("JOB", quoted(&job.name())), ("EXPIRES", expires.to_string())];
    match job.action {
        Action::Read => {}
        Action::Add { notes, bar, expects_notes, adds_only_if_unreadable } => blanks.extend([
            ("ACTION", "1".to_owned()),
            ("BAR", bar.unwrap_or(0.0).to_string()),
            ("EXPECTS_NOTES", u8::from(expects_notes).to_string()),
            ("ADDS_ONLY_IF_UNREADABLE", u8::from(adds_only_if_unreadable).to_string()),
            ("NOTES", quoted(&joined(notes.iter().map(in_beats), ","))),
        ]),
        Action::Edit { digest, remove, add } => blanks.extend([
            ("ACTION", "2".to_owned()),
            ("DIGEST", digest.to_string()),
            ("REMOVE", quoted(&joined(remove, " "))),
            ("NOTES", quoted(&joined(add.iter().map(exactly), ","))),
        ]),
    }
    blanks.iter().fold(idle_piano_roll(folder), |script, (name, value)| fill(&script, name, value))
}

fn joined(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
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
        let note = JobNote {
            number: 60,
            start: 0.5,
            end: 1.25,
            velocity: 0.8,
            pan: 0.5,
            fine_pitch: 0,
            color: 3,
            slide: false,
            porta: true,
            details: None,
        };
        let armed = |action: Action<'_>| armed_piano_roll("/", &Job { id: 0xab, action }, 99);
        let add = armed(Action::Add {
            notes: &[note, JobNote { slide: true, porta: false, ..note }],
            bar: Some(3.5),
            expects_notes: true,
            adds_only_if_unreadable: true,
        });
        assert!(add.contains("JOB = \"00000000000000ab\"\nACTION = 1\nEXPIRES = 99\n"));
        let notes = "NOTES = \"60 0.5 1.25 0.8 0.5 0 3 0 1,60 0.5 1.25 0.8 0.5 0 3 1 0\"\n";
        assert!(add.contains(&format!("BAR = 3.5\nEXPECTS_NOTES = 1\nADDS_ONLY_IF_UNREADABLE = 1\n{notes}")));
        let edit = armed(Action::Edit { digest: 7, remove: &[0, 2], add: &[] });
        assert!(edit.contains("ACTION = 2\nEXPIRES = 99\nDIGEST = 7\nREMOVE = \"0 2\"\n"));
    }
}
