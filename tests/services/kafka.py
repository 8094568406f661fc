"""A one-node Apache Kafka cluster."""

import os
import subprocess
import uuid
from contextlib import contextmanager

from tests.services.install import kafka_home
from tests.services.process import Process, free_port

USERNAME, PASSWORD = "analyst", "not-to-be-logged"


class Broker(Process):
    """Listens in the clear at `.bootstrap`. Given a certificate, also for SASL over TLS at `.secure_bootstrap`."""

    def __init__(self, folder, certificate=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.bootstrap, self.secure_bootstrap, controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.bootstrap},CONTROLLER://{controller}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
            "log.dirs": folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.backoff.ms": 2000,
            "log.cleaner.dedupe.buffer.size": 8_000_000,
            "log.index.size.max.bytes": 1_000_000,
        }
        if certificate:
            keystore = folder / "keystore.pem"
            keystore.write_bytes(certificate.key_file.read_bytes() + certificate.cert_file.read_bytes())
            properties["listeners"] += f",SASL_SSL://{self.secure_bootstrap}"
            properties |= {
                "ssl.keystore.type": "PEM",
                "ssl.keystore.location": keystore,
                "sasl.enabled.mechanisms": "SCRAM-SHA-512",
                "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
                    "org.apache.kafka.common.security.scram.ScramLoginModule required;"
                ),
            }
        config = folder / "server.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        java = ["java", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", kafka_home() / "libs/*"]
        user = f"SCRAM-SHA-512=[name={USERNAME},password={PASSWORD}]"
        storage = ["kafka.tools.StorageTool", "format", "-t", "c3RhbmNld2F0Y2gtdGVzdA", "-c", config, "-S", user]
        subprocess.run([*java, *storage], check=True, capture_output=True)
        super().__init__([*java, "kafka.Kafka", config], folder / "kafka.log")
        self._starts = 0

    def start(self, wait=True):
        self._starts += 1
        super().start(wait)

    def is_ready(self):
        return self.log.read_text().count("Kafka Server started") >= self._starts


@contextmanager
def kafka_bootstrap(folder):
    """The address in KAFKA_BOOTSTRAP, or else that of a broker that runs until the block ends."""
    if address := os.environ.get("KAFKA_BOOTSTRAP"):
        yield address
    else:
        with Broker(folder) as broker:
            yield broker.bootstrap


def kafka_config(bootstrap, **changes):
    """A `kafka:` block with topics of its own and quick failover."""
    prefix = f"test-{uuid.uuid4().hex[:8]}"
    return {"bootstrap": bootstrap, "prefix": prefix, "partitions": 2, "session_timeout_s": 6, **changes}
