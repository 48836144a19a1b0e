"""What `cmake --install` lays down works away from the checkout, and matches the command."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from simulator import BUILD, BUILD_DIR, ROOT


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("prefix")
    # Naming the component, which is the only one, spares the manifest of a real installation.
    output_of("cmake", "--install", BUILD_DIR, "--prefix", folder, "--component", "Unspecified")
    return folder


def complete(prefix: Path, *words: str) -> list[str]:
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_osmlash "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    return output_of("bash", "-c", script, prefix / "share/bash-completion/completions/osmlash",
                     prefix / "bin/osmlash", *words).split()


@pytest.mark.skipif(bool(BUILD.runtimes), reason="sanitizer suppressions are not installed")
def test_the_installed_demo_runs(prefix: Path) -> None:
    result = subprocess.run([prefix / "bin/osmlash-demo", "ring:5 hosts=1"], cwd="/", text=True,
                            env={"PATH": os.defpath}, check=True, stdout=subprocess.PIPE)
    assert "osmlash: routed 5 switches and 5 hosts" in result.stdout


def test_the_unit_names_the_installed_command(prefix: Path) -> None:
    unit = (prefix / "lib/systemd/system/osmlash-loopback.service").read_text()
    assert f"ExecStart={prefix}/bin/osmlash loopback" in unit


def test_a_port_that_appears_later_runs_the_unit_again_if_it_is_enabled(prefix: Path) -> None:
    text = (prefix / "lib/udev/rules.d/90-osmlash-loopback.rules").read_text()
    rule = dict(re.findall(r'(\w+)[=+]="([^"]*)"', text))
    assert (rule["ACTION"], rule["SUBSYSTEM"]) == ("add", "infiniband_mad")
    unit = rule["RUN"].split()[-1]
    # A unit that has run stays active, so a start would do nothing.
    assert f"--no-block restart {unit}" in rule["RUN"] and f"is-enabled {unit}" in rule["PROGRAM"]
    assert "StartLimitIntervalSec=0" in (prefix / "lib/systemd/system" / unit).read_text()


def test_completion_offers_commands_flags_and_values(prefix: Path) -> None:
    assert complete(prefix, "r") == ["route", "rates"]
    assert complete(prefix, "dat-conf", "--o") == ["--output"]
    assert complete(prefix, "route", "--clients", "a") == ["auto", "any-sl"]


def test_the_man_pages_name_every_command_flag_and_option(prefix: Path) -> None:
    def page(name: str) -> set[str]:
        text = (prefix / "share/man" / name).read_text().replace("\\-", "-")
        return set(re.findall(r"[\w.-]+", re.sub(r"\\f.", " ", text)))

    commands = {word for word in complete(prefix, "") if not word.startswith("-")}
    flags = {flag for command in commands for flag in complete(prefix, command, "--")}
    assert {"verify", "--live"} <= commands | flags <= page("man1/osmlash.1")
    options = set(re.findall(r"(osmlash\.\w+)=", (ROOT / "opensm.conf.example").read_text()))
    assert options <= page("man7/osmlash-plugin.7")
