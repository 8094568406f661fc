"""A server as a child process on loopback."""

import os
import signal
import socket
import subprocess
import time
import urllib.request


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, timeout=120, pause=0.2):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
    return value


def http_get(url):
    """The body of a successful answer, or None."""
    try:
        with urllib.request.urlopen(url, timeout=10) as response:
            return response.read().decode() or "ok"
    except OSError:
        return None


class Process:
    """Started and stopped as a context manager. In between, `kill()` and `start()` make an outage."""

    def __init__(self, command, log, environment=None):
        self.command, self.log, self.environment = [str(part) for part in command], log, environment or {}

    def is_ready(self):
        raise NotImplementedError

    def start(self, wait=True):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=os.environ | self.environment, start_new_session=True
            )
        if wait:
            self.wait_ready()

    def wait_ready(self):
        wait_until(lambda: self.process.poll() is not None or self.is_ready(), f"{self.log} to report ready")
        assert self.process.poll() is None, f"{self.command[0]} exited:\n{self.log.read_text()[-4000:]}"

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def stop(self):
        """Send SIGTERM and return the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def __enter__(self):
        self.start(wait=False)
        try:
            self.wait_ready()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
