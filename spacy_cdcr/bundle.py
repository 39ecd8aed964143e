"""A trained model as a set of files, none of which holds code."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy import util

from .errors import CdcrError, ModelError
from .lang import language_data, languages
from .pipeline.hub import ENCODER_FILES, encoder_folder

FORMAT = 1
MANIFEST = "model.json"
DISTILLED = "distilled.safetensors"
_BUNDLED = Path(__file__).parent / "models"
_ENCODER = "encoder"
_ANNOTATOR = ("spans.safetensors", "roles.safetensors", DISTILLED)


def bundled_models() -> list[str]:
    return sorted(path.parent.name for path in _BUNDLED.glob(f"*/{MANIFEST}"))


class Bundle:
    """`meta` holds the settings and credits, and `files` the weights."""

    def __init__(
        self,
        meta: Mapping[str, Any],
        files: Mapping[str, bytes],
        origin: str = "",
        encoder: Path | None = None,
    ) -> None:
        self.meta, self.files, self.origin = dict(meta), dict(files), origin
        self._own_encoder = encoder

    @classmethod
    def load(cls, name: str | Path) -> "Bundle":
        """From a bundled model's name, a folder, or an installed pipeline's name."""
        folder = _find(name)
        with _reading(str(folder)):
            meta = json.loads((folder / MANIFEST).read_bytes())
            _check_format(meta, str(folder))
            files = {file: (folder / Path(file).name).read_bytes() for file in meta["checksums"]}
            for file, checksum in meta.pop("checksums").items():
                if _checksum(files[file]) != checksum:
                    raise ValueError(f"{file} is not as it was saved")
        encoder = (folder / _ENCODER).resolve()
        return cls(meta, files, str(folder), encoder if encoder.is_dir() else None)

    @classmethod
    def from_values(cls, meta: Mapping[str, Any], files: Mapping[str, bytes]) -> "Bundle":
        _check_format(meta, "these bytes")
        return cls(meta, files, "these bytes")

    def save(self, folder: Path, *, with_encoder: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        if (
            with_encoder
            and (source := encoder_folder(self.encoder)) != (folder / _ENCODER).resolve()
        ):
            (folder / _ENCODER).mkdir(exist_ok=True)
            for name in ENCODER_FILES:
                if (source / name).exists():
                    shutil.copyfile(source / name, folder / _ENCODER / name)
        checksums = {name: _checksum(data) for name, data in sorted(self.files.items())}
        manifest = {**self.meta, "format": FORMAT, "checksums": checksums}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")

    def with_resolver(self, files: Mapping[str, bytes], credits: Sequence[str] = ()) -> "Bundle":
        """The same tagger and linker with another resolver."""
        meta = {**self.meta, "credits": list(dict.fromkeys([*self.meta["credits"], *credits]))}
        return Bundle(meta, {**self._annotator_files, **files}, self.origin, self._own_encoder)

    @property
    def _annotator_files(self) -> dict[str, bytes]:
        return {name: self.files[name] for name in _ANNOTATOR if name in self.files}

    @property
    def encoder(self) -> str:
        return str(self._own_encoder or self.meta["encoder"]["name"])

    @cached_property
    def annotator_id(self) -> str:
        """The same for any two models that annotate a Doc alike."""
        heads = [_checksum(data) for data in self._annotator_files.values()]
        return _checksum(json.dumps([self.meta["encoder"], heads], sort_keys=True).encode())


def _find(name: str | Path) -> Path:
    if isinstance(name, str) and name in languages():
        name = language_data(name)["model"]
    if isinstance(name, str) and name in bundled_models():
        return _BUNDLED / name
    root = Path(name)
    if not root.is_dir() and str(name).isidentifier() and util.is_package(str(name)):
        root = util.get_package_path(str(name))
    for pattern in (MANIFEST, f"*/{MANIFEST}", f"*/*/{MANIFEST}") if root.is_dir() else ():
        if len(found := list(root.glob(pattern))) == 1:
            return found[0].parent
    raise ModelError(
        f"Found no model '{name}'. Name a folder or an installed pipeline that holds one, or a "
        f"bundled model: {', '.join(sorted({*languages(), *bundled_models()}))}."
    )


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _check_format(meta: Mapping[str, Any], origin: str) -> None:
    if meta["format"] > FORMAT:
        raise ModelError(
            f"The model in {origin} has format {meta['format']}, and this version reads up to "
            f"{FORMAT}. Upgrade spacy-cdcr."
        )


@contextmanager
def _reading(origin: str) -> Iterator[None]:
    try:
        yield
    except CdcrError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"The model in {origin} is damaged ({error}). Install or copy it again."
        ) from error
