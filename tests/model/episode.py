"""A producer and humroll take turns at random, and get in each other's way."""

import os
import random
import re
import struct
import time
from collections import Counter

from harness import Harness
from model import Call, Model, Note, place
from simulated_fl import note_edits

PATTERNS = (1, 2)
CHANNELS = (0, 4, 6)
METERS = ("4/4", "4/4", "3/4", "6/8", "6/4", "2/2")
PPQ = 96
STEP = PPQ // 4
STEP_PITCH = 60
DEFAULT_VELOCITY = 100
# Each lane has pitches of its own, so that the test knows whose notes a send removes.
LANES = {"low": range(24, 30), "high": range(84, 90)}
DRIFT = 10
TOOL_PITCHES = range(48, 54)

HUMROLL_CALL_CHANCE = 0.2
KILL_CHANCE = 0.1
CONCURRENT_EDIT_CHANCE = 0.2
LOG_LINES_SHOWN = 150
EDITS_SHOWN = 60


def midi_file(notes):
    """Of (number, tick, length, velocity)."""
    events = [(tick, bytes([0x90, number, velocity])) for number, tick, _, velocity in notes]
    events += [(tick + length, bytes([0x80, number, 0])) for number, tick, length, _ in notes]
    track = b""
    last = 0
    for tick, event in sorted(events):
        high, low = divmod(tick - last, 128)
        track = track + bytes([0x80 | high, low]) + event
        last = tick
    track += b"\x00\xff\x2f\x00"
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, PPQ) + b"MTrk" + struct.pack(">I", len(track)) + track


