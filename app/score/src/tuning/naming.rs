//! Naming the key of a tune, from which notes it uses and where.

use humroll_dsp::SungNote;

use super::keys::{self, RARE_ACCIDENTAL};
use crate::{Key, NoteNumber, Scale};

/// A note of this many seconds counts once. Longer ones count as the root of their length, up to this.
const USUAL_SECONDS: f32 = 0.3;
const MOST_WEIGHT: f32 = 2.0;

// These are added to a key's log likelihood.

/// For starting on the tonic, and for ending there.
const FIRST_NOTE_BONUS: f32 = 0.5;
const LAST_NOTE_BONUS: f32 = 0.8;
/// For a last note that is held, and for the end of each other phrase, times the repose of its degree.
const HELD_END_BONUS: f32 = 1.0;
const PHRASE_END_BONUS: f32 = 1.2;
/// For each strong beat on a note of the tonic triad, and for each leap within that triad.
const STRONG_BEAT_BONUS: f32 = 1.5;
const TRIAD_LEAP_BONUS: f32 = 0.6;
/// For ever rising by a fourth to the tonic.
const RISING_FOURTH_BONUS: f32 = 1.5;

/// How well the tonic, the second, the third and the fifth close a whole tune, and a phrase within it.
const FINAL_REPOSE: [f32; 4] = [1.0, 0.2, 0.3, 0.5];
const PHRASE_REPOSE: [f32; 4] = [1.0, 0.5, 0.6, 0.8];
const TRIAD: [f32; 4] = [1.0, 0.0, 1.0, 1.0];

/// A note that lasts this many times as long as the one before is taken to be on a strong beat. The bar lines
/// are not asked, so that a change of tempo never changes the key.
const ACCENT_RATIO: f32 = 1.3;

/// The scales that are ever guessed, and how common each is.
const GUESSED: [(&str, f32); 9] = [
    ("major", 1.0),
    ("minor", 1.0),
    ("harmonic minor", 0.05),
    ("dorian", 0.03),
    ("mixolydian", 0.02),
    ("phrygian", 0.01),
    ("blues", 0.01),
    ("lydian", 0.005),
    ("chromatic", 0.01),
];

/// A key that is this much less likely than the best, as a natural logarithm, is not worth offering.
const RUNNER_UP_MARGIN: f32 = 5.0;

/// A tune repeats itself, so however long it is, it says no more about its key than this many notes.
const MOST_EVIDENCE: f32 = 40.0;

/// The scores count related evidence as independent, so they are divided by this to give probabilities.
const TEMPERATURE: f32 = 2.0;

/// A note, and the part that it plays in the tune.
struct Role {
    note: NoteNumber,
    weight: f32,
    /// How surely it ends a phrase, 0 to 1.
    closure: f32,
    is_accented: bool,
}

/// The keys that the notes may be in, the likeliest first. `meant` has each one's MIDI note and its probability.
pub(super) fn rank(notes: &[SungNote], meant: impl Iterator<Item = (NoteNumber, f32)>) -> Vec<Key> {
    let mut scored = scores(&roles(notes, meant));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let offered = scored.iter().take_while(|(score, _)| *score > scored[0].0 - RUNNER_UP_MARGIN);
    let mut ranked: Vec<Key> = Vec::new();
    for &(_, key) in offered {
        // A rare scale on a root that is offered already would only crowd out another root.
        let is_common = [Scale::MAJOR, Scale::MINOR].contains(&key.scale());
        if is_common || ranked.iter().all(|better| better.root() != key.root()) {
            ranked.push(key);
        }
    }
    ranked
}

/// How likely it is that the notes are in `key`, or in another scale with its root and its third.
pub(super) fn probability(
    key: Key,
    notes: &[SungNote],
    meant: impl Iterator<Item = (NoteNumber, f32)>,
) -> f32 {
    let scored = scores(&roles(notes, meant));
    let best = scored.iter().map(|&(score, _)| score).fold(f32::MIN, f32::max);
    let odds = |&(score, _): &(f32, Key)| ((score - best) / TEMPERATURE).exp();
    let triad = |key: Key| (key.root(), key.scale().has_minor_third());
    let in_favour: f32 = scored.iter().filter(|&&(_, other)| triad(other) == triad(key)).map(odds).sum();
    in_favour / scored.iter().map(odds).sum::<f32>().max(1.0)
}

