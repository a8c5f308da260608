//! pYIN (Mauch and Dixon, 2014), in its three stages.
//!
//! 1. [`Difference`]: how unlike itself the signal is at each lag.
//! 2. [`Candidates`]: the periods that YIN would pick, weighted by a prior over its threshold.
//! 3. [`Viterbi`]: the likeliest path through each frame's candidates and its unvoiced state.

mod candidates;
mod difference;
mod viterbi;

pub(crate) use candidates::{Candidates, Contenders};
pub(crate) use difference::Difference;
pub(crate) use viterbi::Viterbi;
