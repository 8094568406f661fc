"""`run` on the Twitter US Airline Sentiment file, checked against the file's own rows and labels.

python -m tests.benchmarks.airline DATA_FOLDER
"""

import csv
import re
import subprocess
import sys
from bisect import bisect_left
from datetime import datetime
from pathlib import Path
from statistics import correlation, fmean
from tempfile import TemporaryDirectory

from tests.embedded.runs import COMMAND, final_aggregates, read, write

HANDLES = {
    "American Airlines": "AmericanAir",
    "JetBlue": "JetBlue",  # the file calls it Delta
    "Southwest Airlines": "SouthwestAir",
    "US Airways": "USAirways",
    "United Airlines": "united",
    "Virgin America": "VirginAmerica",
}
SIGNS = {"positive": 1, "neutral": 0, "negative": -1}
MIN_POSTS = 50


def distinct_tweets(path):
    """By id: time, sign of the label, and text. A repeated id keeps its earliest time."""
    with path.open(newline="", encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["tweet_created"], reverse=True)
    return {
        row["tweet_id"]: (
            datetime.strptime(row["tweet_created"], "%Y-%m-%d %H:%M:%S %z"),
            SIGNS[row["airline_sentiment"]],
            row["text"],
        )
        for row in rows
    }


def expected_posts(tweets, written):
    """By airline, sorted: tweets that hold its handle, found here, and any others that the run matched by name."""
    posts = {}
    for airline, handle in HANDLES.items():
        ids = {key for key, tweet in tweets.items() if re.search(rf"(?i)(?<![a-z0-9_])@{handle}\b", tweet[2])}
        ids |= {post["id"] for post in written if any(score["target"] == airline for score in post["targets"])}
        posts[airline] = sorted(tweets[key][:2] for key in ids)
    return posts


def main(data):
    path = data / "airline_sentiment" / "Tweets.csv"
    with TemporaryDirectory() as name:
        folder = Path(name)
        targets = [{"name": airline, "match": [f"@{handle}"]} for airline, handle in HANDLES.items()]
        config = write(folder / "airlines.yaml", [{"targets": targets}])
        subprocess.run([*COMMAND, "run", path, "--config", config, "--out", folder], check=True)
        aggregates, alerts = final_aggregates(folder).values(), read(folder / "alerts.jsonl")
        posts = expected_posts(distinct_tweets(path), read(folder / "posts.jsonl"))
    wrong, pairs, gaps = 0, [], {}
    for record in aggregates:
        own = posts[record["target"]]
        start, end = (bisect_left(own, (datetime.fromisoformat(record[key]),)) for key in ("start", "end"))
        wrong += record["posts"] != end - start
        if record["window"] == "24h" and end - start >= MIN_POSTS:
            pairs.append((record["sentiment"]["net"], fmean(sign for _, sign in own[start:end])))
            gaps.setdefault(record["target"], []).append(record["stance"]["net"] - pairs[-1][1])
    r = correlation(*zip(*pairs, strict=True))
    print(f"{len(aggregates):,} windows, {wrong} with a wrong count of posts; {len(alerts)} alerts")
    print(f"24h net sentiment against the labels: r = {r:.3f} over {len(pairs):,} windows of {MIN_POSTS}+ posts")
    print("24h net stance above the labels' net:", {airline: round(fmean(gap), 2) for airline, gap in gaps.items()})
    return wrong > 0 or r < 0.75


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
