"""MCP's conformance scenarios that need no fixture. scripts/test-compatibility installs and runs them."""

import re
import socket
import socketserver
import subprocess
import threading

import pytest

from studio import Studio

SCENARIOS = (
    "server-initialize ping tools-list resources-list server-sse-multiple-streams dns-rebinding-protection"
)


def pump(source, sink, change):
    try:
        while data := source.recv(1 << 16):
            sink.sendall(change(data))
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        pass  # The other side has hung up.


@pytest.fixture(scope="module")
def url():
    """The suite cannot send a token, so a relay adds it, and turns its own port into the server's."""
    with Studio() as fl:
        _, port = fl.server("mcp", "--http", "127.0.0.1:0", "--tools", "all")
        bearer = f" HTTP/1.1\r\nAuthorization: Bearer {fl.token()}\r\n".encode()

        def authorised(data):
            data = re.sub(rb"(?<=127.0.0.1:)%d" % relay.server_address[1], b"%d" % port, data)
            return data.replace(b" HTTP/1.1\r\n", bearer)

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with socket.create_connection(("127.0.0.1", port)) as server:
                    threading.Thread(
                        target=pump, args=(self.request, server, authorised), daemon=True
                    ).start()
                    pump(server, self.request, bytes)

        relay = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}/mcp"


@pytest.mark.parametrize("scenario", SCENARIOS.split())
def test_a_scenario(url, scenario, tmp_path):
    command = ["conformance", "server", "--url", url, "--scenario", scenario]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0 and re.search(r"Passed: ([1-9]\d*)/\1, 0 failed", run.stdout), (
        run.stdout + run.stderr
    )
