"""Judges a fabric by following each packet through the devices' tables. It shares no code with the
product's checker."""
import graphlib
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from devices import Devices
from simulator import OpenSm, Simulator
from topology import End

ALL_SLS = range(16)
Buffer = tuple[End, int]  # an out-port and a VL


class Group(NamedTuple):
    lid: int
    sl: int
    members: frozenset[str]


class Traffic:
    """Every endpoint sends to every other on its PathRecord's SL and answers on the asker's. Hosts
    also send to each other on `unasked_sls`, and members to their `groups`."""

    def __init__(self, devices: Devices, unasked_sls: Iterable[int] = (),
                 groups: Iterable[Group] = ()) -> None:
        self.devices = devices
        self.faults = [f"{end} is not active" for end in devices.inactive]
        self.buffers: set[Buffer] = set()
        self._waits: dict[Buffer, set[Buffer]] = defaultdict(set)
        unasked = set(unasked_sls)
        for source, own in devices.lids.items():
            for target, lids in devices.lids.items():
                between_hosts = unasked if source[1] and target[1] else set()
                for lid in lids if source != target else ():
                    asked = {devices.path_sls[own.start, lid],
                             devices.path_sls[lids.start, own.start]}
                    for sl in asked | between_hosts:
                        self._occupy(self.path(source, lid, sl))
        for group in groups:
            for member in group.members:
                self._flood(member, group)
        try:
            graphlib.TopologicalSorter(self._waits).prepare()
        except graphlib.CycleError as loop:
            self.faults.append(f"credit loop {loop.args[1]}")

    @property
    def switch_vls(self) -> set[int]:
        """The VLs in use between switches."""
        switches = self.devices.switches
        return {vl for end, vl in self.buffers
                if end[0] in switches and self.devices.peer[end][0] in switches}

    def path(self, source: End, lid: int, sl: int) -> list[Buffer]:
        devices = self.devices
        held: list[Buffer] = []
        node, port = source[0], 0
        out = source[1] or devices.forwarding[node, lid]
        while (node, out) in devices.peer and len(held) <= len(devices.routes):
            held.append(((node, out), devices.sl2vl[node, port, out][sl]))
            node, port = devices.peer[node, out]
            out = devices.forwarding.get((node, lid), 0)
        if out != 0 or lid not in devices.lids.get((node, 0), devices.lids.get((node, port), ())):
            self.faults.append(f"{source} does not reach LID {lid}")
        return held

    def _occupy(self, held: list[Buffer]) -> None:
        for end, vl in set(held) - self.buffers:
            self.buffers.add((end, vl))
            if vl >= self.devices.data_vls[end]:
                self.faults.append(f"{end} drops packets on VL {vl}")
        for buffer, following in zip(held, held[1:]):
            self._waits[buffer].add(following)

    def _flood(self, sender: str, group: Group) -> None:
        devices = self.devices
        reached = [sender]
        copies = [((sender, 1), devices.sl2vl[sender, 0, 1][group.sl])]
        for buffer in copies:
            node, port = devices.peer[buffer[0]]
            if node in reached:
                self.faults.append(f"{node} gets two copies of group {group.lid:#x}")
                continue
            reached.append(node)
            for out in set(devices.multicast.get((node, group.lid), ())) - {0, port}:
                copies.append(((node, out), devices.sl2vl[node, port, out][group.sl]))
                self._occupy([buffer, copies[-1]])
        if (hosts := set(reached) - set(devices.switches)) != group.members:
            self.faults.append(f"group {group.lid:#x} reaches {hosts}, not {set(group.members)}")


class Routing(NamedTuple):
    """The line that the plugin logs for each routing."""
    verb: str
    switches: int
    hosts: int
    vls: int
    sls: int
    clients: str


def routings(log: str) -> list[Routing]:
    lines = re.findall(r"osmlash: (routed|repaired|kept) (\d+) switch(?:es)? and (\d+) hosts? on "
                       r"(\d+) VLs?, (\d+) SLs? \((any-sl|path-sl)\) in [\d.]+ s", log)
    return [Routing(verb, int(switches), int(hosts), int(vls), int(sls), clients)
            for verb, switches, hosts, vls, sls, clients in lines]


def verbs(log: str) -> set[str]:
    return {routing.verb for routing in routings(log)}


def assert_sound(sim: Simulator, manager: OpenSm, groups: Iterable[Group] = (),
                 sls: Iterable[int] = ALL_SLS, errors: bool = False,
                 lost_tables: bool = False) -> Traffic:
    """The plugin routed, and what it claims holds: for any-sl, on each of `sls` too. The log has no
    errors, unless `errors` allows any, or `lost_tables` those about devices without tables."""
    log = manager.log
    assert routings(log), "the plugin did not route"
    assert not re.search("lash_core|minhop tables", log), "a stock engine ran"
    allowed = "(?!.*(until it has them|devices lack tables))" if lost_tables else ""
    assert errors or not manager.lines(f"osmlash: error:{allowed}")
    devices = Devices(sim, manager.settings.host or "H0")
    unasked = sls if routings(log)[-1].clients == "any-sl" else ()
    if routings(log)[-1].vls == 1:  # the power-on tables stay, and they put SL n on VL n
        unasked = [sl for sl in unasked if sl < min(devices.data_vls.values())]
    traffic = Traffic(devices, unasked, groups)
    assert not traffic.faults, traffic.faults[:5]
    return traffic
