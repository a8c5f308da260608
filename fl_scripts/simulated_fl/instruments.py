"""The plugins of the simulated project. Their parameters and presets are made up."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import displays
from .displays import Display

VST_PARAMETERS = 4240
FIRST_MIDI_CONTROL = 4096
FINEST_STEPS = 65536
WAVEFORMS = ("Sine", "Triangle", "Square", "Saw")


@dataclass
class Plugin:
    """Parameters run from 0 to 1, and most of a VST's have no name."""

    name: str
    names: list[str]
    presets: tuple[str, ...] = ("Default", "Soft", "Bright", "Wide")
    has_transport: bool = False
    preset: int = 0
    values: dict[int, float] = field(default_factory=dict)
    first_writes: dict[int, float] = field(default_factory=dict)
    # By parameter: the number that FL still reports, and until when.
    stale_numbers: dict[int, tuple[float, float]] = field(default_factory=dict)
    stale_texts: dict[int, tuple[str, float]] = field(default_factory=dict)
    # By parameter name. The others show a percentage.
    displays: dict[str, Display] = field(default_factory=dict)

    def value(self, parameter: int) -> float:
        unset = (0.5 + self.preset / 8) % 1 if self.names[parameter] else 0.0
        return self.values.get(parameter, self.nearest(parameter, unset))

    def reported_value(self, parameter: int, now: float) -> float:
        stale, until = self.stale_numbers.get(parameter, (0.0, now))
        return stale if now < until else self.value(parameter)

    def write(self, parameter: int, value: float, now: float, number_lag: float, text_lag: float) -> None:
        """The sound changes at once, and the reported number and text after their lags, in seconds."""
        self.stale_numbers[parameter] = self.reported_value(parameter, now), now + number_lag
        self.stale_texts[parameter] = self.text(parameter, now), now + text_lag
        self.values[parameter] = self.nearest(parameter, value)

    def nearest(self, parameter: int, value: float) -> float:
        """A selector has few positions, so what is written may not be what is read."""
        steps = len(WAVEFORMS) - 1 if self.names[parameter] == "Waveform" else FINEST_STEPS
        return round(min(max(value, 0), 1) * steps) / steps

    def text(self, parameter: int, now: float) -> str:
        name = self.names[parameter]
        stale, until = self.stale_texts.get(parameter, ("", now))
        if now < until:
            return stale
        if name == "Waveform":
            return WAVEFORMS[round(self.value(parameter) * (len(WAVEFORMS) - 1))]
        return self.displays.get(name, displays.percent)(self.value(parameter)) if name else ""

    def step_preset(self, steps: int) -> None:
        if self.presets:
            self.preset = (self.preset + steps) % len(self.presets)
            self.values = {}
            self.stale_numbers = {}
            self.stale_texts = {}


def native(name: str, parameters: str) -> Plugin:
    return Plugin(name, parameters.split(", "))


def vst() -> Plugin:
    named = {0: "Master volume", 1: "Filter cutoff", 2: "Filter resonance", 700: "Glide", 4000: "Macro 1"}
    named |= {FIRST_MIDI_CONTROL + control: f"MIDI CC #{control}" for control in range(128)}
    return Plugin("Example VST", [named.get(index, "") for index in range(VST_PARAMETERS)])


def generators() -> dict[int, Plugin]:
    """By channel. The other channels are samplers."""
    return {
        4: native("3x Osc", "Volume, Filter cutoff, Filter resonance, Detune, Waveform"),
        5: vst(),
        6: native("Sytrus", "Volume, Attack, Decay, Sustain, Release, Filter cutoff"),
        7: native("FL Keys", "Decay, Release, Hardness, Stereo"),
    }


EFFECTS: dict[str, dict[str, Display]] = {
    "Fruity Limiter": {
        "Gain": displays.gain,
        "Ceiling": displays.gain,
        "Attack": displays.time,
        "Release": displays.time,
    },
    "Fruity Parametric EQ 2": {
        "Band 1 level": displays.cut_or_boost,
        "Band 1 freq": displays.frequency,
        "Band 1 width": displays.percent,
    },
    "Fruity Compressor": {
        "Threshold": displays.threshold,
        "Ratio": displays.ratio,
        "Gain": displays.cut_or_boost,
        "Attack": displays.time,
        "Release": displays.time,
    },
    "Fruity Reeverb 2": {
        "Low cut": displays.frequency_or_off,
        "High cut": displays.frequency,
        "Room size": displays.bare_number,
        "Decay": displays.percent,
        "Wet level": displays.percent,
    },
    "Fruity Delay 3": {"Time": displays.time, "Feedback": displays.percent, "Wet level": displays.percent},
}


def effect(name: str) -> Plugin:
    parameters = EFFECTS.get(name, {"Mix": displays.percent})
    return Plugin(name, list(parameters), displays=parameters)


def effects() -> dict[tuple[int, int], Plugin]:
    """By mixer track and slot."""
    return {
        (0, 9): effect("Fruity Limiter"),
        (1, 0): effect("Fruity Parametric EQ 2"),
        (5, 0): effect("Fruity Compressor"),
        (5, 2): effect("Fruity Reeverb 2"),
        (8, 0): Plugin("Edison", [], presets=(), has_transport=True),
    }
