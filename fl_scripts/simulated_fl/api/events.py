"""REC events: the number of each control that can be automated, and its raw range."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..faults import Crash
from ..instruments import FINEST_STEPS, Plugin
from ..project import SLOTS

if TYPE_CHECKING:
    from ..studio import Studio

EVENTS_PER_ITEM = 0x10000
SLOTS_PER_TRACK_ID = 64
REC_CHAN_VOL, REC_CHAN_PAN = 0, 1
REC_CHAN_PIANO_ROLL = 0x4000
REC_PLUGIN_BASE = 0x8000
REC_PLUG_FIRST = 0x20000000
REC_PLUG_MUTE, REC_PLUG_MIX_LEVEL = 0x20001F00, 0x20001F01
REC_MIXER_VOL, REC_MIXER_PAN = 0x20001FC0, 0x20001FC1
REC_GLOBAL_FIRST = 0x40000000
REC_TEMPO = 0x40000005

REC_UPDATE_VALUE, REC_GET_VALUE, REC_UPDATE_CONTROL, REC_FROM_MIDI, REC_STORE = 1, 2, 16, 32, 64
FROM_MIDI_MAX = 2**30

CHANNEL_VOLUME_STEPS, CHANNEL_PAN_STEPS = 12800, 6400
TRACK_VOLUME_STEPS, TRACK_PAN_STEPS = 16000, 6400
SLOT_MIX_STEPS = 12800
TEMPO_THOUSANDTHS = range(10_000, 522_001)


@dataclass
class Control:
    """Its value, in the unit of the ordinary getter, is (raw - zero) / steps."""

    name: str
    raw: range
    steps: int
    read: Callable[[], float]
    write: Callable[[float], object]
    zero: int = 0
    is_undoable: bool = True


def plugin_id(track: int, slot: int) -> int:
    return (track * SLOTS_PER_TRACK_ID + slot) * EVENTS_PER_ITEM


def find_control(fl: Studio, event: int) -> Control:
    project = fl.project

    def knob(name: str, target: object, field: str, raw: range, steps: int, zero: int = 0) -> Control:
        def write(value: float) -> None:
            project.history.assign(target, **{field: value})

        return Control(name + field, raw, steps, lambda: getattr(target, field), write, zero)

    item, number = divmod(event % REC_PLUG_FIRST, EVENTS_PER_ITEM)
    track, slot = divmod(item, SLOTS_PER_TRACK_ID)
    if event == REC_TEMPO:
        return knob("", project, "tempo", TEMPO_THOUSANDTHS, 1000)
    if 0 <= event < REC_PLUG_FIRST and item < len(project.channels):
        channel, name = project.channels[item], f"channel {item} "
        if number == REC_CHAN_VOL:
            return knob(name, channel, "volume", range(CHANNEL_VOLUME_STEPS + 1), CHANNEL_VOLUME_STEPS)
        if number == REC_CHAN_PAN:
            steps = CHANNEL_PAN_STEPS
            return knob(name, channel, "pan", range(2 * steps + 1), steps, zero=steps)
        return parameter(fl, name, channel.plugin, number - REC_PLUGIN_BASE)
    if REC_PLUG_FIRST <= event < REC_GLOBAL_FIRST and track < len(project.tracks) and slot < SLOTS:
        strip, name = project.tracks[track], f"mixer {track} "
        if event - plugin_id(track, 0) == REC_MIXER_VOL:
            return knob(name, strip, "volume", range(TRACK_VOLUME_STEPS + 1), TRACK_VOLUME_STEPS)
        if event - plugin_id(track, 0) == REC_MIXER_PAN:
            return knob(name, strip, "pan", range(-TRACK_PAN_STEPS, TRACK_PAN_STEPS + 1), TRACK_PAN_STEPS)
        effect, name = strip.slots[slot], f"{name}slot {slot} "
        if event - plugin_id(track, slot) == REC_PLUG_MIX_LEVEL:
            return knob(name, effect, "mix", range(SLOT_MIX_STEPS + 1), SLOT_MIX_STEPS)
        if event - plugin_id(track, slot) == REC_PLUG_MUTE:
            # Despite its name, the largest value means on, with or without REC_FromMIDI.
            switch = knob(name, effect, "active", range(FROM_MIDI_MAX + 1), FROM_MIDI_MAX)
            return replace(switch, write=lambda value: project.history.assign(effect, active=value >= 0.5))
        return parameter(fl, name, effect.plugin, number - REC_PLUGIN_BASE)
    raise Crash(f"the event {event:#x} of no control")


def parameter(fl: Studio, owner: str, plugin: Plugin | None, index: int) -> Control:
    if plugin is None or not 0 <= index < len(plugin.names):
        raise Crash(f"an event that {owner}lacks")
    return Control(
        f"{owner}parameter {index}",
        range(FINEST_STEPS + 1),
        FINEST_STEPS,
        lambda: plugin.value(index),
        lambda value: fl.write_parameter(plugin, index, value),
        is_undoable=False,
    )
