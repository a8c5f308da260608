//! Synthesises short melodies, and compares what is heard with what was sung.

mod curve;
mod melodies;
mod voice;
