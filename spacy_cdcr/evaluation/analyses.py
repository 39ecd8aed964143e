"""The analyses by name, and writing each as a table with any chart."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..formats.tables import write_table
from . import charts, links, probes, retraining
from .study import Row, Study

ANALYSES: dict[str, Callable[[Study], Iterable[Row]]] = {
    "statistics": links.statistics,
    "sizes": links.event_sizes,
    "links": links.links,
    "errors": links.errors,
    "preclustering": probes.preclustering,
    "importance": probes.importance,
    "masking": probes.masking,
    "attention": probes.attention,
    "baselines": retraining.baselines,
    "seeds": retraining.seeds,
    "transfer": retraining.transfer,
    "grid": retraining.grid,
}
_CHARTS = {
    "sizes": charts.sizes_chart,
    "importance": charts.importance_chart,
    "attention": charts.attention_chart,
    "grid": charts.grid_chart,
}


def write_analysis(path: Path, kind: str, found: Iterable[Row]) -> None:
    """`path` is the CSV file. A chart goes beside it."""
    rows = list(found)
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = ([round(x, 3) if isinstance(x, float) else x for x in row.values()] for row in rows)
    write_table(path, list(rows[0]) if rows else [], cells)
    if rows and kind in _CHARTS:
        _CHARTS[kind](rows).savefig(path.with_suffix(".png"))
