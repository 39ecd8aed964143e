"""A model's annotating half, from what `spacy train` wrote."""

from collections.abc import Sequence
from pathlib import Path

import spacy

from ..bundle import FORMAT, Bundle
from ..errors import InputError
from ..pipeline.heads import head_to_bytes


def bundle_heads(spans: Path, roles: Path, languages: Sequence[str]) -> Bundle:
    meta, files, encoders = {"format": FORMAT, "languages": list(languages), "credits": []}, {}, []
    for name, folder in (("spans", spans), ("roles", roles)):
        nlp = spacy.load(folder)
        head = nlp.get_pipe(f"cdcr_{name}").head  # type: ignore[attr-defined]
        settings = nlp.config.interpolate()["components"][f"cdcr_{name}"]["model"]
        meta[name] = {key: settings[key] for key in ("width", "depth")}
        files[f"{name}.safetensors"] = head_to_bytes(head)
        encoders.append((head.encoder.name, head.encoder.layers, head.encoder.adapter_rank))
    if encoders[0] != encoders[1] or encoders[0][2]:
        raise InputError(
            f"{spans} and {roles} must share one encoder, its layers, and no adapters."
        )
    return Bundle({**meta, "encoder": {"name": encoders[0][0], "layers": encoders[0][1]}}, files)
