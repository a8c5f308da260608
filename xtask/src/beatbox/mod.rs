//! Labelled drums, for training and measuring the drum engine: the corpus's [`take`]s, grooves played with a
//! [`kit`], and the [`room`]s that they are recorded in.
//!
//! The many numbers are the ranges that things are drawn from. Times are seconds, and levels decibels.

pub(crate) mod biquad;
pub(crate) mod kit;
pub(crate) mod room;
pub(crate) mod take;
