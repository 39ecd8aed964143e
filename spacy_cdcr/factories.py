"""The component factories. spaCy imports this module in every application that has the package
installed, so each factory imports its component only when called."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from .annotations import view

DEFAULT_ENCODER = {
    "@architectures": "cdcr.Encoder.v1",
    "name": "sentence-transformers/all-MiniLM-L6-v2",
}

Doc.set_extension("cdcr", getter=view.DocView, force=True)


@Language.factory("cdcr", default_config={"model": None, "device": "auto", "add_detected": False})
def make_cdcr(
    nlp: Language, name: str, model: str | None, device: str, add_detected: bool
) -> Callable[[Doc], Doc]:
    from .pipeline.component import EventAnnotator

    return EventAnnotator(
        nlp.vocab.lang, name, model=model, device=device, add_detected=add_detected
    )


@Language.factory(
    "cdcr_spans",
    default_config={"model": {"@architectures": "cdcr.SpanTagger.v1", "encoder": DEFAULT_ENCODER}},
    default_score_weights={
        "cdcr_action_f": 0.7,
        "cdcr_participant_f": 0.1,
        "cdcr_time_f": 0.1,
        "cdcr_location_f": 0.1,
    },
)
def make_spans(nlp: Language, name: str, model: Model) -> Callable[[Doc], Doc]:
    from .pipeline.trainable import SpanPipe

    return SpanPipe(nlp.vocab, model, name)


@Language.factory(
    "cdcr_roles",
    default_config={"model": {"@architectures": "cdcr.RoleLinker.v1", "encoder": DEFAULT_ENCODER}},
    default_score_weights={"cdcr_link_f": 1.0, "cdcr_link_p": 0.0, "cdcr_link_r": 0.0},
)
def make_roles(nlp: Language, name: str, model: Model) -> Callable[[Doc], Doc]:
    from .pipeline.trainable import RolePipe

    return RolePipe(nlp.vocab, model, name)
