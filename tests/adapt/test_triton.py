import asyncio

import pytest

from stream_app.adapt import adapt
from stream_app.config.kafka import TritonSettings
from stream_app.enrich import Enricher, Model
from stream_app.triton.backend import TritonBackend
from stream_app.triton.repository import write_repository
from tests.adapt.code_words import CODE, items_for, labels_for
from tests.services.triton import Triton


@pytest.mark.services
def test_an_adapted_model_works_with_a_triton_that_serves_the_base_model(tmp_path):
    adapt(labels_for("Norvik"), tmp_path / "adapted")
    model = Model.load(tmp_path / "adapted")
    write_repository(Model.load(), tmp_path / "repository")

    async def enrich(url):
        backend = TritonBackend(TritonSettings(url=url), model)
        try:
            return await Enricher(model).enrich_async(items_for("Norvik"), backend)
        finally:
            await backend.close()

    with Triton(tmp_path / "repository", tmp_path / "triton.log") as server:
        posts = asyncio.run(enrich(server.url))
    assert [post["targets"][0]["stance"]["label"] for post in posts] == list(CODE) * 3
