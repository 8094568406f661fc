"""Write the Grafana dashboards: `python -m deploy.grafana.generate`."""

import json
from pathlib import Path

from grafana_foundation_sdk.builders import dashboard, prometheus, timeseries
from grafana_foundation_sdk.builders.common import VizLegendOptions, VizTooltipOptions
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import DataSourceRef, TooltipDisplayMode
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    DynamicConfigValue,
    VariableOption,
    VariableRefresh,
    VariableSort,
)

FOLDER = Path(__file__).parent / "dashboards"
DATASOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")
TOO_FEW = "A gap is a window with too few voices."

# Grafana's default escaping mangles an apostrophe, as in McDonald's, outside a regular expression.
ONE_TARGET = "target=${target:doublequote}"
SOME_TARGETS = 'target=~"$target"'


def targets_compared() -> dashboard.Dashboard:
    def by_target(name: str) -> dict[str, str]:
        return {"{{target}}": gauge(name, SOME_TARGETS, "target")}

    return board(
        "targets",
        "Targets compared",
        net_panel("Net stance", by_target("stance_net")).span(24),
        net_panel("Net sentiment", by_target("sentiment_net")),
        panel("Arousal", {"{{target}}": gauge("vad", f'{SOME_TARGETS}, dimension="arousal"', "target")}),
        panel("Posts", by_target("window_posts")).min(0),
        panel("Posts that added no voice", by_target("window_amplification_ratio"), "percentunit").min(0).max(1),
        variables=[
            variable("target").multi(True).include_all(True).all_value(".*").current(selected("All", "$__all")),
            variable("window").current(selected("1h", "1h")),
        ],
    ).annotation(alert_marks(SOME_TARGETS))


def one_target() -> dashboard.Dashboard:
    def by(label: str, name: str) -> dict[str, str]:
        return {"{{" + label + "}}": gauge(name, ONE_TARGET, label)}

    volume = {"posts": gauge("window_posts", ONE_TARGET), "voices": gauge("window_voices", ONE_TARGET)}
    return board(
        "target",
        "One target",
        interval_panel("stance"),
        panel("Stance", by("stance", "stance_ratio"), "percentunit").min(0).max(1),
        interval_panel("sentiment"),
        panel("Sentiment", by("sentiment", "sentiment_ratio"), "percentunit").min(0).max(1),
        panel("Posts and voices", volume).min(0).description("Posts far above voices are copies or loud authors."),
        panel("Valence, arousal and dominance", by("dimension", "vad")).description("From 1 to 5; 3 is neutral."),
        panel("Posts per aspect", by("aspect", "aspect_posts")).min(0),
        net_panel("Net sentiment per aspect", by("aspect", "aspect_sentiment_net")),
        variables=[variable("target"), variable("window").current(selected("1h", "1h"))],
    ).annotation(alert_marks(ONE_TARGET))


def pipeline_health() -> dashboard.Dashboard:
    def triton_ratio(numerator: str, denominator: str) -> str:
        return f"{rate(f'nv_inference_{numerator}', 'model')} / {rate(f'nv_inference_{denominator}', 'model')}"

    posts = {
        "read from {{source}}": rate("stancewatch_posts_total", "source"),
        "unmatched": rate("stancewatch_unmatched_posts_total"),
        "scored": rate("stancewatch_enriched_posts_total"),
    }
    set_aside = {
        "rejected in {{stage}}": rate("stancewatch_rejected_total", "stage"),
        "late": rate("stancewatch_late_mentions_total"),
        "notices": rate("stancewatch_notices_total"),
    }
    hits = rate('stancewatch_cache_lookups_total{result="hit"}') + " / " + rate("stancewatch_cache_lookups_total")
    notified = "sum by (receiver, result) (increase(stancewatch_notifications_total[$__rate_interval]))"
    requests = {
        "{{model}}": rate("nv_inference_request_success", "model"),
        "failed": rate("nv_inference_request_failure"),
    }
    triton_time = {
        "{{model}} queued": triton_ratio("queue_duration_us", "request_success"),
        "{{model}} computing": triton_ratio("compute_infer_duration_us", "request_success"),
    }
    return board(
        "pipeline",
        "Pipeline health",
        panel("Lag in records", {"{{topic}}": "sum by (topic) (stancewatch_lag_records)"}).min(0),
        panel("Ready", {"{{instance}} {{component}}": "stancewatch_ready"}).min(0).max(1).decimals(0),
        panel("Posts", posts, "cps"),
        panel("Rejects, late posts and notices", set_aside, "cps"),
        panel("Latency of a batch", quantiles("stancewatch_latency_seconds"), "s"),
        panel("Inference time of a batch", quantiles("stancewatch_inference_seconds"), "s"),
        panel("Answered from the cache", {"hits": hits}, "percentunit").min(0).max(1),
        panel("Retries", {"{{component}}": rate("stancewatch_retries_total", "component")}, "cps"),
        panel("Memory", {"{{instance}}": "stancewatch_process_resident_memory_bytes"}, "bytes").min(0),
        panel("Cores in use", {"{{instance}}": rate("stancewatch_process_cpu_seconds_total", "instance")}),
        panel("Workers per model version", {"{{version}}": "count by (version) (stancewatch_model_info)"}).min(0),
        panel("Direct notifications", {"{{receiver}} {{result}}": notified}),
        panel("Triton requests", requests, "reqps"),
        panel("Triton time per request", triton_time, "µs"),
        panel("Triton rows per batch", {"{{model}}": triton_ratio("count", "exec_count")}).span(24),
        variables=[],
    )


