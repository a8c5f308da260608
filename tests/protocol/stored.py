"""The sketch that was stored in format 1, and what tests read of a sketch and its folder."""

from studio import ROOT

STORED = ROOT / "app/session/tests/format-1"


def lanes_of(humroll):
    def rows(lane):
        notes = humroll("read", format="notes", output=lane)["notes"]
        return [[note["start"], round(note["length"], 1), note["midi"]] for note in notes]

    return {lane: rows(lane) for lane in ("lane-1", "lane-3", "written")}


def close(sandbox, humroll):
    humroll("quit")
    assert sandbox.process.wait() == 0


def results(sketch, kind="*"):
    return sorted((sketch / "results").glob(f"{kind}-*.json"))


def stamps(sketch):
    """Each file but the lock, with its content and the time at which it was written."""
    files = (path for path in sketch.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
