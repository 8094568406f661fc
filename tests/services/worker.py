"""A `stancewatch worker` process."""

import sys

import yaml

from tests.services.process import Process, free_port, http_get


class Worker(Process):
    """Runs on a configuration given as a dict, and serves /metrics, /ready and /live at `.address`."""

    def __init__(self, config, folder):
        port = free_port()
        self.address, self.config_file = f"127.0.0.1:{port}", folder / f"worker-{port}.yaml"
        self.config_file.write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "stream_app", "worker", "--config", self.config_file]
        super().__init__(command, folder / f"worker-{port}.log", {"STANCEWATCH_METRICS__PORT": str(port)})

    def is_ready(self):
        return http_get(f"http://{self.address}/ready")

    def metrics(self):
        return http_get(f"http://{self.address}/metrics") or ""
