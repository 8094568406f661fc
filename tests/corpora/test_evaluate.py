import json

import pytest

from stream_app.cli import main
from trainers import corpora
from trainers.corpora import Pool
from trainers.evaluate import evaluate, reached
from trainers.examples import CON, PRO, AspectLabel, Example, Label, TargetLabel, Word


def stance(text, target, shares):
    return Example(text, "en", "made-up", targets=[TargetLabel(target, Label(shares))])


TRAIN = [stance("Tea is vile", "TEA", CON)]
BATTERY = Example("The battery is awful", "en", "made-up", aspects=[AspectLabel(4, 11, Label(CON))])
SETS = {
    "vast": [stance("I love tea", "tea", PRO), stance("I love cocoa", "cocoa", PRO)],
    "lap14": [BATTERY],
    "lap14_extraction": [BATTERY],
    "tweebank": [Example("Dogs bark", "en", "made-up", words=[Word(0, 4, "NOUN", 2), Word(5, 9, "VERB", 0)])],
}


def test_extraction_is_not_told_the_aspects():
    scores = dict(evaluate(SETS, TRAIN, lambda examples: examples))
    assert (scores["lap14"]["accuracy"], scores["lap14_extraction"]["f1"]) == (100, 0)


def test_unseen_leaves_out_the_targets_of_training():
    def wrong_on_tea(examples):
        return [stance(one.text, "tea", CON) if one.text == "I love tea" else one for one in examples]

    scores = dict(evaluate(SETS, TRAIN, wrong_on_tea))
    assert scores["vast"]["macro_f1"] < scores["vast_unseen"]["macro_f1"] == 100


def test_errors_are_reached_from_above():
    assert reached("ece", 0.05, 0.07)
    assert not reached("ece", 0.09, 0.07)
    assert not reached("f_avg", 70, 73)


def test_the_command_scores_the_served_model(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(corpora, "load_pool", lambda data: Pool(TRAIN, SETS, {}, []))
    assert main(["evaluate", "--data", ".", "--split", "dev", "--json", str(tmp_path / "scores.json")]) == 0
    scores = json.loads((tmp_path / "scores.json").read_bytes())["scores"]
    assert scores.keys() == {*SETS, "vast_unseen", "probes_en", "probes_zh"}
    assert scores["lap14"]["accuracy"] == 100
    assert scores["tweebank"]["upos"] > 0
    assert ["lap14", "accuracy", "100.0", "77.5", "ok"] in map(str.split, capsys.readouterr().out.splitlines())


@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_command_refuses_a_pool_that_leaks(monkeypatch, capsys, split):
    held_out = {"dev": {}, "test": {}} | {split: {"vast": [stance("tea is VILE!", "tea", CON)]}}
    monkeypatch.setattr(corpora, "load_pool", lambda data: Pool(train=TRAIN, unlabelled=[], **held_out))
    assert main(["evaluate", "--data", "."]) == 1
    assert "also held out" in capsys.readouterr().err


def test_a_folder_without_the_data_is_a_usage_error(tmp_path, capsys):
    assert main(["evaluate", "--data", str(tmp_path)]) == 2
    assert "semeval2016_stance" in capsys.readouterr().err
