from stream_app.config.section import Section


class MetricsSettings(Section):
    pass


class NotifySettings(Section):
    pass
