"""One running copy of FL: its project, its scripts and its callbacks."""

from __future__ import annotations

import gc
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from . import dump, installation, settings
from .api import MODULES
from .api.binding import bind
from .api.device import LONGEST_SYSEX
from .edits import Change, Edits
from .faults import Chaos, Crash, Reload
from .history import History
from .instruments import Plugin
from .meters import Meters
from .midi_event import NOTE_OFF, NOTE_ON, SYSEX, MidiEvent
from .piano_roll_api import Note, Score
from .project import PIANO_ROLL, Project
from .sandbox import Disk, Sandbox
from .switches import SWITCHES, Profile, parse

LOAD_STARTED, LOAD_DONE = 0, 100
BEAT_OFF, BEAT_OF_BAR, BEAT = range(3)
REFRESH_EVERYTHING = 0x1FFF7


@dataclass
class Prompt:
    question: str
    yes: Change | None
    no: Change | None


class Studio:
    """Like FL's UI thread, it does one thing at a time; its owner must see to that."""

    def __init__(
        self,
        data_folder: Path,
        profile: Profile,
        switches: Iterable[str] = (),
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.profile = profile
        self.clock = clock
        self.started = time.time()
        self.project = Project()
        self.switches = {name: default for name, (default, _, _) in SWITCHES.items()}
        self.counts: Counter[str] = Counter()
        self.chaos = Chaos(self.switches, self.counts)
        self.disk = Disk(self.switches, self.chaos)
        self.edits = Edits(self)
        self.meters = Meters(self)
        self.own_folder = installation.own_folder(data_folder)
        self.midi_out: list[bytes] = []
        self.errors: list[str] = []
        self.callback_seconds: list[float] = []
        self.timers: list[tuple[float, Change]] = []
        self.prompt: Prompt | None = None
        self.crashed = False
        self.loading = False
        self.revision = 0
        self.last_tap = -math.inf
        self.roll_takes_keys_at = -math.inf
        self.frames_in_this_callback = 0
        self.armed_in_this_callback = False
        self.reload_is_due = False
        self.running_callback = ""
        self._settings = data_folder / "FL Studio" / "Settings"
        self._controller: dict[str, Any] = {}
        self._caught_up = clock()
        self._next_idle = -math.inf
        self._half_beat: int | None = None
        self._refresh_flags = 0
        self._new_project()
        for switch in (*profile.defaults.split(), *switches):
            self.set(switch)
        self._refresh_flags = 0

    def start(self) -> None:
        self.load_controller()
        # The hotkey reruns the last script, so it can only be bound if the user has run one.
        if self.switches["hotkey"] != "unarmed":
            self.run_roll_script()

    def restart(self) -> None:
        """Quits FL, and starts it again with the project as it was saved on quitting."""
        self.catch_up()
        self.callback("OnDeInit")
        self.started = time.time()
        self.crashed = self.loading = False
        self.prompt = None
        self.timers.clear()
        self.switches.update(dialog="none", popup="none")
        if self.switches["hotkey"] != "denied":
            self.switches["hotkey"] = "unarmed"
        project = self.project
        project.playhead.stop()
        project.playhead.recording = False
        project.voices.end_all(self.clock())
        project.history = History()
        project.changed = False
        self.load_controller()
        self.touch()

    def set(self, switch: str) -> None:
        name, value = parse(switch)
        self.catch_up()
        settings.apply(self.project, name, value)
        self.switches[name] = value
        if name == "dialog":
            self.prompt = None
        elif name == "idle-gap":
            self._next_idle = self.clock() + int(value) / 1000
        self.touch(settings.REFRESH_FLAGS.get(name, 0))

    def dump(self) -> dict[str, Any]:
        self.catch_up()
        return dump.describe(self)

    def touch(self, refresh_flags: int = 0) -> None:
        """Notes that something has changed."""
        self.revision += 1
        self._refresh_flags |= refresh_flags

    def ask(self, question: str, yes: Change | None = None, no: Change | None = None) -> None:
        """Opens a dialog that holds up every callback until it is answered."""
        self.prompt, self.switches["dialog"] = Prompt(question, yes, no), "blocking"

    def answer(self, agreed: bool) -> None:
        """Closes the picker or the menu, or else the dialog."""
        if self.project.picker:
            self.project.picker = None
            return
        if self.switches["popup"] == "open":
            self.switches["popup"] = "none"
            return
        prompt, self.prompt, self.switches["dialog"] = self.prompt, None, "none"
        if prompt and (consequence := prompt.yes if agreed else prompt.no):
            consequence()

    def after(self, seconds: float, change: Change) -> None:
        self.timers.append((self.clock() + seconds, change))

    def write_parameter(self, plugin: Plugin, parameter: int, value: float) -> None:
        number_lag, text_lag = (int(self.switches[name]) / 1000 for name in ("parameter-lag", "text-lag"))
        plugin.write(parameter, value, self.clock(), number_lag, text_lag)

    def catch_up(self) -> None:
        """Brings playback and slow changes up to the present."""
        now, project = self.clock(), self.project
        if project.playhead.playing and not self.crashed:
            project.playhead.advance((now - self._caught_up) * project.ticks_per_second, project.loop_ticks)
            self.touch()
        self.meters.follow()
        self._caught_up = now
        while self.timers and self.timers[0][0] <= now:
            self.timers.pop(0)[1]()
            self.touch()

    def pass_time(self) -> None:
        """Makes the callbacks that need no MIDI message."""
        self.catch_up()
        self.disk.finish_writes()
        now, idle = self.clock(), self.switches["idle"]
        if idle != "never" and now >= self._next_idle:
            self._next_idle = now + int(idle) / 1000
            self.callback("OnIdle")
        flags, self._refresh_flags = self._refresh_flags, 0
        if self.switches["refresh"] == "sent":
            if flags:
                self.callback("OnRefresh", flags)
            self._show_beat()

    def load_controller(self) -> None:
        """Loads or reloads the script. A reload does not call OnDeInit, unless a switch says so."""
        if self.switches["deinit"] == "called":
            self.callback("OnDeInit")
        self._controller = {}
        script = next(self._settings.glob("Hardware/*/device_*.py"), None)
        if script is None or not script.read_bytes().startswith(b"# name="):
            return
        if self.switches["controller"] == "assigned" and self.switches["port"] == "present":
            modules = {name: bind(self, name, kind) for name, kind in MODULES.items()}
            modules["midi"] = SimpleNamespace(__file__=str(self.own_folder / installation.MIDI_MODULE))
            try:
                self._controller = Sandbox(script, modules, self.profile, self.switches, self.disk).run()
            except Exception as error:
                self.errors.append(repr(error))
            self.callback("OnInit")
            self.callback("OnInit")  # FL may repeat it.

    def begin_load(self) -> None:
        self.loading = True
        self.project.playhead.stop()
        self._announce_load(LOAD_STARTED)

    def finish_load(self) -> None:
        self._new_project()
        self.loading = False
        self._announce_load(LOAD_DONE)
        self.touch(REFRESH_EVERYTHING)

    def load_project(self) -> None:
        self.begin_load()
        self.finish_load()

    def receive_midi(self, message: bytes, *, is_foreign: bool = False) -> None:
        if len(message) >= LONGEST_SYSEX:
            self.counts["dropped_frames"] += 1
            return
        if self.chaos.strikes("reload_between"):
            self.load_controller()
        self.reload_is_due = self.chaos.strikes("reload_within")
        if message[0] == SYSEX and self.loading:
            self.counts["sysex_during_load"] += 1
        event = MidiEvent(message, is_lenient=self.switches["event-fields"] == "lenient")
        receiver = self.switches["sysex-in"] if message[0] == SYSEX else "OnMidiMsg"
        is_heard = bool(self._controller) and self._is_responsive()
        is_whole = self.callback(receiver, event)
        if is_heard and is_whole and event.handled == is_foreign:
            self.counts["foreign_midi_swallowed" if is_foreign else "midi_let_through"] += 1
        if not event.handled and self._is_responsive():
            self._play_unhandled(message)

    def callback(self, name: str, *arguments: object) -> bool:
        """Runs one of the script's callbacks, if it can, and says whether no reload cut it short."""
        try:
            if self._is_responsive() and name in self._controller:
                self.catch_up()
                self.frames_in_this_callback, self.armed_in_this_callback = 0, False
                self.running_callback = name
                self._timed(self._controller[name], arguments)
        except Reload:
            self.reload_is_due = True
        except Crash as crash:
            self.errors.append(f"FL crashed on {crash}")
            self.crashed = True
        except Exception as error:
            self.errors.append(repr(error))
            self._controller = {}
        self.edits.land()
        reloads, self.reload_is_due = self.reload_is_due, False
        if reloads:
            self.load_controller()
        return not reloads

    def focus_roll(self) -> None:
        """As a script asks. The roll reads as focused before it takes keys."""
        if self.project.focused_window != PIANO_ROLL:
            self.roll_takes_keys_at = self.clock() + int(self.switches["focus-lag"]) / 1000
        self.project.show(PIANO_ROLL)

    def press_hotkey(self) -> None:
        """Run last script again."""
        self.counts["key_presses"] += 1
        if self.clock() < self.roll_takes_keys_at:
            self.counts["early_key_presses"] += 1
            return
        if self.project.focused_window != PIANO_ROLL or self.switches["dialog"] != "none":
            return
        if self.switches["hotkey"] == "armed":
            self.run_roll_script()
        elif self.switches["hotkey"] == "foreign":
            self.counts["foreign_runs"] += 1

    def run_from_menu(self) -> None:
        self.counts["menu_runs"] += 1
        self.project.show(PIANO_ROLL)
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
        clears_hidden = self.switches["clear-all"] == "all"
        root, _, outside = self.switches["snap"].partition(":")
        meter = project.numerator, project.denominator
        score = Score(project.ppq, *meter, int(root), outside, clears_hidden, visible, hidden)
        modules = {"flpianoroll": SimpleNamespace(score=score, Note=Note)}
        try:
            namespace = Sandbox(script, modules, self.profile, self.switches, self.disk).run()
            if self.switches["apply"] == "called" and "apply" in namespace:
                namespace["apply"]()
        except Exception as error:
            self.errors.append(repr(error))
            self.switches["dialog"] = "open"
        notes = hidden + visible
        if self.switches["write-back"] == "works" and list(map(vars, notes)) != list(map(vars, roll)):
            self._write_back(notes)

    def _play_unhandled(self, message: bytes) -> None:
        """A note that no script has taken goes to the selected channel."""
        kind, channel = message[0] & 0xF0, self.project.selected_channel
        if kind in (NOTE_OFF, NOTE_ON) and len(message) == 3 and channel is not None:
            self.catch_up()
            self.project.play(channel, message[1], message[2] if kind == NOTE_ON else 0, self.clock())
            self.touch()

    def _write_back(self, notes: list[Note]) -> None:
        project = self.project
        roll = project.pattern, project.roll_channel
        if self.switches["roll-undo"] == "works":
            project.history.record("piano-roll script", lambda: project.set_notes(*roll, notes))
        else:
            project.set_notes(*roll, notes)
        project.changed = True
        self.edits.journal.append({"function": "flpianoroll.score", "arguments": [*roll, len(notes)]})
        self.touch(settings.REFRESH_FLAGS["note"])

    def _new_project(self) -> None:
        self.project = Project()
        self.timers.clear()
        for name in settings.TEMPLATE:
            settings.apply(self.project, name, self.switches[name])

    def _announce_load(self, status: int) -> None:
        if self.switches["load-events"] == "sent":
            self.callback("OnProjectLoad", status)

    def _is_responsive(self) -> bool:
        return not self.crashed and self.switches["dialog"] != "blocking"

    def _timed(self, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        gc.disable()  # Collecting the simulator's own heap is no cost of the script.
        start = time.thread_time()
        try:
            function(*arguments)
        finally:
            self.callback_seconds.append(time.thread_time() - start)
            gc.enable()

    def _show_beat(self) -> None:
        project = self.project
        half_beat = 2 * project.playhead.tick // project.ppq if project.playhead.playing else None
        if half_beat == self._half_beat:
            return
        self._half_beat = half_beat
        if half_beat is None or half_beat % 2:
            self.callback("OnUpdateBeatIndicator", BEAT_OFF)
        else:
            starts_bar = half_beat // 2 * project.ppq % project.bar_ticks == 0
            self.callback("OnUpdateBeatIndicator", BEAT_OF_BAR if starts_bar else BEAT)