def gauge(name: str, selector: str, label: str = "window") -> str:
    """`max` joins a target's series into one line as it moves between workers."""
    return f'max by ({label}) (stancewatch_{name}{{{selector}, window="$window"}})'


def rate(counter: str, label: str = "") -> str:
    return f"sum{f' by ({label}) ' if label else ''}(rate({counter}[$__rate_interval]))"


def quantiles(histogram: str) -> dict[str, str]:
    return {f"p{p}": f"histogram_quantile({p / 100}, {rate(f'{histogram}_bucket', 'le')})" for p in (50, 95, 99)}


def panel(title: str, queries: dict[str, str], unit: str = "short") -> timeseries.Panel:
    """`queries` maps each legend to its PromQL."""
    targets = [
        prometheus.Dataquery().ref_id(chr(ord("A") + index)).expr(expression).legend_format(legend).range()
        for index, (legend, expression) in enumerate(queries.items())
    ]
    return (
        timeseries.Panel()
        .title(title)
        .datasource(DATASOURCE)
        .targets(list(targets))
        .unit(unit)
        .span(12)
        .height(8)
        .legend(VizLegendOptions().show_legend(True))
        .tooltip(VizTooltipOptions().mode(TooltipDisplayMode.MULTI))
    )


def net_panel(title: str, queries: dict[str, str]) -> timeseries.Panel:
    return panel(title, queries).min(-1).max(1).decimals(2).description(TOO_FEW)


def interval_panel(measure: str) -> timeseries.Panel:
    lines = {"net": "net", "high": "net_high", "low": "net_low"}
    queries = {legend: gauge(f"{measure}_{name}", ONE_TARGET) for legend, name in lines.items()}
    blue = DynamicConfigValue("color", {"mode": "fixed", "fixedColor": "blue"})
    no_line = DynamicConfigValue("custom.lineWidth", 0)
    band = [DynamicConfigValue("custom.fillBelowTo", "low"), DynamicConfigValue("custom.fillOpacity", 20)]
    return (
        net_panel(f"Net {measure} and its 95% interval", queries)
        .override_by_name("net", [blue])
        .override_by_name("high", [blue, no_line, *band])
        .override_by_name("low", [blue, no_line])
    )


def variable(label: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(label.capitalize())
        .datasource(DATASOURCE)
        .query(f"label_values(stancewatch_window_posts, {label})")
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(VariableSort.ALPHABETICAL_ASC)
    )


def selected(text: str, value: str) -> VariableOption:
    return VariableOption(selected=True, text=text, value=value)


def alert_marks(selector: str) -> dashboard.AnnotationQuery:
    return (
        dashboard.AnnotationQuery()
        .name("Alerts")
        .datasource(DATASOURCE)
        .icon_color("red")
        .expr(f"1000 * max by (target, kind, direction) (stancewatch_last_alert_timestamp_seconds{{{selector}}})")
        .use_value_for_time(True)  # in milliseconds
        .title_format("{{target}}")
        .text_format("{{kind}} {{direction}}")
    )


def board(
    uid: str, title: str, *panels: timeseries.Panel, variables: list[dashboard.QueryVariable]
) -> dashboard.Dashboard:
    others = dashboard.DashboardLink("Stancewatch").type(DashboardLinkType.DASHBOARDS).tags(["stancewatch"])
    built = (
        dashboard.Dashboard(title)
        .uid(f"stancewatch-{uid}")
        .tags(["stancewatch"])
        .time("now-6h", "now")
        .refresh("30s")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .link(others.keep_time(True))
        .variables([dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"), *variables])
    )
    for number, each in enumerate(panels, 1):
        built.with_panel(each.id(number))
    return built


def dashboards() -> dict[str, str]:
    """Each file's name and text."""
    boards = [make().build() for make in (targets_compared, one_target, pipeline_health)]
    return {f"{each.uid}.json": json.dumps(each, cls=JSONEncoder, indent=1, sort_keys=True) + "\n" for each in boards}


if __name__ == "__main__":
    for file_name, text in dashboards().items():
        (FOLDER / file_name).write_text(text, "utf-8")
