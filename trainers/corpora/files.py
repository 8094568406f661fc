"""Reading the data sets' files, and carving a dev split for those that have none."""

import csv
import gzip
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TextIO

from trainers.corpora.text import leak_key
from trainers.examples import Example

Split = Literal["train", "dev", "test"]
Loader = Callable[[Path, Split], list[Example]]

DEV_SEED = 2016
DEV_ONE_IN = 10


def open_text(path: Path, encoding: str = "utf-8-sig") -> TextIO:
    if path.suffix == ".gz":
        return gzip.open(path, "rt", encoding=encoding)
    return path.open(encoding=encoding)


def lines(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    with open_text(path, encoding) as file:
        return [line.rstrip("\n") for line in file]


def rows(path: Path, encoding: str = "utf-8-sig", delimiter: str = ",", *, quotes: bool = True) -> list[dict[str, str]]:
    with open_text(path, encoding) as file:
        return list(csv.DictReader(file, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE))


def carve(examples: list[Example], split: Split) -> list[Example]:
    """Share a training file between train and dev by a hash of the text, so sets with common sentences agree."""
    if split == "test":
        return examples
    return [example for example in examples if _is_dev(example.text) == (split == "dev")]


def _is_dev(text: str) -> bool:
    return zlib.crc32(leak_key(text).encode(), DEV_SEED) % DEV_ONE_IN == 0
