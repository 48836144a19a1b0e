from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from lab.process import last_lines
from simulator import BUILD, Simulate, Simulator, Topology


@pytest.fixture
def simulate(tmp_path: Path) -> Iterator[Simulate]:
    """Starts simulators. A test fails if an opensm dies, ends uncleanly or trips a sanitizer."""
    started: list[Simulator] = []

    def start(topology: str | Topology) -> Simulator:
        started.append(Simulator(str(topology), tmp_path / f"sim{len(started)}", BUILD))
        return started[-1]

    yield start
    with ExitStack() as stack:
        for simulator in started:
            stack.callback(simulator.finish)
            for manager in simulator.managers:  # pytest shows this only if the test failed
                print(f"{manager.log_file}:\n{last_lines(manager.log, 40)}")
