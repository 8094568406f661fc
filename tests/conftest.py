import pytest
from hypothesis import settings

from tests.services.kafka import kafka_bootstrap

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bootstrap(tmp_path_factory):
    with kafka_bootstrap(tmp_path_factory.mktemp("kafka")) as address:
        yield address
