"""Compose and Kubernetes: their validators, and that their commands, settings and ports are the program's own."""

import argparse
import os
import re
import subprocess
from importlib import import_module

import kubernetes_validate
import pytest
import yaml

from stream_app.config import load_settings
from stream_app.kafka.topics import Topics
from tests.services.packages import program
from tests.services.prometheus import DEPLOY

SECRETS = {"PAGE_TOKEN": "a-token-of-sixteen-characters", "GRAFANA_PASSWORD": "a-password"}
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
KUBERNETES = DEPLOY / "kubernetes"
RESOURCES = {
    (resource["kind"], resource["metadata"]["name"]): resource
    for name in yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())["resources"]
    for resource in yaml.safe_load_all((KUBERNETES / name).read_text())
}


def compose_config(profile, secrets):
    command = [program("docker-compose"), "--env-file", os.devnull, "--profile", profile, "config"]
    environment = {name: value for name, value in os.environ.items() if name not in SECRETS} | secrets
    return subprocess.run(command, cwd=DEPLOY, env=environment, capture_output=True, text=True)


def container(kind, name):
    return RESOURCES[kind, name]["spec"]["template"]["spec"]["containers"][0]


def config_name(command, *arguments):
    """The file that a command line names, as that command's own parser reads it."""
    parser = argparse.ArgumentParser()
    import_module(f"stream_app.cli.{command}").add_arguments(parser)
    return parser.parse_args(arguments).config.name


def compose_settings(name, monkeypatch):
    for variable, value in SERVICES[name]["environment"].items():
        monkeypatch.setenv(variable, SECRETS["PAGE_TOKEN"] if value.startswith("${") else value)
    return load_settings(DEPLOY / "config" / config_name(*SERVICES[name]["command"]))


@pytest.mark.services
@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_compose_accepts_the_file(profile):
    checked = compose_config(profile, SECRETS)
    assert checked.returncode == 0, checked.stderr
    assert f"triton-{profile}" in yaml.safe_load(checked.stdout)["services"]


@pytest.mark.services
@pytest.mark.parametrize("secret", SECRETS)
def test_compose_has_no_default_secret(secret):
    checked = compose_config("cpu", SECRETS | {secret: ""})
    assert checked.returncode != 0
    assert f"set {secret}" in checked.stderr


def test_compose_publishes_ports_on_loopback_only():
    hosts = {port.split(":")[0] for service in SERVICES.values() for port in service.get("ports", ())}
    assert hosts == {"127.0.0.1"}


def test_compose_builds_stages_that_exist():
    stages = re.findall(r"^FROM \S+ AS (\S+)$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    assert {service["build"]["target"] for service in SERVICES.values() if "build" in service} <= set(stages)


def test_compose_connects_the_worker(monkeypatch):
    settings = compose_settings("worker", monkeypatch)
    job = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"][0]
    assert f"INTERNAL://{settings.kafka.bootstrap}" in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert settings.triton.url == "triton:8001"
    assert (settings.metrics.host, settings.metrics.port) == ("0.0.0.0", job["dns_sd_configs"][0]["port"])


def test_compose_connects_the_page(monkeypatch):
    settings = compose_settings("page", monkeypatch)
    assert settings.page.token and settings.page.host == "0.0.0.0"
    assert SERVICES["page"]["ports"][0].endswith(f":{settings.page.port}")
    assert f"page:{settings.store.path.parent}" in SERVICES["page"]["volumes"]


@pytest.mark.parametrize("key", [key for key in RESOURCES if key[0] != "ScaledObject"], ids="/".join)
def test_kubernetes_accepts_the_resource(key):
    assert kubernetes_validate.validate(RESOURCES[key], "1.31", strict=True) == "1.31"


@pytest.mark.parametrize(
    ("kind", "name", "section"), [("Deployment", "worker", "metrics"), ("StatefulSet", "page", "page")]
)
def test_kubernetes_probes_the_port_that_is_served(kind, name, section):
    spec = container(kind, name)
    served = getattr(load_settings(KUBERNETES / config_name(*spec["args"])), section)
    [port] = spec["ports"]
    assert (served.host, served.port) == ("0.0.0.0", port["containerPort"])
    assert {spec[f"{probe}Probe"]["httpGet"]["port"] for probe in ("startup", "liveness", "readiness")} == {
        port["name"]
    }


def test_scaling_watches_the_workers_own_lag():
    kafka = load_settings(KUBERNETES / "stancewatch.yaml").kafka
    scaling = RESOURCES["ScaledObject", "worker"]["spec"]
    triggers = [trigger["metadata"] for trigger in scaling["triggers"]]
    watched = {(each["bootstrapServers"], each["consumerGroup"], each["topic"]) for each in triggers}
    assert watched == {(kafka.bootstrap, kafka.prefix, topic) for topic in Topics(kafka).inputs}
    assert scaling["maxReplicaCount"] <= kafka.partitions
