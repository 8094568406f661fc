"""Stance data sets."""

from pathlib import Path

from trainers.corpora.files import Split, carve, rows
from trainers.corpora.text import tidy
from trainers.examples import CON, NEITHER, PRO, Example, Label, TargetLabel

_SHARES = {
    **dict.fromkeys(("FAVOR", "POSITIVE", "支持", "1"), PRO),
    **dict.fromkeys(("AGAINST", "NEGATIVE", "反对", "0"), CON),
    **dict.fromkeys(("NONE", "NEITHER", "中立", "2"), NEITHER),
}
_NLPCC_SPELLING = {"IphoneSE": "iPhone SE", "俄罗斯叙利亚反恐行动": "俄罗斯在叙利亚的反恐行动"}
_VAST_SYNTHETIC = "4"
_FILE_SPLIT = {"train": "train", "dev": "val", "test": "test"}


def _example(corpus: str, lang: str, text: str, target: str, stance: str, *, polar: bool = False) -> Example:
    return Example(tidy(text), lang, corpus, targets=[TargetLabel(tidy(target), Label(_SHARES[stance], polar))])


def _semeval2016(data: Path, *parts: str) -> list[Example]:
    examples = []
    for part in parts:
        for row in rows(data / f"semeval2016_stance/{part}-all-annotations.txt", "latin-1", "\t", quotes=False):
            example = _example("semeval2016", "en", row["Tweet"].replace("#SemST", ""), row["Target"], row["Stance"])
            example.sentiment = Label(_SHARES[row["Sentiment"]])
            examples.append(example)
    return examples


def semeval2016_a(data: Path, split: Split) -> list[Example]:
    parts = ["testdata-taskA"] if split == "test" else ["trainingdata", "trialdata"]
    return carve(_semeval2016(data, *parts), split)


def semeval2016_b(data: Path, split: Split) -> list[Example]:
    return _semeval2016(data, "testdata-taskB") if split == "test" else []


def _nlpcc_rows(data: Path, name: str) -> list[dict[str, str]]:
    sample = name.startswith("evasample")  # these are UTF-8 with quoted fields, the gold files neither
    found = rows(data / "nlpcc2016_stance" / name, "utf-8-sig" if sample else "gb18030", "\t", quotes=sample)
    return [row | {"TARGET": _NLPCC_SPELLING.get(row["TARGET"], row["TARGET"])} for row in found]


def _nlpcc(data: Path, name: str) -> list[Example]:
    labelled = [row for row in _nlpcc_rows(data, name) if row["STANCE"]]
    return [_example("nlpcc", "zh", row["TEXT"], row["TARGET"], row["STANCE"]) for row in labelled]


def nlpcc_a(data: Path, split: Split) -> list[Example]:
    name = "NLPCC_2016_Stance_Detection_Task_A_gold.txt" if split == "test" else "evasampledata4-TaskAA.txt"
    return carve(_nlpcc(data, name), split)


def nlpcc_b(data: Path, split: Split) -> list[Example]:
    return _nlpcc(data, "NLPCC_2016_Stance_Detection_Task_B_gold.txt") if split == "test" else []


def nlpcc_unlabelled(data: Path) -> list[Example]:
    return [
        Example(tidy(row["TEXT"]), "zh", "nlpcc_unlabelled", targets=[TargetLabel(row["TARGET"])])
        for name in ("evasampledata4-TaskAR.txt", "NLPCC_2016_Stance_Detection_Task_A_Unknown.txt")
        for row in _nlpcc_rows(data, name)
    ]


def pstance(data: Path, split: Split) -> list[Example]:
    return [
        _example("pstance", "en", row["Tweet"], row["Target"], row["Stance"], polar=True)
        for person in ("trump", "biden", "bernie")
        for row in rows(data / f"pstance/raw_{_FILE_SPLIT[split]}_{person}.csv")
    ]


def _vast_training(found: list[dict[str, str]]) -> list[Example]:
    """A synthetic neutral names its target only in `topic_str`, lemmatised. It gets the spelling of the other rows,
    or the spelling would give the label away."""
    spelling = {row["topic_str"]: row["new_topic"] for row in found if row["type_idx"] != _VAST_SYNTHETIC}

    def target(row: dict[str, str]) -> str:
        return (
            spelling.get(row["topic_str"], row["topic_str"]) if row["type_idx"] == _VAST_SYNTHETIC else row["new_topic"]
        )

    return [_example("vast", "en", row["post"], target(row), row["label"]) for row in found]


def vast(data: Path, split: Split) -> list[Example]:
    """Dev and test are the zero-shot rows."""
    if split == "train":
        return _vast_training(rows(data / "vast/vast_train.csv.gz"))
    return [
        _example("vast", "en", row["Tweet"], row["Target 1"], row["Stance 1"])
        for row in rows(data / f"vast/tts/raw_{_FILE_SPLIT[split]}_all_onecol.csv")
        if row["seen?"] == "0"
    ]


def cstance(data: Path, split: Split) -> list[Example]:
    """Train has claims and noun phrases; dev and test have the noun phrases only."""
    name = f"raw_{_FILE_SPLIT[split]}_all_onecol.csv{'.gz' if split == 'train' else ''}"
    return [
        _example("cstance", "zh", row["Text"], row["Target 1"], row["Stance 1"])
        for row in rows(data / "cstance/subtaskA" / name)
        if split == "train" or row["Type"] == "noun_phrases"
    ]
