"""Finding and loading effects, and setting parameters in a plugin's own units."""

import shutil

import pytest

from studio import Studio, wait_for

LIMITER, EQ, COMPRESSOR, REVERB = (
    {"index": track, "slot": slot, "location": "mixer"} for track, slot in ((0, 9), (1, 0), (5, 0), (5, 2))
)
SYNTH = {"index": 4}


@pytest.fixture(scope="module")
def running():
    with Studio("parameter-lag=50") as fl:
        agent = fl.agent()
        agent.tools()
        yield fl, agent


@pytest.fixture
def fresh(running):
    for action in ("load-project", "text-lag=0", "ignore="):
        running[0].user(action)
    return running


def positions_tried(fl, since):
    writes = [edit for edit in fl.state()["journal"][since:] if edit["function"] == "plugins.setParamValue"]
    return [write["arguments"][0] for write in writes]


@pytest.mark.parametrize("transport", ["stop", "play"])
@pytest.mark.parametrize(
    ("plugin", "param", "target", "shown"),
    [
        (EQ, 1, "2.5 kHz", "2.50kHz"),
        (COMPRESSOR, 0, "-42 dB", "-42.0 dB"),
        (COMPRESSOR, 1, "4:1", "4.0:1"),
        (COMPRESSOR, 4, "1200ms", "1.20 s"),
        (LIMITER, 0, "-inf dB", "-INF dB"),
        (REVERB, 0, "25", "25Hz"),
        (REVERB, 0, "off", "Off"),
        (SYNTH, 4, "triangle", "Triangle"),
    ],
)
def test_a_knob_is_turned_until_the_plugin_shows_the_target(fresh, transport, plugin, param, target, shown):
    fl, agent = fresh
    fl.user(transport)
    result = agent("plugin_set_param_value", **plugin, param=param, target=target)
    assert (result["verified"], result["after"], result["value_string"]) == (True, shown, shown)


def test_a_text_that_lags_is_waited_for(fresh):
    fl, agent = fresh
    fl.user("text-lag=250")
    before = fl.project()
    result = agent("plugin_set_param_value", **EQ, param=0, target="-4.5 dB")
    assert (result["verified"], result["value"]) == (True, 0.375)
    assert agent("checkpoint_restore", checkpoint=result["checkpoint"])["verified"] and fl.project() == before


def test_while_fl_plays_a_gain_goes_nowhere_near_its_top(fresh):
    fl, agent = fresh
    since = len(fl.user("play")["journal"])
    result = agent("plugin_set_param_value", **LIMITER, param=0, target="2 dB")
    assert result["verified"] and result["range"] is None and max(positions_tried(fl, since)) < 0.6
    for word in ("Off", "loud"):
        agent.attempt("plugin_set_param_value", **REVERB, param=0, target=word)
    assert max(positions_tried(fl, since)) < 0.6


@pytest.mark.parametrize(("transport", "ends"), [("stop", ["20Hz", "20.00kHz"]), ("play", None)])
def test_a_target_beyond_the_range_is_clamped_and_not_verified(fresh, transport, ends):
    fl, agent = fresh
    fl.user(transport)
    result = agent("plugin_set_param_value", **EQ, param=1, target="30 kHz")
    assert (result["verified"], result["clamped"], result["after"], result["range"]) == (
        False,
        True,
        "20.00kHz",
        ends,
    )


@pytest.mark.parametrize(
    ("plugin", "param", "target", "moves"),
    [
        (EQ, 1, "-6 dB", False),
        (COMPRESSOR, 3, "2", False),
        (REVERB, 2, "30 ms", False),
        (EQ, 1, " ", False),
        (EQ, 1, "bright", True),
        (SYNTH, 4, "3", True),
    ],
)
def test_a_target_that_the_plugin_never_shows_leaves_the_knob_as_it_was(fresh, plugin, param, target, moves):
    fl, agent = fresh
    before, since = fl.project(), len(fl.state()["journal"])
    assert agent.refused("bad_arguments", "plugin_set_param_value", **plugin, param=param, target=target)
    assert fl.project() == before and bool(positions_tried(fl, since)) is moves


