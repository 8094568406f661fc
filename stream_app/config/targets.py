from stream_app.config.section import Section


class Target(Section):
    name: str
    match: tuple[str, ...] = ()
    query: str | None = None


Targets = tuple[Target, ...]
