"""A self-signed certificate for 127.0.0.1, which is also its own authority."""

import subprocess


class Certificate:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.cert_file, self.key_file = folder / "cert.pem", folder / "key.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", self.key_file, "-out", self.cert_file]
        subprocess.run([*request.split(), *files], check=True, capture_output=True)
