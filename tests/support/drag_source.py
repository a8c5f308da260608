"""A small window out of which the file named on the command line can be dragged."""

import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

address = Path(sys.argv[1]).resolve().as_uri()
handle = Gtk.Button(label="file")
handle.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
handle.drag_source_add_uri_targets()
handle.connect("drag-data-get", lambda _widget, _drag, data, *_: data.set_uris([address]))
handle.connect("drag-end", lambda *_: print("dropped", flush=True))

window = Gtk.Window(child=handle, default_width=100, default_height=100)
window.move(1250, 50)
window.connect("map-event", lambda *_: print("shown", flush=True))
window.show_all()
Gtk.main()
