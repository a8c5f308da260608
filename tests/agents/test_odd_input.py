"""Names stay text, and no argument brings humroll or FL down."""

import os
import random
import struct

import pytest

from cases import CASES
from studio import Studio

NAMES = [
    "'; import os; os.mkdir('owned') #",
    '"""\nraise SystemExit\n"""\\',
    "{0} %s $(touch owned) `touch owned` \\N{DASH}",
    "Jürgen's 🎹\u2028\r\n",
]
ODD = [
    0,
    -1,
    128,
    2**31,
    -(2**63),
    2**63 - 1,
    0.5,
    1e-9,
    1e300,
    -1e300,
    "",
    "é" * 300,
    "\0",
    None,
    True,
    [],
    {},
]
TRACK = b"\0\x90\x3c\x40\x60\x80\x3c\0\0\xff\x2f\0"
MIDI_FILE = struct.pack(">4sI3H4sI", b"MThd", 6, 0, 1, 96, b"MTrk", len(TRACK)) + TRACK


@pytest.mark.parametrize("profile", ["21", "2026"])
def test_a_name_stays_text_in_fl(profile):
    with Studio(profile=profile) as fl:
        agent = fl.agent()
        for name in NAMES:
            agent("channel_set_name", index=4, name=name)
            agent("mixer_set_name", track=3, name=name)
            state = fl.state()
            assert state["channel_details"][4]["name"] == state["mixer"][3]["name"] == name
            assert agent("channel_info", index=4)["name"] == name


@pytest.mark.parametrize("name", NAMES, ids=range(len(NAMES)))
def test_a_name_of_fls_folder_or_of_a_file_stays_text_in_the_baked_script(tmp_path, name):
    data = tmp_path / name
    file = tmp_path / f"{name}.mid"
    (data / "FL Studio/Settings").mkdir(parents=True)
    file.write_bytes(MIDI_FILE)
    with Studio() as installer:
        installer.environment["HUMROLL_FL_DIR"] = str(data)
        assert installer.humroll("fl", "install").returncode == 0
    with Studio(options=("--folder", data)) as fl:
        sent = fl.humroll("send", file, "--channel", "4")
        assert sent.returncode == 0 and fl.notes(1, 4) == [(60, 0, 96)], sent
    assert sorted(tmp_path.iterdir()) == [data, file] and not os.path.exists("owned")


def test_the_doctor_names_a_folder_that_has_gone(tmp_path):
    with Studio() as fl:
        fl.environment["HUMROLL_FL_DIR"] = str(tmp_path / "unplugged")
        run = fl.humroll("fl", "doctor")
        assert run.returncode == 1 and "unplugged is not there" in run.stdout, run


def mangled(value, rng):
    if value and isinstance(value, dict | list) and rng.random() < 0.9:
        place = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[place] = mangled(value[place], rng)
        return value
    return rng.choice(
        [odd for odd in ODD if isinstance(odd, str) == isinstance(value, str) or rng.random() < 0.1]
    )


def test_any_damage_to_a_tools_arguments_gets_an_answer():
    rng = random.Random(os.environ.get("PROPTEST_RNG_SEED", "1"))
    # These go on in real time, for as long as they are told to.
    in_real_time = ("automation_", "mixer_peak_watch")
    cases = [case for case in CASES if case.arguments and not case.tool.startswith(in_real_time)]
    with Studio() as fl:
        agent = fl.agent()
        for _ in range(int(os.environ.get("PROPTEST_CASES", "4000")) // 10):
            case = rng.choice(cases)
            arguments = mangled(case.arguments, rng)
            if isinstance(arguments, dict):
                result = agent.attempt(case.tool, **arguments)
                assert result.get("code") not in ("internal", "fl_error"), (case.tool, arguments, result)
