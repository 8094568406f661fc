import pytest

from stream_app.cli import main
from stream_app.config import load_settings
from stream_app.config.query import QueryError, parse_query
from stream_app.config.targets import MAX_TARGETS
from stream_app.errors import UsageError
from tests.match.matching import found, matches

APPLE = {"name": "Apple", "query": "(apple OR iphone OR 苹果) AND NOT (pie OR 苹果汁)"}


@pytest.mark.parametrize(
    ("query", "text", "parts"),
    [
        ("red AND blue", "blue, red", ["blue", "red"]),
        ("red blue", "red", None),
        ("red OR blue AND green", "red blue", ["red"]),
        ("（red OR blue） AND green", "red blue", None),
        ("red NOT blue", "red blue", None),
        ("red -blue", "red green", ["red"]),
        ("NOT NOT red", "red", ["red"]),
        ("red AND (blue OR NOT green)", "red", ["red"]),
        ('"red fox"', "fox red", None),
        ("“red f*”", "a red fox", ["red fox"]),
        ("red NEAR/2 fox", "fox is very red, and a long way on red", ["fox", "red"]),
        ("red NEAR/1 fox", "red and quick fox", None),
        ("red NEAR/0 red", "red", None),
        ("(red OR blue) NEAR/0 fox", "red den, blue fox", ["blue", "fox"]),
        ("电池 NEAR/2 差", "电池太差", ["电池", "差"]),
        ("电池 NEAR/2 差", "电池好但屏幕差", None),
        ("#red", "red", None),
        ("red lang:zh", "red", None),
        ("red lang:EN-us source:plain", "red", ["red"]),
        ("red NOT from:@Mira", "red", None),
        ("from:mira", "anything", []),
    ],
)
def test_operators(query, text, parts):
    assert found(text, {"name": "Unmentioned", "query": query}, author="mira") == parts


def test_near_does_not_reach_into_the_quoted_words():
    assert matches("red", {"name": "Unmentioned", "query": "red NEAR/5 fox"}, quoted="fox") == []


@pytest.mark.parametrize("text", ["apple pie", "#applepie", "好喝的苹果汁"])
def test_the_name_does_not_get_around_the_query(text):
    assert matches(text, APPLE) == []


def test_only_the_terms_that_hit_are_named():
    assert matches("The new iPhone's battery is awful", APPLE)[0].terms == ("iphone",)


def test_a_name_that_the_query_lacks_is_matched_under_its_restrictions():
    target = {"name": "Norvik", "match": ["nvk"], "query": "n1 AND phone AND NOT fjord"}
    hits = [bool(matches(text, target)) for text in ("Norvik", "nvk", "Norvik fjord", "nvk fjord", "n1", "n1 phone")]
    assert hits == [True, True, False, False, False, True]
    assert found("Norvik", {"name": "Norvik", "query": "NOT fjord"}) == ["Norvik"]
    assert found("anything", {"name": "Norvik", "query": "NOT fjord"}) is None


def test_a_query_that_has_the_name_decides_for_it():
    assert matches("an apple a day", {"name": "Apple", "query": "apple AND (phone OR mac)"}) == []


@pytest.mark.parametrize(
    ("query", "place", "problem"),
    [
        ("a AND (b OR c", 7, "never closed"),
        ("a) b", 2, "closes nothing"),
        ("a AND", 6, "term is missing"),
        ("a OR OR b", 6, "term is missing"),
        ('a "b c', 3, "never closed"),
        ("a or b", 3, "capitals"),
        ("a NEAR b", 3, "distance"),
        ("a NEAR/2 (b c)", 3, "NEAR joins"),
        ("a NEAR/2 b NEAR/2 c", 12, "NEAR joins"),
        ("a is:retweet", 3, "filter"),
        ("a*b", 1, "only end"),
        ("a *", 3, "letter"),
        ("(" * 99 + "a", 34, "nested"),
    ],
)
def test_a_syntax_error_points_at_its_place(query, place, problem):
    with pytest.raises(QueryError, match=f"at character {place}, .*{problem}") as raised:
        parse_query(query)
    assert str(raised.value).endswith("\n    " + " " * (place - 1) + "^")


def settings_of(tmp_path, targets):
    path = tmp_path / "config.yaml"
    path.write_text(f"targets: {targets}", encoding="utf-8")
    return load_settings(path)


def test_a_target_may_be_a_bare_name(tmp_path):
    targets = settings_of(tmp_path, "[Norvik, 007, {name: Ode, match: od}]").targets
    assert [(target.name, target.match) for target in targets] == [("Norvik", ()), ("007", ()), ("Ode", ("od",))]


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ("[a, b, A]", r"targets\[2\].name 'A' is a duplicate of targets\[0\]"),
        ("[a, ' ']", r"targets\[1\].name: should hold"),
        ("[{name: a, match: [b, '']}]", r"targets\[0\].match\[1\]: should hold"),
        ("[{name: a, query: 'b AND ('}]", r"targets\[0\].query: at character 8"),
        ("[{name: a, query: 'b OR NOT c'}]", r"targets\[0\].query: would match posts"),
        pytest.param(f"[{{name: a, query: {'b ' * 10_001}}}]", "at most 20,000 characters", id="long"),
        pytest.param(list(range(MAX_TARGETS + 1)), "at most 10000", id="many"),
    ],
)
def test_bad_targets_name_the_key(tmp_path, targets, message):
    with pytest.raises(UsageError, match=message):
        settings_of(tmp_path, targets)


def test_check_counts_each_term_and_prints_no_control_characters(tmp_path, capsys):
    settings_of(tmp_path, [APPLE])
    posts = tmp_path / "posts.csv"
    posts.write_text("text\nApple \x1b[2Jrocks\napple pie\nnothing\n")
    assert main(["targets", "check", str(posts), "--config", str(tmp_path / "config.yaml")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("1 of 3 posts match")
    assert lines[2:7] == [
        "Apple: 1 matched",
        "  apple: found in 2, 1 matched",
        "      «Apple»  [2Jrocks",
        "      «apple» pie",
        "  iphone: found in 0, 0 matched",
    ]
    assert "  NOT pie: found in 1, 0 matched" in lines
