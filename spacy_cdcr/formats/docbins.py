"""Docs from `.spacy` files and from records."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import layout
from ..batching import batches_of
from ..errors import InputError
from .inputs import DOCBIN, find_files, kind_of
from .packing import quick_packing
from .records import Record

_WORDS_IN_A_FILE = 1_000_000
_DOCS_AT_ONCE = 32
_FROM_CONTENT = re.compile(r"[0-9a-f]{12}(-\w+)?")


def read_docbins(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """One file is in memory at a time."""
    files = [file for file in find_files([path])[0] if kind_of(file) == DOCBIN]
    if not files:
        raise InputError(f"{path}: found no {DOCBIN} file.")
    for file in files:
        yield from from_docbin(file.read_bytes(), vocab, file)


def from_docbin(data: bytes, vocab: Vocab, origin: Path) -> Iterator[Doc]:
    with _reading(origin):
        yield from unpack_docs(DocBin().from_bytes(data), vocab)


def unpack_docs(docbin: DocBin, vocab: Vocab) -> Iterator[Doc]:
    docs = docbin.get_docs(vocab)
    while True:
        with quick_packing():
            some = list(islice(docs, _DOCS_AT_ONCE))
        if not some:
            return
        yield from some


def check_ids(files: Iterable[Path], seen: dict[str | None, str]) -> None:
    """Refuses a repeated id without building any Doc. `seen` says where each id stands."""
    holder = Doc(Vocab())
    for file in files:
        with _reading(file), quick_packing():
            for number, groups in enumerate(DocBin().from_disk(file).span_groups, 1):
                holder.spans.from_bytes(groups)
                name, where = layout.read_meta(holder).get("id"), f"{file}, document {number}"
                # Copies that separate runs named from their content are numbered afresh.
                if name is None or _FROM_CONTENT.fullmatch(name):
                    continue
                if seen.setdefault(name, where) != where:
                    raise InputError(f"{where}: the id '{name}' is also used by {seen[name]}.")


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(f"{file}: not a DocBin that spaCy can read. Write it again.") from error


def to_docbin(docs: Iterable[Doc], *, user_data: bool = False) -> bytes:
    """A live Doc's user data may hold anything. That of one read from a DocBin can be kept."""
    with quick_packing():
        return DocBin(docs=docs, store_user_data=user_data).to_bytes()


def write_docs(path: Path, docs: Iterable[Doc]) -> None:
    """One file or, since a DocBin is read whole, for a large collection a folder of them."""
    parts = batches_of(docs, len, _WORDS_IN_A_FILE)
    path.write_bytes(to_docbin(next(parts, []), user_data=True))
    for number, part in enumerate(parts, 1):
        if number == 1:
            first = path.rename(path.with_suffix(".first"))
            path.mkdir()
            first.rename(path / f"000000{DOCBIN}")
        (path / f"{number:06}{DOCBIN}").write_bytes(to_docbin(part, user_data=True))


def to_doc(record: Record, nlp: Language) -> Doc:
    """None of the record's gold labels comes along."""
    doc = nlp.tokenizer(record.text)
    fields = {name: getattr(record, name) for name in ("id", "title", "url", "source")}
    layout.write_meta(doc, **fields, published=record.date)
    if record.mentions is not None:
        layout.write_spans(doc, "action", record.mentions)
    if record.details:
        layout.write_given(doc, record.details)
    return doc
