"""How plugins show a parameter that runs from 0 to 1. The curves are made up."""

from __future__ import annotations

import math
from collections.abc import Callable

Display = Callable[[float], str]


def percent(value: float) -> str:
    return f"{value:.0%}"


def bare_number(value: float) -> str:
    return f"{1 + 99 * value:.0f}"


def frequency(value: float) -> str:
    """The unit changes on the way."""
    hertz = 20 * 1000**value
    return f"{hertz:.0f}Hz" if hertz < 1000 else f"{hertz / 1000:.2f}kHz"


def frequency_or_off(value: float) -> str:
    return frequency(value) if value else "Off"


def time(value: float) -> str:
    milliseconds = 4000 * value**3
    return f"{milliseconds:.1f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.2f} s"


def gain(value: float) -> str:
    return f"{60 * math.log10(2 * value):.1f} dB" if value else "-INF dB"


def cut_or_boost(value: float) -> str:
    return f"{36 * value - 18:+.1f}dB"


def threshold(value: float) -> str:
    """It falls as the knob turns up."""
    return f"{-60 * value:.1f} dB"


def ratio(value: float) -> str:
    return f"{1 + 29 * value**2:.1f}:1"
