"""The controller script's own guards, against requests that humroll itself would not make."""

import json
import time
import zlib
from pathlib import Path
from typing import Any

import pytest

from simulated_fl.studio import Studio
from simulated_fl.switches import PROFILES

DOORBELL = bytes([0xBF, 119, 1])


def call(function: str, *arguments: object) -> dict[str, object]:
    return {"call": function, "args": arguments}


def jump(pattern: object) -> dict[str, object]:
    return call("patterns.jumpToPattern", pattern)


class App:
    """Speaks the protocol with the standard library's JSON and CRC, not the script's own."""

    def __init__(self, data: Path, *switches: str) -> None:
        self.folder = data / "FL Studio/Settings/Hardware/humroll"
        self.fl = Studio(data, PROFILES["2026"], switches)
        self.fl.start()
        self.epoch = self.exchange({"hello": "1"})["epoch"]

    def post(self, request: dict[str, object]) -> None:
        body = json.dumps(request, separators=(",", ":")).encode()
        (self.folder / "request").write_bytes(b"%d %08x\n" % (len(body), zlib.crc32(body)) + body)
        for reply in self.folder.glob("reply.*"):
            reply.unlink()

    def exchange(self, request: dict[str, object]) -> Any:
        self.post(request)
        for _ in range(100):
            self.fl.receive_midi(DOORBELL)
            for reply in self.folder.glob("reply.*"):
                if body := reply.read_bytes().partition(b"\n")[2]:
                    return json.loads(body)
        return None

    def batch(self, sequence: int, *steps: object, **changes: object) -> dict[str, object]:
        header = {"epoch": self.epoch, "sequence": sequence, "project": 0, "deadline": time.time() + 600}
        return header | {"steps": steps} | changes

    def run(self, sequence: int, *steps: object, **changes: object) -> Any:
        return self.exchange(self.batch(sequence, *steps, **changes))


@pytest.fixture
def app(data: Path) -> App:
    return App(data)


def test_a_repeat_is_answered_from_memory_and_an_older_request_is_ignored(app: App) -> None:
    assert app.run(5, jump(2)) == app.run(5, jump(3))
    assert app.run(4, jump(4)) is None
    assert (app.fl.project.pattern, app.fl.counts["edits"]) == (2, 1)
    assert app.exchange({"hello": "2"})["sequence"] == 5


def test_a_batch_never_starts_in_the_callback_that_ended_the_one_before(app: App) -> None:
    app.run(1, call("ui.hideWindow", 3))
    app.fl._controller["SLICE_SECONDS"] = 0
    app.post(app.batch(2, call("channels.selectOneChannel", 4)))
    app.fl.receive_midi(DOORBELL)
    assert app.fl.project.selected_channel != 4

    # A quick app reads the answer, and has posted its next request, before that callback looks for one.
    app.fl._controller["SLICE_SECONDS"] = 60
    app.post(app.batch(3, call("ui.showWindow", 3)))
    for _ in range(2):
        app.fl.receive_midi(DOORBELL)
    assert (app.fl.project.selected_channel, app.fl.project.roll_channel) == (4, 4)


def test_a_leftover_request_does_not_replay_after_a_reload(app: App) -> None:
    app.fl.load_controller()
    assert app.run(1, jump(2)) is None
    assert app.fl.counts["edits"] == 0


def test_a_late_request_or_one_for_another_project_is_refused(app: App) -> None:
    assert app.run(1, jump(2), deadline=time.time() - 1)["failure"][0] == "late"
    app.fl.callback("OnProjectLoad", 0)
    assert app.run(2, jump(2), project=1)["failure"][0] == "busy"
    app.fl.callback("OnProjectLoad", 100)
    assert app.run(3, jump(2))["failure"][0] == "project_changed"
    assert app.fl.counts["edits"] == 0


def test_half_a_request_means_not_yet(app: App) -> None:
    app.post(app.batch(1, jump(2)))
    request = app.folder / "request"
    whole = request.read_bytes()
    for content, pattern in ((whole[:-1], 1), (whole.replace(b"[2]", b"[3]"), 1), (whole, 2)):
        request.write_bytes(content)
        app.fl.receive_midi(DOORBELL)
        assert app.fl.project.pattern == pattern


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (jump(-1), "out_of_range"),
        (jump(1000), "out_of_range"),
        (jump(2.0), "out_of_range"),
        (jump("2"), "out_of_range"),
        (jump(None) | {"each": [-1, 2]}, "out_of_range"),
        (call("channels.selectOneChannel", 8), "out_of_range"),
        (call("channels.selectOneChannel", 0, False), "not_allowed"),
        (call("channels.setChannelVolume", 0, 1.5), "out_of_range"),
        (call("channels.setChannelName", 0, 5), "not_allowed"),
        (call("mixer.setTrackVolume", 17, 0.5), "out_of_range"),
        (call("humroll.open_roll", 8), "out_of_range"),
        (call("humroll.set_step", 1, 0, 0, 60, 100, -1), "out_of_range"),
        (call("humroll.set_step", 2, 0, 0, 60, 100, 0), "pattern_changed"),
        (call("humroll.record_parameter", 0.5, 5, 4, -1), "out_of_range"),
        (call("humroll.record_parameter", 0.5, 0, 0, -1), "no_plugin"),
        (call("humroll.set_slot_switch", 4, -1, 0), "out_of_range"),
        (call("humroll.set_slot_mix", 2, 0, 0.5), "no_plugin"),
        (call("humroll.load_effect", 1, "song.flp"), "not_allowed"),
        (call("humroll.list_functions", "sys"), "not_allowed"),
        (call("ui.showPicker", 2), "out_of_range"),
        (call("general.processRECEvent", 600_000, 17), "out_of_range"),
        (call("general.saveUndo", "reset", 65536), "out_of_range"),
        (call("transport.globalTransport", 80), "not_allowed"),
        (call("ui.openEventEditor", 0x4000, 1, 1), "not_allowed"),
        (call("device.midiOutSysex"), "not_allowed"),
        ({"args": []}, "fl_error"),
    ],
)
def test_a_dangerous_call_never_reaches_fl(app: App, step: object, code: str) -> None:
    assert app.run(1, step)["failure"][0] == code
    assert (app.fl.counts["edits"], app.fl.errors) == (0, [])


