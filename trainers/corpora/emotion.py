"""Valence, arousal and dominance data sets."""

from dataclasses import dataclass
from pathlib import Path

from trainers.corpora.files import Split, carve, rows
from trainers.corpora.text import leak_key, tidy
from trainers.examples import Example

Vad = tuple[float, float, float]


@dataclass(slots=True)
class Rating:
    """An EmoBank sentence as rated for the reader's emotion and for the writer's."""

    text: str
    split: str
    category: str
    reader: Vad
    writer: Vad


def _vad(row: dict[str, str]) -> Vad:
    return float(row["V"]), float(row["A"]), float(row["D"])


def emobank(data: Path, split: Split) -> list[Example]:
    found = rows(data / "emobank/emobank.csv")
    return [Example(tidy(row["text"]), "en", "emobank", vad=_vad(row)) for row in found if row["split"] == split]


def emobank_ratings(data: Path) -> list[Rating]:
    """Every sentence that has both kinds of rating, of all splits."""
    folder = data / "emobank"
    category = {row["id"]: row["category"] for row in rows(folder / "meta.tsv", delimiter="\t")}
    reader, writer = ({row["id"]: _vad(row) for row in rows(folder / name)} for name in ("reader.csv", "writer.csv"))
    return [
        Rating(tidy(row["text"]), row["split"], category[key], reader[key], writer[key])
        for row in rows(folder / "emobank.csv")
        if (key := row["id"]) in reader and key in writer
    ]


def _chinese(data: Path, corpus: str, name: str, column: str = "Text") -> list[Example]:
    def five_point(rating: str) -> float:
        return (float(rating) + 1) / 2

    return [
        Example(
            tidy(row[column]),
            "zh",
            corpus,
            vad=(five_point(row["Valence_Mean"]), five_point(row["Arousal_Mean"]), None),
        )
        for row in rows(data / "chinese_emobank" / name, delimiter="\t")
    ]


def cvat(data: Path, split: Split) -> list[Example]:
    """Fold 5 is the test set."""
    folds = [5] if split == "test" else [1, 2, 3, 4]
    return carve(
        [example for fold in folds for example in _chinese(data, "cvat", f"CVAT_SD/CVAT_{fold}_SD.csv")], split
    )


def cvat_fragments(data: Path) -> list[Example]:
    """The rated sentences and phrases, without those cut from a dev or test text."""
    held_out = "\n".join(leak_key(example.text) for example in cvat(data, "dev") + cvat(data, "test"))
    fragments = _chinese(data, "cvas", "CVAS_SD/CVAS_all.csv") + _chinese(
        data, "cvap", "CVAP_SD/CVAP_all_SD.csv", "Phrase"
    )
    return [example for example in fragments if leak_key(example.text) not in held_out]
