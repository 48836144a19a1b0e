"""Where the programs under test are, and what their sanitizers need."""
import os
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lab.process import LabError

PACKAGE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Build:
    command: Path  # the osmlash executable
    plugin_folder: Path  # holds libosmlash.so
    tools_folder: Path  # holds what lab/CMakeLists.txt builds

    @staticmethod
    def from_environment() -> "Build":
        """The build folder OSMLASH_BUILD, or else the checkout's build/."""
        folder = Path(os.environ.get("OSMLASH_BUILD", PACKAGE.parent / "build")).resolve()
        return Build(folder / "osmlash", folder, folder)

    def tool_output(self, name: str, *arguments: str | Path) -> str:
        done = subprocess.run([self.tools_folder / name, *arguments], capture_output=True, text=True)
        if done.returncode != 0:
            raise LabError(done.stderr.strip())
        return done.stdout

    @cached_property
    def runtimes(self) -> list[str]:
        """What a program built without sanitizers must preload to host our sanitized code.

        The C++ library is among them because the runtime looks for its symbols at start-up.
        """
        binary = self.plugin_folder / "libosmlash.so"
        needed = subprocess.run(["ldd", binary if binary.exists() else self.command],
                                capture_output=True, text=True).stdout
        sanitizers = re.findall(r"lib[at]san\.so\S* => (\S+)", needed)
        return [*sanitizers, "libstdc++.so.6"] if sanitizers else []

    @staticmethod
    def sanitizer_options(reports: Path) -> dict[str, str]:
        """Each report goes to a file whose name starts with `reports`."""
        return {
            # OpenSM and the simulator's library both leak.
            "ASAN_OPTIONS": f"log_path={reports}:detect_leaks=0:suppressions={PACKAGE}/asan.supp",
            "UBSAN_OPTIONS": f"log_path={reports}:print_stacktrace=1",
            "TSAN_OPTIONS": f"log_path={reports}:suppressions={PACKAGE}/tsan.supp"
                            ":ignore_noninstrumented_modules=1",
        }
