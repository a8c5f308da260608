"""The link over real MIDI ports. It needs jackd, and a humroll that takes its ports from JACK."""

import os
import subprocess

import pytest

from studio import TARGET, Studio

# scripts/test builds it.
PROGRAM = str(TARGET / "debug" / "humroll-jack")


@pytest.fixture(scope="module")
def jack():
    name = f"humroll-{os.getpid()}"
    environment = {"JACK_DEFAULT_SERVER": name, "JACK_NO_AUDIO_RESERVATION": "1"}
    server = ["jackd", "--no-realtime", "--name", name, "-d", "dummy", "-r", "48000", "-p", "512"]
    with subprocess.Popen(server, env=os.environ | environment) as jackd:
        try:
            subprocess.run(
                ["jack_wait", "--wait", "--timeout", "30"], env=os.environ | environment, check=True
            )
            yield environment
        finally:
            jackd.terminate()


@pytest.mark.parametrize(("files", "carrier"), [("own-folder", "files"), ("refused", "SysEx")])
def test_a_source_and_a_destination_of_one_name_carry_the_link(jack, files, carrier):
    with Studio(f"files={files}", options=["--jack"], environment=jack) as fl:
        server = fl.stdio()
        server.command = PROGRAM
        with fl.connected(server) as agent:
            assert agent("fl_ping")["carrier"] == carrier
            assert agent("mixer_set_name", track=1, name="音" * 255)["verified"]
            assert len(agent("mixer_all_tracks", include_empty=True)["tracks"]) == 17
        assert fl.state()["mixer"][1]["name"] == "音" * 255
