# name=humroll
# supportedDevices=humroll
"""Runs humroll's batches of allowed FL Studio calls, and plays its live notes.

`humroll fl install` overwrites this file.
FL gives a script no threads, no sockets and, before 2024, little of the standard library; one
byte that is not ASCII or one escaped exception can disable it. docs/contributing/fl-link.md has the protocol.
"""

import binascii
import sys
import time

import arrangement
import channels
import device
import general
import mixer
import patterns
import playlist
import plugins
import transport
import ui

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# The installer fills in these two.
FOLDER = ""
SCRIPT_HASH = ""

# All of humroll's short messages are on MIDI channel 16, and its controllers are undefined ones.
NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL_CHANGE, WHEEL = 0x8F, 0x9F, 0xAF, 0xBF, 0xEF
PERFORMANCE_CONTROLS = range(102, 110)
PREVIEW_CONTROLS = range(110, 118)
CLOCK_CONTROL = 118
DOORBELL_CONTROL = 119
END_ALL = 127  # As the clock's value.
WHEEL_CENTRE = 8192
LIVE_TIMEOUT_SECONDS = 2.0  # humroll repeats a note or a bend that lasts, four times a second.
LOAD_STARTED, LOAD_DONE = 0, 100
SYSEX_START = b"\xf0\x7dhrol"
TO_FL, FROM_FL = b"\x00", b"\x01"
PART_BYTES = 880  # Frames of about 1,000 bytes vanish.
SLICE_SECONDS = 0.003  # Callbacks run on FL's own UI thread.
MOST_STEPS = 32
MOST_REPEATS = 1024

RECORD_FLAGS = 989 | 32  # Set, show and store a value that runs from 0 to 2**30.
SET_FLAGS = 17 | 32  # The same, without storing it.
SWITCH_FLAGS = 989  # With these and 2**30 for on, a slot's switch is reported to work.
SLOT_SWITCH, SLOT_MIX = 0x20001F00, 0x20001F01
STEP_PARAMETERS = (0, 1, 3, 4, 7)  # Pitch, velocity, fine pitch, pan and shift.
MODULES = {
    "arrangement": arrangement,
    "channels": channels,
    "device": device,
    "general": general,
    "mixer": mixer,
    "patterns": patterns,
    "playlist": playlist,
    "plugins": plugins,
    "transport": transport,
    "ui": ui,
}

