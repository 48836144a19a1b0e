"""Usage: compile_alone.py BUILD_FOLDER, which must be configured without the unity build.

Parses each source file by itself, since a unity build hides missing includes. The unit tests are
left out: nobody else builds on them, and GoogleTest's headers would double the time."""
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def parses(entry: dict[str, str]) -> bool:
    command = f"{entry['command']} -fsyntax-only -O0"
    return subprocess.run(command, shell=True, cwd=entry["directory"]).returncode == 0


entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
with ThreadPoolExecutor(os.cpu_count()) as pool:
    results = list(pool.map(parses, [e for e in entries if "/tests/unit/" not in e["file"]]))
sys.exit(0 if results and all(results) else 1)
