"""The model's five ONNX graphs. They are wired by tensor name, and every tensor's first axis is the batch."""

from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "model_repo"  # never imported: Triton would take a __pycache__ for a model
GRAPHS = ("encoder", "tagger", "stance", "vad", "absa")
ENSEMBLE_INPUTS = ("pieces", "mask", "target_vectors", "mentions", "given_aspects")
SCORE_OUTPUTS = (
    *("stance", "target_sentiment", "sentiment", "vad"),
    *("aspect_numbers", "aspect_sentiment", "evidence_positions", "evidence_weights", "word_scores"),
)
TOKEN_OUTPUTS = ("word_starts", "pos", "arcs")
FEATURE_OUTPUTS = ("summary", "stance_features")
ENSEMBLE_OUTPUTS = SCORE_OUTPUTS + TOKEN_OUTPUTS + FEATURE_OUTPUTS
MOST_ROWS = 128  # in a batch


def graph_path(model: Path, name: str) -> Path:
    return model / name / "1" / "model.onnx"