# A line a call: the API version that brought it, and its arguments. humroll gives those that have
# a name; this script adds the numbers, and the flag that makes an index `global`. `current` is not
# passed on: it is the pattern that the call is meant for, which the user may have left meanwhile.
READS = """
    arrangement.getMarkerName 1 marker
    channels.channelCount 3 1
    channels.getChannelColor 1 channel global
    channels.getChannelName 1 channel global
    channels.getChannelPan 1 channel global
    channels.getChannelPitch 8 channel 1 global
    channels.getChannelType 19 channel global
    channels.getChannelVolume 1 channel flag global
    channels.getCurrentStepParam 1 current channel step 1 global
    channels.getGridBit 1 current channel step global
    channels.getSwing 42
    channels.getTargetFxTrack 1 channel global
    channels.isChannelMuted 1 channel global
    channels.isChannelSelected 1 channel global
    channels.isChannelSolo 1 channel global
    channels.selectedChannel 5 1 0 1
    general.getChangedFlag 1
    general.getPrecount 1
    general.getRecPPB 1
    general.getRecPPQ 8
    general.getUndoHistoryCount 1
    general.getUndoHistoryLast 1
    general.getUndoHistoryPos 1
    general.getUndoLevelHint 1
    general.getUseMetronome 1
    humroll.count_shown 1
    humroll.list_functions 1 module
    humroll.midi_module_file 1
    humroll.python_version 1
    humroll.read_slot_mix 8 plugin slot
    humroll.read_slot_switch 8 plugin slot
    humroll.read_step 8 current channel step global
    mixer.getCurrentTempo 1
    mixer.getEqBandCount 35
    mixer.getEqBandwidth 35 track band
    mixer.getEqFrequency 35 track band flag
    mixer.getEqGain 35 track band flag
    mixer.getRouteSendActive 1 track destination
    mixer.getRouteToLevel 36 track destination
    mixer.getTrackColor 1 track
    mixer.getTrackInfo 1 2
    mixer.getTrackName 1 track
    mixer.getTrackPan 1 track
    mixer.getTrackPeaks 1 track side
    mixer.getTrackPluginId 1 track slot
    mixer.getTrackStereoSep 12 track
    mixer.getTrackVolume 1 track flag
    mixer.isTrackArmed 1 track
    mixer.isTrackMuted 2 track
    mixer.isTrackSlotsEnabled 19 track
    mixer.isTrackSolo 1 track
    mixer.trackNumber 1
    patterns.getPatternColor 1 pattern
    patterns.getPatternLength 1 pattern
    patterns.getPatternName 1 pattern
    patterns.isPatternDefault 23 pattern
    patterns.patternMax 1
    patterns.patternNumber 1
    playlist.getTrackColor 1 playlist_track
    playlist.getTrackName 1 playlist_track
    playlist.isTrackMuted 1 playlist_track
    playlist.isTrackSolo 1 playlist_track
    playlist.trackCount 1
    plugins.getName 13 plugin slot 6 preset global
    plugins.getParamCount 8 plugin slot global
    plugins.getParamName 8 parameter plugin slot global
    plugins.getParamValue 8 parameter plugin slot global
    plugins.getParamValueString 8 parameter plugin slot 0 global
    plugins.getPluginName 8 plugin slot 0 global
    plugins.getPresetCount 15 plugin slot global
    plugins.isValid 8 owner slot global
    transport.getLoopMode 1
    transport.getSongLength 3 time_unit
    transport.getSongPos 1 time_unit
    transport.isPlaying 1
    transport.isRecording 1
    ui.getFocused 1 form
    ui.getFocusedFormID 13
    ui.getHintMsg 1
    ui.getStepEditMode 28
    ui.getVisible 1 window
    ui.isInPopupMenu 1
    ui.isLoopRecEnabled 1
    ui.isStartOnInputEnabled 1
"""
EDITS = """
    arrangement.addAutoTimeMarker 1 ticks text
    channels.midiNoteOn 1 channel note velocity
    channels.muteChannel 1 channel flag global
    channels.quickQuantize 9 channel 1 global
    channels.selectChannel 1 channel flag global
    channels.selectOneChannel 8 channel global
    channels.setChannelColor 1 channel color global
    channels.setChannelName 1 channel text global
    channels.setChannelPan 1 channel signed 0 global
    channels.setChannelPitch 8 channel cents 1 0 global
    channels.setChannelVolume 1 channel unit 0 global
    channels.setGridBit 1 current channel step flag global
    channels.setStepParameterByIndex 1 channel pattern step 1 velocity global
    channels.setSwing 42 unit
    channels.setTargetFxTrack 1 channel track global
    channels.showCSForm 1 channel flag global
    channels.soloChannel 1 channel global
    general.processRECEvent 7 0x40000005 milli_bpm tempo_flags
    general.saveUndo 1 text undo_flags
    general.setDenominator 38 denominator
    general.setNumerator 38 numerator
    general.undoDown 1
    general.undoUp 1
    humroll.load_effect 45 track text
    humroll.open_roll 9 channel global
    humroll.record_channel 7 knob unit channel global
    humroll.record_fader 7 unit track
    humroll.record_parameter 7 unit parameter plugin slot global
    humroll.set_slot_mix 8 plugin slot unit
    humroll.set_slot_switch 8 plugin slot flag
    humroll.set_step 8 current channel step note velocity shift global
    humroll.turn_step_on 1 current channel step global
    mixer.afterRoutingChanged 1
    mixer.armTrack 1 track
    mixer.enableTrackSlots 19 track flag
    mixer.focusEditor 25 plugin slot
    mixer.muteTrack 2 track flag
    mixer.setEqFrequency 35 track band unit
    mixer.setEqGain 35 track band unit
    mixer.setRouteTo 1 track destination flag
    mixer.setRouteToLevel 36 track destination unit
    mixer.setTrackColor 1 track color
    mixer.setTrackName 1 track text
    mixer.setTrackNumber 1 track 1
    mixer.setTrackPan 1 track signed
    mixer.setTrackStereoSep 12 track signed
    mixer.setTrackVolume 1 track unit
    mixer.soloTrack 1 track flag
    patterns.clonePattern 25 pattern
    patterns.findFirstNextEmptyPat 1 3
    patterns.jumpToPattern 1 pattern
    patterns.setPatternColor 1 pattern color
    patterns.setPatternLength 39 pattern length
    patterns.setPatternName 1 pattern text
    playlist.muteTrack 1 playlist_track
    playlist.setTrackColor 1 playlist_track color
    playlist.setTrackName 1 playlist_track text
    playlist.soloTrack 1 playlist_track flag
    plugins.nextPreset 10 plugin slot global
    plugins.prevPreset 10 plugin slot global
    plugins.setParamValue 8 unit parameter plugin slot 0 global
    transport.globalTransport 1 button 1
    transport.markerJumpJog 1 jump
    transport.record 1
    transport.setLoopMode 1
    transport.setPlaybackSpeed 1 speed
    transport.setSongPos 1 ticks time_unit
    transport.start 1
    transport.stop 1
    ui.hideWindow 5 window
    ui.scrollWindow 13 1 channel
    ui.setFocused 2 window
    ui.setHintMsg 1 text
    ui.showPicker 41 picker
    ui.showWindow 1 window
"""
ALLOWED = {
    name: (int(since), lines is EDITS, signature)
    for lines in (READS, EDITS)
    for name, since, *signature in map(str.split, lines.strip().splitlines())
}

