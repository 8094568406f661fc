"""A `stancewatch` command that serves the page, as a child process."""

import re
import sys

from tests.page.client import Client
from tests.services.process import Process


class Serving(Process):
    def __init__(self, folder, *arguments):
        log = folder / "serving.log"
        log.write_text("")
        super().__init__([sys.executable, "-u", "-m", "stream_app", *arguments, "--port", "0"], log)

    def is_ready(self):
        return re.search(r"http://127\.0\.0\.1:\d+", self.log.read_text())

    @property
    def client(self):
        return Client(self.is_ready()[0])
