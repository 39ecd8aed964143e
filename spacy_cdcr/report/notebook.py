"""Events as a table in a notebook."""

from collections.abc import Sequence
from html import escape

from ..events.cards import Event

_SHOWN = 25
_HEADINGS = ("Event", "Date", "Place", "Reports", "Sources")


def events_html(events: Sequence[Event]) -> str:
    def row(event: Event) -> str:
        facts = event.date or "", event.place or "", event.coverage, ", ".join(event.sources[:5])
        cells = [
            f"<b>{escape(event.label)}</b><br>{escape(event.sentence)}",
            *(escape(str(x)) for x in facts),
        ]
        return (
            "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"
        )

    headings = "".join(f'<th style="text-align:left">{name}</th>' for name in _HEADINGS)
    more = f"<p>The first {_SHOWN} of {len(events):,} events.</p>" if len(events) > _SHOWN else ""
    rows = "".join(map(row, events[:_SHOWN]))
    # The class keeps a notebook from reading text between two dollar signs as a formula.
    return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{headings}</tr>{rows}</table>{more}'