# FL crashes on some values out of range. Where a limit is a float, so may the argument be.
LIMITS: "dict[str, tuple[float, float]]" = {
    "band": (0, 2),
    "cents": (-4800, 4800),
    "color": (0, 0xFFFFFF),
    "flag": (0, 1),
    "form": (0, 7),
    "jump": (-1, 1),
    "knob": (0, 1),
    "length": (1, 2**16),
    "marker": (0, 1023),
    "milli_bpm": (10000, 522000),
    "note": (0, 127),
    "numerator": (1, 16),
    "picker": (0, 1),
    "preset": (-1, 2**16),
    "shift": (0, 239),
    "side": (0, 1),
    "signed": (-1.0, 1.0),
    "slot": (-1, 9),
    "speed": (0.25, 4.0),
    "step": (0, 2**16 - 1),
    "ticks": (0, 2**31 - 1),
    "time_unit": (0, 2),
    "undo_flags": (0, 2**16 - 1),  # The next bit empties the history.
    "unit": (0.0, 1.0),
    "velocity": (0, 127),
    "window": (0, 4),
}
CHOICES: "dict[str, tuple[object, ...]]" = {
    "button": (92, 106, 110, 111, 112, 113, 114, 115),
    "denominator": (2, 4, 8, 16),
    "module": tuple(MODULES),
    "tempo_flags": (17, 989),
}


class RefusalError(Exception):
    """Its arguments are a code and its details."""


def global_index_argument(since: int) -> "list[bool]":
    """The flag for a global index. Without it, indices follow the group that the rack shows."""
    if general.getVersion() >= since:
        return [True]
    if channels.channelCount() != channels.channelCount(True):
        raise RefusalError("grouped")
    return []


def limits(kind: str, given: "dict[str, Any]") -> "tuple[float, float]":
    if kind in ("owner", "plugin"):
        kind = "channel" if given["slot"] < 0 else "track"
    if kind == "channel":
        return 0, channels.channelCount(True) - 1
    if kind in ("track", "destination"):
        return 0, mixer.getTrackInfo(2)
    if kind == "pattern":
        return 1, patterns.patternMax()
    if kind == "playlist_track":
        return 1, playlist.trackCount()
    if kind == "parameter":
        return 0, plugins.getParamCount(given["plugin"], given["slot"], *plugin_flag(given["slot"])) - 1
    return LIMITS[kind]


def plugin_flag(slot: int) -> "list[bool]":
    return global_index_argument(26) if slot < 0 else []


def check(kind: str, given: "dict[str, Any]") -> None:
    value = given[kind]
    if kind == "current":
        if value != patterns.patternNumber():
            raise RefusalError("pattern_changed", value)
        return
    if kind == "text" or kind in CHOICES:
        if not (isinstance(value, str) if kind == "text" else value in CHOICES[kind]):
            raise RefusalError("not_allowed", kind)
        return
    low, high = limits(kind, given)
    if not isinstance(value, (int, type(low))) or not low <= value <= high:
        if kind in ("owner", "plugin"):
            kind = "channel" if given["slot"] < 0 else "track"
        raise RefusalError("out_of_range", kind, value, low, high)
    if kind == "plugin" and not plugins.isValid(given[kind], given["slot"], *plugin_flag(given["slot"])):
        raise RefusalError("no_plugin", value, given["slot"])


def open_roll(*channel: "Any") -> None:
    # Asking for a new window while one is open crashes FL.
    ui.openEventEditor(channels.getRecEventId(*channel) + 0x4000, 1, False)


def record_channel(knob: int, value: float, *channel: "Any") -> None:
    general.processRECEvent(channels.getRecEventId(*channel) + knob, round(value * 2**30), RECORD_FLAGS)


