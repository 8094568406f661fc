from stream_app.config.section import Section


class InputSettings(Section):
    pass
