"""A model's annotating half, from what `spacy train` wrote."""

from collections.abc import Sequence
from pathlib import Path

import spacy

from ..bundle import DISTILLED, FORMAT, Bundle
from ..errors import InputError
from ..pipeline.heads import head_to_bytes


def bundle_heads(spans: Path, roles: Path, languages: Sequence[str]) -> Bundle:
    meta, files, encoders = {"format": FORMAT, "languages": list(languages), "credits": []}, {}, []
    for name, folder in (("spans", spans), ("roles", roles)):
        nlp = spacy.load(folder)
        head = nlp.get_pipe(f"cdcr_{name}").head  # type: ignore[attr-defined]
        settings = nlp.config.interpolate()["components"][f"cdcr_{name}"]["model"]
        meta[name] = {key: settings[key] for key in ("width", "depth")}
        files[f"{name}.safetensors"] = head_to_bytes(head.half())
        own = head.encoder
        encoders.append((own.name, own.layers, own.distilled_bytes(), own.adapter_rank))
    name, layers, distilled, adapter_rank = encoders[0]
    if encoders[0] != encoders[1] or adapter_rank:
        raise InputError(
            f"{spans} and {roles} must share one encoder and its settings, with no adapter_rank."
        )
    files |= {DISTILLED: distilled} if distilled else {}
    return Bundle({**meta, "encoder": {"name": name, "layers": layers}}, files)
