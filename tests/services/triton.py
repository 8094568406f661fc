"""NVIDIA's Triton server, with its Python backend, on a model repository."""

import os
import sysconfig
import uuid
from pathlib import Path

from tests.services.install import triton_home
from tests.services.process import Process, free_port, http_get


class Triton(Process):
    """Serves gRPC at `.url` (over TLS, given a certificate) and Prometheus metrics at `.metrics_address`."""

    def __init__(self, repository, log, certificate=None):
        home = triton_home()
        grpc, self._http, metrics = free_port(), free_port(), free_port()
        self.url, self.metrics_address = f"127.0.0.1:{grpc}", f"127.0.0.1:{metrics}"
        self._memory = f"stancewatch_test_{uuid.uuid4().hex}"
        command = [
            home / "server/bin/tritonserver",
            f"--model-repository={repository}",
            f"--backend-directory={home / 'backends'}",
            "--allow-gpu-metrics=false",
            "--exit-timeout-secs=1",
            f"--backend-config=python,shm-region-prefix-name={self._memory}",
        ]
        for service, port in (("grpc", grpc), ("http", self._http), ("metrics", metrics)):
            command += [f"--{service}-address=127.0.0.1", f"--{service}-port={port}"]
        if certificate:
            command += [
                "--grpc-use-ssl=true",
                f"--grpc-server-cert={certificate.cert_file}",
                f"--grpc-server-key={certificate.key_file}",
            ]
        libraries = (home / "server").resolve().parents[1] / "nvidia_pytriton.libs"
        environment = {
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}",  # how the backend finds its interpreter
            "LD_LIBRARY_PATH": f"{sysconfig.get_config_var('LIBDIR')}:{libraries}",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        super().__init__(command, log, environment)

    def is_ready(self):
        return http_get(f"http://127.0.0.1:{self._http}/v2/health/ready")

    def kill(self):
        super().kill()
        for region in Path("/dev/shm").glob(f"{self._memory}*"):  # only an orderly exit frees them
            region.unlink()
