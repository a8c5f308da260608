//! Synthesises short melodies, and compares what is heard with what was sung.

mod accompanied;
mod bass;
mod curve;
mod drums;
mod melodies;
mod voice;
