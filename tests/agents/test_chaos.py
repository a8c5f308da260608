"""Writes through lost frames, torn files and reloads of the script."""

import random
from collections import Counter

import pytest

from studio import Studio


@pytest.mark.parametrize(("files", "writes"), [("own-folder", 1000), ("refused", 200)])
def test_no_write_runs_twice_and_none_is_falsely_verified(files, writes):
    choose = random.Random(1)
    outcomes = Counter()
    with Studio(f"files={files}") as fl:
        agent = fl.agent()
        agent("fl_ping")
        seen = len(fl.user("chaos=1")["journal"])
        for number in range(writes):
            track = choose.randrange(1, 9)
            level = (number + 1) / 1600
            # A second run of the toggles would undo the first.
            tool, arguments, look = choose.choice(
                [
                    ("mixer_set_volume", {"track": track, "volume": level}, "volume"),
                    ("mixer_set_name", {"track": track, "name": f"Take {number}"}, "name"),
                    ("mixer_arm", {"track": track}, "armed"),
                ]
            )
            result = agent.attempt(tool, **arguments)
            state = fl.state()
            applied = len(state["journal"]) - seen
            seen = len(state["journal"])
            assert applied <= 1
            if result.get("verified"):
                assert applied == 1 and result["after"] == state["mixer"][track][look]
                assert result["after"] == pytest.approx(arguments.get(look, not result["before"]))
            outcomes["verified" if result.get("verified") else result["code"]] += 1

        counts = fl.state()["counts"]
        print(outcomes, counts)
        assert outcomes["verified"] > 0.95 * writes
        struck = {
            "lost_in",
            "reload_between",
            "reload_after_edit",
            "torn_write" if writes == 1000 else "lost_out",
        }
        assert all(counts.get(f"chaos_{fault}") for fault in struck), counts
