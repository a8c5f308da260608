//! What can be asked of a session, beside the tools for FL Studio, which are called by name.
//!
//! An argument called `lane` is a lane's id or name; without one, the newest lane is meant.

mod audio;
mod creation;
mod delivery;
mod directory;
mod fl;
mod lanes;
mod models;
mod playback;
mod proposals;
mod recording;
mod sketches;
mod takes;
mod voice;

pub(crate) use creation::{CREATION, Creation, Evaluate, Quit};
pub use creation::{Changed, HearAgain, HeardAgain, Pause, Unpin};
pub use delivery::{FlTakeBack, LaneCountReplaced, LaneSend, LaneStandings, LaneTakeBack, Standings};
pub use directory::AgentsSwitch;
pub(crate) use directory::forwarded;
pub use fl::{Checks, FlDoctor, FlInstall, FlKey, FlProject, FlUninstall, SnapKey};
pub use lanes::{
    Added, Exported, LaneExport, LaneNotes, LaneRead, LaneRemove, LaneSet, LaneSteps, NotesEdit,
};
pub use models::{Fetched, ModelsFetch};
pub use playback::{PlaybackNote, PlaybackSet, PlaybackStart, PlaybackStop, Playing, PreferencesSet};
pub use proposals::{ProposalAnswer, ProposalRead, Standing};
pub use recording::{
    Calibrated, MicrophoneCalibrate, MicrophoneList, MicrophoneOpen, Microphones, Opened, RecordStart,
    RecordStop,
};
pub use sketches::{
    SketchList, SketchNew, SketchOpen, SketchRead, SketchRedo, SketchReport, SketchUndo, Sketches, Stepped,
};
pub use takes::{NewLane, TakeChoose, TakeDemo, TakeImport, TakePull, TakeRemove};

use crate::Definition;

pub(crate) fn definitions() -> Vec<Definition> {
    let own = [
        Definition::of::<SketchNew>(),
        Definition::of::<SketchOpen>(),
        Definition::of::<SketchRead>(),
        Definition::of::<SketchList>(),
        Definition::of::<SketchUndo>(),
        Definition::of::<SketchRedo>(),
        Definition::of::<PreferencesSet>(),
        Definition::of::<MicrophoneOpen>(),
        Definition::of::<MicrophoneList>(),
        Definition::of::<MicrophoneCalibrate>(),
        Definition::of::<RecordStart>(),
        Definition::of::<RecordStop>(),
        Definition::of::<TakeImport>(),
        Definition::of::<TakeDemo>(),
        Definition::of::<TakePull>(),
        Definition::of::<TakeChoose>(),
        Definition::of::<TakeRemove>(),
        Definition::of::<PlaybackStart>(),
        Definition::of::<PlaybackSet>(),
        Definition::of::<PlaybackStop>(),
        Definition::of::<PlaybackNote>(),
        Definition::of::<LaneRead>(),
        Definition::of::<LaneSet>(),
        Definition::of::<LaneSteps>(),
        Definition::of::<LaneRemove>(),
        Definition::of::<NotesEdit>(),
        Definition::of::<LaneExport>(),
        Definition::of::<LaneSend>(),
        Definition::of::<LaneTakeBack>(),
        Definition::of::<LaneCountReplaced>(),
        Definition::of::<LaneStandings>(),
        Definition::of::<FlTakeBack>(),
        Definition::of::<ModelsFetch>(),
        Definition::of::<FlProject>(),
        Definition::of::<FlKey>(),
        Definition::of::<FlInstall>(),
        Definition::of::<FlUninstall>(),
        Definition::of::<FlDoctor>(),
        Definition::of::<proposals::NotesPropose>(),
        Definition::of::<ProposalRead>(),
        Definition::of::<ProposalAnswer>(),
        Definition::of::<AgentsSwitch>(),
        Definition::of::<directory::ToolSearch>(),
        Definition::of::<directory::ToolCall>(),
        Definition::of::<directory::FlCallRaw>(),
        Definition::of::<voice::VoiceOpenGui>(),
        Definition::of::<voice::VoiceListDevices>(),
        Definition::of::<voice::VoiceTranscribeFile>(),
        Definition::of::<voice::VoiceRecordAndTranscribe>(),
        Definition::of::<voice::VoiceToPianoRoll>(),
        Definition::of::<voice::VoiceNotesToPianoRoll>(),
        Definition::of::<audio::AudioAnalyze>(),
        Definition::of::<audio::AudioSlice>(),
        Definition::of::<audio::AudioMelodyToPianoRoll>(),
        Definition::of::<audio::SongToDnbFlip>(),
    ];
    own.into_iter().chain(creation::definitions()).collect()
}
