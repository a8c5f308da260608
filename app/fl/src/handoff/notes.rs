//! Checking a delivery's notes, and preparing them for rounding to ticks.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl_scripts::{JobDetails, JobNote};
use humroll_notation::{Details, FILTER_STEPS, RollNote};
use humroll_score::{MAX_NOTES, Note};

use crate::notes::{CENTRE, CENTS_PER_FINE_STEP, FlNote};

/// At FL's finest resolution, its 32-bit ticks reach twice as far.
const LAST_BEAT: f64 = 1e6;
/// Far below a tick, and far above the error in adding a start and a length.
const SAME_BEAT: f64 = 1e-7;
const FURTHEST_FINE_STEP: f32 = 120.0;

/// Fails if there are no notes, too many, or one that FL cannot hold.
pub fn validate(notes: &[Note]) -> Result<()> {
    if notes.is_empty() {
        return Err(Error::new(
            ErrorCode::NoNotes,
            "There are no notes to send. Hum or open something first.",
        ));
    }
    if notes.len() > MAX_NOTES {
        let message = format!("{} notes are more than the {MAX_NOTES} of one send. Send fewer.", notes.len());
        return Err(Error::new(ErrorCode::TooManyNotes, message).with("limit", MAX_NOTES));
    }
    let Some((index, fault)) = notes.iter().enumerate().find_map(|(i, note)| Some((i, fault(note)?))) else {
        return Ok(());
    };
    let message = format!("Note {} {fault}. Change or delete it.", index + 1);
    Err(Error::new(ErrorCode::BadNote, message).with("index", index))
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
    } else if note.color >= Note::COLORS {
        Some("has a color outside 0 to 15")
    } else {
        None
    }
}

/// FL keeps one fine pitch for a note, to the nearest 10 cents.
fn fine_pitch(cents: i16) -> i8 {
    let steps = (f32::from(cents) / f32::from(CENTS_PER_FINE_STEP)).round();
    steps.clamp(-FURTHEST_FINE_STEP, FURTHEST_FINE_STEP) as i8
}

/// The script rounds starts and ends, not lengths, so notes that touch still touch. An end that
/// misses a start only by arithmetic is moved onto it, or the two could round apart.
pub fn for_job(notes: &[Note]) -> Vec<JobNote> {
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
        pan: CENTRE as f32,
        fine_pitch: fine_pitch(note.fine_pitch_cents()),
        color: note.color,
        slide: note.slide,
        porta: note.porta,
        details: None,
    };
    notes.iter().map(job_note).collect()
}

/// The same for notes that have a piano roll's details. It fails as [`validate`] does.
pub fn detailed_for_job(notes: &[RollNote]) -> Result<Vec<JobNote>> {
    let plain = Vec::from_iter(notes.iter().map(|it| it.note.clone()));
    validate(&plain)?;
    // FL might round a value halfway between two steps the other way. Its own default is such a value.
    let filter =
        |level: f64| if level == CENTRE { level } else { (level * FILTER_STEPS).round() / FILTER_STEPS };
    let detailed = |(note, whole): (JobNote, &RollNote)| {
        let Details { pan, cents, release, cutoff, resonance, group, repeats, muted } = whole.details;
        let is_step = whole.is_step();
        let details = JobDetails {
            release: FlNote::stored_level(release),
            cutoff: filter(cutoff),
            resonance: filter(resonance),
            group,
            repeats,
            muted,
            is_step,
        };
        let is_usual = !is_step && whole.details == Details { pan, cents, ..Details::default() };
        let details = (!is_usual).then_some(details);
        JobNote { pan: pan.midpoint(1.0) as f32, fine_pitch: fine_pitch(cents), details, ..note }
    };
    Ok(for_job(&plain).into_iter().zip(notes).map(detailed).collect())
}

/// Notes as they are relayed between humroll processes. Of a pitch curve only the fine pitch travels, as FL gets no
/// more of it.
pub(super) mod wire {
    use humroll_score::{Note, PitchCurve};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    struct WireNotes<N> {
        notes: N,
        /// Empty if all are in tune.
        #[serde(default)]
        cents: Vec<i16>,
    }

    pub(crate) fn serialize<S: Serializer>(notes: &[Note], serializer: S) -> Result<S::Ok, S::Error> {
        let is_bent = notes.iter().any(|note| note.curve.is_some());
        let cents = notes.iter().filter(|_| is_bent).map(Note::fine_pitch_cents).collect();
        WireNotes { notes, cents }.serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Note>, D::Error> {
        let WireNotes::<Vec<Note>> { mut notes, cents } = WireNotes::deserialize(deserializer)?;
        for (note, cents) in notes.iter_mut().zip(cents) {
            note.curve = (cents != 0).then(|| PitchCurve::constant(cents).into());
        }
        Ok(notes)
    }

    #[test]
    fn a_fine_pitch_survives_the_relay() {
        let note = serde_json::json!({ "start": 0.0, "length": 1.0, "midi": 60, "velocity": 0.5 });
        for cents in -200..=200 {
            let sent = serde_json::json!({ "notes": [note, note], "cents": [cents, 7] });
            assert_eq!(serialize(&deserialize(&sent).unwrap(), serde_json::value::Serializer).unwrap(), sent);
        }
    }
}
