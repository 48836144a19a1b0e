"""A scan judges only what it saw, when partitions or devices withhold the rest."""
from typing import Any

import pytest

from command import loops, parsed
from simulator import BUILD_DIR, Simulate, Simulator, Topology, ring

PATH_SL = ("--clients", "path-sl")
REFUSE_GET = BUILD_DIR / "librefuse_get.so"
PKEY_TABLE, SL2VL_TABLE = 0x16, 0x17


def scan(sim: Simulator, *options: str, host: str | None = None, refuse: str = "") -> Any:
    """`refuse` is an attribute, and the number of hops to the devices that refuse it."""
    return parsed(sim.osmlash("verify", "--live", "--json", *options, host=host, check=False,
                              preload=[REFUSE_GET] if refuse else [],
                              env={"REFUSE": refuse}))["routing"]


def tenants(fabric: Topology, *groups: list[str]) -> str:
    """Hosts reach their own group and the subnet manager, which is on the first host."""
    lines = [f"t{number}={number},ipoib,defmember=full:"
             + ",\n".join(f"{fabric.guid(host) + 1:#x}" for host in hosts) + ";\n"
             for number, hosts in enumerate(groups, 1)]
    return "Default=0x7fff:ALL=limited,SELF=full;\n" + "".join(lines)


def test_a_sound_path_sl_ring_has_no_loop_behind_partitions(simulate: Simulate) -> None:
    fabric = ring(7).add("Outsider-S3")
    sim = simulate(fabric)
    sim.opensm("-R", "lash", options="osmlash.clients=path-sl",
               partitions=tenants(fabric, fabric.hosts[:7]))
    seen = scan(sim, *PATH_SL)
    assert seen["sound"] and loops(seen) == {"sl0"} and seen["not_checked"] == []
    blind = scan(sim, *PATH_SL, host="Outsider")
    assert blind["sound"] and loops(blind) == {"sl0"} and "as far as checked" in blind["verdict"]
    # All pairs of the seven tenants, and the subnet manager with each of the seven switches.
    assert "no PathRecord for 56 pairs" in blind["not_checked"][-1]


@pytest.mark.parametrize("per_switch", [2, 32])
def test_minhops_loop_is_found_behind_partitions(simulate: Simulate, per_switch: int) -> None:
    """The last host of each switch is in no group, and must not speak for the others."""
    fabric = Topology(" ".join(f"H{n}x{i}-S{n}" for i in range(per_switch) for n in range(7))
                      + "".join(f" S{n}-S{(n + 1) % 7}" for n in range(7)))
    sim = simulate(fabric)
    sim.opensm(plugin=False, partitions=tenants(fabric, fabric.hosts[:7]))
    seen = scan(sim, *PATH_SL)
    assert not seen["sound"] and loops(seen) >= {"path_sl", "sl0"}
    assert all(step["pair"][end]["name"].endswith("x0") for end in ("source", "destination")
               for step in seen["checks"]["path_sl"]["loop"] if "H0x0" not in str(step))
    blind = scan(sim, host=fabric.hosts[-1])
    assert not blind["sound"] and loops(blind) == {"sl0"}


def test_hosts_that_cannot_talk_make_no_loop(simulate: Simulate) -> None:
    fabric = ring(7)
    sim = simulate(fabric)
    sim.opensm(plugin=False, partitions=tenants(fabric, ["H1", "H2"], ["H4", "H5"]))
    routing = scan(sim)
    assert routing["sound"] and not loops(routing) and routing["not_checked"] == []
    # Unless it is known that they cannot, they may.
    assert "no PathRecord" in scan(sim, refuse=f"{PKEY_TABLE} 3")["not_checked"][0]


def test_a_refused_sl2vl_table_is_not_taken_for_vl0(simulate: Simulate) -> None:
    sim = simulate(ring(7))
    sim.opensm("-R", "lash", options="osmlash.clients=path-sl")
    for hops in (1, 2, 3, 4):
        routing = scan(sim, *PATH_SL, refuse=f"{SL2VL_TABLE} {hops}")
        assert routing["sound"] and loops(routing) <= {"sl0"}
        assert routing["not_checked"][0].startswith("Switch ports that did not give their SL2VL")
    assert routing["not_checked"][1].startswith("Host ports that did not give their SL2VL")


def test_ports_with_one_vl_need_no_sl2vl_table(simulate: Simulate) -> None:
    sim = simulate(ring(5))
    sim.opensm(plugin=False, conf=["max_op_vls 1"])
    routing = scan(sim, refuse=f"{SL2VL_TABLE} 2")
    assert "path_sl" in loops(routing) and routing["not_checked"] == []


def test_without_the_sa_no_sl_is_guessed(simulate: Simulate) -> None:
    sim = simulate(ring(7))
    sim.opensm("-R", "lash", options="osmlash.clients=path-sl").stop()
    routing = scan(sim, *PATH_SL, host="H1")
    assert loops(routing) == {"sl0"} and "does not answer" in routing["not_checked"][0]
