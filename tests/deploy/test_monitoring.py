import re
import subprocess

import pytest
import yaml

from deploy.grafana.generate import FOLDER, dashboards
from tests.services.packages import program
from tests.services.prometheus import DEPLOY

RULES = [
    rule for group in yaml.safe_load((DEPLOY / "prometheus/rules.yml").read_text())["groups"] for rule in group["rules"]
]
ROUTES = "amtool config routes test --config.file alertmanager/alertmanager.yml"


@pytest.mark.services
@pytest.mark.parametrize(
    "command",
    [
        "promtool check config prometheus/prometheus.yml",
        "promtool test rules prometheus/rules.test.yml",
        "amtool check-config alertmanager/alertmanager.yml",
        f"{ROUTES} --verify.receivers analysts audience=analysts",
        f"{ROUTES} --verify.receivers operators alertname=StancewatchAbsent",
    ],
)
def test_the_validators_pass(command):
    name, *arguments = command.split()
    checked = subprocess.run([program(name), *arguments], cwd=DEPLOY, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_every_rule_is_seen_to_fire_in_a_promtool_test():
    cases = yaml.safe_load((DEPLOY / "prometheus/rules.test.yml").read_text())["tests"]
    fired = {check["alertname"] for case in cases for check in case.get("alert_rule_test", ()) if check["exp_alerts"]}
    assert fired == {rule["alert"] for rule in RULES}


def test_every_rule_links_to_its_own_runbook_entry():
    entries = re.findall(r"^### (\w+)$", (DEPLOY.parent / "docs/runbook.md").read_text(), re.MULTILINE)
    links = {rule["alert"]: rule["annotations"]["runbook"] for rule in RULES}
    assert links == {entry: f"docs/runbook.md#{entry.lower()}" for entry in entries}


def test_the_dashboards_are_what_the_generator_makes():
    committed = {path.name: path.read_text("utf-8") for path in FOLDER.iterdir()}
    assert committed == dashboards(), "run `python -m deploy.grafana.generate`"
