"""The link over real MIDI ports. It needs jackd, and a humroll that takes its ports from JACK."""

import pytest

from studio import HUMROLL_JACK, Studio


@pytest.mark.parametrize(("files", "carrier"), [("own-folder", "files"), ("refused", "SysEx")])
def test_a_source_and_a_destination_of_one_name_carry_the_link(jack, files, carrier):
    with Studio(f"files={files}", options=["--jack"], environment=jack) as fl:
        server = fl.stdio()
        server.command = HUMROLL_JACK
        with fl.connected(server) as agent:
            assert agent("fl_ping")["carrier"] == carrier
            assert agent("mixer_set_name", track=1, name="音" * 255)["verified"]
            assert len(agent("mixer_all_tracks", include_empty=True)["tracks"]) == 17
        assert fl.state()["mixer"][1]["name"] == "音" * 255
