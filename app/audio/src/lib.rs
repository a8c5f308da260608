//! The microphone, decoding and resampling.
