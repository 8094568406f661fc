"""Get the programs that the service tests need and this machine lacks: `python -m tests.services.packages`.

Prometheus and the Compose validator go into .services/. The others work only from the system's folders, so they are
installed with apt, as root. No daemon is started or left enabled.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.services.install import SERVICES

UNPACKED = SERVICES / "debian"
COMPOSE = SERVICES / "compose"
SYSTEM_PACKAGES = {
    "prometheus-alertmanager": "prometheus-alertmanager",  # Debian's build reads its templates from /usr/share
    "amtool": "prometheus-alertmanager",
    "chromium": "chromium",
    "java": "default-jre-headless",
    "mvn": "maven",
    "docker-compose": "docker-compose",
}
OTHER_NAMES = {"prometheus-alertmanager": "alertmanager", "chromium": "chromium-browser"}


def program(name):
    """The path of a program, on PATH or in .services/."""
    if path := _find(name):
        return path
    raise RuntimeError(f"{name} is missing: run `python -m tests.services.packages`")


def _find(name):
    folders = [*os.get_exec_path(), UNPACKED / "usr/bin", COMPOSE / "bin", "/usr/libexec/docker/cli-plugins"]
    path = os.pathsep.join(map(str, folders))
    return shutil.which(name, path=path) or shutil.which(OTHER_NAMES.get(name, name), path=path)


def _missing(names):
    return [name for name in names if not _find(name)]


def install_missing():
    if not _find("docker-compose") and shutil.which("micromamba"):
        conda = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([*conda, "--prefix", COMPOSE, "docker-compose"], check=False)  # failing that, Debian's
    missing = _missing(["prometheus", "promtool", *SYSTEM_PACKAGES])
    if missing and not shutil.which("apt-get"):
        sys.exit(f"The service tests need these programs on PATH: {', '.join(missing)}")
    if _missing(["prometheus", "promtool"]):
        _unpack_prometheus()
    if packages := sorted({SYSTEM_PACKAGES[name] for name in _missing(SYSTEM_PACKAGES)}):
        _install(packages)


def _unpack_prometheus():
    SERVICES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        # Package lists of our own, which take no root to update.
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={folder}", "-o", f"Dir::Cache={folder}"]
        Path(folder, "partial").mkdir()
        subprocess.run([*apt, "update"], check=False)  # an unrelated source may be unreachable
        for name in ("prometheus", "promtool"):  # one package in Debian 12, two since
            if not _find(name):
                subprocess.run([*apt, "download", name], cwd=folder, check=True)
                subprocess.run(["dpkg-deb", "--extract", *Path(folder).glob(f"{name}_*.deb"), UNPACKED], check=True)


def _install(packages):
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
    if os.geteuid() != 0:
        sys.exit(f"The service tests need packages that only root can install. Run:\n  sudo {' '.join(install)}")
    subprocess.run(["apt-get", "-qq", "update"], check=False)
    with _daemons_held():
        subprocess.run([*install, "-qq"], env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, check=True)
    if "prometheus-alertmanager" in packages:
        subprocess.run(["update-rc.d", "prometheus-alertmanager", "disable"], check=True)


@contextmanager
def _daemons_held():
    """Debian starts a daemon as it installs it, unless this script forbids that. A machine's own policy is kept."""
    policy = Path("/usr/sbin/policy-rc.d")
    if policy.exists():
        yield
        return
    policy.write_text("#!/bin/sh\nexit 101\n")
    try:
        policy.chmod(0o755)
        yield
    finally:
        policy.unlink()


if __name__ == "__main__":
    try:
        install_missing()
    except subprocess.CalledProcessError as error:
        sys.exit(f"Could not get the service tests' programs: `{' '.join(map(str, error.cmd))}` failed, as shown above")
