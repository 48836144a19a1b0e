"""What `cmake --install` lays down works away from the checkout, and matches the command."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from lab.opensm import PROGRAM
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


def man_page(prefix: Path, name: str) -> str:
    return re.sub(r"\\f.", " ", (prefix / "share/man" / name).read_text().replace("\\-", "-"))


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text))


@pytest.mark.skipif(bool(BUILD.runtimes), reason="sanitizer suppressions are not installed")
def test_the_installed_demo_runs(prefix: Path) -> None:
    environment = {"PATH": os.defpath, "OSMLASH_OPENSM": PROGRAM}
    result = subprocess.run([prefix / "bin/osmlash-demo", "ring:5 hosts=1"], cwd="/", text=True,
                            env=environment, check=True, stdout=subprocess.PIPE)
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
    assert complete(prefix, "r") == ["route", "release", "rebalance", "rates"]
    assert complete(prefix, "dat-conf", "--o") == ["--output"]
    assert complete(prefix, "route", "--clients", "a") == ["any-sl"]


def test_completion_and_the_man_page_cover_every_command_and_flag(prefix: Path) -> None:
    program, page = prefix / "bin/osmlash", man_page(prefix, "man1/osmlash.1")
    listing = output_of(program, "--help").split("Subcommands:")[1].split("\n\n")[0]
    commands = set(re.findall(r"(?m)^  (\S+)", listing))
    assert {"verify", "dat-conf"} <= commands == set(complete(prefix, "")) - {"--help", "--version"}
    entries = " ".join(re.findall(r"(?m)^\.T[PQ]\n(.*)", page))
    assert commands <= words_of(entries)
    for command in commands:
        options = re.findall(r"(?m)^  (-\S+)", output_of(program, command, "--help"))
        flags = set(re.findall(r"--[\w-]+", " ".join(options)))
        assert {"--help"} <= flags == set(complete(prefix, command, "--")), command
        assert flags <= words_of(page), command


def test_the_plugins_man_page_names_every_option(prefix: Path) -> None:
    options = set(re.findall(r"(osmlash\.\w+)=", (ROOT / "opensm.conf.example").read_text()))
    assert {"osmlash.clients"} <= options <= words_of(man_page(prefix, "man7/osmlash-plugin.7"))


def test_the_packages_have_the_commands_version(prefix: Path) -> None:
    version = output_of(prefix / "bin/osmlash", "--version").split()[1]
    assert (ROOT / "debian/changelog").read_text().startswith(f"osmlash ({version}) ")
    assert re.findall(r"(?m)^Version: +(.*)", (ROOT / "rpm/osmlash.spec").read_text()) == [version]
