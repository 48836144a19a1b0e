"""Ports that OpenSM marks unhealthy after repeated traps."""
from oracle import assert_sound
from packets import exchange, integrity_trap
from simulator import OpenSm, Simulate, Simulator
from topology import End, ring


def sicken(sim: Simulator, sm: OpenSm, port: End) -> None:
    traps = [integrity_trap(sim.lid("H0"), sim.lid(port[0]), port[1])] * 4

    def trap() -> list[str]:  # OpenSM needs eleven, and the simulator loses some of a burst
        exchange(sim, traps, "H1")
        return sm.lines(f'osmlash: warning: .*port {port[1]} of "{port[0]}" unhealthy')

    sm.process.wait_until(trap, "the port was marked", 30)
    sm.settle()


def test_routes_leave_an_unhealthy_cable_unless_it_is_the_only_way(simulate: Simulate) -> None:
    sim = simulate(ring(6))
    sm = sim.opensm("-R", "lash")

    def ports_in_use() -> set[End]:
        return {end for end, _ in assert_sound(sim, sm).buffers}

    cable = {("S2", 1), ("S3", 2)}
    assert cable <= ports_in_use()
    sicken(sim, sm, ("S3", 2))
    assert not cable & ports_in_use()
    sm.hangup()
    assert len(sm.lines('osmlash: warning: .*port 2 of "S3".* routes avoid')) == 1

    sicken(sim, sm, ("S4", 3))  # a host's only cable
    sim.change(sm, 'Unlink "S3"[1]')
    assert cable | {("S4", 3)} <= ports_in_use()
    assert len(sm.lines("osmlash: warning: .*unhealthy.* no other way")) == 2
