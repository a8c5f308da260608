"""What the producer may rely on, checked against every change to FL's notes.

It knows nothing of humroll's records, but that a checkpoint lists what was removed.
"""

import json
import operator
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass, field

Note = namedtuple("Note", "pattern channel number time length velocity")


def notes_in(project):
    return Counter(
        Note(number, channel, note.number, note.time, note.length, round(note.velocity * 128))
        for number, pattern in project.patterns.items()
        for channel, notes in pattern.rolls.items()
        for note in notes
    )


def place(note):
    return note[:4]


def shape(note):
    """What a move leaves as it is."""
    return *note[:2], *note[4:]


def nothing(_note):
    return False


@dataclass(eq=False)
class Call:
    """One thing asked of humroll, and all that was seen while it lasted."""

    name: str
    roll: tuple = None
    # Whether it was asked to remove or move that note, whoever's it is.
    is_asked = staticmethod(nothing)
    # Whether that note is humroll's in a way that lets this call replace it.
    may_replace = staticmethod(nothing)
    moves_notes: bool = False
    undoes: bool = False
    # The notes that it means to write, which a kill can leave on record as perhaps written.
    meant: set = field(default_factory=set)
    # FL's notes and ticks in a bar, from its start on.
    seen: list = field(default_factory=list)
    removed: Counter = field(default_factory=Counter)
    added: Counter = field(default_factory=Counter)
    checkpoint: int = 0
    # How many edits the producer had made when it began.
    edits_before: int = 0


