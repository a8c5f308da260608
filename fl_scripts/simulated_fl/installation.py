"""What FL's installer leaves on disk: FL's own folder, and the Plugin database in the user's."""

from __future__ import annotations

import os
from pathlib import Path, PureWindowsPath

MIDI_MODULE = "Shared/Python/Lib/midi.py"
SYSTEM_PRESETS = "Data/System"
PLUGIN_DATABASE = "FL Studio/Presets/Plugin database"
# A plugin is listed under its format, and may be under a category too.
PRESETS = (
    "Effects/Delay reverb/Fruity Delay 3",
    "Effects/Delay reverb/Fruity Reeverb 2",
    "Effects/Dynamics/Fruity Compressor",
    "Effects/Dynamics/Fruity Limiter",
    "Effects/Filter/Fruity Parametric EQ 2",
    "Generators/Synth classic/3x Osc",
    "Generators/Synth classic/Sytrus",
    "Installed/Effects/Fruity/Fruity Compressor",
    "Installed/Effects/Fruity/Fruity Delay 3",
    "Installed/Effects/Fruity/Fruity Limiter",
    "Installed/Effects/Fruity/Fruity Parametric EQ 2",
    "Installed/Effects/Fruity/Fruity Reeverb 2",
    "Installed/Effects/VST3/Example Saturator",
    "Installed/Generators/Fruity/3x Osc",
    "Installed/Generators/Fruity/FL Keys",
    "Installed/Generators/Fruity/Sytrus",
    "Installed/Generators/VST3/Example VST",
)


def own_folder(data_folder: Path) -> Path:
    """It is never created. Only paths that start from it matter."""
    return data_folder.parent / "Program Files" / "Image-Line" / "FL Studio"


def write_plugin_database(data_folder: Path) -> None:
    for name in PRESETS:
        preset = data_folder / PLUGIN_DATABASE / f"{name}.fst"
        preset.parent.mkdir(parents=True, exist_ok=True)
        # FL keeps a description beside each preset.
        for path in (preset, preset.with_suffix(".nfo")):
            path.touch()


def effect_of_preset(own_folder: Path, preset: str) -> str | None:
    """FL appends `preset` to its folder of system presets, so an absolute path names nothing."""
    given = PureWindowsPath(preset)
    path = Path(os.path.normpath(f"{own_folder}/{SYSTEM_PRESETS}/{given.as_posix()}"))
    is_there = path.is_file() or path.parent == own_folder / SYSTEM_PRESETS
    return given.stem if is_there and given.suffix.lower() == ".fst" else None
