from stream_app.config.section import Section


class KafkaSettings(Section):
    pass


class TritonSettings(Section):
    pass
