//! The link to FL Studio and the hand-off to its piano roll.