def record_fader(value: float, track: int) -> None:
    general.processRECEvent(mixer.getTrackPluginId(track, 0) + 0x20001FC0, round(value * 2**30), RECORD_FLAGS)


def record_parameter(value: float, parameter: int, index: int, slot: int, *_: bool) -> None:
    if slot < 0:
        record_channel(0x8000 + parameter, value, index, *global_index_argument(33))
    else:
        event = mixer.getTrackPluginId(index, slot) + 0x20008000 + parameter
        general.processRECEvent(event, round(value * 2**30), RECORD_FLAGS)


def turn_step_on(channel: int, step: int, *is_global: bool) -> bool:
    """Says whether it was off. Setting a step that the producer has just turned on would reset it."""
    was_off = not channels.getGridBit(channel, step, *is_global)
    if was_off:
        channels.setGridBit(channel, step, True, *is_global)
    return was_off


def read_step(channel: int, step: int, *is_global: bool) -> "list[int] | None":
    """Its pitch, velocity, fine pitch, pan and shift in ticks, unless it is off."""
    if not channels.getGridBit(channel, step, *is_global):
        return None
    values = [channels.getCurrentStepParam(channel, step, each, *is_global) for each in STEP_PARAMETERS]
    values[-1] %= general.getRecPPQ() // 4  # FL counts it from the start of the pattern.
    return values


def set_step(channel: int, step: int, pitch: int, velocity: int, shift: int, *is_global: bool) -> None:
    """Sets all three in one callback, so that a sender that dies leaves none of them behind."""
    pattern = patterns.patternNumber()
    old_values = read_step(channel, step, *is_global) or []
    for parameter, old, new in zip(STEP_PARAMETERS, old_values, (pitch, velocity, None, None, shift)):
        if new is not None and new != old:
            channels.setStepParameterByIndex(channel, pattern, step, parameter, new, *is_global)


def parameter_text(*arguments: "Any") -> object:
    try:
        return plugins.getParamValueString(*arguments)
    except TypeError:  # Some versions lack the fourth argument.
        return plugins.getParamValueString(*arguments[:3], *arguments[4:])


def slot_event(track: int, slot: int, control: int) -> int:
    if slot < 0:
        raise RefusalError("out_of_range", "slot", slot, 0, LIMITS["slot"][1])
    return int(mixer.getTrackPluginId(track, slot)) + control


def read_slot_switch(track: int, slot: int) -> object:
    return device.getLinkedValue(slot_event(track, slot, SLOT_SWITCH))


def set_slot_switch(track: int, slot: int, is_on: bool) -> None:
    general.processRECEvent(slot_event(track, slot, SLOT_SWITCH), 2**30 if is_on else 0, SWITCH_FLAGS)


def read_slot_mix(track: int, slot: int) -> object:
    event = slot_event(track, slot, SLOT_MIX)
    if hasattr(mixer, "getPluginMixLevel"):
        return mixer.getPluginMixLevel(track, slot)
    return device.getLinkedValue(event)


def set_slot_mix(track: int, slot: int, mix: float) -> None:
    """Older versions lack the setter, and one report has a newer one ignore it. So the event follows."""
    event = slot_event(track, slot, SLOT_MIX)
    if hasattr(mixer, "setPluginMixLevel"):
        mixer.setPluginMixLevel(track, slot, mix)
    general.processRECEvent(event, round(mix * 2**30), SET_FLAGS)


def midi_module_file() -> object:
    """It lies in FL's own folder, which no function names."""
    try:
        import midi
    except ImportError:
        return None
    return getattr(midi, "__file__", None)


def load_effect(track: int, preset: str) -> None:
    if not preset.lower().endswith(".fst"):
        raise RefusalError("not_allowed", "preset")
    ui.launchAudioEditor(False, "", track, preset, "")


def list_functions(module: str) -> "list[tuple[str, str]]":
    """Each name, with the first line of its documentation."""
    members = [(name, getattr(MODULES[module], name)) for name in dir(MODULES[module]) if name[0] != "_"]
    return [(name, (it.__doc__ or "").strip().split("\n")[0]) for name, it in members if callable(it)]


OWN = {
    "humroll.count_shown": channels.channelCount,
    "humroll.list_functions": list_functions,
    "humroll.load_effect": load_effect,
    "humroll.midi_module_file": midi_module_file,
    "humroll.open_roll": open_roll,
    "humroll.python_version": lambda: sys.version.split()[0],
    "humroll.read_slot_mix": read_slot_mix,
    "humroll.read_slot_switch": read_slot_switch,
    "humroll.read_step": read_step,
    "humroll.record_channel": record_channel,
    "humroll.record_fader": record_fader,
    "humroll.record_parameter": record_parameter,
    "humroll.set_slot_mix": set_slot_mix,
    "humroll.set_slot_switch": set_slot_switch,
    "humroll.set_step": set_step,
    "humroll.turn_step_on": turn_step_on,
    "plugins.getParamValueString": parameter_text,
}


