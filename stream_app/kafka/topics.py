"""The topics: their names, how they are created, and what an existing one must look like."""

from dataclasses import dataclass

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource
from kafka.errors import TopicAlreadyExistsError, for_code

from stream_app.config.kafka import KafkaSettings
from stream_app.errors import StancewatchError
from stream_app.kafka.clients import blocking_options, explained_errors

_DAY_MS = 86_400_000


class Topics:
    def __init__(self, settings: KafkaSettings) -> None:
        self.tweets = settings.tweets_topic or f"{settings.prefix}.tweets"
        self.weibo = settings.weibo_topic or f"{settings.prefix}.weibo"
        self.inputs = tuple(dict.fromkeys((self.tweets, self.weibo)))
        self.enriched = f"{settings.prefix}.enriched"
        self.aggregates = f"{settings.prefix}.aggregates"
        self.alerts = f"{settings.prefix}.alerts"
        self.rejected = f"{settings.prefix}.rejected"
        self.mentions = f"{settings.prefix}.mentions"
        self.changelog = f"{settings.prefix}.changelog"

    def input_for(self, source: str) -> str:
        return self.weibo if source == "weibo" else self.tweets


@dataclass(frozen=True)
class _Layout:
    policy: str  # cleanup.policy
    needed: frozenset[str]  # the policies that lose nothing
    more: dict[str, int | str]


def _layouts(settings: KafkaSettings) -> dict[str, _Layout]:
    topics = Topics(settings)
    retention = settings.retention_days * _DAY_MS
    any_policy = frozenset({"delete", "compact", "compact,delete"})
    log = _Layout("delete", frozenset({"delete"}), {"retention.ms": retention})
    # Compaction drops repeats, revised windows and the text of deleted posts, and is made to come within a day.
    latest = _Layout("compact,delete", any_policy, {"retention.ms": retention, "max.compaction.lag.ms": _DAY_MS})
    feed = _Layout("delete", any_policy, {"retention.ms": retention, "message.timestamp.type": "LogAppendTime"})
    # Short segments keep the part that is not yet compacted, and so recovery, short.
    state = _Layout("compact", frozenset({"compact"}), {"segment.ms": 600_000, "delete.retention.ms": 3_600_000})
    return {
        **dict.fromkeys(topics.inputs, feed),
        **dict.fromkeys((topics.enriched, topics.aggregates, topics.alerts), latest),
        **dict.fromkeys((topics.rejected, topics.mentions), log),
        topics.changelog: state,
    }


def ensure_topics(settings: KafkaSettings) -> list[TopicPartition]:
    """Create the missing topics, refuse ones that would lose data, and return the input partitions."""
    with explained_errors(settings), KafkaAdminClient(**blocking_options(settings)) as admin:
        if missing := missing_topics(admin, settings):
            _create(admin, settings, missing)
        if problems := topic_problems(admin, settings):
            raise StancewatchError("\n".join(problems))
        return partitions_of(admin, *Topics(settings).inputs)


def partitions_of(admin: KafkaAdminClient, *names: str) -> list[TopicPartition]:
    return [
        TopicPartition(topic["name"], index)
        for topic in admin.describe_topics(list(names))
        for index in range(len(topic["partitions"]))
    ]


def missing_topics(admin: KafkaAdminClient, settings: KafkaSettings) -> list[str]:
    return sorted(_layouts(settings).keys() - set(admin.list_topics()))


def topic_problems(admin: KafkaAdminClient, settings: KafkaSettings) -> list[str]:
    """What is wrong with the existing topics, and how to mend it."""
    topics, layouts = Topics(settings), _layouts(settings)
    present = layouts.keys() - {*missing_topics(admin, settings), *topics.inputs}
    if not present:
        return []
    problems = []
    for name in sorted(present & {topics.mentions, topics.changelog}):
        if (count := len(partitions_of(admin, name))) != settings.partitions:
            problems.append(
                f"topic {name} has {count} partitions and kafka.partitions is {settings.partitions}. Each target's "
                f"windows are tied to one partition: set kafka.partitions to {count}, or choose a new kafka.prefix"
            )
    resources = [ConfigResource("topic", name, ["cleanup.policy"]) for name in sorted(present)]
    for name, config in admin.describe_configs(resources, config_filter="all")["topic"].items():
        policy = ",".join(sorted(config["cleanup.policy"]["value"].replace(" ", "").split(",")))
        if policy not in layouts[name].needed:
            problems.append(
                f"topic {name} has cleanup.policy={policy}, which would lose records: "
                f"set it to {layouts[name].policy} with kafka-configs.sh"
            )
    return problems


def _create(admin: KafkaAdminClient, settings: KafkaSettings, names: list[str]) -> None:
    layouts = _layouts(settings)
    wanted = {
        name: {
            "num_partitions": settings.partitions,
            "replication_factor": settings.replication or -1,
            "configs": {"cleanup.policy": layouts[name].policy, **{k: str(v) for k, v in layouts[name].more.items()}},
        }
        for name in names
    }
    for topic in admin.create_topics(wanted, raise_errors=False)["topics"]:
        if topic["error_code"] not in (0, TopicAlreadyExistsError.errno):  # another worker may have been quicker
            reason = topic["error_message"] or for_code(topic["error_code"]).__name__
            raise StancewatchError(f"cannot create topic {topic['name']}: {reason}")
    admin.wait_for_topics(names, timeout_ms=60_000)