/// Each key that is ever guessed, after the logarithm of its odds. There are none without notes.
fn scores(roles: &[Role]) -> Vec<(f32, Key)> {
    let mut scored = Vec::new();
    for (name, commonness) in GUESSED {
        let keys = (0..12).map(|root| Key::new(root, keys::named(name)));
        scored.extend(keys.filter_map(|key| Some((log_likelihood(key, roles)? + commonness.ln(), key))));
    }
    scored
}

fn roles(notes: &[SungNote], meant: impl Iterator<Item = (NoteNumber, f32)>) -> Vec<Role> {
    // From each onset to the next, so that a breath lengthens the note before it.
    let span = |(index, note): (usize, &SungNote)| {
        let end = notes.get(index + 1).map_or(note.offset, |next| next.onset);
        ((end - note.onset).0 as f32).max(f32::MIN_POSITIVE)
    };
    let spans = Vec::from_iter(notes.iter().enumerate().map(span));
    let mut sorted = spans.clone();
    sorted.sort_by(f32::total_cmp);

    let role = |(index, (note, probability)): (usize, (NoteNumber, f32))| {
        let length = (notes[index].offset - notes[index].onset).0 as f32;
        let doublings = (spans[index] / sorted[sorted.len() / 2]).log2();
        let closure = match spans.get(index + 1) {
            Some(&next) if next > spans[index] => 0.0,
            Some(_) => doublings - 0.5,
            // No breath follows the last note, so it need be less long.
            None => doublings + 0.5,
        };
        Role {
            note,
            weight: (length / USUAL_SECONDS).sqrt().min(MOST_WEIGHT) * probability,
            closure: closure.clamp(0.0, 1.0),
            is_accented: index == 0 || spans[index] > ACCENT_RATIO * spans[index - 1],
        }
    };
    meant.enumerate().map(role).collect()
}

/// `None` without notes.
fn log_likelihood(key: Key, roles: &[Role]) -> Option<f32> {
    let (last, others) = roles.split_last()?;
    let shares = match key.scale() {
        Scale::MAJOR => keys::MAJOR,
        Scale::MINOR => keys::MINOR,
        scale => keys::profile_of(scale, RARE_ACCIDENTAL),
    };
    let log_shares = shares.map(f32::ln);
    let third = if key.scale().has_minor_third() { 3 } else { 4 };
    let by_degree = |values: [f32; 4], role: &Role| {
        [0, 2, third, 7].iter().position(|&it| it == key.degree(role.note)).map_or(0.0, |at| values[at])
    };
    let is_tonic = |role: &Role| key.degree(role.note) == 0;
    let moves =
        || roles.windows(2).map(|it| (&it[0], &it[1], it[1].note.get() as i8 - it[0].note.get() as i8));

    let usage: f32 = roles.iter().map(|it| it.weight * log_shares[usize::from(key.degree(it.note))]).sum();
    let ends: f32 = others.iter().map(|it| it.closure * by_degree(PHRASE_REPOSE, it)).sum();
    let accents: f32 = roles.iter().filter(|it| it.is_accented).map(|it| by_degree(TRIAD, it)).sum();
    let leaps = moves().filter(|(.., rise)| rise.abs() > 2 && rise % 12 != 0);
    let leaps: f32 = leaps.map(|(from, to, _)| by_degree(TRIAD, from) * by_degree(TRIAD, to)).sum();
    let throughout = usage + PHRASE_END_BONUS * ends + STRONG_BEAT_BONUS * accents + TRIAD_LEAP_BONUS * leaps;
    let evidence = (MOST_EVIDENCE / roles.iter().map(|it| it.weight).sum::<f32>()).min(1.0);

    Some(
        evidence * throughout
            + FIRST_NOTE_BONUS * f32::from(is_tonic(&roles[0]))
            + LAST_NOTE_BONUS * f32::from(is_tonic(last))
            + HELD_END_BONUS * last.closure * by_degree(FINAL_REPOSE, last)
            + RISING_FOURTH_BONUS * f32::from(moves().any(|(_, to, rise)| rise == 5 && is_tonic(to))),
    )
}
