"""One running copy of FL: its project, its scripts and its callbacks."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .controller_api import MODULES, Crash
from .piano_roll_api import Note, Score
from .project import PIANO_ROLL, Project
from .sandbox import Disk, Sandbox
from .switches import SWITCHES, Profile, parse


class Reload(BaseException):
    """Cuts a callback short, as reloading the script does."""


@dataclass
class MidiEvent:
    """The fields of FL's event that a script reads and sets."""

    status: int
    data1: int = 0
    data2: int = 0
    sysex: bytes | None = None
    handled: bool = False


class Studio:
    """Like FL's UI thread, it does one thing at a time; its owner must see to that."""

    def __init__(self, data_folder: Path, profile: Profile, switches: Iterable[str] = ()) -> None:
        self.profile = profile
        self.project = Project()
        self.switches = {name: default for name, (default, _, _) in SWITCHES.items()}
        self.disk = Disk(self.switches)
        self.midi_out: list[bytes] = []
        self.counts: Counter[str] = Counter()
        self.errors: list[str] = []
        self.crashed = False
        self._settings = data_folder / "FL Studio" / "Settings"
        self._controller: dict[str, Any] = {}
        self._deferred: dict[str, object] = {}
        for switch in (*profile.defaults.split(), *switches):
            self.set(switch)

    def start(self) -> None:
        self.load_controller()
        # The hotkey reruns the last script, so it can only be bound if the user has run one.
        hotkey = self.switches["hotkey"]
        if hotkey != "unarmed":
            self.run_roll_script()

    def set(self, switch: str) -> None:
        name, value = parse(switch)
        self.switches[name] = value
        index, _, text = value.partition(":")
        if name == "note":
            self.project.draw(value)
        elif name == "channel-name":
            self.project.channel_names[int(index)] = text
        elif name == "pattern-name":
            self.project.pattern_names[int(index)] = text
        elif name == "pattern":
            self.project.pattern = int(value)
        elif name == "channel" and value == "none":
            self.project.selected_channel = None
        elif name == "channel":
            self.project.selected_channel = self.project.roll_channel = int(value)

    @property
    def tempo(self) -> float:
        return float(self.switches["tempo"])

    @property
    def ppq(self) -> int:
        return int(self.switches["ppq"])

    @property
    def meter(self) -> tuple[int, int]:
        numerator, denominator = self.switches["meter"].split("/")
        return int(numerator), int(denominator)

    def dump(self) -> dict[str, object]:
        return {
            "tempo": self.tempo,
            "ppq": self.ppq,
            "meter": self.meter,
            "channels": self.project.channel_names,
            "selected_channel": self.project.selected_channel,
            "current_pattern": self.project.pattern,
            "notes": self.project.listing(),
            "counts": self.counts,
            "errors": self.errors,
            "crashed": self.crashed,
        }

    def edit(self, **changes: object) -> None:
        """Changes the project for the controller script."""
        if self.switches["dialog"] != "none":
            raise self.profile.unsafe_error("Operation unsafe at current time")
        self.counts["edits"] += 1
        self._deferred |= changes
        if self.switches["writes"] == "immediate":
            self._apply_deferred()

    def load_controller(self) -> None:
        """Loads or reloads the script. A reload does not call OnDeInit."""
        self._controller = {}
        script = next(self._settings.glob("Hardware/*/device_*.py"), None)
        if script is None or not script.read_bytes().startswith(b"# name="):
            return
        if self.switches["controller"] == "assigned" and self.switches["port"] == "present":
            modules = {name: self._module(name, kind(self)) for name, kind in MODULES.items()}
            try:
                self._controller = Sandbox(script, modules, self.profile, self.switches, self.disk).run()
            except Exception as error:
                self.errors.append(repr(error))
            self.callback("OnInit")
            self.callback("OnInit")  # FL may repeat it.

    def load_project(self) -> None:
        self.callback("OnProjectLoad", 0)
        self.project = Project()
        self.callback("OnProjectLoad", 100)

    def receive_midi(self, message: bytes) -> None:
        if message[0] == 0xF0:
            event = MidiEvent(0xF0, sysex=message)
            self.callback("OnSysEx", event)
        else:
            event = MidiEvent(message[0], message[1], message[2])
            self.callback("OnMidiMsg", event)
        if self._controller and not event.handled:
            self.counts["midi_let_through"] += 1

    def callback(self, name: str, *arguments: object) -> None:
        if self.crashed or self.switches["dialog"] == "blocking" or name not in self._controller:
            return
        try:
            self._controller[name](*arguments)
        except Reload:
            self.load_controller()
        except Crash as crash:
            self.errors.append(f"FL crashed on {crash}")
            self.crashed = True
        except Exception as error:
            self.errors.append(repr(error))
            self._controller = {}
        self._apply_deferred()

    def press_hotkey(self) -> None:
        """Run last script again."""
        self.counts["key_presses"] += 1
        if self.project.focused_window != PIANO_ROLL or self.switches["dialog"] != "none":
            return
        if self.switches["hotkey"] == "armed":
            self.run_roll_script()
        elif self.switches["hotkey"] == "foreign":
            self.counts["foreign_runs"] += 1

    def run_from_menu(self) -> None:
        self.counts["menu_runs"] += 1
        self.project.visible_windows.add(PIANO_ROLL)
        self.project.focused_window = PIANO_ROLL
        if self.switches["hotkey"] != "denied":
            self.switches["hotkey"] = "armed"
        self.run_roll_script()

    def roll_script(self) -> Path | None:
        scripts = self._settings.glob("Piano roll scripts/*.pyscript")
        return next(scripts, None) if self.profile.has_roll_scripts else None

    def run_roll_script(self) -> None:
        script, project = self.roll_script(), self.project
        if script is None or self.crashed:
            return
        roll = project.notes(project.pattern, project.roll_channel)
        selection = project.has_selection()
        visible = [note.clone() for note in roll if note.selected or not selection]
        hidden = [note for note in roll if selection and not note.selected]
        score = Score(self.ppq, *self.meter, self.switches["clear-all"] == "all", visible, hidden)
        modules = {"flpianoroll": SimpleNamespace(score=score, Note=Note)}
        try:
            namespace = Sandbox(script, modules, self.profile, self.switches, self.disk).run()
            if self.switches["apply"] == "called" and "apply" in namespace:
                namespace["apply"]()
        except Exception as error:
            self.errors.append(repr(error))
            self.switches["dialog"] = "open"
        if self.switches["write-back"] == "works":
            roll[:] = hidden + visible

    def _apply_deferred(self) -> None:
        vars(self.project).update(self._deferred)
        self._deferred.clear()

    def _module(self, module: str, implementation: object) -> SimpleNamespace:
        functions = {
            name: self._function(f"{module}.{name}", method)
            for name, method in inspect.getmembers(implementation, inspect.ismethod)
            if not name.startswith("_") and getattr(method, "since", 1) <= self.profile.api
        }
        return SimpleNamespace(**functions)

    def _function(self, name: str, method: Callable[..., object]) -> Callable[..., object]:
        def positional_only(*arguments: object) -> object:
            result = method(*arguments)
            if self.switches["reload-on"] == name:
                self.switches["reload-on"] = ""
                raise Reload
            return result

        return positional_only