def test_a_failure_ends_the_batch_and_names_the_range(app: App) -> None:
    reply = app.run(1, jump(2), jump(0), jump(3))
    assert (reply["failure"], reply["results"]) == (["out_of_range", "pattern", 0, 1, 999], [None])
    assert (app.fl.project.pattern, app.fl.counts["edits"]) == (2, 1)


def test_a_long_batch_is_spread_over_callbacks(app: App, monkeypatch: pytest.MonkeyPatch) -> None:
    # Each look at this clock costs a millisecond.
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 1000)
    app.fl.load_controller()
    app.epoch = app.exchange({"hello": "2"})["epoch"]
    app.post(app.batch(1, jump(None) | {"each": [1, 41]}))
    app.fl.receive_midi(DOORBELL)
    assert 1 <= app.fl.counts["edits"] <= 5
    for _ in range(40):
        app.fl.callback("OnIdle")
    assert app.fl.counts["edits"] == 40


def test_any_text_survives_the_scripts_own_json(app: App) -> None:
    text = 'a "b" \\ / \b\f\n\r\t\x00\x7f \u00e9 \u97f3 \U0001f3b9 ],:}'
    assert app.exchange({"hello": text})["hello"] == text


def test_other_programs_midi_is_left_alone(app: App) -> None:
    for message in (bytes([0x90, 60, 100]), b"\xf0\x7e\x7f\x06\x01\xf7", b"\xf0\x7dhrol\x01\xf7"):
        app.fl.receive_midi(message)
    assert (app.fl.counts["midi_let_through"], app.fl.errors) == (2, [])


@pytest.mark.parametrize("fields", ["raise", "lenient"])
def test_the_doorbell_and_sysex_are_heard_whatever_the_other_kinds_fields_do(data: Path, fields: str) -> None:
    app = App(data, f"event-fields={fields}", "sysex-in=OnMidiMsg")
    assert app.run(1, jump(2))["failure"] is None
    app.fl.receive_midi(b"\xf0\x7dhrol\x00name 0 2 0 part\xf7")
    assert len(app.fl.midi_out) == 1


@pytest.mark.parametrize("system", ["windows", "macos"])
def test_where_fl_idles_an_edit_waits_for_that_and_a_read_does_not(data: Path, system: str) -> None:
    app = App(data, f"system={system}", "idle=20")
    if system == "windows":  # On macOS, the script expects idle calls before the first has come.
        app.fl.callback("OnIdle")
    assert app.run(1, call("patterns.patternNumber"))["results"] == [1]
    assert app.run(2, jump(2)) is None
    app.fl.callback("OnIdle")
    assert app.run(2, jump(2))["failure"] is None
    assert (app.fl.project.pattern, app.fl.counts["edits_outside_idle"], app.fl.errors) == (2, 0, [])


@pytest.mark.parametrize("next_callback", ["OnIdle", "OnMidiMsg"])
def test_an_edit_that_has_waited_past_its_deadline_is_never_made(data: Path, next_callback: str) -> None:
    app = App(data, "system=macos", "idle=20")
    assert app.run(1, jump(2)) is None
    app.fl.set("clock-ahead=601")
    if next_callback == "OnIdle":
        app.fl.callback("OnIdle")
    assert app.run(1, jump(2))["failure"] == ["no_idle"]
    app.fl.callback("OnIdle")
    assert app.fl.counts["edits"] == 0


def test_an_fl_that_has_stopped_idling_is_edited_without(app: App) -> None:
    app.fl.callback("OnIdle")
    assert app.run(1, jump(2)) is None
    app.fl.set("clock-ahead=601")
    assert app.run(1, jump(2))["failure"] == ["no_idle"]
    assert app.run(2, jump(2), deadline=time.time() + 1200)["failure"] is None


def test_on_macos_without_an_output_no_idle_call_is_waited_for(data: Path) -> None:
    assert App(data, "system=macos", "output=unassigned").run(1, jump(2))["failure"] is None


def test_an_edit_that_waits_is_withdrawn_by_a_repeat_and_keeps_no_greeting_waiting(app: App) -> None:
    app.fl.callback("OnIdle")
    assert app.run(1, jump(2)) is None
    assert app.exchange({"hello": "2"})["sequence"] == 1
    assert app.run(1, jump(2), deadline=0)["failure"] == ["late"]
    app.fl.callback("OnIdle")
    assert app.fl.counts["edits"] == 0
