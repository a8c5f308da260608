//! The sketch as the window shows it: lanes, takes, recording, playback and sending.

mod arranging;
mod comping;
mod delivery;
mod ideas;
pub(crate) mod kits;
mod lane_read;
mod lanes;
mod live;
mod playback;
mod preferences;
pub(crate) mod proposals;
mod recording;
mod sketches;
mod song;
mod song_arranging;
mod song_delivery;
mod takes;
mod teaching;

pub use arranging::{ChordChange, ChordChanged, ChordsSuggest, LaneFlatten, PartAdd, PartPlay, Progressions};
pub use comping::{TakeChoose, TakeRemove, TakeRename, TakeUse};
pub use delivery::{FlTakeBack, LaneCountReplaced, LaneSend, LaneStandings, LaneTakeBack, Standings};
pub use ideas::{
    IdeaCopy, IdeaDelete, IdeaLabel, IdeaPlay, Ideas, IdeasList, IdeasRead, LaneCopy, ReadIdeas,
};
pub use kits::{KitForget, KitList, KitReport, KitSave, KitUse, Kits, Resorted};
pub use lanes::{Added, Exported, LaneExport, LaneRemove, LaneRows, LaneSet, LaneSteps, NotesEdit};
pub use live::{LiveKeep, LivePorts, LiveSet, LiveStart, LiveState, LiveStop, MidiPorts};
pub use playback::{PlaybackNote, PlaybackSet, PlaybackStart, PlaybackStop, Playing, SpeakerList, Speakers};
pub use preferences::PreferencesSet;
pub use proposals::{ProposalAnswer, ProposalRead, ProposalStatus};
pub use recording::{
    Calibrated, MicrophoneCalibrate, MicrophoneList, MicrophoneOpen, Microphones, Opened, RecordStart,
    RecordStop,
};
pub use sketches::{
    SketchList, SketchNew, SketchOpen, SketchRead, SketchRedo, SketchReport, SketchUndo, Sketches, Stepped,
};
pub use song::{LaneAdd, LaneMoveToKey, SongSet};
pub use song_delivery::{LaneSent, SongExport, SongSend, SongSent};
pub use takes::{NewLane, TakeDemo, TakeImport, TakePull};
pub use teaching::{Cancelled, HeardRow, KitTeach, Taught, TaughtFile, TeachCancel, TeachStart, TeachStop};

use crate::operation::Operation;

pub(crate) fn operations() -> Vec<Operation> {
    let files = [
        sketches::operations,
        ideas::operations,
        preferences::operations,
        recording::operations,
        live::operations,
        takes::operations,
        comping::operations,
        playback::operations,
        lane_read::operations,
        lanes::operations,
        arranging::operations,
        teaching::operations,
        kits::operations,
        delivery::operations,
        song::operations,
        song_arranging::operations,
        song_delivery::operations,
    ];
    files.into_iter().flat_map(|operations| operations()).collect()
}
