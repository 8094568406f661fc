"""The shipped model, laid out as a Triton model repository."""

from pathlib import Path

SHIPPED = Path(__file__).parent
