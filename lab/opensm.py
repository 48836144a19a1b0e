"""One opensm on a simulated fabric. Its folder holds its configuration, cache, dumps and log."""
import os
import re
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lab.process import LabError, Process, last_lines, read_text

PROGRAM = os.environ.get("OSMLASH_OPENSM", "opensm")  # the plugin must be built for it
PROMPT = "OpenSM $ "
SWEPT = "SUBNET UP"
OPEN_PARTITION = "Default=0x7fff,ipoib:ALL=full;\n"

# Sweeps happen only when something changes, and a busy machine does not look like packet loss.
BASE_CONF = ("console local", "force_log_flush TRUE", "sweep_interval 0", "max_wire_smps 8",
             "transaction_timeout 2000", "fsync_high_avail_files FALSE")


@dataclass(frozen=True)
class Settings:
    args: Sequence[str] = ()
    conf: Sequence[str] = ()  # lines of opensm.conf; they override ours
    plugins: Sequence[str] = ("osmlash",)
    options: str = ""  # event_plugin_options
    partitions: str | bytes | None = OPEN_PARTITION  # None: no such file
    host: str | None = None
    preload: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)


class OpenSm:
    def __init__(self, settings: Settings, folder: Path, env: Mapping[str, str], simulator: Process,
                 release: Callable[[int], None]) -> None:
        self.settings = settings
        self.folder = folder
        self.conf_file = folder / "opensm.conf"
        self.partitions_file = folder / "partitions.conf"
        self.log_file = folder / "opensm.log"
        self.ended = False  # by us
        self._simulator = simulator
        self._release = release
        self._env = {**env, "OSM_CACHE_DIR": str(folder), "OSM_TMP_DIR": str(folder),
                     **settings.env}
        folder.mkdir(parents=True, exist_ok=True)
        self.write_conf(settings.conf)
        if settings.partitions is not None:
            self.write_partitions(settings.partitions)
        self.start()

    def write_conf(self, lines: Sequence[str]) -> None:
        # Every file that OpenSM reads by default is named, so that none of /etc/opensm is.
        own = [f"partition_config_file {self.partitions_file}",
               f"qos_policy_file {self.folder}/qos-policy.conf",
               f"prefix_routes_file {self.folder}/prefix-routes.conf",
               f"per_module_logging_file {self.folder}/per-module-logging.conf"]
        if self.settings.plugins:
            own.append(f"event_plugin_name {' '.join(self.settings.plugins)}")
        if self.settings.options:
            own.append(f"event_plugin_options {self.settings.options}")
        self.conf_file.write_text("\n".join([*BASE_CONF, *own, *lines, ""]))

    def write_partitions(self, text: str | bytes) -> None:
        self.partitions_file.write_bytes(text.encode() if isinstance(text, str) else text)

    def start(self) -> None:
        """Starts with an empty log, and with whatever an earlier run left in the cache."""
        self.log_file.unlink(missing_ok=True)
        self.ended = False
        self.process = Process(
            "opensm", [PROGRAM, "-F", str(self.conf_file), "-f", str(self.log_file),
                       *self.settings.args], self._env, self.folder, self._simulator.timeout)

    def stop(self) -> None:
        """Shuts down as a service manager would, and raises unless that goes cleanly."""
        if self.ended:
            return
        if self.process.exit_code is None:
            self._wait_for_console()  # until then it has no signal handlers
        self.ended = True
        died = self.process.exit_code is not None
        code = self.process.end(signal.SIGTERM)
        if died or code != 0:
            raise LabError(f"opensm {'died' if died else 'shut down'} with exit code {code}\n"
                           f"{last_lines(self.process.output)}\n{last_lines(self.log)}")

    def kill(self) -> None:
        """Ends it as a power cut would."""
        self.ended = True
        self.process.end(signal.SIGKILL)
        self._release(self.process.pid)

    def restart(self) -> None:
        self.stop()
        self.start()
        self.wait_up()

    @property
    def log(self) -> str:
        return read_text(self.log_file)

    def lines(self, pattern: str, since: int = 0) -> list[str]:
        """The log's lines that match a regular expression. `since` is an earlier len(log)."""
        return [line for line in self.log[since:].splitlines() if re.search(pattern, line)]

    def wait_for(self, pattern: str, since: int = 0, timeout: float | None = None) -> str:
        """Waits for such a line and returns the first."""
        self.process.wait_until(lambda: self.lines(pattern, since), f"a log line {pattern!r}",
                                timeout)
        return self.lines(pattern, since)[0]

    def console(self, command: str) -> str:
        self._wait_for_console()
        return self.process.converse(command, PROMPT)

    def status(self) -> dict[str, str]:
        """The console's status page, with keys such as "SM State" and "Routing Engine"."""
        return dict(re.findall(r"^ +(\S.*?) +: +(.*?) *$", self.console("status"), re.M))

    def settle(self) -> None:
        """Waits until no sweep is running or about to. One change can cause several."""
        def activity() -> str | None:
            if not (self.process.asleep() and self._simulator.asleep() and self.process.asleep()):
                return None
            status = self.status()
            return status["QP0 MADs sent"] if status["QP0 MADs outstanding"] == "0" else None

        samples: list[str | None] = []

        def quiet() -> bool:
            samples.append(activity())
            return samples[-1] is not None and samples[-2:] == [samples[-1]] * 2

        self.process.wait_until(quiet, "the sweeps to end")

    def wait_up(self, since: int = 0) -> None:
        self.wait_for(SWEPT, since)
        self.settle()

    @contextmanager
    def sweep(self) -> Iterator[int]:
        """Waits for the sweeps that the block causes. Gives the log's length before them."""
        since = len(self.log)
        yield since
        self.wait_up(since)

    def hangup(self) -> str:
        """Forces a heavy sweep with SIGHUP, waits for it, and returns what it logged."""
        self._wait_for_console()
        with self.sweep() as since:
            self.process.send_signal(signal.SIGHUP)
        return self.log[since:]

    def _wait_for_console(self) -> None:
        self.process.wait_until(lambda: PROMPT in self.process.output, "its console opened")
