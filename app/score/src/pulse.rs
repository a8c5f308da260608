//! Inferring tempo and bar 1 from the notes of a take without a click.

use std::f64::consts::TAU;

use humroll_dsp::{Seconds, SungNote};

use crate::{Auto, Beats, Bpm, Placement};

/// The pulses that onsets are compared with, as divisions of the beat, and the weight of each.
const PULSES: [(f64, f64); 3] = [(1.0, 0.6), (2.0, 1.0), (4.0, 0.8)];
/// Onsets are compared within this many notes, so that a wandering tempo still shows.
const STRETCH: usize = 24;

/// Lays `notes` on the bars, inferring whichever of tempo and bar 1 is not given.
pub fn place(notes: &[SungNote], bpm: Auto<Bpm>, bar_one: Auto<Seconds>) -> Placement {
    let bpm = bpm.given().unwrap_or_else(|| tempo(notes));
    Placement::new(bpm, bar_one.given().unwrap_or_else(|| first_beat(notes, bpm)))
}

fn tempo(notes: &[SungNote]) -> Bpm {
    if notes.len() < 4 {
        return Bpm::default();
    }
    let plausibility = |bpm: Bpm| {
        let on_pulse = |stretch: &[SungNote]| -> f64 {
            PULSES.iter().map(|&(division, weight)| weight * resultant(stretch, bpm, division).0).sum()
        };
        let octaves_from_usual = (bpm.0 / 110.0).log2();
        notes.chunks(STRETCH).map(on_pulse).sum::<f64>() * (-0.5 * octaves_from_usual.powi(2)).exp()
    };
    let scored = (120..=360).map(|halves| Bpm(f64::from(halves) / 2.0)).map(|bpm| (plausibility(bpm), bpm));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Bpm::default, |(_, bpm)| bpm)
}

/// The sixteenth nearest to the first solid note, on the grid that fits the opening best.
fn first_beat(notes: &[SungNote], bpm: Bpm) -> Seconds {
    let solid = notes.iter().position(|note| weight(note) > 0.15).unwrap_or(0);
    let opening = &notes[solid..notes.len().min(solid + STRETCH)];
    let Some(first) = opening.first() else { return Seconds(0.0) };
    let (_, phase) = resultant(opening, bpm, 4.0);
    let sixteenth = bpm.seconds(Beats(0.25));
    let line = sixteenth * ((first.onset.0 / sixteenth.0 - phase).round() + phase);
    // Where the opening is not in this tempo the fit means little, so the first note counts too.
    (line + first.onset) / 2.0
}

/// How strongly the onsets gather on a pulse, and where in it, in cycles.
fn resultant(notes: &[SungNote], bpm: Bpm, division: f64) -> (f64, f64) {
    let (mut x, mut y) = (0.0, 0.0);
    for note in notes {
        let (sin, cos) = (TAU * division * bpm.beats(note.onset).0).sin_cos();
        x += weight(note) * cos;
        y += weight(note) * sin;
    }
    (f64::hypot(x, y), y.atan2(x) / TAU)
}

/// Long, sure notes are the ones that fall on beats.
fn weight(note: &SungNote) -> f64 {
    ((note.offset - note.onset).0 / 0.4).min(1.0) * f64::from(note.confidence)
}

#[cfg(test)]
mod tests {
    use humroll_dsp::Pitch;

    use super::*;

    #[test]
    fn a_steady_phrase_gives_its_tempo_and_starts_on_bar_one() {
        let beats = [0.0, 1.0, 1.5, 2.0, 3.0, 4.0, 4.75, 5.0, 6.0, 8.0, 8.5, 9.0, 10.0, 11.5, 12.0, 14.0];
        for bpm in [Bpm(84.0), Bpm(100.0), Bpm(128.0)] {
            let played = Placement::new(bpm, Seconds(0.7));
            let sung = |pair: &[f64]| SungNote {
                onset: played.seconds(Beats(pair[0])),
                offset: played.seconds(Beats(pair[1] - 0.1)),
                pitch: Pitch(60.0),
                velocity: 0.8,
                confidence: 0.9,
            };
            let notes: Vec<SungNote> = beats.windows(2).map(sung).collect();
            let inferred = place(&notes, Auto::Inferred, Auto::Inferred);
            assert_eq!(inferred.bpm(), bpm);
            assert!((inferred.bar_one().0 - 0.7).abs() < 0.005);
        }
    }
}
