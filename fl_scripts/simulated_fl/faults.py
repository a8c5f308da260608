"""The events that no script can catch, and the seeded chance that brings faults about."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Mapping

# A reload costs the other side a time-out, so reloads are rarer than what a retry mends.
CHANCES = {
    "lost_in": 0.02,
    "lost_out": 0.02,
    "torn_write": 0.02,
    "torn_read": 0.02,
    "reload_between": 0.001,
    "reload_within": 0.001,
    "reload_before_edit": 0.005,
    "reload_after_edit": 0.005,
}


class Crash(BaseException):
    """FL has died."""


class Reload(BaseException):
    """Cuts a callback short, as reloading the script does."""


class Chaos:
    """Each fault has its own generator, so a seed fixes at which of its occasions it strikes."""

    def __init__(self, switches: Mapping[str, str], counts: Counter[str]) -> None:
        self._switches = switches
        self._counts = counts
        self._generators: dict[str, random.Random] = {}

    def strikes(self, fault: str) -> bool:
        if self._switches["chaos"] == "off":
            return False
        seed = f"{self._switches['chaos']} {fault}"
        if seed not in self._generators:
            self._generators[seed] = random.Random(seed)
        if self._generators[seed].random() >= CHANCES[fault] * float(self._switches["chaos-scale"]):
            return False
        self._counts[f"chaos_{fault}"] += 1
        return True
