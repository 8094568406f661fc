"""The enricher's backend on a Triton server."""

import asyncio
from collections.abc import Sequence

import numpy as np
from tritonclient.grpc import MAX_GRPC_MESSAGE_SIZE, InferInput, InferRequestedOutput
from tritonclient.grpc.aio import InferenceServerClient
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from stream_app.config.kafka import TritonSettings
from stream_app.enrich import Model, batching
from stream_app.enrich.backend import Tensors
from stream_app.enrich.graphs import SCORE_OUTPUTS
from stream_app.errors import StancewatchError, UsageError
from stream_app.triton.ensemble import ENSEMBLE, ensemble_version

_CHANNEL = [
    ("grpc.max_send_message_length", MAX_GRPC_MESSAGE_SIZE),
    ("grpc.max_receive_message_length", MAX_GRPC_MESSAGE_SIZE),
    ("grpc.max_reconnect_backoff_ms", 2000),  # the default grows to two minutes
]


class TritonFailed(StancewatchError):
    """A request got no answer, or an error."""


class OtherWeights(TritonFailed):
    """The server works, but not with the weights that this process's tokenizer and calibration are for."""


class TritonBackend:
    """Make it inside the event loop that uses it."""

    def __init__(self, settings: TritonSettings, model: Model) -> None:
        self._settings, self._model, self._version = settings, model, ensemble_version(model)
        self._in_flight = asyncio.Semaphore(settings.requests_in_flight)
        tls = settings.tls
        try:
            self._client = InferenceServerClient(
                settings.url,
                ssl=tls.on,
                root_certificates=tls.ca_file,
                private_key=tls.key_file,
                certificate_chain=tls.cert_file,
                channel_args=_CHANNEL,
            )
        except OSError as error:
            raise UsageError(f"triton.tls: cannot read {error.filename}: {error.strerror}") from None

    async def infer(self, batches: list[Tensors], outputs: Sequence[str]) -> list[Tensors]:
        """One request to the ensemble for each batch, several at a time."""
        requests = [asyncio.ensure_future(self._request(batch, outputs)) for batch in batches]
        try:
            return await asyncio.gather(*requests)
        except InferenceServerException as error:
            raise TritonFailed(f"Triton at {self._settings.url} failed: {error.message()}") from None
        finally:
            for request in requests:
                request.cancel()

    async def check(self) -> None:
        """Have a harmless text scored, or raise TritonFailed with what to do."""
        try:
            answer = await self._client.get_model_config(
                ENSEMBLE, as_json=True, client_timeout=self._settings.timeout_s
            )
        except InferenceServerException as error:
            raise TritonFailed(
                f"Triton at {self._settings.url} does not serve the model ({error.message()}): check triton.url and "
                "triton.tls, and that it runs on a repository from `stancewatch triton-repo`"
            ) from None
        served = answer["config"].get("parameters", {}).get("weights", {}).get("string_value", "of unknown origin")
        if served != self._model.weights_version:
            raise OtherWeights(
                f"Triton at {self._settings.url} serves weights {served}, not {self._model.weights_version}: "
                "run `stancewatch triton-repo` with this version and --model, and restart Triton on the result"
            )
        reader, card = self._model.reader, self._model.card
        passage = batching.Passage(reader.read("good morning").passages()[0])
        await self.infer(
            [batching.tensors([passage], reader, {}, (card["phrase_count"], card["width"]))], SCORE_OUTPUTS
        )

    async def close(self) -> None:
        await self._client.close()

    async def _request(self, batch: Tensors, outputs: Sequence[str]) -> Tensors:
        async with self._in_flight:
            result = await self._client.infer(
                ENSEMBLE,
                [_input(name, tensor) for name, tensor in batch.items()],
                model_version=self._version,
                outputs=[InferRequestedOutput(name) for name in outputs],
                client_timeout=self._settings.timeout_s,
            )
        return {name: result.as_numpy(name) for name in outputs}


def _input(name: str, tensor: np.ndarray) -> InferInput:
    return InferInput(name, tensor.shape, np_to_triton_dtype(tensor.dtype)).set_data_from_numpy(tensor)
