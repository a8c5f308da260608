"""Turns a module into what a script imports: positional, typed, and as old as the profile's API."""

from __future__ import annotations

import functools
import inspect
import math
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING

from ..faults import Crash, Reload
from .module import Module

if TYPE_CHECKING:
    from ..studio import Studio

# As in any C extension, a whole number serves for a float, but not the reverse.
ACCEPTED: dict[str, tuple[type, ...]] = {
    "bool": (int,),
    "int": (int,),
    "int | None": (int,),
    "float": (int, float),
    "str": (str,),
    "bytes": (bytes,),
}

Signature = list[tuple[type, ...]]


@functools.cache
def signatures(kind: type[Module], api: int) -> dict[str, Signature]:
    """The functions of this version, with the types of the parameters that they have so far."""
    found = {}
    for name, function in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith("_") and getattr(function, "since", 1) <= api:
            ages = kind.LATER_PARAMETERS | getattr(function, "later_parameters", {})
            _self, *parameters = inspect.signature(function).parameters.values()
            found[name] = [ACCEPTED[each.annotation] for each in parameters if ages.get(each.name, 1) <= api]
    return found


def bind(fl: Studio, module: str, kind: type[Module]) -> SimpleNamespace:
    implementation = kind(fl)
    functions = {
        name: guarded(fl, f"{module}.{name}", getattr(implementation, name), signature)
        # A class is hashable, although mypy goes by its instances.
        for name, signature in signatures(kind, fl.profile.api).items()  # type: ignore[arg-type]
    }
    return SimpleNamespace(**functions)


def guarded(fl: Studio, name: str, method: Callable[..., object], types: Signature) -> Callable[..., object]:
    switches = fl.switches

    def function(*arguments: object) -> object:
        if len(arguments) > len(types):
            raise TypeError(f"function takes at most {len(types)} arguments ({len(arguments)} given)")
        for argument, accepted in zip(arguments, types):
            if not isinstance(argument, accepted):
                raise TypeError(f"{name} needs {accepted[-1].__name__}, not {type(argument).__name__}")
            if isinstance(argument, float) and not math.isfinite(argument):
                raise Crash(f"{argument} in {name}")
        if switches["call-cost"] != "0":
            spend(int(switches["call-cost"]) / 1e6)
        fl.edits.call = (name, arguments)
        result = method(*arguments)
        if switches["reload-on"] == name:
            switches["reload-on"] = ""
            raise Reload
        if fl.reload_is_due:
            raise Reload
        return result

    function.__doc__ = f"Takes up to {len(types)} arguments."
    return function


def spend(seconds: float) -> None:
    """Keeps the processor busy, since a sleep would not show in a callback's CPU time."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass
