"""The plugins of the simulated project. Their parameters and presets are made up."""

from __future__ import annotations

from dataclasses import dataclass, field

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

    def value(self, parameter: int) -> float:
        unset = (0.5 + self.preset / 8) % 1 if self.names[parameter] else 0.0
        return self.values.get(parameter, self.nearest(parameter, unset))

    def reported_value(self, parameter: int, now: float) -> float:
        stale, until = self.stale_numbers.get(parameter, (0.0, now))
        return stale if now < until else self.value(parameter)

    def write(self, parameter: int, value: float, now: float, lag_seconds: float) -> None:
        """The sound and the text change at once, and the reported number later."""
        self.stale_numbers[parameter] = self.reported_value(parameter, now), now + lag_seconds
        self.values[parameter] = self.nearest(parameter, value)

    def nearest(self, parameter: int, value: float) -> float:
        """A selector has few positions, so what is written may not be what is read."""
        steps = len(WAVEFORMS) - 1 if self.names[parameter] == "Waveform" else FINEST_STEPS
        return round(min(max(value, 0), 1) * steps) / steps

    def text(self, parameter: int) -> str:
        if self.names[parameter] == "Waveform":
            return WAVEFORMS[round(self.value(parameter) * (len(WAVEFORMS) - 1))]
        return f"{self.value(parameter):.0%}" if self.names[parameter] else ""

    def step_preset(self, steps: int) -> None:
        if self.presets:
            self.preset = (self.preset + steps) % len(self.presets)
            self.values = {}
            self.stale_numbers = {}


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


def effects() -> dict[tuple[int, int], Plugin]:
    """By mixer track and slot."""
    return {
        (0, 9): native("Fruity Limiter", "Gain, Ceiling, Attack, Release"),
        (1, 0): native("Fruity Parametric EQ 2", "Band 1 level, Band 1 freq, Band 1 width"),
        (5, 0): native("Fruity Compressor", "Threshold, Ratio, Gain, Attack, Release"),
        (5, 2): native("Fruity Reeverb 2", "Low cut, High cut, Room size, Decay, Wet level"),
        (8, 0): Plugin("Edison", [], presets=(), has_transport=True),
    }
