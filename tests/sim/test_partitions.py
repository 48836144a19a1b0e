"""The partition guard inside the real opensm, beside what stock OpenSM does with the same file."""
import os

from partition_views import join, pkeys
from simulator import Simulate, Topology

STAR = Topology("H0-S0 H1-S0 H2-S0 H3-S0")
TENANTS = (f"Default=0x7fff,ipoib:ALL,SELF=full;\n"
           f"red=0x10:{STAR.guid('H1') + 1:#x}=full;\n"
           f"blue=0x20:{STAR.guid('H2') + 1:#x}=full;\n")
ISOLATED = [{0x7fff, 0x8010}, {0x7fff, 0x8020}]
OPEN = [{0xffff}, {0xffff}]
BROKEN = TENANTS.replace("full;\nblue", "full\nblue")
FLAP = ('Unlink "H3"', 'ReLink "H3"')


def default_with(flags: str) -> str:
    return f"Default=0x7fff,ipoib,{flags}:ALL=full;\n"


def test_a_join_succeeds_with_the_reserved_rate(simulate: Simulate) -> None:
    sim = simulate(STAR)
    stock = sim.opensm(partitions=default_with("rate=1"), plugin=False)
    assert join(sim, "H1") == "refused 0x0600"
    stock.stop()

    sm = sim.opensm(partitions=default_with("rate=1"))
    assert join(sim, "H1") == "joined rate=2 mtu=4"
    sm.hangup()
    sim.change(sm, *FLAP)
    [line] = sm.lines("reserved")
    assert f"osmlash: error: {sm.partitions_file}:1:22: 'rate=1'" in line
    assert sm.partitions_file.read_text() == default_with("rate=1")


def test_a_broken_edit_changes_no_key_even_after_a_restart(simulate: Simulate) -> None:
    sim = simulate(STAR)
    sm = sim.opensm(partitions=TENANTS)
    assert pkeys(sim, "H1", "H2") == ISOLATED
    sm.write_partitions(BROKEN)
    assert "partitions.conf:2:" in sim.change(sm, *FLAP)
    assert pkeys(sim, "H1", "H2") == ISOLATED
    sm.restart()
    assert sm.lines("the last good file stays in force")
    assert pkeys(sim, "H1", "H2") == ISOLATED

    sm.partitions_file.unlink()
    assert "is missing" in sm.hangup()
    os.mkfifo(sm.partitions_file)
    assert "not a regular file" in sm.hangup()
    assert pkeys(sim, "H1", "H2") == ISOLATED

    sm.partitions_file.unlink()
    sm.write_partitions(TENANTS.replace("0x20", "0x21").replace("\n", "\r\n").encode("utf-16"))
    assert "is checked and in force" in sm.hangup()
    assert pkeys(sim, "H1", "H2") == [{0x7fff, 0x8010}, {0x7fff, 0x8021}]


def test_what_each_policy_makes_of_a_broken_first_file(simulate: Simulate) -> None:
    sim = simulate(STAR)
    for policy, keys in [("off", OPEN), ("repair", [{0x7fff}, {0x7fff, 0x8020}]), ("warn", OPEN)]:
        sm = sim.opensm(partitions=BROKEN, options=f"osmlash.partitions={policy}")
        assert pkeys(sim, "H1", "H2") == keys
        assert bool(sm.lines("osmlash: error: .*expected ';'")) == (policy != "off")
        sm.stop()


def test_a_repaired_rate_follows_the_slowest_member_down(simulate: Simulate) -> None:
    sim = simulate(Topology("H0-S0 H1-S0").add("H2-S0", link="1xSDR"))
    sim.console('Unlink "H2"')
    sm = sim.opensm(partitions=default_with("rate=100,mtu=4096"))
    assert sm.lines("100 Gb/s is rate=16.*running as rate=3")
    assert join(sim, "H1") == "joined rate=3 mtu=4"
    sim.change(sm, 'ReLink "H2"')
    assert join(sim, "H2") == "joined rate=2 mtu=4"
    assert "keeps rate=2,mtu=4 until the file is edited" in sim.change(sm, 'Unlink "H2"')
    assert join(sim, "H0") == "joined rate=2 mtu=4"


def test_an_edited_rate_applies_to_new_joins(simulate: Simulate) -> None:
    all_hosts = "ff12:401b:ffff::1"
    sim = simulate(Topology("H0-S0 H1-S0").add("H2-S0", link="1xSDR"))
    sm = sim.opensm()
    assert sm.lines('1 of 3 members are too slow.*"H2".*write rate=2')
    assert join(sim, "H2") == "refused 0x0200"
    assert join(sim, "H1") == join(sim, "H1", all_hosts, rate=3) == "joined rate=3 mtu=4"
    sm.write_partitions(default_with("rate=2,mtu=3"))
    assert "ports that joined earlier (1) keep the old values" in sm.hangup()
    assert join(sim, "H2") == join(sim, "H2", all_hosts, rate=2) == "joined rate=2 mtu=3"


def test_warn_says_what_an_edited_rate_needs(simulate: Simulate) -> None:
    sim = simulate(STAR)
    sm = sim.opensm(options="osmlash.partitions=warn")
    sm.write_partitions(default_with("rate=2"))
    assert "restart OpenSM to apply that" in sm.hangup()
    assert join(sim, "H1") == "joined rate=3 mtu=4"


def test_with_no_file_opensm_keeps_its_default_and_its_option(simulate: Simulate) -> None:
    sim = simulate(STAR)
    sm = sim.opensm(partitions=None)
    assert pkeys(sim, "H1", "H2") == OPEN
    assert join(sim, "H1") == "joined rate=3 mtu=4"
    assert f"partition_config_file {sm.partitions_file}\n" in sm.console("dump_conf")
