import pytest

from stream_app.demo import synthetic_rows
from stream_app.enrich import Model
from stream_app.triton.repository import write_repository
from tests.services.triton import Triton
from tests.worker.deployment import Deployment, Embedded, write_rows


@pytest.fixture(scope="session")
def triton(tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    write_repository(Model.load(), folder / "repository")
    with Triton(folder / "repository", folder / "triton.log") as server:
        yield server


@pytest.fixture
def deploy(tmp_path, bootstrap, triton, request):
    def deployment(**config):
        deployed = Deployment(tmp_path, bootstrap, triton.url, **config)
        request.addfinalizer(deployed.close)
        return deployed

    return deployment


@pytest.fixture(scope="session")
def rows():
    return synthetic_rows()


@pytest.fixture(scope="session")
def embedded(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    return Embedded(write_rows(folder / "rows.jsonl", rows), folder)
