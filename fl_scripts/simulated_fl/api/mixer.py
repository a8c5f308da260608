"""The mixer module. Track 0 is the Master, and after the last insert comes an unusable "Current"."""

from __future__ import annotations

from ..edits import Kind
from ..project import EFFECT, SLOTS, UNITY, Band, Slot, Track
from .events import SLOT_MIX_STEPS, TEMPO_THOUSANDTHS, TRACK_PAN_STEPS, TRACK_VOLUME_STEPS, plugin_id
from .module import Module, at, decibels, is_solo, signed_color, since, stored

EQ_STEPS = 65536
SEPARATION_STEPS = 64


def eq_decibels(band: Band) -> float:
    return round((band.gain - 0.5) * 36, 1)


def eq_hertz(band: Band) -> float:
    """FL's curve is unknown. This one is no plain exponential, so that a caller has to search."""
    return float(round(10 * 1600 ** (band.frequency**0.8)))


class Mixer(Module):
    REFRESH_FLAGS = 0x7

    def _track(self, index: int) -> Track:
        tracks = self._project.tracks
        return Track("Current") if index == len(tracks) else at(tracks, index, "track")

    def _band(self, index: int, band: int) -> Band:
        return at(self._track(index).eq, band, "band")

    def _slot(self, index: int, slot: int) -> Slot:
        return at(self._track(index).slots, slot, "slot")

    def _destination(self, index: int) -> int:
        return at(range(len(self._project.tracks)), min(index, self._project.last_insert), "track")

    def _feeds(self, source: int, destination: int) -> bool:
        reached, waiting = set(), [source]
        while waiting:
            if (index := waiting.pop()) not in reached:
                reached.add(index)
                waiting += self._project.tracks[index].sends
        return destination in reached

    def _set_slot(self, index: int, slot: int, **fields: object) -> None:
        target = self._slot(index, slot)
        if self._switches["slot-writes"] == "ignored":
            self._edit(None)
        else:
            self._set(target, **fields)

    def trackCount(self) -> int:
        return len(self._project.tracks) + 1

    @since(38)
    def getTrackCount(self) -> int:
        return self._project.last_insert

    def getTrackInfo(self, mode: int) -> int:
        last = self._project.last_insert
        return at((0, 1, last, last + 1), mode, "mode")

    def getCurrentTempo(self, asInt: bool = False) -> float:
        # Measured: the flag means the reverse of its name.
        return self._project.tempo if asInt else round(self._project.tempo * 1000)

    @since(38)
    def setCurrentTempo(self, tempo: float, asInt: bool = False) -> None:
        thousandths = round(tempo * 1000 if self._switches["set-tempo"] == "bpm" else tempo)
        if thousandths in TEMPO_THOUSANDTHS:
            self._set(self._project, tempo=thousandths / 1000)
        else:
            self._edit(None)

    def getRecPPS(self) -> int:
        return self._project.step_ticks

    def getSongTickPos(self, mode: int = 0) -> float:
        return self._project.playhead.position if mode else self._project.playhead.tick

    def getSongStepPos(self) -> int:
        return self._project.playhead.tick // self._project.step_ticks

    def getTrackName(self, index: int) -> str:
        return self._track(index).name or self._project.track_name(index)

    def setTrackName(self, index: int, name: str) -> None:
        self._set(self._track(index), name=name)

    def getTrackColor(self, index: int) -> int:
        return signed_color(self._track(index).color)

    def setTrackColor(self, index: int, color: int) -> None:
        self._set(self._track(index), color=color & 0xFFFFFF)

    def getTrackVolume(self, index: int, mode: int = 0) -> float:
        volume = self._track(index).volume
        return decibels(volume, UNITY) if mode else volume

    def setTrackVolume(self, index: int, volume: float, pickupMode: int = 0) -> None:
        self._turn(self._track(index), "volume", stored(volume, TRACK_VOLUME_STEPS), pickupMode)

    def getTrackPeaks(self, index: int, mode: int) -> float:
        self._track(index)
        left, right = self._fl.meters.read(index)
        return at((left, right, max(left, right)), mode, "peak mode")

    def getTrackPan(self, index: int) -> float:
        return self._track(index).pan

    def setTrackPan(self, index: int, pan: float, pickupMode: int = 0) -> None:
        self._turn(self._track(index), "pan", stored(pan, TRACK_PAN_STEPS, -1), pickupMode)

    @since(12)
    def getTrackStereoSep(self, index: int) -> float:
        return self._track(index).stereo_separation

    @since(12)
    def setTrackStereoSep(self, index: int, pan: float, pickupMode: int = 0) -> None:
        self._turn(self._track(index), "stereo_separation", stored(pan, SEPARATION_STEPS, -1), pickupMode)

    def isTrackMuted(self, index: int) -> int:
        return int(self._track(index).muted)

    def muteTrack(self, index: int, value: int = -1) -> None:
        self._flip(self._track(index), "muted", value)

    def isTrackEnabled(self, index: int) -> int:
        return int(not self._track(index).muted)

    def enableTrack(self, index: int) -> None:
        self.muteTrack(index)

    def isTrackSolo(self, index: int) -> int:
        return int(is_solo(self._track(index), self._project.tracks[1:]))

    def soloTrack(self, index: int, value: int = -1, mode: int = -1) -> None:
        self._solo(self._track(index), self._project.tracks[1:], value)

    def isTrackArmed(self, index: int) -> int:
        return int(self._track(index).armed)

    def armTrack(self, index: int) -> None:
        self._flip(self._track(index), "armed", kind=Kind.FINAL)

    @since(19)
    def isTrackSlotsEnabled(self, index: int) -> int:
        return int(self._track(index).slots_enabled)

    @since(19)
    def enableTrackSlots(self, index: int, value: bool = False) -> None:
        self._flip(self._track(index), "slots_enabled", value)

    @since(19)
    def isTrackRevPolarity(self, index: int) -> int:
        return int(self._track(index).polarity_reversed)

    @since(19)
    def revTrackPolarity(self, index: int, value: bool = False) -> None:
        self._flip(self._track(index), "polarity_reversed", value)

    @since(19)
    def isTrackSwapChannels(self, index: int) -> int:
        return int(self._track(index).channels_swapped)

    @since(19)
    def swapTrackChannels(self, index: int, value: bool = False) -> None:
        self._flip(self._track(index), "channels_swapped", value)

    def trackNumber(self) -> int:
        return self._project.current_track

    def setTrackNumber(self, trackNumber: int, flags: int = 0) -> None:
        self._track(trackNumber)
        self._edit(lambda: self._project.select_track(trackNumber), Kind.VIEW)

    @since(27)
    def setActiveTrack(self, index: int) -> None:
        self.setTrackNumber(index)

    def isTrackSelected(self, index: int) -> int:
        return int(self._track(index).selected)

    def selectTrack(self, index: int) -> None:
        self._flip(self._track(index), "selected", kind=Kind.VIEW)

    def selectAll(self) -> None:
        self._select_every(self._project.tracks, True)

    def deselectAll(self) -> None:
        self._select_every(self._project.tracks, False)

    def getRouteSendActive(self, index: int, destIndex: int) -> int:
        self._track(destIndex)
        return int(destIndex in self._track(index).sends)

    def setRouteTo(self, index: int, destIndex: int, value: bool, updateUI: bool = False) -> None:
        project, track, destination = self._project, self._track(index), self._destination(destIndex)

        def change() -> None:
            sends = dict(track.sends)
            if not value:
                sends.pop(destination, None)
            elif index and destination not in sends and not self._feeds(destination, index):
                sends[destination] = UNITY
                project.unannounced_routes.add((index, destination))
            project.history.assign(track, sends=sends)
            if updateUI:
                project.unannounced_routes.clear()

        self._edit(change)

    def afterRoutingChanged(self) -> None:
        self._edit(self._project.unannounced_routes.clear, Kind.VIEW)

    @since(36)
    def getRouteToLevel(self, index: int, destIndex: int) -> float:
        if not self.getRouteSendActive(index, destIndex):
            raise RuntimeError("The tracks are not routed")
        return self._track(index).sends[destIndex]

    @since(36)
    def setRouteToLevel(self, index: int, destIndex: int, level: float) -> None:
        project, track = self._project, self._track(index)
        self._track(destIndex)

        def change() -> None:
            if destIndex in track.sends and (index, destIndex) not in project.unannounced_routes:
                sends = track.sends | {destIndex: stored(level, TRACK_VOLUME_STEPS)}
                project.history.assign(track, sends=sends)

        self._edit(change)

    @since(23)
    def linkChannelToTrack(self, channel: int, track: int, select: bool = False) -> None:
        project, destination = self._project, self._destination(track)
        target = project.channels[self._channel_index(channel, False)]

        def change() -> None:
            project.history.assign(target, mixer_track=destination)
            if select:
                project.select_track(destination)

        self._edit(change)

    def linkTrackToChannel(self, mode: int) -> None:
        """Routes the selected channels to the current track, or to those from it onward."""
        project = self._project

        def change() -> None:
            for place, channel in enumerate(each for each in project.channels if each.selected):
                track = self._destination(project.current_track + (place if mode else 0))
                project.history.assign(channel, mixer_track=track)

        self._edit(change)

    @since(35)
    def getEqBandCount(self) -> int:
        return len(self._project.tracks[0].eq)

    @since(35)
    def getEqGain(self, index: int, band: int, mode: int = 0) -> float:
        return eq_decibels(self._band(index, band)) if mode else self._band(index, band).gain

    @since(35)
    def setEqGain(self, index: int, band: int, value: float) -> None:
        self._set(self._band(index, band), gain=stored(value, 3600))

    @since(35)
    def getEqFrequency(self, index: int, band: int, mode: int = 0) -> float:
        return eq_hertz(self._band(index, band)) if mode else self._band(index, band).frequency

    @since(35)
    def setEqFrequency(self, index: int, band: int, value: float) -> None:
        self._set(self._band(index, band), frequency=stored(value, EQ_STEPS))

    @since(35)
    def getEqBandwidth(self, index: int, band: int) -> float:
        return self._band(index, band).bandwidth

    @since(35)
    def setEqBandwidth(self, index: int, band: int, value: float) -> None:
        self._set(self._band(index, band), bandwidth=stored(value, EQ_STEPS))

    def getTrackPluginId(self, index: int, plugIndex: int) -> int:
        self._slot(index, plugIndex)
        return plugin_id(index, plugIndex)

    def isTrackPluginValid(self, index: int, plugIndex: int) -> int:
        return int(plugIndex < SLOTS and self._slot(index, plugIndex).plugin is not None)

    @since(37)
    def getPluginMixLevel(self, index: int, plugIndex: int) -> float:
        return self._slot(index, plugIndex).mix

    @since(37)
    def setPluginMixLevel(self, index: int, plugIndex: int, value: float, pickupMode: int = 0) -> None:
        self._set_slot(index, plugIndex, mix=stored(value, SLOT_MIX_STEPS))

    @since(40)
    def getPluginMuteState(self, index: int, plugIndex: int) -> int:
        """Measured: 1 means active, and an empty slot answers too."""
        return int(self._slot(index, plugIndex).active)

    @since(40)
    def setPluginMuteState(self, index: int, plugIndex: int, value: int) -> None:
        self._set_slot(index, plugIndex, active=bool(value))

    @since(25)
    def focusEditor(self, index: int, plugIndex: int) -> None:
        is_there = self.isTrackPluginValid(index, plugIndex)
        self._edit((lambda: self._project.show_editor(index, plugIndex)) if is_there else None, Kind.VIEW)

    @since(25)
    def getActiveEffectIndex(self) -> tuple[int, int] | None:
        return self._project.focused_editor if self._project.focused_window == EFFECT else None
