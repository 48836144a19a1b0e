"""Judges the moments while tables change, from the Sets that strict devices saw: forwarding,
multicast and SL2VL together, on the cables that were active then."""
import graphlib
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from devices import FIRST_MULTICAST_LID, Devices
from packets import Attribute
from simulator import OpenSm
from strict import Write, take_sets
from topology import End, Topology

NO_PORT = 255
PORTS = range(16)
Buffer = tuple[End, int]  # an out-port and a VL
Waits = dict[Buffer, set[Buffer]]
# Under a table's attribute and a switch: for a LID its port, for a multicast LID its mask of ports,
# and for an in-port, an out-port and an SL their VL.
Tables = dict[tuple[int, str, tuple[int, ...]], int]
PathSls = Mapping[tuple[int, int], int]


class Mixes:
    """Wherever a packet is, it may meet the entry of any of these tables."""

    def __init__(self, devices: Devices, inactive: set[End], *tables: Tables) -> None:
        self._devices = devices
        self._tables = tables
        switches = set(devices.switches)
        self._links = {end for end, far in devices.peer.items()
                       if end[0] in switches and far[0] in switches and not {end, far} <= inactive}

    def _either(self, power_on: int, attribute: int, node: str, *index: int) -> set[int]:
        key = (attribute, node, index)
        old = self._tables[0].get(key, power_on)
        return {tables.get(key, old) for tables in self._tables}

    def _unicast(self, lid: int, arrival: End) -> Iterable[int]:
        return self._either(NO_PORT, Attribute.FORWARDING, arrival[0], lid)

    def _multicast(self, lid: int, arrival: End) -> Iterable[int]:
        masks = self._either(0, Attribute.MULTICAST_FORWARDING, arrival[0], lid)
        return {out for mask in masks for out in PORTS if mask >> out & 1 and out != arrival[1]}

    def _send(self, entrances: Iterable[End], sl: int, outs: Callable[[End], Iterable[int]],
              waits: Waits) -> None:
        def onward(arrival: End) -> set[Buffer]:
            node, port = arrival
            return {((node, out), vl) for out in outs(arrival) if (node, out) in self._links
                    for vl in self._either(sl, Attribute.SL2VL, node, port, out, sl)}

        reached = list({buffer for entrance in entrances for buffer in onward(entrance)})
        for buffer in reached:
            if following := onward(self._devices.peer[buffer[0]]):
                waits[buffer] |= following
            reached.extend(following.difference(reached))

    def waits(self, sls: PathSls) -> Waits:
        """Groups, and pairs that `sls` lacks, send on SL 0."""
        devices = self._devices
        waits: Waits = defaultdict(set)
        entrance_of = {lids.start: end if end[1] == 0 else devices.peer[end]
                       for end, lids in devices.lids.items()}
        for lid in (lid for lids in devices.lids.values() for lid in lids):
            senders = defaultdict(list)
            for source, entrance in entrance_of.items():
                senders[sls.get((source, lid), 0)].append(entrance)
            for sl, entrances in senders.items():
                self._send(entrances, sl, partial(self._unicast, lid), waits)
        for lid in {key[2][0] for tables in self._tables for key, mask in tables.items()
                    if key[0] == Attribute.MULTICAST_FORWARDING and mask}:
            self._send(entrance_of.values(), 0, partial(self._multicast, lid), waits)
        return waits


class Replay:
    """Follows every subnet manager of one fabric, from the first write on."""

    def __init__(self, topology: Topology) -> None:
        self._name = {topology.guid(switch): switch for switch in topology.switches}
        self._tables: Tables = {}

    def _entries_of(self, write: Write) -> Tables:
        entries: dict[tuple[int, ...], int] = {}
        if write.attribute == Attribute.FORWARDING:
            entries = {(64 * write.modifier + n,): port for n, port in enumerate(write.data)}
        elif write.attribute == Attribute.MULTICAST_FORWARDING and write.modifier >> 28 == 0:
            entries = {(FIRST_MULTICAST_LID + 32 * write.modifier + n,): mask
                       for n, mask in enumerate(struct.unpack(">32H", write.data))}
        elif write.attribute == Attribute.SL2VL:
            entries = {(port, out, sl): vl for port in PORTS for out in PORTS
                       if write.covers(port, out) for sl, vl in enumerate(write.vls)}
        return {(write.attribute, self._name[write.guid], index): value
                for index, value in entries.items()}

    def _activated(self, sets: Iterable[Write]) -> set[End]:
        return {(self._name[one.guid], one.modifier & 0xff) for one in sets
                if one.attribute == Attribute.PORT_INFO and one.guid in self._name}

    def _batches(self, sets: Iterable[Write]) -> list[list[Write]]:
        """The Sets that were in flight together, and that a switch took."""
        batches: list[list[Write]] = [[]]
        for one in sets:
            if one.in_flight == 0 and batches[-1]:
                batches.append([])
            if one.fate in ("taken", "early") and one.guid in self._name:
                batches[-1].append(one)
        return batches

    def skip(self, manager: OpenSm) -> None:
        for batch in self._batches(take_sets(manager)):
            for write in batch:
                self._tables |= self._entries_of(write)

    def moved(self, manager: OpenSm, devices: Devices, sls: PathSls | None = None) -> int:
        """How many forwarding entries have changed since the last call, which is judged too."""
        return self.judge(take_sets(manager), devices, sls or {})

    def judge(self, sets: list[Write], devices: Devices, sls: PathSls) -> int:
        """No mix of a batch may have a loop on today's cables, but for one that the first tables
        had and that has not been broken yet. A forwarding loop is a credit loop too."""
        inactive = self._activated(sets) | set(devices.inactive)
        inherited = Mixes(devices, inactive, self._tables).waits(sls)
        moved = set()
        for batch in self._batches(sets):
            changes = {key: value for write in batch
                       for key, value in self._entries_of(write).items()
                       if self._tables.get(key) != value}
            opened = inactive & self._activated(batch)
            inactive = inactive - opened
            if changes or opened:
                waits = Mixes(devices, inactive, self._tables, changes).waits(sls)
                try:
                    graphlib.TopologicalSorter(waits).prepare()
                    inherited.clear()
                except graphlib.CycleError as loop:
                    assert all(wanted <= inherited[buffer] for buffer, wanted in waits.items()), (
                        f"credit loop {loop.args[1]}")
            moved |= {key for key, port in changes.items() if key[0] == Attribute.FORWARDING
                      and NO_PORT not in (port, self._tables.get(key, NO_PORT))}
            self._tables |= changes
        return len(moved)
