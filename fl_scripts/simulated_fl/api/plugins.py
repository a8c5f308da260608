"""The plugins module. With slot -1 an index is a channel, and otherwise a mixer track."""

from __future__ import annotations

from typing import ClassVar

from ..edits import Kind
from ..faults import Crash
from ..instruments import Plugin
from ..project import SLOTS
from .module import PICKUP_REACH, Module, at, since

FPN_PARAM, FPN_PARAM_VALUE, FPN_PRESET = 0, 1, 6
CURRENT_PRESET = -1
PRESET_SECONDS = 0.1
PRESET_STEPS_THAT_HANG = 100


class Plugins(Module):
    REFRESH_FLAGS = 0x1000
    LATER_PARAMETERS: ClassVar[dict[str, int]] = {"useGlobalIndex": 26}

    def _find(self, index: int, slot: int, is_global: bool) -> Plugin | None:
        if slot == -1:
            return self._project.plugin(self._channel_index(index, is_global), slot)
        return at(self._project.tracks, index, "track").slots[at(range(SLOTS), slot, "slot")].plugin

    def _plugin(self, index: int, slot: int, is_global: bool, parameter: int | None = None) -> Plugin:
        plugin = self._find(index, slot, is_global)
        if plugin is None:
            raise TypeError("Plugin not valid")
        if parameter is not None:
            at(plugin.names, parameter, "parameter")
        return plugin

    def _step_preset(self, plugin: Plugin, steps: int) -> None:
        if len(self._fl.timers) + self._fl.edits.waiting >= PRESET_STEPS_THAT_HANG:
            raise Crash("a flood of preset changes")
        self._edit(lambda: self._fl.after(PRESET_SECONDS, lambda: plugin.step_preset(steps)), Kind.FINAL)

    def isValid(self, index: int, slotIndex: int = -1, useGlobalIndex: bool = False) -> int:
        return int(self._find(index, slotIndex, useGlobalIndex) is not None)

    def getPluginName(
        self, index: int, slotIndex: int = -1, userName: bool = False, useGlobalIndex: bool = False
    ) -> str:
        plugin = self._plugin(index, slotIndex, useGlobalIndex)
        if userName and slotIndex == -1:
            return self._project.channels[self._channel_index(index, useGlobalIndex)].name
        return plugin.name

    def getParamCount(self, index: int, slotIndex: int = -1, useGlobalIndex: bool = False) -> int:
        return len(self._plugin(index, slotIndex, useGlobalIndex).names)

    def getParamName(
        self, paramIndex: int, index: int, slotIndex: int = -1, useGlobalIndex: bool = False
    ) -> str:
        return self._plugin(index, slotIndex, useGlobalIndex, paramIndex).names[paramIndex]

    def getParamValue(
        self, paramIndex: int, index: int, slotIndex: int = -1, useGlobalIndex: bool = False
    ) -> float:
        plugin = self._plugin(index, slotIndex, useGlobalIndex, paramIndex)
        return plugin.reported_value(paramIndex, self._fl.clock())

    def setParamValue(
        self,
        value: float,
        paramIndex: int,
        index: int,
        slotIndex: int = -1,
        pickupMode: int = 0,
        useGlobalIndex: bool = False,
    ) -> None:
        plugin = self._plugin(index, slotIndex, useGlobalIndex, paramIndex)
        value = plugin.nearest(paramIndex, value)
        if pickupMode and abs(plugin.value(paramIndex) - value) > PICKUP_REACH:
            self._edit(None)
        elif self._switches["plugin-writes"] == "twice" and plugin.first_writes.get(paramIndex) != value:
            self._edit(None)
            plugin.first_writes[paramIndex] = value
        else:
            self._edit(lambda: self._fl.write_parameter(plugin, paramIndex, value), Kind.FINAL)
            plugin.first_writes.pop(paramIndex, None)

    def getParamValueString(
        self,
        paramIndex: int,
        index: int,
        slotIndex: int = -1,
        pickupMode: int = 0,
        useGlobalIndex: bool = False,
    ) -> str:
        is_global = useGlobalIndex
        if self._switches["value-string"] == "four-arguments":
            _, arguments = self._fl.edits.call
            if len(arguments) > 4:
                raise TypeError("function takes at most 4 arguments (5 given)")
            is_global = bool(pickupMode)
        return self._plugin(index, slotIndex, is_global, paramIndex).text(paramIndex, self._fl.clock())

    def getName(
        self,
        index: int,
        slotIndex: int = -1,
        flag: int = 0,
        paramIndex: int = 0,
        useGlobalIndex: bool = False,
    ) -> str:
        if flag in (FPN_PARAM, FPN_PARAM_VALUE):
            plugin = self._plugin(index, slotIndex, useGlobalIndex, paramIndex)
            text = plugin.text(paramIndex, self._fl.clock())
            return plugin.names[paramIndex] if flag == FPN_PARAM else text
        plugin = self._plugin(index, slotIndex, useGlobalIndex)
        preset = plugin.preset if paramIndex == CURRENT_PRESET else paramIndex
        return plugin.presets[preset] if flag == FPN_PRESET and 0 <= preset < len(plugin.presets) else ""

    @since(15)
    def getPresetCount(self, index: int, slotIndex: int = -1, useGlobalIndex: bool = False) -> int:
        return len(self._plugin(index, slotIndex, useGlobalIndex).presets)

    def nextPreset(self, index: int, slotIndex: int = -1, useGlobalIndex: bool = False) -> None:
        self._step_preset(self._plugin(index, slotIndex, useGlobalIndex), 1)

    def prevPreset(self, index: int, slotIndex: int = -1, useGlobalIndex: bool = False) -> None:
        self._step_preset(self._plugin(index, slotIndex, useGlobalIndex), -1)
