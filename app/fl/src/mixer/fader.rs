//! Decibels, and the curve of FL's faders and send knobs.

/// A fader's position at 0 dB.
pub const UNITY: f64 = 0.8;
/// Stands for minus infinity, which JSON lacks.
pub const SILENT_DB: f64 = -144.0;
/// A fader's gain is (BASE ^ (position / UNITY) - 1) / (BASE - 1).
const BASE: f64 = 11.0;
const STEPS_PER_DB: f64 = 100.0;

/// The factor by which `db` multiplies a level.
pub fn gain(db: f64) -> f64 {
    if db <= SILENT_DB { 0.0 } else { 10f64.powf(db / 20.0) }
}

/// The reverse, to a hundredth of a decibel.
pub fn decibels(gain: f64) -> f64 {
    rounded_decibels(20.0 * gain.log10())
}

/// Drops the digits that nobody hears, and the sign of zero.
pub fn rounded_decibels(db: f64) -> f64 {
    (db.max(SILENT_DB) * STEPS_PER_DB).round() / STEPS_PER_DB + 0.0
}

/// The level of a fader at `position`, which runs from 0 to 1.
pub fn fader_decibels(position: f64) -> f64 {
    decibels((BASE.powf(position / UNITY) - 1.0) / (BASE - 1.0))
}

/// The position that gives `db`. Above 1, the fader does not reach it.
pub fn fader_position(db: f64) -> f64 {
    UNITY * (1.0 + (BASE - 1.0) * gain(db)).log(BASE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_has_the_points_that_were_measured_in_fl() {
        for (position, db) in [(1.0, 5.59), (0.8, 0.0), (0.5, -9.18), (0.25, -19.05), (0.0, SILENT_DB)] {
            assert!((fader_decibels(position) - db).abs() < 0.015, "{position}");
            assert!((fader_position(db) - position).abs() < 5e-4, "{db}");
        }
    }
}
