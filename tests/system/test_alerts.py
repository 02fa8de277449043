"""The alert rules fire when they should, on metrics that the server really has."""

import re

from harness import ROOT
from harness.process import run
from harness.server import Server

RULES = ROOT / "deploy/prometheus/alerts.yaml"
TESTS = RULES.with_name("alerts-test.yaml")


def test_each_alert_is_tested_and_explained():
    run("promtool", "check", "rules", RULES)
    run("promtool", "test", "rules", TESTS)
    alerts = set(re.findall(r"alert: (\w+)", RULES.read_text()))
    assert alerts == set(re.findall(r"alertname: (\w+)", TESTS.read_text()))
    assert alerts == set(
        re.findall(r"\| `(Rungs\w+)`", (ROOT / "docs/operators/deploy.md").read_text())
    )


def test_the_server_has_the_metrics_that_the_rules_read(tmp_path):
    (tmp_path / "tokens").write_text("for-curl name=game")
    with Server(tmp_path, "--token-file", tmp_path / "tokens") as server:
        url = f"http://{server.http_address}/rungs.v1.DictionaryService/DeleteDictionary"
        run("curl", "--oauth2-bearer", "for-curl", "--json", "{}", url)
        metrics = server.metrics()
    read = set(re.findall(r"(?<!:)\brungs_\w+", RULES.read_text()))
    assert len(read) == 3
    assert read <= set(re.findall(r"^\w+", metrics, re.MULTILINE))
    assert 'code="PermissionDenied",method="DeleteDictionary",token="game"' in metrics
