import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.adapt import LabelRow
from stream_app.adapt.label_files import dump_labels, read_labels
from stream_app.adapt.labels import by_target
from stream_app.config.inputs import InputSettings
from stream_app.enriched import STANCES


def read(folder, content, name="labels.csv", default_target=None, **reading):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_labels(str(folder / name), InputSettings(**reading), default_target))


@pytest.mark.parametrize(
    ("stance", "spellings"),
    [
        ("favor", ["FAVOR", " Favour ", "pro", "In favor", "支持", "贊成"]),
        ("against", ["AGAINST", "con", "Oppose", "反对", "反對"]),
        ("none", ["NONE", "None", "neutral", "Neither", "中立"]),
    ],
)
def test_usual_spellings_are_read(tmp_path, stance, spellings):
    rows = read(tmp_path, "text,target,stance\n" + "".join(f"hi,T,{spelling}\n" for spelling in spellings))
    assert rows == [LabelRow("hi", "T", stance)] * len(spellings)


def test_a_spreadsheet_export_is_read(tmp_path):
    content = '\ufeffID;Tweet;Target;Label;Sampled\r\n1;"a; b\r\nc"; Joe Biden ;FAVOR;FALSE\r\n'
    assert read(tmp_path, content) == [LabelRow("a; b\r\nc", "Joe Biden", "favor", False)]


def test_chinese_headers_and_encodings_are_read(tmp_path):
    content = "内容,话题,立场\n太吵了,放鞭炮,反对\n".encode("gb18030")
    assert read(tmp_path, content, encoding="gb18030") == [LabelRow("太吵了", "放鞭炮", "against")]


def test_a_default_target_fills_only_gaps(tmp_path):
    rows = read(tmp_path, "text,target,stance\na,,pro\nb,Own,pro\n", default_target="Given")
    assert [row.target for row in rows] == ["Given", "Own"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "a", "target": "T", "stance": 0}', "not 0"),
        ('{"text": "a", "target": "T", "stance": "maybe"}', "not 'maybe'"),
        ('{"text": "a", "target": "T", "stance": null}', "no stance"),
        ('{"text": "a", "stance": "pro"}', "--target"),
        ('{"text": " ", "target": "T", "stance": "pro"}', "the text"),
        ('{"text": "a", "target": "T", "stance": "pro", "sampled": "often"}', "true or false"),
    ],
)
def test_a_bad_row_is_set_aside_with_its_place_and_reason(tmp_path, line, reason):
    good, bad = read(tmp_path, f'{{"text": "a", "target": "T", "stance": "pro"}}\n{line}\n', "labels.jsonl")
    assert good == LabelRow("a", "T", "favor")
    assert bad.position.endswith("labels.jsonl:2")
    assert reason in bad.reason


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(
        st.builds(
            LabelRow,
            st.text().filter(str.strip),
            st.sampled_from(["Joe Biden", "拜登", "996"]),
            st.sampled_from(STANCES),
            st.booleans(),
        )
    )
)
def test_kept_labels_come_back_unchanged(tmp_path_factory, labels):
    assert read(tmp_path_factory.mktemp("labels"), dump_labels(labels), "kept.jsonl") == labels


def test_a_text_keeps_its_last_label_and_its_place_in_the_sample():
    labels = [LabelRow("a", "Tax", "favor", True), LabelRow("a", "TAX", "against", False)]
    assert by_target(labels) == {"tax": [LabelRow("a", "TAX", "against", True)]}
