//! FL Studio's slide notes: finding them in a sung curve, and working out what they do to the notes under them.
//!
//! `docs/reference/slides.md` gives the rules.

mod find;
mod glide;
mod movements;
mod play;
#[cfg(test)]
mod tests;

pub use find::find_glides;
pub use glide::{Corner, Glide};
pub use play::{as_overlapping, rendered, slides_over, top_note_under};
