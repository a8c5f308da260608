//! Written by `cargo xtask train-drums`: the weights of the rows' scores.

#![allow(clippy::approx_constant, reason = "any likeness is chance")]

use super::terms::Terms;

/// The built-in weight of each term.
#[rustfmt::skip]
pub const ROW_WEIGHTS: Terms = Terms([
     -0.063, // Scatter
     -1.852, // Spread
     -2.753, // SpreadByShare
      3.970, // Entropy
    -21.923, // NearOthers
     -2.137, // AlignedWithOthers
      9.612, // OneDrum
      2.763, // TaughtOneDrum
      0.441, // InUse
     -0.550, // InUseInKit
     -0.359, // TaughtInUse
     -5.399, // SecondSound
      1.435, // UsualMeaning
      0.799, // TaughtUsualMeaning
     -1.924, // Distance
      6.166, // Direction
     -3.034, // Shift
     -0.543, // SnareShare
     -0.912, // ClosedHatShare
     -1.573, // OpenHatShare
      0.161, // SnareLevel
     -0.106, // ClosedHatLevel
     -4.153, // SnareWait
     -3.843, // OpenHatRepeats
     -5.738, // TaughtOpenHatRepeats
]);
