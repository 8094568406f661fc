"""Wire records to export and send, and the samples that come out."""

from prometheus_client.parser import text_string_to_metric_families


def aggregate(net=-0.5, **changes):
    interval = {"net": net, "net_low": net - 0.1, "net_high": net + 0.1}
    return {
        "target": "Apple",
        "window": "1h",
        "end": "2027-01-01T10:05:00Z",
        "posts": 412,
        "voices": 355,
        "enough": True,
        "amplification": 0.14,
        "stance": {"favor": 0.12, "against": 0.62, "none": 0.26, **interval},
        "sentiment": {"positive": 0.1, "neutral": 0.3, "negative": 0.6, **interval},
        "vad": {"valence": 2.6, "arousal": 3.3, "dominance": 3.0},
        "aspects": [{"name": "battery", "posts": 88, "net": -0.9}],
        **changes,
    }


def alert(**changes):
    return {
        "id": "a1",
        "kind": "stance_shift",
        "target": "Apple",
        "direction": "down",
        "severity": "warning",
        "started_at": "2021-01-01T09:40:00Z",
        "detected_at": "2021-01-01T09:55:00Z",
        "before": -0.1,
        "after": -0.5,
        "summary": "Net stance fell from -0.10 to -0.50.",
        "drivers": [{"name": "battery", "kind": "aspect", "share": 0.7}],
        "examples": [{"id": "1", "source": "plain", "text": "电池太差了"}],
        **changes,
    }


def samples(metrics, name, **labels):
    return [
        sample
        for family in text_string_to_metric_families(metrics.render().decode())
        for sample in family.samples
        if sample.name == f"stancewatch_{name}" and labels.items() <= sample.labels.items()
    ]


def values(metrics, name, **labels):
    return [sample.value for sample in samples(metrics, name, **labels)]
