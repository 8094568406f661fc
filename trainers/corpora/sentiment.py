"""Sentiment data sets, of the whole post and toward a topic, and posts with no label."""

import json
from pathlib import Path

from trainers.corpora.files import Split, lines, rows
from trainers.corpora.text import tidy, unquote
from trainers.examples import CON, NEITHER, PRO, Example, Label, TargetLabel

_BY_NAME = {"positive": PRO, "negative": CON, "neutral": NEITHER}
_BY_SCORE = {"2": PRO, "1": PRO, "0": NEITHER, "-1": CON, "-2": CON}
_BY_EMOTION = {"happy": PRO, "angry": CON, "sad": CON, "fear": CON, "neutral": NEITHER, "neural": NEITHER}
_CE_FILES = {
    "train": ["twitter-2016train-CE.tsv", "twitter-2016devtest-CE.tsv", "twitter-2016test-CE.tsv"],
    "dev": ["twitter-2016dev-CE.tsv"],
    "test": ["SemEval2017-task4-test.subtask-CE.english.txt"],
}
_EWECT_FILES = {
    "train": ["usual_train.xlsx", "virus_train.txt"],
    "dev": ["usual_eval_labeled.txt", "virus_eval_labeled.txt"],
    "test": ["usual_test_labeled.txt", "virus_test_labeled.txt"],
}


def _fields(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in lines(path) if line]


def tweeteval(data: Path, split: Split) -> list[Example]:
    """Train is SemEval-2017 task 4 A, from which TweetEval was made."""
    if split == "train":
        return [
            Example(unquote(fields[2]), "en", "semeval2017_a", Label(_BY_NAME[fields[1]]))
            for path in sorted((data / "semeval2017_task4/Subtask_A").iterdir())
            for fields in _fields(path)
        ]
    stem = data / "tweeteval/sentiment" / ("val" if split == "dev" else "test")
    texts, labels = lines(Path(f"{stem}_text.txt")), lines(Path(f"{stem}_labels.txt"))
    return [
        Example(unquote(text), "en", "tweeteval", Label((CON, NEITHER, PRO)[int(label)]))
        for text, label in zip(texts, labels, strict=True)
    ]


def semeval2017_ce(data: Path, split: Split) -> list[Example]:
    return [
        Example(unquote(text), "en", "semeval2017_ce", targets=[TargetLabel(topic, sentiment=Label(_BY_SCORE[score]))])
        for name in _CE_FILES[split]
        for _, topic, score, text, *_ in _fields(data / "semeval2017_task4/Subtask_CE" / name)
    ]


def _ewect_rows(path: Path) -> list[tuple[object, object]]:
    if path.suffix == ".txt":
        return [(row["content"], row["label"]) for row in json.loads(path.read_bytes())]
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:  # an old .xls despite its name, so it is opened by content
        sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()
    return [(text, emotion) for _, text, emotion in sheet]


def ewect(data: Path, split: Split) -> list[Example]:
    """Emotions as sentiment. Surprise has no sign and is left out."""
    return [
        Example(tidy(text), "zh", "ewect", Label(_BY_EMOTION[str(emotion)]))
        for name in _EWECT_FILES[split]
        for text, emotion in _ewect_rows(data / "smp2020_ewect" / name)
        if emotion in _BY_EMOTION and isinstance(text, str) and text.strip()
    ]


def weibo2018(data: Path, split: Split) -> list[Example]:
    if split == "dev":
        return []
    return [
        Example(tidy(text), "zh", "weibo2018", Label((CON, PRO)[int(label)], polar=True))
        for _, label, text in (line.split(",", 2) for line in lines(data / f"weibo2018/{split}.txt"))
    ]


def unlabelled_posts(data: Path) -> list[Example]:
    tweets = [line for path in sorted(data.glob("unlabelled/tweeteval_emoji/*_text.txt")) for line in lines(path)]
    reposts = [json.loads(line)["text"] for line in lines(data / "unlabelled/weibo_ced_reposts.jsonl.gz")]
    return [Example(tidy(text), "en", "tweeteval_emoji") for text in tweets] + [
        Example(tidy(text), "zh", "weibo_ced") for text in reposts
    ]


def airline_texts(data: Path) -> list[str]:
    """Read only to keep them out of training: they test the whole product."""
    return [row["text"] for row in rows(data / "airline_sentiment/Tweets.csv")]
