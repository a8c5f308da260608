//! Written by `cargo xtask train-drums`: the weights of the rows' scores.

#![allow(clippy::approx_constant, reason = "any likeness is chance")]

use super::terms::Terms;

/// The built-in weight of each term.
#[rustfmt::skip]
pub const ROW_WEIGHTS: Terms = Terms([
     -0.061, // Scatter
     -1.898, // Spread
     -2.768, // SpreadByShare
      3.841, // Entropy
    -22.148, // NearOthers
     -2.314, // AlignedWithOthers
     12.190, // OneDrum
      0.955, // TaughtOneDrum
      0.464, // InUse
     -0.577, // InUseInKit
     -0.524, // TaughtInUse
     -4.995, // SecondSound
      1.609, // UsualMeaning
      1.014, // TaughtUsualMeaning
     -1.819, // Distance
      6.679, // Direction
     -2.205, // Shift
     -0.389, // SnareShare
     -0.654, // ClosedHatShare
     -1.127, // OpenHatShare
      0.124, // SnareLevel
     -0.132, // ClosedHatLevel
     -4.537, // SnareWait
     -3.643, // OpenHatRepeats
     -5.735, // TaughtOpenHatRepeats
]);
