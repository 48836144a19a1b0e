"""The other tests can be trusted only if the harness notices trouble."""
import signal

import pytest

from simulator import LabError, Simulate, Topology, ring


def test_a_fabric_comes_up_and_follows_the_console(simulate: Simulate) -> None:
    sim = simulate(ring(3).add("H3-S0", link="1xDDR"))
    sm = sim.opensm()
    assert "Rate: 5\n" in sim.run("ibstat", host="H3").stdout
    assert f"Base lid: {sim.lid('H1')}\n" in sim.run("ibstat", host="H1").stdout
    assert "S2" in sim.run("smpquery", "nodedesc", str(sim.lid("S2"))).stdout
    assert "Removed port" in sim.change(sm, 'Unlink "H1"')
    sm.restart()
    assert "SUBNET UP" in sm.hangup()


def test_an_opensm_that_died_is_noticed(simulate: Simulate) -> None:
    sm = simulate(Topology("H0-S0")).opensm(plugin=False)
    sm.process.send_signal(signal.SIGKILL)
    with pytest.raises(LabError, match="exited with -9"):
        sm.wait_for("a line that never comes")
    with pytest.raises(LabError, match="died"):
        sm.stop()
