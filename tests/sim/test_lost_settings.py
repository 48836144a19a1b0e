"""A setting that loses is named once, and one that the operator did not make never is."""
import pytest

from lab.opensm import OPEN_PARTITION
from oracle import routings
from simulator import Simulate
from topology import ring

WITH_SL = OPEN_PARTITION + "storage=0x10,sl=3:ALL=full;\n"


@pytest.mark.parametrize("clients, conf, partitions, expected", [
    ("path-sl", ["sm_sl 3"], OPEN_PARTITION, ["sm_sl 3"]),
    ("any-sl", ["sm_sl 3", "qos TRUE"], WITH_SL, []),
    ("any-sl", [], WITH_SL, ["sl=3 of partition storage has no effect without -Q"]),
    ("path-sl", ["qos TRUE"], WITH_SL, ["names another SL gets no record; ",
                                        'sl=3 of partition "storage"']),
    ("any-sl", ["qos TRUE", "max_op_vls 2"], OPEN_PARTITION, []),
    ("any-sl", ["qos TRUE", "max_op_vls 2", "qos_swe_sl2vl 0,1"], OPEN_PARTITION,
     ["qos_swe_sl2vl has 2 classes"]),
    ("any-sl", ["scatter_ports 7", "qos_ca_sl2vl 0,1"], OPEN_PARTITION,
     ["scatter_ports", "qos_ca_sl2vl"]),
], ids=["sm_sl", "SLs that hold", "sl= without -Q", "path-sl with -Q", "default classes",
        "own classes", "others"])
def test_warnings(simulate: Simulate, clients: str, conf: list[str], partitions: str,
                  expected: list[str]) -> None:
    sm = simulate(ring(8)).opensm("-R", "lash", conf=conf, partitions=partitions,
                                  options=f"osmlash.clients={clients}")
    sm.hangup()
    assert routings(sm.log)[0].clients == clients
    warnings = sm.lines("osmlash: warning:")
    assert len(warnings) == len(expected), warnings
    assert all(text in line for text, line in zip(expected, warnings)), warnings