def steps_on(notes, roll, count):
    on = {note.time // STEP for note in notes if note[:2] == roll and not (note.time % STEP and note.length)}
    return [int(step in on) for step in range(count)]


class Episode:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counts = Counter()
        self.log = []
        self.lanes = {name: self.phrase(pitches) for name, pitches in LANES.items()}
        switches = [f"chaos={seed}", f"hotkey={self.random.choice(['armed', 'unarmed'])}"]
        self.harness = Harness(self.random.choice(["2026", "2026", "2025", "2024"]), switches)
        self.fl = self.harness.fl
        self.model = Model(self.fl.project)
        self.fl.on_event = self.on_event
        self.interruption = None
        self.was_killed = False
        self.failure = None

    def play(self, steps):
        with self.harness:
            try:
                for _ in range(steps):
                    self.step()
                assert self.fl.errors == []
            except AssertionError as error:
                edits = [f"  FL: {edit}" for edit in self.fl.edits.journal[-EDITS_SHOWN:]]
                raise AssertionError("\n".join([*self.log[-LOG_LINES_SHOWN:], *edits, str(error)])) from error
        self.counts.update(
            {name: count for name, count in self.fl.counts.items() if name.startswith("chaos")}
        )
        return self.counts

    def step(self):
        self.counts["steps"] += 1
        if self.random.random() < HUMROLL_CALL_CHANCE:
            calls = {self.send: 6, self.take_back: 2, self.generate: 3, self.set_steps: 3, self.edit: 2}
            self.choose(calls | {self.restore: 2})()
        else:
            with self.harness.ui_thread:
                self.producer_acts(between_calls=True)

    def choose(self, weighted):
        return self.random.choices(list(weighted), list(weighted.values()))[0]

    def any_roll(self):
        return self.random.choice(PATTERNS), self.random.choice(CHANNELS)

    def any_tick(self):
        return self.random.randrange(16) * STEP + self.random.choice([0, 0, 0, 7])

    def phrase(self, pitches):
        # A MIDI file cannot hold two notes of one pitch that overlap.
        ticks = {
            tick // STEP: tick for tick in (self.any_tick() for _ in range(self.random.randint(1, 5)))
        }.values()
        return [
            (self.random.choice(pitches), tick, 12, self.random.randint(40, 90)) for tick in sorted(ticks)
        ]

    # The producer

    def producer_acts(self, *, between_calls):
        self.model.humroll_has_acted()
        acts = {self.draw: 10, self.move: 8, self.delete: 12, self.select: 1.5, self.deselect: 8}
        acts |= {self.change_roll: 6, self.change_meter: 2}
        if between_calls:
            acts |= {self.restart: 0.6, self.open_project: 0.4}
        act = self.choose(acts)
        self.log.append(f"  producer: {act.__name__} {act() or ''}")
        self.counts[act.__name__] += 1
        self.model.producer_has_acted()

    def draw(self):
        pattern, channel = self.any_roll()
        if self.random.random() < 0.25:
            number = STEP_PITCH
            tick = self.random.randrange(16) * STEP
            length = 0
        else:
            number = self.random.choice(self.random.choice([*LANES.values(), TOOL_PITCHES]))
            tick = self.any_tick()
            length = self.random.choice([12, 24, 96])
        if (pattern, channel, number, tick) not in map(place, self.model.notes):
            self.fl.set(f"note={pattern}:{channel}:{number}:{tick}:{length}")
        return pattern, channel, number, tick, length

    def edit_a_note(self, edit, *more):
        if not self.model.notes:
            return None
        pattern, channel, *_ = self.random.choice(sorted(self.model.notes))
        notes = note_edits.in_order(self.fl.project, pattern, channel)
        index = self.random.randrange(len(notes))
        edit(self.fl.project, pattern, channel, index, *more)
        return pattern, channel, notes[index].number, notes[index].time, *more

    def move(self):
        return self.edit_a_note(note_edits.move, *self.random.choice([(1, 0), (-1, 0), (0, STEP), (2, 5)]))

    def delete(self):
        return self.edit_a_note(note_edits.delete)

    def select(self):
        return self.edit_a_note(note_edits.select)

    def deselect(self):
        note_edits.deselect(self.fl.project)

    def change_roll(self):
        pattern, channel = self.any_roll()
        self.fl.set(f"pattern={pattern}")
        self.fl.set(f"channel={channel}")
        return pattern, channel

    def change_meter(self):
        self.fl.set(f"meter={self.random.choice(METERS)}")
        return self.fl.switches["meter"]

    def restart(self):
        # A restart takes longer than the slack that humroll allows in a file's date.
        receipt = self.harness.script.with_suffix(".receipt")
        if receipt.exists():
            os.utime(receipt, (time.time() - 60,) * 2)
        self.fl.restart()

    def open_project(self):
        self.fl.load_project()
        written = self.model.by_humroll
        self.model = Model(self.fl.project)
        # FL does not name its projects, so a note equal to one that humroll wrote in another may be it.
        self.model.by_humroll = {note for note in written if note.velocity != DEFAULT_VELOCITY}

    # What can happen in mid-call

    def on_event(self, kind):
        """Runs on FL's thread, so a failure is kept for the test's."""
        try:
            self.model.humroll_has_acted()
            if self.interruption and self.interruption[0] == kind:
                _, events_left, interrupt = self.interruption
                self.interruption = (kind, events_left - 1, interrupt) if events_left else None
                if not events_left:
                    interrupt()
        except AssertionError as error:
            self.failure = self.failure or error

    def plan_interruption(self, is_command):
        def kill():
            self.harness.producer_runs_script = False
            self.harness.kill(server_too=not is_command or self.random.random() < 0.7)
            self.was_killed = True
            self.log.append("  killed")

        def edit_concurrently():
            self.counts["concurrent_edits"] += 1
            self.producer_acts(between_calls=False)

        kind, events = self.random.choice([("call", 40), ("script", 5), ("script", 5)])
        interrupt = self.choose(
            {
                kill: KILL_CHANCE,
                edit_concurrently: CONCURRENT_EDIT_CHANCE,
                None: 1 - KILL_CHANCE - CONCURRENT_EDIT_CHANCE,
            }
        )
        self.interruption = interrupt and (kind, self.random.randrange(events), interrupt)

    def after_a_kill(self):
        """The producer may run whatever job was left, in whichever roll. Then the next humroll starts."""
        self.counts["kills"] += 1
        with self.harness.ui_thread:
            if self.harness.has_job() and self.random.random() < 0.8:
                self.counts["jobs_run_after_a_kill"] += 1
                if self.random.random() < 0.5:
                    self.log.append(f"  producer: change_roll {self.change_roll()}")
                self.log.append("  producer: menu")
                self.fl.run_from_menu()
        self.harness.producer_runs_script = True
        # A server that has outlived its client finishes that call before it takes this one.
        self.harness.call("checkpoint_create", {})

    # humroll

    def newest_checkpoint(self):
        return max(
            (int(path.stem) for path in (self.harness.home / "checkpoints").glob("*.jsonl")), default=0
        )

    def perform(self, call, work, *, is_command=False, uninterrupted=False):
        """Gives the outcome of `work`, or None if it was killed."""
        self.log.append(f"{call.name} {call.roll or ''}")
        with self.harness.ui_thread:
            self.model.begin(call, self.newest_checkpoint() + 1)
            self.was_killed = False
            if not uninterrupted:
                self.plan_interruption(is_command)
        outcome = work()
        with self.harness.ui_thread:
            self.interruption = None
        if self.was_killed:
            self.after_a_kill()
        with self.harness.ui_thread:
            self.on_event(None)
        self.log.append(
            f"  -> {str(outcome)[-330:]!r}\n  removed {list(call.removed)} added {list(call.added)}"
        )
        if self.failure:
            raise self.failure
        self.model.check_on_disk(call, self.harness.home / "checkpoints")
        self.counts["calls"] += 1
        return None if self.was_killed else outcome

    def tool(self, call, arguments, **options):
        """Gives its result if that is verified."""
        self.log.append(f"{arguments}")
        result = self.perform(call, lambda: self.harness.call(call.name, arguments), **options)
        self.counts[f"{call.name}: {result and (result.get('code') or result['verified'])}"] += 1
        assert result is None or result.get("code") not in ("internal", "bad_arguments", "fl_error"), result
        return result if result and result.get("verified") else None

    def then_maybe_restore(self, call):
        """Whatever of the producer's was removed can be had back, once nothing else disturbs FL."""
        if all(note in self.model.by_humroll for note in call.removed):
            return
        if not self.was_killed and self.random.random() < 0.5:
            return
        with self.harness.ui_thread:
            self.deselect()
            chaos = self.fl.switches["chaos"]
            self.fl.switches["chaos"] = "off"
        arguments = {"checkpoint": call.checkpoint, "force": True}
        self.tool(Call("checkpoint_restore", undoes=True), arguments, uninterrupted=True)
        self.fl.switches["chaos"] = chaos
        self.model.check_brought_back(call)
        self.counts["removals_restored"] += 1

    def load(self):
        return self.fl._controller["link"].epoch

    def check_delivered(self, call, places_for, left_out):
        """Verified notes were at some moment all in their places, but for those said to be left out."""

        def missing(notes, bar):
            return {(*call.roll, *spot) for spot in places_for(bar)} - set(map(place, notes))

        is_true = any(len(missing(*seen)) <= left_out for seen in call.seen)
        assert is_true, f"{call.name} was verified without {missing(*call.seen[-1])}"

    def send(self):
        lane = self.random.choice(list(LANES))
        notes = self.lanes[lane]
        if self.random.random() < 0.7:
            index = self.random.randrange(len(notes))
            notes[index] = (self.random.choice(LANES[lane]), *notes[index][1:])
        elif self.random.random() < 0.5:
            notes = self.lanes[lane] = self.phrase(LANES[lane])
        path = self.harness.folder / f"{lane}.mid"
        path.write_bytes(midi_file(notes))

        # Mostly to one roll, so that most sends are updates.
        roll = self.any_roll() if self.random.random() < 0.3 else (PATTERNS[0], CHANNELS[1])
        replaces = self.random.random() < 0.15
        call = Call(f"send {lane} {notes}{' --replace' * replaces}", roll)
        call.meant = {Note(*roll, *note[:3], round(note[3] / 127 * 128)) for note in notes}
        call.is_asked = lambda note: replaces and note[:2] == roll
        # An agent may have transposed it a few times.
        call.may_replace = lambda note: LANES[lane][0] - DRIFT <= note.number <= LANES[lane][-1] + DRIFT
        command = ["send", path, "--pattern", roll[0], "--channel", roll[1], *["--replace"] * replaces]
        load = self.load()
        earlier = self.model.sent[lane, roll]
        outcome = self.perform(call, lambda: self.harness.run(*command), is_command=True)

        is_confirmed = outcome is not None and outcome[0] == 0 and "not confirmed" not in outcome[1]
        self.counts[f"send: {outcome and is_confirmed}"] += 1
        known = dict(earlier)
        earlier.clear()
        if is_confirmed:
            kept = re.search(r"Your changes in FL to (\d+)", outcome[1])
            self.check_delivered(call, lambda _: [note[:2] for note in notes], int(kept[1]) if kept else 0)
            stale = {note for note, then in known.items() if then == load == self.load()} - call.meant
            touched = set().union(*(added for _, added in self.model.edits))
            is_updated = any(not (stale - touched) & set(held) for held, _ in call.seen)
            assert is_updated, f"a confirmed send left {stale} of the send before"
            self.counts["updates"] += bool(stale & set(call.removed))
            earlier.update(dict.fromkeys(call.added, load))
            earlier.update({note: then for note, then in known.items() if note in call.meant})
        self.then_maybe_restore(call)

    def take_back(self):
        call = Call("take-back", undoes=True)
        outcome = self.perform(call, lambda: self.harness.run("take-back"), is_command=True)
        self.counts[f"take-back: {outcome and outcome[0] == 0}"] += 1
        said = outcome and re.search(
            r"Took (\d+) notes? back from [^.]*?(?:, and restored (\d+))?\.", outcome[1]
        )
        if said and "not confirmed" not in said[0]:
            assert (call.removed.total(), call.added.total()) == (int(said[1]), int(said[2] or 0)), said[0]
        self.model.sent.clear()

    def generate(self):
        roll = self.any_roll()
        clear_first = self.choose({None: 6, True: 1, False: 1})
        arguments = {"pattern": roll[0], "channel": roll[1]}
        arguments |= {} if clear_first is None else {"clear_first": clear_first}
        if self.random.random() < 0.5:
            call = Call("voice_notes_to_piano_roll", roll)
            spots = [note[:2] for note in self.phrase(TOOL_PITCHES)]
            seconds = 0.5 / PPQ
            arguments["notes"] = [
                {"midi": n, "start_sec": t * seconds, "duration_sec": 0.125} for n, t in spots
            ]

            def places_for(_bar):
                return spots
        else:
            call = Call("gen_emit_arpeggio", roll)
            root, number = self.random.choice([("C3", 48), ("D3", 50)])
            arguments |= {"root": root, "quality": "maj", "step_bars": 0.25, "length_bars": 0.75}

            def places_for(bar):
                return [(number + rise, index * bar // 4) for index, rise in enumerate((0, 4, 7))]

        call.is_asked = lambda note: clear_first is True and note[:2] == roll
        call.may_replace = lambda _: clear_first is None
        if result := self.tool(call, arguments):
            self.check_delivered(call, places_for, result["changed_in_fl"])
        self.forget_sends(roll)
        self.then_maybe_restore(call)

    def set_steps(self):
        roll = self.any_roll()
        if self.random.random() < 0.5:
            call = Call("gen_emit_drum_pattern_step_seq", roll)
            style = self.random.choice(["four_on_floor", "boom_bap", "trap"])
            arguments = {"channel_map": {"kick": roll[1]}, "style": style, "pattern": roll[0]}
            call.may_replace = lambda _: True
        else:
            call = Call("channel_set_step_sequence", roll)
            steps = [int(self.random.random() < 0.3) for _ in range(8)]
            arguments = {"index": roll[1], "steps": steps, "pattern": roll[0]}
            call.is_asked = lambda note: note[:2] == roll and steps[note.time // STEP :][:1] == [0]
        result = self.tool(call, arguments)
        if result:
            after = result["after"][str(roll[1])] if "channel_map" in arguments else steps
            is_true = any(steps_on(notes, roll, len(after)) == after for notes, _ in call.seen)
            assert is_true, f"{call.name} was verified, and FL never had {after}"
        self.forget_sends(roll)
        self.then_maybe_restore(call)

    def edit(self):
        roll = self.any_roll()
        name = self.random.choice(["piano_roll_transpose", "channel_quick_quantize", "piano_roll_clear"])
        arguments = {"pattern": roll[0], "channel": roll[1]}
        if name == "piano_roll_transpose":
            arguments["semitones"] = self.random.choice([-1, 1])
        elif name == "channel_quick_quantize":
            arguments = {"index": roll[1]}
            roll = None
        call = Call(name, roll, moves_notes=name != "piano_roll_clear")
        call.is_asked = lambda note: note[:2] == roll if roll else note.channel == arguments["index"]
        if self.tool(call, arguments) and name == "piano_roll_clear":
            is_true = any(all(note[:2] != roll for note in notes) for notes, _ in call.seen)
            assert is_true, "piano_roll_clear was verified, and the roll was never empty"
        assert not call.moves_notes or call.removed.total() == call.added.total(), f"{name} lost notes"
        self.model.sent.clear()
        self.then_maybe_restore(call)

    def restore(self):
        newest = self.newest_checkpoint()
        # A call that left no checkpoint shares its number with the next.
        by_checkpoint = {call.checkpoint: call for call in self.model.calls if call.checkpoint <= newest}
        if not by_checkpoint:
            return self.send()
        earlier = self.random.choice(list(by_checkpoint.values())[-5:])
        call = Call("checkpoint_restore", undoes=True)
        if self.tool(call, {"checkpoint": earlier.checkpoint, "force": True}):
            self.model.check_restored(earlier, call)
        self.model.sent.clear()
        return None

    def forget_sends(self, roll):
        for lane in LANES:
            self.model.sent[lane, roll].clear()
