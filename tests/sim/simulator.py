"""The simulator as tests use it. The `simulate` fixture makes one and judges it afterwards.

    def test_example(simulate: Simulate) -> None:
        sim = simulate(ring(4))
        sm = sim.opensm("-R", "lash", conf=["max_op_vls 2"], options="osmlash.max_vls=2")
        assert "osmlash: repaired" in sim.change(sm, 'Unlink "S0"[1]')
        assert "Active" in sim.run("ibstat", host="H1").stdout

The rest is in lab/ibsim.py (console, run, osmlash) and lab/opensm.py (log, hangup, restart).
"""
import re
import signal
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from lab.build import Build
from lab.ibsim import Ibsim
from lab.opensm import OPEN_PARTITION, OpenSm, Settings
from lab.process import LabError, read_text
from topology import Topology, ring

__all__ = ["BUILD", "BUILD_DIR", "ROOT", "LabError", "OpenSm", "Simulate", "Simulator", "Topology",
           "ring"]

ROOT = Path(__file__).resolve().parents[2]
BUILD = Build.from_environment()
BUILD_DIR = BUILD.plugin_folder


class Simulator(Ibsim):
    def opensm(self, *args: str, plugin: bool = True, other_plugins: Sequence[str] = (),
               conf: Sequence[str] = (), options: str = "",
               partitions: str | bytes | None = OPEN_PARTITION, host: str | None = None,
               preload: Sequence[Path] = (), env: Mapping[str, str] | None = None,
               folder: Path | None = None, wait: bool = True) -> OpenSm:
        """Starts an opensm and, with `wait`, returns once the subnet is up and quiet.

        Pass a stopped one's `folder` to start with its cache but other settings.
        """
        plugins = [*other_plugins, *(["osmlash"] if plugin else [])]
        manager = self.start(
            Settings(args, conf, plugins, options, partitions, host, preload, env or {}), folder)
        if wait:
            manager.wait_up()
            assert plugin == bool(manager.lines("osmlash: version .* loaded")), manager.log
        return manager

    def change(self, manager: OpenSm, *commands: str) -> str:
        """Types console commands, waits for the sweeps they cause, and returns what was logged."""
        with manager.sweep() as since:
            manager.settle()
            manager.process.send_signal(signal.SIGSTOP)  # so that it finds them all done at once
            for command in commands:
                self.console(command)
            manager.process.send_signal(signal.SIGCONT)
        return manager.log[since:]

    def lid(self, node: str, port: int = 1) -> int:
        """The LID that a host's port, or a switch, has in the simulator."""
        dump = self.console(f'Dump "{node}"')
        match = (re.search(r"^Switch .*\n(?:#.*\n)*?\S+\t\[0\].*?lid (\d+)", dump, re.M)
                 or re.search(rf"\t\[{port}\].*?lid (\d+)", dump))
        assert match, dump
        return int(match[1])

    def finish(self) -> None:
        """Stops everything, and raises if an opensm died or a sanitizer found something."""
        try:
            for manager in reversed(self.managers):
                # OpenSM ends by cancelling a thread, which ThreadSanitizer itself does not survive.
                if "libtsan" in "".join(BUILD.runtimes) and manager.process.exit_code is None:
                    manager.kill()
                manager.stop()
        finally:
            self.close()
            if reports := "".join(map(read_text, self.folder.glob("sanitizer.*"))):
                raise LabError(reports)


Simulate = Callable[[str | Topology], Simulator]
