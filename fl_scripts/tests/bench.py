"""A simulated FL with a clock that the test moves, and a script that runs whatever it is handed."""

from pathlib import Path
from typing import Any

from simulated_fl.studio import Studio
from simulated_fl.switches import PROFILES
from simulated_fl.user import User

SCRIPT = """# name=bench
import arrangement, channels, device, general, mixer, patterns, playlist, plugins, transport, ui

def OnOrder(code, outcome):
    try:
        outcome.append(eval(code))
    except Exception as error:
        outcome.append(error)
"""


class Bench:
    def __init__(self, data: Path, *switches: str, profile: str = "2026", callbacks: str = "") -> None:
        next(data.rglob("device_*.py")).write_text(SCRIPT + callbacks)
        self.now = 0.0
        self.fl = Studio(data, PROFILES[profile], switches, clock=lambda: self.now)
        self.fl.load_controller()
        self.user = User(self.fl).act

    def __call__(self, *codes: str) -> Any:
        """Evaluates each in a callback of its own, and gives the last value."""
        for code in codes:
            outcome: list[object] = []
            self.fl.callback("OnOrder", code, outcome)
            if outcome and isinstance(outcome[0], Exception):
                raise outcome[0]
        return outcome[0] if outcome else None

    def __getitem__(self, field: str) -> Any:
        return self.fl.dump()[field]

    def wait(self, seconds: float) -> None:
        self.now += seconds
        self.fl.pass_time()
