//! Everything that can be asked of a session.
//!
//! An argument called `lane` is a lane's id or name; without one, the newest lane is meant.

mod fl;
mod lanes;
mod sketches;
mod takes;

pub use fl::{Checks, FlDoctor, FlInstall, FlProject, FlUninstall, LaneSend};
pub use lanes::{Added, Exported, LaneExport, LaneNotes, LaneRead, LaneRemove, LaneSet, NotesEdit};
pub use sketches::{
    SketchList, SketchNew, SketchOpen, SketchRead, SketchRedo, SketchReport, SketchUndo, Sketches, Stepped,
};
pub use takes::{MicrophoneOpen, NewLane, Opened, RecordStart, RecordStop, TakeDemo, TakeImport};

use crate::Definition;

pub(crate) static ALL: &[Definition] = &[
    Definition::of::<SketchNew>(),
    Definition::of::<SketchOpen>(),
    Definition::of::<SketchRead>(),
    Definition::of::<SketchList>(),
    Definition::of::<SketchUndo>(),
    Definition::of::<SketchRedo>(),
    Definition::of::<MicrophoneOpen>(),
    Definition::of::<RecordStart>(),
    Definition::of::<RecordStop>(),
    Definition::of::<TakeImport>(),
    Definition::of::<TakeDemo>(),
    Definition::of::<LaneRead>(),
    Definition::of::<LaneSet>(),
    Definition::of::<LaneRemove>(),
    Definition::of::<NotesEdit>(),
    Definition::of::<LaneExport>(),
    Definition::of::<LaneSend>(),
    Definition::of::<FlProject>(),
    Definition::of::<FlInstall>(),
    Definition::of::<FlUninstall>(),
    Definition::of::<FlDoctor>(),
];
