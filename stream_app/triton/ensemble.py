"""How the ensemble is addressed."""

import hashlib

from stream_app.enrich import Model

ENSEMBLE = "ensemble"


def ensemble_version(model: Model) -> str:
    """A number drawn from the weights. Every request names it, so Triton never answers with other weights."""
    return str(int(hashlib.sha256(model.weights_version.encode()).hexdigest()[:12], 16))
