"""The saved switches bind agents with no window open. ../agents_and_window.rs has those with one."""

import json
import subprocess

import pytest

from studio import HUMROLL, Studio, wait_for
from test_transports import Bridge

SWITCHED = [({"read_only": True}, "read_only"), ({"enabled": False}, "agents_off")]


def save(fl, switches):
    """Whole or not at all, as the window does."""
    fl.home.mkdir(exist_ok=True)
    (fl.home / "draft").write_text(json.dumps(switches))
    (fl.home / "draft").replace(fl.home / "agents.json")


def over_lines(fl, request):
    run = subprocess.run(
        [HUMROLL, "serve"],
        env=fl.environment,
        input=json.dumps(request),
        capture_output=True,
        text=True,
        timeout=120,
    )
    return json.loads(run.stdout)


def caller(fl, is_relayed):
    """An agent whose calls run in its own process, or in one with another home that owns the link."""
    if is_relayed:
        fl.environment["HUMROLL_HOME"] = str(fl.folder / "other")
        fl.agent()("fl_ping")
        fl.environment["HUMROLL_HOME"] = str(fl.home)
    return fl.agent()


@pytest.mark.parametrize(("switches", "code"), SWITCHED)
def test_every_transport_obeys_them_and_names_the_way_back(switches, code):
    with Studio() as fl:
        agents = [fl.agent(), fl.agent_over_http(), fl.agent("--sketch", "own")]
        bridge = Bridge(fl.server("serve", "--flmcp-port", "0")[1])
        save(fl, switches)
        for agent in agents:
            message = agent.refused(code, "transport_set_tempo", bpm=99)["message"]
            assert "open humroll's window" in message and str(fl.home / "agents.json") in message
            agent.refused(code, "pause")
            assert agent.attempt("fl_ping")["ok"] is (code == "read_only")
        assert bridge.ask("transport.setTempo", bpm=99)["error"].startswith(code)
        assert over_lines(fl, {"op": "pause"})["error"]["code"] == code
        assert fl.state()["journal"] == []

        save(fl, {"enabled": True, "read_only": False})
        assert all(agent("transport_set_tempo", bpm=99)["verified"] for agent in agents)


def test_a_producer_who_never_touched_them_has_agents_let_in_and_a_damaged_file_keeps_them_out():
    with Studio() as fl:
        agent = fl.agent()
        assert agent("transport_set_tempo", bpm=98)["verified"]
        # As a window leaves it that has only served HTTP.
        save(fl, {"enabled": None, "read_only": False, "port": 7655})
        assert agent("transport_set_tempo", bpm=99)["verified"]
        save(fl, {"read_only": "yes"})
        assert "agents.json" in agent.refused("agents_off", "transport_set_tempo", bpm=100)["message"]


@pytest.mark.parametrize("is_relayed", [False, True])
@pytest.mark.parametrize(("switches", "code"), SWITCHED)
def test_a_generator_that_waits_for_the_menu_is_withdrawn(switches, code, is_relayed):
    with Studio("hotkey=unarmed", "note=1:4:48:0:96") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        idle = script.read_text()
        call = caller(fl, is_relayed).start("gen_emit_bassline", {"channel": 4, "clear_first": True})
        wait_for(lambda: script.read_text() != idle)
        save(fl, switches)
        assert call.result().structured_content["code"] == code
        assert script.read_text() == idle
        fl.user("menu")
        assert fl.notes(1, 4) == [(48, 0, 96)]


@pytest.mark.parametrize("is_relayed", [False, True])
def test_a_batch_stops_and_is_rolled_back(is_relayed):
    # Each write waits for an idle call, so the whole batch would take over a minute.
    with Studio("idle=250") as fl:
        before = fl.project()
        calls = [{"tool": "transport_set_tempo", "arguments": {"bpm": 200 + each}} for each in range(256)]
        call = caller(fl, is_relayed).start("fl_batch", {"calls": calls})
        wait_for(lambda: fl.state()["journal"])
        save(fl, {"read_only": True})
        failure = call.result().structured_content
        assert (failure["code"], failure["rolled_back"], fl.project()) == ("read_only", True, before)


@pytest.mark.parametrize("profile", ["2026", "21"])
def test_a_write_that_waits_in_fl_for_an_idle_call_is_withdrawn(profile):
    with Studio("system=macos", "idle=20", profile=profile) as fl:
        agent = fl.agent()
        agent("transport_set_tempo", bpm=99)
        fl.user("idle-gap=600000")
        call = agent.start("transport_set_tempo", {"bpm": 100})
        # The old value is saved just before the write is handed over.
        wait_for(lambda: len(list(fl.home.glob("checkpoints/*.jsonl"))) == 2)
        save(fl, {"read_only": True})
        assert call.result().structured_content["code"] == "read_only"

        fl.user("idle-gap=0")
        save(fl, {})
        assert agent("transport_set_tempo", bpm=101)["before"] == 99
