import re

import pytest

from spacy_cdcr.grounding.places import PlaceReader


def first_place(marked, lang="en"):
    """Locations stand in square brackets."""
    matches = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = [(m.start() - 2 * at, m.end() - 2 * at - 2) for at, m in matches]
    return PlaceReader(re.sub(r"[][]", "", marked), spans, lang).ground(spans[0])


@pytest.mark.parametrize(
    ("marked", "place"),
    [
        ("A fire in [Paris].", "Paris, Île-de-France, France"),
        ("A fire in [Paris], Texas.", "Paris, Texas, United States"),
        ("A fire in [Paris, Texas].", "Paris, Texas, United States"),
        ("Texas troopers closed a road in [Paris].", "Paris, Texas, United States"),
        ("[Birmingham], Ala.", "Birmingham, Alabama, United States"),
        ("[Cambridge] near [Boston]", "Cambridge, Massachusetts, United States"),
        ("[Georgia], near [Atlanta]", "Georgia, United States"),
        ("[Georgia], near [Tbilisi]", "Georgia"),
        ("the mayor of South [Bend]", "South Bend, Indiana, United States"),
        ("[northern Japan]", "Japan"),
        ("[the U.S.]", "United States"),
        ("[SAO PAULO]", "São Paulo, Brazil"),
        ("[Lincoln Street]", None),
        ("[Asia]", None),
        ("[the hospital]", None),
    ],
)
def test_names(marked, place):
    found = first_place(marked)
    assert (found and str(found)) == place


def test_a_place_has_coordinates_and_regions():
    leeds = first_place("[Leeds]")
    assert (leeds.latitude, leeds.longitude) == pytest.approx((53.8, -1.55), abs=0.05)
    assert leeds.regions == ("England", "United Kingdom")
    assert first_place("[Britain]").contains(leeds) and not first_place("[Wales]").contains(leeds)
