from stream_app.config.section import Section


class MonitorSettings(Section):
    """Top-level keys that shape aggregates and alerts."""

    windows: tuple[str, ...] = ("5m", "1h", "24h")
    categories: dict[str, tuple[str, ...]] = {}
