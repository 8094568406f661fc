"""Fuzz the record, file and query parsers with damaged payloads. A crash, or a case of over 2 s of CPU, is printed.

python -m tests.benchmarks.fuzz_parsers [--seconds 600] [--seed 0]
"""

import argparse
import copy
import gzip
import json
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.parse.payloads import NOTICES, ONE_OF_EACH
from tests.parse.properties import QUERY_WORDS, check_file, check_query, check_record, places_in

PAYLOADS = [*ONE_OF_EACH, *NOTICES, {"stancewatch": 1, "post": {**ONE_OF_EACH[0], "source": "x", "quoted": "q"}}]
KEYS = sorted({key for container, key in places_in(PAYLOADS) if isinstance(container, dict)})
FRAGMENTS = [
    *'{}[]",:;\\\t\n\r\0 -./#@<>&*0a\ud83d\udc80\ufeff\u200b\u0301²٣ßｱ好',
    *["//@", "http://", "www.", "a.", "<a ", "<img alt=", "&#", "...", "展开", "抱歉，", "前", "年", "12:30", "1e999"],
    *["2024-01-31", "31/01/24", "Jan", "+99:99", "PM", "今天", '<p class="quote-inline">', "9999", "RT @a:"],
]
SCALARS = [None, True, 0, -1, 1.5, 1e308, float("nan"), 2**64, 10**400, "", [], {}, "delete", "retweeted", "update"]
TABLE = 'Report\n\nid,date,text,user\n1,01/02/2024,"a, ""b""\nc",mira\n1.47E+18,13/02/2024,好//@甲:不,ode\n'


def scrap(rng, pieces=FRAGMENTS):
    """A few fragments, now and then repeated enough to show a pattern that backtracks."""
    text = "".join(rng.choices(pieces, k=rng.randint(1, 4)))
    return text * (60_000 // len(text)) if rng.random() < 0.002 else text


def damaged_text(rng, text):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(text))
        text = text[:start] + rng.choice(["", scrap(rng)]) + text[start + rng.choice([0, 1, 3, 30]) :]
    return text


def damaged_payload(rng):
    payload = copy.deepcopy(rng.choice(PAYLOADS))
    for _ in range(rng.randint(1, 3)):
        container, key = rng.choice(places_in(payload))
        donor, donor_key = rng.choice(places_in(rng.choice(PAYLOADS)))
        value = rng.choice([rng.choice(SCALARS), donor[donor_key], damaged_text(rng, str(container[key])[:200])])
        is_added = isinstance(container, dict) and rng.random() < 0.3
        container[rng.choice(KEYS) if is_added else key] = copy.deepcopy(value)
    return payload


def as_bytes(text):
    return text.encode(errors="surrogatepass")


def file_bytes(rng):
    records = [damaged_payload(rng) for _ in range(3)]
    text = rng.choice(
        [
            TABLE,
            TABLE.replace(",", "\t"),
            json.dumps(records, indent=rng.choice([None, 1])),
            "\n".join(map(json.dumps, records)),
        ]
    )
    data = as_bytes(damaged_text(rng, text))
    packed = gzip.compress(data, 1)
    return rng.choices([data, packed, packed[: rng.randrange(len(packed))], b"PK\3\4" + data], [20, 1, 1, 1])[0]


def phrase(rng):
    words = " ".join(
        scrap(rng, QUERY_WORDS) if rng.random() < 0.1 else rng.choice(QUERY_WORDS) for _ in range(rng.randint(1, 6))
    )
    return (damaged_text(rng, words) if rng.random() < 0.3 else words)[:90_000]


def cases(rng, path):
    while True:
        yield check_record, json.dumps(damaged_payload(rng)).encode()
        yield check_record, as_bytes(damaged_text(rng, json.dumps(rng.choice(PAYLOADS), ensure_ascii=False)))
        yield check_file, path, file_bytes(rng)
        yield check_query, phrase(rng), phrase(rng)


def hang(*_):
    raise RuntimeError("the case ran for over 2 s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    signal.signal(signal.SIGVTALRM, hang)
    tried, failures = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for check, *arguments in cases(random.Random(args.seed), Path(folder, "input")):
            tried[check.__name__] += 1
            signal.setitimer(signal.ITIMER_VIRTUAL, 2)
            try:
                check(*arguments)
            except Exception as error:
                place = traceback.format_tb(error.__traceback__)[-2:]
                failures[tuple(place)] += 1
                if failures[tuple(place)] == 1:
                    print(*place, ascii(error)[:300], ascii(arguments)[:1500], sep="\n", flush=True)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if time.process_time() > args.seconds:
                break
    print(f"{dict(tried)} in {time.process_time():.0f} s of CPU: {failures.total()} failures")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
