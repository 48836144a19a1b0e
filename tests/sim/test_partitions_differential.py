"""On generated files, our reader and the plugin's copy mean what stock OpenSM means."""
import json
import os
from typing import Any

import pytest

from partition_files import FileMaker
from partition_views import Groups, groups, pkey_table
from simulator import OpenSm, Simulate, Simulator, Topology

FILES = int(os.environ.get("OSMLASH_PARTITION_FILES", "12"))
FABRIC = Topology("H0-S0 H1-S0")
# Each port's GUID, and the keywords that stand for it.
PORTS = {"H0": (FABRIC.guid("H0") + 1, {"ALL", "ALL_CAS", "SELF"}),
         "H1": (FABRIC.guid("H1") + 1, {"ALL", "ALL_CAS"}),
         "S0": (FABRIC.guid("S0"), {"ALL", "ALL_SWITCHES"})}
NO_PARTITIONS = "Default=0x7fff:NONE;\n"
# When it keeps indexes, OpenSM can lose the key that an indx0 in a later file displaces.
CONF = ["sa_db_dump TRUE", "keep_pkey_indexes FALSE"]

Keys = dict[str, set[int]]
Tables = dict[str, list[int]]


class Subject:
    """An opensm that is given one file after another."""

    def __init__(self, sim: Simulator, plugin: bool, conf: list[str]) -> None:
        self.sim = sim
        self.sm: OpenSm = sim.opensm(plugin=plugin, partitions=NO_PARTITIONS,
                                     conf=[*CONF, *conf])
        self.lids = {node: sim.lid(node) for node in PORTS}

    def load(self, text: str) -> tuple[Tables, Groups] | None:
        """What the file leads to, or None if OpenSM cannot parse it."""
        self.sm.write_partitions(NO_PARTITIONS)
        self.sm.hangup()
        self.sm.write_partitions(text)
        if "retrying with default config" in self.sm.hangup():
            return None
        tables = {node: pkey_table(self.sim, lid) for node, lid in self.lids.items()}
        # A file that failed leaves the default broadcast group behind.
        own = {mgid: group for mgid, group in groups(self.sm).items() if group["pkey"] != 0x7fff}
        return tables, own


def predicted(report: Any, both_allowed: bool) -> tuple[Keys, Groups]:
    bits = {"limited": [0], "full": [0x8000], "both": [0x8000, 0] if both_allowed else [0x8000]}
    keys: Keys = {node: set() for node in PORTS}
    for partition in report["partitions"]:
        for node, (guid, keywords) in PORTS.items():
            mine = [member["membership"] for member in partition["members"]
                    if member["ports"] in {f"{guid:#018x}", *keywords}]
            if mine:
                keys[node] |= {int(partition["pkey"], 16) | bit for bit in bits[mine[-1]]}
    # OpenSM deletes a partition that has no member, and its groups with it.
    inhabited = {key & 0x7fff for held in keys.values() for key in held}
    made = {group.pop("mgid"): group | {"pkey": int(group["pkey"], 16)}
            for group in report["groups"]}
    return keys, {mgid: group for mgid, group in made.items() if group["pkey"] in inhabited}


def without_sl(found: Groups) -> Groups:
    return {mgid: group | {"sl": 0} for mgid, group in found.items()}


@pytest.mark.parametrize("extras", [False, True], ids=["defaults", "qos-and-both-pkeys"])
def test_generated_files_mean_the_same(simulate: Simulate, extras: bool) -> None:
    conf = ["qos TRUE", "allow_both_pkeys TRUE"] if extras else []
    stock, guarded = (Subject(simulate(FABRIC), plugin, conf) for plugin in (False, True))
    compared = 0
    for seed in range(extras, 2 * FILES, 2):
        text = FileMaker(seed, [guid for guid, _ in PORTS.values()]).file()
        truth = stock.load(text)
        report = json.loads(stock.sim.osmlash("check-partitions", "--json",
                                              stock.sm.partitions_file, check=False).stdout)
        ours = guarded.load(text)
        assert ours is not None, text
        if not report["usable"]:
            # Stock OpenSM accepts a lost ';' when it can take the next header for a membership.
            assert truth is None or any("';'" in f["message"] for f in report["findings"]), text
            continue
        if not any(f["kind"] == "overrun" and f["severity"] == "error" for f in report["findings"]):
            assert ours == truth, text
            compared += 1
        keys, made = predicted(report, extras)
        assert {node: set(table) - {0} for node, table in ours[0].items()} == keys, text
        assert without_sl(ours[1]) == without_sl(made), text
        assert ours[1] == made or not extras, text  # without -Q, OpenSM drops most SLs
    print(f"{compared} of {FILES} files compared")
    assert compared >= FILES // 2
