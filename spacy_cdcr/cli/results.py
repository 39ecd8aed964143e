"""The folder that `cdcr resolve` and `cdcr export` write, and their closing summary."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..events.ranking import Events

NAMES = ("mentions.csv", "events.jsonl", "docs.spacy", "report.html")


def write_results(folder: Path, events: "Events", documents: int) -> None:
    """All but `docs.spacy`."""
    from ..formats.results import write_events, write_mentions
    from ..report.page import write_report

    write_mentions(folder / "mentions.csv", events)
    write_events(folder / "events.jsonl", events)
    write_report(folder / "report.html", events, documents)


def printable(text: str) -> str:
    """An article must not be able to send control codes to the terminal."""
    return "".join(filter(str.isprintable, text))


def print_summary(events: "Events", documents: int, output: Path) -> None:
    shared = [event for event in events if event.coverage > 1]
    mentions = sum(len(event.mentions) for event in events)
    print(
        f"{documents:,} documents, {mentions:,} mentions, {len(events):,} events, "
        f"{len(shared):,} with several reports."
    )
    for event in shared[:8]:
        print(f"{event.coverage:5,} reports  {str(event.date or ''):10}  {printable(event.label)}")
    print(f"Wrote {', '.join(NAMES)} to {output}.")
