#!/usr/bin/env python3
"""A client of humroll's line protocol over TCP, in the standard library alone.

    humroll serve SKETCH --listen 127.0.0.1:7656
    echo '{"op": "status"}' | client.py 127.0.0.1:7656 TOKEN_FILE

As a program it sends each line of its input and prints the reply. As a module:

    with Humroll("127.0.0.1:7656", token) as humroll:
        notes = humroll.call("read", format="notes")["notes"]
"""

from __future__ import annotations

import argparse
import json
import socket
import sys
from pathlib import Path
from typing import Any


class RefusalError(Exception):
    """`error` has the reply's code, its message, and whatever helps to go on."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.error = error


class Humroll:
    def __init__(self, address: str, token: str | None = None, name: str = "Python") -> None:
        host, _, port = address.rpartition(":")
        with socket.create_connection((host.strip("[]"), int(port))) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._lines = connection.makefile("rwb")
        self.call("status", token=token, client=name)

    def __enter__(self) -> Humroll:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()

    def exchange(self, line: bytes) -> bytes:
        """Sends a request as it is, and returns the line of its reply."""
        self._lines.write(line.strip() + b"\n")
        self._lines.flush()
        if reply := self._lines.readline():
            return reply
        raise ConnectionError("humroll has closed the connection")

    def call(self, op: str, /, **fields: object) -> dict[str, Any]:
        """Returns an operation's result, or raises RefusalError."""
        reply = json.loads(self.exchange(json.dumps({"op": op, **fields}).encode()))
        if "error" in reply:
            raise RefusalError(reply["error"])
        result: dict[str, Any] = reply["ok"]
        return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Sends each line of the input to humroll, and prints the reply."
    )
    parser.add_argument("address", help="HOST:PORT, as humroll said it")
    parser.add_argument("token_file", nargs="?", type=Path, help="unless humroll was given --no-token")
    arguments = parser.parse_args()
    try:
        token = arguments.token_file and arguments.token_file.read_text("utf-8-sig")
        with Humroll(arguments.address, token) as humroll:
            for line in filter(bytes.strip, sys.stdin.buffer):
                sys.stdout.buffer.write(humroll.exchange(line))
                sys.stdout.buffer.flush()
    except (OSError, ValueError, RefusalError) as cause:
        sys.exit(
            f"error: {cause}\nCheck the address and the token's file against what humroll said at its start."
        )


if __name__ == "__main__":
    main()
