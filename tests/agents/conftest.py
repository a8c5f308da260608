"""Fixtures that several files share."""

import os
import subprocess

import pytest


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
