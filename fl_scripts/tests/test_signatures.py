"""The simulator's API is Image-Line's, as published in fl-studio-api-stubs, apart from what was measured."""

import importlib
import inspect
import re
from collections.abc import Callable
from pathlib import Path

import flpianoroll
import midi
import pytest

from simulated_fl import piano_roll_api, project
from simulated_fl.api import MODULES, buttons, events, steps, ui
from simulated_fl.api.mixer import Mixer
from simulated_fl.studio import Studio
from simulated_fl.switches import PROFILES

# Newer than the stubs, or missing from them: the first API version with each.
UNPUBLISHED = {
    "channels.getSwing": 42,
    "channels.setSwing": 42,
    "general.getProjectTitle": 38,
    "general.setDenominator": 38,
    "general.setNumerator": 38,
    "mixer.getPluginMixLevel": 37,
    "mixer.getPluginMuteState": 40,
    "mixer.getTrackCount": 38,
    "mixer.setCurrentTempo": 38,
    "mixer.setPluginMixLevel": 37,
    "mixer.setPluginMuteState": 40,
    "patterns.clearPattern": 44,
    "patterns.setPatternLength": 39,
    "ui.showPicker": 41,
}
FUNCTIONS = [
    f"{module}.{name}" for module, kind in MODULES.items() for name in dir(kind) if name[0].islower()
]
OLDEST = PROFILES["20.9"].api


def parameters(function: Callable[..., object]) -> list[tuple[str, object]]:
    every = inspect.signature(function).parameters.values()
    return [(parameter.name, parameter.default) for parameter in every if parameter.name != "self"]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_controller_function_has_the_stubs_parameters_and_age(function: str) -> None:
    module, name = function.split(".")
    simulated = getattr(MODULES[module], name)
    stub = getattr(importlib.import_module(module), name, None)
    if function in UNPUBLISHED:
        assert (stub, simulated.since) == (None, UNPUBLISHED[function])
        return
    assert parameters(simulated) == parameters(stub)

    since = re.search(r"since API version (\d+)", stub.__doc__, re.IGNORECASE)
    assert max(getattr(simulated, "since", 1), OLDEST) == max(int(since[1]) if since else 1, OLDEST)

    ages = MODULES[module].LATER_PARAMETERS | getattr(simulated, "later_parameters", {})
    later = re.findall(r"v(\d+): add `?(\w+)", stub.__doc__, re.IGNORECASE)
    earlier = re.findall(r"`(\w+)` parameter \w+ in API \D+(\d+)", stub.__doc__)
    for parameter, age in earlier + [(parameter, age) for age, parameter in later]:
        assert max(ages.get(parameter, 1), OLDEST) == max(int(age), OLDEST), parameter


def test_the_score_is_the_stubs_score() -> None:
    stub = type(flpianoroll.score)
    simulated = piano_roll_api.Score(96, 4, 4, 0, "0,1,0,1,0,0,1,0,1,0,1,0", _clears_hidden=True)
    for name in (name for name in dir(simulated) if not name.startswith("_")):
        if callable(getattr(simulated, name)):
            assert parameters(getattr(simulated, name)) == parameters(getattr(stub, name)), name
        else:
            assert isinstance(getattr(stub, name), property), name
            with pytest.raises(AttributeError):
                setattr(simulated, name, 1)


def test_a_note_has_the_stubs_fields_and_types() -> None:
    properties = inspect.getmembers(flpianoroll.Note, lambda member: isinstance(member, property))
    published = {name: member.fget.__annotations__["return"] for name, member in properties}
    assert published == piano_roll_api.NOTE_TYPES


def test_the_constants_are_the_stubs_constants() -> None:
    # The stubs define the mixer's events, but do not export them.
    constants = vars(midi) | vars(importlib.import_module("midi.__rec_events"))
    published = {name.replace("_", "").lower(): value for name, value in constants.items()}
    simulated = {name: value for name, value in vars(events).items() if name.startswith("REC_")}
    simulated |= {f"FPT_{button.name}": button.value for button in buttons.Button}
    simulated |= {f"p{name}": getattr(steps, name) for name in "PITCH VELOCITY FINE_PITCH PAN SHIFT".split()}
    for window in "MIXER CHANNEL_RACK PLAYLIST PIANO_ROLL BROWSER".split():
        simulated[f"wid{window}"] = getattr(project, window)
    simulated |= {"EE_PR": ui.EE_PR, "REC_ItemRange": events.EVENTS_PER_ITEM}
    assert {name: published[name.replace("_", "").lower()] for name in simulated} == simulated


def test_the_measured_differences_from_the_stubs(tmp_path: Path) -> None:
    mixer = Mixer(Studio(tmp_path, PROFILES["2026"], ["tempo=87.5"]))
    assert (mixer.getCurrentTempo(), mixer.getCurrentTempo(True)) == (87500, 87.5)

    note = piano_roll_api.Note()
    assert (note.number, note.time, note.length, note.velocity) == (0, 0, 0, 100 / 128)
    note.velocity, note.number = 0.62, 500
    assert (round(note.velocity, 3), note.number) == (0.617, 500)
    for field, value in (("time", 1.0), ("muted", 1)):
        with pytest.raises(TypeError):
            setattr(note, field, value)

    assert (
        piano_roll_api.Score(96, 4, 4, 0, "0,1,0,1,0,0,1,0,1,0,1,0", _clears_hidden=True).getNote(0) is None
    )
