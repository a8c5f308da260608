"""The simulator's meters, slots and loading of effects."""

from pathlib import Path

from bench import Bench
from pytest import approx

from simulated_fl import installation

BASS = "mixer.getTrackPeaks(5, 2)"
USUAL_PEAK = 10 ** (-9 / 20)


def test_a_meter_follows_the_notes_and_holds_briefly_after_a_stop(data: Path) -> None:
    fl = Bench(data, "tempo=60", "note=1:4:48:96:96")
    fl.user("play")
    levels = []
    for seconds in (0.5, 1, 1, 3):
        fl.wait(seconds)
        levels.append(fl(BASS))
    assert levels == [0, approx(USUAL_PEAK), 0, approx(USUAL_PEAK)]
    assert fl("transport.stop()", BASS) == approx(USUAL_PEAK)
    fl.wait(1)
    assert fl(BASS) == 0


def test_a_level_passes_through_faders_sends_and_mutes(data: Path) -> None:
    fl = Bench(data, "note=1:4:48:0:384", "level=4:0", "fader=5:0.5")
    fl.user("play")
    fl("mixer.setRouteTo(5, 9, 1, 1)", "mixer.setRouteToLevel(5, 9, 0.5)", "mixer.setTrackPan(9, 1)")
    assert fl("mixer.getTrackPeaks(9, 0), mixer.getTrackPeaks(9, 1)") == (
        0,
        approx(10 ** (-18.36 / 20), rel=0.01),
    )
    assert fl("mixer.muteTrack(5)", "mixer.getTrackPeaks(0, 2)") == 0


def test_a_slots_switch_is_an_event_whose_largest_value_is_on(data: Path) -> None:
    fl = Bench(data)
    event = "mixer.getTrackPluginId(5, 2) + 0x20001F00"
    read = f"device.getLinkedValue({event})"
    assert fl(f"general.processRECEvent({event}, 0, 989), {read}")[1] == 1
    assert (fl(read), fl("mixer.getPluginMuteState(5, 2)")) == (0, 0)
    assert fl(f"general.processRECEvent({event}, 2**30, 989)", read) == 1
    assert fl("device.getLinkedValue(0x7FFFFFFF)") == -1


def test_a_preset_loads_only_by_its_path_from_fls_system_folder(data: Path) -> None:
    installation.write_plugin_database(data)
    fl = Bench(data)
    preset = f"{installation.PLUGIN_DATABASE}/Effects/Dynamics/Fruity Limiter.fst"
    paths = {f"{data}/{preset}": 0, f"../{preset}": 0, f"../../../../../{data.name}/{preset}": 1}
    for path, loads in paths.items():
        assert fl(f"ui.launchAudioEditor(0, '', 3, {path!r}, '')", "plugins.isValid(3, 0)") == loads
