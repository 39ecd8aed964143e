"""How alike two mentions and their surroundings are, in terms and in vectors."""

from collections.abc import Sequence

from torch import Tensor

from ..table import MentionTable
from . import both_ways


class TermFeatures:
    """TF-IDF cosines of the table's bags, and for each `[part, whole]` in `contained`, how much
    of one mention's part is in the other's whole."""

    def __init__(self, bags: Sequence[str], contained: Sequence[Sequence[str]] = ()) -> None:
        self.bags, self.contained = bags, contained

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        values = {f"{name}_terms": table.bags(name).cosine(left, right) for name in self.bags}
        for part, whole in self.contained:
            shares = (
                table.bags(part).found_in(table.bags(whole), *way)
                for way in ((left, right), (right, left))
            )
            values |= both_ways(f"{part}_in_{whole}", *shares)
        return values


class VectorFeatures:
    """Cosines of the table's vectors, and for each pair of names in `crossed`, of one mention's
    first with the other's second."""

    def __init__(self, vectors: Sequence[str], crossed: Sequence[Sequence[str]] = ()) -> None:
        self.vectors, self.crossed = vectors, crossed

    def __call__(self, table: MentionTable, left: Tensor, right: Tensor) -> dict[str, Tensor]:
        values = {
            f"{name}_cosine": table.vectors(name).cosine(left, right) for name in self.vectors
        }
        for one, other in self.crossed:
            cosines = (
                table.vectors(one).cosine(*way, table.vectors(other))
                for way in ((left, right), (right, left))
            )
            values |= both_ways(f"{one}_to_{other}", *cosines)
        return values
