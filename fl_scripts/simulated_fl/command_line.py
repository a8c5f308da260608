"""The `simulate` command."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from . import installation, switches
from .ports import Ports, listen
from .studio import Studio

TICK_SECONDS = 0.01
SECONDS_TO_OBEY_A_SIGNAL = 5


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="simulate",
        usage="%(prog)s [--profile VERSION] [--set SWITCH]... [--dump FILE] [OPTION]... -- COMMAND...",
        description="Starts a simulated FL Studio with humroll's scripts, and runs COMMAND connected to it.",
        epilog="switches:\n" + switches.summary(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--profile", choices=switches.PROFILES, default=switches.DEFAULT_PROFILE)
    parser.add_argument("--set", action="append", default=[], metavar="SWITCH", help="NAME=VALUE, see below")
    parser.add_argument("--dump", type=Path, metavar="FILE", help="keep FL's state in FILE, as JSON")
    parser.add_argument("--folder", type=Path, metavar="DIR", help="use this user data folder as it is")
    parser.add_argument("--jack", action="store_true", help="carry MIDI over real JACK ports")
    parser.add_argument("command", nargs="+", metavar="COMMAND")
    options = parser.parse_args(arguments)
    try:
        for switch in options.set:
            switches.parse(switch)
    except ValueError as error:
        parser.error(str(error))
    if options.dump and options.dump.exists() and not options.dump.is_file():
        parser.error(f"{options.dump} is not a regular file; give --dump the name of one")
    return options


def install(command: list[str], environment: dict[str, str]) -> None:
    humroll = shutil.which("humroll")
    if humroll is None and Path(command[0]).stem == "humroll":
        humroll = shutil.which(command[0])
    if humroll is None:
        sys.exit("simulate: humroll, which installs the scripts, is not on PATH; add its folder")
    result = subprocess.run(
        [humroll, "fl", "install"],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if result.returncode:
        sys.exit(f"simulate: `humroll fl install` failed: {result.stderr.decode(errors='replace')}")


def plug_into_jack(ports: Ports) -> Callable[[], None]:
    """Returns the way to unplug."""
    try:
        from .jack_cable import JackCable

        return JackCable(ports).close
    except Exception as error:  # The package's own error types may be what is missing.
        sys.exit(f"simulate: --jack needs the JACK-Client package and a running JACK server: {error}")


def supervise(command: list[str], environment: dict[str, str], ports: Ports, signals: list[int]) -> int:
    """Keeps FL's clock running until the command ends, and returns its status as a shell would."""
    try:
        child = subprocess.Popen(command, env=environment)
    except OSError as error:
        print(f"simulate: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    kill_at = float("inf")
    while child.poll() is None:
        if signals:
            child.send_signal(signals.pop())
            kill_at = min(kill_at, time.monotonic() + SECONDS_TO_OBEY_A_SIGNAL)
        if time.monotonic() > kill_at:
            child.kill()
        ports.pass_time()
        time.sleep(TICK_SECONDS)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


def main(arguments: list[str]) -> int:
    options = parse(arguments)
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: signals.append(received))

    with tempfile.TemporaryDirectory(prefix="simulated-fl-") as scratch:
        folder = (options.folder or Path(scratch, "Image-Line")).resolve()
        own_home = {"HUMROLL_HOME": str(Path(scratch, "home"))}
        environment = own_home | dict(os.environ) | {"HUMROLL_FL_DIR": str(folder)}
        if options.folder is None:
            (folder / "FL Studio" / "Settings").mkdir(parents=True)
            installation.write_plugin_database(folder)
            install(options.command, environment | own_home)

        profile = switches.PROFILES[options.profile]
        try:
            copies = [Studio(folder, profile, options.set)]
        except ValueError as error:
            sys.exit(f"simulate: {error}")
        if copies[0].switches["copies"] == "2":
            copies.append(Studio(folder, profile, options.set))
        for copy in copies:
            copy.start()
        try:
            ports = Ports(copies, options.dump, uses_jack=options.jack)
        except OSError as error:
            sys.exit(f"simulate: cannot write {options.dump}: {error.strerror}")
        environment["HUMROLL_FL_SIM"] = listen(ports.serve_wires)
        environment["SIMULATED_FL_USER"] = listen(ports.serve_user)
        unplug = plug_into_jack(ports) if options.jack else None
        try:
            return supervise(options.command, environment, ports, signals)
        finally:
            ports.close()
            if unplug:
                unplug()
