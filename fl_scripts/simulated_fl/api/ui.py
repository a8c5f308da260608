"""The ui module."""

from __future__ import annotations

from .. import installation
from ..edits import Kind
from ..faults import Crash
from ..instruments import effect
from ..project import ANY_PLUGIN, EFFECT, GENERATOR, PIANO_ROLL
from .buttons import Button, Buttons
from .events import EVENTS_PER_ITEM, REC_CHAN_PIANO_ROLL, plugin_id
from .module import at, since

CAPTIONS = ("Mixer", "Channel rack", "Playlist", "Piano roll -", "Browser")
PICKERS = ("plugin", "project")
EE_PR = 1
FIRST_API_TO_LOAD_EFFECTS = 45


class Ui(Buttons):
    REFRESH_FLAGS = 0x20

    def _show(self, index: int) -> None:
        """Only the five main windows can be shown by number."""
        is_main = at(range(GENERATOR + 1), index, "window") < ANY_PLUGIN
        if index == PIANO_ROLL:
            self._edit(self._fl.focus_roll, Kind.VIEW)
        else:
            self._edit((lambda: self._project.show(index)) if is_main else None, Kind.VIEW)

    def _show_roll(self, channel: int, *, selects: bool) -> None:
        project = self._project

        def change() -> None:
            self._fl.focus_roll()
            project.roll_channel = channel
            if selects:
                project.select_channel(channel)

        self._edit(change, Kind.VIEW)

    def getVersion(self, mode: int = 4) -> str | int:
        version = self._fl.profile.version
        return int(version.split(".")[mode]) if mode < 3 else f"Producer Edition v{version}"

    def getProgTitle(self) -> str:
        program = f"FL Studio {self._fl.profile.version.partition('.')[0]}"
        return f"{self._project.title} - {program}" if self._project.title else program

    def getVisible(self, index: int) -> int:
        return int(index in self._project.visible_windows)

    def getFocused(self, index: int) -> int:
        focused = self._project.focused_window
        return int(focused in (EFFECT, GENERATOR) if index == ANY_PLUGIN else focused == index)

    def setFocused(self, index: int) -> None:
        # Focusing a window that is already on show may do nothing.
        if self._switches["focus"] == "works" or not self.getVisible(index):
            self._show(index)

    def hideWindow(self, index: int) -> None:
        is_main = at(range(GENERATOR + 1), index, "window") < ANY_PLUGIN
        self._edit((lambda: self._project.hide(index)) if is_main else None, Kind.VIEW)

    def showWindow(self, index: int) -> None:
        project = self._project
        if index != PIANO_ROLL:
            self._show(index)
        elif self.getVisible(index) or self._switches["roll"] != "reopens":
            self._show_roll(project.roll_channel, selects=True)
        else:
            selected = project.selected_channel
            self._show_roll(project.roll_channel if selected is None else selected, selects=False)

    def openEventEditor(self, eventId: int, mode: int, newWindow: bool = False) -> int:
        channel, event = divmod(eventId, EVENTS_PER_ITEM)
        if newWindow and self.getVisible(PIANO_ROLL):
            raise Crash("a second piano roll")
        if not 0 <= channel < len(self._project.channels):
            raise Crash("an event of no channel")
        if (event, mode) == (REC_CHAN_PIANO_ROLL, EE_PR):
            is_stuck = self._switches["roll"] == "stuck"
            self._show_roll(self._project.roll_channel if is_stuck else channel, selects=True)
        return 0

    @since(13)
    def getFocusedFormID(self) -> int:
        window, (index, slot) = self._project.focused_window, self._project.focused_editor
        if window in (EFFECT, GENERATOR):
            return index if slot < 0 else plugin_id(index, slot)
        return -1 if window is None else window

    def getFocusedFormCaption(self) -> str:
        window, (index, _) = self._project.focused_window, self._project.focused_editor
        if window == GENERATOR:
            return self._project.channels[index].name
        return self.getFocusedPluginName() if window is None or window == EFFECT else CAPTIONS[window]

    def getFocusedPluginName(self) -> str:
        plugin = self._project.focused_plugin()
        return plugin.name if plugin else ""

    @since(13)
    def scrollWindow(self, index: int, value: int, directionFlag: int = 0) -> None:
        self._edit(lambda: self._project.scrolled_to.update({index: value}), Kind.VIEW)

    def crDisplayRect(
        self, left: int, top: int, right: int, bottom: int, duration: int, flags: int = 0
    ) -> None:
        self._set(
            self._project, Kind.ANYTIME, rack_highlight=[left, top, right, bottom] if duration else None
        )

    def getHintMsg(self) -> str:
        return self._project.hint

    def setHintMsg(self, msg: str) -> None:
        self._set(self._project, Kind.ANYTIME, hint=msg)

    @since(20)
    def showNotification(self, notificationId: int) -> None:
        raise Crash("ui.showNotification")

    def isMetronomeEnabled(self) -> int:
        return int(self._project.playhead.metronome)

    def isPrecountEnabled(self) -> int:
        return int(self._project.playhead.precount)

    def isStartOnInputEnabled(self) -> int:
        return int(self._project.playhead.wait_for_input)

    def isLoopRecEnabled(self) -> int:
        return int(self._project.playhead.loop_record)

    @since(28)
    def getStepEditMode(self) -> int:
        return int(self._project.playhead.step_edit)

    @since(41)
    def showPicker(self, mode: int, category: int = -1) -> None:
        self._set(self._project, Kind.VIEW, picker=at(PICKERS, mode, "picker"))

    def isInPopupMenu(self) -> int:
        return int(self._switches["popup"] == "open")

    def closeActivePopupMenu(self) -> None:
        self._edit(lambda: self._switches.update(popup="none"), Kind.ANYTIME)

    def enter(self) -> int:
        return self._press(Button.ENTER)

    def escape(self) -> int:
        return self._press(Button.ESCAPE)

    def yes(self) -> int:
        return self._press(Button.YES)

    def no(self) -> int:
        return self._press(Button.NO)

    def jog(self, value: int) -> int:
        return self._press(Button.JOG, value)

    def launchAudioEditor(self, reuse: int, filename: str, index: int, preset: str, presetGUID: str) -> int:
        """Measured on the newest FL alone: an effect's preset loads into the track's next free slot."""
        slots = at(self._project.tracks, index, "track").slots
        name = installation.effect_of_preset(self._fl.own_folder, preset)
        free = next((slot for slot in slots if slot.plugin is None), None)
        if free and name and self._fl.profile.api >= FIRST_API_TO_LOAD_EFFECTS:
            self._set(free, Kind.FINAL, plugin=effect(name))
        else:
            self._edit(None)
        return 0
