import pytest

from stream_app.config import load_settings
from stream_app.errors import UsageError


def load(tmp_path, text, *names):
    (tmp_path / "config.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_settings(tmp_path / "config.yaml", names)


def test_terms_stay_as_typed(tmp_path):
    (target,) = load(tmp_path, "\ufefftargets:\r\n  - name: 360\r\n    match: [No, 007, 12:30, 1.10]\r\n").targets
    assert (target.name, target.match) == ("360", ("No", "007", "12:30", "1.10"))


def test_the_environment_overrides_one_key_and_flags_add_targets(tmp_path, monkeypatch):
    monkeypatch.setenv("STANCEWATCH_KAFKA__PREFIX", "night")
    settings = load(tmp_path, "targets: [{name: A, match: [a1]}]\nkafka: {prefix: day, partitions: 3}", "A", "B")
    assert (settings.kafka.prefix, settings.kafka.partitions) == ("night", 3)
    assert [(target.name, target.match) for target in settings.targets] == [("A", ("a1",)), ("B", ())]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("targets:\n  - name: A\n    mtch: [a]", r"targets\[0\].mtch: unknown key; did you mean match"),
        ("windows: [5x]", r"windows\[0\]"),
        ("kafka: yes", "kafka: should be a block of keys"),
        ("targets:\n  - name: A\n    match: [@a]", r'yaml:3: .* needs "quotes"'),
        ("targets: [A]\ntargets: [B]", "yaml:2: .*repeated"),
        ("- A", "should hold keys"),
        ("_env_file: x", "unknown key"),
        ("targets: [拜登]".encode("gbk"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        load(tmp_path, text)


def test_an_error_does_not_echo_a_secret(tmp_path):
    with pytest.raises(UsageError) as error:
        load(tmp_path, "kafka: {sasl: {pasword: hunter2}}")
    assert "hunter2" not in str(error.value)
