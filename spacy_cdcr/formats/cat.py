"""CAT XML, the layout that ECB+ and MEANTIME share."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ..errors import InputError
from ..offsets import Offsets
from .detokenize import RunningText


class CatDocument:
    """One file's text, markables and relations."""

    def __init__(self, data: bytes, name: str) -> None:
        try:
            self.root = fromstring(data)
        except (ParseError, DefusedXmlException) as error:
            raise InputError(f"{name}: not usable CAT XML ({error})") from None
        sentences: dict[int, list[tuple[str, str]]] = {}
        for token in self.root.iter("token"):
            if word := (token.text or "").strip():
                number = int(token.attrib["sentence"])
                sentences.setdefault(number, []).append((token.attrib["t_id"], word))
        # An article's address gives its story away.
        sentences = {n: tokens for n, tokens in sentences.items() if not _is_url(tokens)}
        running = RunningText(sentences.values())
        self.text = running.text
        self.sentences = {n: running.span(key for key, _ in s) for n, s in sentences.items()}
        self.markables = {m.attrib["m_id"]: m for m in self.root.iterfind("Markables/*")}
        self.offsets: dict[str, Offsets] = {}
        for key, markable in self.markables.items():
            anchors = [anchor.attrib["t_id"] for anchor in markable.iter("token_anchor")]
            if kept := [anchor for anchor in anchors if anchor in running.tokens]:
                self.offsets[key] = running.span(kept)

    def relations(self, *tags: str) -> Iterator[tuple[Element, str, str]]:
        """Each relation of these kinds with the ids of a source and its target."""
        for relation in self.root.iterfind("Relations/*"):
            if relation.tag in tags:
                for target in relation.iter("target"):
                    for source in relation.iter("source"):
                        yield relation, source.attrib["m_id"], target.attrib["m_id"]


def _is_url(tokens: list[tuple[str, str]]) -> bool:
    return "".join(word for _, word in tokens[:4]).lower().startswith(("http:", "https:", "www."))
