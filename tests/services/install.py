"""Fetch Apache Kafka's jars and NVIDIA's Triton server into .services/: `python -m tests.services.install`.

Needs Java 17, Maven and pip. What is already there is kept.
"""

import fcntl
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

SERVICES = Path(__file__).parents[2] / ".services"
KAFKA_VERSION = "4.1.2"
PYTRITON_VERSION = "0.7.0"

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
"""


def kafka_home():
    """The folder whose libs/ holds the broker's jars."""
    return _installed(f"kafka-{KAFKA_VERSION}", _fetch_kafka)


def triton_home():
    """A virtual environment with tritonserver in server/ and its Python backend in backends/."""
    return _installed(f"triton-{PYTRITON_VERSION}", _build_triton)


def _installed(name, install):
    home = SERVICES / name
    SERVICES.mkdir(exist_ok=True)
    with (SERVICES / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "complete").exists():
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
            install(home)
            (home / "complete").touch()
    return home


def _fetch_kafka(home):
    if not (shutil.which("java") and shutil.which("mvn")):
        raise RuntimeError("the Kafka tests need Java 17 and Maven (Debian: openjdk-17-jre-headless maven)")
    (home / "pom.xml").write_text(POM)
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
    subprocess.run(["mvn", "--batch-mode", "--quiet", goal, "-DoutputDirectory=libs"], cwd=home, check=True)


def _build_triton(home):
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    pip = [home / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    # Under numpy 2 this server's Python backend dies on its first request. Only the wheel's binaries are used.
    subprocess.run([*pip, "numpy<2", f"onnxruntime=={version('onnxruntime')}"], check=True)
    subprocess.run([*pip, "--no-deps", f"nvidia-pytriton=={PYTRITON_VERSION}"], check=True)
    python = sysconfig.get_python_version()
    server = home / f"lib/python{python}/site-packages/pytriton/tritonserver"
    (home / "server").symlink_to(server.relative_to(home))
    backend = shutil.copytree(server / "backends/python", home / "backends/python")
    stub = shutil.copy(server / f"python_backend_stubs/{python}/triton_python_backend_stub", backend)
    Path(stub).chmod(0o755)


if __name__ == "__main__":
    print(f"Kafka: {kafka_home()}\nTriton: {triton_home()}")
