"""The example page in headless Chromium. As a program, it passes each line through the page's console."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CLIENTS = Path(__file__).parents[2] / "assets/clients"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server --disable-sync
    --disable-background-networking --disable-component-update --remote-debugging-pipe"""
# Chromium looks for updates and the like, whatever it is told. So no name leads anywhere.
NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Page(ExitStack):
    def __init__(self):
        super().__init__()
        server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=CLIENTS)))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.callback(server.shutdown)
        profile = self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        flags = [*FLAGS.split(), NO_NAMES, f"--user-data-dir={profile}"] + ["--no-sandbox"] * (
            os.getuid() == 0
        )
        # Its protocol is on the descriptors 3 and 4.
        command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
        self.chromium = self.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        self.callback(self.chromium.terminate)
        self.session = {}
        self.unread = b""
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", **target, flatten=True)
        self.ask("Page.navigate", url=f"http://127.0.0.1:{server.server_port}/")
        self.until("document.readyState == 'complete' && document.title")

    def ask(self, method, **params):
        self.chromium.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode()
        )
        self.chromium.stdin.write(b"\0")
        self.chromium.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                more = self.chromium.stdout.read1()
                assert more, "Chromium has ended"
                self.unread += more
            message, _, self.unread = self.unread.partition(b"\0")
            if "id" in (message := json.loads(message)):
                assert "result" in message and "exceptionDetails" not in message["result"], message
                return message["result"]

    def run(self, expression):
        result = self.ask("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return result["result"].get("value")

    def until(self, expression):
        """The limit only keeps a broken test from hanging."""
        for _ in range(6000):
            if found := self.run(f"new Promise(done => setTimeout(done, 10)).then(() => {expression})"):
                return found
        raise AssertionError(f"never {expression}; the page says {self.run('news.value')}")

    def press(self, button, **fields):
        for field, text in fields.items():
            self.run(f"document.getElementById('{field}').value = {json.dumps(text)}")
        self.run(f"document.getElementById('{button}').click()")

    def connect(self, address, token):
        self.press("connect", address=address, token=token)
        return self.until("news.value")


if __name__ == "__main__":
    with Page() as page:
        assert page.connect(*sys.argv[1:]).startswith("Revision")
        for line in sys.stdin:
            page.press("send", request=line)
            print(page.until("reply.textContent"), flush=True)
