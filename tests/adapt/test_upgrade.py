"""What 0.1.0 wrote, with other weights than those shipped, opens whole.

The archive holds `run`, a run of `in.jsonl` with labels in its store and a model made from them on the page, and
`cli`, from `stancewatch adapt`. The posts and labels are those of `labels_for`.
"""

import errno
import json
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stream_app import Scorer
from stream_app.adapt import adapt
from stream_app.adapt.adapters import INDEX_FILE, LABELS_FILE
from stream_app.config import Settings
from stream_app.config.targets import Target
from stream_app.enrich import Model
from stream_app.page.learning import adapt_to_labels
from stream_app.store import STORE_FILE, Store, labels
from tests.adapt.code_words import CODE, labels_for
from tests.adapt.test_command import edit_index, is_learnt, stances
from tests.embedded.runs import assert_exact, files_holding, post, read, stancewatch, write


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("written_by_0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.fixture
def page_model(old):
    return next(old.glob("run/adapted/*"))


@pytest.fixture(scope="module")
def afresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("afresh")
    adapt(labels_for("Norvik"), folder)
    return stances(folder, "Norvik")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def fits(caplog):
    return caplog.text.count("to the new weights")


def test_a_folder_is_fitted_once_however_many_open_it_and_its_files_stay(old, afresh, caplog):
    before = contents(old / "cli")
    with ThreadPoolExecutor(3) as pool:
        versions = {model.version for model in pool.map(Model.load, [old / "cli"] * 3)}
    assert stances(old / "cli", "Norvik") == afresh
    assert is_learnt(old / "cli", "Halden")
    assert (len(versions), fits(caplog), contents(old / "cli")) == (1, 1, before)


@pytest.mark.parametrize("name", [STORE_FILE, "named by the user"])
def test_a_page_model_is_fitted_from_the_store_beside_it(old, page_model, afresh, name):
    (old / "run" / STORE_FILE).rename(old / "run" / name)
    before = contents(old / "run")
    assert stances(page_model, "Norvik") == afresh
    assert contents(old / "run") == before


def test_labels_made_since_in_a_store_that_is_in_use_do_not_change_it(old, page_model, afresh):
    with Store(old / "run" / STORE_FILE, Settings().store) as store:
        store.db.execute("INSERT INTO labels VALUES ('plain', 'x', 'Norvik', 1, 'Norvik later', 'none', 'random')")
        assert stances(page_model, "Norvik") == afresh


def test_a_run_resumes_with_a_page_model_that_was_moved(old, page_model):
    moved, out = page_model.rename(old / "moved"), old / "run"
    earlier = read(out / "posts.jsonl")
    rows = [post(50 + n, text=label.text) for n, label in enumerate(labels_for("Norvik", 9, seed=1))]
    command = "run", write(old / "more.jsonl", rows), "--target", "Norvik", "--model", moved, "--out", out
    assert stancewatch(*command, "--resume") == 0
    posts = read(out / "posts.jsonl")
    assert posts[:45] == earlier
    assert [each["targets"][0]["stance"]["label"] for each in posts[45:]] == list(CODE) * 3
    assert Model.load(moved).error_rates["targets"] == {}  # without the store's labels, so this run did use them
    assert posts[-1]["model"] != Model.load(moved).version
    assert_exact(out, read(old / "in.jsonl") + rows)


def test_a_folder_that_cannot_be_written_gives_the_same_model(old, afresh, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as read_only:
        read_only.setattr(Path, "mkdir", refuse)
        version = Model.load(old / "cli").version
        assert stances(old / "cli", "Norvik") == afresh
    assert Model.load(old / "cli").version == version


@pytest.mark.parametrize("spoilt", [INDEX_FILE, "*.npz"])
def test_a_fit_that_a_crash_cut_short_is_made_again(page_model, afresh, spoilt):
    Model.load(page_model)
    next(page_model.glob(f"refit-*/{spoilt}")).write_bytes(b"")
    assert stances(page_model, "Norvik") == afresh


def test_without_labels_the_words_still_apply_until_they_are_given_again(old, afresh, caplog):
    folder = old / "cli"
    (folder / LABELS_FILE).unlink()
    remnant = stances(folder, "Norvik")
    assert "labels for ['Norvik', 'Halden'] are gone" in caplog.text
    for stance, base, truth in zip(remnant, stances(None, "Norvik"), list(CODE) * 3, strict=True):
        assert stance[truth] > base[truth] or stance["label"] == truth
    assert not Model.load(folder).error_rates["targets"]

    adapt(labels_for("Halden"), folder)
    assert stances(folder, "Norvik") == remnant
    adapt(labels_for("Norvik"), folder)
    assert stances(folder, "Norvik") == afresh


def test_adapting_further_keeps_a_page_models_labels(old, page_model, afresh):
    adapt(labels_for("Halden"), old / "next", page_model)
    shutil.rmtree(old / "run")
    edit_index(old / "next", weights_version="earlier")
    assert stances(old / "next", "Norvik") == afresh


def test_mentions_are_found_as_when_it_was_adapted_or_else_as_configured(old, afresh):
    target = Target(name="Norvik", match=("walrus",))
    adapt(labels_for("Norvik"), old / "new", targets=[target])
    expected = stances(old / "new", "Norvik")
    edit_index(old / "new", weights_version="earlier")
    assert stances(old / "new", "Norvik") == expected != afresh

    (old / "config.yaml").write_text(json.dumps({"targets": [target.model_dump(exclude_none=True)]}))
    texts = [label.text for label in labels_for("Norvik", 9, seed=1)]
    scored = (Scorer(config=old / "config.yaml", model=old / name).columns(texts, "Norvik") for name in ("cli", "new"))
    assert next(scored) == next(scored)


def test_a_new_page_model_holds_its_labels_until_they_are_removed(old):
    path, (first, second, *_) = old / "run" / STORE_FILE, labels_for("Norvik")
    folder = Path(adapt_to_labels(path, Settings(model=old / "cli"))["model"])
    assert files_holding(folder, first.text) == files_holding(folder, second.text) == [LABELS_FILE]
    with Store(path, Settings().store) as store:
        store.delete_post("plain", "0")
        labels.withdraw(store.db, "plain", "1", "Norvik")
    assert files_holding(folder, first.text) == files_holding(folder, second.text) == []

    moved = folder.rename(old / "moved")
    edit_index(moved, weights_version="earlier")
    own = Model.load(moved).error_rates["targets"]
    assert {name: sum(own[name]["stance"]["labels"]) for name in own} == {"Norvik": 43, "Halden": 45}
