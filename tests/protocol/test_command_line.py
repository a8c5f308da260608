import re
import subprocess

import pytest

from studio import ROOT, assert_snapshot


def test_the_help_is_as_released(sandbox):
    def pages(*command):
        page = sandbox.run(*command, "--help", env=sandbox.environment | {"COLUMNS": "110"}).stdout
        yield f"$ humroll {' '.join([*command, '--help'])}\n{page}"
        for name in re.findall(r"^  (\S+)", page.partition("Commands:\n")[2].partition("\n\n")[0], re.M):
            if name != "help" or not command:
                yield from pages(*command, name)

    assert_snapshot(ROOT / "tests/protocol/help.txt", "\n".join(pages()))


def test_bash_completes_a_command_and_its_options(sandbox):
    def completed(*words):
        line = f"COMP_WORDS=(humroll {' '.join(words)}) COMP_CWORD={len(words)}"
        call = f"_humroll humroll {words[-1]} {('humroll', *words)[-2]}"
        script = f"{sandbox.run('completions', 'bash').stdout}\n{line}; {call}; echo ${{COMPREPLY[@]}}"
        return subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout.split()

    assert completed("tr") == ["transcribe"]
    assert completed("send", "--rep") == ["--replace"]


@pytest.mark.parametrize("name", ["a.wav", "a\n2026-01-01 1 ERROR forged.wav"])
def test_a_failure_is_one_line_of_the_log(sandbox, name):
    assert sandbox.run("send", name).returncode == 1
    lines = (sandbox.folder / "home/logs/humroll_rCURRENT.log").read_text().splitlines()
    assert lines and all(re.match(r"\d{4}-\d\d-\d\dT", line) and ".wav" in line for line in lines)


def test_the_log_keeps_three_files_of_a_megabyte(sandbox):
    logs = sandbox.folder / "home/logs"
    logs.mkdir(parents=True)
    for _ in range(5):
        with (logs / "humroll_rCURRENT.log").open("a") as log:
            log.write("old\n" * (1 << 18))
        sandbox.run("send", "a.wav")
    assert len(list(logs.iterdir())) == 3 and (logs / "humroll_rCURRENT.log").stat().st_size < 1000
