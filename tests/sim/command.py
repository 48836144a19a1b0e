"""The osmlash command as a user or a script runs it, away from any simulator."""
import json
import subprocess
from pathlib import Path
from typing import Any

from simulator import BUILD, Simulate


def run(*args: str | Path, stdin: str = "") -> "subprocess.CompletedProcess[str]":
    return subprocess.run([BUILD.command, *args], input=stdin, capture_output=True,
                          errors="replace", timeout=120)


def parsed(done: "subprocess.CompletedProcess[str]") -> Any:
    """The JSON of a report, whose verdict the exit code must match."""
    assert done.returncode in (0, 1), done.stderr
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["sound"] else 1)
    return result


def report(*args: str | Path) -> Any:
    return parsed(run(*args, "--json"))


def generate(folder: Path, words: str) -> Path:
    done = run("generate", *words.split())
    assert done.returncode == 0, done.stderr
    file = folder / "fabric.topo"
    file.write_text(done.stdout)
    return file


def loops(routing: Any) -> set[str]:
    """The checks that found a credit loop."""
    return {name for name, check in routing["checks"].items() if check and check["loop"]}


def stock_dumps(simulate: Simulate, fabric: Path) -> Path:
    """The folder of an opensm that routed the fabric with minhop and had no plugin."""
    manager = simulate(fabric.read_text()).opensm("-D", "0x43", plugin=False)
    manager.stop()
    return manager.folder
