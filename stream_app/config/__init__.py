"""Configuration: a YAML file, overridden by `STANCEWATCH_` environment variables, overridden by flags."""

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from stream_app.config.delivery import MetricsSettings, NotifySettings
from stream_app.config.inputs import InputSettings
from stream_app.config.kafka import KafkaSettings, TritonSettings
from stream_app.config.monitoring import MonitorSettings
from stream_app.config.page import PageSettings, StoreSettings
from stream_app.config.targets import Targets
from stream_app.errors import UsageError


class Settings(MonitorSettings):
    targets: Targets = ()
    model: Path | None = None  # an adapted or retrained model; the shipped one by default
    input: InputSettings = InputSettings()
    kafka: KafkaSettings = KafkaSettings()
    triton: TritonSettings = TritonSettings()
    metrics: MetricsSettings = MetricsSettings()
    notify: NotifySettings = NotifySettings()
    store: StoreSettings = StoreSettings()
    page: PageSettings = PageSettings()


class _SettingsWithEnvironment(BaseSettings, Settings):
    model_config = SettingsConfigDict(env_prefix="STANCEWATCH_", env_nested_delimiter="__", env_ignore_empty=True)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(path: Path | None = None, target_names: Sequence[str] = (), model: Path | None = None) -> Settings:
    """Read the configuration, then add the `--target` names that it lacks and apply `--model`."""
    try:
        values = dict(_SettingsWithEnvironment(**(_read_yaml(path) if path else {})))
        known = {target.name for target in values["targets"]}
        values["targets"] += tuple({"name": name} for name in dict.fromkeys(target_names) if name not in known)
        return Settings(**{**values, "model": model or values["model"]})
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise UsageError(f"bad configuration{f' in {path}' if path else ''}:{problems}") from None
    except SettingsError as error:
        raise UsageError(f"bad STANCEWATCH_ variable ({error}): write lists and blocks as JSON") from None


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        # Scalars stay text until their key's type is known: a match term such as No, 007 or 12:30 is kept as typed.
        values = yaml.load(path.read_bytes(), _TextLoader) or {}
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(
            f'{path}:{line}: bad YAML: {error.problem}. A value that starts with @, # or * needs "quotes"'
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise UsageError(f"{path} is not YAML in UTF-8") from None
    if not isinstance(values, dict):
        raise UsageError(f"{path} should hold keys such as `targets:`")
    if hidden := [key for key in values if key.startswith("_")]:  # pydantic-settings would take them as options
        raise UsageError(f"bad configuration in {path}:\n  {hidden[0]}: unknown key")
    return values


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode) or key_node.value in mapping:
                raise yaml.MarkedYAMLError(problem="a key is repeated or is not text", problem_mark=key_node.start_mark)
            unset = isinstance(value_node, yaml.ScalarNode) and not value_node.style and value_node.value in _UNSET
            if not unset:
                mapping[key_node.value] = self.construct_object(value_node, deep=True)
        return mapping


_UNSET = ("", "~", "null")


def _describe(problem: ErrorDetails) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(problem["loc"][-1]), _keys(Settings), n=1)
        return f"{key}: unknown key" + (f"; did you mean {close[0]}?" if close else "")
    expected = {"tuple_type": "should be a list", "model_type": "should be a block of keys"}
    return f"{key}: {expected.get(problem['type'], problem['msg'].removeprefix('Value error, '))}"


def _keys(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {key for block in (schema, *schema.get("$defs", {}).values()) for key in block.get("properties", ())}
