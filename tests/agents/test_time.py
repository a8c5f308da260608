"""What unfolds in time: automation, progress, cancelling, events and subscriptions."""

import json
import queue
import subprocess

import anyio
import pytest

from studio import HUMROLL, Studio, wait_for

IDLE = {"playing": False, "recording": False, "loop_mode": "pattern"}
ENDLESS = {"track": 1, "points": [{"time_bars": 0, "value": 0.1}, {"time_bars": 900, "value": 1}]}
LONG_SONG = "song-bars=1000"


def is_idle(fl):
    return IDLE.items() <= fl.state()["transport"].items()


def start_endless_automation(fl, agent):
    fl.user(LONG_SONG)
    call = agent.start("automation_record_mixer_volume", ENDLESS)
    wait_for(lambda: fl.state()["automation"])
    return call


def test_points_land_on_their_beats_through_a_change_of_tempo():
    with Studio("tempo=240") as fl:
        agent = fl.agent()
        reports = []

        async def note(progress, _total, _message):
            reports.append(progress)

        points = [{"time_bars": 1 + bars, "value": bars / 2} for bars in (0, 0.5, 1, 2)]
        call = agent.start("automation_record_mixer_volume", {"track": 1, "points": points}, note)
        wait_for(lambda: fl.state()["automation"])
        assert agent("transport_set_tempo", bpm=80)["verified"]
        assert call.result().structured_content["verified"]

        # By the clock, the last point would come over a bar early. A busy computer only makes it late.
        late = [
            event["tick"] - 384 * point["time_bars"] for event, point in zip(fl.state()["automation"], points)
        ]
        assert len(late) == 4 and all(0 <= ticks < 192 for ticks in late), late
        assert len(reports) > 3 and reports == sorted(set(reports)) and is_idle(fl)


def test_a_cancel_disarms_also_through_a_relay():
    with Studio() as fl:
        owner = fl.agent()
        owner("fl_ping")
        for agent in (owner, fl.agent()):
            fl.user("load-project")
            start_endless_automation(fl, agent).cancel()
            wait_for(lambda: is_idle(fl))
            assert agent("transport_set_tempo", bpm=99)["verified"]


def test_a_stop_by_the_user_ends_the_recording_and_says_how_far_it_came():
    with Studio() as fl:
        call = start_endless_automation(fl, fl.agent())
        fl.user("stop")
        failure = call.result().structured_content
        assert (failure["code"], failure["recorded"], is_idle(fl)) == ("interrupted", 1, True)


@pytest.mark.parametrize("ending", ["close", "terminate", "kill"])
def test_a_server_that_ends_in_mid_recording_leaves_nothing_armed(ending):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "automation_record_mixer_volume", "arguments": ENDLESS}
    requests = [{"id": 1, "method": "initialize", "params": hello}, {"method": "notifications/initialized"}]
    requests.append({"id": 2, "method": "tools/call", "params": call})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
    with Studio(LONG_SONG) as fl, subprocess.Popen([HUMROLL, "mcp"], env=fl.environment, **pipes) as server:
        print(
            *(json.dumps({"jsonrpc": "2.0"} | each) for each in requests),
            sep="\n",
            file=server.stdin,
            flush=True,
        )
        wait_for(lambda: fl.state()["automation"])
        server.stdin.close() if ending == "close" else getattr(server, ending)()
        server.wait(60)
        if ending == "kill":
            assert "disarmed" in fl.agent()("fl_ping")["warnings"][0]
        assert not fl.state()["transport"]["recording"]


@pytest.mark.parametrize(("song_bars", "looped"), [(0, 1), (2, 2)])
def test_points_past_the_end_of_the_song_are_refused_before_anything_is_recorded(song_bars, looped):
    with Studio(f"song-bars={song_bars}", "tempo=400", "note=1:0:60:1500:24") as fl:
        agent = fl.agent()
        ramp = {"track": 1, "points": [{"time_bars": 0, "value": 0.25}, {"time_bars": 2, "value": 0.5}]}
        refusal = agent.refused("out_of_range", "automation_record_mixer_volume", **ramp)
        assert refusal["max"] == looped and "mode" in refusal["message"]
        assert fl.state()["journal"] == [] and "checkpoint" not in refusal

        # The pattern is four bars long.
        agent("transport_set_loop_mode", mode="song")
        assert agent("automation_record_mixer_volume", **ramp, mode="pattern")["verified"]
        state = fl.state()
        assert [(event["tick"] // 768, event["value"]) for event in state["automation"]] == [
            (0, 0.25),
            (1, 0.5),
        ]
        assert state["transport"]["loop_mode"] == "song"
        ramp["points"][1]["time_bars"] = 4
        assert (
            agent.refused("out_of_range", "automation_record_mixer_volume", **ramp, mode="pattern")["max"]
            == 4
        )


def test_a_count_in_does_not_swallow_the_first_point():
    with Studio("tempo=400") as fl:
        agent = fl.agent()
        agent("transport_toggle_countdown_before_recording")
        agent("automation_record_channel_volume", channel=0, points=[{"time_bars": 0, "value": 0.25}])
        assert [event["value"] for event in fl.state()["automation"]] == [0.25]


@pytest.mark.parametrize("profile", ["2024", "2026", "21"])
def test_events_are_polled_whether_or_not_fl_tells_the_script(profile):
    with Studio(profile=profile) as fl:
        agent = fl.agent()
        cursor = agent("fl_events")["cursor"]
        assert agent("fl_events", since=cursor)["events"] == []
        for action, kind, data in [
            ("fader=3:0.5", "refresh", {}),
            ("begin-load", "projectLoad", {"status": 0}),
            ("finish-load", "projectLoad", {"status": 100}),
            ("play", "transport.tick", {"is_playing": True}),
        ]:
            cursor = agent("fl_events", since=cursor)["cursor"]
            fl.user(action)
            news = agent("fl_events", since=cursor, wait_sec=30)
            assert any(
                each["event"] == kind and data.items() <= each["data"].items() for each in news["events"]
            ), news


@pytest.mark.filterwarnings("ignore:resources/")
@pytest.mark.parametrize("connect", [Studio.agent, Studio.agent_over_http])
def test_a_subscriber_hears_of_its_own_resources(connect):
    updates = queue.SimpleQueue()

    async def hear(message):
        if getattr(message, "method", None) == "notifications/resources/updated":
            updates.put(str(message.params.uri))

    with Studio() as fl:
        agent = connect(fl, mode="legacy", message_handler=hear)
        for uri in ("fl://mixer", "fl://transport"):
            agent.portal.call(agent.client.subscribe_resource, uri)
        fl.user("fader=3:0.5")
        assert updates.get(timeout=60) == "fl://mixer"
        agent.portal.call(agent.client.unsubscribe_resource, "fl://mixer")
        fl.user("load-project")
        assert updates.get(timeout=60) == "fl://transport"


@pytest.mark.parametrize("connect", [Studio.agent, Studio.agent_over_http])
def test_a_listener_of_the_newer_protocol_hears_too(connect):
    async def listen(fl, client):
        with anyio.fail_after(60):
            async with client.listen(resource_subscriptions=["fl://transport"]) as updates:
                await anext(updates)
                fl.user("play")
                return (await anext(updates)).uri

    with Studio() as fl:
        assert fl.portal.call(listen, fl, connect(fl).client) == "fl://transport"
