//! The glides that were found in a take.

use humroll_dsp::Seconds;
use humroll_score::slides::Glide;
use serde::{Deserialize, Serialize};

use crate::take::LATEST_NOTE_END;

/// In order.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Glide>")]
pub(crate) struct Glides(pub(crate) Vec<Glide>);

impl TryFrom<Vec<Glide>> for Glides {
    type Error = &'static str;

    fn try_from(glides: Vec<Glide>) -> Result<Self, Self::Error> {
        let is_possible = |glide: &Glide| {
            glide.first_note <= glide.last_note
                && Seconds(0.0) <= glide.onset
                && glide.offset() < LATEST_NOTE_END
                && [glide.from, glide.to].iter().all(|pitch| (0.0..128.0).contains(&pitch.0))
        };
        let are_possible = glides.iter().all(is_possible) && glides.is_sorted_by_key(|glide| glide.onset);
        are_possible.then_some(Self(glides)).ok_or("a glide is out of range or out of order")
    }
}
