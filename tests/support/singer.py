"""Sings a file into the room in time with the simulated FL, from the next start of its pattern.

Its arguments are the file, of 32-bit floats at 44.1 kHz; the time of bar 1 in it; the pattern's length in
beats; the address of FL's user; and what that user does meanwhile, each as SECONDS@ACTION from bar 1.
It reads the time from PulseAudio itself, not as humroll does.
"""

import ctypes
import json
import socket
import statistics
import sys
import threading
import time
from pathlib import Path

RATE = 44_100
FLOAT32LE = 5
PLAYBACK = 1
path = sys.argv[1]
bar_one = float(sys.argv[2])
beats = int(sys.argv[3])
address = sys.argv[4]


def act(action):
    host, port = address.split(":")
    with socket.create_connection((host, int(port))) as user:
        asked = time.monotonic()
        user.sendall(f"{action}\n".encode())
        return asked, json.loads(user.makefile().readline())


def look():
    """How long FL took to answer, when its pattern started, and its length. None while it is stopped."""
    asked, fl = act("look")
    beat = 60 / fl["tempo"]
    started = asked - fl["transport"]["tick"] / fl["ppq"] * beat
    return (time.monotonic() - asked, started, beats * beat) if fl["transport"]["playing"] else None


class Format(ctypes.Structure):
    _fields_ = (("format", ctypes.c_int), ("rate", ctypes.c_uint32), ("channels", ctypes.c_uint8))


pulse = ctypes.CDLL("libpulse-simple.so.0")
pulse.pa_simple_new.restype = ctypes.c_void_p
pulse.pa_simple_get_latency.restype = ctypes.c_uint64
mono = ctypes.byref(Format(FLOAT32LE, RATE, 1))
# Only the target length is chosen, of half a second.
buffer = (ctypes.c_int32 * 5)(-1, 2 * RATE, -1, -1, -1)
stream = ctypes.c_void_p(
    pulse.pa_simple_new(None, b"singer", PLAYBACK, b"room", b"hum", mono, None, buffer, None)
)


def write(samples):
    assert pulse.pa_simple_write(stream, samples, ctypes.c_size_t(len(samples)), None) == 0


def rest(seconds):
    write(bytes(4 + 4 * int(seconds * RATE)))


while not look():
    time.sleep(0.1)
_, started, length = min(look() for _ in range(10))
# A stream has to run for some seconds before it knows when its next sample will be heard.
origins = []
for tenth in range(1, 61):
    rest(0.1)
    origins.append(time.monotonic() + pulse.pa_simple_get_latency(stream, None) / 1e6 - tenth / 10)
heard = statistics.median(origins[30:]) + 6
wait = (started - bar_one - heard) % length
for seconds, action in (argument.split("@") for argument in sys.argv[5:]):
    threading.Timer(heard + wait + bar_one + float(seconds) - time.monotonic(), act, [action]).start()
rest(wait)
write(Path(path).read_bytes())
rest(0.3)
pulse.pa_simple_drain(stream, None)
