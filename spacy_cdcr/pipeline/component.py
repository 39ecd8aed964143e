"""`cdcr`, the ready-made component."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import srsly
from spacy.tokens import Doc

from ..annotations import layout
from ..batching import batches_of
from ..bundle import Bundle
from ..errors import InputError
from ..lang import ANY, language_data, languages
from ..offsets import overlaps

if TYPE_CHECKING:
    from .network import Network

# Enough words for full batches of sentences of like length.
_WORDS_AT_ONCE = 50_000
_loading = threading.RLock()


class EventAnnotator:
    """Finds actions and their arguments, and leaves vectors for the Resolver.

    It has no `initialize` or `update`, so training the host pipeline leaves it alone.
    """

    def __init__(
        self,
        lang: str,
        name: str = "cdcr",
        *,
        model: str | Bundle | None = None,
        device: str = "auto",
        add_detected: bool = False,
    ) -> None:
        self.lang, self.name, self.model = lang, name, model
        self.device, self.add_detected = device, add_detected
        self._network: Network | None = None

    @property
    def bundle(self) -> Bundle:
        with _loading:
            if not isinstance(self.model, Bundle):
                self.model = Bundle.load(self.model or default_model(self.lang))
            return self.model

    def with_settings(self, *, add_detected: bool) -> "EventAnnotator":
        return EventAnnotator(
            self.lang, self.name, model=self.bundle, device=self.device, add_detected=add_detected
        )

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        least = _WORDS_AT_ONCE / batch_size
        for batch in batches_of(docs, lambda doc: max(len(doc), least), _WORDS_AT_ONCE):
            yield from self._annotate(batch)

    def _annotate(self, docs: Sequence[Doc]) -> Sequence[Doc]:
        if fresh := [doc for doc in docs if not self._is_done(doc)]:
            self._loaded().annotate(fresh, add_detected=self.add_detected)
        return docs

    def _loaded(self) -> "Network":
        with _loading:
            from ..devices import choose_device
            from .network import Network

            # A forked child cannot go on with its parent's GPU.
            device = choose_device(self.device)
            if self._network is None or self._network.encoder.device != device:
                self._network = Network(self.bundle, device)
            return self._network

    def _is_done(self, doc: Doc) -> bool:
        if not {doc.lang_, ANY} & set(read := self.bundle.meta["languages"]):
            raise InputError(
                f"The model in {self.bundle.origin} reads {', '.join(read)}, not '{doc.lang_}'. "
                f"The bundled model '{language_data(doc.lang_)['model']}' does."
            )
        layout.read_meta(doc)
        encoded = layout.is_encoded(doc, self.bundle.annotator_id)
        if not encoded or not self.add_detected:
            return encoded
        actions, detected = layout.read_spans(doc, "action"), layout.read_encoding(doc).detected
        return all(overlaps(span, actions) for span in set(detected) - set(actions))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """With the encoder, so that the saved pipeline loads offline."""
        self.bundle.save(Path(path), with_encoder=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "EventAnnotator":
        self.model, self._network = Bundle.load(Path(path)), None
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The encoder goes by its name."""
        return srsly.msgpack_dumps({"meta": self.bundle.meta, "files": self.bundle.files})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EventAnnotator":
        self.model, self._network = Bundle.from_values(**srsly.msgpack_loads(data)), None
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_network": None}


def default_model(lang: str) -> str:
    if lang not in languages():
        raise InputError(
            f"No model was trained for the language '{lang}', only for {', '.join(languages())}. "
            f"Name the model '{language_data(ANY)['model']}', which reads about 50 languages less "
            "well, or a model of your own."
        )
    return lang


def load_annotator(model: str | Path | None, lang: str | None, device: str) -> EventAnnotator:
    """With its model read. Either of the model and the language follows from the other."""
    bundle = Bundle.load(model or default_model(lang or "en"))
    lang = lang or (str(model) if model in languages() else bundle.meta["languages"][0])
    return EventAnnotator(lang, model=bundle, device=device)
