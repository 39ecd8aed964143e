"""Finding the base encoder's files: in a folder, in the Hugging Face cache, or by one download."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from ..errors import ModelError

_NEEDED = ("config.json", "model.safetensors", "tokenizer.json")
ENCODER_FILES = (*_NEEDED, "tokenizer_config.json", "special_tokens_map.json")


def encoder_folder(name: str) -> Path:
    """The network is used only when the cache lacks a file."""
    if Path(name).is_dir():
        return _checked(Path(name))
    with suppress(OSError, ValueError):
        return _checked(_snapshot(name, local_files_only=True))
    try:
        return _checked(_snapshot(name, local_files_only=False))
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        raise ModelError(
            f"The encoder '{name}' is not in the Hugging Face cache and could not be downloaded "
            f"({type(error).__name__}). Run once with a network connection, or install a "
            "pipeline made by `spacy package`, which includes the encoder."
        ) from error


def without_hub_kernels(transformer: Any) -> Any:
    """On a GPU, transformers would download compiled code from the hub and run it."""
    transformer.use_kernels = False
    return transformer


def _snapshot(name: str, *, local_files_only: bool) -> Path:
    patterns = list(ENCODER_FILES)
    return Path(snapshot_download(name, allow_patterns=patterns, local_files_only=local_files_only))


def _checked(folder: Path) -> Path:
    if missing := [name for name in _NEEDED if not (folder / name).is_file()]:
        raise ModelError(f"The encoder in {folder} lacks {', '.join(missing)}. Copy it again.")
    return folder
