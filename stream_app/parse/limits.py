"""What one record may hold. Past a limit it is rejected alone."""

MAX_RECORD_CHARS = 32_000_000  # a line, a message or a JSON document, which may be a page of many posts
MAX_NESTING = 100
MAX_TEXT_CHARS = 100_000
MAX_LABEL_CHARS = 1_000  # an id or an author
MAX_ASPECTS = 1_000
KEPT_OF_OVERSIZED = 10_000  # characters kept as the original of a record past MAX_RECORD_CHARS

TOO_LARGE = f"the record is over the limit of {MAX_RECORD_CHARS:,} characters; split it into one post a line"
