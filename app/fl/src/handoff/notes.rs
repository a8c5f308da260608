//! Checking a delivery's notes, and preparing them for rounding to ticks.

use humroll_fl_scripts::JobNote;
use humroll_score::{MAX_NOTES, Note};

use super::Delivery;
use crate::error::{FlError, Result};

/// At FL's finest resolution, its 32-bit ticks reach twice as far.
const LAST_BEAT: f64 = 1e6;
/// Far below a tick, and far above the error in adding a start and a length.
const SAME_BEAT: f64 = 1e-7;
const CENTS_PER_FINE_STEP: f32 = 10.0;
const FURTHEST_FINE_STEP: f32 = 120.0;

pub(crate) fn validate(notes: &[Note]) -> Result<()> {
    if notes.is_empty() {
        return Err(FlError::new("no_notes", "There are no notes to send. Hum or open something first."));
    }
    if notes.len() > MAX_NOTES {
        let message = format!("{} notes are more than the {MAX_NOTES} of one send. Send fewer.", notes.len());
        return Err(FlError::new("too_many_notes", message).with("limit", MAX_NOTES));
    }
    let Some((index, fault)) = notes.iter().enumerate().find_map(|(i, note)| Some((i, fault(note)?))) else {
        return Ok(());
    };
    let message = format!("Note {} {fault}. Change or delete it.", index + 1);
    Err(FlError::new("bad_note", message).with("index", index))
}

fn fault(note: &Note) -> Option<&'static str> {
    if note.start.0 < -SAME_BEAT {
        Some("starts before bar 1")
    } else if note.length.0 < 0.0 {
        Some("has a negative length")
    } else if !(-SAME_BEAT..=LAST_BEAT).contains(&note.end().0) {
        Some("does not end within a million beats")
    } else if !(0.0..=1.0).contains(&note.velocity) {
        Some("has a velocity outside 0 to 1")
    } else {
        None
    }
}

pub(super) fn of_delivery(delivery: &Delivery) -> Vec<JobNote> {
    let mut notes = for_job(&delivery.notes);
    for (note, &cents) in notes.iter_mut().zip(&delivery.cents) {
        let tens = (f32::from(cents) / CENTS_PER_FINE_STEP).round();
        note.fine_pitch = tens.clamp(-FURTHEST_FINE_STEP, FURTHEST_FINE_STEP) as i8;
    }
    notes
}

/// The script rounds starts and ends, not lengths, so notes that touch still touch. An end that
/// misses a start only by arithmetic is moved onto it, or the two could round apart.
pub(crate) fn for_job(notes: &[Note]) -> Vec<JobNote> {
    let mut starts: Vec<f64> = notes.iter().map(|note| note.start.0).collect();
    starts.sort_by(f64::total_cmp);
    let touching = |end: f64| {
        let next = starts.get(starts.partition_point(|&start| start < end - SAME_BEAT));
        next.copied().filter(|&start| start <= end + SAME_BEAT).unwrap_or(end)
    };
    let job_note = |note: &Note| JobNote {
        number: note.midi.get(),
        start: note.start.0,
        end: touching(note.end().0),
        velocity: note.velocity,
        pan: 0.5,
        fine_pitch: 0,
    };
    notes.iter().map(job_note).collect()
}
