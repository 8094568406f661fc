"""Records of any platform to posts, notices and rejects. The format is recognised per record."""

from stream_app.parse.dispatch import Item, parse_record
from stream_app.parse.wire import encode_notice, encode_post

__all__ = ["Item", "encode_notice", "encode_post", "parse_record"]
