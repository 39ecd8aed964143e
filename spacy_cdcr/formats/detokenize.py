"""Tokenized corpora back to text that looks like what users bring."""

import re
from collections.abc import Hashable, Iterable, Sequence

from ..offsets import Offsets

_SPELLINGS = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")", "`": "'"}

# Each pattern matches the one space that raw text would not have.
_CLOSED_GAPS = re.compile(
    "|".join(
        [
            r" (?=[.,;:!?%)\]”’…])",
            r"(?<=[(\[$£€#@“‘]) ",
            r" (?=(?:n['’]t|'(?:s|re|ve|ll|d|m))\b)",
            r"(?<=s) (?=' [a-z])",
            r"(?<=[’']) (?=(?:s|t|re|ve|ll|d|m)\b)",
            r"(?<=\d [.:]) (?=\d)",  # 5 . 1 and 4 : 30
            r"(?<=\d ,) (?=\d{3}\b)",  # 10 , 000
            r"(?<=\b[A-Za-z] \.) (?=[A-Za-z]\b(?: \.|$))",  # U . S .
            r"(?<=\w \.) (?=(?:com|org|net)\b)",
            r"(?<=\w)(?<![A-Z]{4}) (?=[-/] \w)",  # hyphens, but not a dateline's dash
            r"(?<=\w [-/])(?<![A-Z]{4} -) (?=\w)",
        ]
    )
)


class RunningText:
    """Sentences of keyed tokens as one text, a sentence a line, with each token's offsets."""

    def __init__(self, sentences: Iterable[Sequence[tuple[Hashable, str]]]) -> None:
        self.tokens: dict[Hashable, Offsets] = {}
        self.text = ""
        for sentence in sentences:
            words = [_SPELLINGS.get(word, word) for _, word in sentence]
            for (key, _), word, gap in zip(sentence, words, _gaps(words)):
                self.tokens[key] = (len(self.text), len(self.text) + len(word))
                self.text += word + gap
        self.text = self.text.removesuffix("\n")

    def span(self, keys: Iterable[Hashable]) -> Offsets:
        """From the first to the last of these tokens, which closes a discontinuous mention."""
        offsets = [self.tokens[key] for key in keys]
        return min(offsets)[0], max(offsets)[1]


def _gaps(words: Sequence[str]) -> list[str]:
    closed = {match.start() for match in _CLOSED_GAPS.finditer(" ".join(words))}
    gaps, position, quoting = [], -1, False
    for word, following in zip(words, words[1:]):
        position += len(word) + 1
        quoting ^= word == '"'
        joined = position in closed or (quoting and '"' in (word, following))
        gaps.append("" if joined else " ")
    if len(words) > 1 and words[-1] == '"':
        gaps[-1] = ""
    return [*gaps, "\n"]
