"""`simulate --jack` carries MIDI over real ports. It needs jackd."""

import os
import subprocess
import sys
from pathlib import Path

from test_simulate import simulate

CONTROLLER = """# name=mirror
import device
def OnSysEx(event):
    device.midiOutSysex(b"\\xf0" + event.sysex[-2:0:-1] + b"\\xf7")
"""
PEER = """
import jack, queue
client = jack.Client("peer", no_start_server=True)
other = jack.Client("peer", no_start_server=True)
source, destination = client.midi_outports.register("humroll"), other.midi_inports.register("humroll")
stranger = client.midi_outports.register("humroll synth")
payload, received = bytes(range(100)) * 9, queue.SimpleQueue()

@client.set_process_callback
def send(frames):
    source.clear_buffer()
    source.write_midi_event(0, b"\\xf0" + payload + b"\\xf7")

@other.set_process_callback
def receive(frames):
    for _, message in destination.incoming_midi_events():
        received.put(bytes(message))

with client, other:
    print(received.get(timeout=30)[1:-1] == payload[::-1], stranger.number_of_connections)
"""


def test_sysex_goes_to_the_script_and_back(data: Path) -> None:
    next(data.rglob("device_*.py")).write_text(CONTROLLER)
    name = f"simulated-fl-{os.getpid()}"
    environment = os.environ | {"JACK_DEFAULT_SERVER": name, "JACK_NO_AUDIO_RESERVATION": "1"}
    command = ["--folder", data, "--jack", "--", sys.executable, "-c", PEER]
    assert "a running JACK server" in simulate(*command, env=environment).stderr

    server = ["jackd", "--no-realtime", "--name", name, "-d", "dummy", "-r", "48000", "-p", "1024"]
    with subprocess.Popen(server, env=environment) as jackd:
        try:
            subprocess.run(["jack_wait", "--wait", "--timeout", "30"], env=environment, check=True)
            result = simulate(*command, env=environment, timeout=60)
        finally:
            jackd.terminate()
    assert (result.returncode, result.stdout) == (0, "True 0\n"), result.stderr
