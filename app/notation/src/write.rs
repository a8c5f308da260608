//! From notes to text.

use humroll_score::{Beats, Key, Meter, Note, NoteNumber, Ppq};

use crate::{
    note::{LEVEL_STEPS, RollNote},
    pitch,
    words::{Kind, SETTINGS, Setting},
};

const QUARTERS_PER_WHOLE_NOTE: i64 = 4;
/// In steps of what is stored. A rounded number stays this near, so that it reads back as the same step.
const MOST_ERROR: f64 = 0.4;
/// A beat is written exactly if that takes no more decimals than a thirty-second note's.
const THOUSANDTHS: i64 = 1000;

/// The words of one position, without that.
#[derive(PartialEq)]
struct Manner {
    length: String,
    velocity: String,
    settings: Vec<String>,
}

/// `notes` as text, a line to a bar, to the nearest tick of `ppq`. `key` chooses between sharps and flats.
///
/// A line states its first length and velocity, so that it can be used without the others.
pub fn write(notes: &[RollNote], meter: Meter, ppq: Ppq, key: Option<Key>) -> String {
    let mut placed = Vec::from_iter(notes.iter().map(|it| (ppq.ticks(it.note.start).0.max(0), it)));
    placed.sort_by_key(|&(tick, it)| (tick, it.note.slide, it.note.midi));

    let mut text = String::new();
    let mut last: Option<(i64, Manner)> = None;
    for together in placed.chunk_by(|a, b| a.0 == b.0) {
        let (bar, beat) = position(together[0].0, meter, ppq);
        for (manner, pitches) in by_manner(together.iter().map(|&(_, it)| it), ppq) {
            let carried = last.as_ref().filter(|(last_bar, _)| *last_bar == bar).map(|(_, manner)| manner);
            let mut words = vec![format!("{bar}|{beat}")];
            words.extend(pitches.into_iter().map(|midi| pitch::name(midi, key)));
            words.extend(carried.is_none_or(|it| it.length != manner.length).then(|| manner.length.clone()));
            words.extend(
                carried.is_none_or(|it| it.velocity != manner.velocity).then(|| manner.velocity.clone()),
            );
            words.extend(manner.settings.iter().cloned());
            if last.is_some() {
                text.push(if carried.is_some() { ' ' } else { '\n' });
            }
            text.push_str(&words.join(" "));
            last = Some((bar, manner));
        }
    }
    text
}

/// The pitches of neighbours that differ in nothing else.
fn by_manner<'n>(notes: impl Iterator<Item = &'n RollNote>, ppq: Ppq) -> Vec<(Manner, Vec<NoteNumber>)> {
    let plain = RollNote::from(Note::new(Beats(0.0), Beats(0.0), NoteNumber::MIN, 0.0));
    let mut entries: Vec<(Manner, Vec<NoteNumber>)> = Vec::new();
    for it in notes {
        let manner = Manner {
            length: length(it, ppq),
            velocity: format!("v{}", (f64::from(it.note.velocity.clamp(0.0, 1.0)) * LEVEL_STEPS).round()),
            settings: SETTINGS.iter().filter_map(|setting| setting.word(it, &plain)).collect(),
        };
        match entries.last_mut() {
            Some((last, pitches)) if *last == manner => pitches.push(it.note.midi),
            _ => entries.push((manner, vec![it.note.midi])),
        }
    }
    entries
}

impl Setting {
    /// There is none where FL Studio would store the same for `note` as for a `plain` one.
    fn word(&self, note: &RollNote, plain: &RollNote) -> Option<String> {
        let name = self.name;
        let [value, usual] = [note, plain].map(self.get);
        match self.kind {
            Kind::Flag => (value != usual).then(|| name.to_owned()),
            Kind::Whole(_) => (value != usual).then(|| format!("{name}={value}")),
            Kind::Level(_, steps) => {
                let [stored, usual] = [value, usual].map(|level| (level * steps).round());
                (stored != usual).then(|| format!("{name}={}", shortest(stored / steps, steps, |_| true)))
            }
        }
    }
}

/// The bar, and the beat as it is written. Both count from 1.
fn position(tick: i64, meter: Meter, ppq: Ppq) -> (i64, String) {
    // In these units both a tick and a beat are whole numbers, in any time signature.
    let units = tick * i64::from(meter.denominator);
    let per_beat = QUARTERS_PER_WHOLE_NOTE * i64::from(ppq.0);
    let counts = i64::from(meter.numerator);
    let beats = units / per_beat;
    let part = units % per_beat;
    let beat = beats % counts + 1;

    let exact = (beat * per_beat + part) as f64 / per_beat as f64;
    let written = match lowest_terms(part, per_beat) {
        (_, below) if THOUSANDTHS % below == 0 => exact.to_string(),
        (above, below @ (3 | 6)) => format!("{beat}+{above}/{below}"),
        _ => {
            let ticks_per_beat = per_beat as f64 / f64::from(meter.denominator);
            shortest(exact, ticks_per_beat, |rounded| rounded < beat as f64 + 1.0).to_string()
        }
    };
    (beats / counts + 1, written)
}

/// As a share of a whole note, which is exact for any number of ticks.
fn length(it: &RollNote, ppq: Ppq) -> String {
    if it.is_step() {
        return "step".to_owned();
    }
    // Ends are rounded, and not lengths, so that notes that touch still touch.
    let ticks = (ppq.ticks(it.note.end()) - ppq.ticks(it.note.start)).0.max(1);
    match lowest_terms(ticks, QUARTERS_PER_WHOLE_NOTE * i64::from(ppq.0)) {
        (1, below @ (3 | 6 | 12 | 24 | 48 | 96)) => format!("1/{}T", below / 3 * 2),
        (above, below) => format!("{above}/{below}"),
    }
}

/// `value` with the fewest decimals that are `allowed` and keep it on its step, of which there are `steps` to 1.
fn shortest(value: f64, steps: f64, allowed: impl Fn(f64) -> bool) -> f64 {
    const MOST_DECIMALS: i32 = 9;
    let scales = (0..=MOST_DECIMALS).map(|decimals| 10_f64.powi(decimals));
    let mut rounded = scales.map(|scale| (value * scale).round() / scale);
    rounded.find(|&it| (it - value).abs() * steps < MOST_ERROR && allowed(it)).unwrap_or(value)
}

fn lowest_terms(above: i64, below: i64) -> (i64, i64) {
    let mut divisor = below;
    let mut rest = above;
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (above / divisor, below / divisor)
}
