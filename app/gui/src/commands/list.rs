//! Each command's place in the menus, its icon, its words and its keys, which are FL Studio's where it has one.

use eframe::egui::{Key, Modifiers};
use lucide_icons::Icon;

use self::Command::*;
use crate::{
    panel_state::{Sheet, Tab},
    roll::{NoteCommand, NoteCommand::*, Tool},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    New,
    Open,
    SaveCopy,
    Demo,
    Export,
    ExportAll,
    Reveal,
    Send,
    SendAll,
    SendSelection,
    ReplaceEverything,
    TakeBack,
    Pull,
    KeyFromFl,
    TempoFromFl,
    TapSong,
    /// By so many semitones.
    TransposeSong(i8),
    MoveToSongKey,
    EmptyLane,
    Undo,
    Redo,
    Note(NoteCommand),
    Tool(Tool),
    ChooseGrid,
    NewLane,
    /// Go to the next lane, or the one before.
    Lane(i8),
    Take(i8),
    TakeLanes,
    MuteLane,
    SoloLane,
    Tab(Tab),
    /// Turn what Note FX make into notes: in the lane, or in a new one.
    Flatten {
        new_lane: bool,
    },
    HearAgain,
    HearChords,
    RemoveTake,
    RemoveLane,
    Hum,
    PunchIn,
    Live,
    Keep,
    Play,
    RootTone,
    Tap,
    Switch(Switch),
    Compact,
    Sheet(Sheet),
}

/// A preference that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    CountIn,
    Metronome,
    HumAlong,
    LoopRecording,
    Meter,
    Loop,
    HearInFl,
    Ghosts,
    LightTheme,
}

pub(crate) struct Entry {
    pub(crate) command: Command,
    pub(crate) icon: Icon,
    pub(crate) label: &'static str,
    /// The first is the one that is shown.
    pub(super) keys: &'static [(Modifiers, Key)],
    /// What it does.
    pub(crate) hint: &'static str,
}

const NONE: Modifiers = Modifiers::NONE;
const ALT: Modifiers = Modifiers::ALT;
const SHIFT: Modifiers = Modifiers::SHIFT;
/// Cmd on a Mac.
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

const fn entry(
    command: Command,
    icon: Icon,
    label: &'static str,
    keys: &'static [(Modifiers, Key)],
    hint: &'static str,
) -> Entry {
    Entry { command, icon, label, keys, hint }
}

