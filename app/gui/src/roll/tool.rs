//! What the left button does on the roll, as in FL Studio.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Draw,
    Paint,
    Slide,
    Delete,
    Mute,
    Slice,
    Select,
    Zoom,
    Scrub,
}

impl Tool {
    pub(crate) const ALL: [Self; 9] = [
        Self::Draw,
        Self::Paint,
        Self::Slide,
        Self::Delete,
        Self::Mute,
        Self::Slice,
        Self::Select,
        Self::Zoom,
        Self::Scrub,
    ];
}
