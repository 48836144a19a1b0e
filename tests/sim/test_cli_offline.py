"""route, verify, compare, generate and limits, on files."""
import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from command import generate, loops, report, run, stock_dumps
from simulator import BUILD, Simulate, Topology


def test_route_gives_the_verdict_first_and_nothing_on_standard_error() -> None:
    done = run("route", "-", stdin=run("generate", "fattree:4x2", "hosts=2", "lids=0").stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Sound: ")
    assert "6 switches, 8 hosts, 8 cables" in done.stdout


def test_route_measures_a_fat_tree(tmp_path: Path) -> None:
    metrics = report("route", generate(tmp_path, "fattree:4x2 hosts=2"))["routing"]["metrics"]
    assert metrics["pairs_by_hops"] == [8, 0, 48]
    assert metrics["max_load"] == metrics["even_load"] == 6
    assert 0.5 < metrics["bandwidth"] <= 1


def test_vls_and_clients_reach_the_engine(tmp_path: Path) -> None:
    ring = generate(tmp_path, "ring:8")
    narrow = report("route", ring, "--vls", "1")["routing"]
    assert narrow["plan"]["vls"] == 1 and narrow["metrics"]["stretch"] > 1 and not loops(narrow)
    layered = report("route", ring, "--clients", "path-sl")["routing"]
    assert layered["sound"] and layered["metrics"]["stretch"] == 1 and loops(layered) == {"sl0"}
    assert "not for clients on SL 0" in layered["verdict"]
    assert not loops(report("route", ring, "--clients", "any-sl")["routing"])


def test_verify_reads_what_route_wrote(tmp_path: Path) -> None:
    routed = report("route", generate(tmp_path, "ring:8 lmc=1"), "--clients", "path-sl", "--out",
                    tmp_path / "out")["routing"]
    verified = report("verify", tmp_path / "out")
    assert verified["routing"]["metrics"] == routed["metrics"]
    assert loops(verified["routing"]) == {"sl0"} and not verified["sound"]
    assert report("verify", tmp_path / "out", "--clients", "path-sl")["sound"]
    assert report("compare", tmp_path / "out", "--clients", "path-sl")["change"] == {
        "entries": 0, "path_sls": 0}
    assert 0 < report("compare", tmp_path / "out", "--vls", "1")["change"]["path_sls"] < 1


def test_a_loop_is_named_link_by_link(simulate: Simulate, tmp_path: Path) -> None:
    dumps = stock_dumps(simulate, generate(tmp_path, "ring:8"))
    routing = report("verify", dumps)["routing"]
    loop = routing["checks"]["path_sl"]["loop"]
    assert len(loop) == 8
    assert [step["to"]["guid"] for step in loop] == [
        step["from"]["guid"] for step in loop[1:] + loop[:1]]
    assert all(step["pair"]["source"]["name"].startswith("node") for step in loop)
    assert any("sl2vl" in sentence for sentence in routing["not_checked"])
    text = run("verify", dumps).stdout
    assert text.startswith("Not sound: traffic between hosts can deadlock")
    assert all(f"switch{n} " in text for n in range(8)) and "Not checked" in text


def test_compare_judges_the_tables_in_force(simulate: Simulate, tmp_path: Path) -> None:
    both = report("compare", stock_dumps(simulate, generate(tmp_path, "ring:8")), "--vls", "1")
    assert not both["sound"] and both["osmlash"]["sound"] and not loops(both["osmlash"])
    assert 0 < both["change"]["entries"] < 1 and both["change"]["path_sls"] == 0


def test_a_failed_cable_is_repaired_not_rerouted(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "fattree:8x4")
    result = report("route", "--fail", "switch0:5", fabric)
    assert result["sound"] and result["routing"]["cables"] == result["before"]["cables"] - 1
    assert 0 < result["change"]["entries"] < 0.1 and result["change"]["path_sls"] == 0
    assert result["routing"]["plan"]["repaired"]
    guid = result["failed"][0]["guid"]
    for spelling in (f"{guid}:5", f'"S-{guid[2:]}"[5]', "switch8[1]"):
        assert report("route", fabric, "--fail", spelling)["change"] == result["change"]


def test_failures_can_take_hosts_away_or_split_the_fabric(tmp_path: Path) -> None:
    chain = generate(tmp_path, "mesh:4 hosts=2")
    end = report("route", chain, "--fail", "switch0", "--fail", "node7 HCA-1")
    assert end["sound"] and (end["routing"]["switches"], end["routing"]["hosts"]) == (3, 5)
    middle = report("route", chain, "--fail", "switch1")
    assert not middle["sound"] and middle["routing"]["cut_off_pairs"] == 2 * 2 * 4


def test_weakest_puts_the_only_cable_to_a_switch_first(tmp_path: Path) -> None:
    fabric = tmp_path / "fabric.topo"
    fabric.write_text(str(Topology("H0-S0 H1-S1 H2-S2 H3-S3 H4-S4 "
                                   "S0-S1 S1-S2 S2-S0 S2-S3 S2-S3 S0-S4")))
    weakest = report("route", fabric, "--weakest", "--top", "3")["weakest"]
    assert weakest["tried"] == 6
    assert [cable["cut_off_pairs"] for cable in weakest["cables"]] == [8, 0, 0]
    assert {weakest["cables"][0][end]["name"] for end in ("from", "to")} == {"S0", "S4"}


@pytest.mark.parametrize("cables", ["H0", "H0-H1", "H0-S0", "S0", "H0-S0 H1-S0 S0-S0"])
def test_the_smallest_fabrics(tmp_path: Path, cables: str) -> None:
    done = run("route", "-", "--weakest", "--html", tmp_path / "page.html",
               stdin=str(Topology(cables)))
    assert done.returncode == (0 if "-" in cables else 1), done.stderr
    assert "nan" not in done.stdout + (tmp_path / "page.html").read_text().split("</style>")[1]


def test_a_node_name_map_renames_nodes_and_names_stay_text(tmp_path: Path) -> None:
    fabric = generate(tmp_path, "ring:3")
    guids = [switch["guid"].encode()
             for switch in json.loads(run("generate", "ring:3", "--json").stdout)["switches"]]
    names = tmp_path / "names"
    names.write_bytes(b'\xef\xbb\xbf# racks\r\n\r\n%s "MF0;a:1 #2" # old\r\n' % guids[0]
                      + b'%s\t"\x1b[2J\xff"\r\n%s "\x1b[2J\xff"' % (guids[1], guids[2]))
    options = ("route", fabric, "--node-name-map", names)
    assert report(*options, "--fail", "MF0;a:1 #2:5")["failed"][0]["name"] == "MF0;a:1 #2"
    assert "\x1b[2J\ufffd" in [
        cable["to"]["name"] for cable in report(*options, "--weakest")["weakest"]["cables"]]
    text = run(*options, "--weakest").stdout
    assert "\x1b" not in text and f"\\x1b[2J\ufffd {guids[1].decode()} port" in text


def test_a_bad_line_of_a_name_map_is_a_warning(tmp_path: Path) -> None:
    (tmp_path / "names").write_text('0x1 "a"\nleaf 0x2\n')
    done = run("route", generate(tmp_path, "ring:3"), "--node-name-map", tmp_path / "names")
    assert done.returncode == 0 and "names:2: this line is skipped" in done.stderr


def test_misuse_exits_with_2_and_names_the_cause(tmp_path: Path) -> None:
    fabric = str(generate(tmp_path, "ring:3"))
    (tmp_path / "twins").write_text(Path(fabric).read_text().replace('"switch1"', '"switch0"'))
    for arguments, cause in [
        (["route"], "FABRIC"),
        (["route", f"{tmp_path}/absent"], "absent"),
        (["route", fabric, "--vls", "16"], "--vls"),
        (["route", fabric, "--clients", "all"], "any-sl"),
        (["route", fabric, "--top", "3"], "--weakest"),
        (["route", fabric, "--fail", "switch9"], "no such node"),
        (["route", fabric, "--fail", "switch0:261"], "no cable"),
        (["route", f"{tmp_path}/twins", "--fail", "switch0"], "GUID"),
        (["route", fabric, "--node-name-map", f"{tmp_path}/no-names"], "no-names"),
        (["route", fabric, "--html", f"{tmp_path}/absent/page.html"], "cannot write"),
        (["verify"], "DIR or --live"),
        (["verify", str(tmp_path)], "opensm-subnet.lst"),
        (["compare", str(tmp_path), "--all-paths"], "--live"),
        (["generate", "torus:300x300"], "LIDs"),
    ]:
        done = run(*arguments)
        assert done.returncode == 2 and cause in done.stderr, arguments


@pytest.mark.parametrize("command", ["route", "verify", "compare", "path", "generate"])
def test_help_has_examples(command: str) -> None:
    done = run(command, "--help")
    assert done.returncode == 0 and f"osmlash {command} " in done.stdout.split("Examples:")[1]


def test_limits_are_the_same_in_text_and_json() -> None:
    limits = {limit["name"]: str(limit["value"])
              for limit in json.loads(run("limits", "--json").stdout)["limits"]}
    assert limits["max_unicast_lid"] == "49151"
    assert limits == dict(line.split()[:2] for line in run("limits").stdout.splitlines())


def test_a_terminal_shows_progress_while_the_command_waits(tmp_path: Path) -> None:
    report("route", generate(tmp_path, "ring:3"), "--out", tmp_path)
    cabling = tmp_path / "opensm-subnet.lst"
    content = cabling.read_bytes()
    cabling.unlink()
    os.mkfifo(cabling)
    screen, terminal = pty.openpty()
    with subprocess.Popen([BUILD.command, "verify", cabling.parent], stdout=subprocess.PIPE,
                          stderr=terminal) as process:
        os.close(terminal)
        shown = os.read(screen, 100)
        cabling.write_bytes(content)
        assert process.communicate(timeout=60)[0].startswith(b"Sound")
    os.close(screen)
    assert shown.startswith(b"\rReading the dumps")
