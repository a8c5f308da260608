"""Each reported trap of FL's API is set in the simulator."""

from pathlib import Path

import pytest
from bench import Bench
from pytest import approx

# Each trap: the switches, then the callbacks, then what the last one reads.
TRAPS = {
    "playlist tracks count from 1": (
        "",
        ["playlist.setTrackName(1, 'A')", "playlist.getTrackName(1), playlist.getTrackName(500)"],
        ("A", "Track 500"),
    ),
    "an index follows the group": (
        "group=last-four",
        ["channels.getChannelName(0), channels.getChannelName(0, True), channels.channelCount()"],
        ("Bass", "Kick", 4),
    ),
    "linking always follows the group": (
        "group=last-four",
        ["mixer.linkChannelToTrack(0, 12)", "channels.getTargetFxTrack(4, True)"],
        12,
    ),
    "an early flag means decibels": ("", ["channels.getChannelVolume(0, True)"], approx(-5.2, abs=0.05)),
    "an early flag means pickup": (
        "",
        ["channels.setChannelVolume(0, 0.2, True)", "channels.getChannelVolume(0)"],
        0.78125,
    ),
    "an early flag means mute": (
        "",
        ["channels.muteChannel(0, True)"] * 2 + ["channels.isChannelMuted(0)"],
        1,
    ),
    "no selection reads as the first channel": (
        "channel=none",
        ["channels.selectedChannel(), channels.selectedChannel(True, 0, True)"],
        (0, -1),
    ),
    "pitch is a fraction of the range": (
        "",
        ["channels.setChannelPitch(0, 0.5)", "channels.getChannelPitch(0, 1)"],
        100,
    ),
    "setting the pitch range only fools the getter": (
        "",
        [
            "channels.setChannelPitch(0, 12, 2)",
            "channels.setChannelPitch(0, 700, 1)",
            "channels.getChannelPitch(0, 2), channels.getChannelPitch(0, 1)",
        ],
        (12, 200),
    ),
    "the user can widen the pitch range": (
        "pitch-range=0:12",
        ["channels.setChannelPitch(0, 700, 1)", "channels.getChannelPitch(0, 1)"],
        700,
    ),
    "a second solo is ignored": ("", ["channels.soloChannel(2)"] * 2 + ["channels.isChannelSolo(2)"], 1),
    "leaving solo forgets the mutes": (
        "unsolo=works",
        [
            "channels.muteChannel(0, 1)",
            *["channels.soloChannel(2)"] * 2,
            "channels.isChannelSolo(2), channels.isChannelMuted(0)",
        ],
        (0, 0),
    ),
    "a solo mutes the other inserts": (
        "",
        ["mixer.soloTrack(3)", "mixer.isTrackSolo(3), mixer.isTrackMuted(4), mixer.isTrackMuted(0)"],
        (1, 1, 0),
    ),
    "slots default to off": ("", ["mixer.enableTrackSlots(1)"] * 2 + ["mixer.isTrackSlotsEnabled(1)"], 0),
    "colours are signed": (
        "",
        ["mixer.setTrackColor(1, 0x12FF8001)", "mixer.getTrackColor(1)"],
        0xFF8001 - 2**24,
    ),
    "setCurrentTempo takes thousandths": (
        "",
        ["mixer.setCurrentTempo(90500)", "mixer.setCurrentTempo(174.0)", "mixer.getCurrentTempo()"],
        90500,
    ),
    "or beats a minute": (
        "set-tempo=bpm",
        ["mixer.setCurrentTempo(174.5)", "mixer.getCurrentTempo()"],
        174500,
    ),
    "an event sets the tempo": (
        "",
        [
            "general.processRECEvent(0x40000005, 174000, 17)",
            "mixer.getCurrentTempo(), general.processRECEvent(0x40000005, 0, 2)",
        ],
        (174000, 174000),
    ),
    "an event from MIDI is scaled": (
        "",
        [
            "general.processRECEvent(0x10001, 2**28, 49)",
            "channels.getChannelPan(1), general.processRECEvent(0x10001, 0, 2)",
        ],
        (-0.5, 3200),
    ),
    "an event reaches a plugin": (
        "parameter-lag=0",
        ["general.processRECEvent(0x48001, 2**28, 49)", "plugins.getParamValue(1, 4)"],
        0.25,
    ),
    "the metre changes the bar": (
        "",
        ["general.setNumerator(6), general.setDenominator(8)", "patterns.getPatternLength(1)"],
        12,
    ),
    "the fader's curve": (
        "fader=1:1 fader=2:0.5 fader=3:0.25",
        ["[mixer.getTrackVolume(track, 1) for track in range(4)]"],
        approx([0, 5.59, -9.18, -19.05], abs=0.02),
    ),
    "the EQ takes no hertz": (
        "",
        [
            "mixer.setEqFrequency(1, 0, 180), mixer.setEqGain(1, 0, 0.25)",
            "mixer.getEqFrequency(1, 0, 1), mixer.getEqGain(1, 0, 1)",
        ],
        (16000, -9),
    ),
    "trackCount counts two more": (
        "",
        ["mixer.trackCount(), mixer.getTrackCount(), mixer.getTrackInfo(2)"],
        (18, 16, 16),
    ),
    "the current track is unusable": (
        "",
        ["mixer.setTrackName(17, 'A')", "mixer.getTrackName(17)"],
        "Current",
    ),
    "routing past the end picks the last insert": (
        "",
        ["channels.setTargetFxTrack(0, 40)", "channels.getTargetFxTrack(0)"],
        16,
    ),
    "a level needs afterRoutingChanged": (
        "",
        ["mixer.setRouteTo(1, 2, 1)", "mixer.setRouteToLevel(1, 2, 0.5)", "mixer.getRouteToLevel(1, 2)"],
        0.8,
    ),
    "and then lands": (
        "",
        [
            "mixer.setRouteTo(1, 2, 1), mixer.afterRoutingChanged()",
            "mixer.setRouteToLevel(1, 2, 0.5)",
            "mixer.getRouteToLevel(1, 2)",
        ],
        0.5,
    ),
    "a feedback route is dropped": (
        "",
        ["mixer.setRouteTo(1, 2, 1)", "mixer.setRouteTo(2, 1, 1)", "mixer.getRouteSendActive(2, 1)"],
        0,
    ),
    "an empty slot is active and stays so": (
        "",
        ["mixer.setPluginMuteState(2, 0, 0)", "mixer.getPluginMuteState(2, 0), plugins.isValid(2, 0)"],
        (1, 0),
    ),
    "a parameter's number lags behind its text": (
        "plugin-writes=once",
        [
            "plugins.setParamValue(0.25, 1, 4)",
            "plugins.getParamValue(1, 4), plugins.getParamValueString(1, 4)",
        ],
        (0.5, "25%"),
    ),
    "one plugin write is not enough": (
        "parameter-lag=0",
        ["plugins.setParamValue(0.25, 1, 4)", "plugins.getParamValue(1, 4)"],
        0.5,
    ),
    "two are": (
        "",
        ["plugins.setParamValue(0.25, 1, 4)"] * 2 + ["plugins.getParamValueString(1, 4, -1, True)"],
        "25%",
    ),
    "pickup drops a plugin write": (
        "plugin-writes=once parameter-lag=0",
        ["plugins.setParamValue(0.25, 1, 4, -1, True)", "plugins.getParamValue(1, 4)"],
        0.5,
    ),
    "a VST is mostly blank": (
        "",
        ["plugins.getParamCount(5), plugins.getParamName(3, 5), plugins.getParamName(4096, 5)"],
        (4240, "", "MIDI CC #0"),
    ),
    "a sampler is no plugin": ("", ["plugins.isValid(0), plugins.isValid(4)"], (0, 1)),
    "patternCount skips gaps": (
        "note=3:0:60:0:9 note=900:0:60:0:9 pattern-name=2:A",
        ["patterns.patternCount()"],
        2,
    ),
    "jumpToPattern clamps": ("", ["patterns.jumpToPattern(5000)", "patterns.patternNumber()"], 999),
    "lengths are steps": (
        "note=2:0:60:384:1",
        ["patterns.setPatternLength(1, 8)", "patterns.getPatternLength(1), patterns.getPatternLength(2)"],
        (8, 32),
    ),
    "a named pattern counts as empty": (
        "note=1:0:60:0:9 pattern-name=2:A",
        ["patterns.findFirstNextEmptyPat(2)", "patterns.patternNumber()"],
        2,
    ),
    "a clone becomes current and closes the roll": (
        "note=1:0:60:0:9 pattern-name=2:A",
        ["patterns.clonePattern(1)", "patterns.patternNumber(), channels.getGridBit(0, 0), ui.getVisible(3)"],
        (3, 1, 0),
    ),
    "a clone may renumber": (
        "clone=inserts pattern-name=2:A",
        ["patterns.clonePattern()", "patterns.patternNumber(), patterns.getPatternName(3)"],
        (2, "A"),
    ),
    "an off step has no parameters": (
        "",
        ["channels.setStepParameterByIndex(0, 1, 2, 1, 50)", "channels.getCurrentStepParam(0, 2, 1)"],
        -1,
    ),
    "shift reads back as a tick": (
        "",
        [
            "channels.setGridBit(0, 2, 1), channels.setStepParameterByIndex(0, 1, 2, 7, 5)",
            "channels.getCurrentStepParam(0, 2, 7)",
        ],
        53,
    ),
    "rewriting a step resets it": (
        "",
        [
            "channels.setGridBit(0, 2, 1), channels.setStepParameterByIndex(0, 1, 2, 1, 50)",
            "channels.setGridBit(0, 2, 1)",
            "channels.getStepParam(2, 1, 0, 0)",
        ],
        100,
    ),
    "steps go to the pattern that was current": (
        "",
        [
            "patterns.jumpToPattern(2), channels.setGridBit(0, 0, 1)",
            "patterns.isPatternDefault(1), patterns.isPatternDefault(2)",
        ],
        (0, 1),
    ),
    "a position cannot be set in bars": (
        "",
        [
            "transport.setSongPos(123, 2)",
            "transport.setSongPos(2, 3)",
            "[transport.getSongPos(mode) for mode in (2, 3, 4, 5)]",
        ],
        [123, 1, 6, 3],
    ),
    "a focused plugin takes the transport": (
        "edison=focused",
        ["transport.start()", "transport.isPlaying()"],
        0,
    ),
    "until the Playlist is focused": (
        "edison=focused",
        ["ui.setFocused(2)", "transport.start()", "transport.isPlaying()"],
        1,
    ),
    "starting with arming cancels it": (
        "",
        ["transport.record(), transport.start()", "transport.isRecording(), transport.isPlaying()"],
        (0, 1),
    ),
    "stopping leaves it armed": (
        "",
        ["transport.record()", "transport.start()", "transport.stop()", "transport.isRecording()"],
        1,
    ),
    "focusing a visible window may do nothing": (
        "focus=ignored",
        ["ui.setFocused(3)", "ui.getFocused(3)"],
        0,
    ),
    "an effect's form has its plugin id": (
        "",
        ["mixer.focusEditor(5, 2)", "ui.getFocusedFormID(), ui.getFocused(5)"],
        (5 * 4194304 + 2 * 65536, 1),
    ),
    "a repeated marker is renamed": (
        "marker=0:Drop",
        [
            "arrangement.addAutoTimeMarker(768, 'Drop')",
            "transport.markerJumpJog(1)",
            "arrangement.getMarkerName(1), arrangement.currentTime(0)",
        ],
        ("Drop #2", 768),
    ),
    "undo toggles": (
        "",
        [
            "mixer.setTrackName(1, 'A')",
            "mixer.setTrackName(1, 'B')",
            *["general.undo()"] * 2,
            "mixer.getTrackName(1)",
        ],
        "B",
    ),
    "undoUpDown travels": (
        "",
        [
            "mixer.setTrackName(1, 'A')",
            "mixer.setTrackName(1, 'B')",
            "general.undoUpDown(-2)",
            "general.undoDown()",
            "mixer.getTrackName(1), general.getUndoLevelHint()",
        ],
        ("A", "2/3"),
    ),
    "restoreUndoLevel ignores its level": (
        "",
        [
            "mixer.setTrackName(1, 'A')",
            "mixer.setTrackName(1, 'B')",
            "general.restoreUndoLevel(2)",
            "mixer.getTrackName(1)",
        ],
        "A",
    ),
    "setting the position discards history": (
        "",
        [
            "mixer.setTrackName(1, 'A')",
            "general.setUndoHistoryPos(1)",
            "general.undoUp()",
            "mixer.getTrackName(1)",
        ],
        "A",
    ),
    "saveUndo can reset the history": (
        "",
        ["mixer.setTrackName(1, 'A')", "general.saveUndo('', 65536)", "general.getUndoHistoryCount()"],
        1,
    ),
    "saveUndo restores nothing": (
        "",
        [
            "mixer.setTrackName(1, 'A')",
            "general.saveUndo('A', 0)",
            "general.undoUp()",
            "mixer.getTrackName(1)",
        ],
        "A",
    ),
    "or adds nothing": (
        "save-undo=ignored",
        ["general.saveUndo('A', 0)", "general.getUndoHistoryCount()"],
        1,
    ),
    "parameters and pattern names are for good": (
        "plugin-writes=once parameter-lag=0",
        [
            "plugins.setParamValue(1, 0, 4), patterns.setPatternName(1, 'A')",
            "general.undoUpDown(-9)",
            "plugins.getParamValue(0, 4), patterns.getPatternName(1)",
        ],
        (1, "A"),
    ),
    "an effect's preset loads it": (
        "",
        ["ui.launchAudioEditor(0, '', 5, 'Fruity Delay 3.fst', '')", "plugins.getPluginName(5, 1)"],
        "Fruity Delay 3",
    ),
    "a named write is ignored": (
        "ignore=mixer.setTrackPan",
        [
            "mixer.setTrackPan(1, 1), mixer.setTrackStereoSep(1, 1)",
            "mixer.getTrackPan(1), mixer.getTrackStereoSep(1)",
        ],
        (0, 1),
    ),
    "escape closes a menu, then a dialog": (
        "dialog=open popup=open",
        ["ui.escape()", "ui.escape()", "ui.isInPopupMenu(), general.safeToEdit()"],
        (0, 1),
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap(data: Path, trap: str) -> None:
    switches, callbacks, reading = TRAPS[trap]
    assert Bench(data, *switches.split())(*callbacks) == reading


@pytest.mark.parametrize(
    ("write", "read"),
    [
        ("transport.start()", "transport.isPlaying()"),
        ("transport.record()", "transport.isRecording()"),
        ("transport.setLoopMode()", "transport.getLoopMode()"),
        ("transport.globalTransport(110, 1)", "general.getUseMetronome()"),
        ("transport.globalTransport(115, 1)", "ui.isPrecountEnabled()"),
        ("mixer.armTrack(1)", "mixer.isTrackArmed(1)"),
        ("mixer.selectTrack(1)", "mixer.isTrackSelected(1)"),
        ("mixer.muteTrack(1)", "mixer.isTrackMuted(1)"),
        ("mixer.soloTrack(1)", "mixer.isTrackSolo(1)"),
        ("playlist.selectTrack(1)", "playlist.isTrackSelected(1)"),
        ("playlist.muteTrack(1)", "playlist.isTrackMuted(1)"),
        ("playlist.soloTrack(1)", "playlist.isTrackSolo(1)"),
        ("channels.showEditor(4)", "ui.getFocused(7)"),
    ],
)
def test_a_toggle_shows_a_callback_late(data: Path, write: str, read: str) -> None:
    fl = Bench(data)
    assert [fl(f"[{write}, {read}][1]"), fl(read), fl(write, read)] == [0, 1, 0]


@pytest.mark.parametrize(
    ("profile", "code", "error"),
    [
        ("20.9", "channels.getChannelName(0, True)", TypeError),
        ("20.9", "plugins.isValid(4, -1, True)", TypeError),
        ("20.9", "playlist.muteTrack(1, 1)", TypeError),
        ("21", "mixer.getEqBandCount()", AttributeError),
        ("2024", "mixer.getTrackCount()", AttributeError),
        ("2025", "patterns.setPatternLength(1, 16)", AttributeError),
        ("2026", "plugins.getParamValueString(0, 4, -1, 0, True)", TypeError),
        ("2026", "plugins.getParamCount(0)", TypeError),
        ("2026", "playlist.getTrackName(0)", TypeError),
        ("2026", "mixer.getTrackName(18)", TypeError),
        ("2026", "mixer.getRouteToLevel(1, 2)", RuntimeError),
        ("2026", "patterns.findFirstNextEmptyPat()", TypeError),
        ("2026", "channels.getChannelName(1.0)", TypeError),
        ("2026", "channels.getChannelName(index=1)", TypeError),
    ],
)
def test_a_call_raises(data: Path, profile: str, code: str, error: type[Exception]) -> None:
    with pytest.raises(error):
        Bench(data, profile=profile)(code)


@pytest.mark.parametrize(
    "code",
    [
        "channels.getChannelName(-1)",
        "mixer.setTrackPan(-1, 0)",
        "mixer.setTrackPan(1, float('nan'))",
        "general.processRECEvent(0x40000005, 174, 17)",
        "general.processRECEvent(0x90000, 0, 17)",
        "[plugins.nextPreset(4) for _ in range(300)]",
        "ui.openEventEditor(0x4000, 1, 1)",
        "device.isMidiOutAssigned()",
        "patterns.getChannelLoopStyle(1, 0)",
        "patterns.setChannelLoop(0, 0)",
        "ui.showNotification(0)",
    ],
)
def test_a_call_kills_fl(data: Path, code: str) -> None:
    fl = Bench(data)
    fl(code)
    assert fl["crashed"]


@pytest.mark.parametrize(("profile", "error"), [("2024", TypeError), ("2026", RuntimeError)])
@pytest.mark.parametrize(
    ("state", "is_foreseen"), [("dialog=open", 1), ("dialog=unforeseen", 0), ("begin-load", 1)]
)
def test_an_edit_can_be_unsafe(
    data: Path, profile: str, error: type[Exception], state: str, is_foreseen: int
) -> None:
    fl = Bench(data, profile=profile)
    fl.user(state)
    assert fl("general.safeToEdit()") != is_foreseen
    with pytest.raises(error, match="unsafe at current time"):
        fl("mixer.setTrackPan(1, 1)")


@pytest.mark.parametrize(
    ("switch", "code", "outcome"),
    [
        ("arm-prompt=on", "transport.record()", "transport.isRecording()"),
        ("clear-prompt=on", "patterns.clearPattern(1)", "patterns.isPatternDefault(1)"),
        ("save-prompt=on", "transport.globalTransport(92, 1)", "not general.getChangedFlag()"),
    ],
)
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_prompt_blocks_until_it_is_answered(
    data: Path, switch: str, code: str, outcome: str, answer: str
) -> None:
    fl = Bench(data, switch)
    assert fl("channels.setGridBit(0, 0, 1)", code, "'heard'") is None
    fl.user(answer)
    assert fl(outcome) == (answer == "yes")


def test_finding_an_empty_pattern_asks_for_a_name(data: Path) -> None:
    fl = Bench(data)
    fl("patterns.findFirstNextEmptyPat(0)")
    assert fl["windows"]["dialog"] == "blocking"


def test_clearing_steps_deletes_the_notes_on_the_grid(data: Path) -> None:
    fl = Bench(data, "note=1:0:64:24:96", "note=1:0:65:30:96")
    fl("channels.setGridBit(0, 1, 0), channels.setGridBit(0, 4, 1)")
    assert [(note["time"], note["length"]) for note in fl["notes"]] == [(30, 96), (96, 0)]
    fl("channels.quickQuantize(0)")
    assert [note["time"] for note in fl["notes"]] == [24, 96]


def test_a_preset_arrives_later(data: Path) -> None:
    fl = Bench(data)
    assert fl("plugins.prevPreset(4)", "plugins.getName(4, -1, 6, -1)") == "Default"
    fl.wait(0.2)
    assert fl("plugins.getName(4, -1, 6, -1)") == "Wide"


def test_an_event_without_the_control_flag_leaves_the_knob_behind(data: Path) -> None:
    fl = Bench(data)
    fl("general.processRECEvent(0, 6400, 1), general.processRECEvent(1, 0, 17)")
    assert (fl["channel_details"][0]["volume"], fl["stale_controls"]) == (0.5, ["channel 0 volume"])


def test_a_played_note_ignores_the_group_and_sounds_until_it_is_ended(data: Path) -> None:
    fl = Bench(data, "group=last-four")
    fl("[channels.midiNoteOn(0, number, velocity) for number, velocity in ((60, 99), (64, 99), (60, 0))]")
    assert fl["sounding"] == [{"channel": 0, "number": 64}]


@pytest.mark.parametrize(("switch", "left"), [("roll-undo=works", 0), ("roll-undo=ignored", 2)])
def test_a_roll_scripts_run_is_one_step_or_none(data: Path, switch: str, left: int) -> None:
    next(data.rglob("*.pyscript")).write_text(
        "from flpianoroll import score, Note\n" + "score.addNote(Note())\n" * 2
    )
    fl = Bench(data, switch)
    fl.user("menu")
    fl("general.undoUp()")
    assert len(fl["notes"]) == left
