"""Prometheus and Alertmanager on the configuration in deploy/, with local addresses."""

import json
from pathlib import Path
from urllib.parse import urlencode

import yaml

from tests.services.packages import program
from tests.services.process import Process, free_port, http_get

DEPLOY = Path(__file__).parents[2] / "deploy"


class _Server(Process):
    def __init__(self, name, config, folder, *flags):
        self.address = f"127.0.0.1:{free_port()}"
        config_file = folder / f"{name}.yml"
        config_file.write_text(yaml.safe_dump(config))
        command = [program(name), f"--config.file={config_file}", f"--web.listen-address={self.address}", *flags]
        super().__init__(command, folder / f"{name}.log")

    def is_ready(self):
        return http_get(f"http://{self.address}/-/ready")


class Alertmanager(_Server):
    """Each receiver posts to its own name under `webhook_url`."""

    def __init__(self, webhook_url, folder):
        config = yaml.safe_load((DEPLOY / "alertmanager/alertmanager.yml").read_text())
        names = [receiver["name"] for receiver in config["receivers"]]
        config["receivers"] = [{"name": name, "webhook_configs": [{"url": f"{webhook_url}/{name}"}]} for name in names]
        flags = f"--storage.path={folder / 'alertmanager'}", "--cluster.listen-address="
        super().__init__("prometheus-alertmanager", config, folder, *flags)


class Prometheus(_Server):
    """Scrapes each job at its address in `jobs`, every second."""

    def __init__(self, jobs, alertmanager, folder):
        config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
        config["alerting"]["alertmanagers"] = [{"static_configs": [{"targets": [alertmanager.address]}]}]
        for job in config["scrape_configs"]:
            del job["dns_sd_configs"]
            job["static_configs"] = [{"targets": [jobs[job["job_name"]]]}]
        super().__init__("prometheus", config, folder, f"--storage.tsdb.path={folder / 'prometheus'}")

    def query(self, expression):
        """The values of the series that PromQL gives now."""
        answer = http_get(f"http://{self.address}/api/v1/query?{urlencode({'query': expression})}")
        assert answer, f"Prometheus refused {expression}"
        return [float(series["value"][1]) for series in json.loads(answer)["data"]["result"]]
