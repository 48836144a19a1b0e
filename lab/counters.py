"""Port counters in the simulator, read by OpenSM's performance manager whenever we ask."""
import json
import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from lab.ibsim import Ibsim
from lab.opensm import OpenSm

# More queries at once would fill the simulator's socket.
PERFMGR = ("perfmgr TRUE", "perfmgr_sweep_time_s 3600", "perfmgr_log_errors FALSE",
           "perfmgr_max_outstanding_queries 8")
SYMBOL_ERRORS = "SymbolErrorCounter"
FULL = 0xffff

Port = tuple[str, int]  # ibsim's name of a node, and a number


class Counters:
    """For an opensm that was started with PERFMGR."""

    def __init__(self, sim: Ibsim, manager: OpenSm) -> None:
        self._sim = sim
        self._manager = manager
        self._errors: Counter[Port] = Counter()

    def status(self) -> Any:
        return json.loads((self._manager.folder / "osmlash-status.json").read_text())

    def set(self, port: Port, value: int, counter: str = SYMBOL_ERRORS) -> None:
        self._sim.console(f'PerformanceSet "{port[0]}"[{port[1]}] PortCounters.{counter}={value}')
        if counter == SYMBOL_ERRORS:
            # OpenSM clears a counter that is three quarters full, once it has read it.
            self._errors[port] = value if value < FULL - FULL // 4 else 0

    def read(self, errors: Mapping[Port, int] | None = None) -> None:
        """One round of readings, with so many more symbol errors on those ports."""
        for port, count in (errors or {}).items():
            self.set(port, min(FULL, self._errors[port] + count))
        self._manager.console("perfmgr sweep")
        time.sleep(0.1)
        self._manager.settle()

    def read_until(self, holds: Callable[[Any], object], what: str,
                   errors: Mapping[Port, int] | None = None) -> None:
        """Goes on, slowly enough for the status to follow, until that holds of it."""
        def has_come() -> object:
            self.read(errors)
            time.sleep(0.7)
            return holds(self.status())

        self._manager.process.wait_until(has_come, what, 60)

    def start(self) -> None:
        """Until the plugin has rates."""
        self.read()
        self.read()
        self.read_until(lambda status: status["counters"] == "on", "the counters were read")
