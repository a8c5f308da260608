"""The versions of FL, and the ways in which reports of them differ."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """One version of FL."""

    api: int
    version: str
    defaults: str
    python: str = "3.12.1"
    has_standard_library: bool = True
    has_roll_scripts: bool = True
    unsafe_error: type[Exception] = TypeError


FIXED_MIXER = "inserts=125"
SILENT = "idle=never refresh=silent"
# Where reports of this version disagree, it takes the harder reading.
FAULTS_OF_2026 = (
    "roll-imports=few unsolo=ignored plugin-writes=twice slot-writes=ignored value-string=four-arguments "
    "clear-prompt=on save-undo=empty-entry roll-undo=ignored parameter-lag=300 focus-lag=200"
)

PROFILES = {
    "20.9": Profile(
        19,
        "20.9.1",
        f"files=refused {FIXED_MIXER}",
        python="3.9.1",
        has_standard_library=False,
        has_roll_scripts=False,
    ),
    # Nothing can prove to a sender that the hotkey is safe here, so the user has to act.
    "21": Profile(
        33,
        "21.2.3",
        f"files=refused user=attentive {FIXED_MIXER}",
        python="3.9.1",
        has_standard_library=False,
    ),
    # Image-Line's stubs, in which an event's fields raise, end at this version.
    "2024": Profile(37, "24.2.2", f"idle=50 event-fields=raise {FIXED_MIXER}"),
    "2025": Profile(38, "25.1.5", SILENT),
    "2026": Profile(45, "26.1.7", f"{SILENT} {FAULTS_OF_2026}", unsafe_error=RuntimeError),
}
DEFAULT_PROFILE = "2026"

NUMBER = r"\d{1,9}"

# Each switch: its default, the pattern of its values, and what it does.
SWITCHES = {
    "tempo": ("140", r"[1-9]\d{1,2}(\.\d+)?", "beats per minute"),
    "ppq": ("96", r"[1-9]\d{1,2}", "ticks per quarter note"),
    "meter": ("4/4", r"[1-9]\d?/(2|4|8|16)", "time signature"),
    "note": (
        "",
        r"\d+(:\d+){4}(:(selected|slide|porta|color-(\d|1[0-5])))*",
        "adds PATTERN:CHANNEL:NUMBER:TIME:LENGTH[:selected][:slide][:porta][:color-N]",
    ),
    "portamento": ("", r"[0-7]", "turns on a channel's portamento switch"),
    "snap": ("0:" + ",".join("0" * 12), r"(\d|1[01]):[01](,[01]){11}", "ROOT:FLAGS from C, 0 in the scale"),
    "channel-name": ("", r"[0-7]:.*", "renames INDEX:TEXT"),
    "pattern-name": ("", r"\d+:.*", "renames NUMBER:TEXT"),
    "channel": ("0", r"[0-7]|none", "selects a channel and opens its roll"),
    "pattern": ("1", r"[1-9]\d{0,2}", "makes a pattern current"),
    "title": ("", ".*", "the project's title"),
    "inserts": ("16", r"[89]|[1-9]\d|[1-4]\d\d|500", "mixer tracks besides the Master"),
    "song-bars": ("16", r"\d{1,4}", "the length of the song; 0 is an empty Playlist"),
    "empty-pattern": ("one-bar", "one-bar|sixteen-steps", "the length that an untouched pattern reads as"),
    "marker": ("", r"\d+:.*", "adds TICK:NAME to the Playlist"),
    "fader": ("", r"\d+:(0(\.\d+)?|1(\.0+)?)", "moves a mixer fader, TRACK:VOLUME"),
    "automation-clip": ("", r"[0-3]", "makes a sampler channel an automation clip, on the Master"),
    "level": ("", r"[0-7]:-?\d{1,2}", "how loud a channel's instrument is, CHANNEL:DBFS"),
    "pitch-range": ("", r"[0-7]:[1-9]\d?", "sets a bend range, CHANNEL:SEMITONES"),
    "channel-pitch": ("", r"[0-7]:-?\d{1,3}", "turns a channel's pitch knob, CHANNEL:CENTS"),
    "edison": ("closed", "closed|focused", "focused: a plugin takes start, stop and record"),
    "popup": ("none", "none|open", "whether a menu is open"),
    "group": ("all", "all|last-four", "the channels that the rack shows"),
    "system": ("windows", "windows|macos", "macos: where FL idles, an edit in a MIDI callback freezes it"),
    "idle": ("20", "never|20|50|250", "milliseconds between OnIdle calls"),
    "idle-gap": ("0", NUMBER, "milliseconds from now without OnIdle, as when FL is in the background"),
    "refresh": ("sent", "sent|silent", "whether OnRefresh and OnUpdateBeatIndicator are called"),
    "load-events": ("sent", "sent|silent", "whether OnProjectLoad is called"),
    "call-cost": ("0", NUMBER, "microseconds that each API call takes"),
    "files": ("own-folder", "own-folder|controller-only|refused", "where open() works"),
    "stat": ("works", "works|refused", "whether a script can read a file's date"),
    "roll-imports": ("all", "all|few", "few: piano-roll scripts cannot import sys or time"),
    "clock-ahead": ("0", NUMBER, "seconds by which FL's clock has moved on"),
    "port": ("present", "present|none", "whether there is a MIDI port"),
    "controller": ("assigned", "assigned|unassigned", "whether the port has a controller script"),
    "output": ("assigned", "assigned|unassigned", "whether the script can send MIDI"),
    "early-midi": ("0", NUMBER, "messages dropped before FL attaches to a new port"),
    "lost-midi": ("0", NUMBER, "drops every Nth message"),
    "burst": ("0", NUMBER, "drops the SysEx frames of a burst after the Nth, either way"),
    "sysex-in": ("OnSysEx", "OnSysEx|OnMidiMsg", "the callback that gets SysEx"),
    "event-fields": ("lenient", "lenient|raise", "what sysex does on a plain event, and data1 on SysEx"),
    "sysex-out": ("works", "works|dropped", "whether SysEx leaves FL"),
    "bus": ("own", "own|shared", "shared: the port echoes, and carries foreign messages"),
    "chaos": ("off", r"off|\d{1,20}", "a seed for lost frames, torn files and reloads"),
    "chaos-scale": ("1", r"\d{1,4}(\.\d+)?", "multiplies the chance of each of those"),
    "torn-writes": ("0", NUMBER, "leaves every Nth file half-written for a while"),
    "reload-on": ("", r"\w+\.\w+", "reloads the script, without OnDeInit, after it first calls this"),
    "deinit": ("skipped", "skipped|called", "whether a reload calls OnDeInit"),
    "copies": ("1", "1|2", "copies of FL on the port"),
    "writes": ("deferred", "deferred|immediate", "whether a write shows only in the next callback"),
    "dialog": ("none", "none|open|unforeseen|blocking", "edits fail, despite safeToEdit, or nothing runs"),
    "ignore": ("", r"(\w+\.\w+(,\w+\.\w+)*)?", "functions, between commas, whose writes are dropped"),
    "unsolo": ("works", "works|ignored", "whether a second soloChannel ends the solo"),
    "plugin-writes": ("once", "once|twice", "how often a parameter must be written"),
    "parameter-lag": ("0", NUMBER, "milliseconds for which a parameter's number stays old, unlike its text"),
    "text-lag": ("0", NUMBER, "milliseconds for which a parameter's text stays old"),
    "slot-writes": ("works", "works|ignored", "whether the mixer module's setters of a slot work"),
    "value-string": ("five-arguments", "five-arguments|four-arguments", "what getParamValueString takes"),
    "set-tempo": ("thousandths", "thousandths|bpm", "the unit of setCurrentTempo"),
    "clone": ("next-free", "next-free|inserts", "inserts: a clone renumbers the patterns after it"),
    "arm-prompt": ("off", "off|on", "whether arming opens a blocking dialog"),
    "clear-prompt": ("off", "off|on", "whether clearPattern does"),
    "save-prompt": ("off", "off|on", "whether saving does"),
    "save-undo": ("ignored", "ignored|empty-entry", "what saveUndo adds to the history"),
    "roll-undo": ("works", "works|ignored", "whether a piano-roll script's run can be undone"),
    "roll": ("reopens", "reopens|sticky|stuck", "reopening, only openEventEditor or nothing moves it"),
    "focus": ("works", "works|ignored", "whether setFocused acts on a visible window"),
    "focus-lag": ("0", NUMBER, "milliseconds for which a roll that a script has focused misses the hotkey"),
    "clear-all": ("all", "all|visible", "what clearNotes(True) removes"),
    "apply": ("called", "called|not-called", "whether apply() follows the module's code"),
    "write-back": ("works", "works|lost", "whether a script's changes reach the pattern"),
    "hotkey": ("armed", "armed|unarmed|foreign|denied", "denied: the system refuses the key press"),
    "user": ("away", "away|attentive", "attentive: runs the script from the menu when it changes"),
}


def parse(switch: str) -> tuple[str, str]:
    """Splits NAME=VALUE. A ValueError says what would be valid."""
    name, _, value = switch.partition("=")
    if name not in SWITCHES:
        raise ValueError(f"there is no switch {name!r}; use one of {', '.join(SWITCHES)}")
    _, pattern, meaning = SWITCHES[name]
    if not re.fullmatch(pattern, value, re.DOTALL):
        raise ValueError(f"{name} ({meaning}) takes {pattern}, not {value!r}")
    return name, value


def summary() -> str:
    """A line for each switch."""
    lines = []
    for name, (default, pattern, meaning) in SWITCHES.items():
        values = pattern if re.fullmatch(r"[\w|-]+", pattern) else default or "..."
        lines.append(f"  {name + '=' + values:<44} {meaning}")
    return "\n".join(lines)
