"""Where the programs under test are, and what their sanitizers need."""
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

SUPPRESSIONS = Path(__file__).parent


@dataclass(frozen=True)
class Build:
    command: Path  # the osmlash executable
    plugin_folder: Path  # holds libosmlash.so

    @staticmethod
    def in_folder(folder: Path) -> "Build":
        return Build(folder.resolve() / "osmlash", folder.resolve())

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
            "ASAN_OPTIONS":
                f"log_path={reports}:detect_leaks=0:suppressions={SUPPRESSIONS}/asan.supp",
            "UBSAN_OPTIONS": f"log_path={reports}:print_stacktrace=1",
            "TSAN_OPTIONS": f"log_path={reports}:suppressions={SUPPRESSIONS}/tsan.supp"
                            ":ignore_noninstrumented_modules=1",
        }
