"""Every setting of a training run."""

from dataclasses import dataclass, field
from typing import Literal

_NO_OTHER_KEYS = {"extra": "forbid"}


@dataclass(frozen=True)
class Parts:
    """The papers' optional parts. Those that are off did not earn their cost on dev data: see docs/models.md."""

    __pydantic_config__ = _NO_OTHER_KEYS

    auxiliary_sentiment: bool = True
    condition: Literal["off", "dot", "cosine", "euclidean", "concatenation"] = "off"
    vad_lstm: bool = False
    vad_critic: Literal["off", "VA", "VD", "AD", "VAD"] = "off"
    absa_pos: Literal["off", "embedding", "self_attention"] = "off"
    absa_gcn: bool = False  # the BiLSTM and the GCN over it
    absa_word_scores: bool = True


@dataclass(frozen=True)
class Recipe:
    __pydantic_config__ = _NO_OTHER_KEYS

    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    layers: int = 8  # at most this many, the lowest; 0 keeps all
    languages: tuple[str, ...] = ("en", "zh")
    teachers: dict[str, str] = field(
        default_factory=lambda: {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}
    )
    parts: Parts = Parts()
    seed: int = 1
    steps: int = 5_000
    minutes: float | None = None  # ends the schedule early by the clock, at the price of repeatability
    batch_pieces: int = 16_384
    encoder_rate: float = 3e-4
    head_rate: float = 1e-3
    quantised_share: float = 0.05  # of the schedule, at its end
    synthetic_posts: int = 120_000
    # Passes over a corpus per epoch, where its size is a poor guide; "" is any other corpus.
    repeats: dict[str, float] = field(default_factory=lambda: {"ewect": 0.3, "weibo2018": 0.4, "gsd": 1, "ewt": 0.7})
    absent_share: float = 0.2  # of the posts, that are paired with a target they say nothing about
    train_embeddings: bool = True
    cuda_graphs: bool = False  # on a GPU, replay steps in place of launching each kernel; has never been run
    left_out: tuple[str, ...] = ()  # targets to train without, to measure on

    def __post_init__(self) -> None:
        if self.steps < 1 or self.layers < 0 or not 0 <= self.quantised_share <= 1:
            raise ValueError("steps must be at least 1, layers at least 0, and quantised_share within 0 to 1")

    def for_teacher(self, lang: str) -> "Recipe":
        return Recipe(
            encoder=self.teachers[lang],
            layers=0,
            languages=(lang,),
            teachers={},
            seed=self.seed,
            steps=min(self.steps, 2_200),
            batch_pieces=self.batch_pieces // 2,
            encoder_rate=8e-5,
            quantised_share=0,
            synthetic_posts=self.synthetic_posts,
            cuda_graphs=self.cuda_graphs,
            left_out=self.left_out,
        )
