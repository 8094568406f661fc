"""`stancewatch evaluate`: the served model's scores beside what it is meant to reach."""

import argparse
from pathlib import Path

import orjson

from stream_app.enrich import Model
from stream_app.errors import StancewatchError, UsageError
from trainers.corpora import BENCHMARKS, checked_pool
from trainers.evaluate import REACH, evaluate, reached, served
from trainers.scores import Scores

_ROW = "{:28}{:17}{:>7}{:>7}  {}"
_NOTES = """
pstance has no `none` label: f_avg chooses between favor and against, f_avg_three_way lets `none` win and counts it
wrong. chinese_reviews and weibo2018 have no neutral and are two-way too. *_unseen: targets that no training
label names. probes_*: synthetic posts. Reach is set for the test splits."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the folder with the public data sets")
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="default: test")
    parser.add_argument("--model", type=Path, metavar="DIR", help="an adapted or retrained model")
    parser.add_argument(
        "--only", nargs="*", choices=BENCHMARKS, metavar="NAME", help="just these benchmarks, and the probes"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the scores here")


def run(args: argparse.Namespace) -> None:
    model = Model.load(args.model)
    if args.json and not args.json.parent.is_dir():
        raise UsageError(f"--json: there is no folder {args.json.parent}")
    pool = checked_pool(args.data)
    benchmarks = {
        name: gold for name, gold in getattr(pool, args.split).items() if args.only is None or name in args.only
    }
    print(f"The training pool of {len(pool.train):,} texts holds no dev or test text.")
    print(f"Model {model.version} on the {args.split} splits:\n")
    print(_ROW.format("benchmark", "metric", "score", "reach", "").rstrip())
    scores: dict[str, Scores] = {}
    for name, result in evaluate(benchmarks, pool.train, served(model)):
        scores[name] = result
        print(*(_row(name, metric, value) for metric, value in result.items()), sep="\n", flush=True)
    print(_NOTES)
    if args.json:
        report = {"model": model.version, "split": args.split, "scores": scores}
        try:
            args.json.write_bytes(orjson.dumps(report, option=orjson.OPT_INDENT_2))
        except OSError as error:
            raise StancewatchError(f"cannot write {args.json}: {error.strerror}") from None


def _row(name: str, metric: str, value: float) -> str:
    shown = f"{value:.3f}" if metric.startswith(("r_", "ece", "name_gap")) else f"{value:.1f}"
    reach = REACH.get(name, {}).get(metric)
    verdict = ("", "") if reach is None else (f"{reach:g}", "ok" if reached(metric, value, reach) else "missed")
    return _ROW.format(name, metric, shown, *verdict).rstrip()