def call(name: str, arguments: "list[Any]") -> object:
    if name not in ALLOWED:
        raise RefusalError("not_allowed", name)
    since, edits, signature = ALLOWED[name]
    module, _, short_name = name.partition(".")
    function: Any = OWN.get(name) or getattr(MODULES[module], short_name, None)
    if general.getVersion() < since or function is None:
        raise RefusalError("unsupported", name, since)
    kinds = [kind for kind in signature if kind[0].isalpha() and kind != "global"]
    if len(kinds) != len(arguments):
        raise RefusalError("not_allowed", name)
    given = dict(zip(kinds, arguments))
    for kind in reversed(kinds):  # A parameter's limits depend on its plugin, and a plugin's on its slot.
        check(kind, given)
    if edits and hasattr(general, "safeToEdit") and not general.safeToEdit():
        raise RefusalError("busy", name)
    passed = [kind for kind in signature if kind not in ("current", "global")]
    complete = [given[kind] if kind in given else int(kind, 0) for kind in passed]
    if "global" in signature:
        complete += plugin_flag(given["slot"]) if "slot" in given else global_index_argument(33)
    return function(*complete)


def run_steps(steps: "list[Any]", results: "list[str]") -> "Iterator[bool]":
    """Yields before every call, so that the pump can stop there, whether it edits. Results are JSON."""
    if len(steps) > MOST_STEPS:
        raise RefusalError("not_allowed", "so many steps")
    for step in steps:
        name, arguments = step["call"], step["args"]
        edits = name in ALLOWED and ALLOWED[name][1]
        if "each" not in step:
            yield edits
            results.append(encode(call(name, arguments)))
            continue
        indices = range(*step["each"])
        if len(indices) > MOST_REPEATS:
            raise RefusalError("not_allowed", "so many repeats")
        values = []
        for index in indices:
            yield edits
            values.append(encode(call(name, [index if each is None else each for each in arguments])))
        results.append("[" + ",".join(values) + "]")


def describe(error: Exception) -> "list[object]":
    if isinstance(error, RefusalError):
        return list(error.args)
    # The type of this exception differs between versions; its text does not.
    return ["busy" if "unsafe at current time" in str(error) else "fl_error", repr(error)]


