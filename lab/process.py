"""Programs that run in the background and write to a file."""
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

POLL_SECONDS = 0.005


class LabError(Exception):
    """A program under our control died, hung or refused its input."""


class TimedOut(LabError):
    pass


def run_main(main: Callable[[], int]) -> int:
    """Turns failures into a message and an exit code, and cleans up after SIGTERM too."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return main()
    except (LabError, OSError) as problem:
        print(f"error: {problem}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def read_text(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def last_lines(text: str, count: int = 25) -> str:
    return "\n".join(text.splitlines()[-count:])


class Process:
    def __init__(self, name: str, command: Sequence[str], env: Mapping[str, str], folder: Path,
                 timeout: float) -> None:
        self.name = name
        self.timeout = timeout
        if shutil.which(command[0], path=env["PATH"]) is None:
            raise LabError(f"{command[0]} is not installed")
        self._output = folder / f"{name}.out"
        with self._output.open("wb") as output:
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output,
                                           stderr=output, env=env, cwd=folder, bufsize=0)
        self.pid = self._child.pid

    @property
    def output(self) -> str:
        return read_text(self._output)

    @property
    def exit_code(self) -> int | None:
        return self._child.poll()

    def asleep(self) -> bool:
        """Whether every thread is waiting for something to happen."""
        try:
            return all(stat.read_text().rpartition(") ")[2].startswith("S")
                       for stat in Path(f"/proc/{self.pid}/task").glob("*/stat"))
        except OSError:  # a thread ended meanwhile
            return False

    def resident_kib(self) -> int:
        return int(re.findall(r"VmRSS:\s*(\d+)", read_text(Path(f"/proc/{self.pid}/status")))[0])

    def wait_until(self, condition: Callable[[], object], what: str,
                   timeout: float | None = None) -> None:
        started = time.monotonic()
        while not condition():
            waited = time.monotonic() - started
            if self.exit_code is not None:
                raise LabError(f"{self.name} exited with {self.exit_code} before {what}\n"
                               + last_lines(self.output))
            if waited > (timeout or self.timeout):
                raise TimedOut(f"timed out waiting for {what}")
            time.sleep(min(0.1, max(POLL_SECONDS, waited / 20)))

    def converse(self, line: str, prompt: str) -> str:
        """Types a line and returns what the program prints before its next prompt."""
        assert self._child.stdin is not None
        with self._output.open(errors="replace") as output:
            output.seek(self._output.stat().st_size)
            try:
                self._child.stdin.write(f"{line}\n".encode())
            except BrokenPipeError:
                pass  # the wait below reports how it ended
            answer = ""

            def prompted() -> bool:
                nonlocal answer
                answer += output.read()
                return prompt in answer

            self.wait_until(prompted, f"an answer to {line!r}")
        return answer.partition(prompt)[0]

    def send_signal(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def end(self, number: signal.Signals) -> int:
        """Sends the signal, kills the program if that does not end it, and gives its exit code."""
        self._child.send_signal(number)
        try:
            self._child.wait(self.timeout)
        except subprocess.TimeoutExpired:
            self._child.kill()
        assert self._child.stdin is not None
        self._child.stdin.close()
        return self._child.wait()