/// Each menu's title, and its groups of entries.
#[rustfmt::skip]
pub(crate) const MENUS: &[(&str, &[&[Entry]])] = &[
    ("File", &[&[
        entry(New, Icon::FilePlus, "New sketch", &[(CTRL, Key::N)],
            "Start a new song idea. This one is already saved"),
        entry(Sheet(Sheet::Library), Icon::LibraryBig, "Library…", &[(CTRL_SHIFT, Key::O)],
            "Find, hear and open your sketches"),
        entry(Open, Icon::FolderOpen, "Open…", &[(CTRL, Key::O)],
            "Open an audio file, a MIDI file or a sketch"),
        entry(Demo, Icon::AudioWaveform, "Try the demo hum", &[], "See what humroll does, without a microphone"),
    ], &[
        entry(SaveCopy, Icon::FolderOutput, "Save a copy…", &[(CTRL_SHIFT, Key::S)],
            "Copy this sketch with its takes to a folder that you choose"),
        entry(Export, Icon::Download, "Export .mid…", &[(CTRL, Key::E)],
            "Save the notes as a MIDI file, at the song's tempo"),
        entry(ExportAll, Icon::FileMusic, "Export all…", &[],
            "Save every lane in one MIDI file, each on a track of its own"),
        entry(Reveal, Icon::FolderSearch, "Show in folder", &[(CTRL_SHIFT, Key::E)],
            "Save a .mid beside the sketch, and show it"),
    ], &[
        entry(Send, Icon::Send, "Send to FL", &[(CTRL, Key::Enter)],
            "Put the notes in FL Studio's piano roll, or update them there. Your own notes stay"),
        entry(SendAll, Icon::SendHorizontal, "Send all", &[(CTRL.plus(ALT), Key::Enter)],
            "Put every lane in its channel in FL Studio. Your own notes stay"),
        entry(SendSelection, Icon::SquareDashedMousePointer, "Send selected notes", &[],
            "Add only the selected notes to the piano roll. Nothing there is removed"),
        entry(ReplaceEverything, Icon::Replace, "Replace everything…", &[],
            "Send, and remove all other notes of that piano roll. You are asked first"),
        entry(TakeBack, Icon::RotateCcw, "Take back", &[(CTRL_SHIFT, Key::Enter)],
            "Undo this lane's last send in FL Studio. Press again for the one before"),
        entry(Pull, Icon::Import, "Pull from FL", &[(CTRL, Key::I)],
            "Copy the notes of FL Studio's selected channel into a new lane"),
    ], &[
        entry(Sheet(Sheet::Connect), Icon::Plug, "Connect FL Studio…", &[],
            "Set up or check the connection to FL Studio"),
        entry(Sheet(Sheet::Agents), Icon::Bot, "AI assistants…", &[],
            "Let an AI assistant such as Claude work in FL Studio, and see what it does"),
        entry(Sheet(Sheet::Audio), Icon::Settings2, "Audio settings…", &[(CTRL, Key::Comma)],
            "Choose the microphone and the speakers, and measure their latency"),
    ]]),
    ("Edit", &[&[
        entry(Undo, Icon::Undo2, "Undo", &[(CTRL, Key::Z)], "Undo the last change"),
        entry(Redo, Icon::Redo2, "Redo", &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)],
            "Make the last undone change again"),
    ], &[
        entry(Note(Cut), Icon::Scissors, "Cut", &[(CTRL, Key::X)],
            "Copy the selected notes, and delete them"),
        entry(Note(Copy), Icon::Copy, "Copy", &[(CTRL, Key::C)], "Copy the selected notes"),
        entry(Note(Paste), Icon::ClipboardPaste, "Paste", &[(CTRL, Key::V)],
            "Paste at the cursor, or else where the notes were"),
        entry(Note(Duplicate), Icon::CopyPlus, "Duplicate", &[(CTRL, Key::B)],
            "Repeat the notes to their right"),
        entry(Note(Add), Icon::Plus, "Add a note", &[(NONE, Key::N), (NONE, Key::Insert)],
            "Add a note after the selected one, or at the cursor"),
        entry(Note(AddSlide), Icon::TriangleRight, "Add a slide", &[(SHIFT, Key::G)],
            "Add a slide note over the end of each selected note"),
        entry(Note(Delete), Icon::Trash2, "Delete", &[(NONE, Key::Delete), (NONE, Key::Backspace)],
            "Delete the selected notes"),
        entry(Note(RemoveDoubtful), Icon::Eraser, "Remove doubtful notes", &[(SHIFT, Key::J)],
            "Delete the hollow notes, which humroll is unsure of. Undo brings them back"),
    ], &[
        entry(Note(SelectAll), Icon::SquareDashed, "Select all", &[(CTRL, Key::A)], "Select every note"),
        entry(Note(Deselect), Icon::SquareX, "Deselect", &[(CTRL, Key::D), (NONE, Key::Escape)],
            "Select no note"),
        entry(Note(Select(1)), Icon::ChevronRight, "Next note", &[(NONE, Key::ArrowRight)],
            "Select the next note"),
        entry(Note(Select(-1)), Icon::ChevronLeft, "Previous note", &[(NONE, Key::ArrowLeft)],
            "Select the note before"),
        entry(Note(NextMarked), Icon::SearchAlert, "Next doubtful note", &[(NONE, Key::J)],
            "Jump to the next note that humroll is unsure of, or has moved into the key"),
        entry(Note(Properties), Icon::SlidersHorizontal, "Properties…", &[(NONE, Key::Enter)],
            "Type the selected note's values"),
    ]]),
    ("Notes", &[&[
        entry(Note(Shift(1)), Icon::ArrowUp, "Semitone up", &[(SHIFT, Key::ArrowUp)],
            "Raise the notes by a semitone, or the hits by a row"),
        entry(Note(Shift(-1)), Icon::ArrowDown, "Semitone down", &[(SHIFT, Key::ArrowDown)],
            "Lower the notes by a semitone, or the hits by a row"),
        entry(Note(Shift(12)), Icon::ChevronsUp, "Octave up", &[(CTRL, Key::ArrowUp)],
            "Raise the notes by an octave"),
        entry(Note(Shift(-12)), Icon::ChevronsDown, "Octave down", &[(CTRL, Key::ArrowDown)],
            "Lower the notes by an octave"),
        entry(Note(Nudge(-1)), Icon::ArrowLeft, "Earlier", &[(SHIFT, Key::ArrowLeft)],
            "Move the notes back by a step"),
        entry(Note(Nudge(1)), Icon::ArrowRight, "Later", &[(SHIFT, Key::ArrowRight)],
            "Move the notes on by a step"),
        entry(Note(Stretch(-1)), Icon::ArrowLeftToLine, "Shorter", &[(CTRL, Key::ArrowLeft)],
            "Shorten the notes by a step"),
        entry(Note(Stretch(1)), Icon::ArrowRightToLine, "Longer", &[(CTRL, Key::ArrowRight)],
            "Lengthen the notes by a step"),
        entry(Note(Velocity(1)), Icon::Volume2, "Louder", &[(ALT, Key::ArrowUp)],
            "Raise the notes' velocity"),
        entry(Note(Velocity(-1)), Icon::Volume1, "Softer", &[(ALT, Key::ArrowDown)],
            "Lower the notes' velocity"),
    ], &[
        entry(Note(Slice), Icon::Slice, "Slice", &[(NONE, Key::S)],
            "Cut the selected notes at the cursor, or else in half"),
        entry(Note(Chop), Icon::Columns4, "Chop", &[(CTRL, Key::U)], "Cut the notes into steps"),
        entry(Note(Glue), Icon::Merge, "Glue", &[(CTRL, Key::G)], "Join the selected notes"),
        entry(Note(Legato), Icon::MoveHorizontal, "Legato", &[(CTRL, Key::L)],
            "Hold each note until the next"),
        entry(Note(Mute), Icon::VolumeX, "Mute notes", &[(NONE, Key::M)],
            "Mute the selected notes, or bring them back"),
    ], &[
        entry(Note(Quantise), Icon::Magnet, "Quantise", &[(NONE, Key::Q), (CTRL, Key::Q)],
            "Snap the notes' starts and ends"),
        entry(Note(QuantiseStarts), Icon::AlignStartVertical, "Quantise starts", &[(SHIFT, Key::Q)],
            "Snap only the notes' starts"),
        entry(ChooseGrid, Icon::Grid3x3, "Grid and strength", &[(ALT, Key::Q)],
            "Go to the lane's settings for quantising"),
    ]]),
    ("Tools", &[&[
        entry(Tool(Tool::Draw), Icon::Pencil, "Draw tool", &[(NONE, Key::P)], "Draw, move and resize notes"),
        entry(Tool(Tool::Paint), Icon::Paintbrush, "Paint tool", &[(NONE, Key::B)], "Paint a row of notes"),
        entry(Tool(Tool::Slide), Icon::TriangleRight, "Slide tool", &[(NONE, Key::G)],
            "Draw slide notes, which bend the note under them to their pitch"),
        entry(Tool(Tool::Delete), Icon::Eraser, "Delete tool", &[(NONE, Key::D)], "Delete notes"),
        entry(Tool(Tool::Mute), Icon::VolumeX, "Mute tool", &[(NONE, Key::T)],
            "Mute notes, or bring them back"),
        entry(Tool(Tool::Slice), Icon::Slice, "Slice tool", &[(NONE, Key::C)],
            "Slice notes. Each piece gets the pitch that you sang there"),
        entry(Tool(Tool::Select), Icon::SquareDashedMousePointer, "Select tool", &[(NONE, Key::E)],
            "Select a box of notes"),
        entry(Tool(Tool::Zoom), Icon::ZoomIn, "Zoom tool", &[(NONE, Key::Z)],
            "Zoom to a box, or click to fit"),
        entry(Tool(Tool::Scrub), Icon::Ear, "Scrub tool", &[(NONE, Key::Y)],
            "Hear the notes under the pointer"),
    ]]),
    ("Lanes", &[&[
        entry(NewLane, Icon::Plus, "New lane", &[(CTRL, Key::T)], "Add another part, such as a bassline"),
        entry(EmptyLane, Icon::Pencil, "Draw notes", &[(CTRL_SHIFT, Key::T)], "Add an empty lane to draw in, without recording"),
        entry(Lane(1), Icon::ChevronRight, "Next lane", &[(ALT, Key::ArrowRight)], "Edit the next lane"),
        entry(Lane(-1), Icon::ChevronLeft, "Previous lane", &[(ALT, Key::ArrowLeft)],
            "Edit the lane before"),
        entry(MuteLane, Icon::VolumeX, "Mute lane", &[(SHIFT, Key::M)], "Silence this lane in humroll. It can still be sent"),
        entry(SoloLane, Icon::Headphones, "Solo lane", &[(SHIFT, Key::S)], "Play only this lane"),
    ], &[
        entry(Tab(Tab::Lane), Icon::SlidersHorizontal, "Lane settings", &[(NONE, Key::F4)],
            "This lane's preset, octave and quantising"),
        entry(Tab(Tab::Take), Icon::AudioWaveform, "Take settings", &[(NONE, Key::F5)],
            "How the recording is turned into notes"),
        entry(Tab(Tab::NoteFx), Icon::Sparkles, "Note FX", &[(NONE, Key::F6)],
            "Harmony, arpeggios, echoes and other effects on this lane's notes"),
        entry(Flatten { new_lane: false }, Icon::Stamp, "Turn into notes", &[],
            "Keep what the Note FX make as notes that you can edit, and remove the effects"),
        entry(Flatten { new_lane: true }, Icon::ListPlus, "Move to a new lane", &[],
            "Put what the Note FX make in a lane of its own, and remove the effects"),
        entry(Tab(Tab::Arrange), Icon::Layers2, "Arrange", &[(NONE, Key::F7)],
            "Find chords, a bassline and a harmony for this melody"),
    ], &[
        entry(TakeLanes, Icon::Rows3, "Take lanes", &[(NONE, Key::F8)],
            "Show this lane's takes one above another, and choose the best bars of each"),
        entry(Take(1), Icon::StepForward, "Next take", &[(NONE, Key::CloseBracket)],
            "Use the lane's next take"),
        entry(Take(-1), Icon::StepBack, "Previous take", &[(NONE, Key::OpenBracket)],
            "Use the lane's take before this one"),
        entry(HearAgain, Icon::Ear, "Redetect notes", &[],
            "Work out this take's notes, key and beat afresh. Your edits stay"),
        entry(HearChords, Icon::Layers, "Detect chords", &[],
            "Find all the notes of this take, not only its melody"),
    ], &[
        entry(Sheet(Sheet::Teach), Icon::GraduationCap, "Teach my sounds…", &[],
            "Make each drum five times, so that humroll knows your kick from your snare"),
        entry(Sheet(Sheet::Kits), Icon::Library, "Kits…", &[],
            "Keep what this lane has learned as a kit, or forget a kit"),
    ], &[
        entry(RemoveTake, Icon::Trash2, "Remove take", &[], "Remove this take. Undo brings it back"),
        entry(RemoveLane, Icon::Trash2, "Remove lane", &[],
            "Remove this lane and its takes. Undo brings them back"),
    ]]),
    ("Song", &[&[
        entry(TapSong, Icon::Pointer, "Tap the song's tempo", &[], "Click on each beat, three times or more"),
        entry(TempoFromFl, Icon::Gauge, "Tempo from FL", &[], "Play the song at FL Studio's tempo"),
        entry(KeyFromFl, Icon::KeyRound, "Key from FL", &[(CTRL, Key::K)],
            "Take the key from FL Studio's snap to scale"),
    ], &[
        entry(TransposeSong(1), Icon::ArrowUp, "Whole song up a semitone", &[],
            "Raise the key, and every lane but the drums"),
        entry(TransposeSong(-1), Icon::ArrowDown, "Whole song down a semitone", &[],
            "Lower the key, and every lane but the drums"),
        entry(MoveToSongKey, Icon::ArrowUpDown, "Move to the song's key", &[],
            "This lane is in another key. Transpose it, so that it fits the rest"),
    ]]),
    ("Transport", &[&[
        entry(Hum, Icon::Mic, "Hum", &[(NONE, Key::R)], "Record from the microphone, or stop"),
        entry(Switch(Switch::CountIn), Icon::Timer, "Count-in", &[(CTRL, Key::P)],
            "Start a take with a bar of clicks"),
        entry(Switch(Switch::Metronome), Icon::Metronome, "Metronome", &[(CTRL, Key::M)],
            "Click while you record"),
        entry(Switch(Switch::HumAlong), Icon::Drum, "Hum along", &[(NONE, Key::H)],
            "Record while FL Studio plays, so that your notes land on its bars"),
        entry(Switch(Switch::LoopRecording), Icon::IterationCw, "Loop recording", &[],
            "Sing a loop until it is right. Each pass becomes a take"),
        entry(PunchIn, Icon::BetweenVerticalStart, "Punch in", &[(SHIFT, Key::R)],
            "Sing the looped bars again, or those of the selected notes. The rest stays"),
        entry(RootTone, Icon::BellRing, "Play the root note", &[(NONE, Key::K)],
            "Hear the key's root, to start in tune"),
        entry(Tap, Icon::Pointer, "Tap", &[(SHIFT, Key::T)], "Tap the tempo"),
        entry(Switch(Switch::Meter), Icon::Activity, "Input meter", &[],
            "Keep the microphone open between takes, to show its level"),
    ], &[
        entry(Live, Icon::Zap, "Live", &[(NONE, Key::V)],
            "Play this lane's instrument with your voice, as you sing"),
        entry(Keep, Icon::History, "Keep that", &[(SHIFT, Key::V)],
            "Turn the last minute of your singing into a take"),
    ], &[
        entry(Play, Icon::Play, "Play", &[(NONE, Key::Space)], "Play the lanes, or stop"),
        entry(Note(Rewind), Icon::SkipBack, "Back to the start", &[(NONE, Key::Home)],
            "Clear the cursor, and play from the start"),
        entry(Switch(Switch::Loop), Icon::Repeat, "Loop", &[(NONE, Key::L)], "Play round and round"),
        entry(Switch(Switch::HearInFl), Icon::KeyboardMusic, "Hear it in FL", &[(SHIFT, Key::H)],
            "Play the lanes, and the notes that you touch, through their channels in FL Studio"),
        entry(Note(LoopSelection), Icon::Brackets, "Loop the selection", &[(SHIFT, Key::L)],
            "Loop the selected notes. With none selected, loop everything"),
    ]]),
    ("View", &[&[
        entry(Note(Fit), Icon::Scan, "Zoom to fit", &[(NONE, Key::F)], "Show all the notes"),
        entry(Note(Zoom(1)), Icon::ZoomIn, "Zoom in", &[(NONE, Key::PageUp)], "Show fewer bars"),
        entry(Note(Zoom(-1)), Icon::ZoomOut, "Zoom out", &[(NONE, Key::PageDown)], "Show more bars"),
    ], &[
        entry(Switch(Switch::Ghosts), Icon::Ghost, "Ghost notes", &[(ALT, Key::V)],
            "Show the other lanes behind this one"),
        entry(Switch(Switch::LightTheme), Icon::Sun, "Light theme", &[], "Use light colours"),
        entry(Compact, Icon::PictureInPicture2, "Compact", &[(NONE, Key::F11)],
            "A small window that stays on top of FL Studio"),
    ], &[
        entry(Sheet(Sheet::Shortcuts), Icon::Keyboard, "Shortcuts…", &[(NONE, Key::F1)],
            "List the keys and the gestures"),
    ]]),
];
