"""The bundled extract of GeoNames (CC BY 4.0), looked up by name."""

import gzip
import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

# From the most specific to the least.
PLACE_KINDS = ("city", "county", "region", "country")


@dataclass(frozen=True)
class Place:
    """An area's coordinates are the centre of its population."""

    name: str
    kind: str
    latitude: float
    longitude: float
    # What contains the place, smallest first: a state or province, then the country.
    regions: tuple[str, ...]
    population: int

    @property
    def country(self) -> str:
        return self.regions[-1] if self.regions else self.name

    def contains(self, other: "Place") -> bool:
        path = (self.name, *self.regions)
        return self.kind in ("region", "country") and other.regions[-len(path) :] == path

    def agrees_with(self, other: "Place") -> bool:
        """One holds the other, or they are as near as a town and its suburb."""
        near = abs(self.latitude - other.latitude) + abs(self.longitude - other.longitude) < 0.4
        return near or self.contains(other) or other.contains(self)

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys([self.name, *self.regions]))


def name_key(name: str) -> str:
    """Without case, accents, full stops and hyphens, which writers use as they please."""
    plain = unicodedata.normalize("NFKD", name.replace("’", "'")).encode("ascii", "ignore")
    return plain.lower().replace(b".", b"").replace(b"-", b" ").decode()


@lru_cache(maxsize=50_000)
def look_up(name: str) -> tuple[tuple[Place, bool], ...]:
    """Each place so called, and whether that is its own name and not another that it goes by."""
    found, key, lines = [], name_key(name), _lines()
    first, stop = (search(lines, key, key=_key_of) for search in (bisect_left, bisect_right))
    for line in lines[first:stop]:
        _, kind, country, region, own, latitude, longitude, population = line.decode().split("\t")
        regions = () if kind == "country" else tuple(filter(None, [region, country]))
        place = Place(own, kind, float(latitude), float(longitude), regions, int(population))
        found.append((place, kind == "country" or name_key(own) == key))
    return tuple(found)


def _key_of(line: bytes) -> str:
    return line.partition(b"\t")[0].decode()


@cache
def _lines() -> list[bytes]:
    """One for each name of each place, sorted by the name's key, so that no index is needed."""
    return gzip.decompress(Path(__file__).with_name("gazetteer.tsv.gz").read_bytes()).split(b"\n")
