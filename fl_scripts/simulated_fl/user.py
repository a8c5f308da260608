"""The person who sits at FL."""

from __future__ import annotations

from collections.abc import Callable

from . import note_edits
from .studio import Studio

REACTION_SECONDS = 0.3
REFRESH_LEDS = 0x100
REFRESH_NOTES = 0x400

# Each takes PATTERN CHANNEL INDEX, and `move` also SEMITONES TICKS.
NOTE_EDITS: dict[str, Callable[..., None]] = {
    "delete": note_edits.delete,
    "move": note_edits.move,
    "select": note_edits.select,
}


class User:
    def __init__(self, fl: Studio) -> None:
        self._fl = fl
        self._first_script = self._seen_script = self._roll_script_text()
        self._acts_at: float | None = None

    def act(self, line: str) -> None:
        """Takes an action or a switch. A ValueError says what would be valid."""
        fl = self._fl
        actions: dict[str, Callable[[], object]] = {
            "look": fl.catch_up,
            "menu": fl.run_from_menu,
            "hotkey": fl.press_hotkey,
            "reload": fl.load_controller,
            "restart": fl.restart,
            "deselect": lambda: note_edits.deselect(fl.project),
            "load-project": fl.load_project,
            "begin-load": fl.begin_load,
            "finish-load": fl.finish_load,
            "play": self._play,
            "stop": fl.project.playhead.stop,
            "record": self._arm,
            "undo": lambda: fl.project.history.move(-1),
            "yes": lambda: fl.answer(True),
            "no": lambda: fl.answer(False),
        }
        verb, _, numbers = line.partition(" ")
        if "=" in line:
            ppq = fl.project.ppq
            fl.set(line)
            note_edits.rescale(fl.project, ppq)
        elif verb in NOTE_EDITS:
            self._edit_note(verb, [int(number) for number in numbers.split()])
        elif line not in actions:
            raise ValueError(f"there is no action {line!r}; use SWITCH=VALUE or one of {', '.join(actions)}")
        else:
            fl.catch_up()
            actions[line]()
            if line != "look":
                fl.touch(REFRESH_LEDS if line in ("play", "stop", "record") else 0)

    def watch_script(self) -> None:
        """An attentive user runs the piano-roll script from the menu soon after it changes."""
        if self._fl.switches["user"] != "attentive":
            return
        script, now = self._roll_script_text(), self._fl.clock()
        if script != self._seen_script:
            self._seen_script = script
            self._acts_at = None if script == self._first_script else now + REACTION_SECONDS
        elif self._acts_at is not None and now >= self._acts_at:
            self._acts_at = None
            self._fl.run_from_menu()

    def _edit_note(self, verb: str, numbers: list[int]) -> None:
        try:
            NOTE_EDITS[verb](self._fl.project, *numbers)
        except TypeError:
            raise ValueError(f"{verb} takes PATTERN CHANNEL INDEX, and move also SEMITONES TICKS") from None
        self._fl.touch(REFRESH_NOTES)

    def _play(self) -> None:
        project = self._fl.project
        if not project.playhead.playing:
            project.playhead.play_or_pause(project.bar_ticks)

    def _arm(self) -> None:
        self._fl.project.playhead.recording = not self._fl.project.playhead.recording

    def _roll_script_text(self) -> bytes:
        script = self._fl.roll_script()
        return script.read_bytes() if script else b""
