"""The command and its folder, on the shipped model."""

import json
import shutil
import subprocess
import sys

import pytest

from stream_app.adapt import adapt
from stream_app.adapt.adapters import INDEX_FILE, LABELS_FILE
from stream_app.cli import main
from stream_app.enrich import Enricher, Model
from stream_app.enrich.graphs import SHIPPED
from stream_app.enrich.local import LocalBackend
from stream_app.errors import UsageError
from tests.adapt.code_words import CODE, items_for, labels_for


def stances(folder, target, called=None):
    model = Model.load(folder)
    posts = Enricher(model).enrich(items_for(target, called), LocalBackend(model))
    return [post["targets"][0]["stance"] for post in posts]


def is_learnt(folder, target, called=None):
    return [stance["label"] for stance in stances(folder, target, called)] == list(CODE) * 3


def edit_index(folder, **changes):
    (folder / INDEX_FILE).write_text(json.dumps(json.loads((folder / INDEX_FILE).read_text()) | changes))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    adapt(labels_for("Norvik"), folder)
    return folder


@pytest.fixture
def adapted(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def test_the_target_is_learnt_in_any_case_and_others_are_untouched(original):
    assert not is_learnt(None, "Norvik")
    assert is_learnt(original, "Norvik")
    assert is_learnt(original, "Norvik", called="NORVIK")
    assert stances(original, "Halden") == stances(None, "Halden")
    assert Model.load(original).version != Model.load().version


def test_the_aggregates_get_the_targets_own_error_rates(original):
    own = Model.load(original).error_rates["targets"]
    assert own["norvik"]["stance"]["labels"] == [15, 15, 15]
    assert "Halden" not in own


@pytest.mark.parametrize("in_place", [True, False])
def test_adapting_an_adapted_model_keeps_its_other_targets(adapted, tmp_path, in_place):
    before = stances(adapted, "Norvik")
    out, base = (adapted, None) if in_place else (tmp_path / "next", adapted)
    assert [report.target for report in adapt(labels_for("Halden"), out, base)] == ["Halden"]
    assert is_learnt(out, "Halden")
    assert stances(out, "Norvik") == before
    assert len(list(out.glob("*.npz"))) == 1


def test_labels_add_up_until_there_are_enough(tmp_path):
    labels = labels_for("Norvik")
    assert adapt(labels[:15], tmp_path)[0].outcome == "too_few"
    assert stances(tmp_path, "Norvik") == stances(None, "Norvik")
    (report,) = adapt(labels[15:], tmp_path)
    assert (report.labels, report.outcome) == (45, "adapted")


def test_corrections_alone_do_not_replace_the_model(tmp_path):
    assert adapt([label._replace(sampled=False) for label in labels_for("Norvik")], tmp_path)[0].outcome == "too_few"


def test_a_retrained_base_is_remembered(tmp_path):
    base = shutil.copytree(SHIPPED, tmp_path / "retrained")
    adapt(labels_for("Norvik", 3), tmp_path / "out", base)
    adapt(labels_for("Halden", 3), tmp_path / "out")
    assert Model.load(tmp_path / "out").path == base


def test_a_newer_format_is_refused(adapted):
    edit_index(adapted, format=99)
    with pytest.raises(UsageError, match="upgrade"):
        Model.load(adapted)


def test_damaged_weights_are_refused(adapted):
    next(adapted.glob("*.npz")).write_bytes(b"PK")
    with pytest.raises(UsageError, match=LABELS_FILE):
        Model.load(adapted)


def test_the_command_reports_and_skips_bad_rows_without_torch(tmp_path):
    rows = "".join(f"{label.text},{label.stance.upper()}\n" for label in labels_for("Norvik"))
    (tmp_path / "in.csv").write_text(f"text,stance\nodd one,perhaps\n{rows}")
    script = "import sys; from stream_app.cli import main; sys.exit(main() or 'torch' in sys.modules)"
    arguments = ["adapt", tmp_path / "in.csv", "--target", "Norvik", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert "in.csv:2: the stance should be" in done.stderr
    assert "45 labels" in done.stdout
    assert "before, 100.0% after" in done.stdout


def test_a_file_without_labels_fails_and_writes_nothing(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("text,target\nhello,Norvik\n")
    assert main(["adapt", str(tmp_path / "in.csv"), "--out", str(tmp_path / "out")]) == 1
    assert "no usable labels" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
