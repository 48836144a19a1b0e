"""The metrics through a real node_exporter, and the alert rules through promtool."""
import json
import os
import re
import signal
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

from lab.process import Process
from operate import osmlash
from simulator import ROOT, Simulate
from test_shared_cache import OTHER_PORT, elsewhere
from topology import fat_tree

RULES = ROOT / "monitoring/osmlash-alerts.yml"
CASES = ROOT / "tests/alerts_test.yml"


def promtool(*args: str | Path, stdin: str = "") -> None:
    done = subprocess.run(["promtool", *args], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def scrape(folder: Path) -> str:
    """From a node_exporter of our own, on a port that the kernel picks."""
    exporter = Process("exporter", [
        "prometheus-node-exporter", "--web.listen-address=127.0.0.1:0",
        "--web.disable-exporter-metrics", "--collector.disable-defaults", "--collector.textfile",
        f"--collector.textfile.directory={folder}"], os.environ, folder, 60)
    try:
        address = r"Listening on.* address=(127\.0\.0\.1:[1-9]\d*)"
        exporter.wait_until(lambda: re.search(address, exporter.output), "it listens")
        url = f"http://{re.findall(address, exporter.output)[0]}/metrics"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return str(answer.read().decode())
    finally:
        exporter.end(signal.SIGTERM)


def assert_alerts(folder: Path, metrics: str, alerts: set[str]) -> None:
    """These fire, and no others, if the metrics stay so for 20 minutes and the heart beats on."""
    series = [{"series": name, "values": "0+60x20" if "heartbeat" in name else f"{value}+0x20"}
              for name, value in re.findall(r"(?m)^(osmlash_.*) (\S+)$", metrics)]
    check: dict[str, Any] = {
        "expr": 'group by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "20m",
        "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in alerts]}
    (folder / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [
        {"interval": "1m", "input_series": series, "promql_expr_test": [check]}]}))
    promtool("test", "rules", folder / "test.yml")


def test_each_alert_fires_when_it_should_and_has_a_recipe() -> None:
    promtool("test", "rules", CASES)
    for alert in re.findall(r"alert: (\w+)", RULES.read_text()):
        assert alert in CASES.read_text() and alert in (ROOT / "docs/monitoring.md").read_text()


def test_two_subnets_through_node_exporter_to_the_alerts(simulate: Simulate,
                                                         tmp_path: Path) -> None:
    topology = fat_tree(3, 3)
    sims = [simulate(str(topology).replace('Switch\t8 "S3"', 'Switch\t8 "S3" # "a\\b é}"')),
            simulate(elsewhere(topology))]
    sm, other = (sim.opensm("-R", "lash", options=f"osmlash.status_dir={tmp_path}",
                            env={"OSM_CACHE_DIR": str(sims[0].folder / "opensm0")}) for sim in sims)
    osmlash(sm, "drain", "S2:5", "--guid", hex(topology.guid("H0") + 1))
    assert_alerts(tmp_path, scrape(tmp_path), set())

    sims[0].change(sm, 'Unlink "S1"[3]')
    other.write_partitions("broken")
    other.hangup()
    metrics = scrape(tmp_path)
    assert "\nnode_textfile_scrape_error 0\n" in metrics
    assert re.search(r'(?m)^osmlash_cables_down({port=""})? 1$', metrics)
    assert f'\nosmlash_cables_down{{port="{OTHER_PORT}"}} 0\n' in metrics
    assert_alerts(tmp_path, metrics, {"OsmlashPartDown", "OsmlashPartitionsFaulty"})
    promtool("check", "metrics", stdin=(tmp_path / "osmlash.prom").read_text())
    named = set(re.findall(r"osmlash_\w+", RULES.read_text()))
    named -= {"osmlash_device_without_tables", "osmlash_cable_errors_per_second"}
    assert named <= set(re.findall(r"osmlash_\w+", metrics))
