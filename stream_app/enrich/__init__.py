"""Enrichment: stance, sentiment, emotion, aspects and tokens for matched posts, from one encoder pass each."""

from stream_app.enrich.enricher import Enricher
from stream_app.enrich.model import Model

__all__ = ["Enricher", "Model"]
