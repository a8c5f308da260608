//! The hits of a take, and the row of each.

use humroll_dsp::Hit;
use humroll_score::NoteNumber;
use serde::{Deserialize, Serialize};

use super::check_heard;
use crate::take::sung_hits;

/// All of a take's hits, before any trim. They have their timbres, so they can be corrected without the take.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Hit>")]
pub(crate) struct DrumHits(pub(crate) Vec<Hit>);

impl TryFrom<Vec<Hit>> for DrumHits {
    type Error = &'static str;

    fn try_from(hits: Vec<Hit>) -> Result<Self, Self::Error> {
        check_heard(&sung_hits(&hits)).map(|()| Self(hits))
    }
}

/// For each hit of a take, the note of its row and the probability of that.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct HitRows(pub(crate) Vec<(NoteNumber, f32)>);