def encode(value: object) -> str:
    """JSON, in ASCII."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float)) and value - value == 0:  # Neither NaN nor infinite.
        return repr(value)
    if isinstance(value, str):
        is_plain = value.isascii() and value.isprintable() and '"' not in value and "\\" not in value
        return '"' + (value if is_plain else "".join(map(escape, value))) + '"'
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(encode, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(encode(key) + ":" + encode(item) for key, item in value.items()) + "}"
    return "null"


def escape(character: str) -> str:
    code = ord(character)
    if 32 <= code < 127 and character not in '"\\':
        return character
    if code > 0xFFFF:
        return f"\\u{0xD7C0 + (code >> 10):04x}\\u{0xDC00 + (code & 0x3FF):04x}"
    return f"\\u{0xFFFD if 0xD800 <= code < 0xE000 else code:04x}"


def decode(text: str, at: int = 0) -> "tuple[Any, int]":
    """The value at `at` in JSON without white space, as humroll writes it, and where it ends."""
    first = text[at]
    if first in "[{":
        items = []
        at += 1
        while text[at] not in "]}":
            item, at = decode(text, at + (text[at] in ",:"))
            items.append(item)
        return (items if first == "[" else dict(zip(items[::2], items[1::2]))), at + 1
    if first == '"':
        return decode_string(text, at + 1)
    end = at
    while end < len(text) and text[end] not in ",]}":
        end += 1
    word = text[at:end]
    if word in ("true", "false", "null"):
        return {"true": True, "false": False, "null": None}[word], end
    return (int(word) if word.lstrip("-").isdigit() else float(word)), end


def decode_string(text: str, at: int) -> "tuple[str, int]":
    characters = []
    while text[at] != '"':
        if text[at] != "\\":
            characters.append(text[at])
            at += 1
        elif text[at + 1] == "u":
            code = int(text[at + 2 : at + 6], 16)
            if 0xDC00 <= code < 0xE000:  # The second half of a pair.
                code += (ord(characters.pop()) - 0xD7C0 << 10) - 0xDC00
            characters.append(chr(code))
            at += 6
        else:
            characters.append('"\\/\b\f\n\r\t'['"\\/bfnrt'.index(text[at + 1])])
            at += 2
    return "".join(characters), at + 1


def frame(body: bytes) -> bytes:
    return b"%d %08x\n" % (len(body), binascii.crc32(body)) + body


class Link:
    """All that lasts between callbacks. A reload makes a new one, with a new epoch."""

    def __init__(self) -> None:
        self.loaded = time.time()
        self.epoch = f"{int(self.loaded * 1e6):x}{id(self) >> 4 & 0xFFFFFF:06x}"
        self.project = 0
        self.loading = False
        self.refreshes = 0
        self.refresh_flags = 0
        self.has_files = False
        self.idles = False
        self.is_in_idle = False
        self.deadline = 0.0
        self.sequence = 0
        self.answer = b""
        self.work: Iterator[bool] = iter(())
        self.pumping = False
        # The request that is arriving by SysEx: its name, and its parts so far.
        self.message = b""
        self.parts: list[bytes] = []
        self.is_taken = False

    def pump(self, rung: bool = False, sysex: bytes = b"") -> None:
        if self.pumping:  # A call that opens a dialog lets FL call back in.
            return
        self.pumping = True
        self.is_in_idle = not (rung or sysex)
        try:
            stop = time.perf_counter() + SLICE_SECONDS
            if sysex:
                self.receive_part(sysex, stop)
                return
            answer = self.answer
            # The app reacts to a new answer at once, but FL shows that batch's edits only in later callbacks.
            if self.advance(stop) and rung and self.answer == answer:
                self.receive_file()
                self.advance(stop)
        except Exception:
            pass  # The app asks again, and reports a silence that lasts.
        finally:
            self.pumping = False

    def advance(self, stop: float) -> bool:
        """Carries on with the batch in hand, and says whether another request can be taken."""
        for is_waiting in self.work:
            if is_waiting or time.perf_counter() >= stop:
                return is_waiting
        return True

    def receive_file(self) -> None:
        if self.probe_files():
            with open(FOLDER + "request", "rb") as file:
                self.handle_request(file.read())
        elif device.isAssigned():
            device.midiOutSysex(SYSEX_START + FROM_FL + self.hello("") + b"\xf7")

    def receive_part(self, payload: bytes, stop: float) -> None:
        """Answers each frame with one frame: how much of the request is here, and a part of the reply."""
        message, index, count, wanted, part = payload.split(b" ", 4)
        if message != self.message:
            self.message, self.parts, self.is_taken = message, [], False
        if int(index) == len(self.parts) < int(count):
            self.parts.append(part)
        if self.advance(stop) and not self.is_taken and len(self.parts) == int(count):
            self.is_taken = self.handle_request(b"".join(self.parts))
            self.advance(stop)
        answer = self.answer if self.is_taken else b""
        start = int(wanted) * PART_BYTES
        header = b"%s %s %d %s " % (message, self.epoch.encode(), len(self.parts), wanted)
        device.midiOutSysex(SYSEX_START + FROM_FL + header + answer[start : start + PART_BYTES] + b"\xf7")

    def handle_request(self, data: bytes) -> bool:
        """Acts on a request, and says whether it is the batch that `answer` is for."""
        body = data.partition(b"\n")[2]
        if frame(body) != data:
            return False
        request = decode(body.decode())[0]
        if "hello" in request:
            self.write(self.hello(request["hello"]))
            return False
        if request["epoch"] != self.epoch or request["sequence"] < self.sequence:
            return False
        # A repeat with a deadline of 0 withdraws the edits that are still waiting.
        self.deadline = request["deadline"]
        if request["sequence"] == self.sequence:
            if self.answer:
                self.write(self.answer)
        else:
            self.sequence, self.answer = request["sequence"], b""
            self.work = self.run(request)
        return True

    def run(self, request: "Any") -> "Iterator[bool]":
        """Yields whether it waits for an idle call."""
        results: list[str] = []
        failure = None
        try:
            if self.loading:
                raise RefusalError("busy", "a project is loading")
            if time.time() > request["deadline"]:
                raise RefusalError("late")
            self.expect_project(request["project"])
            for edits in run_steps(request["steps"], results):
                yield False
                while edits and self.must_wait_for_idle():
                    yield True
                    if self.deadline == 0:
                        raise RefusalError("late")
                    if time.time() > self.deadline:
                        self.idles = False  # They may have ended for good. The next one says otherwise.
                        raise RefusalError("no_idle")
                self.expect_project(request["project"])
        except Exception as error:
            failure = describe(error)
        header = encode({"epoch": self.epoch, "sequence": self.sequence, "failure": failure})
        self.answer = frame(f'{header[:-1]},"results":[{",".join(results)}]}}'.encode())
        self.write(self.answer)

    def must_wait_for_idle(self) -> bool:
        """On macOS, MIDI callbacks have a thread of their own, on which an edit can freeze FL."""
        if self.is_in_idle:
            return False
        # There FL idles once the port has an output, but the first call may be seconds away.
        return self.idles or (sys.platform == "darwin" and bool(device.isAssigned()))

    def expect_project(self, project: int) -> None:
        if project != self.project:
            raise RefusalError("project_changed")

    def hello(self, nonce: str) -> bytes:
        reply = {
            "hello": nonce,
            "epoch": self.epoch,
            "script": SCRIPT_HASH,
            "api": general.getVersion(),
            "fl_version": ui.getVersion(),
            "has_files": self.has_files,
            "has_output": bool(device.isAssigned()),
            "idles": self.idles,
            "loaded": self.loaded,
            "project": self.project,
            "loading": self.loading,
            "refreshes": self.refreshes,
            "refresh_flags": self.refresh_flags,
            "sequence": self.sequence,
        }
        return frame(encode(reply).encode())

    def probe_files(self) -> bool:
        if not self.has_files:
            try:
                for mode in ("wb", "rb"):
                    open(FOLDER + "reply." + self.epoch, mode).close()
                self.has_files = True
            except Exception:
                pass  # FL's refusal is a SystemError, not an OSError.
        return self.has_files

    def write(self, data: bytes) -> None:
        if self.has_files:
            with open(FOLDER + "reply." + self.epoch, "wb") as file:
                file.write(data)


class Bend:
    """A channel that has been bent lately."""

    def __init__(self, own_cents: int, heard: float) -> None:
        self.own_cents = own_cents
        self.heard = heard
        self.is_centred = False


def set_pitch(channel: int, cents: int) -> None:
    channels.setChannelPitch(channel, cents, 1, 0, *global_index_argument(33))


def process_id() -> int:
    import os  # Every FL that gives a script files also has this module.

    return os.getpid()


class Live:
    """Plays live notes and bends, and ends each one that humroll stops repeating."""

    def __init__(self) -> None:
        # The channel that the next message is for, and whether that is a preview.
        self.address: tuple[int, bool] | None = None
        # When each channel's note was last heard of.
        self.notes: dict[tuple[int, int], float] = {}
        self.bends: dict[int, Bend] = {}
        self.has_recovered = False

    def receive_control(self, control: int, value: int) -> None:
        self.address = None
        for controls in (PERFORMANCE_CONTROLS, PREVIEW_CONTROLS):
            if control in controls:
                self.address = 128 * controls.index(control) + value, controls is PREVIEW_CONTROLS
        if control == CLOCK_CONTROL and value == END_ALL:
            self.end_all()

    def receive(self, status: int, data1: int, data2: int) -> None:
        # An address serves once, so that a lost one cannot put a note on the wrong channel.
        address, self.address = self.address, None
        if address is None or link.loading or address[0] >= channels.channelCount(True):
            return
        channel, is_preview = address
        if status == WHEEL:
            cents = (data2 << 7 | data1) - WHEEL_CENTRE
            self.bend(channel, 0 if is_preview and transport.isRecording() else cents)
        elif status == KEY_PRESSURE:
            self.notes[channel, data1] = time.time()
        elif status == NOTE_OFF or data2 == 0:
            self.end_note(channel, data1)
        elif not (is_preview and transport.isRecording()):
            if (channel, data1) in self.notes:
                self.end_note(channel, data1)
            self.notes[channel, data1] = time.time()
            channels.midiNoteOn(channel, data1, data2)

    def end_note(self, channel: int, note: int) -> None:
        if channel < channels.channelCount(True):
            channels.midiNoteOn(channel, note, 0)
        self.notes.pop((channel, note), None)

    def bend(self, channel: int, cents: int) -> None:
        bend = self.bends.get(channel)
        if bend is None or bend.is_centred:
            if cents == 0:
                return
            # Between bends, the producer may have turned the knob.
            own_cents = round(channels.getChannelPitch(channel, 1, *global_index_argument(33)))
            is_saved = bend is not None and bend.own_cents == own_cents
            bend = self.bends[channel] = Bend(own_cents, time.time())
            if not is_saved:
                self.save_bends()
        bend.heard = time.time()
        set_pitch(channel, bend.own_cents + cents)
        bend.is_centred = cents == 0

    def end_all(self) -> None:
        self.notes = dict.fromkeys(self.notes, 0.0)
        for bend in list(self.bends.values()):
            bend.heard = 0.0
        self.expire()

    def expire(self) -> None:
        """Every callback calls this, since FL may make any of them and not the others."""
        now = time.time()
        try:
            for key, heard in list(self.notes.items()):
                if abs(now - heard) > LIVE_TIMEOUT_SECONDS:
                    self.end_note(*key)
            for channel, bend in list(self.bends.items()):
                if abs(now - bend.heard) > LIVE_TIMEOUT_SECONDS:
                    if not bend.is_centred and channel < channels.channelCount(True):
                        set_pitch(channel, bend.own_cents)
                    del self.bends[channel]
                    self.save_bends()
        except Exception:
            pass  # FL refuses edits while a dialog is open. The next callback tries again.

    def forget_project(self) -> None:
        """The indices now mean other channels."""
        self.notes = {}
        if self.bends:
            self.bends = {}
            self.save_bends()

    def save_bends(self) -> None:
        """A reload may skip OnDeInit, so the next instance has to find the channels' own pitches on disk."""
        try:
            pitches = [[channel, bend.own_cents] for channel, bend in list(self.bends.items())]
            saved = frame(encode([process_id(), pitches]).encode())
            with open(FOLDER + "bent", "wb") as file:
                file.write(saved)
        except Exception:
            pass  # This FL gives scripts no files.

    def recover(self) -> None:
        """Ends what an earlier instance has left sounding or bent."""
        if self.has_recovered:
            return
        self.has_recovered = True
        for step in (self.load_bends, self.silence_active_channels):
            try:
                step()
            except Exception:
                pass  # There is no file, or no project yet.
        self.expire()

    def load_bends(self) -> None:
        with open(FOLDER + "bent", "rb") as file:
            saved = file.read()
        body = saved.partition(b"\n")[2]
        process, pitches = decode(body.decode())[0]
        # What an FL that has crashed left there is about another project.
        if frame(body) == saved and process == process_id():
            self.bends = {channel: Bend(own_cents, 0.0) for channel, own_cents in pitches}

    def silence_active_channels(self) -> None:
        has_flag = general.getVersion() >= 33
        for index in range(channels.channelCount(has_flag)):
            if channels.getActivityLevel(index, *([True] if has_flag else [])) > 0:
                channel = index if has_flag else channels.getChannelIndex(index)
                for note in range(128):
                    channels.midiNoteOn(channel, note, 0)


