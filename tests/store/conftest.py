import pytest

from stream_app.config.page import StoreSettings
from stream_app.store import STORE_FILE, Store


@pytest.fixture
def path(tmp_path):
    return tmp_path / STORE_FILE


@pytest.fixture
def store(path):
    with Store(path, StoreSettings()) as store:
        yield store
