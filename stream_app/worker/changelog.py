"""One partition's saved state, as rows of a Faust table.

Each new owner copies the rows into an epoch of its own, seals the copy, and only then deletes the rest. The state is
the newest sealed epoch. So neither a crash during the copy nor the late writes of a former owner can damage it.
"""

from collections import defaultdict
from collections.abc import Mapping

import orjson

from stream_app.errors import StancewatchError
from stream_app.kafka.wire import FORMAT, Record

Rows = dict[str, bytes]

OWN = ""  # in place of a target: the partition's own rows
_PRESENT = ""  # the row without which a target's others do not count. That of OWN is the seal


class Changelog:
    def __init__(self, topic: str, partition: int, table: Mapping[bytes, bytes], generation: int) -> None:
        self._topic, self._partition = topic, partition
        self.found: list[bytes] = []  # this partition's keys in the table
        epochs: dict[int, dict[str, Rows]] = defaultdict(lambda: defaultdict(dict))
        for key, value in table.items():
            index, epoch, target, name = orjson.loads(key)
            if index == partition:
                self.found.append(key)
                epochs[epoch][target][name] = value
        newest = max((epoch for epoch, targets in epochs.items() if _PRESENT in targets[OWN]), default=0)
        self._epoch = max(epochs, default=0) + generation  # no two owners share a generation
        self._names: dict[str, set[str]] = {}
        self.saved: dict[str, Rows] = {}
        for target, rows in epochs[newest].items():
            if version := rows.pop(_PRESENT, None):
                if int(version) > FORMAT:
                    raise StancewatchError(
                        f"{topic} holds format {int(version)}, and this version reads {FORMAT}: upgrade"
                    )
                self.saved[target] = rows

    def take_over(self) -> list[Record]:
        """The records that make the saved state this owner's. They come before any other."""
        saved, self.saved = self.saved, {}
        own = saved.pop(OWN, {})
        copies = [record for target, rows in saved.items() for record in self.write(target, rows)]
        seal, *own_copies = self.write(OWN, own)
        return [*copies, *own_copies, seal, *(Record(self._topic, key, None, self._partition) for key in self.found)]

    def write(self, target: str, rows: Mapping[str, bytes | None]) -> list[Record]:
        if target not in self._names:
            rows = {_PRESENT: b"%d" % FORMAT, **rows}
        names = self._names.setdefault(target, set())
        for name, value in rows.items():
            (names.discard if value is None else names.add)(name)
        return [self._record(target, name, value) for name, value in rows.items()]

    def erase(self, target: str) -> list[Record]:
        return [self._record(target, name, None) for name in sorted(self._names.pop(target, ()))]  # _PRESENT first

    def _record(self, target: str, name: str, value: bytes | None) -> Record:
        return Record(self._topic, orjson.dumps((self._partition, self._epoch, target, name)), value, self._partition)
