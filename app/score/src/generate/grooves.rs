//! The grooves themselves, lined up as in a step sequencer.

use super::{
    DnbStyle, DrumStyle,
    DrumVoice::{Clap, ClosedHat, Kick, OpenHat, Ride, Snare, Tom},
    Groove,
};

#[rustfmt::skip]
impl From<DrumStyle> for Groove {
    fn from(style: DrumStyle) -> Self {
        Self(match style {
            DrumStyle::FourOnFloor => &[
                (Kick,      b"X...X...X...X..."),
                (Snare,     b"....x.......x..."),
                (ClosedHat, b"o.x.o.x.o.x.o.x."),
            ],
            DrumStyle::BoomBap => &[
                (Kick,      b"X......o..X..o.."),
                (Snare,     b"....X.......X..."),
                (ClosedHat, b"x.o.x.o.x.o.x..."),
                (OpenHat,   b"..............o."),
            ],
            DrumStyle::Trap => &[
                (Kick,      b"X.....x....x..o."),
                (Snare,     b"........X......."),
                (Clap,      b"........x......."),
                (ClosedHat, b"x.o.x.ooo.x.x-ox"),
            ],
            DrumStyle::DrumAndBass => &[
                (Kick,      b"X.........X....."),
                (Snare,     b"....X.......X..."),
                (ClosedHat, b"x.o.x.o-x.o.x.o-"),
            ],
            DrumStyle::Reggaeton => &[
                (Kick,      b"X...X...X...X..."),
                (Snare,     b"...x..X....x..X."),
                (ClosedHat, b"x.o.x.o.x.o.x.o."),
            ],
            DrumStyle::House => &[
                (Kick,      b"X...X...X...X..."),
                (Clap,      b"....x.......x..."),
                (ClosedHat, b"o..-o..-o..-o-.-"),
                (OpenHat,   b"..x...x...x...x."),
            ],
            DrumStyle::AmenBreak => &[
                (Kick,      b"X.x.......xo...."),
                (Snare,     b"....X..o.-..X..o"),
                (Ride,      b"x.o.x.o.x.o.x.o."),
            ],
            DrumStyle::Rock => &[
                (Kick,      b"X.......X.x....."),
                (Snare,     b"....X.......X..."),
                (ClosedHat, b"x.o.x.o.x.o.x.o."),
                (Tom,       b"...............o"),
            ],
        })
    }
}

#[rustfmt::skip]
impl From<DnbStyle> for Groove {
    fn from(style: DnbStyle) -> Self {
        Self(match style {
            DnbStyle::Amen => &[
                (Kick,      b"X.x.......X....."),
                (Snare,     b"....X..o.o..X-.o"),
                (OpenHat,   b"..........x....."),
                (Ride,      b"x.o.x.o.x...x.o."),
            ],
            DnbStyle::Think => &[
                (Kick,      b"X.......o.x....."),
                (Snare,     b"....X..-.-..X.-."),
                (ClosedHat, b"x-o-x-.-x-o-x-o-"),
                (OpenHat,   b"......o........."),
            ],
            DnbStyle::Modern => &[
                (Kick,      b"X.........X....."),
                (Snare,     b"....X....-..X..."),
                (Clap,      b"....o.......o..."),
                (ClosedHat, b"o.x.o.x-o.x.o..-"),
                (OpenHat,   b"..............o."),
            ],
            DnbStyle::Halftime => &[
                (Kick,      b"X..o.......x...."),
                (Snare,     b"........X......-"),
                (ClosedHat, b"x.o.x.o-x.o.x.o."),
                (Tom,       b".............o.."),
            ],
        })
    }
}
