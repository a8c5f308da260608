"""The modules that a controller script imports, under FL's own names and signatures."""

from .arrangement import Arrangement
from .channels import Channels
from .device import Device
from .general import General
from .mixer import Mixer
from .module import Module
from .patterns import Patterns
from .playlist import Playlist
from .plugins import Plugins
from .transport import Transport
from .ui import Ui

MODULES: dict[str, type[Module]] = {
    kind.__name__.lower(): kind
    for kind in (Arrangement, Channels, Device, General, Mixer, Patterns, Playlist, Plugins, Transport, Ui)
}
