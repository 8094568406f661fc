from stream_app.config.section import Section


class PageSettings(Section):
    pass


class StoreSettings(Section):
    pass
