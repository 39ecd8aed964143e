"""The store's tables. No other code holds SQL."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError

FORMAT = 1
_APPLICATION = int.from_bytes(b"cdcr")
_WAIT_SECONDS = 3600
# A term's commonest documents say little, and reading them all would grow with the store.
_DOCUMENTS_A_TERM = 200
_SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (
    id TEXT PRIMARY KEY, version TEXT NOT NULL, mentions INTEGER NOT NULL, docbin BLOB NOT NULL
);
CREATE TABLE mentions (
    document TEXT REFERENCES documents ON DELETE CASCADE, number INTEGER, event TEXT NOT NULL,
    confidence REAL NOT NULL, PRIMARY KEY (document, number)
) WITHOUT ROWID;
CREATE INDEX mentions_by_event ON mentions (event);
CREATE TABLE merged (id TEXT PRIMARY KEY, successor TEXT NOT NULL);
CREATE INDEX merged_by_successor ON merged (successor);
CREATE TABLE terms (
    term INTEGER, weight REAL, document TEXT REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (term, weight, document)
) WITHOUT ROWID;
CREATE INDEX terms_by_document ON terms (document)
"""


class Database:
    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        if not create and not path.is_file():
            raise InputError(f"{path}: no such store. `cdcr add` makes one.")
        with self._translated():
            self.connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
            self.connection.execute("PRAGMA foreign_keys = ON")
            # A removed document's text must not linger in the file.
            self.connection.execute("PRAGMA secure_delete = ON")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: cannot be used as a store ({error}).") from None

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[None]:
        """A writer waits for the one before it. The first also makes the tables."""
        with self._translated():
            # Two readers that both went on to make the tables would block each other.
            locking = writing or not self._one("SELECT count(*) FROM sqlite_master")
            self.connection.execute("BEGIN IMMEDIATE" if locking else "BEGIN")
            try:
                self._check_format()
                yield
                self.connection.execute("COMMIT" if writing else "ROLLBACK")
            finally:
                self.connection.rollback()

    def _check_format(self) -> None:
        if not self._one("SELECT count(*) FROM sqlite_master"):
            for statement in _SCHEMA.split(";"):
                self.connection.execute(statement)
            self.connection.execute(f"PRAGMA application_id = {_APPLICATION}")
            self.connection.execute(f"PRAGMA user_version = {FORMAT}")
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise InputError(f"{self.path} is another program's database, not a store.")
        if (found := self._one("PRAGMA user_version")) > FORMAT:
            raise InputError(
                f"{self.path} has format {found}, and this version reads up to {FORMAT}. "
                "Upgrade spacy-cdcr."
            )

    def _one(self, query: str, *values: object) -> Any:
        return next(self.connection.execute(query, values), [None])[0]

    def settings(self) -> dict[str, str]:
        return dict(self.connection.execute("SELECT name, value FROM settings"))

    def set_settings(self, settings: Mapping[str, str]) -> None:
        self.connection.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())

    def document_ids(self, event: str | None = None) -> list[str]:
        """All, or those that mention an event."""
        query = (
            "SELECT DISTINCT document FROM mentions WHERE event = ?"
            if event
            else "SELECT id FROM documents"
        )
        return sorted(name for (name,) in self.connection.execute(query, [event] if event else []))

    def version(self, name: str) -> str | None:
        return self._one("SELECT version FROM documents WHERE id = ?", name)

    def size(self, name: str) -> int:
        return self._one("SELECT mentions FROM documents WHERE id = ?", name)

    def docbin(self, name: str) -> bytes:
        return self._one("SELECT docbin FROM documents WHERE id = ?", name)

    def mentions(self, name: str) -> list[tuple[str, float]]:
        """Each one's event and confidence, in order."""
        query = "SELECT event, confidence FROM mentions WHERE document = ? ORDER BY number"
        return self.connection.execute(query, [name]).fetchall()

    def related(self, terms: Mapping[int, float]) -> Counter[str]:
        """Documents by the cosine of their weighted terms with these."""
        scores: Counter[str] = Counter()
        query = "SELECT document, weight FROM terms WHERE term = ? ORDER BY weight DESC LIMIT ?"
        for term, weight in terms.items():
            for name, theirs in self.connection.execute(query, (term, _DOCUMENTS_A_TERM)):
                scores[name] += weight * theirs
        return scores

    def insert(
        self, name: str, version: str, size: int, docbin: bytes, terms: Mapping[int, float]
    ) -> None:
        self.connection.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?)", (name, version, size, docbin)
        )
        rows = ((term, weight, name) for term, weight in terms.items())
        self.connection.executemany("INSERT INTO terms VALUES (?, ?, ?)", rows)

    def set_mentions(self, rows: Iterable[tuple[str, int, str, float]]) -> None:
        self.connection.executemany("REPLACE INTO mentions VALUES (?, ?, ?, ?)", rows)

    def delete(self, name: str) -> bool:
        return self.connection.execute("DELETE FROM documents WHERE id = ?", [name]).rowcount > 0

    def current_id(self, event: str) -> str:
        return self._one("SELECT successor FROM merged WHERE id = ?", event) or event

    def event_size(self, event: str) -> int:
        return self._one("SELECT count(*) FROM mentions WHERE event = ?", event)

    def is_taken(self, event: str) -> bool:
        return self.current_id(event) != event or self.event_size(event) > 0

    def merge(self, event: str, into: str) -> None:
        self.connection.execute("UPDATE mentions SET event = ? WHERE event = ?", (into, event))
        self.connection.execute(
            "UPDATE merged SET successor = ? WHERE successor = ?", (into, event)
        )
        self.connection.execute("INSERT INTO merged VALUES (?, ?)", (event, into))
