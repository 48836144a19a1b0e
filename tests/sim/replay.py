"""Judges the moments while forwarding tables change, from the writes that strict devices saw."""
import graphlib
from collections import defaultdict

from devices import Devices
from packets import Attribute
from simulator import OpenSm
from strict import take_writes
from topology import End, Topology

Entry = tuple[str, int]  # switch and LID
NO_PORT = 255


class Replay:
    """Follows every subnet manager of one fabric, from the first write on."""

    def __init__(self, topology: Topology) -> None:
        self._name = {topology.guid(switch): switch for switch in topology.switches}
        self._entries: dict[Entry, int] = {}
        self._cabled: set[End] = set()

    def _new_batches(self, manager: OpenSm) -> list[dict[Entry, int]]:
        batches: list[dict[Entry, int]] = [{}]
        for write in take_writes(manager):
            if write.in_flight == 0 and batches[-1]:
                batches.append({})
            if write.attribute == Attribute.FORWARDING and write.fate == "taken":
                batches[-1] |= {(self._name[write.guid], 64 * write.modifier + offset): port
                                for offset, port in enumerate(write.data)}
        return batches

    def skip(self, manager: OpenSm, devices: Devices) -> None:
        self._cabled = set(devices.peer)
        for batch in self._new_batches(manager):
            self._entries |= batch

    def moved(self, manager: OpenSm, devices: Devices) -> int:
        """How many entries have changed since the last call. No mix of the writes that were in
        flight together may have had a loop, on today's cables and VLs."""
        # A cable that has just come is not active yet, so old entries that lead to it are dead.
        fresh = set(devices.peer) - self._cabled
        self._entries = {entry: port for entry, port in self._entries.items()
                         if (entry[0], port) not in fresh}
        self._cabled = set(devices.peer)
        moved = set()
        for batch in self._new_batches(manager):
            changes = {entry: port for entry, port in batch.items()
                       if self._entries.get(entry, NO_PORT) != port}
            if changes:
                self._assert_no_loop(changes, devices)
            moved |= {entry for entry, port in changes.items()
                      if NO_PORT not in (port, self._entries.get(entry, NO_PORT))}
            self._entries |= changes
        return len(moved)

    def _assert_no_loop(self, changes: dict[Entry, int], devices: Devices) -> None:
        """A forwarding loop is a credit loop too."""
        switches = set(devices.switches)
        waits: dict[tuple[End, int], set[tuple[End, int]]] = defaultdict(set)

        def onward(arrival: End, lid: int) -> set[tuple[End, int]]:
            node, port = arrival
            outs = {self._entries.get((node, lid), NO_PORT), changes.get((node, lid), NO_PORT)}
            return {((node, out), devices.sl2vl[node, port, out][0]) for out in outs
                    if devices.peer.get((node, out), ("", 0))[0] in switches}

        entrances = [end if end[1] == 0 else devices.peer[end] for end in devices.lids]
        for lid in (lid for lids in devices.lids.values() for lid in lids):
            reached = list({buffer for entrance in entrances for buffer in onward(entrance, lid)})
            for buffer in reached:
                following = onward(devices.peer[buffer[0]], lid)
                waits[buffer] |= following
                reached.extend(following.difference(reached))
        graphlib.TopologicalSorter(waits).prepare()
