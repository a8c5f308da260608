"""The channels module. An index follows the group that the rack shows, unless told otherwise."""

from __future__ import annotations

from typing import ClassVar

from ..edits import Kind
from ..project import Channel
from .events import CHANNEL_PAN_STEPS, CHANNEL_VOLUME_STEPS, EVENTS_PER_ITEM
from .module import at, decibels, is_solo, signed_color, since, stored
from .steps import Steps

CT_SAMPLER, CT_GENERATOR, CT_AUTO_CLIP = 0, 2, 5
OF_RANGE, IN_CENTS, THE_RANGE = range(3)
SWING_STEPS = 128


class Channels(Steps):
    REFRESH_FLAGS = 0x10000
    LATER_PARAMETERS: ClassVar[dict[str, int]] = {"useGlobalIndex": 33}

    def _channel(self, index: int, is_global: bool) -> Channel:
        return self._project.channels[self._channel_index(index, is_global)]

    def channelCount(self, globalCount: bool = False) -> int:
        return len(self._rack(globalCount))

    def getChannelIndex(self, index: int) -> int:
        return self._channel_index(index, False)

    def getRecEventId(self, index: int, useGlobalIndex: bool = False) -> int:
        return self._channel_index(index, useGlobalIndex) * EVENTS_PER_ITEM

    @since(19)
    def getChannelType(self, index: int, useGlobalIndex: bool = False) -> int:
        channel = self._channel(index, useGlobalIndex)
        if channel.is_automation_clip:
            return CT_AUTO_CLIP
        return CT_GENERATOR if channel.plugin else CT_SAMPLER

    def getChannelName(self, index: int, useGlobalIndex: bool = False) -> str:
        return self._channel(index, useGlobalIndex).name

    def setChannelName(self, index: int, name: str, useGlobalIndex: bool = False) -> None:
        channel = self._channel(index, useGlobalIndex)
        self._set(channel, name=name or (channel.plugin.name if channel.plugin else "Sampler"))

    def getChannelColor(self, index: int, useGlobalIndex: bool = False) -> int:
        return signed_color(self._channel(index, useGlobalIndex).color)

    def setChannelColor(self, index: int, color: int, useGlobalIndex: bool = False) -> None:
        self._set(self._channel(index, useGlobalIndex), color=color & 0xFFFFFF)

    def getChannelVolume(self, index: int, mode: bool = False, useGlobalIndex: bool = False) -> float:
        volume = self._channel(index, useGlobalIndex).volume
        return decibels(volume, unity=1) if mode else volume

    def setChannelVolume(
        self, index: int, volume: float, pickupMode: int = 0, useGlobalIndex: bool = False
    ) -> None:
        self._turn(
            self._channel(index, useGlobalIndex), "volume", stored(volume, CHANNEL_VOLUME_STEPS), pickupMode
        )

    def getChannelPan(self, index: int, useGlobalIndex: bool = False) -> float:
        return self._channel(index, useGlobalIndex).pan

    def setChannelPan(
        self, index: int, pan: float, pickupMode: int = 0, useGlobalIndex: bool = False
    ) -> None:
        self._turn(
            self._channel(index, useGlobalIndex), "pan", stored(pan, CHANNEL_PAN_STEPS, -1), pickupMode
        )

    @since(8)
    def getChannelPitch(self, index: int, mode: int = 0, useGlobalIndex: bool = False) -> float:
        channel = self._channel(index, useGlobalIndex)
        fraction = channel.pitch_cents / (100 * channel.pitch_range)
        return at((fraction, channel.pitch_cents, channel.reported_pitch_range), mode, "pitch mode")

    @since(8)
    def setChannelPitch(
        self, index: int, value: float, mode: int = 0, pickupMode: int = 0, useGlobalIndex: bool = False
    ) -> None:
        channel = self._channel(index, useGlobalIndex)
        reach = 100 * channel.pitch_range
        if mode == THE_RANGE:  # Broken in FL: only the getter believes it.
            self._set(channel, reported_pitch_range=int(value))
        else:
            cents = value if mode == IN_CENTS else value * reach
            self._turn(channel, "pitch_cents", round(min(max(cents, -reach), reach)), pickupMode)

    def isChannelMuted(self, index: int, useGlobalIndex: bool = False) -> int:
        return int(self._channel(index, useGlobalIndex).muted)

    def muteChannel(self, index: int, value: int = -1, useGlobalIndex: bool = False) -> None:
        self._flip(self._channel(index, useGlobalIndex), "muted", value)

    def isChannelSolo(self, index: int, useGlobalIndex: bool = False) -> int:
        return int(is_solo(self._channel(index, useGlobalIndex), self._project.channels))

    def soloChannel(self, index: int, useGlobalIndex: bool = False) -> None:
        if self._switches["unsolo"] == "ignored" and self.isChannelSolo(index, useGlobalIndex):
            self._edit(None)
        else:
            self._solo(self._channel(index, useGlobalIndex), self._project.channels, -1)

    @since(42)
    def getSwing(self) -> float:
        return self._project.swing

    @since(42)
    def setSwing(self, value: float) -> None:
        self._set(self._project, swing=stored(value, SWING_STEPS))

    def getTargetFxTrack(self, index: int, useGlobalIndex: bool = False) -> int:
        return self._channel(index, useGlobalIndex).mixer_track

    def setTargetFxTrack(self, channelIndex: int, mixerIndex: int, useGlobalIndex: bool = False) -> None:
        track = at(range(len(self._project.tracks)), min(mixerIndex, self._project.last_insert), "track")
        self._set(self._channel(channelIndex, useGlobalIndex), mixer_track=track)

    @since(5)
    def selectedChannel(self, canBeNone: bool = False, offset: int = 0, indexGlobal: bool = False) -> int:
        channels = self._project.channels
        selected = [place for place, index in enumerate(self._rack(indexGlobal)) if channels[index].selected]
        if 0 <= offset < len(selected):
            return selected[offset]
        return -1 if canBeNone else 0

    def channelNumber(self, canBeNone: bool = False, offset: int = 0) -> int:
        return self.selectedChannel(canBeNone, offset, True)

    def isChannelSelected(self, index: int, useGlobalIndex: bool = False) -> int:
        return int(self._channel(index, useGlobalIndex).selected)

    @since(8)
    def selectOneChannel(self, index: int, useGlobalIndex: bool = False) -> None:
        only = self._channel_index(index, useGlobalIndex)
        self._edit(lambda: self._project.select_channel(only), Kind.VIEW)

    def selectChannel(self, index: int, value: int = -1, useGlobalIndex: bool = False) -> None:
        self._flip(self._channel(index, useGlobalIndex), "selected", value, Kind.VIEW)

    def selectAll(self) -> None:
        self._select_every(self._project.channels[self._rack(False).start :], True)

    def deselectAll(self) -> None:
        self._select_every(self._project.channels[self._rack(False).start :], False)

    def midiNoteOn(self, indexGlobal: int, note: int, velocity: int, channel: int = -1) -> None:
        index, project = self._channel_index(indexGlobal, True), self._project
        self._edit(lambda: project.play(index, note, velocity, self._fl.clock()), Kind.ANYTIME)

    @since(9)
    def getActivityLevel(self, index: int, useGlobalIndex: bool = False) -> float:
        return self._project.voices.activity(self._channel_index(index, useGlobalIndex), self._fl.clock())

    def showCSForm(self, index: int, state: int = 1, useGlobalIndex: bool = False) -> None:
        project, channel = self._project, self._channel_index(index, useGlobalIndex)

        def change() -> None:
            shown = (channel, -1) not in project.open_editors if state < 0 else bool(state)
            project.show_editor(channel, -1, shown)

        self._edit(change, Kind.VIEW)

    def showEditor(self, index: int, value: int = -1, useGlobalIndex: bool = False) -> None:
        self.showCSForm(index, value, useGlobalIndex)

    def focusEditor(self, index: int, useGlobalIndex: bool = False) -> None:
        self.showCSForm(index, 1, useGlobalIndex)
