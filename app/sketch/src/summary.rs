//! A lane in one line of words.

use humroll_score::{DrumRow, Meter, Pickup, Share, TempoSource, Tuning};

use crate::{DrumLane, Lane, LaneNote, Phrase, Settings};

/// An offset and a drift of fewer cents than these are not worth a remark.
const LEAST_OFFSET_CENTS: f32 = 10.0;
const LEAST_DRIFT_CENTS: f32 = 30.0;

/// A peak of -80 dBFS, below the noise of any open microphone.
const SILENCE: f32 = 1e-4;

impl Lane {
    /// What was done to the take, in a line; or why there are no notes.
    pub fn summary(&self) -> String {
        self.remarks().join("; ")
    }

    /// The parts of the summary, the count of notes first.
    pub fn remarks(&self) -> Vec<String> {
        remarks_on(self)
    }

    /// The count of notes, and whatever has taken some away or moved them to other bars.
    pub fn headline(&self) -> String {
        if self.phrase.notes.is_empty() {
            return format!("No {}s", noun(self));
        }
        let remarks = [Some(notes(self)), crowded_out(self), pickup(self)];
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

fn remarks_on(lane: &Lane) -> Vec<String> {
    let phrase = &lane.phrase;
    if phrase.notes.is_empty() {
        let trouble = lane.troubles.first().map(|trouble| format!("No notes: {}", trouble.message));
        return vec![trouble.unwrap_or_else(|| why_empty(lane).to_owned())];
    }
    let remarks = [
        Some(notes(lane)),
        phrase.why_no_chords.as_ref().map(|_| "one voice only, without Basic Pitch".to_owned()),
        intonation(&phrase.tuning),
        keys(lane),
        (!lane.is_drawn()).then(|| tempo(lane)),
        lane.settings.meter.filter(|&meter| meter != Meter::default()).map(|meter| format!("in {meter}")),
        groove(&lane.settings),
        crowded_out(lane),
        transposition(phrase.transposition),
        pickup(lane),
    ];
    remarks.into_iter().flatten().collect()
}

fn crowded_out(lane: &Lane) -> Option<String> {
    let count = lane.phrase.crowded_out;
    (count > 0).then(|| format!("{} too quick for the grid left out", counted(count, noun(lane))))
}

fn tempo(lane: &Lane) -> String {
    let beat = beat(lane);
    match (lane.tempo_source(), lane.phrase.stated_bpm) {
        (TempoSource::Unknown, _) => "tempo unknown".to_owned(),
        (TempoSource::Stated, _) => format!("{beat}, as the file states"),
        (TempoSource::Given, _) | (TempoSource::Notes | TempoSource::Project, None) => beat,
        (TempoSource::LoopLength, None) => format!("a loop at {beat}"),
        (TempoSource::Assumed, None) => format!("{beat} assumed"),
        (_, Some(stated)) => format!("{beat}, as the notes do not fit the file's {stated}"),
    }
}

fn beat(lane: &Lane) -> String {
    let placement = &lane.phrase.placement;
    let has_map = lane.settings.tempo_map.as_ref().is_some_and(|map| map.bpm() == placement.bpm());
    let change_count = lane.tempo_changes().len();
    match placement.is_steady() {
        true => placement.bpm().to_string(),
        false if change_count > 0 => {
            format!("{}, then {}", placement.bpm(), counted(change_count, "tempo change"))
        }
        false if has_map => format!("follows FL's playback from {}", placement.bpm()),
        false => format!("fitted to {}", placement.bpm()),
    }
}

fn pickup(lane: &Lane) -> Option<String> {
    let phrase = &lane.phrase;
    Some(match lane.pickup()? {
        Pickup::Bar => format!("{} added for the pickup", counted(phrase.pickup_bars() as usize, "bar")),
        Pickup::Loop => "pickup at the loop's end".to_owned(),
        Pickup::Mute => format!("no room for {} before bar 1", counted(phrase.pickup_count(), noun(lane))),
    })
}

fn notes(lane: &Lane) -> String {
    let notes = &lane.shown().notes;
    let all = lane.drums.as_ref().map_or_else(|| notes_and_slides(lane), |drums| hits(notes, drums));
    let some =
        |what: &str, which: fn(&LaneNote) -> bool| match notes.iter().filter(|note| which(note)).count() {
            0 => String::new(),
            count => format!(", {count} {what}"),
        };
    [all, some("doubtful", LaneNote::is_doubtful), some("muted", |note| note.muted)].concat()
}

fn notes_and_slides(lane: &Lane) -> String {
    let all = &lane.shown().notes;
    let slide_count = all.iter().filter(|it| it.note.slide).count();
    let notes = counted(all.len() - slide_count, "note");
    match slide_count {
        0 if lane.settings.slides != Some(true) => notes,
        0 if lane.phrase.one_voice => format!("{notes}, no slides heard"),
        0 => format!("{notes}, no slides, as those need one voice"),
        _ => format!("{notes}, {}", counted(slide_count, "slide")),
    }
}

/// Such as "7 hits (4 Kick, 3 Snare)".
fn hits(hits: &[LaneNote], drums: &DrumLane) -> String {
    let in_row = |row: &DrumRow| {
        let count = hits.iter().filter(|hit| hit.note.midi == row.note).count();
        (count > 0).then(|| format!("{count} {}", row.name))
    };
    let rows = Vec::from_iter(drums.rows.iter().filter_map(in_row));
    format!("{} ({})", counted(hits.len(), "hit"), rows.join(", "))
}

fn intonation(tuning: &Tuning) -> Option<String> {
    let cents = |semitones: f32, least: f32, below: &'static str, above: &'static str| {
        let cents = (semitones * 100.0).round();
        (cents.abs() >= least).then_some((cents.abs(), if cents < 0.0 { below } else { above }))
    };
    let offset = cents(tuning.offset(), LEAST_OFFSET_CENTS, "flat", "sharp");
    let drift = cents(tuning.drift(), LEAST_DRIFT_CENTS, "sinking", "rising");
    let faults = [
        offset.map(|(cents, direction)| format!("sung {cents} cents {direction}, ")),
        drift.map(|(cents, direction)| format!("{direction} by {cents} cents, ")),
    ];
    faults.into_iter().flatten().reduce(|a, b| a + b.as_str()).map(|faults| faults + "corrected")
}

fn keys(lane: &Lane) -> Option<String> {
    let Some(key) = lane.key() else {
        return lane.phrase.tuning.likeliest_key().map(|_| "key unknown".to_owned());
    };
    if key.scale().steps().len() == 12 {
        return Some("all 12 notes, in no key".to_owned());
    }
    let others = lane.runner_up_keys().map(|key| key.to_string()).collect::<Vec<_>>();
    Some(if others.is_empty() { key.to_string() } else { format!("{key} (or {})", others.join(", ")) })
}

fn groove(settings: &Settings) -> Option<String> {
    let grid = settings.grid.filter(|grid| grid.step().is_some())?;
    let percent = |share: Share| (share.get() * 100.0).round();
    let strength = settings.strength.filter(|&it| it != Share::ALL);
    let swing = settings.swing.filter(|it| it.get() > 0.0 && !grid.is_triplet());
    Some(format!(
        "{} a {grid} grid{}",
        strength.map_or("on".to_owned(), |it| format!("{}% of the way to", percent(it))),
        swing.map_or(String::new(), |it| format!(" with {}% swing", percent(it))),
    ))
}

fn transposition(semitones: i32) -> Option<String> {
    let direction = if semitones < 0 { "down" } else { "up" };
    match semitones.unsigned_abs() as usize {
        0 => None,
        semitones if semitones % 12 == 0 => {
            Some(format!("{direction} {}", counted(semitones / 12, "octave")))
        }
        semitones => Some(format!("{direction} {}", counted(semitones, "semitone"))),
    }
}

fn why_empty(lane: &Lane) -> &'static str {
    if lane.steps.iter().any(|step| !step.bypass) {
        return "No notes come out of the lane's Note FX. Switch them off to see what goes in.";
    }
    if lane.is_drawn() {
        return "No notes yet. Click in the piano roll to draw one, or press Hum.";
    }
    let Some(analysis) = &lane.phrase.pitch_track else {
        let is_input = lane.phrase.engine == Phrase::INPUT_ENGINE;
        return if is_input {
            "No notes have been written to this lane."
        } else {
            "No notes: the MIDI file has none left."
        };
    };
    if lane.drums.is_some() {
        why_no_hits(lane, analysis.peak() < SILENCE)
    } else if lane.phrase.detected_count > 0 {
        "No notes are left. Lower Shortest note or Clean up (the least confidence), widen the range or the trim, or undo."
    } else if analysis.peak() < SILENCE {
        "No notes: the recording is silent. Check that the microphone is on and not muted, or use another file."
    } else if !lane.phrase.one_voice {
        "No notes: no chords were heard. Raise the sensitivity, or listen for one voice."
    } else {
        "No notes: nothing in the recording holds a pitch from 27.5 to 3,000 Hz. \
             Hum closer to the microphone, with a \"dum\" on each note. For beatbox, listen for drums."
    }
}

fn why_no_hits(lane: &Lane, is_silent: bool) -> &'static str {
    if lane.phrase.detected_count > 0 {
        "No hits are left. Lower the least confidence, widen the trim, or undo."
    } else if is_silent {
        "No hits: the recording is silent. Check that the microphone is on and not muted, or use another file."
    } else {
        "No hits: nothing in the recording starts as sharply as a drum. Beatbox closer to the microphone, \
         or listen for one voice if it is singing."
    }
}

fn noun(lane: &Lane) -> &'static str {
    if lane.drums.is_some() { "hit" } else { "note" }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
