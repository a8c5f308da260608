# name=humroll
# supportedDevices=humroll
"""Runs humroll's batches of allowed FL Studio calls. `humroll fl install` overwrites this file.

FL gives a script no threads, no sockets and, before 2024, little of the standard library; one
byte that is not ASCII or one escaped exception can disable it. docs/fl-link.md has the protocol.
"""

import binascii
import time

import channels
import device
import general
import mixer
import patterns
import ui

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# The installer fills in these two.
FOLDER = ""
SCRIPT_HASH = ""

DOORBELL = (0xBF, 119)  # Control change 119 on channel 16: no instrument plays it.
SYSEX_FROM_FL = b"\xf0\x7dhrol\x01"
SLICE_SECONDS = 0.004  # Callbacks run on FL's own UI thread.
MAX_REPEATS = 10000

MODULES = {"channels": channels, "general": general, "mixer": mixer, "patterns": patterns, "ui": ui}
READ, EDIT = False, True

# Each call: the first API version that takes these arguments, whether it edits, and its arguments.
ALLOWED = {
    "channels.channelCount": (3, READ, "true"),
    "channels.getChannelName": (33, READ, "channel true"),
    "channels.getRecEventId": (33, READ, "channel true"),
    "channels.selectOneChannel": (33, EDIT, "channel true"),
    "channels.selectedChannel": (5, READ, "true zero true"),
    "general.getRecPPB": (1, READ, ""),
    "general.getRecPPQ": (8, READ, ""),
    "mixer.getCurrentTempo": (1, READ, ""),
    "patterns.getPatternName": (1, READ, "pattern"),
    "patterns.isPatternDefault": (23, READ, "pattern"),
    "patterns.jumpToPattern": (1, EDIT, "pattern"),
    "patterns.patternMax": (1, READ, ""),
    "patterns.patternNumber": (1, READ, ""),
    "ui.getFocused": (1, READ, "window"),
    "ui.getVisible": (1, READ, "window"),
    "ui.hideWindow": (5, EDIT, "window"),
    "ui.openEventEditor": (33, EDIT, "roll one zero"),
    "ui.setFocused": (2, EDIT, "window"),
    "ui.showWindow": (1, EDIT, "window"),
}


class RefusalError(Exception):
    """Its arguments are a code and a detail."""


def valid_values(kind: str) -> "range | list[int]":
    """What an argument may be. FL crashes on some values out of range."""
    if kind == "channel":
        return range(channels.channelCount(True))
    if kind == "pattern":
        return range(1, patterns.patternMax() + 1)
    if kind == "roll":
        return [channels.getRecEventId(index, True) + 0x4000 for index in valid_values("channel")]
    return {"zero": range(1), "one": range(1, 2), "true": range(1, 2), "window": range(5)}[kind]


def call(name: str, arguments: "list[Any]") -> object:
    if name not in ALLOWED:
        raise RefusalError("not_allowed", name)
    since, edits, signature = ALLOWED[name]
    module, function = name.split(".")
    if general.getVersion() < since or not hasattr(MODULES[module], function):
        raise RefusalError("unsupported", name)
    kinds = signature.split()
    if len(kinds) != len(arguments):
        raise RefusalError("out_of_range", name)
    for kind, argument in zip(kinds, arguments):
        if not isinstance(argument, int) or argument not in valid_values(kind):
            raise RefusalError("out_of_range", name)
    if edits and hasattr(general, "safeToEdit") and not general.safeToEdit():
        raise RefusalError("busy", name)
    return getattr(MODULES[module], function)(*arguments)


def run_steps(steps: "list[Any]", results: "list[object]") -> "Iterator[None]":
    """Yields after every call, so that the pump can stop at any of them."""
    for step in steps:
        name, arguments = step["call"], step["args"]
        if "each" not in step:
            results.append(call(name, arguments))
            yield
            continue
        indices = range(*step["each"])
        if len(indices) > MAX_REPEATS:
            raise RefusalError("out_of_range", name)
        values = []
        for index in indices:
            values.append(call(name, [index if argument is None else argument for argument in arguments]))
            yield
        results.append(values)


def describe(error: Exception) -> "list[object]":
    if isinstance(error, RefusalError):
        return list(error.args)
    # The type of this exception differs between versions; its text does not.
    return ["busy" if "unsafe at current time" in str(error) else "fl_error", repr(error)]