link = Link()
live = Live()


def OnInit() -> None:
    # The file that this leaves tells the app how many copies of FL to wait for.
    link.probe_files()
    live.recover()


def OnDeInit() -> None:
    live.end_all()


def OnIdle() -> None:
    link.idles = True
    live.expire()
    link.pump()


def OnMidiMsg(event: "Any") -> None:
    try:
        # A shared port carries other programs' messages, and echoes our own.
        # FL may raise for `data1` of SysEx, and for `sysex` of any other message.
        status = event.status
        if status in (NOTE_OFF, NOTE_ON, KEY_PRESSURE, WHEEL):
            event.handled = True
            live.receive(status, event.data1, event.data2)
        elif status == CONTROL_CHANGE and PERFORMANCE_CONTROLS.start <= event.data1 <= DOORBELL_CONTROL:
            event.handled = True
            live.receive_control(event.data1, event.data2)
            if event.data1 == DOORBELL_CONTROL:
                link.pump(rung=True)
        elif event.sysex:
            OnSysEx(event)
    except Exception:
        pass
    live.expire()


def OnSysEx(event: "Any") -> None:
    try:
        message = bytes(event.sysex)
        if message.startswith(SYSEX_START):
            event.handled = True
            if message.startswith(SYSEX_START + TO_FL):
                link.pump(sysex=message[len(SYSEX_START) + 1 : -1])
    except Exception:
        pass


def OnRefresh(flags: int) -> None:
    link.refreshes += 1
    link.refresh_flags = flags
    live.expire()


def OnUpdateBeatIndicator(_value: int) -> None:
    live.expire()


def OnProjectLoad(status: int) -> None:
    link.project += 1
    link.loading = status == LOAD_STARTED
    if status == LOAD_DONE:
        live.forget_project()
    else:
        live.end_all()