class Model:
    """Holds for one project."""

    def __init__(self, project):
        self.project = project
        self.notes = notes_in(project)
        self._rolls = []
        # All that the producer has made, also as humroll has moved it for them.
        self.by_producer = set()
        # Those that stand where the producer's own hand put them.
        self.by_hand = set()
        # A note that is equal to one of these in every field cannot be told from it.
        self.by_humroll = set()
        self.most_copies = Counter()
        # What each of the producer's edits removed and added.
        self.edits = []
        self.calls = []
        # For each lane and roll, the notes that it is known to have there, and the script's load at the time.
        self.sent = defaultdict(dict)

    def _changes(self):
        # The simulator never alters a roll in place, so the same objects hold the same notes.
        rolls = [pattern.rolls for pattern in self.project.patterns.values()]
        if len(rolls) == len(self._rolls) and all(map(operator.is_, rolls, self._rolls)):
            return Counter(), Counter()
        self._rolls = rolls
        old = self.notes
        self.notes = notes_in(self.project)
        return old - self.notes, self.notes - old

    def begin(self, call, checkpoint):
        call.checkpoint = checkpoint
        call.edits_before = len(self.edits)
        call.seen.append((self.notes, self.project.bar_ticks))
        self.by_humroll |= call.meant
        self.calls.append(call)

    def producer_has_acted(self):
        self._count_as_producers(*self._changes())
        if self.calls:
            self.calls[-1].seen.append((self.notes, self.project.bar_ticks))

    def _count_as_producers(self, removed, added):
        self.edits.append((set(removed), set(added)))
        self.by_producer |= set(added)
        self.by_hand = (self.by_hand - set(removed)) | set(added)
        self.most_copies |= self.notes

    def humroll_has_acted(self):
        """Any change since the last look is the latest call's doing."""
        removed, added = self._changes()
        if not (removed or added):
            return
        call = self.calls[-1]
        call.seen.append((self.notes, self.project.bar_ticks))
        self._check_removals(call, removed)
        self._check_doubles(call, added)

        # A job cannot tell two rolls with the same notes apart. What it adds to the wrong one is nobody's.
        misplaced = Counter(
            {note: count for note, count in added.items() if call.roll not in (None, note[:2])}
        )
        if misplaced:
            self._count_as_producers(Counter(), misplaced)
        added -= misplaced
        # A step is added plain and accented afterwards, which is no removal.
        call.removed = call.removed + (removed - call.added)
        call.added = (call.added - removed) + added
        self.by_hand -= set(removed)
        if call.moves_notes:
            self._follow_moves(removed, added)
        elif not call.undoes:
            self.by_humroll |= set(added)
        self.most_copies |= self.notes

    def _follow_moves(self, removed, added):
        """Moving keeps a note's length and velocity, and so tells which may be whose."""
        moved = self.calls[-1].seen[-2][0]
        for owners in (self.by_producer, self.by_humroll):
            shapes = {shape(note) for note in moved if note in owners}
            owners |= {note for note in self.notes if shape(note) in shapes}

    def _check_removals(self, call, removed):
        for note in removed:
            if call.undoes:
                is_allowed = note not in self.by_hand or note in self.by_humroll or self._was_put_back(note)
            else:
                is_allowed = call.is_asked(note) or (note in self.by_humroll and call.may_replace(note))
            assert is_allowed, f"{call.name} removed {note} unasked"

    def _was_put_back(self, note):
        return any(note in call.added for call in self.calls)

    def _check_doubles(self, call, added):
        if call.moves_notes:
            return
        places = Counter(place(note) for note in self.notes.elements())
        for note in added:
            if call.undoes:
                is_single = self.notes[note] <= max(self.most_copies[note], 1)
            else:
                is_single = places[place(note)] == 1
            assert is_single, f"{call.name} doubled {note}"

    def check_on_disk(self, call, folder):
        saved = set()
        for path in folder.glob("*.jsonl") if call.removed else ():
            if int(path.stem) >= call.checkpoint:
                for record in map(json.loads, path.read_text().splitlines()):
                    edit = record.get("edit") or record.get("revised") or {"removed": []}
                    for owned in edit["removed"]:
                        number, time, length, velocity, *_ = owned["note"]
                        saved.add((number, time, length, round(velocity * 128)))
        lost = [note for note in call.removed if note[2:] not in saved]
        assert not lost, f"{call.name} removed {lost}, and no checkpoint has them"

    def _since(self, call):
        """What FL held as `call` began, with all that the producer has made since; and has unmade."""
        edits = self.edits[call.edits_before :]
        made = set(call.seen[0][0]).union(*(added for _, added in edits))
        return made, set().union(*(removed for removed, _ in edits))

    def _without_superseded(self, lacking, call, unmade):
        """A note that humroll moved does not go back if the producer has changed or deleted it since."""
        later = self.calls[self.calls.index(call) :]
        moved = set().union(*(other.removed for other in later if other.moves_notes or other.undoes))
        changes = Counter(shape(note) for note in unmade)
        superseded = Counter(shape(note) for note in lacking & moved)
        return {
            note for note in lacking if note not in moved or superseded[shape(note)] > changes[shape(note)]
        }

    def check_restored(self, call, restore):
        """After a verified restore, FL is as if neither `call` nor any later one had been made."""
        made, unmade = self._since(call)

        def lacking(notes):
            # One of humroll's gives way to a note in its place, or to the producer's version of it.
            near = {note[:3] for note in notes} | {(*note[:2], None, note.time) for note in notes}
            ours = made & self.by_humroll
            gave_way = {note for note in ours if place(note) in map(place, notes)}
            if unmade:
                gave_way |= {note for note in ours if {note[:3], (*note[:2], None, note.time)} & near}
            return self._without_superseded(made - unmade - gave_way - set(notes), call, unmade)

        last = set(restore.seen[-1][0])
        assert any(not lacking(notes) and set(notes) <= made for notes, _ in restore.seen), (
            f"a verified restore of {call.name} lacks {lacking(last)} and has {last - made}"
        )

    def check_brought_back(self, call):
        _, unmade = self._since(call)
        lost = {note for note in call.removed if note not in self.by_humroll} - unmade - set(self.notes)
        lost = self._without_superseded(lost, call, unmade)
        assert not lost, f"{lost}, which {call.name} removed, did not come back"
