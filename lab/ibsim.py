"""A simulated fabric, and programs that run as if on one of its hosts."""
import os
import re
import signal
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from lab.build import Build
from lab.opensm import OpenSm, Settings
from lab.process import LabError, Process, TimedOut

PROMPT = "sim> "
LID_SPACE = 49152
LIBRARY_FOLDERS = ("lib/*/umad2sim", "lib*/umad2sim", "local/lib*/umad2sim")


def umad2sim() -> Path:
    """The library that sends a program's management packets to ibsim instead of to hardware."""
    for pattern in LIBRARY_FOLDERS:
        for library in Path("/usr").glob(f"{pattern}/libumad2sim.so"):
            return library
    raise LabError("libumad2sim.so is missing: install ibsim-utils")


class Ibsim:
    def __init__(self, topology: str, folder: Path, build: Build, timeout: float = 120) -> None:
        self.folder = folder
        self.build = build
        self.timeout = timeout
        self.managers: list[OpenSm] = []
        # A simulator is found by this name, so others may run beside ours.
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith(("IBSIM_", "SIM_", "LD_PRELOAD"))}
        self._env = inherited | build.sanitizer_options(folder / "sanitizer") | {
            "IBSIM_SOCKNAME": f"osmlash-{uuid.uuid4().hex[:16]}",
            "PATH": f"{os.environ.get('PATH', os.defpath)}:/usr/sbin"}
        self._library = umad2sim()
        folder.mkdir(parents=True, exist_ok=True)
        self.topology_file = folder / "fabric.topo"
        self.topology_file.write_text(topology)
        ports = [int(n) + 1 for n in re.findall(r"^(?:Switch|Ca|Hca|Rt)\s+(\d+)", topology, re.M)]
        nodes = str(len(ports) + 1)
        self.process = Process(
            "ibsim", ["ibsim", "-s", "-N", nodes, "-S", nodes, "-P", str(sum(ports) + 1),
                      "-L", str(LID_SPACE), self.topology_file.name], self._env, folder, timeout)
        try:
            self.process.wait_until(lambda: PROMPT in self.process.output, "the fabric was read")
            self.console("Attached")  # answered only once the socket is open
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for process in (*(manager.process for manager in self.managers), self.process):
            process.end(signal.SIGKILL)

    def console(self, command: str) -> str:
        """Runs a command such as `Unlink "S0"[2]` and returns the simulator's answer."""
        return self.process.converse(command, PROMPT)

    def release(self, pid: int) -> None:
        """Frees the place of a client that was killed, and so did not say goodbye."""
        for client in re.findall(rf"Client (\d+): pid {pid} ", self.console("Attached")):
            self.console(f"X {client}")

    def environment(self, host: str | None = None, preload: Sequence[Path] = (),
                    sanitized: bool = False) -> dict[str, str]:
        """For a program on `host`; by default that is the topology's first node."""
        runtimes = self.build.runtimes if sanitized or preload else []
        libraries = ":".join(map(str, [*runtimes, *preload, self._library]))
        return self._env | {"LD_PRELOAD": libraries} | ({"SIM_HOST": host} if host else {})

    def run(self, *command: str | Path, host: str | None = None, check: bool = True,
            preload: Sequence[Path] = (), env: Mapping[str, str] | None = None,
            stdin: str = "") -> "subprocess.CompletedProcess[str]":
        """Runs an InfiniBand tool, or one of our own programs, on the simulated fabric."""
        ours = Path(command[0]).is_relative_to(self.build.command.parent)
        try:
            result = subprocess.run(
                command, env=self.environment(host, preload, ours) | dict(env or {}), input=stdin,
                cwd=self.folder, capture_output=True, errors="replace", timeout=self.timeout)
        except subprocess.TimeoutExpired as expired:
            raise TimedOut(f"timed out waiting for {command[0]}") from expired
        if check and result.returncode != 0:
            raise LabError(f"{' '.join(map(str, command))} exited with {result.returncode}\n"
                           f"{result.stdout}{result.stderr}")
        return result

    def osmlash(self, *args: str | Path, host: str | None = None, check: bool = True,
                preload: Sequence[Path] = (),
                env: Mapping[str, str] | None = None) -> "subprocess.CompletedProcess[str]":
        return self.run(self.build.command, *args, host=host, check=check, preload=preload, env=env)

    def start(self, settings: Settings, folder: Path | None = None) -> OpenSm:
        """Starts an opensm, and does not wait for it to sweep."""
        env = self.environment(settings.host, settings.preload, bool(settings.plugins))
        env["LD_LIBRARY_PATH"] = f"{self.build.plugin_folder}:{self.build.tools_folder}"
        manager = OpenSm(settings, folder or self.folder / f"opensm{len(self.managers)}", env,
                         self.process, self.release)
        self.managers.append(manager)
        return manager
