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
    has_standard_library: bool = True
    has_roll_scripts: bool = True
    unsafe_error: type[Exception] = TypeError


PROFILES = {
    "20.9": Profile(19, "20.9.1", "files=refused", has_standard_library=False, has_roll_scripts=False),
    # Nothing can prove to a sender that the hotkey is safe here, so the user has to act.
    "21": Profile(33, "21.2.3", "files=refused user=attentive", has_standard_library=False),
    "2024": Profile(37, "24.2.2", "idle=50"),
    "2025": Profile(38, "25.1.5", "idle=never"),
    "2026": Profile(45, "26.1.7", "idle=never roll-imports=few", unsafe_error=RuntimeError),
}
DEFAULT_PROFILE = "2026"

NUMBER = r"\d{1,9}"

# Each switch: its default, the pattern of its values, and what it does.
SWITCHES = {
    "tempo": ("140", r"[1-9]\d{1,2}(\.\d+)?", "beats per minute"),
    "ppq": ("96", r"[1-9]\d{1,2}", "ticks per quarter note"),
    "meter": ("4/4", r"[1-9]\d?/(2|4|8|16)", "time signature"),
    "note": ("", r"\d+(:\d+){4}(:selected)?", "adds PATTERN:CHANNEL:NUMBER:TIME:LENGTH[:selected]"),
    "channel-name": ("", r"[0-7]:.*", "renames INDEX:TEXT"),
    "pattern-name": ("", r"\d+:.*", "renames NUMBER:TEXT"),
    "channel": ("0", r"[0-7]|none", "selects a channel and opens its roll"),
    "pattern": ("1", r"[1-9]\d{0,2}", "makes a pattern current"),
    "group": ("all", "all|last-four", "the channels that the rack shows"),
    "idle": ("20", "never|20|50", "milliseconds between OnIdle calls"),
    "files": ("own-folder", "own-folder|controller-only|refused", "where open() works"),
    "stat": ("works", "works|refused", "whether a script can read a file's date"),
    "roll-imports": ("all", "all|few", "few: piano-roll scripts cannot import sys or time"),
    "clock-ahead": ("0", NUMBER, "seconds by which FL's clock has moved on"),
    "port": ("present", "present|none", "whether there is a MIDI port"),
    "controller": ("assigned", "assigned|unassigned", "whether the port has a controller script"),
    "output": ("assigned", "assigned|unassigned", "whether the script can send MIDI"),
    "early-midi": ("0", NUMBER, "messages dropped before FL attaches to a new port"),
    "lost-midi": ("0", NUMBER, "drops every Nth message"),
    "torn-writes": ("0", NUMBER, "leaves every Nth file half-written for a while"),
    "reload-on": ("", r"\w+\.\w+", "reloads the script, without OnDeInit, after it first calls this"),
    "copies": ("1", "1|2", "copies of FL on the port"),
    "writes": ("deferred", "deferred|immediate", "whether a write shows only in the next callback"),
    "dialog": ("none", "none|open|unforeseen|blocking", "edits fail, despite safeToEdit, or nothing runs"),
    "roll": ("reopens", "reopens|sticky|stuck", "reopening, only openEventEditor or nothing moves it"),
    "focus": ("works", "works|ignored", "whether setFocused acts on a visible window"),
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