def encode(value: object) -> str:
    """JSON, in ASCII."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, float)) and value - value == 0:  # Neither NaN nor infinite.
        return repr(value)
    if isinstance(value, str):
        return '"' + "".join(map(escape, value)) + '"'
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(encode, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(encode(key) + ":" + encode(item) for key, item in value.items()) + "}"
    return "null"


def escape(character: str) -> str:
    code = ord(character)
    if 32 <= code < 127 and character not in '"\\':
        return character
    if code > 0xFFFF:
        return f"\\u{0xD7C0 + (code >> 10):04x}\\u{0xDC00 + (code & 0x3FF):04x}"
    return f"\\u{0xFFFD if 0xD800 <= code < 0xE000 else code:04x}"


def decode(text: str, at: int = 0) -> "tuple[Any, int]":
    """The value at `at` in JSON without white space, as humroll writes it, and where it ends."""
    first = text[at]
    if first in "[{":
        items = []
        at += 1
        while text[at] not in "]}":
            item, at = decode(text, at + (text[at] in ",:"))
            items.append(item)
        return (items if first == "[" else dict(zip(items[::2], items[1::2]))), at + 1
    if first == '"':
        return decode_string(text, at + 1)
    end = at
    while end < len(text) and text[end] not in ",]}":
        end += 1
    word = text[at:end]
    if word in ("true", "false", "null"):
        return {"true": True, "false": False, "null": None}[word], end
    return (int(word) if word.lstrip("-").isdigit() else float(word)), end


def decode_string(text: str, at: int) -> "tuple[str, int]":
    characters = []
    while text[at] != '"':
        if text[at] != "\\":
            characters.append(text[at])
            at += 1
        elif text[at + 1] == "u":
            characters.append(chr(int(text[at + 2 : at + 6], 16)))
            at += 6
        else:
            characters.append('"\\/\b\f\n\r\t'['"\\/bfnrt'.index(text[at + 1])])
            at += 2
    return "".join(characters), at + 1


def frame(body: bytes) -> bytes:
    return b"%d %08x\n" % (len(body), binascii.crc32(body)) + body


class Link:
    """All that lasts between callbacks. A reload makes a new one, with a new epoch."""

    def __init__(self) -> None:
        self.loaded = time.time()
        self.epoch = f"{int(self.loaded * 1e6):x}{id(self) >> 4 & 0xFFFFFF:06x}"
        self.project = 0
        self.loading = False
        self.has_files = False
        self.idles = False
        self.sequence = 0
        self.answer: bytes = b""
        self.work: Iterator[None] = iter(())
        self.pumping = False

    def pump(self, rung: bool) -> None:
        if self.pumping:  # A call that opens a dialog lets FL call back in.
            return
        self.pumping = True
        try:
            stop = time.perf_counter() + SLICE_SECONDS
            if self.advance(stop) and rung:
                self.take_request()
                self.advance(stop)
        except Exception:
            pass  # The app rings again, and reports a silence that lasts.
        finally:
            self.pumping = False

    def advance(self, stop: float) -> bool:
        """Carries on with the batch in hand, and says whether it is done."""
        return all(time.perf_counter() < stop for _ in self.work)

    def take_request(self) -> None:
        if not self.probe_files():
            if device.isAssigned():
                device.midiOutSysex(SYSEX_FROM_FL + self.hello("") + b"\xf7")
            return
        with open(FOLDER + "request", "rb") as file:
            data = file.read()
        body = data.partition(b"\n")[2]
        if frame(body) != data:
            return
        request = decode(body.decode())[0]
        if "hello" in request:
            self.write(self.hello(request["hello"]))
        elif request["epoch"] != self.epoch:
            return
        elif request["sequence"] == self.sequence:
            self.write(self.answer)
        elif request["sequence"] > self.sequence:
            self.sequence, self.answer = request["sequence"], b""
            self.work = self.run(request)

    def run(self, request: "Any") -> "Iterator[None]":
        results: list[object] = []
        failure = None
        if self.loading:
            failure = describe(RefusalError("busy", "a project is loading"))
        elif request["project"] != self.project:
            failure = describe(RefusalError("project_changed", ""))
        elif time.time() > request["deadline"]:
            failure = describe(RefusalError("late", ""))
        else:
            for steps in (request["steps"], request.get("finally", [])):
                try:
                    for _ in run_steps(steps, results):
                        yield
                        if request["project"] != self.project:
                            raise RefusalError("project_changed", "")
                except Exception as error:
                    failure = failure or describe(error)
                if request["project"] != self.project:
                    break  # There is nothing to restore in another project.
        reply = {"epoch": self.epoch, "sequence": self.sequence, "results": results, "failure": failure}
        self.answer = frame(encode(reply).encode())
        self.write(self.answer)

    def hello(self, nonce: str) -> bytes:
        reply = {
            "hello": nonce,
            "epoch": self.epoch,
            "script": SCRIPT_HASH,
            "api": general.getVersion(),
            "fl_version": ui.getVersion(),
            "has_files": self.has_files,
            "has_output": bool(device.isAssigned()),
            "idles": self.idles,
            "loaded": self.loaded,
            "project": self.project,
            "sequence": self.sequence,
        }
        return frame(encode(reply).encode())

    def probe_files(self) -> bool:
        if not self.has_files:
            try:
                self.write(b"")
                self.has_files = True
            except Exception:
                pass  # FL's refusal is a SystemError, not an OSError.
        return self.has_files

    def write(self, data: bytes) -> None:
        with open(FOLDER + "reply." + self.epoch, "wb") as file:
            file.write(data)


link = Link()


def OnInit() -> None:
    # The file that this leaves tells the app how many copies of FL to wait for.
    link.probe_files()


def OnIdle() -> None:
    link.idles = True
    link.pump(rung=False)


def OnMidiMsg(event: "Any") -> None:
    try:
        # A shared port carries other programs' messages, and echoes our own.
        if event.sysex:
            OnSysEx(event)
        elif (event.status, event.data1) == DOORBELL:
            event.handled = True
            link.pump(rung=True)
    except Exception:
        pass


def OnSysEx(event: "Any") -> None:
    try:
        if bytes(event.sysex).startswith(SYSEX_FROM_FL[:-1]):
            event.handled = True
            link.pump(rung=False)
    except Exception:
        pass


def OnProjectLoad(status: int) -> None:
    link.project += 1
    link.loading = status == 0
