"""A folder of results that appears whole or not at all."""

import json
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from .inputs import RESULTS_MARK

FORMAT = 1


class OutputFolder:
    """Checked when made, so that a refusal comes before the long work."""

    def __init__(self, path: Path, names: Sequence[str], *, overwrite: bool) -> None:
        self.path, self.names, self.overwrite = path.resolve(), names, overwrite
        self._check()
        # Outlives an interrupted run, which resumes from the shards in it.
        self.work = (
            self.path / ".partial"
            if self.path.exists()
            else self.path.with_name(f".{self.path.name}.partial")
        )
        self.work.mkdir(parents=True, exist_ok=True)

    @staticmethod
    def settings(path: Path) -> dict[str, Any]:
        """What the results in a folder were made with."""
        mark = path / RESULTS_MARK
        return json.loads(mark.read_bytes())["settings"] if mark.exists() else {}

    def close(self) -> None:
        """Leaves the work folder only where it holds something to resume from."""
        with suppress(OSError):
            self.work.rmdir()

    def _check(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Name a folder for the results.")
        mark = self.path / RESULTS_MARK
        ours = json.loads(mark.read_bytes())["files"] if mark.exists() else []
        for name in (name for name in self.names if (self.path / name).exists()):
            if name not in ours:
                raise InputError(
                    f"{self.path / name} was not written by cdcr. Name another folder."
                )
            if not self.overwrite:
                raise InputError(
                    f"{self.path} holds earlier results. Pass --overwrite to replace them."
                )

    @contextmanager
    def writing(self, settings: Mapping[str, Any]) -> Iterator[Path]:
        """Gives a folder to write in, whose files take their place once all are complete."""
        staged = self.work / "results"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        try:
            yield staged
            (staged / RESULTS_MARK).write_text(
                json.dumps({"format": FORMAT, "files": self.names, "settings": dict(settings)})
            )
            self._check()
            with _uninterrupted():
                self._publish(staged)
                shutil.rmtree(self.work)
        finally:
            shutil.rmtree(staged, ignore_errors=True)

    def _publish(self, staged: Path) -> None:
        if not self.path.exists():
            staged.rename(self.path)
            return
        for name in (RESULTS_MARK, *self.names):
            if (self.path / name).is_dir() or (
                (staged / name).is_dir() and (self.path / name).exists()
            ):
                (self.path / name).replace(self.work / name)
            if (staged / name).exists():
                (staged / name).replace(self.path / name)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stops = (
        (signal.SIGINT, signal.SIGTERM)
        if threading.current_thread() is threading.main_thread()
        else ()
    )
    handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
