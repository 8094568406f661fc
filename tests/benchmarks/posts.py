"""Real posts for the speed benchmarks."""

import csv
import gzip
import json


def english(data):
    with (data / "airline_sentiment" / "Tweets.csv").open(encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)]


def chinese(data):
    with gzip.open(data / "unlabelled" / "weibo_ced_reposts.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line)["text"].split("//@")[0] for line in file]


LANGUAGES = {  # the posts, the target whose name is added to each, and the usual encoder
    "English": (english, "Norvik", "FacebookAI/roberta-base"),
    "Chinese": (chinese, "诺维克", "google-bert/bert-base-chinese"),
}
