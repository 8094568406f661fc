"""Where words begin and end: in running text, inside hashtags and handles, and next to Chinese."""

import re
from collections.abc import Iterable

from stream_app.match.fold import fold

_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U0003ffff"
_LETTER = rf"[^\W_²³¹{_UNSPACED}]"  # a letter or digit of a script that parts its words with spaces

WORD = re.compile(rf"{_LETTER}+(?:['’]{_LETTER}+)*|[^\W_]")  # each Chinese character counts as one
REST_OF_WORD = re.compile(rf"{_LETTER}{{0,100}}")

_INSIDE_WORD = re.compile(
    rf"(?<={_LETTER})(?:[\u0300-\u036f\xad]*{_LETTER}|(?<=[nN])['’][tT]\b)|(?<=[\u0300-\u036f\xad]){_LETTER}"
)
_IN_TAG = re.compile(r"[#@＃＠]\w+\Z")
_TAG_GOES_ON = re.compile(rf"(?<={_LETTER})(?:{_LETTER}|_)|(?<=[{_UNSPACED}])(?<=\w)\w|(?<=_)\w")
_AFTER_LETTER = re.compile(rf"(?<={_LETTER})")
_LONGEST_TAG = 100
_LONGEST_WORD = 16

# Words that people join to a name in a tag with no capitals to part them: #nohillary, @southwestair.
_TAG_WORDS = (
    "no not never stop ban dump fire boycott impeach resign anti pro go vote for against with stand support save free "
    "love hate team thanks thank you we my the is and vs why yes only now out off up again new real fake dear bye "
    "fuck fail fails failed sucks lies liar wins win won lost must gate train rally campaign president administration "
    "supporters fans fan news official app store support help care cares service air airline airlines airways "
    "inc corp group motors stock event review usa"
)


def splits_word(text: str, at: int) -> bool:
    return _INSIDE_WORD.match(text, at) is not None


def is_whole_tag(text: str, start: int, end: int, *, prefix: bool) -> bool:
    """For a hit that starts with # or @. The @ of an e-mail address starts no handle."""
    if text[start] in "@＠" and _AFTER_LETTER.match(text, start):
        return False
    return prefix or not _TAG_GOES_ON.match(text, end)


def changes_kind(text: str, at: int) -> bool:
    """Whether a letter meets a digit here."""
    return text[at - 1].isdecimal() != text[at].isdecimal()


class TagSplitter:
    """Finds the words of hashtags and handles, by capitals and digits, or else by the words it knows."""

    def __init__(self, terms: Iterable[str]) -> None:
        words = (fold(word) for term in terms for word in WORD.findall(term))
        self._known = frozenset(_TAG_WORDS.split()) | {word for word in words if len(word) > 2}

    def parts_at(self, text: str, at: int, direction: int) -> bool:
        """Whether a tag's words part at an offset inside a run of letters, given a word on the other side of it."""
        if not _IN_TAG.search(text, max(at - _LONGEST_TAG, 0), at):
            return False
        reached = {at}
        for _ in range(4):
            if any(_is_marked_break(text, place) for place in reached):
                return True
            reached = {end for place in reached for end in self._word_ends(text, place, direction)}
        return False

    def _word_ends(self, text: str, at: int, direction: int) -> Iterable[int]:
        for length in range(2, _LONGEST_WORD + 1):
            end = at + direction * length
            if 0 <= end <= len(text) and fold(text[min(at, end) : max(at, end)]) in self._known:
                yield end


def _is_marked_break(text: str, at: int) -> bool:
    if not splits_word(text, at) or changes_kind(text, at):
        return True
    return text[at].isupper() and (text[at - 1].islower() or text[at + 1 : at + 2].islower())  # No|Hillary, US|Airways