def test_a_knob_that_takes_no_write_is_an_error_and_a_cancel_puts_one_back(fresh):
    fl, agent = fresh
    before = fl.project()
    fl.user("ignore=plugins.setParamValue")
    agent.refused("not_applied", "plugin_set_param_value", **EQ, param=1, target="100 Hz")
    fl.user("ignore=")
    since = len(fl.user("text-lag=300")["journal"])
    call = agent.start("plugin_set_param_value", EQ | {"param": 1, "target": "100 Hz"})
    wait_for(lambda: positions_tried(fl, since))
    call.cancel()
    wait_for(lambda: fl.project() == before)


def test_a_loaded_effect_can_be_set_up_and_a_restore_switches_it_off_and_names_it(fresh):
    fl, agent = fresh
    loaded = agent("mixer_load_effect", track=3, plugin="reverb")
    assert (loaded["slot"], loaded["before"], loaded["after"]) == (0, [], ["Fruity Reeverb 2"])
    assert agent("plugin_set_param_value", index=3, slot=0, location="mixer", param=4, target="25%")[
        "verified"
    ]
    restored = agent("checkpoint_restore", checkpoint=loaded["checkpoint"])
    assert not restored["verified"] and "Fruity Reeverb 2" in restored["not_restored"][0]
    assert fl.state()["mixer"][3]["slots"][0] == {"plugin": "Fruity Reeverb 2", "active": False, "mix": 1}


def test_a_preset_is_loaded_from_anywhere_until_the_track_is_full(fresh):
    fl, agent = fresh
    preset = fl.folder / "Jürgen's chorus.FST"
    preset.touch()
    slots = [agent("mixer_load_effect", track=5, plugin=str(preset))["slot"] for _ in range(8)]
    assert slots == [1, *range(3, 10)]
    assert "checkpoint" not in agent.refused("out_of_range", "mixer_load_effect", track=5, plugin=str(preset))


@pytest.mark.parametrize(
    ("plugin", "code", "remedy"),
    [
        ("fruity", "bad_arguments", "Fruity Limiter"),
        ("Sytrus", "unsupported", "Add menu"),
        ("Valhalla", "not_found", "plugin_search"),
        ("missing.fst", "file_not_found", "absolute"),
        ("", "bad_arguments", "plugin_search"),
    ],
)
def test_an_effect_that_is_not_one_installed_effect_is_refused(fresh, plugin, code, remedy):
    fl, agent = fresh
    before = fl.project()
    assert remedy in agent.refused(code, "mixer_load_effect", track=3, plugin=plugin)["message"]
    assert fl.project() == before


def test_an_empty_slot_or_one_that_takes_no_write_is_an_error(fresh):
    fl, agent = fresh
    agent.refused("no_plugin", "mixer_set_slot", track=3, slot=0, enabled=False)
    agent.refused("bad_arguments", "mixer_set_slot", track=5, slot=0)
    fl.user("ignore=general.processRECEvent")
    agent.refused("not_applied", "mixer_set_slot", track=5, slot=0, mix=0.5)


def test_plugins_are_found_without_fl():
    with Studio("port=none") as fl:
        agent = fl.agent()

        def names(**arguments):
            return [plugin["name"] for plugin in agent("plugin_search", **arguments)["plugins"]]

        assert names(query="REVERB") == ["Fruity Reeverb 2", "Fruity Delay 3"]
        assert names(query="vst3", kind="any") == ["Example Saturator", "Example VST"]
        assert names(kind="generator", limit=2) == ["3x Osc", "Example VST"]
        assert agent("plugin_search", limit=1)["total"] == 6
        shutil.rmtree(fl.data / "FL Studio/Presets")
        assert "Manage plugins" in agent.refused("not_found", "plugin_search")["message"]
