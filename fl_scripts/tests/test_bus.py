"""What the simulated MIDI port and the seeded chaos do to messages."""

from pathlib import Path

import pytest
from bench import Bench

from simulated_fl.bus import FOREIGN, Bus

PING, PONG = b"\xf0\x01\xf7", b"\xf0\x02\xf7"
RESPONDER = f"""
heard = []
def OnSysEx(event):
    heard.append(event.sysex)
    if event.sysex == {PING}:
        event.handled = True
        device.midiOutSysex({PONG})
        device.midiOutSysex({PONG})
def OnMidiMsg(event):
    heard.append("message")
    if event.status == 0xB0:
        with open("file", "wb") as file:
            file.write(b"data")
        open("file", "rb").close()
        ui.setHintMsg(str(event.data1 * 128 + event.data2))
        device.midiOutSysex({PONG})
"""


def exchange(fl: Bench, *messages: bytes) -> list[bytes]:
    received: list[bytes] = []
    bus = Bus([fl.fl])
    cable = bus.plug_in(received.append)
    for message in messages:
        bus.send(cable, message)
    bus.flush()
    return received


@pytest.mark.parametrize(
    ("switch", "heard", "received"),
    [
        ("bus=own", [PING], [PONG, PONG]),
        ("burst=1", [PING], [PONG]),
        ("sysex-out=dropped", [PING], []),
        ("output=unassigned", [PING], []),
        ("sysex-in=OnMidiMsg", ["message"], []),
        ("early-midi=1", [], []),
        ("bus=shared", [FOREIGN[0], PING, PONG, PONG], [PING, FOREIGN[0], PONG, PONG]),
    ],
)
def test_a_frame_and_its_answer(data: Path, switch: str, heard: list[object], received: list[bytes]) -> None:
    fl = Bench(data, switch, callbacks=RESPONDER)
    assert (exchange(fl, PING), fl("heard")) == (received, heard)


def test_a_long_frame_and_the_rest_of_a_burst_never_reach_fl(data: Path) -> None:
    fl = Bench(data, "burst=3", callbacks=RESPONDER)
    exchange(fl, b"\xf0" + bytes(998) + b"\xf7", *[PONG] * 5)
    assert fl("heard") == [PONG] * 2


def test_chaos_brings_every_fault_and_follows_its_seed(data: Path) -> None:
    def run(seed: int) -> tuple[list[int], dict[str, int]]:
        fl = Bench(data, f"chaos={seed}", "chaos-scale=10", callbacks=RESPONDER)
        exchange(fl, *(bytes([0xB0, *divmod(number, 128)]) for number in range(1000)))
        assert fl["errors"] == []
        return [int(edit["arguments"][0]) for edit in fl["journal"]], fl["counts"]

    landed, counts = run(1)
    assert (landed, counts) == run(1) != run(2)
    assert len([fault for fault in counts if fault.startswith("chaos_")]) == 8
    assert landed == sorted(set(landed))
    assert len(landed) == 1000 - counts["chaos_lost_in"] - counts["chaos_reload_before_edit"]
