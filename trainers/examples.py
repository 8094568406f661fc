"""A text with every label that any data set gives it. Offsets count code points, end exclusive."""

from dataclasses import dataclass, field

from stream_app.tokens import Word

# Classes come in the order of STANCES and SENTIMENTS: (favor | positive, against | negative, none | neutral).
Shares = tuple[float, float, float]
PRO: Shares = (1.0, 0.0, 0.0)
CON: Shares = (0.0, 1.0, 0.0)
NEITHER: Shares = (0.0, 0.0, 1.0)
SIGNS = {"+": PRO, "-": CON, "0": NEITHER}  # as our own data files write them


@dataclass(slots=True)
class Label:
    shares: Shares
    polar: bool = False  # its data set has no third class, so the loss must leave that class out
    weight: float = 1.0


@dataclass(slots=True)
class TargetLabel:
    name: str
    stance: Label | None = None
    sentiment: Label | None = None
    spans: list[tuple[int, int]] = field(default_factory=list)  # mentions; left empty, they are found from the name


@dataclass(slots=True)
class AspectLabel:
    start: int
    end: int
    sentiment: Label | None = None
    opinions: list[tuple[int, int]] = field(default_factory=list)


@dataclass(slots=True)
class Example:
    text: str
    lang: str
    corpus: str
    sentiment: Label | None = None
    vad: tuple[float | None, float | None, float | None] | None = None  # on the 1 to 5 scale
    targets: list[TargetLabel] = field(default_factory=list)
    aspects: list[AspectLabel] = field(default_factory=list)
    all_aspects: bool = False  # `aspects` is complete, so the rest of the text teaches what is no aspect
    words: list[Word] = field(default_factory=list)
    extraction_weight: float = 1.0  # of what `all_aspects` teaches
