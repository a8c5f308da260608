"""What FL's interpreter allows and refuses. This models a host; it does not contain hostile code."""

from __future__ import annotations

import builtins
import functools
import importlib
import io
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType, ModuleType, SimpleNamespace
from typing import IO, Any, NoReturn

from .faults import Chaos
from .switches import Profile

BUILT_IN_MODULES = {"sys", "time", "math", "binascii", "_struct", "_json", "_thread"}
REFUSED = {
    "os": "remove unlink rename replace mkdir makedirs rmdir open system popen putenv scandir",
    "io": "open FileIO",
    "pathlib": "Path",
    "shutil": "copy copy2 copyfile move rmtree",
    "socket": "socket socketpair create_connection create_server",
    "subprocess": "Popen run call check_call check_output",
    "tempfile": "mkstemp mkdtemp TemporaryFile NamedTemporaryFile TemporaryDirectory",
    "threading": "Thread Timer",
    "_thread": "start_new_thread",
}
HOST_MODULES = {
    *"arrangement channels device flpianoroll general launchMapPages midi mixer patterns".split(),
    *"playlist plugins screen transport ui utils".split(),
}
TORN_SECONDS = 0.1


def refuse(*_arguments: object, **_keywords: object) -> NoReturn:
    raise SystemError("returned NULL without setting an exception")


def altered(module: ModuleType, **changes: object) -> SimpleNamespace:
    return SimpleNamespace(**vars(module) | changes)


class Disk:
    """Lets scripts' writes land, some of them in two halves, and lets them read half a file."""

    def __init__(self, switches: Mapping[str, str], chaos: Chaos) -> None:
        self._switches = switches
        self._chaos = chaos
        self.writes = 0
        self._torn: dict[Path, tuple[float, bytes]] = {}

    def read(self, path: Path) -> bytes:
        data = path.read_bytes()
        return data[: len(data) // 2] if self._chaos.strikes("torn_read") else data

    def write(self, path: Path, data: bytes) -> None:
        self.writes += 1
        self._torn.pop(path, None)
        period = int(self._switches["torn-writes"])
        if (period and self.writes % period == 0) or self._chaos.strikes("torn_write"):
            self._torn[path] = (time.monotonic() + TORN_SECONDS, data)
            data = data[: len(data) // 2]
        path.write_bytes(data)

    def finish_writes(self) -> None:
        for path, (due, data) in list(self._torn.items()):
            if time.monotonic() >= due:
                del self._torn[path]
                if path.exists():
                    path.write_bytes(data)


class Writer(io.BytesIO):
    """A file open for writing, whose content lands when it is closed."""

    def __init__(self, land: Callable[[bytes], None]) -> None:
        super().__init__()
        self._land = land

    def close(self) -> None:
        if not self.closed:
            self._land(self.getvalue())
        super().close()


class Sandbox:
    """The interpreter that one script gets."""

    def __init__(
        self,
        script: Path,
        host_modules: Mapping[str, object],
        profile: Profile,
        switches: Mapping[str, str],
        disk: Disk,
    ) -> None:
        self._script = script
        self._folder = script.parent.resolve()
        self._host_modules = host_modules
        self._profile = profile
        self._switches = switches
        self._disk = disk
        self._in_roll = script.suffix == ".pyscript"
        # Resolving a path costs more than the rest of a callback.
        self._own_file = functools.cache(self._resolve_own_file)

    def run(self) -> dict[str, Any]:
        """Runs the script's module-level code and returns its globals, which lack __file__."""
        code = compile(
            self._script.read_bytes().decode("ascii"), self._script.name, "exec", dont_inherit=True
        )
        changed = {"open": self._open, "__import__": self._import, "print": lambda *_, **__: None}
        namespace: dict[str, Any] = {"__name__": "__main__", "__builtins__": vars(builtins) | changed}
        exec(code, namespace)
        return namespace

    def _open(self, file: str, mode: str = "r") -> IO[Any]:
        allowed = ("own-folder",) if self._in_roll else ("own-folder", "controller-only")
        path = self._own_file(file)
        if self._switches["files"] not in allowed or path is None:
            refuse()
        if "w" in mode:
            path.write_bytes(b"")
            stream: io.BytesIO = Writer(lambda data: self._disk.write(path, data))
        elif mode in ("r", "rb"):
            stream = io.BytesIO(self._disk.read(path))
        else:
            return path.open(mode)
        return stream if "b" in mode else io.TextIOWrapper(stream)

    def _resolve_own_file(self, file: str) -> Path | None:
        """None unless it is in the script's own folder."""
        if file.startswith("Z:\\"):  # As a humroll under Wine spells this computer's files.
            file = file[2:].replace("\\", "/")
        path = (self._folder / file).resolve()
        return path if self._folder in path.parents else None

    def _import(self, name: str, *_context: object) -> object:
        top = name.partition(".")[0]
        if name in self._host_modules:
            return self._host_modules[name]
        if (
            top in HOST_MODULES
            or top == "ctypes"
            or not (self._profile.has_standard_library or top in BUILT_IN_MODULES)
            or (self._in_roll and self._switches["roll-imports"] == "few" and top in ("sys", "time"))
        ):
            raise ImportError(f"No module named {name!r}")
        module = importlib.import_module(top)
        changes: dict[str, object] = dict.fromkeys(REFUSED.get(top, "").split(), refuse)
        if top == "time":
            changes["time"] = lambda: time.time() + self._seconds_ahead()
        elif top == "sys":
            changes["platform"] = "darwin" if self._switches["system"] == "macos" else "win32"
            changes["version"] = f"{self._profile.python} (simulated)"
        elif top == "os":
            changes["getcwd"] = lambda: str(self._folder)
            changes["environ"] = MappingProxyType(dict(os.environ))
            changes["path"] = altered(os.path, getmtime=self._modified)
            if self._switches["stat"] == "refused":
                changes["stat"] = refuse
        return altered(module, **changes)

    def _modified(self, path: str) -> float:
        if self._switches["stat"] == "refused":
            refuse()
        return os.path.getmtime(path) + self._seconds_ahead()

    def _seconds_ahead(self) -> int:
        return int(self._switches["clock-ahead"])
