"""`humroll live` from a virtual microphone to MIDI ports, which are JACK's."""

import os
import signal
import subprocess
from contextlib import contextmanager

import jack as jack_client
import pytest

from studio import HUMROLL_JACK, wait_for

PORT = ":humroll live$"
HELD = 57
NOTE_ON = bytes([0x90, HELD])
NOTE_OFF = bytes([0x80, HELD, 64])
ALL_NOTES_OFF = bytes([0xB0, 123, 0])
WHEEL = 0xE0
CENTRED_WHEEL = bytes([WHEEL, 0, 64])


@contextmanager
def running(command, environment):
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def environment(jack, tmp_path):
    (tmp_path / "alsa.conf").write_text("pcm.default { type pulse; device room.monitor; hint.show on }")
    variables = os.environ | jack
    variables.update(
        ALSA_CONFIG_PATH=str(tmp_path / "alsa.conf"),
        HUMROLL_HOME=str(tmp_path / "home"),
        PULSE_SERVER=f"unix:{tmp_path}/pulse/native",
        XDG_CONFIG_HOME=str(tmp_path),
        XDG_RUNTIME_DIR=str(tmp_path),
    )
    pulse = "pulseaudio -n --daemonize=no --exit-idle-time=-1 -L module-native-protocol-unix -L".split()
    with running([*pulse, "module-null-sink sink_name=room rate=48000 channels=1"], variables):
        wait_for(lambda: subprocess.run(["pactl", "get-sink-volume", "room"], env=variables).returncode == 0)
        yield variables


class Synth:
    """A JACK client with one MIDI input."""

    def __init__(self, environment):
        server = environment["JACK_DEFAULT_SERVER"]
        self.client = jack_client.Client("synth", servername=server, no_start_server=True)
        self.input = self.client.midi_inports.register("in")
        self.messages = []
        self.client.set_process_callback(self.process)

    def process(self, _frames):
        self.messages.extend(bytes(message) for _, message in self.input.incoming_midi_events())

    def humrolls_ports(self):
        return self.client.get_ports(PORT, is_output=True)

    def since_note_on(self):
        starts = [index for index, message in enumerate(self.messages) if message[:2] == NOTE_ON]
        return self.messages[starts[-1] :] if starts else []


@contextmanager
def holding_a_note(environment, port=None):
    """Gives humroll and the synth that it plays, through the port of that name or else through its own."""
    synth = Synth(environment)
    play = [HUMROLL_JACK, "live", "--bend", *(["--port", port] if port else ["--to", "midi"])]
    tone = ["-f", "lavfi", "-i", "aevalsrc=0.3*sin(2*PI*223*t)+0.1*sin(4*PI*223*t)"]
    sing = ["ffmpeg", "-nostdin", "-v", "error", *tone, "-f", "pulse", "-device", "room", "singer"]
    with synth.client, running(play, environment) as live:
        output = wait_for(synth.humrolls_ports)[0]
        if port:
            wait_for(lambda: synth.input.number_of_connections)
        else:
            synth.input.connect(output)
        with running(sing, environment):
            wait_for(synth.since_note_on)
            yield live, synth


@pytest.mark.parametrize("port", [None, "synth:in"])
def test_a_killed_humroll_leaves_no_note_sounding(environment, port):
    with holding_a_note(environment, port) as (live, synth):
        live.kill()
        wait_for(lambda: {NOTE_OFF, ALL_NOTES_OFF} <= set(synth.since_note_on()))
        wait_for(lambda: not synth.humrolls_ports())
    assert [message for message in synth.messages if message[0] == WHEEL][-1] == CENTRED_WHEEL


def test_a_stopped_humroll_ends_only_the_note_that_it_played(environment):
    with holding_a_note(environment) as (live, synth):
        live.send_signal(signal.SIGINT)
        assert live.wait() == 0
        wait_for(lambda: ALL_NOTES_OFF in synth.since_note_on() and not synth.humrolls_ports())
    assert [message for message in synth.since_note_on() if message[0] == NOTE_OFF[0]] == [NOTE_OFF]
