"""Writes that are no single value in FL say `verified` as the others do. test_tools.py has those."""

import pytest

from studio import Studio, wait_for

NOTES = "1|1 A2 1/4 1|2.1 C3"


@pytest.mark.parametrize(("profile", "is_read_back"), [("2026", True), ("21", False)])
def test_a_send_is_verified_only_if_fl_shows_it(profile, is_read_back):
    with Studio(profile=profile) as fl:
        agent = fl.agent()
        assert agent("checkpoint_create")["verified"] is True
        assert agent("lane_add", notation=NOTES, settings={"channel": 4})["verified"] is True
        assert agent("lane_send")["verified"] is is_read_back
        if is_read_back:
            assert agent("tool_call", name="lane_take_back")["verified"] is True


def test_a_change_of_the_sketch_is_verified_only_once_it_runs():
    with Studio() as fl:
        document = fl.folder / "sketch" / "sketch.toml"
        agent = fl.agent("--sketch", str(document.parent))
        agent("lane_add", notation=NOTES)
        assert agent("evaluate")["verified"] is agent("sync")["verified"] is True
        assert "verified" not in agent("status")

        def synced(text):
            document.write_text(text)
            started = agent("sync")
            assert (started["state"], started["verified"]) == ("preparing", False)
            ended = wait_for(lambda: (now := agent("sync"))["state"] != "preparing" and now)
            return ended["state"], ended["verified"]

        good = document.read_text()
        assert synced("not toml") == ("rejected", False)
        assert synced(good + "# A comment\n") == ("published", True)
        assert fl.agent("--read-only")("evaluate")["verified"] is False
